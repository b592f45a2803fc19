import numpy as np
import pandas as pd
import pytest
from openpyxl import Workbook

from reportgen.config.source import Source
from reportgen.data.read import read_table


@pytest.fixture
def read_content(tmp_path):
    """Return a function that writes `content` (text or bytes) to a file and reads its table."""

    def read_content(content, expected_names=(), name="data.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(Source(path=path, **options), expected_names)

    return read_content


@pytest.fixture
def read_workbook(tmp_path):
    """Return a function that writes `sheets` (rows by title) as xlsx and reads its table.

    The callback `edit_sheet` receives the last sheet before the file is saved.
    """

    def read_workbook(sheets, expected_names=(), edit_sheet=None, **options):
        workbook = Workbook()
        workbook.remove(workbook.active)
        for title, rows in sheets.items():
            sheet = workbook.create_sheet(title)
            for row in rows:
                sheet.append(row)
        if edit_sheet:
            edit_sheet(sheet)
        workbook.save(tmp_path / "data.xlsx")
        return read_table(Source(path=tmp_path / "data.xlsx", **options), expected_names)

    return read_workbook


@pytest.fixture
def get_values():
    """Return a function that lists a column's levels or numbers, with None for missing."""

    def get_values(table, name):
        column, rows = table.get_column(name), np.arange(table.row_count)
        values = column.get_categorical() if column.kind == "text" else column.get_numbers(rows)
        return [None if pd.isna(value) else value for value in values]

    return get_values
