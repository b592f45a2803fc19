"""YAML snippets for a user to paste into a config, and the config that results."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import reduce
from typing import Any

import yaml

from reportgen.config.model_key import OPTION_CLASSES
from reportgen.config.schema import ReportConfig
from reportgen.config.validation import validate_config

ConfigChanges = Mapping[str, Any]
"""Mappings are merged, lists are extended, and a nested key set to None is removed."""

# These only tune a model, so they are reset to their defaults for a family that rejects them.
RESETTABLE_KEYS = ("standard_errors", "sums_of_squares", "order", "unadjusted")


@dataclass(frozen=True)
class ConfigSnippet:
    """YAML `text` to paste, and which of its top-level keys are new or replace existing ones."""

    text: str
    added: list[str]
    """The keys that the config does not have yet."""
    replaced: list[str]


def build_config_snippet(config: ReportConfig, changes: ConfigChanges) -> ConfigSnippet:
    """Return the snippet for `changes`, with each changed key's full merged value."""
    changed = _get_changed_values(config, changes)
    primary_keys = {key: ReportConfig.get_aliases(key)[0] for key in changed}
    blocks = (
        yaml.safe_dump(
            {primary_keys[key]: json.loads(json.dumps(value), parse_float=_parse_number)},
            sort_keys=False,
            allow_unicode=True,
            default_flow_style=None if isinstance(value, dict | list) else False,
        )
        for key, value in changed.items()
    )
    return ConfigSnippet(
        "".join(blocks),
        [name for key, name in primary_keys.items() if key not in config.model_fields_set],
        [name for key, name in primary_keys.items() if key in config.model_fields_set],
    )


def _parse_number(text: str) -> float:
    """Parse `text`, returning 10 for "10.0", as the user most likely wrote it."""
    return int(text.removesuffix(".0")) if text.endswith(".0") else float(text)


def apply_config_changes(config: ReportConfig, changes: ConfigChanges) -> ReportConfig:
    """Return `config` with `changes` applied and validated."""
    return validate_config(config.dump_explicit_keys() | _get_changed_values(config, changes))


def combine_changes(changes: Iterable[ConfigChanges]) -> ConfigChanges:
    """Merge `changes` in order, keeping the None values that mark removals."""
    return reduce(lambda old, new: _merge_changes(old, new, drop_none=False), changes, {})


def _get_changed_values(config: ReportConfig, changes: ConfigChanges) -> dict[str, Any]:
    """Return the new value of each top-level key of `config` that `changes` affects."""
    current = {key: value for key, value in config.dump_explicit_keys().items() if key in changes}
    changed: dict[str, Any] = _merge_changes(current, changes, drop_none=True)
    model = changed.get("model", {})
    if family := OPTION_CLASSES.get(model if isinstance(model, str) else model.get("type", "")):
        unsupported_keys = family.find_unsupported_keys(config.standard_errors)
        for key in (unsupported_keys & set(RESETTABLE_KEYS)) - set(changed):
            if getattr(config, key) != (default := ReportConfig.model_fields[key].default):
                changed[key] = default
    return {key: changed[key] for key in (*changes, *RESETTABLE_KEYS) if key in changed}


def _merge_changes(old: object, new: Any, drop_none: bool, depth: int = 0) -> Any:
    if isinstance(old, list) and isinstance(new, list):
        return old + new
    if not isinstance(new, Mapping):
        return new
    # A `model` mapping that sets `type` replaces the old one.
    is_replacement = depth == 1 and isinstance(new.get("type"), str)
    base = old if isinstance(old, dict) and not is_replacement else {}
    key_by_casefold = {key.casefold(): key for key in base}
    new_key_by_key = {
        key if key in base else key_by_casefold.get(key.casefold(), key): key for key in new
    }
    merged = base | {
        key: _merge_changes(base.get(key), new[new_key], drop_none, depth + 1)
        for key, new_key in new_key_by_key.items()
    }
    return {
        key: value
        for key, value in merged.items()
        if value is not None or not (drop_none and depth)
    }
