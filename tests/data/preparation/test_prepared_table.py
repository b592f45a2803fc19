import json

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen import ReportError, analyse
from reportgen.config.validation import validate_config
from reportgen.data.preparation.sample_builder import build_sample
from reportgen.data.table import build_table_from_frame

SCALE = {"items": ["q1", "q2", "q3"], "reverse": ["q2"], "range": [1, 5]}
RESHAPE = {"columns": {"pre": "before", "post": "after"}, "names_to": "time", "values_to": "mass"}
LONG = {"reshape": RESHAPE, "response": "mass", "predictor": "time"}


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    trait, pre = rng.normal(size=24), rng.normal(60, 5, 24).round(1)

    def answer_item(sign):
        return np.clip(np.round(3 + sign * trait + rng.normal(0, 0.6, 24)), 1, 5)

    return pd.DataFrame(
        {
            "name": [f"p{index}" for index in range(24)],
            "group": ["a", "b"] * 12,
            "pre": pre,
            "post": pre + rng.normal(2, 1, 24).round(1),
            "q1": answer_item(1),
            "q2": answer_item(-1),
            "q3": answer_item(1),
            "count": rng.integers(0, 4, 24),
            "event": rng.integers(0, 2, 24),
        }
    )


def create_sample(frame, **keys):
    config = validate_config({"data": "x", "response": "post", "predictor": "pre"} | keys)
    return build_sample(build_table_from_frame(frame), config)


def test_derived_column_uses_other_derived_columns_and_scales(frame):
    frame = frame.rename(columns={"pre": "pre (kg)"})
    frame.loc[3, "post"] = np.nan
    derive = {"y": "100 * gain / `pre (kg)` + mood", "gain": "post - `pre (kg)`"}
    sample = create_sample(
        frame, derive=derive, scales={"mood": SCALE}, response="y", predictor="group"
    )
    mood = (frame.q1 + 6 - frame.q2 + frame.q3) / 3
    expected = 100 * (frame.post / frame["pre (kg)"] - 1) + mood
    assert sample.response.raw == pytest.approx(expected.dropna())
    assert sample.row_counts["missing"] == 1


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("post / pre", r'divides by zero in row 5, where "post" is [\d.]+, "pre" is 0\.'),
        ("exp(-1 / pre)", "divides by zero in row 5"),
        ("log(pre)", "logarithm .* in row 5"),
        ("sqrt(pre - 1)", "square root .* in row 5"),
        ("exp(post^2)", "overflows in row 1"),
        ("name + 1", 'Row 1 of the column "name"'),
        ("pree", 'Did you mean "pre"'),
        ("y + 1", "refers to itself"),
        ("1 + 2", "names no column"),
        ("open(pre)", "not an allowed function"),
    ],
)
def test_invalid_expression_is_rejected(frame, expression, message):
    frame.loc[4, "pre"] = 0
    with pytest.raises(ReportError, match=message):
        create_sample(frame, derive={"y": expression}, response="y", predictor="group")


def test_invalid_row_is_rejected_only_when_analysed(frame):
    frame.loc[4, "pre"] = 0
    keys = {"derive": {"ratio": "post / pre"}}
    assert create_sample(frame, **keys).n == 24
    assert create_sample(frame, response="ratio", exclude={"row": 5, "reason": "x"}, **keys).n == 23
    assert create_sample(frame, where={"ratio": {"min": 0}, "group": "b"}, **keys).n == 12
    with pytest.raises(ReportError, match="row 5"):
        create_sample(frame, where={"ratio": {"min": 0}}, **keys)


@pytest.mark.parametrize(
    "keys",
    [
        {"derive": {"Pre": "post"}},
        {"scales": {"group": SCALE}},
        {"derive": {"mood": "post"}, "scales": {"mood": SCALE}},
        {"reshape": RESHAPE | {"names_to": "group"}},
        {"reshape": RESHAPE | {"values_to": "name"}},
    ],
)
def test_name_clash_is_rejected(frame, keys):
    with pytest.raises(ReportError, match="already a column"):
        create_sample(frame, **keys)


