"""Extract the statistics that represent a report in the index, for any model family."""

from dataclasses import dataclass, replace
from hashlib import sha256

import numpy as np

from reportgen.batch.summary import (
    Estimand,
    FittedLine,
    Quantity,
    ReportStatistics,
    VariableDescription,
)
from reportgen.data.factors import Factor, Variable
from reportgen.errors import ReportError, suggest_choice
from reportgen.models.headline import HeadlineEstimate
from reportgen.pipeline import BuildResult
from reportgen.plotting.charts.chart import Axis, Line
from reportgen.stats.design import RegressorComponent
from reportgen.stats.inference import Estimate, HypothesisTest

MAX_OTHER_QUANTITIES = 20
FITTED_LINE_POINT_COUNT = 40


@dataclass(frozen=True)
class _Candidate:
    quantity: Quantity
    kind: str
    predictors: tuple[VariableDescription, ...] = ()
    columns: tuple[str, ...] = ()
    standardised: Estimate | None = None
    statistic: HeadlineEstimate | None = None
    """The record from which it was made, if the fit stated it."""


def extract_statistics(
    build_result: BuildResult, headline_name: str | None, needs_fitted_line: bool
) -> ReportStatistics:
    """Return the index statistics of `build_result`.

    `headline_name` selects the headline term or coefficient; None selects the default.
    """
    results, candidates = build_result.results, _collect_candidates(build_result)
    selected = (
        _find_candidate(candidates, headline_name)
        if headline_name
        else _select_default_candidate(candidates, build_result)
    )
    standardised = None
    if selected.standardised:
        scaled = _create_quantity(selected.quantity.name, selected.standardised)
        standardised = scaled, _create_estimand(selected, "standardised", build_result)
    others = {candidate.quantity.name: candidate.quantity for candidate in candidates.values()}
    others.pop(selected.quantity.name, None)
    return ReportStatistics(
        n=(selected.statistic and selected.statistic.n) or results["n"]["used"],
        r2=results["fit"].get("r2"),
        confidence=build_result.analysis.config.confidence,
        verdicts=results["verdicts"],
        headline=selected.quantity,
        estimand=_create_estimand(selected, selected.kind, build_result),
        standardised=standardised,
        other_quantities=tuple(others.values())[:MAX_OTHER_QUANTITIES],
        fitted_line=_extract_fitted_line(build_result) if needs_fitted_line else None,
    )


def _collect_candidates(build_result: BuildResult) -> dict[str, _Candidate]:
    """Return the possible headlines by the key of a headline estimate, coefficient or term.

    A term with one coefficient maps to that coefficient.
    """
    fit = build_result.analysis.fit
    candidates = {}
    by_term: dict[tuple[Variable, ...], list[_Candidate]] = {
        term_test.term.variables: [] for term_test in fit.terms
    }
    for coefficient in fit.coefficients:
        parts = coefficient.regressor.components if coefficient.regressor else ()
        variables = tuple(part.variable for part in parts)
        candidates[coefficient.key] = _Candidate(
            _create_quantity(coefficient.key, coefficient.value),
            "coefficient" if parts else "parameter",
            tuple(map(_describe_part, parts)),
            standardised=coefficient.standardised,
        )
        by_term.setdefault(variables, []).append(candidates[coefficient.key])
    term_tests = {term_test.term.variables: term_test for term_test in fit.terms}
    for variables, term_candidates in by_term.items():
        columns = tuple(variable.name for variable in variables)
        key = ":".join(columns)
        term_test = term_tests.get(variables)
        if term_test and (len(term_candidates) != 1 or term_test.term.df != 1):
            term_quantity = Quantity(
                name=f"{key} (whole term)", p=term_test.test.p if term_test.test else None
            )
            candidates[key] = _Candidate(
                term_quantity, "test", tuple(map(_describe_variable, variables)), columns
            )
        elif columns:
            candidates[key] = replace(term_candidates[0], columns=columns)
    statistics = {entry.key: _convert_statistic(entry) for entry in fit.get_headline_estimates()}
    # The fit's own estimates come first, and replace a coefficient or term with the same key.
    return statistics | candidates | statistics


def _convert_statistic(statistic: HeadlineEstimate) -> _Candidate:
    predictors = list(map(_describe_variable, statistic.predictors))
    if statistic.contrast:
        level, reference = statistic.contrast
        predictors[0] = predictors[0].model_copy(update={"level": level, "reference": reference})
    quantity = (
        Quantity(name=statistic.key, p=statistic.value.p)
        if isinstance(statistic.value, HypothesisTest)
        else _create_quantity(statistic.key, statistic.value)
    )
    return _Candidate(quantity, "statistic", tuple(predictors), statistic=statistic)


def _find_candidate(candidates: dict[str, _Candidate], headline_name: str) -> _Candidate:
    by_folded_name = {name.casefold(): candidate for name, candidate in candidates.items()}
    if match := candidates.get(headline_name) or by_folded_name.get(headline_name.casefold()):
        return match
    hint = suggest_choice(headline_name, candidates)
    message = f'the model has no term or coefficient "{headline_name}". {hint}'
    raise ReportError(message, ("headline",))


