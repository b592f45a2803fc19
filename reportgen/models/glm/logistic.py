"""Logistic regression, for two categories or for successes out of a number of trials."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import ReadOnly

import numpy as np
from scipy import special

from reportgen.arrays import FloatArray
from reportgen.config.models.glm import LogisticOptions
from reportgen.config.schema import ReportConfig
from reportgen.data.factors import Factor
from reportgen.data.sample import Sample
from reportgen.data.variables import NumericVariable
from reportgen.errors import ReportError, format_list
from reportgen.models.base import PredictionBands
from reportgen.models.estimability import validate_not_constant
from reportgen.models.glm.distributions import Binomial
from reportgen.models.glm.fit import GlmFit, GlmProblem, GlmStatistics
from reportgen.models.glm.probabilities import LOGIT, ProbabilityForecasts, compute_pseudo_r2
from reportgen.models.glm.responses import get_count_response, get_size_variable, validate_rows
from reportgen.stats.accuracy import Accuracy
from reportgen.stats.design import PredictorValues
from reportgen.words import describe_event

# With fewer of the rarer outcome, maximum likelihood is biased (Peduzzi et al., 1996).
MIN_EVENTS_PER_COEFFICIENT = 10


class LogisticStatistics(GlmStatistics):
    mcfadden_r2: ReadOnly[float]
    nagelkerke_r2: ReadOnly[float]
    tjur_r2: ReadOnly[float]
    auc: ReadOnly[float]


@dataclass(frozen=True, eq=False, kw_only=True)
class LogisticFit(GlmFit):
    statistics: LogisticStatistics
    forecasts: ProbabilityForecasts
    options: LogisticOptions
    link = "logit"
    has_prediction_intervals = False

    @cached_property
    def modelled_response(self) -> NumericVariable:
        sample, options = self.sample, self.options
        if options.event_label:
            label = f"probability of {options.event_label}"
        elif sample.outcome:
            label = f"probability of {describe_event(sample.outcome.label, sample.outcome.levels)}"
        else:
            label = f"proportion ({sample.response.label} out of {sample.extras['trials'].label})"
        proportions = self.forecasts.events / self.forecasts.trials
        return NumericVariable(sample.response.name, label, None, proportions, LOGIT)

    def predict(self, values: PredictorValues) -> PredictionBands:
        eta, se, critical = self.compute_linear_predictor(values)
        return PredictionBands.from_logit(eta, critical * se)

    def cross_validate(self) -> Accuracy | None:
        """The errors are root Brier scores, over single trials."""
        events, trials = self.sample.response.raw, self.forecasts.trials

        def compute_score(predicted_events: FloatArray) -> float:
            p = predicted_events / trials
            return float(np.sqrt((events @ (1 - p) ** 2 + (trials - events) @ p**2) / trials.sum()))

        error, baseline = map(compute_score, self.predict_loo(trials))
        return Accuracy(error, baseline) if np.isfinite(error) else None


def fit_logistic(sample: Sample, config: ReportConfig, options: LogisticOptions) -> LogisticFit:
    if sample.outcome:
        _validate_binary_outcome(sample, sample.outcome)
        y, trials = sample.response.raw, np.ones_like(sample.response.raw)
        failure_label, success_label = sample.outcome.levels
    else:
        y, trials = _get_successes_and_trials(sample, config)
        failure_label, success_label = "0", "equal to the number of trials"
    # Equal counts out of unequal trials are a response that varies.
    proportion_sample = replace(sample, response=replace(sample.response, raw=y / trials))
    problem = replace(GlmProblem.from_sample(proportion_sample, config), sample=sample)
    extreme_masks = {failure_label: 1.0 * (y == 0), success_label: 1.0 * (y == trials)}
    slope_count = len(problem.design.regressors) - 1
    is_rare = float(min(y.sum(), (trials - y).sum())) < MIN_EVENTS_PER_COEFFICIENT * slope_count
    likelihood, mle = problem.maximize(Binomial(y, trials), extreme_masks, is_rare=is_rare)
    # Single trials cannot show overdispersion: their variance follows from their mean.
    is_grouped = bool(trials.max() > 1)
    fields, glm_statistics = problem.build_fit_fields(likelihood, mle, may_overdisperse=is_grouped)
    forecasts = ProbabilityForecasts(
        special.expit(likelihood.compute_eta(mle.parameters)), y, trials
    )
    deviance_reduction = glm_statistics["null_deviance"] - glm_statistics["deviance"]
    outcome_counts = (likelihood.weights * np.array([y, trials - y])).sum(axis=1)
    pseudo = compute_pseudo_r2(deviance_reduction, outcome_counts)
    statistics: LogisticStatistics = {
        **glm_statistics,
        "nagelkerke_r2": pseudo["nagelkerke_r2"],
        "mcfadden_r2": pseudo["mcfadden_r2"],
        "tjur_r2": forecasts.tjur_r2,
        "auc": forecasts.auc,
    }
    return LogisticFit(statistics=statistics, forecasts=forecasts, options=options, **fields)


def _validate_binary_outcome(sample: Sample, outcome: Factor) -> None:
    validate_not_constant(outcome, sample)
    if len(outcome.levels) == 2:
        return
    commonest_codes = np.sort(np.argsort(-outcome.level_counts, kind="stable")[:2])
    invalid_rows = np.flatnonzero(~np.isin(outcome.codes, commonest_codes))
    invalid_rows = invalid_rows[np.argsort(sample.rows[invalid_rows])]
    codes, row_numbers = outcome.codes, sample.row_numbers
    invalid_values = [f"{outcome.levels[codes[i]]} in row {row_numbers[i]}" for i in invalid_rows]
    first, second = (outcome.levels[code] for code in commonest_codes)
    raise ReportError(
        f"a logistic model needs a response with two values, but besides {first} and {second}, "
        f'"{outcome.name}" has {format_list(invalid_values, 5)}. Correct those rows, or keep two '
        "values with `where`. For counts of successes name the column of `trials`, and for "
        "ordered categories use `model: ordinal`.",
        ("response",),
    )


def _get_successes_and_trials(
    sample: Sample, config: ReportConfig
) -> tuple[FloatArray, FloatArray]:
    y = get_count_response(
        sample, config, "if they are proportions, give the number of successes instead."
    )
    trials = get_size_variable(sample, config, "trials")
    assert trials
    requirement = f'successes cannot outnumber the trials in "{trials.name}"'
    hint = "Correct those rows, or check that `trials` names the total and not the failures."
    validate_rows(sample, sample.response, y > trials.raw, requirement, hint, ("response",))
    return y, trials.raw