def test_alpha_uses_analysed_rows_with_every_item(frame):
    frame.loc[0, "q1"] = frame.loc[1, "pre"] = np.nan
    frame.loc[2, ["q1", "q3"]] = np.nan
    scales = {"mood": SCALE | {"min_items": 2, "score": "sum"}}
    sample = create_sample(frame, scales=scales, response="mood")
    items = frame[["q1", "q2", "q3"]].assign(q2=6 - frame.q2)
    assert sample.response.raw == pytest.approx(3 * items.drop([1, 2]).mean(axis=1))
    covariance = items[3:].cov().to_numpy()
    results = analyse(frame, scales=scales, response="mood", predictor="pre").results["scales"]
    assert results["mood"]["alpha"] == pytest.approx(
        1.5 * (1 - covariance.trace() / covariance.sum())
    )
    assert results["mood"]["item_rest_correlations"]["q1"] == pytest.approx(
        items.q1[3:].corr(items.q2 + items.q3)
    )


def test_unreversed_item_is_reported_as_opposed(frame):
    scales = {"mood": {"items": ["q1", "q2", "q3", "q4"]}}
    sample = create_sample(frame.assign(q4=frame.q1), scales=scales, response="mood")
    assert sample.scales[0].opposed_items == ["q2"]


def test_text_responses_are_scored(frame):
    names = dict(enumerate(["Never", "Rarely", "Sometimes", "Often", "Always"], 1))
    worded = frame.assign(**{item: frame[item].map(names) for item in SCALE["items"]})
    scale = SCALE | {"responses": {name.lower(): code for code, name in names.items()}}
    expected = create_sample(frame, scales={"mood": SCALE}, response="mood").response.raw
    sample = create_sample(worded, scales={"mood": scale}, response="mood")
    assert sample.response.raw == pytest.approx(expected)
    with pytest.raises(ReportError, match=r"in row 1 has no score.*`responses`"):
        create_sample(worded, scales={"mood": SCALE}, response="mood")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({}, '"9" to "q3" in row 7 is outside its `range` of 1 to 5'),
        ({"range": None}, "`reverse` needs `range`"),
        ({"range": [5, 1]}, "lowest response first"),
        ({"reverse": "q9"}, "not in `items`"),
        ({"min_items": 4}, "only 3 items"),
        ({"items": ["q2", "Q2"]}, "twice"),
    ],
)
def test_invalid_scale_is_rejected(frame, changes, message):
    frame.loc[6, "q3"] = 9
    with pytest.raises(ReportError, match=message):
        create_sample(frame, scales={"mood": SCALE | changes}, response="mood")


def test_reshape_keeps_level_order_subjects_and_row_numbers(frame):
    frame.loc[3, "post"] = np.nan
    sample = create_sample(frame, where={"group": "b"}, exclude={"row": 2, "reason": "x"}, **LONG)
    assert sample.predictors[0].levels == ("before", "after")
    assert sample.row_numbers[:5].tolist() == [4, 6, 6, 8, 8]
    assert list(sample.ids[:5]) == ["4", "6", "6", "8", "8"]
    assert sample.response.raw[:3] == pytest.approx([frame.pre[3], frame.pre[5], frame.post[5]])
    assert sample.row_counts == {"read": 48, "filtered": 26, "missing": 1, "used": 21}
    assert (sample.identify_row(2).number, sample.identify_row(2).id) == (6, "time after")


def test_reshape_excludes_by_id_and_builds_several_factors(frame):
    columns = {"q1": ["b", 2], "q2": ["b", 1], "q3": ["a", 2], "event": ["a", 1]}
    sample = create_sample(
        frame,
        reshape={"columns": columns, "names_to": ["phase", "hour"], "values_to": "q1"},
        response="q1",
        predictor=["phase", "hour"],
        id="name",
        exclude={"id": "p0", "reason": "x"},
    )
    assert sample.predictors[0].levels == ("b", "a")
    assert sample.predictors[1].raw[:4].tolist() == [2, 1, 2, 1]
    assert sample.response.raw.tolist() == frame[list(columns)][1:].to_numpy().ravel().tolist()


