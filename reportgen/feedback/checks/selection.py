"""Refitting of the models that a submission uses, and selection of the one to grade."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from reportgen.feedback.answers.key import AnswerKey, mark_factors
from reportgen.feedback.answers.model import ReferenceModel
from reportgen.feedback.checks.matching import (
    DIAGNOSTIC_SUBJECTS,
    find_match,
    identifies_model,
    is_distinctive,
)
from reportgen.feedback.parsing.claims import Claim
from reportgen.feedback.parsing.formulas import Formula
from reportgen.feedback.parsing.submission import ParsedSubmission

MAX_REFITS = 40
"""Further models are traced to their output alone."""
MIN_VARIANT_MATCHES = 2
MIN_INFERENCE_DIGITS = 3
"""The digits that must match for a model to be inferred from the columns that the prose names."""
_MODEL_QUANTITIES = ("estimate", "ratio", "r2", "adj_r2", "explained", "f")


def select_models(
    parsed: ParsedSubmission, key: AnswerKey
) -> tuple[ReferenceModel, list[ReferenceModel]]:
    """Return the model to grade, and the other models that the submission uses."""
    models = _refit_formulas(_list_declared_formulas(parsed, key), key)
    models += list(_infer_models(parsed, key, models))
    if key.config.feedback.model == "open":
        graded = _select_most_quoted(parsed, key, models)
    else:
        graded, variants = _select_variant(parsed, key)
        models += variants
    return graded, [model for model in models if not model.has_same_fit(graded)]


def _refit_formulas(formulas: Iterable[Formula], key: AnswerKey) -> list[ReferenceModel]:
    return list(filter(None, map(key.refit, list(dict.fromkeys(formulas))[:MAX_REFITS])))


def _list_declared_formulas(parsed: ParsedSubmission, key: AnswerKey) -> Iterator[Formula]:
    """Yield each formula as written, and with the columns that may have been made factors."""
    names = re.findall(r"factor\((?:\w+\$)?([\w.]+)", parsed.document.join_blocks("code"))
    factors = {column for column, _ in filter(None, map(key.vocabulary.resolve_identifier, names))}
    for declaration in parsed.declarations:
        if formula := declaration.formula:
            yield formula
            yield mark_factors(formula, factors | key.vocabulary.levels.keys())


def _match_claims(claims: Iterable[Claim], model: ReferenceModel) -> set[Claim]:
    return {
        claim
        for claim in claims
        if is_distinctive(claim) and identifies_model(claim, find_match(claim, model))
    }


def _infer_models(
    parsed: ParsedSubmission, key: AnswerKey, declared: Sequence[ReferenceModel]
) -> Iterator[ReferenceModel]:
    """Yield the models of columns named in prose that explain numbers which nothing else does.

    A report may show its output only in pictures, and so declare no formula.
    """
    claims = (replace(claim, has_sole_subject=False) for claim in parsed.prose_claims)
    unexplained = [
        claim
        for claim in claims
        if claim.quantity in _MODEL_QUANTITIES
        and is_distinctive(claim)
        and not any(find_match(claim, model) for model in (key.assigned, *declared))
    ]
    if not unexplained:
        return
    vocabulary = key.vocabulary
    named = {sentence: vocabulary.find_columns(sentence.text) for sentence in parsed.sentences}
    all_named = sorted(set[str]().union(*named.values()))
    column_sets = [
        all_named,
        key.usable_columns if parsed.document.has_pictures or len(all_named) > 2 else (),
        *(columns for sentence, columns in named.items() if sentence.claims),
        *([column] for column in all_named),
        *([column, *vocabulary.predictors] for column in all_named),
    ]
    predictor_sets = (sorted(set(columns) - {vocabulary.response}) for columns in column_sets)
    for model in _refit_formulas(
        map(key.build_additive_formula, filter(None, predictor_sets)), key
    ):
        matches = _match_claims(unexplained, model)
        if sum(len(claim.number.digits) for claim in matches) >= MIN_INFERENCE_DIGITS:
            yield model


def _select_most_quoted(
    parsed: ParsedSubmission, key: AnswerKey, models: Sequence[ReferenceModel]
) -> ReferenceModel:
    """Return the model of the response that the prose quotes most, or else the last in output."""

    def rank_model(model: ReferenceModel) -> tuple[int, bool]:
        quoted_count = len(_match_claims(parsed.prose_claims, model))
        return quoted_count, bool(_match_claims(parsed.labelled_claims, model))

    choices = [model for model in models if model.sample.response.name == key.vocabulary.response]
    best = max([*reversed(choices), key.assigned], key=rank_model)
    return key.assigned if best.has_same_fit(key.assigned) else best


def _select_variant(
    parsed: ParsedSubmission, key: AnswerKey
) -> tuple[ReferenceModel, list[ReferenceModel]]:
    """Return the assigned model or the variant that replaces it, and the variants in the text."""
    claims = [
        c
        for c in parsed.labelled_claims
        if is_distinctive(c) and c.subject not in DIAGNOSTIC_SUBJECTS
    ]
    assigned_matches = _match_claims(claims, key.assigned)
    if len(assigned_matches) == len(claims):
        return key.assigned, []
    matches = {variant: _match_claims(claims, variant) for variant in key.variants}
    # A variant that is no mistake, such as log10 for log, may differ in the intercept alone.
    present = [
        variant
        for variant, matched in matches.items()
        if len(matched - assigned_matches) >= (MIN_VARIANT_MATCHES if variant.mistakes else 1)
    ]
    best = max(present, key=lambda variant: len(matches[variant]), default=None)
    return (best if best and assigned_matches <= matches[best] else key.assigned), present
