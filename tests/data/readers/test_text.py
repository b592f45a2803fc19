import pickle
import subprocess
import sys

import numpy as np
import pytest

from reportgen.config.source import Source
from reportgen.data.read import read_table
from reportgen.errors import ReportError

COLUMN_NAMES = ("x", "y")


def get_column_numbers(table, name):
    return table.get_column(name).get_numbers(np.arange(table.row_count)).tolist()


@pytest.mark.parametrize("expected_names", [COLUMN_NAMES, ()])
@pytest.mark.parametrize(
    "text",
    [
        "x,y\n1.5,3\n2,4.25\n3,5",
        "x,y\r1.5,3\r2,4.25\r3,5\r",
        "x,y\r\r\n1.5,3\r\r\n2,4.25\r\r\n3,5\r\r\n",
        "\ufeffx;y\r\n1,5;3\r\n2;4,25\r\n3;5\r\n",
        "sep=;\nx;y\n1.5;3\n2;4.25\n3;5\n",
        "x\ty\n1,5\t3\n2\t4,25\n3\t5\n",
        'x, y\n"1,5", "3"\n"2", "4,25"\n"3", "5"\n',
        "x,y\n1.5,3,\n2,4.25,\n3,5,\n",
        "x,y\n1.5,3\n2,4.25,\n3,5\n",
        ",x,y,,\n,1.5,3,,\n,,,,\n,2,4.25,,\n  \n,3,5,,\n,,,,\n",
        "Growth of y against x, 2024\n\nSite:,north\n X , Y ,note\n1.5,3,a\n2,4.25,b\n3,5,c\n",
        "# y against x\n   x      y\n 1.5   3\n 2     4.25\n 3     5\n",
        "leaf type    x    y\nbig one    1.5    3\nsmall        2 \t 4.25\nbig one      3    5\n",
        '"x" "y"\n"1" 1.5 3\n"2" 2 4.25\n"3" 3 5\n',
        '"x","y"\n"1",1.5,3\n"2",2,4.25\n"3",3,5\n',
        "     x     y\n0  1.5  3.00\n1  2.0  4.25\n2  3.0  5.00\n",
        "| x | y |\n|---|---|\n| 1.5 | 3 |\n| 2 | 4.25 |\n| 3 | 5 |\n",
        "```csv\nx,y\n1.5,3\n2,4.25\n3,5\n```\n",
        'x,y,note\n1.5,3,"one,\ntwo"\n2,4.25,5" pot\n3,5\n',
        "size,,\nx,y,z\n1.5,3,1\n2,4.25,1\n3,5,1\n",
        "x,y\n1.5,3\n2,4.25\n3,5\nSource: Smith, 2020, p. 3\n",
        "x,y\n1.5,3\n2,4.25\n3,5\n\x1a",
    ],
)
def test_all_layouts_give_same_values(read_content, text, expected_names):
    table = read_content(text, expected_names)
    assert (get_column_numbers(table, "x"), get_column_numbers(table, "y")) == (
        [1.5, 2, 3],
        [3, 4.25, 5],
    )


def test_semicolon_is_detected_despite_commas_in_cells(read_content):
    table = read_content("Mass, g;Length, mm\n1,5;3,1\n2,5;4,1\n")
    assert [(column.label, column.unit) for column in table.columns] == [
        ("mass", "g"),
        ("length", "mm"),
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["T °C", "Größe (‰)", "a×b", "µg", "café"])
def test_common_encodings_are_decoded(read_content, encoding, name):
    assert read_content(f"x,{name}\n1,2\n".encode(encoding)).columns[1].name == name


def test_other_encodings_require_encoding_option(read_content):
    content = "x,рост\n1,2\n".encode("cp1251")
    with pytest.raises(ReportError, match="`encoding`"):
        read_content(content).get_column("рост")
    assert get_column_numbers(read_content(content, encoding="Windows-1251"), "рост") == [2]
    with pytest.raises(ReportError, match="not text in utf-8"):
        read_content(content, encoding="utf-8")


