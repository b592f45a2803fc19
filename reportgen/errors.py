"""User-facing errors, and helpers for their messages."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from difflib import get_close_matches

ConfigKey = tuple[str | int, ...]


class ReportError(Exception):
    """An error in the user's input. The message states the problem and the fix.

    `key` is the path of the config key that caused it, if known.
    """

    def __init__(self, message: str, key: ConfigKey = ()) -> None:
        super().__init__(message)
        self.key = key


class DataFreeError(ReportError):
    """An error whose message quotes no cell of the data, so that a batch's index may show it."""


@contextmanager
def attach_config_key(*key: str | int) -> Iterator[None]:
    """Set `key` on any `ReportError` raised in the block that has no config key yet."""
    try:
        yield
    except ReportError as error:
        error.key = error.key or key
        raise


def format_list(items: Sequence[object], max_items: int = 8) -> str:
    """Join the first `max_items` of `items` with commas, and count the remainder."""
    joined = ", ".join(map(str, items[:max_items]))
    return joined if len(items) <= max_items else f"{joined} and {len(items) - max_items:,} more"


def suggest_choice(value: str, choices: Iterable[str]) -> str:
    """Return a sentence that suggests the closest of `choices` to `value`, or lists them."""
    names = {name.casefold(): name for name in choices}
    if matches := get_close_matches(value.casefold(), names, n=1):
        return f'Did you mean "{names[matches[0]]}"?'
    quoted = [f'"{name}"' for name in names.values()]
    return f"Choose from {format_list(quoted, 12)}."
