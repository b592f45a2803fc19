"""Validation that an ordinal response has a known order. Sorting text would invent one."""

from reportgen.data.factors import Factor
from reportgen.data.sample import Sample
from reportgen.errors import ReportError, format_list
from reportgen.models.estimability import validate_not_constant

MAX_ORDINAL_LEVELS = 30


def validate_level_order(sample: Sample, outcome: Factor) -> None:
    """Raise `ReportError` unless `outcome` has 3 to `MAX_ORDINAL_LEVELS` ordered levels."""
    validate_not_constant(outcome, sample)
    name, levels, column = outcome.name, outcome.levels, sample.table.get_column(outcome.name)
    options, key = sample.options.get_for_column(column), ("variables", name)
    if not 3 <= len(levels) <= MAX_ORDINAL_LEVELS:
        alternative = "logistic" if len(levels) == 2 else "linear"
        raise ReportError(
            "an ordinal model needs a response with 3 to "
            f'{MAX_ORDINAL_LEVELS} levels, but "{name}" has '
            f"{len(levels):,} ({format_list(levels, 4)}). Use `model: {alternative}`.",
            ("response",),
        )
    if options.reference:
        message = "an ordered response has no `reference`. Give its order as `levels` instead."
        raise ReportError(message, (*key, "reference"))
    if not options.levels:
        if column.kind == "text" and not (column.value_labels or column.is_ordered):
            raise ReportError(
                f'the order of the levels of "{name}" is not known. List them from lowest to '
                f"highest under `variables`, rearranging this: "
                f"{name}: {{levels: [{format_list(levels, MAX_ORDINAL_LEVELS)}]}}.",
                ("response",),
            )
        return
    listed = sum(column.match_rows(level)[sample.rows] for level in options.levels)
    if unlisted := [levels[code] for code in sorted(set(outcome.codes[listed == 0]))]:
        raise ReportError(
            f'`levels` does not say where {format_list(unlisted)} comes in the order of "{name}" '
            f"(first in row {sample.row_numbers[listed == 0].min()}). Add it, or leave those rows "
            "out with `where`.",
            (*key, "levels"),
        )
