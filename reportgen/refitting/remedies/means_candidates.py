"""Remedies for t tests and repeated measures: another scale, a rank test or a mixed model."""

from collections.abc import Iterator, Sequence

from reportgen.models.base import ModelFit
from reportgen.models.means.repeated_measures import RepeatedMeasuresFit
from reportgen.refitting.remedies.evaluator import Remedy, RemedyFit
from reportgen.refitting.remedies.search import RemedyStrategy


def list_accommodated_checks(fit: ModelFit) -> list[str]:
    """Return the names of the checks whose departures the tests of `fit` allow for."""
    return ["sphericity", *(["equal_variance"] if fit.errors.allows_unequal_variance else [])]


def _propose_rounds(model: RemedyFit, flags: Sequence[str]) -> Iterator[list[Remedy]]:
    """Yield one round for each of `flags`, which is empty if the tests already allow for it."""
    y, accommodated = model.fit.sample.response, list_accommodated_checks(model.fit)
    for name in flags:
        yield [
            Remedy("transform", {"variables": {y.name: {"transform": x}}}, (y,), x, target=name)
            for x in ("log", "sqrt")
            if name not in accommodated and not (y.is_transformed or y.time_scale)
        ]


def build_rank_remedy(fit: RepeatedMeasuresFit) -> Remedy | None:
    """Return the signed-rank or Friedman test, if the design has one factor."""
    factor, *others = fit.sample.factors
    if others:
        return None
    model = fit.options.model_dump(exclude_none=True) | {"type": "rank"}
    return Remedy("rank", {"model": model}, detail=len(factor.levels))


def build_mixed_remedy(fit: RepeatedMeasuresFit) -> Remedy:
    """Return the same terms in a mixed model with an intercept for each subject."""
    sample, config = fit.sample, fit.config
    changes: dict[str, object] = {
        "model": {"type": "mixed", "group": sample.extras["subject"].name}
    }
    names = [factor.name for factor in sample.factors]
    if names[1:] and max(map(len, config.interactions), default=0) < len(names):
        changes["interactions"] = [names]
    if numbered := [name for name in names if sample.table.get_column(name).kind != "text"]:
        changes["variables"] = {name: {"type": "categorical"} for name in numbered}
    return Remedy("mixed", changes)


MEANS_REMEDIES = RemedyStrategy(propose_rounds=_propose_rounds, is_targeted=True)
