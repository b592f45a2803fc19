"""Splitting the names of columns, and naming the columns that a starter config creates."""

import re
from collections.abc import Iterable
from itertools import chain, count

from reportgen.data.parsing.cells import normalize_name

_WORD = re.compile(r"[A-Z]+(?![^\W\d_A-Z])|[A-Z]?[^\W\d_A-Z]+|\d+(?:\.\d+)?")


def split_words(name: str) -> list[str]:
    """Return the words and numbers of `name`, split at signs, digits and changes of case."""
    return _WORD.findall(name)


def has_word(name: str, pattern: re.Pattern[str]) -> bool:
    """Return whether `pattern` matches all of one word of `name`, in lower case."""
    return any(pattern.fullmatch(word.lower()) for word in split_words(name))


def choose_unused_name(candidates: list[str], used_names: Iterable[str]) -> str:
    """Return the first of `candidates` not in `used_names`, or else the last with a number."""
    used_keys = set(map(normalize_name, used_names))
    numbered = (f"{candidates[-1]} {number}" for number in count(2))
    return next(x for x in chain(candidates, numbered) if normalize_name(x) not in used_keys)
