import numpy as np
import pandas as pd
import pytest

from reportgen.data.starter.groups import find_coded_groups, find_crossed_identifier
from reportgen.data.starter.structure import TableStructure
from reportgen.data.table import build_table_from_frame


def create_structure(columns):
    return TableStructure.from_table(build_table_from_frame(pd.DataFrame(columns)))


def create_measurements(names):
    rng = np.random.default_rng(0)
    return {name: rng.normal(50, 5, 30).round(2) for name in names}


def create_ratings(names, signs=None):
    rng = np.random.default_rng(0)
    trait = rng.normal(size=40)
    return {
        name: np.clip(np.round(3 + sign * trait + rng.normal(0, 0.6, 40)), 1, 5)
        for name, sign in zip(names, signs or [1] * len(names), strict=True)
    }


@pytest.mark.parametrize(
    ("names", "expected_name", "expected_levels"),
    [
        (["post_weight", "pre_weight"], "weight", ["pre", "post"]),
        (
            ["BDI follow-up", "BDI Baseline", "BDI week 4"],
            "BDI",
            ["baseline", "week 4", "follow up"],
        ),
        (["painT2", "painT1", "painT10"], "pain", ["T1", "T2", "T10"]),
        (["Pretest", "Posttest"], "value", ["pretest", "posttest"]),
        (["mass before (kg)", "mass after (kg)"], "mass", ["before", "after"]),
        (["3 days", "2 weeks"], "value", ["3 days", "2 weeks"]),
        (["gdp_2019", "gdp_2020"], "gdp", ["2019", "2020"]),
        (["0", "1", "2"], "value", ["0", "1", "2"]),
        (["rt1", "rt2", "rt3"], "rt", ["1", "2", "3"]),
        (["rt_congruent", "rt_incongruent"], "rt", ["congruent", "incongruent"]),
        (
            ["grip_left_pre", "grip_right_pre", "grip_left_post", "grip_right_post"],
            "grip",
            ["pre left", "pre right", "post left", "post right"],
        ),
        (
            ["easy_fast", "easy_slow", "hard_fast", "hard_slow"],
            "value",
            ["easy fast", "easy slow", "hard fast", "hard slow"],
        ),
    ],
)
def test_repeated_measures_are_named_and_ordered(names, expected_name, expected_levels):
    (measure,) = create_structure(create_measurements(names)).repeated_measures
    assert measure.name == expected_name
    assert list(map(" ".join, measure.levels_by_column.values())) == expected_levels


@pytest.mark.parametrize(
    "names",
    [
        ["x1", "x2", "x3"],
        ["A1", "A2", "D1", "D2"],
        ["PC1", "PC2"],
        ["column 1", "column 2"],
        ["sepal_length", "sepal_width", "petal_length", "petal_width"],
        ["pre_weight", "post_height"],
        ["pressure", "posture"],
        ["mass before (kg)", "mass after (lb)"],
        ["CO2", "NO2", "NO3"],
    ],
)
def test_different_quantities_are_not_repeated_measures(names):
    assert create_structure(create_measurements(names)).repeated_measures == []


def test_columns_of_separate_groups_are_not_repeated_measures():
    values = np.arange(10.0) + 20.5
    blanks = np.full(10, np.nan)
    columns = {"control": np.r_[values, blanks], "drug": np.r_[blanks, values]}
    assert create_structure(columns).repeated_measures == []


def test_new_names_differ_from_the_columns():
    structure = create_structure(create_measurements(["mass", "time", "mass_t1", "mass_t2"]))
    (measure,) = structure.repeated_measures
    assert (measure.name, measure.factor_names) == ("repeated mass", ("occasion",))


def test_items_are_found_with_their_direction_and_missing_code():
    columns = create_ratings(["bfi_1", "bfi_2", "bfi_3", "bfi_4"], [1, -1, 1, 1])
    columns["bfi_3"][0] = 99
    structure = create_structure(columns)
    (scale,) = structure.item_sets
    assert (scale.name, scale.range, scale.missing_codes) == ("bfi score", (1, 5), (99,))
    assert [item.name for item in scale.opposed_items] == ["bfi_2"]


def test_five_items_are_not_repeated_measures():
    structure = create_structure(create_ratings([f"bfi_{number}" for number in range(1, 6)]))
    assert (len(structure.item_sets), structure.repeated_measures) == (1, [])


def test_reversed_copy_replaces_its_item():
    columns = create_ratings(["q1", "q2", "q3"], [1, -1, 1])
    (scale,) = create_structure(columns | {"q2_r": 6 - columns["q2"]}).item_sets
    assert ([item.name for item in scale.items], scale.opposed_items) == (["q1", "q2_r", "q3"], ())


def test_worded_responses_are_numbered_with_a_gap_for_an_unused_one():
    words = np.array(["Disagree", "Disagree", "Neutral", "Agree", "Strongly agree"])
    ratings = create_ratings(["I like it", "It is fun", "It helps"])
    (scale,) = create_structure({k: words[x.astype(int) - 1] for k, x in ratings.items()}).item_sets
    assert scale.responses == {"Disagree": 2, "Neutral": 3, "Agree": 4, "Strongly agree": 5}


def test_ratings_on_numbered_occasions_are_repeated_measures():
    structure = create_structure(create_ratings(["pain_week1", "pain_week2", "pain_week3"]))
    assert (structure.item_sets, structure.repeated_measures[0].name) == ([], "pain")


def test_ranks_are_not_a_scale():
    ranks = np.random.default_rng(0).random((20, 4)).argsort(axis=1) + 1
    assert create_structure(pd.DataFrame(ranks, columns=["c1", "c2", "c3", "c4"])).item_sets == []


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        (
            "Condition",
            [1, 2, 3],
            ({"1": "condition 1", "2": "condition 2", "3": "condition 3"}, True),
        ),
        ("am", [0, 1, 0], ({"0": "am 0", "1": "am 1"}, False)),
        ("sex", ["m", "f", "f"], ({"f": "female", "m": "male"}, True)),
        ("stn", [2, 1, 3], ({"1": "north", "2": "east", "3": "south"}, False)),
        ("group size", [1, 2, 2], None),
        ("dose", [1, 2, 2], None),
        ("cyl", [4, 6, 8], None),
    ],
)
def test_coded_groups(name, values, expected):
    names = {"place": ["east", "north", "south"] * 4} if name == "stn" else {}
    columns = create_structure({name: values * 4} | names).table.columns
    codes = find_coded_groups(columns[0], columns)
    assert (codes and (codes.name_by_code, codes.is_nominal)) == expected


def test_only_repeated_identifiers_are_found():
    structure = create_structure(
        {
            "plot": np.tile(range(6), 4),
            "ParticipantID": np.repeat(range(8), 3),
            "id": [0, *range(23)],
            "age": np.repeat(range(8), 3),
        }
    )
    assert [(x.column.name, x.group_count, x.is_subject) for x in structure.identifiers] == [
        ("ParticipantID", 8, True),
        ("plot", 6, False),
    ]


def test_unnamed_identifier_is_found_by_crossing():
    columns = {"age": [3, 5, 10] * 6, "pot": np.tile(range(6), 3), "seed": np.repeat(range(6), 3)}
    age, *others = create_structure(columns).table.columns
    assert find_crossed_identifier(others, age).column.name == "seed"
