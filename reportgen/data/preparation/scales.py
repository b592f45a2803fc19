"""`scales`: the scores of questionnaire items, and their internal consistency."""

from dataclasses import dataclass
from typing import override

import numpy as np

from reportgen.arrays import BoolArray, FloatArray, IndexArray
from reportgen.config.preparation import Scale
from reportgen.data.column import Column
from reportgen.data.parsing.cells import normalize_name
from reportgen.data.preparation.columns import ComputedColumn, convert_numbers_to_cells
from reportgen.errors import ReportError, format_list


@dataclass(frozen=True, eq=False, kw_only=True)
class ScaleColumn(ComputedColumn):
    scale: Scale
    item_scores: FloatArray
    """Rows by items, after reversal. NaN where an item is missing or invalid."""
    invalid_mask: BoolArray
    """Rows by items: the responses that are not missing and have no score within the range."""

    @override
    def validate_rows(self, rows: IndexArray) -> None:
        scale = self.scale
        for item in self.inputs:
            if isinstance(item, ComputedColumn) or item.kind != "text":
                item.get_numbers(rows)
        invalid_rows = np.unique(rows[self.invalid_mask[rows].any(axis=1)])
        if not len(invalid_rows):
            return
        first, *others = invalid_rows.tolist()
        index = int(self.invalid_mask[first].argmax())
        item = self.inputs[index]
        if scale.range and not np.isnan(_read_responses(item, scale)[first]):
            key = "range"
            problem = f"is outside its `range` of {scale.range[0]:g} to {scale.range[1]:g}"
            fix = "Correct the cell or the range"
        else:
            key, problem = "responses", "has no score"
            fix = "Give the number for each text under `responses`, as in {Disagree: 1, Agree: 2}"
        other_rows = f" See also row {format_list([row + 1 for row in others], 5)}."
        raise ReportError(
            f'in the scale "{self.name}", the response "{item.cells.text[first].as_py()[:60]}" to '
            f'"{item.name}" in row {first + 1} {problem}.{other_rows if others else ""} {fix}, or '
            "list what marks a missing value as `missing` under `data`.",
            ("scales", self.name, key),
        )


def score_scale(name: str, scale: Scale, items: tuple[Column, ...]) -> ScaleColumn:
    """Return the score of `scale` from the columns `items`."""
    if len(set(items)) < len(items):
        raise ReportError(f'`items` of "{name}" names one column twice. Keep one.')
    scores = np.column_stack([_read_responses(item, scale) for item in items])
    if scale.range:
        low, high = scale.range
        scores[(scores < low) | (scores > high)] = np.nan
        scores = np.where(scale.is_reversed, low + high - scores, scores)
    is_answered = ~np.isnan(scores)
    answered_counts = is_answered.sum(axis=1)
    totals = np.nansum(scores, axis=1) * (len(items) if scale.score == "sum" else 1)
    has_score = answered_counts >= scale.required_item_count
    values = np.where(has_score, totals / np.maximum(answered_counts, 1), np.nan)
    return ScaleColumn(
        name,
        convert_numbers_to_cells(values),
        inputs=items,
        scale=scale,
        item_scores=scores,
        invalid_mask=~is_answered & ~np.column_stack([item.missing_mask for item in items]),
    )


def _read_responses(item: Column, scale: Scale) -> FloatArray:
    """Return the number for each cell of `item`: from `scale.responses`, else its own."""
    if not scale.responses:
        return item.values.numbers
    score_by_text = {normalize_name(text): score for text, score in scale.responses.items()}
    categories = item.get_categorical()
    # A missing cell's code of -1 indexes the appended NaN.
    level_scores = [score_by_text.get(normalize_name(x), np.nan) for x in categories.categories]
    scores = np.array([*level_scores, np.nan])[categories.codes]
    return np.where(np.isnan(scores), item.values.numbers, scores)


@dataclass(frozen=True)
class ScaleReliability:
    """The internal consistency of the scale `column` in the analysed rows that have every item."""

    column: ScaleColumn
    complete_count: int
    incomplete_count: int
    """The number of analysed rows that were scored with unanswered items."""
    alpha: float | None
    """Cronbach's α, or None if the total score does not vary."""
    item_rest_correlations: dict[str, float | None]
    """Each item's correlation with the sum of the others, by column name."""

    @classmethod
    def from_rows(cls, column: ScaleColumn, rows: IndexArray) -> ScaleReliability:
        """Compute the reliability of `column` from the file's rows at the indices `rows`."""
        scores = column.item_scores[rows[~column.missing_mask[rows]]]
        complete = scores[~np.isnan(scores).any(axis=1)]
        row_count, item_count = complete.shape
        centred = complete - complete.sum(axis=0) / max(row_count, 1)
        totals = centred.sum(axis=1)
        rests = totals[:, None] - centred
        item_ss, total_ss = (centred**2).sum(axis=0), float(totals @ totals)
        # Centring leaves rounding error in a constant.
        tolerance = 1e-20 * float((complete**2).sum())
        alpha = None
        if total_ss > tolerance:
            alpha = item_count / (item_count - 1) * (1 - float(item_ss.sum()) / total_ss)
        correlations = {
            item.name: float(product / np.sqrt(ss * rest_ss))
            if min(ss, rest_ss) > tolerance
            else None
            for item, product, ss, rest_ss in zip(
                column.inputs,
                (centred * rests).sum(axis=0),
                item_ss,
                (rests**2).sum(axis=0),
                strict=True,
            )
        }
        return cls(column, row_count, len(scores) - row_count, alpha, correlations)

    @property
    def opposed_items(self) -> list[str]:
        """The items that correlate negatively with the others, as an unreversed item would."""
        return [name for name, r in self.item_rest_correlations.items() if (r or 0) < 0]

    def serialize_results(self) -> dict[str, object]:
        """Return the scale's entry in results.json."""
        return {
            "alpha": self.alpha,
            "n": self.complete_count,
            "item_rest_correlations": self.item_rest_correlations,
        }
