"""Parsing the occasion or condition out of a column name such as `pain_week2`."""

import re
from dataclasses import dataclass

from reportgen.data.starter.names import split_words

_NUMBER = r"\d+(?:\.\d+)?"
_PERIOD = r"(?:day|week|wk|month|year|yr|hour|hr|min|minute)s?"
_COUNTED = rf"{_PERIOD}|t|time(?: ?point)?|visit|wave|session|trial|round|attempt|phase|block"
# The wordings of an occasion, each with its rank in time.
_RANK_BY_PATTERN = {
    "pre(?: ?test)?|before|base ?line|bl|initial": 0,
    rf"(?:{_COUNTED}) {_NUMBER}|{_NUMBER} (?:{_PERIOD}|mo|(?-i:[hd])|da[ipts]|dpi)": 1,
    r"(?:19|20)\d\d": 1,
    rf"(?<=\w )[dmvw] {_NUMBER}$|during|mid": 1,
    "post(?: ?test)?|after|final": 2,
    r"(?:follow ?up|fu)(?: \d+)?": 3,
}
_CONDITIONS = (
    "left|right|(?:in)?congruent|placebo|drug|sham|control|treated|treatment|predicted|actual"
)
_MAX_NAME_LENGTH = 100


@dataclass(frozen=True)
class Occasion:
    stem: str
    """The rest of the name: what was measured."""
    time: str
    condition: str
    sort_key: tuple[float, float]


def parse_occasion(name: str) -> Occasion | None:
    """Return the parts of the column name `name`, or None if it has no occasion or condition."""
    if len(name) > _MAX_NAME_LENGTH:
        return None
    stem, time, sort_key = " ".join(split_words(name)), "", (1.0, 0.0)
    if re.fullmatch(_NUMBER, name):
        return Occasion("", name, "", (1, float(name)))
    for pattern, rank in _RANK_BY_PATTERN.items():
        stem, time = _extract_phrase(stem, pattern)
        if time:
            number = re.search(_NUMBER, time)
            sort_key = (rank, float(number[0]) if number and not re.search(_PERIOD, time) else 0)
            break
    stem, condition = _extract_phrase(stem, _CONDITIONS)
    time = re.sub(r"^(\w) (?=\d)", lambda match: match[1].upper(), time.lower())
    return Occasion(stem, time, condition.lower(), sort_key) if time or condition else None


def _extract_phrase(text: str, pattern: str) -> tuple[str, str]:
    """Return `text` without the first whole words that match `pattern`, and those words."""
    match = re.search(rf"(?<!\S)(?:{pattern})(?!\S)", text, re.IGNORECASE)
    if not match:
        return text, ""
    return " ".join(f"{text[: match.start()]} {text[match.end() :]}".split()), match[0]
