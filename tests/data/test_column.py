import datetime as dt

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen.data.column import Column
from reportgen.data.parsing.cells import Cells
from reportgen.data.parsing.notation import Notation
from reportgen.errors import ReportError

NAN = float("nan")
deterministic_settings = settings(derandomize=True, database=None, deadline=None, max_examples=100)


def create_column(*cells, **notation):
    return Column("v", Cells.from_values(cells), Notation(**notation))


def parse_cells(*cells, **notation):
    return create_column(*cells, **notation).get_numbers(np.arange(len(cells)))


def count_epoch_days(year, month, day_of_month):
    return (dt.date(year, month, day_of_month) - dt.date(1970, 1, 1)).days


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1e-3", "+2", ".5", " 7. "], [0.001, 2, 0.5, 7]),
        (["0,435", "1,500"], [0.435, 1.5]),
        (["1.500", "2.250"], [1.5, 2.25]),
        (["1,500.5", "2,250", "3,000"], [1500.5, 2250, 3000]),
        (["1.500,5", "2.250"], [1500.5, 2250]),
        (["1,234,567", "12,34,567"], [1234567, 1234567]),
        (["1\u202f234,5", "1 000", "1'000"], [1234.5, 1000, 1000]),
        (["−4.5", "–1", "1.5E−3"], [-4.5, -1, 0.0015]),
        (["1", "", "NA", "N/A", "nan", "#N/A", ".", "-"], [1, *[NAN] * 7]),
        (["$1,200.50", "-$3.00"], [1200.5, -3]),
        (["12,5 %", "3 %"], [12.5, 3]),
        ([1.234, "2,5"], [1.234, 2.5]),
    ],
)
def test_number_notations_are_parsed(cells, expected):
    np.testing.assert_array_equal(parse_cells(*cells), expected)


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1,500", "2,250", "950"], r'Row 1 .*"1,500".*decimal'),
        (["1.234", "2.345", "1,5"], r'Row 1 .*"1\.234".*decimal'),
        (["1.5", "2.5", "3,5"], r'Row 3 .*"3,5".*decimal point'),
        (["1", "6.4O", "2"], r'Row 2 .*"6\.4O"'),
        (["1", "-Inf"], "Row 2 .* finite"),
        (["1", "1e999"], "Row 2"),
        (["1", "2", "10²"], "Row 3"),
        (["1", "2", "3 4"], "Row 3"),
        (["1 g", "2 g", "3 kg"], "Row 3"),
        (["10%", "20%", "0.3"], "Row 3"),
        ([0.1, 0.2, "30%"], "Row 3"),
        (["a", "b"], "numbers are needed"),
    ],
)
def test_invalid_cell_error_names_row_and_value(cells, message):
    with pytest.raises(ReportError, match=message):
        parse_cells(*cells)


def test_invalid_cell_in_unselected_row_is_ignored():
    assert create_column("1", "oops", "3").get_numbers(np.array([2, 0])).tolist() == [3, 1]


def test_decimal_option_resolves_ambiguity():
    assert parse_cells("1,500", decimal="comma") == 1.5
    assert parse_cells("1,500", decimal="point") == 1500
    assert parse_cells("1.500", decimal="comma") == 1500


def test_point_is_ambiguous_only_in_decimal_comma_file(read_content):
    rows = np.arange(2)
    with pytest.raises(ReportError, match="decimal"):
        read_content("x;y\n1.500;3,1\n2.250;4,2\n").get_column("x").get_numbers(rows)
    assert read_content("x;y\n1.500;3.1\n2.250;4.2\n").get_column("x").get_numbers(
        rows
    ).tolist() == [
        1.5,
        2.25,
    ]


def test_missing_option_replaces_default_markers_and_matches_by_value():
    np.testing.assert_array_equal(
        parse_cells("-999.0", -999, "", "1", missing=("-999",)), [NAN] * 3 + [1]
    )
    assert list(create_column("NA", "EU", "?", missing=("?",)).get_categorical().categories) == [
        "EU",
        "NA",
    ]


