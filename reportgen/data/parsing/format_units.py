"""Reconciling the units that a spreadsheet's number formats display in one column."""

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from reportgen.arrays import BoolArray
from reportgen.data.parsing.cells import PERCENT_FORMAT, Strings, count_strings, to_mask
from reportgen.data.parsing.notation import ParsedValues

# Two medians are on one scale if their ratio is below this. The scales differ by 100.
_MAX_MEDIAN_RATIO = 5
_MIXED_PERCENT_MESSAGE = (
    "but only some cells of the column are formatted as percentages, and their scale is unclear. "
    "Give every cell of the column the same number format."
)


def apply_format_units(parsed: ParsedValues, format_units: Strings) -> ParsedValues:
    """Return `parsed` with the unit of `format_units`. A cell in another unit is ambiguous."""
    number_mask = ~np.isnan(parsed.numbers)
    percent_mask = number_mask & to_mask(pc.equal(format_units, PERCENT_FORMAT))
    units = pc.replace_substring(format_units, PERCENT_FORMAT, "%")
    unit_mask = number_mask & to_mask(pc.not_equal(units, ""))
    if not unit_mask.any():
        return parsed
    unit, *other_units = count_strings(units.filter(unit_mask))
    if other_units:
        message = (
            f"formatted in {' or '.join(other_units)}, but other cells are formatted in {unit}. "
            "Convert the column to one unit."
        )
        return _mark_ambiguous(parsed, unit_mask & to_mask(pc.not_equal(units, unit)), message)
    if percent_mask.any() and (number_mask & ~percent_mask).any():
        return _unify_percentages(parsed, percent_mask, number_mask & ~percent_mask)
    return replace(parsed, unit=unit) if unit_mask.sum() > number_mask.sum() / 2 else parsed


def _unify_percentages(
    parsed: ParsedValues, percent_mask: BoolArray, plain_mask: BoolArray
) -> ParsedValues:
    """Put the cells of `percent_mask` and `plain_mask` on the scale of the larger set.

    Beside 12%, a plain cell can be 13 or 0.13, and the medians tell which.
    """
    numbers = parsed.numbers
    is_mostly_percent = percent_mask.sum() > plain_mask.sum()
    percents, plain = (
        np.abs(numbers[mask & (numbers != 0)]) for mask in (percent_mask, plain_mask)
    )
    ratio = np.median(percents) / np.median(plain) if len(percents) and len(plain) else 1
    unified = replace(parsed, unit="%" if is_mostly_percent else None)
    if 1 / _MAX_MEDIAN_RATIO < ratio < _MAX_MEDIAN_RATIO:
        return unified
    minority_mask = plain_mask if is_mostly_percent else percent_mask
    if not 1 / _MAX_MEDIAN_RATIO < ratio / 100 < _MAX_MEDIAN_RATIO:
        return _mark_ambiguous(unified, minority_mask, _MIXED_PERCENT_MESSAGE)
    rescaled = numbers * 100 if is_mostly_percent else numbers / 100
    return replace(
        unified,
        numbers=np.where(minority_mask, rescaled, numbers),
        rescaled_count=int(minority_mask.sum()),
    )


def _mark_ambiguous(parsed: ParsedValues, mask: BoolArray, message: str) -> ParsedValues:
    return replace(
        parsed,
        numbers=np.where(mask, np.nan, parsed.numbers),
        ambiguous_mask=parsed.ambiguous_mask | mask,
        ambiguity_message=message,
    )
