"""`compare`: the declared model and the named alternatives, all fitted to the same rows."""

import math
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Literal

import numpy as np

from reportgen.config.alternatives import build_alternative_configs
from reportgen.config.schema import ReportConfig
from reportgen.data.preparation.sample_builder import build_sample
from reportgen.data.variables import NumericVariable
from reportgen.errors import ReportError
from reportgen.families import fit_model, get_family
from reportgen.models.base import ModelFit
from reportgen.refitting.candidate_model import CandidateModel
from reportgen.refitting.likelihood import get_full_likelihood
from reportgen.refitting.nested_tests import compute_nested_test
from reportgen.stats.inference import HypothesisTest

# Burnham and Anderson's guide: within 2 of the best a model has substantial support.
MAX_SUPPORTED_DELTA_AICC = 2
# An Akaike weight closer than this to 0 or 1 is reported as a bound.
MIN_PRINTED_WEIGHT = 0.001


@dataclass(frozen=True)
class NestedComparison:
    smaller: CandidateModel
    larger: CandidateModel
    test: HypothesisTest
    test_type: str


@dataclass(frozen=True, eq=False)
class ModelComparison:
    candidates: list[CandidateModel]
    """The declared model comes first."""

    @property
    def n(self) -> int:
        return self.candidates[0].fit.sample.n

    @property
    def plottable_candidates(self) -> list[CandidateModel]:
        return [model for model in self.candidates if model.fitted is not None]

    @property
    def shared_predictor(self) -> NumericVariable | None:
        """The single numeric predictor that all the models share, if any."""
        samples = [model.fit.sample for model in self.candidates]
        columns = {sample.table.get_column(x.name) for sample in samples for x in sample.predictors}
        is_shared = len(columns) == 1 and all(sample.numeric_predictors for sample in samples)
        return samples[0].numeric_predictors[0] if is_shared else None

    def get_unranked_reason(self, candidate: CandidateModel) -> str | None:
        """Return why `candidate` cannot be ranked with the largest comparable set, or None."""
        if not candidate.likelihood:
            is_restricted = candidate.fit.statistics.get("restricted_log_likelihood") is not None
            if candidate.fit.errors.is_quasi_likelihood:
                return "quasi"
            return (
                "exact"
                if candidate.fit.is_perfect_fit
                else "restricted"
                if is_restricted
                else "none"
            )
        if candidate.aicc is None:
            return "few_rows"
        group_sizes = Counter(
            (other.likelihood_kind, other.response_scale)
            for other in self.candidates
            if other.aicc is not None
        )
        measure, scale = group_sizes.most_common(1)[0][0]
        if candidate.likelihood_kind != measure:
            return "measure"
        return None if candidate.response_scale == scale else "scale"

    @cached_property
    def ranked(self) -> list[CandidateModel]:
        """The comparable models by ascending AICc. Empty if there are fewer than two."""
        comparable = [model for model in self.candidates if not self.get_unranked_reason(model)]
        return sorted(comparable, key=lambda model: model.aicc or 0) if len(comparable) > 1 else []

    def get_delta_aicc(self, candidate: CandidateModel) -> float | None:
        if candidate not in self.ranked:
            return None
        return (candidate.aicc or 0) - (self.ranked[0].aicc or 0)

    def compute_akaike_weight(self, candidate: CandidateModel) -> float | None:
        relative_likelihoods = {
            model: math.exp(-(self.get_delta_aicc(model) or 0) / 2) for model in self.ranked
        }
        if candidate not in relative_likelihoods:
            return None
        return min(
            relative_likelihoods[candidate] / sum(relative_likelihoods.values()),
            math.nextafter(1, 0),
        )

    def get_weight_bound(self, candidate: CandidateModel) -> tuple[Literal["<", ">"], float] | None:
        """Return the operator and bound to print for a weight that is nearly 0 or 1."""
        weight = self.compute_akaike_weight(candidate)
        if weight is None or MIN_PRINTED_WEIGHT <= weight <= 1 - MIN_PRINTED_WEIGHT:
            return None
        if weight < MIN_PRINTED_WEIGHT:
            return "<", MIN_PRINTED_WEIGHT
        return ">", 1 - MIN_PRINTED_WEIGHT

    @property
    def competitive_candidates(self) -> list[CandidateModel]:
        """The other models within `MAX_SUPPORTED_DELTA_AICC` of the best."""
        return [
            model
            for model in self.ranked[1:]
            if (self.get_delta_aicc(model) or 0) < MAX_SUPPORTED_DELTA_AICC
        ]

    @property
    def unranked_by_reason(self) -> dict[str, list[CandidateModel]]:
        by_reason: dict[str, list[CandidateModel]] = {}
        for candidate in self.candidates:
            if reason := self.get_unranked_reason(candidate):
                by_reason.setdefault(reason, []).append(candidate)
        return by_reason

    @property
    def best_by_loo_rmse(self) -> CandidateModel | None:
        """The model with the lowest leave-one-out RMSE, which does not favour flexibility."""
        has_all_errors = all(model.loo_rmse is not None for model in self.candidates)
        return (
            min(self.candidates, key=lambda model: model.loo_rmse or 0) if has_all_errors else None
        )

    @cached_property
    def nested_comparisons(self) -> list[NestedComparison]:
        """The test of each model against the largest model nested in it."""
        by_size = sorted(self.candidates, key=lambda model: model.complexity)
        tests = []
        for index, larger in enumerate(by_size):
            for smaller in reversed(by_size[:index]):
                is_comparable = (smaller.response_scale, smaller.likelihood_kind) == (
                    larger.response_scale,
                    larger.likelihood_kind,
                )
                is_same_family = smaller.config.model == larger.config.model
                if is_comparable and (
                    nested_result := compute_nested_test(smaller.fit, larger.fit, is_same_family)
                ):
                    tests.append(NestedComparison(smaller, larger, *nested_result))
                    break
        return tests

    def serialize_results(self) -> dict[str, object]:
        models = [
            {
                "name": item.name,
                "model": item.config.model.type,
                "parameters": item.likelihood and item.likelihood.parameter_count,
                "aicc": item.aicc if item in self.ranked else None,
                "delta_aicc": self.get_delta_aicc(item),
                "weight": self.compute_akaike_weight(item),
                "not_ranked": self.get_unranked_reason(item),
                "rmse": item.rmse,
                "loo_rmse": item.loo_rmse,
                "coefficients": {c.key: c for c in item.fit.coefficients},
            }
            for item in self.candidates
        ]
        tests = [
            {"smaller": item.smaller.name, "larger": item.larger.name, **item.test.result_fields}
            for item in self.nested_comparisons
        ]
        return {"n": self.n, "models": models, "tests": tests}