@pytest.mark.parametrize(
    ("cells", "expected_type"),
    [
        (["1", "2", "x"], "number"),
        (["<0.1", "<0.1", "0.4"], "number"),
        (["1", "a", "b"], "text"),
        (["<5", "5-10", ">10"], "text"),
        (["5 mg", "10 mg"], "text"),
        ([f"{i} mg" for i in range(12)], "number"),
        ([f"{i}A" for i in range(12)], "text"),
        ([True, False], "text"),
        (["2024-01-31", "NA"], "date"),
        (["01/02/2024"], "date"),
        (["May", "June"], "text"),
    ],
)
def test_column_type_is_inferred(cells, expected_type):
    assert create_column(*cells).kind == expected_type


@pytest.mark.parametrize(
    ("cells", "expected_levels"),
    [
        (["male", "Male ", "Male", "Male.", "female", "NA"], ["female", "Male"]),
        (["None", "Na", "b", "B2", "Éa", "E\u0301a"], ["b", "B2", "Na", "None", "Éa"]),
        (["a\n b", "a\u00a0b"], ["a b"]),
        (["10", "8.0", 8.0, "010", "2.50"], ["2.5", "8", "010", "10"]),
        (["1.1", "1.10", "1.9"], None),
        (["0.5", "0.50", "0.25"], ["0.25", "0.5"]),
        (["AA", "Aa", "aa"], None),
        (["II", "ii", "II", "I"], ["I", "II"]),
        ([123456789012.0], ["123456789012"]),
        (["12345678901234567891", "12345678901234567892"], None),
        (["31/01/2024", "01/02/2024"], ["2024-01-31", "2024-02-01"]),
        (["10 mg", "5 mg"], ["10 mg", "5 mg"]),
        (["", "NA"], []),
    ],
)
def test_levels_are_merged_and_sorted(cells, expected_levels):
    assert list(create_column(*cells).get_categorical().categories) == (
        cells if expected_levels is None else expected_levels
    )


def test_level_count_includes_rows_after_head():
    column = create_column(*["a"] * 100, "b", "B", "c")
    assert column.has_more_levels_than(2)
    assert not column.has_more_levels_than(3)


def test_merged_spellings_are_recorded():
    assert create_column("Wt", "WT", "WT").merged_spellings == (("Wt", "WT"),)


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-01-31", "2024/1/31", "31/01/2024", "1/31/24", "31.01.2024", "31. 1. 2024"),
        *("31 Jan 2024", "31-Jan-24", "January 31st, 2024", "31jan2024", dt.date(2024, 1, 31)),
    ],
)
def test_date_formats_are_parsed(cell):
    assert parse_cells(cell) == count_epoch_days(2024, 1, 31)


@pytest.mark.parametrize(
    "cell",
    ["2024-01-31T18:00", "2024-01-31 20:00:00+02:00", "1/31/2024 6:00 PM", "31.1.2024 18:00:00"],
)
def test_time_of_day_is_parsed(cell):
    assert parse_cells(cell) == count_epoch_days(2024, 1, 31) + 0.75


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["01/02/2024", "03/04/2024"], "day-first"),
        (["01/02/2024", "13/04/2024", "04/13/2024"], "day-first"),
        (["21-03-14", "21-03-15"], "day-first"),
        ([dt.date(2024, 12, 1), "13/01/2024"], "swapped"),
        (["2024-01-31", "2024-02-01", "2024-02-31"], "Row 3 .* not a date"),
    ],
)
def test_ambiguous_or_invalid_dates_are_rejected(cells, message):
    with pytest.raises(ReportError, match=message):
        parse_cells(*cells)


def test_date_order_is_inferred_or_configured():
    assert parse_cells("01/02/2024", "13/02/2024")[0] == count_epoch_days(2024, 2, 1)
    assert parse_cells("01/02/2024", dates="month-first") == count_epoch_days(2024, 1, 2)


