"""Detection of the columns that are the items of a questionnaire."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, takewhile

import numpy as np

from reportgen.arrays import FloatArray
from reportgen.data.column import Column
from reportgen.data.starter.names import choose_unused_name
from reportgen.data.starter.occasions import parse_occasion

_MIN_ITEMS = 3
_MIN_UNNUMBERED_ITEMS = 5
_MAX_RESPONSE = 11
_MAX_LEVELS = 15
_MAX_STEM_LENGTH = 30
_MAX_NAME_LENGTH = 100
# A weaker loading on the first principal component does not show an item's direction.
_MIN_LOADING = 0.3
_MISSING_CODES = (-999, -99, -88, -9, 77, 88, 98, 99, 999)
_NUMBERED_ITEM = re.compile(r"(?i)(.*?[^\W_])[\W_]*(?<!\d)(\d{1,3})[\W_]*(r|rev|reversed?)?")
_NON_ITEM_STEM = re.compile(r"(?i)column|(?:.*[\W_])?(?:group|cond|condition|dummy|rank|rep)")
# Each position of a response scale, lowest first, as a pattern of its usual wordings.
_RESPONSE_SCALES = (
    (
        "(strongly|completely|totally) disagree|disagree strongly",
        "disagree",
        "(somewhat|slightly) disagree|disagree (a little|somewhat|slightly)",
        "neutral|undecided|neither .*",
        "(somewhat|slightly) agree|agree (a little|somewhat|slightly)",
        "agree",
        "(strongly|completely|totally) agree|agree strongly",
    ),
    ("never", "rarely|seldom", "sometimes|occasionally", "often|frequently", "always|very often"),
    ("not at all", "several days", "more than half the days", "nearly every day"),
    ("not at all", "a little|slightly", "moderately", "quite a bit|very", "extremely"),
    (
        "(very|extremely) (dis|un)satisfied",
        "(somewhat )?(dis|un)satisfied",
        "neutral|neither .*",
        "(somewhat )?satisfied",
        "(very|extremely) satisfied",
    ),
)


@dataclass(frozen=True, eq=False)
class ItemSet:
    name: str
    """The name of the score's column."""
    items: tuple[Column, ...]
    range: tuple[int, int]
    """The lowest and highest responses observed."""
    responses: dict[str, int]
    """The number for each response, if the items hold text."""
    opposed_items: tuple[Column, ...]
    """The items that run against the majority."""
    missing_codes: tuple[int, ...]
    """The values, such as 99, that lie far outside `range`."""

    @property
    def is_ambiguous(self) -> bool:
        """Whether the items could equally be one rating on a few occasions."""
        has_wording = self.responses or any(item.value_labels for item in self.items)
        return len(self.items) < _MIN_UNNUMBERED_ITEMS and not has_wording and self.range != (0, 1)


def find_item_sets(columns: Sequence[Column]) -> list[ItemSet]:
    """Return the sets of `columns` that have one response scale and related names."""
    item_sets: list[ItemSet] = []
    remaining = list(columns)
    for iter_groups in (_iter_numbered_items, _iter_adjacent_items):
        for stem, items in list(iter_groups(remaining)):
            used_names = [x.name for x in columns] + [x.name for x in item_sets]
            name = choose_unused_name([f"{stem or 'scale'} score"], used_names)
            if item_set := _build_item_set(name, items):
                item_sets.append(item_set)
                used_keys = set(map(_get_item_key, items))
                remaining = [x for x in remaining if _get_item_key(x) not in used_keys]
    return item_sets


def _get_item_key(column: Column) -> object:
    """Return a value that is equal only for an item and its reversed copy."""
    match = _NUMBERED_ITEM.fullmatch(column.name[:_MAX_NAME_LENGTH])
    return match.group(1, 2) if match else column


def _iter_numbered_items(columns: list[Column]) -> Iterator[tuple[str, list[Column]]]:
    """Yield each stem with its items, as in `bfi_1`, `bfi_2`. `bfi_2r` replaces `bfi_2`."""
    items_by_stem: dict[str, dict[int, Column]] = defaultdict(dict)
    for column in columns:
        match = _NUMBERED_ITEM.fullmatch(column.name[:_MAX_NAME_LENGTH])
        if not match or _NON_ITEM_STEM.fullmatch(match[1]) or not _is_rating(column):
            continue
        occasion = parse_occasion(column.name)
        # In `pain_week1` the number is an occasion. In `T1_bfi1` it is an item's.
        if occasion and not match[3] and not occasion.stem.endswith(match[2]):
            continue
        if match[3] or int(match[2]) not in items_by_stem[match[1]]:
            items_by_stem[match[1]][int(match[2])] = column
    for stem, items in items_by_stem.items():
        if len(items) >= _MIN_ITEMS:
            yield stem, list(items.values())


