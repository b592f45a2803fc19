"""Replace the levels of a grouping column, which may be people's names, with row references."""

from dataclasses import replace

import numpy as np

from reportgen.arrays import IndexArray
from reportgen.data.factors import Factor
from reportgen.data.table import Column


def pseudonymise_levels(factor: Factor, column: Column, file_rows: IndexArray) -> Factor:
    """Return `factor` with each level named after its first row in `column`, as in "at row 12".

    The name reads as a phrase after the factor's label, and lets the author find the group.
    `file_rows` is the index in the file of each row of `column`.
    """
    cells = column.get_categorical()
    codes, first_indices = np.unique(cells.codes, return_index=True)
    level_names = list(cells.categories)
    pseudonyms = {
        level_names[code]: f"at row {file_rows[index] + 1}"
        for code, index in zip(codes.tolist(), first_indices.tolist(), strict=True)
        if code >= 0
    }
    return replace(
        factor,
        levels=tuple(pseudonyms[level] for level in factor.levels),
        dropped_levels=tuple(pseudonyms[level] for level in factor.dropped_levels),
    )
