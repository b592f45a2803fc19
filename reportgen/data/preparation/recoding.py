"""`variables.<column>.levels` as a mapping: naming and merging the levels of a column."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from reportgen.data.column import Column
from reportgen.data.preparation.columns import RecodedColumn, get_column_fields
from reportgen.errors import ReportError, format_list


def recode_column(column: Column, name_by_code: Mapping[str, str]) -> RecodedColumn:
    """Return `column` with its levels renamed, merged and ordered by `name_by_code`.

    A level that is not listed keeps its name and comes last. A code that no row has is ignored,
    unless a level is also unlisted, which indicates a mistyped code.
    """
    categories = column.get_categorical()
    old_names: list[str] = list(categories.categories)
    code_by_level: dict[int, str] = {}
    unmatched_errors = []
    for code, name in name_by_code.items():
        try:
            row_mask = column.match_rows(code)
        except ReportError as error:
            unmatched_errors.append(error)
            continue
        for level in np.unique(categories.codes[row_mask & (categories.codes >= 0)]).tolist():
            if name_by_code[first_code := code_by_level.setdefault(level, code)] != name:
                raise ReportError(
                    f'"{first_code}" and "{code}" are the same value of "{column.name}", but '
                    "`levels` gives them different names. Keep one."
                )
    unlisted = [name for level, name in enumerate(old_names) if level not in code_by_level]
    if unmatched_errors and unlisted:
        raise ReportError(
            f"{unmatched_errors[0]} `levels` gives no name for {format_list(unlisted)}."
        )
    new_names = [
        name_by_code[code_by_level[level]] if level in code_by_level else name
        for level, name in enumerate(old_names)
    ]
    old_names_by_name: dict[str, list[str]] = {}
    for old_name, name in zip(old_names, new_names, strict=True):
        old_names_by_name.setdefault(name, []).append(old_name)
    listed = [name for name in name_by_code.values() if name in old_names_by_name]
    levels = pd.Index([*listed, *unlisted]).unique()
    # A missing cell's code of -1 indexes the appended -1.
    codes = np.append(levels.get_indexer(pd.Index(new_names)), -1)[categories.codes]
    recoded: pd.Categorical = pd.Categorical.from_codes(codes, levels.astype(object))
    return RecodedColumn(
        **get_column_fields(column),
        source=column,
        categories=recoded,
        merged_levels={name: old for name, old in old_names_by_name.items() if old[1:]},
    )