def _iter_adjacent_items(columns: list[Column]) -> Iterator[tuple[str, list[Column]]]:
    """Yield the runs of columns that share their wording of responses, or a prefix."""

    def get_run_key(column: Column) -> tuple[str, object] | None:
        if not _is_rating(column):
            return None
        if len(column.value_labels) > 3:
            return "labels", column.value_labels
        if not _has_numbers(column):
            return "wording", _find_response_scale(column)
        if parse_occasion(column.name) or not (match := re.match(r"[^\W_]+[_.]", column.name)):
            return None
        return "prefix", match[0]

    for key, run in groupby(columns, get_run_key):
        items = list(run)
        if key and len(items) >= (_MIN_UNNUMBERED_ITEMS if key[0] == "prefix" else _MIN_ITEMS):
            words = zip(*(re.findall(r"[^\W_]+", item.name) for item in items), strict=False)
            prefix = " ".join(x[0] for x in takewhile(lambda x: len(set(x)) == 1, words))
            yield (prefix if len(prefix) <= _MAX_STEM_LENGTH else ""), items


def _has_numbers(column: Column) -> bool:
    return column.kind == "number" or bool(column.value_labels and column.cells.numeric_mask.any())


def _is_rating(column: Column) -> bool:
    """Return whether `column` holds small whole numbers, or the wordings of a response scale."""
    if column.kind == "date" or column.unit or column.has_more_levels_than(_MAX_LEVELS):
        return False
    if not _has_numbers(column):
        return _find_response_scale(column) is not None
    numbers = np.unique(_read_scores(column, {}))
    numbers = numbers[~np.isnan(numbers)]
    return len(numbers) > 1 and bool(((numbers % 1 == 0) & (abs(numbers) <= _MAX_RESPONSE)).all())


def _get_position(text: str, patterns: tuple[str, ...]) -> int | None:
    return next((i for i, x in enumerate(patterns) if re.fullmatch(x, text.lower())), None)


def _find_response_scale(column: Column) -> tuple[str, ...] | None:
    """Return the first of `_RESPONSE_SCALES` that has every level of `column`."""
    levels = column.get_categorical().categories
    for patterns in _RESPONSE_SCALES if len(levels) else ():
        if all(_get_position(level, patterns) is not None for level in levels):
            return patterns
    return None


def _number_responses(items: list[Column]) -> dict[str, int]:
    """Return a number from 1 for each wording in `items`, in the order of its response scale."""
    positions = {
        level: _get_position(level, _find_response_scale(item) or ()) or 0
        for item in items
        if not _has_numbers(item)
        for level in item.get_categorical().categories
    }
    if not positions:
        return {}
    # A scale is symmetric, so a position that nobody chose exists if its opposite was chosen.
    last = max(len(_find_response_scale(item) or ()) for item in items) - 1
    existing = sorted({*positions.values(), *(last - x for x in positions.values())})
    ordered = sorted(positions, key=positions.__getitem__)
    return {level: existing.index(positions[level]) + 1 for level in ordered}


def _read_scores(item: Column, responses: dict[str, int]) -> FloatArray:
    if _has_numbers(item):
        return np.where(np.isin(item.values.numbers, _MISSING_CODES), np.nan, item.values.numbers)
    categories = item.get_categorical()
    # A missing cell's code of -1 indexes the appended NaN.
    return np.array([*map(responses.get, categories.categories), np.nan])[categories.codes]


def _build_item_set(name: str, items: list[Column]) -> ItemSet | None:
    responses = _number_responses(items)
    scores = np.column_stack([_read_scores(item, responses) for item in items])
    complete = scores[~np.isnan(scores).any(axis=1)]
    low, high = int(np.nanmin(scores)), int(np.nanmax(scores))
    # The columns of a ranking, or the indicators of one factor, have a constant sum.
    if len(complete) < _MIN_ITEMS or np.mean(complete.sum(axis=1) == complete[0].sum()) > 0.9:
        return None
    standardised = (complete - complete.mean(axis=0)) / np.maximum(complete.std(axis=0), 1e-9)
    eigenvalues, eigenvectors = np.linalg.eigh(standardised.T @ standardised / len(complete))
    loadings = eigenvectors[:, -1] * np.sqrt(abs(eigenvalues[-1]))
    loadings *= np.sign(np.sign(loadings).sum() or loadings[0])
    return ItemSet(
        name,
        tuple(items),
        (low, high),
        responses,
        tuple(item for item, x in zip(items, loadings, strict=True) if x < -_MIN_LOADING),
        tuple(x for x in _MISSING_CODES if any(x in item.values.numbers for item in items)),
    )
