"""Configs of the alternative models under `compare`."""

from typing import Any

from reportgen.config.merging import merge_config
from reportgen.config.model_key import OPTION_CLASSES, normalize_family_name
from reportgen.config.schema import ReportConfig
from reportgen.config.validation import ConfigError, validate_config
from reportgen.errors import ReportError, suggest_choice

# Keys that an alternative may override. The others select rows or presentation, and are shared.
MODEL_KEYS = (
    *("model", "predictor", "predictors", "covariates", "interactions", "variables"),
    *("intercept", "standard_errors", "order", "cluster"),
)
NON_INHERITED_KEYS = (
    *("compare", "predict", "purpose", "null_slope", "feedback", "blocks"),
    *("contrasts", "unadjusted", "baseline_table"),
)


def build_alternative_configs(config: ReportConfig) -> dict[str, ReportConfig]:
    """Return the config of each entry of `config.compare`, by name."""
    return {
        name: _build_alternative_config(config, name, overrides)
        for name, overrides in config.compare.items()
    }


def _build_alternative_config(
    config: ReportConfig, name: str, overrides: dict[str, Any]
) -> ReportConfig:
    """Return `config` merged with the `overrides` of the `compare` entry called `name`."""
    for key in overrides:
        if key not in MODEL_KEYS:
            raise ReportError(
                f"`{key}` cannot be set under `compare`, whose models share their response and "
                f"rows. {suggest_choice(key, MODEL_KEYS)}",
                ("compare", name, key),
            )
    base = {
        key: value
        for key, value in config.dump_explicit_keys().items()
        if key not in NON_INHERITED_KEYS
    }
    values = merge_config(base, overrides)
    # Drop inherited keys that the alternative's model family does not accept.
    model = values.get("model") or "linear"
    model_type = model.get("type", "linear") if isinstance(model, dict) else model
    if family := OPTION_CLASSES.get(normalize_family_name(str(model_type))):
        if family.has_link_function:
            response_keys = [
                key for key in config.variables if key.casefold() == config.response.casefold()
            ]
            untransformed = {key: {"transform": None, "centre": None} for key in response_keys}
            values = merge_config(merge_config(base, {"variables": untransformed}), overrides)
        unsupported_keys = family.find_unsupported_keys(config.standard_errors) - set(overrides)
        values = {key: value for key, value in values.items() if key not in unsupported_keys}
    inherited_interactions = () if "interactions" in overrides else values.pop("interactions", ())
    try:
        alternative = validate_config(values)
    except ConfigError as error:
        first_error = error.errors[0]
        raise ReportError(
            f'in "{name}", {first_error}', ("compare", name, *first_error.key)
        ) from None
    predictor_names = {predictor.casefold() for predictor in alternative.all_predictors}
    interactions = [
        tuple(interaction)
        for interaction in inherited_interactions
        if {variable.casefold() for variable in interaction} <= predictor_names
    ]
    return (
        alternative.model_copy(update={"interactions": tuple(interactions)})
        if interactions
        else alternative
    )
