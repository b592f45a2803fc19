"""Detection of the columns of a wide table that hold one measure on several occasions."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from reportgen.data.column import Column
from reportgen.data.parsing.labels import parse_header
from reportgen.data.starter.names import choose_unused_name, has_word
from reportgen.data.starter.occasions import parse_occasion

type LevelsByColumn = dict[Column, tuple[str, ...]]
type Candidate = tuple[str, LevelsByColumn, tuple[str, ...]]
"""A stem, the columns, and the kind of each factor: time or condition."""

_MAX_SPREAD_RATIO = 10
_MAX_MEDIAN_RATIO = 4
_MIN_SHARED_STEMS = 3
_MAX_CONDITIONS = 6
_NAMES_BY_KIND = {"time": ["time", "occasion"], "condition": ["condition", "task condition"]}
# Numbered columns with these stems are different variables, or the wells of a plate.
_GENERIC_STEM = re.compile(r"(?i)[a-z]|col(umn)?|var|item|pc|dim|factor|feature|unnamed|.*[\W_]id")
# Columns that differ by these words hold different quantities.
_QUANTITY = re.compile(
    "length|width|depth|height|mass|weight|area|mean|avg|average|median|sd|se|min|max|total|sum"
    "|diff|change|x|y|z|lat|lon|latitude|longitude|id|lower|upper|male|female"
)


@dataclass(frozen=True, eq=False)
class RepeatedMeasure:
    name: str
    """The name of the stacked column."""
    factor_names: tuple[str, ...]
    levels_by_column: LevelsByColumn

    @property
    def columns(self) -> tuple[Column, ...]:
        return tuple(self.levels_by_column)


def find_repeated_measures(
    columns: Sequence[Column], used_names: Sequence[str]
) -> list[RepeatedMeasure]:
    """Return the sets of `columns` that `reshape` can stack, named apart from `used_names`."""
    measures: list[RepeatedMeasure] = []
    remaining = [column for column in columns if _is_measurement(column)]
    for iter_candidates in (_iter_named_occasions, _iter_numbered, _iter_crossed_conditions):
        for stem, levels_by_column, kinds in list(iter_candidates(remaining)):
            members = list(levels_by_column)
            has_distinct_levels = len(set(levels_by_column.values())) == len(members) > 1
            if not (has_distinct_levels and set(members) <= set(remaining)):
                continue
            if not _are_comparable(members):
                continue
            names = list(used_names)
            for kind in kinds:
                names.append(choose_unused_name(_NAMES_BY_KIND[kind], names))
            label = parse_header(stem)[0] if stem else "value"
            taken = [*names, *(measure.name for measure in measures), "subject"]
            name = choose_unused_name([label, f"repeated {label}"], taken)
            measures.append(RepeatedMeasure(name, tuple(names[-len(kinds) :]), levels_by_column))
            remaining = [column for column in remaining if column not in levels_by_column]
    return measures


def _is_measurement(column: Column) -> bool:
    return column.kind == "number" and not np.isnan(column.values.numbers).all()


def _are_comparable(columns: Sequence[Column]) -> bool:
    """Return whether `columns` have one unit, and most rows that have one have another."""
    is_present = ~np.isnan(np.stack([column.values.numbers for column in columns]))
    counts = is_present.sum(axis=0)
    has_one_unit = len({column.unit for column in columns} - {None}) < 2
    return has_one_unit and int((counts > 1).sum()) > max(2, int((counts > 0).sum()) / 2)


def _have_one_scale(columns: Sequence[Column]) -> bool:
    """Return whether `columns` have similar spreads, and overlap or have similar medians."""
    values = [column.values.numbers for column in columns]
    lows, medians, highs = np.nanquantile(values, [0, 0.5, 1], axis=1)
    spreads = highs - lows
    is_near = lows.max() < highs.min() or medians.max() < _MAX_MEDIAN_RATIO * medians.min()
    return bool(is_near and spreads.max() <= _MAX_SPREAD_RATIO * spreads.min())


def _strip_unit(column: Column) -> str:
    return parse_header(column.name)[0] if column.unit else column.name


def _iter_named_occasions(columns: list[Column]) -> Iterator[Candidate]:
    """Yield the sets such as `pre_weight`, `post_weight`, or `rt_left_t1`, `rt_right_t1`."""
    occasions = {x: occasion for x in columns if (occasion := parse_occasion(_strip_unit(x)))}
    columns_by_stem = defaultdict(list)
    for column in sorted(occasions, key=lambda column: occasions[column].sort_key):
        columns_by_stem[occasions[column].stem.casefold()].append(column)
    for members in columns_by_stem.values():
        stem = occasions[members[0]].stem
        pairs = {x: (occasions[x].time, occasions[x].condition) for x in members}
        times, conditions = map(set, zip(*pairs.values(), strict=True))
        is_crossed = len(times) * len(conditions) == len(members) and "" not in times | conditions
        if is_crossed and min(len(times), len(conditions)) > 1:
            yield stem, dict(pairs), ("time", "condition")
        elif len(times - {""}) > 1:
            yield stem, {x: (time,) for x, (time, _) in pairs.items() if time}, ("time",)
        else:
            yield stem, {x: (name,) for x, (_, name) in pairs.items() if name}, ("condition",)


def _iter_numbered(columns: list[Column]) -> Iterator[Candidate]:
    """Yield the sets such as `rt1`, `rt2`, whose numbers count up from 0 or 1."""
    levels_by_stem: dict[str, LevelsByColumn] = defaultdict(dict)
    for column in columns:
        match = re.fullmatch(r"(\D*[^\W\d_])[\W_]*(\d{1,2})", _strip_unit(column))
        if match and not _GENERIC_STEM.fullmatch(match[1]):
            levels_by_stem[match[1]][column] = (str(int(match[2])),)
    for stem, levels in levels_by_stem.items():
        numbers = [int(level) for (level,) in levels.values()]
        is_counted = numbers[0] < 2 and (np.diff(numbers) == 1).all()
        if is_counted and _have_one_scale(list(levels)):
            yield stem, levels, ("time",)


def _iter_crossed_conditions(columns: list[Column]) -> Iterator[Candidate]:
    """Yield the sets whose names of two parts have every combination, as `easy_fast` has.

    If all have one scale, both parts are factors. Otherwise the part with fewer values is.
    """
    column_by_parts = {
        tuple(parts): column
        for column in columns
        if len(parts := re.split(r"[\s_.-]+", _strip_unit(column))) == 2
    }
    seconds_by_first = defaultdict(list)
    for first, second in column_by_parts:
        seconds_by_first[first].append(second)
    firsts_by_seconds = defaultdict(list)
    for first, seconds in seconds_by_first.items():
        firsts_by_seconds[tuple(seconds)].append(first)
    for second_parts, first_parts in firsts_by_seconds.items():
        conditions, stems = sorted([first_parts, list(second_parts)], key=len)
        if not 1 < len(conditions) <= _MAX_CONDITIONS or has_word(" ".join(conditions), _QUANTITY):
            continue
        cells: LevelsByColumn = {column_by_parts[x]: x for x in product(first_parts, second_parts)}
        if not has_word(" ".join(stems), _QUANTITY) and _have_one_scale(list(cells)):
            yield "", cells, ("condition", "condition")
        elif len(stems) >= _MIN_SHARED_STEMS:
            index = int(conditions is not first_parts)
            for stem in stems:
                levels: LevelsByColumn = {
                    column: (parts[index],)
                    for column, parts in cells.items()
                    if parts[1 - index] == stem
                }
                if _have_one_scale(list(levels)):
                    yield stem, levels, ("condition",)