def compare_models(config: ReportConfig, fit: ModelFit) -> ModelComparison:
    """Fit the alternatives in `config`, and `fit` if needed, to the rows that all can use."""
    configs: dict[str | None, ReportConfig] = {None: config}
    configs |= build_alternative_configs(config).items()
    samples = {}
    for name, model_config in configs.items():
        with _attach_model_name(name):
            if model_config.model.uses_pairwise_deletion:
                raise ReportError("correlations cannot be compared. Use `model: linear`.")
            samples[name] = build_sample(fit.sample.table, model_config) if name else fit.sample
    shared_rows = reduce(np.intersect1d, (sample.rows for sample in samples.values()))
    candidates = []
    families = {model_config.model.type for model_config in configs.values()}
    for name, sample in samples.items():
        unshared_rows = np.flatnonzero(~np.isin(sample.rows, shared_rows))
        with _attach_model_name(name):
            needs_refit = name or len(unshared_rows)
            candidate_fit = (
                fit_model(sample.drop_rows(unshared_rows), configs[name]) if needs_refit else fit
            )
            likelihood = get_full_likelihood(candidate_fit)
            if (
                candidate_fit.errors.is_quasi_likelihood
                and get_family(configs[name]).alternatives & families
            ):
                # The ranking against its alternative then tests for the overdispersion.
                classical_config = configs[name].model_copy(update={"standard_errors": "classical"})
                likelihood = get_full_likelihood(fit_model(candidate_fit.sample, classical_config))
        candidates.append(CandidateModel(name, configs[name], candidate_fit, likelihood))
    return ModelComparison(candidates)


@contextmanager
def _attach_model_name(name: str | None) -> Iterator[None]:
    try:
        yield
    except ReportError as error:
        if name is None:
            raise ReportError(f"for `compare`, {error}", ("compare",)) from None
        raise ReportError(f'in "{name}", {error}', ("compare", name, *error.key)) from None