def _select_default_candidate(
    candidates: dict[str, _Candidate], build_result: BuildResult
) -> _Candidate:
    """Return the headline that the fit states, or else the first predictor's term.

    If that predictor's effect depends on others, return its highest interaction.
    """
    config, fit = build_result.analysis.config, build_result.analysis.fit
    if fit.default_headline:
        return candidates[fit.default_headline]
    overall_test = Quantity(name="model", p=fit.overall.p if fit.overall else None)
    first = next(iter(candidates.values()), _Candidate(overall_test, "test"))
    predictors = config.blocks[-1] if config.blocks else config.predictors
    if first.statistic or not predictors:
        return first
    terms = [candidate for candidate in candidates.values() if predictors[0] in candidate.columns]
    return max(terms, key=lambda candidate: len(candidate.columns), default=first)


def _create_quantity(name: str, value: Estimate) -> Quantity:
    fields = {"estimate": value.estimate, "se": value.se, "low": value.low, "high": value.high}
    fields["p"] = value.test.p if value.test else None
    finite_fields = {
        key: number for key, number in fields.items() if number is not None and np.isfinite(number)
    }
    return Quantity(name=name, **finite_fields)


def _describe_variable(variable: Variable) -> VariableDescription:
    if isinstance(variable, Factor):
        return VariableDescription(label=variable.label)
    transform = variable.transform.name if variable.is_transformed else None
    return VariableDescription(label=variable.label, unit=variable.unit, transform=transform)


def _describe_part(part: RegressorComponent) -> VariableDescription:
    variable = part.variable
    if isinstance(variable, Factor):
        return VariableDescription(
            label=variable.label, level=part.level, reference=variable.levels[0]
        )
    return _describe_variable(variable).model_copy(update={"power": part.index})


def _create_estimand(selected: _Candidate, kind: str, build_result: BuildResult) -> Estimand:
    config, sample = build_result.analysis.config, build_result.analysis.fit.sample
    response = _describe_variable(sample.response)
    if (outcome := sample.outcome) and len(outcome.levels) == 2:
        response = VariableDescription(
            label=outcome.label, level=outcome.levels[1], reference=outcome.levels[0]
        )
    predictors = [
        (_describe_variable(variable), getattr(variable, "degree", 1))
        for variable in sample.predictors
    ]
    context: list[object] = [config.model, config.confidence, config.intercept, config.interactions]
    context += [predictors, outcome and outcome.levels, build_result.results.get("boxcox")]
    statistic = selected.statistic
    if statistic and statistic.is_unitless:
        context = [config.model, config.confidence]
    elif config.interactions or any(degree > 1 for _, degree in predictors) or kind == "parameter":
        # A coefficient is then conditional on the others being zero or at their reference level.
        context += [
            (variable.centre, variable.time_scale) for variable in sample.numeric_predictors
        ]
        context += [variable.levels[0] for variable in sample.factors]
    estimand = Estimand.model_validate(
        {
            "kind": kind,
            "model": config.model.type,
            "link": None if statistic else build_result.analysis.fit.link,
            "response": response,
            "predictors": selected.predictors,
            "parameter": selected.quantity.name if kind == "parameter" else None,
            "null": None if kind == "parameter" else 0,
            "is_adjusted": not statistic and len(predictors) > len(selected.predictors) > 0,
            "context_digest": sha256(repr(context).encode()).hexdigest(),
        }
    )
    if not statistic:
        return estimand
    return estimand.model_copy(
        update={
            "label": statistic.label,
            "preposition": statistic.preposition,
            "null_value": statistic.null_value,
            "is_unitless": statistic.is_unitless,
        }
    )


def _extract_fitted_line(build_result: BuildResult) -> FittedLine | None:
    """Return the fitted line of the main figure's first panel, if it has exactly one."""
    if not (build_result.render_context and build_result.render_context.rendered_figures):
        return None
    panel = next(iter(build_result.render_context.rendered_figures.values())).layout.chart.panels[0]
    lines = [layer for layer in panel.layers if isinstance(layer, Line) and layer.stroke == "fit"]
    sample = build_result.analysis.fit.sample
    x_variable = next(
        (x for x in sample.numeric_predictors if Axis.from_variable(x).label == panel.x.label), None
    )
    if (
        x_variable is None
        or len(lines) != 1
        or panel.y.categories
        or (build_result.analysis.config.model.uses_pairwise_deletion and sample.predictors[1:])
    ):
        return None
    point_indices = np.linspace(0, len(lines[0].x) - 1, FITTED_LINE_POINT_COUNT).round().astype(int)
    return FittedLine(
        axes=((panel.x.label, panel.x.is_log), (panel.y.label, panel.y.is_log)),
        origin=x_variable.time_scale.origin if x_variable.time_scale else None,
        is_partial=len(sample.predictors) > 1,
        x=lines[0].x[point_indices].tolist(),
        y=lines[0].y[point_indices].tolist(),
    )
