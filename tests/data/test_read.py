import datetime as dt
import re
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from reportgen.config.source import Source
from reportgen.data.read import read_table
from reportgen.data.table import build_table_from_frame
from reportgen.errors import ReportError

ROWS = [["x", "y"], [1, 2.5], [2, 3.5], [3, 7]]


def get_column_values(table, names):
    def get_values(column):
        values = (
            column.get_categorical()
            if column.kind == "text"
            else column.get_numbers(np.arange(table.row_count))
        )
        return [None if pd.isna(value) else value for value in values]

    return {name: get_values(table.get_column(name)) for name in names}


def write_csv_with_title(frame, path):
    path.write_text("Trial 3\n\n" + frame.to_csv(index=False, na_rep="NA") + ",,,\n", "utf-8")


WRITERS_BY_FILE_NAME = {
    "plain.csv": lambda frame, path: frame.to_csv(path, index=False),
    "titled.csv": write_csv_with_title,
    "european.csv": lambda frame, path: frame.to_csv(
        path, index=False, sep=";", decimal=",", encoding="cp1252", date_format="%d %b %Y"
    ),
    "unicode.txt": lambda frame, path: frame.to_csv(path, sep="\t", encoding="utf-16"),
    "r.txt": lambda frame, path: frame.to_csv(path, sep=" ", index_label=False, na_rep="NA"),
    "book.xlsx": lambda frame, path: frame.to_excel(path, index=False, startrow=2, startcol=1),
    "book.ods": lambda frame, path: frame.to_excel(path, index=False, engine="odf"),
    "spss.sav": lambda frame, path: pyreadstat.write_sav(frame, path),
    "stata.dta": lambda frame, path: frame.to_stata(path, write_index=False, version=118),
    "table.parquet": lambda frame, path: frame.to_parquet(path),
}
records = st.tuples(
    st.integers(-(10**6), 10**6).map(lambda hundredths: hundredths / 100),
    st.none() | st.integers(0, 10**9),
    st.sampled_from(["None", "No", "a, b", 'the "best"', "Größe", "x;y"]),
    st.dates(dt.date(1950, 1, 1), dt.date(2050, 1, 1)),
)


@settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=15,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.lists(records, min_size=3, max_size=12))
def test_all_file_formats_give_same_values(tmp_path, rows):
    frame = pd.DataFrame(rows, columns=["x", "y", "group", "day"])
    frame = frame.astype({"y": float, "day": "datetime64[ns]"})
    x, y, group, days = map(list, zip(*rows, strict=True))
    days = [(day - dt.date(1970, 1, 1)).days for day in days]
    expected = {"x": x, "y": y, "group": group, "day": days}
    assert get_column_values(build_table_from_frame(frame), expected) == expected
    for name, write_file in WRITERS_BY_FILE_NAME.items():
        write_file(frame, tmp_path / name)
        table = read_table(Source(path=tmp_path / name), list(expected))
        assert get_column_values(table, expected) == expected, name


def test_first_sheet_with_expected_columns_is_selected(read_workbook):
    sheets = {"Notes": [["About x"], ["Weighed dry"]], "2023": ROWS, "2024": ROWS[:3]}
    assert read_workbook(sheets, ["x", "y"]).read_metadata.sheet == "2023"
    assert read_workbook(sheets).read_metadata.sheet == "2023"
    assert (
        read_workbook(sheets, sheet="2024").row_count
        == read_workbook(sheets, sheet=3).row_count
        == 2
    )
    with pytest.raises(ReportError, match='Did you mean "Notes"'):
        read_workbook(sheets, sheet="Note")


def test_spreadsheet_error_cell_is_reported(read_workbook):
    column = read_workbook({"a": [*ROWS, [4, "#N/A"], [5, "#DIV/0!"], [6, 1]]}).get_column("y")
    assert np.isnan(column.get_numbers(np.array([3]))).all()
    with pytest.raises(ReportError, match=r"Row 5 .*#DIV/0!"):
        column.get_numbers(np.arange(6))


def test_stored_numbers_ignore_the_decimal_option(read_workbook):
    table = read_workbook({"a": [["x"], [1.234], ["1.234"]]}, decimal="comma")
    assert get_column_values(table, "x") == {"x": [1.234, 1234]}


def test_merged_cell_is_filled_down(read_workbook):
    rows = [["site", "y"], ["north", 1], [None, 2], [None, 4]]
    table = read_workbook({"a": rows}, edit_sheet=lambda sheet: sheet.merge_cells("A2:A3"))
    assert get_column_values(table, ["site"]) == {"site": ["north", "north", None]}


@pytest.mark.parametrize(("name", "engine"), [("book.xlsx", "openpyxl"), ("book.ods", "odf")])
def test_merged_pandas_index_is_filled_down(tmp_path, name, engine):
    columns = {"site": list("aaabb"), "plot": list("ppqpq"), "tree": list("vwxyz"), "y": [1] * 5}
    frame = pd.DataFrame(columns).set_index(["site", "plot", "tree"])
    frame.to_excel(tmp_path / name, startrow=2, startcol=1, engine=engine)
    assert get_column_values(read_table(Source(path=tmp_path / name)), columns) == columns


