import pandas as pd
import pytest

from reportgen import ReportError, analyse


def analyse_cylinders(frame, variable, **config):
    config = {"response": "mpg", "predictor": "cyl", "standard_errors": "classical"} | config
    return analyse(frame, variables={"cyl": variable}, **config).results


def test_mapping_names_and_orders_levels(example):
    cars = example("mtcars")
    results = analyse_cylinders(cars, {"levels": {8: "eight", 4: "four", 6: "six", 12: "twelve"}})
    means = cars.groupby("cyl").mpg.mean()
    assert list(results["coefficients"]) == ["(Intercept)", "cyl[four]", "cyl[six]"]
    assert results["coefficients"]["cyl[six]"]["estimate"] == pytest.approx(means[6] - means[8])


def test_codes_with_one_name_are_merged(example):
    cars = example("mtcars")
    results = analyse_cylinders(cars, {"levels": {4: "small", 6: "large", 8: "large"}})
    expected = cars.mpg[cars.cyl > 4].mean() - cars.mpg[cars.cyl == 4].mean()
    assert results["coefficients"]["cyl[large]"]["estimate"] == pytest.approx(expected)


@pytest.mark.parametrize(("four", "six"), [("4", "6"), ("Four", "six")])
def test_where_reference_and_predict_accept_code_or_name(example, four, six):
    cars = example("mtcars")
    variable = {"levels": {4: "four", 6: "six", 8: "eight"}, "reference": six}
    results = analyse_cylinders(cars, variable, where={"cyl": [four, six]}, predict={"cyl": four})
    assert list(results["coefficients"]) == ["(Intercept)", "cyl[four]"]
    assert results["predictions"][0]["fit"] == pytest.approx(cars.mpg[cars.cyl == 4].mean())


def test_contrast_key_parenthesises_name_with_separator(example):
    results = analyse_cylinders(example("mtcars"), {"levels": {4: "4", 6: "6 - 8", 8: "6 - 8"}})
    assert list(results["mean_contrasts"]["cyl"]) == ["4 - (6 - 8)"]


def test_mistyped_code_is_rejected(example):
    with pytest.raises(ReportError, match=r'No row has "5".*no name for 6'):
        analyse_cylinders(example("mtcars"), {"levels": {4: "four", 5: "six", 8: "eight"}})


def test_mapping_orders_ordinal_response():
    frame = pd.DataFrame({"y": [3, 3, 2, 3, 1, 2, 2, 1, 3, 1, 2, 1], "x": range(12)})
    levels = {4: "none", 3: "low", 2: "middle", 1: "high"}
    config = {"response": "y", "predictor": "x", "model": "ordinal"}
    results = analyse(frame, variables={"y": {"levels": levels}}, **config).results
    assert results["coefficients"]["x"]["estimate"] > 0
