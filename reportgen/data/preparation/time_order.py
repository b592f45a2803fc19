"""Detection of a predictor that gives the order of a time series."""

import re
from collections.abc import Iterable

import numpy as np

from reportgen.arrays import IndexArray
from reportgen.data.table import Column

YEAR_NAME_PATTERN = re.compile(r"year|yr|año|ano|ann[eé]e|anno|jahr|jaar", re.IGNORECASE)
NAMED_YEAR_RANGE, UNNAMED_YEAR_RANGE = (1000, 2200), (1800, 2100)


def find_time_column(columns: Iterable[Column], rows: IndexArray) -> Column | None:
    """Return the first of the numeric `columns` that has a different year or date in each row."""
    return next((column for column in columns if _is_time_index(column, rows)), None)


def _is_time_index(column: Column, rows: IndexArray) -> bool:
    values = column.get_numbers(rows)
    is_named = bool(YEAR_NAME_PATTERN.search(column.name))
    first, last = NAMED_YEAR_RANGE if is_named else UNNAMED_YEAR_RANGE
    if column.kind != "date" and not first <= values.min() <= values.max() <= last:
        return False
    steps = np.diff(np.sort(values))
    if not (steps.size and steps.all()):
        return False
    # Without a telling name, only a run of consecutive numbers is taken for years.
    return column.kind == "date" or is_named or bool(np.median(steps) == 1)