@pytest.mark.parametrize(
    ("number_format", "multiplier"), [("0%", 100), ("0.000%", 100), ('0.0"%"', 1)]
)
def test_xlsx_percentages_are_read_as_displayed(read_workbook, number_format, multiplier):
    def edit_sheet(sheet):
        for cell in sheet["B"]:
            cell.number_format = number_format

    rows = [["x", "cover"], [0.5, 0.07], [0.25, 1], [0.75, None], [1, 0.875]]
    table = read_workbook({"notes": [["none"]], "plots": rows}, ["cover"], edit_sheet=edit_sheet)
    assert get_column_values(table, ["x", "cover"]) == {
        "x": [0.5, 0.25, 0.75, 1],
        "cover": [pytest.approx(0.07 * multiplier), multiplier, None, 0.875 * multiplier],
    }
    assert table.get_column("cover").unit == "%"


def test_ods_percentages_are_read_as_displayed(tmp_path):
    frame = pd.DataFrame({"x": [1, 2, 4], "y": [0.1, 0.25, 0.5]})
    frame.to_excel(tmp_path / "a.ods", index=False, engine="odf")
    with ZipFile(tmp_path / "a.ods") as original, ZipFile(tmp_path / "b.ods", "w") as modified:
        for name in original.namelist():
            pattern = rb'value-type="float"(?=[^>]*><text:p>0\.)'
            modified.writestr(
                name, re.sub(pattern, b'value-type="percentage"', original.read(name))
            )
    table = read_table(Source(path=tmp_path / "b.ods"))
    assert get_column_values(table, "xy") == {"x": [1, 2, 4], "y": [10, 25, 50]}


def test_format_is_detected_from_content(read_content):
    assert read_content("x\ty\n1\t2\n", name="export.xls").read_metadata.format == "text"


def test_spss_labels_and_missing_codes(tmp_path):
    frame = pd.DataFrame({"w": [1.5, 99, 3], "g": [2.0, 1, 3]})
    pyreadstat.write_sav(
        frame,
        tmp_path / "a.sav",
        column_labels={"w": "Body Weight (kg)"},
        variable_value_labels={"w": {99: "refused"}, "g": {1: "low", 2: "high"}},
        missing_ranges={"w": [99]},
    )
    table = read_table(Source(path=tmp_path / "a.sav"))
    w, g = table.columns
    assert (w.label, w.unit) == ("body weight", "kg")
    assert get_column_values(table, "wg") == {"w": [1.5, None, 3], "g": ["high", "low", "3"]}
    assert list(g.get_categorical().categories) == ["low", "high", "3"]
    assert g.get_numbers(np.arange(3)).tolist() == [2, 1, 3]
    assert g.match_rows("HIGH").tolist() == g.match_rows("2").tolist() == [True, False, False]


def test_stata_labels_and_single_precision(tmp_path):
    frame = pd.DataFrame({"y": np.float32([3.12, 4]), "g": pd.Categorical(["b", "a"])})
    frame.to_stata(tmp_path / "a.dta", write_index=False, variable_labels={"y": "shoot growth"})
    table = read_table(Source(path=tmp_path / "a.dta"))
    assert table.get_column("y").label == "shoot growth"
    assert get_column_values(table, "yg") == {"y": [3.12, 4], "g": ["b", "a"]}


def test_table_does_not_share_memory_with_frame():
    frame = pd.DataFrame(
        {
            0: [1.5, 2.5],
            "mixed": [1, "2,5"],
            "n": pd.array([1, None], "Int64"),
            "g": pd.Categorical([" a", None]),
            "lists": [[1], [2]],
            "complex": [1j, 2j],
        },
        index=pd.Index(["p", "q"], name="id"),
    )
    original_frame = frame.copy()
    table = build_table_from_frame(frame)
    pd.testing.assert_frame_equal(frame, original_frame)
    frame.iloc[0, 0] = 9
    expected = {
        "0": [1.5, 2.5],
        "mixed": [1, 2.5],
        "n": [1, None],
        "g": ["a", None],
        "id": ["p", "q"],
    }
    assert get_column_values(table, expected) == expected
    assert (
        build_table_from_frame(original_frame).digest
        == table.digest
        != build_table_from_frame(frame).digest
    )


def test_missing_code_in_percentage_cell_matches_stored_value(read_workbook):
    def edit_sheet(sheet):
        for cell in ("A2", "A3", "A4"):
            sheet[cell].number_format = "0%"

    table = read_workbook(
        {"a": [["x"], [0.1], [-99], [0.3], [15.3]]}, edit_sheet=edit_sheet, missing=["-99"]
    )
    assert get_column_values(table, "x") == {"x": [10, None, 30, 15.3]}