def test_config_value_is_parsed_or_rejected():
    assert create_column("1").parse_config_value("1e-3") == 0.001
    assert create_column("2024-01-01").parse_config_value("2024-03-01") == count_epoch_days(
        2024, 3, 1
    )
    for cell, text in [("1", "1,500"), ("1,5", "1.500"), ("1", "5 kg"), ("2024-01-01", "1/2/24")]:
        with pytest.raises(ReportError, match="Give a"):
            create_column(cell).parse_config_value(text)


def test_config_value_matches_rows():
    assert create_column("No", "no", "Yes").match_rows("NO").tolist() == [True, True, False]
    assert create_column("0,5", "1", "x").match_rows("0.50").tolist() == [True, False, False]
    assert create_column("010", "10").match_rows("010").tolist() == [True, False]
    assert create_column("2024-01-31 09:00", "2024-02-01").match_rows("31 Jan 2024").tolist() == [
        1,
        0,
    ]
    with pytest.raises(ReportError, match='Did you mean "Adelie"'):
        create_column("Adelie").match_rows("Adelei")
    with pytest.raises(ReportError, match="decimal"):
        create_column("1,500", "2").match_rows("2")


cell_fragments = st.sampled_from(
    [*"0123456789.,-+eE/: %$'−\0²١\\", "inf", "NA", "Jan", "2024", "000", "T", "pm", " g", "\n"]
)


@deterministic_settings
@given(
    st.lists(
        st.lists(cell_fragments, max_size=7).map("".join) | st.text(max_size=5),
        min_size=1,
        max_size=5,
    )
)
def test_arbitrary_cells_parse_or_raise_report_error(cells):
    column = create_column(*cells)
    assert (column.get_categorical().isna() == column.missing_mask).all()
    for operation in (
        lambda: column.get_numbers(np.arange(len(cells))),
        lambda: column.match_rows(cells[0]),
    ):
        try:
            assert not np.isinf(operation()).any()
        except ReportError:
            continue


@deterministic_settings
@given(
    st.lists(st.decimals(-(10**7), 10**7, places=3), min_size=1, max_size=5),
    st.sampled_from([".,", ".'", ",.", ", "]),
)
def test_formatted_numbers_round_trip_or_are_rejected(values, marks):
    cells = [f"{value.normalize():,f}".translate(str.maketrans(".,", marks)) for value in values]
    try:
        parsed = parse_cells(*cells, may_group_with_points=marks[0] == ",")
    except ReportError:
        parsed = parse_cells(*cells, decimal="point" if marks[0] == "." else "comma")
    assert parsed.tolist() == list(map(float, values))


@pytest.mark.parametrize("cells", [("1.1", "1.10", "1.9"), ("AA", "Aa", "aa")])
def test_codes_that_differ_only_in_spelling_match_their_own_rows(cells):
    assert [create_column(*cells).match_rows(cell).tolist() for cell in cells] == np.eye(3).tolist()


def test_config_date_matches_in_local_time():
    column = create_column("2024-03-09 00:00:00+01:00", "2024-03-10 00:00:00+01:00")
    assert column.match_rows("2024-03-10").tolist() == [False, True]


@pytest.mark.parametrize("code", ["3+", "263A", "B12", "5 or more"])
def test_code_among_numbers_error_suggests_categorical_type(code):
    with pytest.raises(ReportError, match="`type: categorical`") as error:
        parse_cells(code, "1", "2", code, "1", "2", "1")
    assert "skip_rows" not in str(error.value)


@pytest.mark.parametrize("region", ["APAC", "RoW", "Rest of the World"])
def test_na_beside_a_region_is_ambiguous(region):
    assert create_column("NA", region, "NA", region).marker_roles == {"NA": "ambiguous"}


@pytest.mark.parametrize(
    ("name", "unit"),
    [
        ("Duration (in seconds)", "seconds"),
        ("Mass [in g]", "g"),
        ("Height (in)", "in"),
        ("Time (total seconds)", None),
    ],
)
def test_bracketed_unit_has_no_preposition_or_bracket(name, unit):
    assert Column(name, Cells.from_values([1, 2])).unit == unit
