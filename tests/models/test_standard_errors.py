"""What `standard_errors` selects in each family, and that tests and intervals agree."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx  # noqa: PT013
from scipy import special, stats

from reportgen import analyse
from reportgen.errors import ReportError
from reportgen.models.glm.distributions import Binomial
from reportgen.models.glm.firth import FirthLikelihood
from reportgen.models.ordinal.cumulative import CumulativeLogitLikelihood
from reportgen.models.ordinal.firth import FirthCumulativeLikelihood

SATURATING = {"type": "nonlinear", "curve": "michaelis_menten"}


def analyse_columns(columns, **keys):
    return analyse(pd.DataFrame(columns), **({"response": "y", "predictor": "x"} | keys))


def assert_p_agrees_with_interval(estimate):
    assert (estimate["p"] < 0.05) == (not estimate["low"] <= 0 <= estimate["high"])


def simulate_subjects(subject_count=12):
    rng, subjects = np.random.default_rng(1), np.repeat(np.arange(subject_count), 5)
    x = rng.uniform(1, 9, len(subjects))
    y = 20 * x / (2 + x) + rng.normal(size=subject_count)[subjects] + rng.normal(size=len(x))
    return {"subject": [f"s{index}" for index in subjects], "x": x, "y": y}


@pytest.mark.parametrize(
    ("model", "name", "phrase"),
    [
        ("linear", "hc3", "HC3"),
        ("huber", "hc3", "HC3"),
        ("gam", "weighted", "variance function"),
        ({"type": "theil_sen", "resamples": 100}, "bootstrap", "bootstrap"),
    ],
)
def test_fan_gets_robust_errors_that_methods_names(model, name, phrase):
    x = np.random.default_rng(1).lognormal(0, 0.7, 80)
    columns = {"x": x, "y": np.random.default_rng(2).normal(0, x)}
    report = analyse_columns(columns, model=model)
    assert report.results["standard_errors"] == name
    assert phrase in report.methods_text
    classical = analyse_columns(columns, model=model, standard_errors="classical").results
    assert classical["standard_errors"] in ("classical", "rank")


def test_small_unbalanced_cells_get_hc2_without_a_significant_test():
    cells = np.repeat(np.arange(4), [6, 12, 12, 12])
    columns = {"a": np.array(["u", "v"])[cells // 2], "b": np.array(["s", "t"])[cells % 2]}
    y = np.tile([-1.0, 0, 1], 14) + cells
    results = analyse_columns(
        columns | {"y": y}, predictor=["a", "b"], interactions=["a", "b"]
    ).results
    assert results["checks"]["breusch_pagan"]["p"] > 0.5
    assert results["standard_errors"] == "hc2"
    expected_se = np.sqrt(sum(stats.sem(y[cells == cell]) ** 2 for cell in range(4)))
    assert results["coefficients"]["a[v]:b[t]"]["se"] == approx(expected_se)


def test_pairs_as_a_factor_give_the_paired_t_test():
    y = np.random.default_rng(1).normal(size=(10, 2))
    columns = {"x": ["a", "b"] * 10, "pair": np.repeat(list("ABCDEFGHIJ"), 2), "y": y.ravel()}
    results = analyse_columns(columns, predictor=["x", "pair"], id="pair").results
    assert results["standard_errors"] == "classical"
    assert results["terms"]["x"]["p"] == approx(stats.ttest_rel(*y.T).pvalue)


def test_welch_can_be_requested_for_balanced_groups():
    y = np.random.default_rng(1).normal(size=(2, 6))
    columns = {"x": np.repeat(["a", "b"], 6), "y": y.ravel()}
    results = analyse_columns(columns, standard_errors="welch").results
    assert results["terms"]["x"]["p"] == approx(stats.ttest_ind(*y, equal_var=False).pvalue)


def test_unsupported_errors_are_refused_with_the_choices():
    with pytest.raises(
        ReportError, match=r"quasi does not apply to a linear model\. Choose from auto"
    ):
        analyse_columns(simulate_subjects(), standard_errors="quasi")


@pytest.mark.parametrize(
    "model",
    [
        "linear",
        "gamma",
        "huber",
        "gam",
        "ordinal",
        SATURATING,
        {"type": "gls", "variance": {"fixed": "x"}},
    ],
    ids=str,
)
def test_repeated_id_is_a_cluster(model):
    columns = simulate_subjects()
    if model == "ordinal":
        columns["y"] = np.digitize(columns["y"], [11, 14])
    report = analyse_columns(columns, model=model, id="subject")
    results = report.results
    assert results["standard_errors"] == "cluster"
    assert all(entry["df"] <= 11 for entry in results["coefficients"].values() if entry.get("df"))
    assert "clustered by subject" in report.methods_text
    assert (
        results["coefficients"]
        == analyse_columns(columns, model=model, cluster="subject").results["coefficients"]
    )


def test_id_repeated_only_by_frequency_weights_is_no_cluster():
    columns = {"name": list("abcdef"), "x": [1, 2, 3] * 2, "y": [1, 1, 4, 2, 4, 3], "count": 3}
    results = analyse_columns(
        columns, id="name", weights={"column": "count", "type": "frequency"}
    ).results
    assert results["standard_errors"] != "cluster"


def test_firth_adds_a_half_to_each_cell_of_a_two_by_two_table():
    columns = {"x": np.repeat(["a", "b"], 20), "y": [1] * 7 + [0] * 33}
    report = analyse_columns(columns, model="logistic")
    estimate = report.results["coefficients"]["x[b]"]
    assert estimate["estimate"] == approx(np.log(0.5 / 20.5 / (7.5 / 13.5)))
    assert estimate["p"] == approx(report.results["terms"]["x"]["p"])
    assert estimate["high"] < 0
    assert "Firth" in report.methods_text


@pytest.mark.parametrize("keys", [{}, {"id": "subject"}], ids=["independent", "clustered"])
@pytest.mark.parametrize("model", ["logistic", "poisson", "negative_binomial", "ordinal"])
def test_site_without_events_does_not_block_the_model(model, keys):
    rng, site = np.random.default_rng(1), np.repeat(["a", "b", "c"], [40, 40, 12])
    y = rng.integers(0, 2 if model == "logistic" else 4, 92) * (site != "c")
    columns = {"x": rng.normal(size=92), "site": site, "y": y, "subject": np.arange(92) // 2}
    report = analyse_columns(columns, model=model, predictor=["x", "site"], **keys)
    estimate = report.results["coefficients"]["site[c]"]
    assert -10 < estimate["estimate"] < -1
    assert estimate["se"] > 1
    assert "separated" in report.methods_text
    for contrast in report.results["mean_contrasts"]["site"].values():
        assert_p_agrees_with_interval(contrast)


def test_ordinal_penalty_has_its_gradient_and_reduces_to_the_logistic_one():
    rng = np.random.default_rng(1)
    x, codes = rng.normal(size=(30, 1)), rng.integers(0, 4, 30)
    ordinal = FirthCumulativeLikelihood(CumulativeLogitLikelihood(codes, x, 3))
    point = np.array([-1, 0.2, 1.5, 0.7])
    changes = [
        ordinal.compute_deviance(point - h) - ordinal.compute_deviance(point + h)
        for h in 1e-5 * np.eye(4)
    ]
    assert ordinal.compute_score(point) == approx(np.array(changes) / 4e-5)
    binary = FirthCumulativeLikelihood(CumulativeLogitLikelihood(codes % 2, x, 1))
    logistic = FirthLikelihood(
        Binomial(codes % 2.0, np.ones(30)), np.c_[-np.ones(30), x], np.zeros(30)
    )
    assert binary.compute_deviance(point[2:]) == approx(logistic.compute_deviance(point[2:]))


def test_wald_interval_that_contradicts_the_term_test_is_profiled():
    columns = {"x": ["a"] * 10 + ["b"] * 10, "y": [1] * 7 + [0] * 3 + [1] + [0] * 9}
    classical = analyse_columns(columns, model="poisson", standard_errors="classical").results
    assert classical["terms"]["x"]["p"] < 0.05 < classical["coefficients"]["x[b]"]["p"]
    results = analyse_columns(columns, model="poisson").results
    estimate = results["coefficients"]["x[b]"]
    assert estimate["p"] == approx(classical["terms"]["x"]["p"])
    # Given the total of 8, the count in b is binomial with log odds equal to the coefficient.
    log_likelihoods = stats.binom.logpmf(
        1, 8, special.expit([estimate[key] for key in ("estimate", "low", "high")])
    )
    assert 2 * (log_likelihoods[0] - log_likelihoods[1:]) == approx([3.841459] * 2, rel=1e-4)


def test_slope_differences_have_intervals_that_agree_with_their_adjusted_p():
    x, noise = np.tile(np.arange(10.0), 3), np.tile([1, -1, -1, 1, 0, 0, 1, -1, -1, 1], 3)
    columns = {
        "x": x,
        "g": np.repeat(list("abc"), 10),
        "y": noise + np.repeat([0, 0.25, 0.5], 10) * x,
    }
    results = analyse_columns(columns, predictor=["x", "g"], interactions=["x", "g"]).results
    widest = results["slope_contrasts"]["a - c"]
    assert 2 * stats.t.sf(abs(widest["statistic"]), 24) < 0.05 < widest["p"]
    assert_p_agrees_with_interval(widest)


def test_correlation_interval_agrees_with_its_test():
    x = np.arange(10.0) - 4.5
    noise = x**2 - np.mean(x**2)
    y = 0.631 * x / x.std() + np.sqrt(1 - 0.631**2) * noise / noise.std()
    columns = {"x": x, "y": y}
    classical = analyse_columns(columns, model="correlation", standard_errors="classical").results
    assert classical["correlations"]["x"]["low"] > 0
    assert classical["correlations"]["x"]["p"] > 0.05
    assert_p_agrees_with_interval(
        analyse_columns(columns, model="correlation").results["correlations"]["x"]
    )


def test_overdispersion_with_exposure_gets_a_sandwich_and_no_likelihood():
    rng = np.random.default_rng(1)
    hours = rng.lognormal(size=60)
    columns = {
        "x": rng.normal(size=60),
        "hours": hours,
        "y": rng.poisson(5 * hours * rng.exponential(size=60)),
    }
    results = analyse_columns(columns, model={"type": "poisson", "exposure": "hours"}).results
    assert (results["standard_errors"], results["fit"]["aic"]) == ("hc3", None)


def test_small_negative_binomial_keeps_its_estimates_and_widens_its_errors():
    columns = {"x": ["a", "b"] * 10, "y": np.repeat([0, 1, 2, 3, 4, 6, 8, 11, 15, 25], 2)}
    adjusted, classical = (
        analyse_columns(columns, model="negative_binomial", standard_errors=errors).results[
            "coefficients"
        ]["(Intercept)"]
        for errors in ("auto", "classical")
    )
    assert (adjusted["estimate"], adjusted["df"]) == approx((classical["estimate"], 18))
    assert adjusted["se"] == approx(classical["se"] * np.sqrt(20 / 18))


def test_gls_with_a_variance_for_each_small_group_is_welchs_test():
    rng = np.random.default_rng(1)
    first, second = rng.normal(0, 3, 5), rng.normal(0, 1, 20)
    columns = {"x": ["a"] * 5 + ["b"] * 20, "y": np.r_[first, second]}
    results = analyse_columns(columns, model={"type": "gls", "variance": {"ident": "x"}}).results
    expected = stats.ttest_ind(first, second, equal_var=False)
    assert [results["coefficients"]["x[b]"][key] for key in ("df", "p")] == approx(
        [expected.df, expected.pvalue], rel=1e-4
    )


def test_positive_parameter_has_positive_limits_and_no_test():
    columns = {"x": [1, 2, 4, 8, 16] * 2, "y": [3, 2, 7, 5, 9, 1, 5, 3, 9, 7]}
    classical = analyse_columns(columns, model=SATURATING, standard_errors="classical").results
    assert classical["coefficients"]["Km"]["low"] < 0
    estimate = analyse_columns(columns, model=SATURATING).results["coefficients"]["Km"]
    assert estimate["low"] * estimate["high"] == approx(estimate["estimate"] ** 2)
    assert estimate["low"] > 0
    assert estimate.get("p") is None


def test_profile_has_no_limit_where_the_refit_overflows():
    x = np.linspace(1, 10, 24)
    y = 20 + 2e-4 * x**4 + 2 * np.tile([1, -1, -1, 1], 6)
    model = {"type": "nonlinear", "expression": "a + b * x^c", "start": {"a": 20, "b": 1, "c": 1}}
    assert analyse_columns({"x": x, "y": y}, model=model).results["profiles"]["c"]["high"] is None


@pytest.mark.parametrize(
    ("name", "values", "is_ordered"),
    [
        ("year", 1900 + 3 * np.arange(30), True),
        ("t", 1990 + np.arange(30), True),
        ("sampled", pd.date_range("2020-01-01", periods=30), True),
        ("year", 1990 + np.arange(30) // 2, False),
        ("years_employed", np.arange(30), False),
        ("mass", 1810 + 7 * np.arange(30), False),
    ],
)
def test_unique_year_or_date_gives_the_order(name, values, is_ordered):
    frame = pd.DataFrame({name: values, "y": np.sin(np.arange(30) / 2)}).sample(
        frac=1, random_state=1
    )
    verdict = analyse(frame, response="y", predictor=name).results["verdicts"]["independence"]
    assert verdict == ("violated" if is_ordered else "not_assessed")