def test_reshape_stacks_categories(frame):
    frame = frame.assign(pre=["no", "yes", None] * 8, post=["Yes", "no"] * 12)
    sample = create_sample(frame, model="logistic", **LONG)
    assert sample.response.raw[:5].tolist() == [0, 1, 1, 0, 1]


@pytest.mark.parametrize(
    ("value", "keys", "message"),
    [
        ("6o", {}, 'Row 5 of the column "post"'),
        (0, {"variables": {"mass": {"transform": "log"}}}, "0 in row 5"),
    ],
)
def test_error_after_reshape_cites_file_row(frame, value, keys, message):
    frame = frame.astype({"post": object})
    frame.loc[4, "post"] = value
    with pytest.raises(ReportError, match=message):
        create_sample(frame, **LONG | keys)


@pytest.mark.parametrize(
    "keys",
    [
        {"predictor": ["pre", "group"], "compare": {"smaller": {"predictor": "pre"}}},
        {"response": "event", "model": "logistic"},
        {"response": "q1", "model": "ordinal"},
        {"model": "theil_sen"},
        {"model": {"type": "correlation", "method": "kendall"}},
        {"model": {"type": "mixed", "group": "q1"}},
        {"response": "mood", "scales": {"mood": SCALE}},
        LONG,
    ],
)
def test_frequency_weights_equal_expanded_data(frame, keys):
    keys = {"response": "post", "predictor": "pre"} | keys
    weighted = analyse(frame, weights={"column": "count", "type": "frequency"}, **keys).results
    file_rows = frame.index.repeat(frame["count"])
    expanded = analyse(frame.loc[file_rows], **keys).results
    if outlier := expanded["checks"].get("outlier"):
        outlier["row"] = file_rows[outlier["row"] - 1] + 1
    for key in ("n", "coefficients", "fit", "checks", "correlations", "scales", "compare"):
        assert weighted.get(key) == expanded.get(key)


@pytest.mark.parametrize(
    ("value", "weights", "message"),
    [
        (1.5, {"column": "count", "type": "frequency"}, "1.5 in row 3"),
        (-1, {"column": "count", "type": "frequency"}, "negative.*-1 in row 3"),
        (1e12, {"column": "count", "type": "frequency"}, "over the limit"),
        (1, {"column": "count", "type": "sampling"}, "cannot use sampling weights"),
        (1, "count", "column: count, type: frequency"),
    ],
)
def test_invalid_weights_are_rejected(frame, value, weights, message):
    frame = frame.astype({"count": float})
    frame.loc[2, "count"] = value
    with pytest.raises(ReportError, match=message):
        create_sample(frame, weights=weights, model="theil_sen")


def test_rank_correlation_uses_level_order(frame):
    frame["dose"] = frame.q1.map({1: "low", 2: "low", 3: "middle", 4: "high", 5: "high"})
    keys = {
        "response": "q3",
        "predictor": "dose",
        "model": {"type": "correlation", "method": "spearman"},
    }
    results = analyse(
        frame, variables={"dose": {"levels": ["low", "middle", "high"]}}, **keys
    ).results
    expected = frame.q1.clip(2, 4).corr(frame.q3, method="spearman")
    assert results["correlations"]["dose"]["estimate"] == pytest.approx(expected)
    with pytest.raises(ReportError, match="does not say where middle"):
        analyse(frame, variables={"dose": {"levels": ["low", "high"]}}, **keys)


def test_by_splits_on_reshaped_column_below_title_rows(frame, tmp_path):
    (tmp_path / "wide.csv").write_text("Trial data\n\n" + frame.to_csv(index=False))
    config = LONG | {
        "data": "wide.csv",
        "predictor": "mood",
        "scales": {"mood": SCALE},
        "by": "time",
    }
    (tmp_path / "study.yaml").write_text(json.dumps(config))
    directories = reportgen.run(
        tmp_path / "study.yaml", out=tmp_path / "out", formats="json", jobs=1
    )
    mood = (frame.q1 + 6 - frame.q2 + frame.q3) / 3
    slopes = [
        json.loads((directory / "results.json").read_text())["coefficients"]["mood"]["estimate"]
        for directory in directories
    ]
    assert slopes == pytest.approx([np.polyfit(mood, frame[x], 1)[0] for x in ("pre", "post")])
