"""Name the numbers that a report formats, so that authors can cite them from numbers.tex."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, fields, is_dataclass
from functools import wraps
from typing import Any

from reportgen import numbers
from reportgen.document import tree
from reportgen.document.plain_text import to_plain_text
from reportgen.stats.inference import Estimate

ROUNDING_FILTERS = (
    "degrees",
    "fixed",
    "justified",
    "measured",
    "proportion",
    "significant",
    "statistic",
)
RECORDED_FILTERS = (*ROUNDING_FILTERS, "p_value", "percent", "without_zero")
SUPERSCRIPT_PATTERN = re.compile("<sup>(.*)</sup>")


@dataclass
class FormattedNumber:
    """One call of a number filter: its name, its input `value` and its output `text`."""

    filter: str
    value: float
    text: str
    operator: str = ""


_records: ContextVar[list[FormattedNumber]] = ContextVar("formatted_numbers")


@contextmanager
def record_formatted_numbers() -> Iterator[list[FormattedNumber]]:
    """Collect the calls of number filters within the context into the yielded list."""
    records: list[FormattedNumber] = []
    token = _records.set(records)
    try:
        yield records
    finally:
        _records.reset(token)


def wrap_number_filter(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    """Return `function` wrapped to record its calls, if `name` is in `RECORDED_FILTERS`."""

    @wraps(function)
    def recording_filter(value: Any, *args: object) -> Any:
        text, records = function(value, *args), _records.get([])
        if name == "p_value":
            records.append(FormattedNumber(name, value, text[1], f"{text[0]} "))
        elif name != "without_zero":
            records.append(FormattedNumber(name, value, text))
        elif records and records[-1].text == value:
            records[-1].text = text
        return text

    return recording_filter if name in RECORDED_FILTERS else function


def collect_named_numbers(
    sources: Mapping[str, object], records: list[FormattedNumber], document: tree.Document
) -> tuple[tuple[str, tree.Inlines], ...]:
    """Return (name, content) for the numbers in `sources` and the table cells of `document`.

    A float is included only if it is in `records`, and takes its first recorded format.
    """
    texts = {
        ("" if record.filter in ROUNDING_FILTERS else record.filter, record.value): record.operator
        + str(record.text)
        for record in reversed(records)
    }
    contents: dict[str, tree.Inlines] = {}
    for path, value in _iter_numeric_leaves((), sources):
        name = ".".join(path)
        if isinstance(value, Estimate):
            for attribute in ("estimate", "se", "low", "high"):
                if (number := getattr(value, attribute)) is not None:
                    contents[f"{name}.{attribute}"] = (
                        numbers.format_estimate(number, value.precision),
                    )
        elif path[-1].startswith("df"):
            contents[name] = (numbers.format_df(value),)
        elif isinstance(value, int):
            contents[name] = (numbers.format_fixed(value, 0),)
        elif text := texts.get(("p_value" if path[-1] == "p" else "", value)):
            contents[name] = _parse_superscript(text)
        if text := texts.get(("percent", value)):
            contents[f"{name}.percent"] = (text,)
    return (*contents.items(), *_iter_numeric_cells(document))


def _iter_numeric_leaves(
    path: tuple[str, ...], value: Any
) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Yield (path, number or estimate) for every numeric leaf of `value`, below `path`."""
    match value:
        case bool():
            return
        case int() | float() | Estimate():
            yield path, value
            return
        case Mapping():
            children = dict(value)
        case list() | tuple():
            children = dict(enumerate(value, start=1))
        # Skip dataclasses that compare by identity: they hold data or the whole analysis.
        case _ if is_dataclass(value) and type(value).__eq__ is not object.__eq__:
            children = {field.name: getattr(value, field.name) for field in fields(value)}
        case _:
            return
    for key, child in children.items():
        yield from _iter_numeric_leaves((*path, str(key)), child)


def _parse_superscript(text: str) -> tree.Inlines:
    base, *exponent = SUPERSCRIPT_PATTERN.split(text)
    return (base, tree.Span("sup", (exponent[0],))) if exponent else (base,)


def _iter_numeric_cells(document: tree.Document) -> Iterator[tuple[str, tree.Inlines]]:
    """Yield (name, content) for every numeric table cell of `document`."""
    for table in (
        block for block in tree.walk_blocks(document.sections) if isinstance(block, tree.Table)
    ):
        # A heading such as t(149) would change with the data.
        headings = [
            re.sub(r"\([\d., ]+\)", "", to_plain_text(heading))
            for heading in table.get_column_headings()
        ]
        for row in table.body:
            row_label = " ".join(
                [to_plain_text(c.content) for c in row[:2] if c.content and not c.is_numeric]
            )
            for column, cell in tree.enumerate_cells(row):
                if cell.is_numeric and cell.content:
                    name = row_label or to_plain_text(row[0].content)
                    yield f"{table.anchor}.{name}.{headings[column]}", cell.content
