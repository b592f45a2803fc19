"""Merging of two sets of raw config values."""

from typing import Any

from reportgen.errors import ConfigKey

ConfigValues = dict[str, Any]

PREDICTOR_KEYS = {"predictor", "predictors", "blocks"}
SHORT_FORM_KEYS = {"data": "path", "model": "type"}


def merge_config(base: ConfigValues, overrides: ConfigValues) -> ConfigValues:
    """Return `base` with `overrides` applied.

    Mappings are merged recursively. Scalars and lists are replaced, and None clears a key.
    """
    if overrides.keys() & PREDICTOR_KEYS:
        base = {key: value for key, value in base.items() if key not in PREDICTOR_KEYS}
    return base | {
        key: _merge_values(base.get(key), value, (key,)) for key, value in overrides.items()
    }


def _merge_values(old: Any, new: Any, key: ConfigKey) -> Any:
    if short_form_key := SHORT_FORM_KEYS.get(".".join(map(str, key))):
        old, new = (
            {short_form_key: value} if isinstance(value, str) else value for value in (old, new)
        )
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return new
    # Options do not carry over between model families, and a column has one `where` rule.
    is_other_family = key == ("model",) and new.get("type", old.get("type")) != old.get("type")
    # The order of these mappings is the order of the levels.
    is_ordered = key == ("reshape", "columns") or (key[0], *key[2:]) == ("variables", "levels")
    if is_other_family or is_ordered or key[:-1] == ("where",):
        return new
    return old | {
        name: _merge_values(old.get(name), value, (*key, name)) for name, value in new.items()
    }
