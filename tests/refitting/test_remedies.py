import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.refitting.remedies import evaluator
from tests.refitting.config_snippets import Study, extract_config_snippets


def draw_data(n=120, seed=3):
    rng = np.random.default_rng(seed)
    return rng.uniform(1, 20, n), rng.normal(size=n), rng


@pytest.fixture
def run_study(tmp_path):
    def run(x, y, extra_columns=None, **options):
        return Study(tmp_path, pd.DataFrame({"x": x, "y": y, **(extra_columns or {})}), **options)

    return run


def test_log_normal_data_get_log_transform_and_keep_labels(run_study):
    x, noise, _ = draw_data()
    report = run_study(
        x, np.exp(1 + 0.12 * x + 0.5 * noise), variables={"Y": {"label": "mass: dry"}}
    )
    assert {"normality", "equal_variance"} <= report.flags
    assert report.results["model"] == "linear"
    assert "after seeing the data" in report.text
    assert report.apply_snippet()["variables"] == {"Y": {"label": "mass: dry", "transform": "log"}}
    assert not report.flags
    assert report.results["coefficients"]["x"]["estimate"] == pytest.approx(0.12, abs=0.02)


def test_power_law_gets_log_log_transform(run_study):
    x, noise, _ = draw_data()
    x = np.exp(x / 4)
    report = run_study(x, 2 * x**0.75 * np.exp(0.25 * noise))
    assert "equal_variance" in report.flags
    assert report.apply_snippet()["variables"] == {name: {"transform": "log"} for name in "xy"}
    assert not report.flags
    assert report.results["coefficients"]["x"]["estimate"] == pytest.approx(0.75, abs=0.04)


def test_saturating_data_get_nonlinear_curve(run_study):
    x, noise, _ = draw_data()
    report = run_study(x, 100 * x / (3 + x) + 2 * noise, model="linear")
    assert "linearity" in report.flags
    assert report.apply_snippet()["model"] == {"type": "nonlinear", "curve": "michaelis_menten"}
    assert not report.flags
    assert report.results["coefficients"]["Km"]["estimate"] == pytest.approx(3, abs=0.2)


def test_heteroscedasticity_gets_variance_function_and_resets_unsupported_keys(run_study):
    x, noise, _ = draw_data()
    report = run_study(x, 20 + 3 * x + 0.6 * x * noise, standard_errors="hc3")
    assert "equal_variance" in report.flags
    config = report.apply_snippet()
    assert config["model"] == {"type": "gls", "variance": {"power": "x"}}
    assert config["standard_errors"] == "auto"
    assert not report.flags
    assert report.results["variance"]["power"] == pytest.approx(1, abs=0.2)


def test_two_violations_get_two_remedies(run_study):
    x, noise, _ = draw_data(200)
    report = run_study(x, 50 + 6 * x - 0.3 * x**2 + 0.3 * x * noise)
    config = report.apply_snippet()
    assert config["variables"] == {"x": {"degree": 2}}
    assert config["model"]["type"] == "gls"
    assert not report.flags


def test_serial_correlation_gets_ar1_errors(run_study):
    _, noise, _ = draw_data()
    for t in range(1, len(noise)):
        noise[t] += 0.7 * noise[t - 1]
    report = run_study(np.arange(120), noise, order="x")
    assert "independence" in report.flags
    assert report.apply_snippet()["model"] == {"type": "gls", "correlation": "ar1"}
    assert not report.flags


def test_heavy_tails_get_only_robust_model(run_study):
    x, _, rng = draw_data()
    report = run_study(x, x + rng.standard_t(1.5, 120))
    assert "No remedy that was tried" in report.text or "No standard remedy" in report.text
    assert "model: huber" in [lines.strip() for lines, _ in extract_config_snippets(report.page)]


def test_single_outlier_gets_exclusion_instead_of_transform(run_study):
    x, noise, _ = draw_data(20)
    y = 10 + x + noise
    y[x.argmax()] *= 3
    report = run_study(x, y)
    assert report.apply_snippet()["exclude"][0]["row"] == x.argmax() + 1


def test_remedy_screened_on_subsample_holds_for_all_rows(run_study, monkeypatch):
    monkeypatch.setattr(evaluator, "MAX_SCREENED_ROWS", 300)
    x, noise, _ = draw_data(1_000)
    report = run_study(x, np.exp(1 + 0.12 * x + 0.5 * noise))
    assert "subset of the rows" in report.text
    assert report.apply_snippet()["variables"] == {"y": {"transform": "log"}}
    assert not report.flags


def test_valid_model_and_json_only_output_fit_no_remedies(monkeypatch):
    monkeypatch.setattr(evaluator, "fit_model", lambda *_: pytest.fail("a remedy was fitted"))
    x, noise, _ = draw_data()
    valid, skewed = (
        reportgen.analyse(pd.DataFrame({"x": x, "y": y}), response="y", predictor="x")
        for y in (x + noise, np.exp(noise))
    )
    assert "No check calls for a change" in valid._repr_html_()
    assert skewed.results["verdicts"]["normality"] == "violated"


def test_binary_response_suggests_logistic_regression(run_study):
    x, _, rng = draw_data()
    report = run_study(x, (rng.logistic(size=120) < (x - 10) / 4) * 1, sums_of_squares=3)
    report.apply_snippet()
    assert report.results["model"] == "logistic"
    assert report.results["coefficients"]["x"]["estimate"] > 0


@pytest.mark.parametrize(("shape", "family"), [(1e6, "poisson"), (1, "negative_binomial")])
def test_count_family_suggestion_depends_on_dispersion(run_study, shape, family):
    x, _, rng = draw_data()
    y = rng.poisson(np.exp(0.12 * x) * rng.gamma(shape, 1 / shape, 120))
    report = run_study(x, y)
    report.apply_snippet()
    assert report.results["model"] == family


def test_integers_with_unit_are_not_classified_as_counts(run_study):
    x, noise, _ = draw_data()
    assert (
        "count"
        not in run_study(x, (3 + x + noise).round(), variables={"y": {"unit": "g"}}).text.split()
    )


def test_repeated_ids_suggest_mixed_model(run_study):
    x, noise, rng = draw_data()
    subject_ids = np.repeat(np.arange(20), 6)
    report = run_study(
        x,
        x + noise + rng.normal(0, 2, 20)[subject_ids],
        {"subject": subject_ids},
        id="subject",
        standard_errors="classical",
    )
    assert report.apply_snippet()["model"] == {"type": "mixed", "group": "subject"}
    assert report.results["random"]["(Intercept)"] == pytest.approx(2, abs=0.8)


def test_single_duplicate_id_is_reported_as_entry_error(run_study):
    x, noise, _ = draw_data()
    report = run_study(x, x + noise, {"tag": [f"t{max(i, 1)}" for i in range(120)]}, id="tag")
    assert "entered twice" in report.text
    assert not extract_config_snippets(report.page)


def test_unused_column_with_few_levels_is_suggested_as_predictor(run_study):
    x, noise, _ = draw_data()
    batch = np.arange(120) % 3
    report = run_study(x, x + noise + 0.7 * batch, {"run": batch})
    assert report.apply_snippet(-1)["predictor"] == ["x", "run"]
    assert "run[2]" in report.results["coefficients"]


def test_power_curve_with_multiplicative_errors_suggests_log_linear_model(run_study):
    x, noise, _ = draw_data()
    x = np.exp(x / 4)
    report = run_study(
        x, 2 * x**0.75 * np.exp(0.25 * noise), model={"type": "nonlinear", "curve": "power"}
    )
    assert report.apply_snippet()["model"] == "linear"
    assert not report.flags
