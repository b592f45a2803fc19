"""Findings about p-values that need no model: a p of zero, and one that contradicts its test."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from reportgen.feedback.answers.values import ReferenceValue
from reportgen.feedback.checks.attribution import TracedPassage, TracedSubmission
from reportgen.feedback.checks.matching import agrees
from reportgen.feedback.checks.tracing import ONE_SIDED
from reportgen.feedback.findings import Finding
from reportgen.feedback.parsing.claims import Claim
from reportgen.stats.inference import compute_f_test, compute_t_test

_QUOTED_OUTPUT = re.compile(r"SPSS|Stata|print|display|shows?\b|round|p ?< ?0?\.0*1")


def check_p_values(submission: TracedSubmission) -> Iterator[Finding]:
    for traced in submission.sentences:
        yield from _check_zero(traced, submission)
        yield from _check_consistency(traced)


def _check_zero(traced: TracedPassage, submission: TracedSubmission) -> Iterator[Finding]:
    for number in traced.numbers:
        claim = number.claim
        if claim.quantity == "p" and not claim.number.digits and claim.relation in ("=", "<"):
            preceding_text = traced.text[: claim.number.span.start - traced.span.start]
            is_certain = (
                submission.is_single_analysis
                and traced.topic == "model"
                and bool(re.search(r"\b[pP] ?[=<] ?$", preceding_text))
                and not (submission.has_model_output or _QUOTED_OUTPUT.search(traced.text))
            )
            wrong_number = replace(number, status="wrong", reference=None)
            yield Finding("p_zero", None, traced.span, is_certain, numbers=(wrong_number,))


def _check_consistency(traced: TracedPassage) -> Iterator[Finding]:
    """Recompute p, in a sentence that has one t or F with its degrees of freedom."""
    if all(n.status != "unchecked" for n in traced.numbers if n.claim.quantity in ("t", "f", "p")):
        return
    claims = defaultdict[str | None, list[Claim]](list)
    for number in traced.numbers:
        claims[number.claim.quantity].append(number.claim)
    statistics = claims["t"] + claims["f"]
    dfs = [claim.number.value for claim in claims["df_model"] + claims["df"]]
    if not (len(claims["p"]) == len(statistics) == 1 and len(dfs) == 1 + len(claims["f"])):
        return
    statistic, p_claim = statistics[0].number, claims["p"][0]
    if min(dfs) <= 0 or not p_claim.number.digits:
        return

    def compute_p(offset: float) -> float:
        value = max(abs(statistic.value) + offset, 0)
        test = compute_f_test(value, *dfs) if claims["f"] else compute_t_test(value, dfs[0])
        return test.p or 0

    low = compute_p(statistic.resolution) / (2 if ONE_SIDED.search(traced.text) else 1)
    high = compute_p(-statistic.resolution)
    nearest = min(max(p_claim.number.value, low), high)
    if not any(agrees(p_claim, ReferenceValue("slope", "p", p)) for p in (low, nearest, high)):
        yield Finding("inconsistent_p", None, traced.span)
