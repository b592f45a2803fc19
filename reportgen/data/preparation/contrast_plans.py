"""Attach the config's `contrasts` to the factors that it names."""

from dataclasses import replace

from reportgen.config.schema import ReportConfig
from reportgen.data.factors import ContrastPlan, Factor
from reportgen.data.sample import Sample
from reportgen.data.table import Column
from reportgen.errors import ReportError, attach_config_key


def attach_contrast_plans(sample: Sample, config: ReportConfig) -> Sample:
    """Return `sample` with a `contrast_plan` on each factor that departs from Tukey's method."""
    planned: dict[str, Factor] = {}
    for name, request in config.contrasts.items():
        with attach_config_key("contrasts", name):
            if not isinstance(factor := sample.get_predictor(name), Factor):
                raise ReportError(
                    f'contrasts compare categories, but "{name}" is numeric. If its values are '
                    f"codes for groups, add `variables: {{{name}: {{type: categorical}}}}`."
                )
        if isinstance(request, dict):
            weights = {}
            for title, by_level in request.items():
                with attach_config_key("contrasts", name, title):
                    weights[title] = _align_weights(factor, sample.table.get_column(name), by_level)
            plan = ContrastPlan("planned", frozendict(weights))
        elif request == "tukey" or len(factor.levels) < 3:
            continue
        else:
            plan = ContrastPlan(request)
        planned[factor.name] = replace(factor, contrast_plan=plan)
    return replace(sample, predictors=tuple(planned.get(x.name, x) for x in sample.predictors))


def _align_weights(factor: Factor, column: Column, by_level: dict[str, float]) -> tuple[float, ...]:
    """Return the weight of each level of `factor`, zero unless `by_level` names it."""
    by_index = {int(factor.parse_config_value(column, x)): w for x, w in by_level.items()}
    if len(by_index) < len(by_level):
        raise ReportError(f'two of these names are one level of "{factor.name}". Keep one.')
    return tuple(by_index.get(index, 0) for index in range(len(factor.levels)))
