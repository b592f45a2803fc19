"""Findings about the predictions that the config's `predict` asks for."""

import re
from collections.abc import Iterator
from dataclasses import replace

from reportgen.feedback.answers.model import ReferenceModel
from reportgen.feedback.answers.values import ReferenceValue
from reportgen.feedback.checks.attribution import TracedPassage, TracedSubmission
from reportgen.feedback.checks.matching import (
    classify_typo,
    find_match,
    is_distinctive,
    list_candidates,
)
from reportgen.feedback.checks.numbers import OTHER_SOURCE, report_wrong_value
from reportgen.feedback.findings import Finding

INTERVAL_SENTENCE_COUNT = 3
"""A prediction's intervals are looked for in this many sentences, starting with its own."""


def check_predictions(submission: TracedSubmission) -> Iterator[Finding]:
    model, sentences = submission.model, submission.sentences
    numeric_names = {variable.name for variable in model.sample.numeric_predictors}
    for prediction in model.predictions[: len(model.config.predict)]:
        inputs = {value for name, value in prediction.at.items() if name in numeric_names}
        for index, traced in enumerate(sentences if inputs else ()):
            has_inputs = inputs <= {number.claim.number.value for number in traced.numbers}
            if not (has_inputs and traced.is_about_prediction) or traced.topic == "other":
                continue
            if prediction.fit is not None:
                yield from _check_fitted_value(traced, inputs, prediction.fit, model)
            for following in sentences[index : index + INTERVAL_SENTENCE_COUNT]:
                if following.passage.block == traced.passage.block:
                    yield from _check_limits(following, model)


def _check_fitted_value(
    traced: TracedPassage, inputs: set[float], fitted: float, model: ReferenceModel
) -> Iterator[Finding]:
    results = [
        number
        for number in traced.numbers
        if not (number.claim.quantity or number.claim.number.value in inputs)
        and not (number.claim.number.is_percent or number.claim.number.is_integer)
    ]
    if not results or any(number.status != "unchecked" for number in results):
        return
    claim = results[-1].claim
    preceding_text = traced.text[: claim.number.span.start - traced.span.start]
    is_certain = (
        len(results) == 1
        and traced.topic == "model"
        and bool(re.search(r"(?:\b(?:is|was|be)|=) $", preceding_text))
        and not re.search("error|residual|differ|actual|observed", preceding_text)
        and not OTHER_SOURCE.search(traced.text)
        # On another scale, the number may be right before it is back-transformed.
        and not (model.sample.response.is_transformed or model.fit.link)
    )
    expected = ReferenceValue("prediction", "mean", fitted)
    yield from report_wrong_value(
        results[-1], expected, classify_typo(claim, fitted), is_certain=is_certain
    )


def _check_limits(traced: TracedPassage, model: ReferenceModel) -> Iterator[Finding]:
    for number in traced.numbers:
        is_of_coefficient = number.reference and number.reference.subject in ("slope", "intercept")
        if (
            number.claim.quantity not in ("low", "high")
            or number.status == "other_model"
            or is_of_coefficient
        ):
            continue
        claim = replace(number.claim, columns=frozenset(), has_sole_subject=True)
        as_stated, as_opposite = (
            replace(claim, subject="prediction"),
            replace(claim, subject="prediction_interval"),
        )
        if claim.subject == "prediction_interval":
            as_stated, as_opposite = as_opposite, as_stated
        if find_match(as_stated, model):
            continue
        if find_match(as_opposite, model):
            yield Finding("interval_confused", None, traced.span)
        elif is_distinctive(claim) and (expected := next(list_candidates(as_stated, model), None)):
            yield from report_wrong_value(number, expected)