def test_options_override_detection(read_content):
    table = read_content(
        "x;y\n\nx;y\n1;2\n3;4\n5;9\n", COLUMN_NAMES, header_row=3, separator=";", footer_rows=1
    )
    assert get_column_numbers(table, "y") == [2, 4]
    with pytest.raises(ReportError, match="nothing on row 9"):
        read_content("x,y\n1,2\n", header_row=9)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is empty"),
        (" \n,,\n", "is empty|no rows"),
        ("x,y\n", "no rows"),
        ("x,y\n1,2\n\n4,75,6.3\n5,6\n", "Line 4 .* 3 cells"),
        ("x,y\n1,3,12\n2,4,05\n3,4,4\n", "Line 2 .* 3 cells"),
        ("x,y,note\n1,2,\n4,75,6.3,\n5,6,\n", "Line 3 .* 4 cells"),
        ("x,y,\n1,2,\n4,75,6.3,\n5,6,\n", "Line 3 .* 4 cells"),
        ("x,y,z\n1,2,3\n4,6\n7,8,9\n", "Line 3 .* 2 cells"),
        ("x y z\n1 2 a\n4   b\n7 8 c\n", "Line 3 .* 2 cells"),
        ('x,y,note\n1,2,"tall\n3,4,\n5,6,\n', "Line 2 .* quote"),
        ('x,y,note\n1,2,ok\n3,4,"\n5,6,"\n7,8,ok\n', "Line 3 .* quote"),
        ('x,y,"z\n1,2,3\n', "Line 1 .* quote"),
        ("<html><table><tr><td>x</td></tr></table>", "not a table"),
        ('[{"x": 1, "y": 2}]', "not a table"),
        (b"\x1f\x8b\x08\x00\x01\x02\x03", "not a table|not text"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"\xd0\xcf\x11\xe0 cut short", "damaged"),
        (b"$FL2 cut short", "damaged"),
        (b"PAR1\x15 cut short", "damaged"),
    ],
)
def test_invalid_file_error_names_cause(read_content, text, message):
    with pytest.raises(ReportError, match=message) as error_info:
        read_content(text, COLUMN_NAMES)
    assert error_info.value.key == ("data",)


def test_missing_file_error_suggests_similar_name(tmp_path):
    (tmp_path / "plants.csv").touch()
    with pytest.raises(ReportError, match=r'does not exist\. Did you mean "plants\.csv"'):
        read_table(Source(path=tmp_path / "plant.csv"))
    with pytest.raises(ReportError, match="is a folder"):
        read_table(Source(path=tmp_path))


def test_column_lookup_is_exact_then_case_insensitive(read_content):
    table = read_content("T,t,Mass,n,n\n1,2,3,4,5\n")
    assert [get_column_numbers(table, name) for name in ("T", "t", "mass")] == [[1], [2], [3]]
    with pytest.raises(ReportError, match="more than once"):
        table.get_column("n")
    with pytest.raises(ReportError, match='Did you mean "Mass"'):
        table.get_column("mas")


def test_header_is_detected_with_misspelt_names(read_content):
    table = read_content("Trial 3\n\ndose,growth\n1,2\n3,4\n", ["dsoe", "grwoth"])
    assert [column.name for column in table.columns] == ["dose", "growth"]


def test_units_row_gives_units_and_is_not_counted(read_content):
    table = read_content("id,x,y,z\n,mg/L,(furlongs),-\na,1,2,3\nb,3,4,5\n")
    assert table.row_count == 2
    assert [column.unit for column in table.columns] == [None, "mg/L", "furlongs", None]


@pytest.mark.parametrize("first_row", ["m,NA,NA", "m,lost,lost", "m,<0.1,g"])
def test_non_numeric_first_row_is_not_always_units(read_content, first_row):
    assert read_content(f"sex,x,y\n{first_row}\nf,1,2\nm,3,4\n").row_count == 3


def test_table_round_trips_through_pickle(read_content):
    table = read_content("x,y\n1,a\n2,b\n")
    table.get_column("y").get_categorical()
    unpickled = pickle.loads(pickle.dumps(table))
    assert (get_column_numbers(unpickled, "x"), unpickled.digest, unpickled.read_metadata) == (
        [1, 2],
        table.digest,
        table.read_metadata,
    )


def test_reading_csv_imports_no_other_reader(tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n1,2\n")
    code = f"""
import sys
from reportgen.config.source import Source
from reportgen.data.read import read_table
read_table(Source(path={str(tmp_path / "a.csv")!r}))
assert not {{"python_calamine", "pyreadstat", "pyarrow.parquet"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_extra_header_rows_are_skipped(read_content):
    data = "a,1,2\nb,3,5\nc,4,9\n"
    ids = ",".join(['"{""ImportId"":""Q""}"'] * 3)
    assert read_content(f"id,x,y\nWho?,How old?,Score\n{ids}\n{data}").row_count == 3
    logger_csv = f"id,x,y\n,Avg,Smp\n{data}"
    with pytest.raises(ReportError, match="skip_rows"):
        read_content(logger_csv).get_column("x").get_numbers(np.arange(4))
    assert read_content(logger_csv, skip_rows=1).row_count == 3


def test_single_column_with_decimal_commas_is_not_split(read_content, get_values):
    table = read_content("Teneur en eau\n34,2\n35\nNA\n33,15\n")
    assert get_values(table, "Teneur en eau") == [34.2, 35, None, 33.15]


def test_separator_option_splits_integer_pairs_below_a_title(read_content, get_values):
    table = read_content("Counts\n34,2\n35,4\n33,1\n36,3\n", separator="comma")
    assert get_values(table, "column 2") == [2, 4, 1, 3]
