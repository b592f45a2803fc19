"""Several groupings and generalised responses, from the config to the report."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats
from statsmodels.stats.anova import anova_lm

from reportgen import analyse
from reportgen.errors import ReportError
from reportgen.models.mixed import validation
from tests.proofreading import check_report_text

TICKS = {"response": "ticks", "predictor": "altitude"}
NESTED = {"group": ["location", "brood"], "nested": True}


def simulate_frame(seed=0, slope_sd=0.0):
    """Eight sites of three plots of six rows, crossed with 18 items."""
    rng, row = np.random.default_rng(seed), np.arange(144)
    site, x = row // 18, rng.normal(size=144)
    eta = rng.normal(size=8)[site] + rng.normal(size=24)[row // 6] / 2
    eta += slope_sd * np.linspace(-1.5, 1.5, 8)[site] * x
    frame = pd.DataFrame({"site": site, "plot": row // 6 % 3 + 1, "item": row % 18, "x": x})
    return frame.assign(
        z=rng.normal(size=144),
        arm=np.where(site % 2, "treated", "control"),
        hours=rng.uniform(1, 3, 144),
        y=eta + rng.normal(size=144),
        count=rng.poisson(3 * np.exp(eta / 2)),
        event=1 * (eta + rng.logistic(size=144) > 0),
    )


def analyse_frame(frame=None, response="y", predictor="x", keys=None, **options):
    frame = simulate_frame() if frame is None else frame
    model = {"type": "mixed", "group": "site"} | options
    return analyse(frame, response=response, predictor=predictor, model=model, **keys or {})


def test_restarted_labels_ask_for_nested():
    with pytest.raises(ReportError, match=r"start again.*\[site, plot\]` with `nested: true`"):
        analyse_frame(group=["site", "plot"])
    crossed = analyse_frame(group=["site", "plot"], nested=False)
    assert crossed.results["groupings"]["plot"]["groups"] == 3
    assert "crossed random intercepts for sites and plots" in crossed.methods_text


def test_unique_labels_are_nested_without_the_key():
    frame = simulate_frame()
    explicit = analyse_frame(frame, group=["site", "plot"], nested=True)
    implicit = analyse_frame(frame.assign(plot=np.arange(144) // 6), group=["plot", "site"])
    assert implicit.results["random_effects"]["plot"] == pytest.approx(
        explicit.results["random_effects"]["site:plot"], rel=1e-4
    )
    for report in (explicit, implicit):
        assert "144 observations from 24 plots in eight sites" in report.methods_text
        assert "plots nested within sites" in report.methods_text
        assert "random" not in report.results


def test_inner_list_combines_columns(example):
    keys = {"response": "yield", "predictor": ["variety", "nitrogen"]}
    nested, combined = (
        analyse(example("oats"), model={"type": "mixed", **options}, **keys)
        for options in (
            {"group": ["block", "variety"], "nested": True},
            {"group": ["block", ["variety", "block"]]},
        )
    )
    assert combined.results["random_effects"] == nested.results["random_effects"]
    assert "18 block × variety combinations in six blocks" in combined.methods_text


def test_subjects_count_nested_groups_and_not_their_labels():
    keys = {"study": {"subjects": "plots"}}
    report = analyse_frame(group=["site", "plot"], nested=True, keys=keys)
    assert "144 observations of 24 plots in eight sites" in report.methods_text


def test_methods_counts_each_level(example):
    model, study = {"type": "poisson", **NESTED}, {"subjects": "chicks"}
    report = analyse(example("grouse_ticks"), model=model, study=study, **TICKS)
    assert "403 chicks from 118 broods in 63 locations" in report.methods_text


def test_slope_test_is_that_of_the_analysis_of_covariance():
    frame = simulate_frame(slope_sd=0.3)
    models = (smf.ols(f"y ~ z + C(site) {sign} x", frame).fit() for sign in "+*")
    expected = anova_lm(*models).iloc[1]
    actual = analyse_frame(frame, predictor=["x", "z"]).results["checks"]["group_slopes"]
    assert (actual["statistic"], actual["df"]) == pytest.approx((expected.F, expected.df_diff))


def test_auto_errors_match_the_t_test_of_group_slopes():
    frame = simulate_frame(slope_sd=1).assign(x=np.tile(np.arange(18) - 8.5, 8))
    frame["y"] += np.linspace(-0.3, 0.4, 8)[frame.site] * frame.x
    slopes = [np.polyfit(rows.x, rows.y, 1)[0] for _, rows in frame.groupby("site")]
    report = analyse_frame(frame)
    actual = report.results["coefficients"]["x"]
    assert (actual["se"], actual["df"]) == pytest.approx((stats.sem(slopes), 7))
    assert "clustered by site" in report.methods_text
    assert "slopes: [x]" in report._repr_html_()


def test_crossed_model_with_varying_slopes_gets_wider_errors_and_a_remedy():
    frame, group = simulate_frame(slope_sd=1), ["site", "item"]
    report = analyse_frame(frame, group=group)
    classical = analyse_frame(frame, group=group, keys={"standard_errors": "classical"})
    with_slopes = analyse_frame(frame, group=group, slopes={"site": "x"})
    actual, low, expected = (
        r.results["coefficients"]["x"] for r in (report, classical, with_slopes)
    )
    assert actual["estimate"] == low["estimate"]
    assert actual["se"] == pytest.approx(expected["se"], rel=0.25)
    assert actual["se"] > 2 * low["se"]
    assert actual["df"] < 8
    assert "site: [x]" in report._repr_html_()


def test_interaction_takes_a_random_slope():
    keys = {"interactions": [["x", "z"]]}
    report = analyse_frame(predictor=["x", "z"], slopes=["x", "z:x"], keys=keys)
    assert list(report.results["random"]) == ["(Intercept)", "x", "x:z", "residual"]


def test_few_groups_get_a_small_sample_correction():
    auto, classical = (
        analyse_frame(response="count", predictor="arm", type="poisson", keys=keys).results
        for keys in ({}, {"standard_errors": "classical"})
    )
    corrected, wald = (results["coefficients"]["arm[treated]"] for results in (auto, classical))
    assert (corrected["estimate"], auto["fit"]["aic"]) == (
        wald["estimate"],
        classical["fit"]["aic"],
    )
    assert corrected["se"] == pytest.approx(wald["se"] * (8 / 6) ** 0.5, rel=0.03)
    assert corrected["df"] == pytest.approx(6, abs=1)


def test_negative_binomial_without_overdispersion_is_poisson():
    frame = simulate_frame()
    frame["count"] = 3 + frame.site + np.arange(144) % 3
    poisson, actual = (
        analyse_frame(frame, "count", type=name).results
        for name in ("poisson", "negative_binomial")
    )
    assert actual["fit"]["theta"] is None
    assert actual["fit"]["log_likelihood"] == pytest.approx(poisson["fit"]["log_likelihood"])


def test_overdispersed_counts_are_offered_a_negative_binomial_with_the_same_groups(example):
    report = analyse(
        example("grouse_ticks"), model={"type": "poisson", "group": "location"}, **TICKS
    )
    assert report.results["verdicts"]["dispersion"] == "violated"
    assert "{type: negative_binomial, group: location}" in report._repr_html_()


def test_excess_zeros_are_flagged():
    frame = simulate_frame()
    frame["count"] += 1
    frame.loc[::3, "count"] = 0
    assert analyse_frame(frame, "count", type="poisson").results["verdicts"]["zeros"] == "violated"
    assert analyse_frame(response="count", type="poisson").results["verdicts"]["zeros"] == "ok"


def test_prediction_scales_with_exposure():
    keys = {"predict": [{"x": 1, "hours": 4}]}
    results = analyse_frame(response="count", type="poisson", exposure="hours", keys=keys).results
    eta = sum(coefficient["estimate"] for coefficient in results["coefficients"].values())
    assert results["predictions"][0]["fit"] == pytest.approx(4 * np.exp(eta))


def test_compare_uses_maximum_likelihood():
    frame, keys = simulate_frame(), {"compare": {"pooled": {"model": {"type": "linear"}}}}
    mixed = smf.mixedlm("y ~ x", frame, groups="site").fit(reml=False)
    comparison = analyse_frame(frame, keys=keys).results["compare"]
    expected = 2 * (mixed.llf - smf.ols("y ~ x", frame).fit().llf)
    assert comparison["tests"][0]["statistic"] == pytest.approx(expected, rel=1e-5)
    assert comparison["models"][0]["aicc"] == pytest.approx(-2 * mixed.llf + 8 + 40 / 139)


@pytest.mark.parametrize(("family", "response"), [("poisson", "count"), ("logistic", "event")])
@pytest.mark.parametrize("keys", [{}, {"id": "site"}])
def test_grouped_rows_are_offered_the_mixed_model_of_their_family(family, response, keys):
    frame = simulate_frame(2)[["site", "x", response]]
    report = analyse(frame, response=response, predictor="x", model=family, **keys)
    assert f"{{type: {family}, group: site}}" in report._repr_html_()


def test_mixed_model_is_offered_a_further_grouping():
    frame = simulate_frame()[["site", "item", "x", "y"]]
    frame["y"] += 2 * np.sin(frame["item"])
    frame["item"] = "word " + frame["item"].astype(str)
    assert "group: [site, item]" in analyse_frame(frame)._repr_html_()


@pytest.mark.parametrize(
    ("family", "response"), [("mixed", "y"), ("logistic", "event"), ("negative_binomial", "count")]
)
def test_report_is_proofread_and_names_no_group(family, response):
    frame = simulate_frame(slope_sd=1)
    frame["site"], frame["plot"] = (
        f"Private{name}" + frame[name].astype(str) for name in ("site", "plot")
    )
    report = analyse_frame(
        frame, response, ["x", "arm"], type=family, group=["site", "plot"], nested=True
    )
    check_report_text(page := report._repr_html_())
    assert "Private" not in page + json.dumps(report.results)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"group": ["site", "site"]}, "into the same groups"),
        ({"slopes": {"sit": "x"}}, 'Did you mean "site"'),
        ({"predictor": ["x", "z"], "slopes": "x:z"}, "not one of the `interactions`"),
        ({"predictor": "arm", "group": ["site", "arm"]}, "add `nested: true`"),
        ({"type": "gamma"}, "takes no groups"),
        ({"type": "poisson", "group": None, "slopes": "x"}, "name their column"),
        ({"type": "poisson", "response": "count", "keys": {"cluster": "item"}}, "`cluster`"),
        ({"type": "logistic", "response": "event", "group": "z"}, "too few for 144 groups"),
        ({"type": "logistic", "response": "arm"}, "at one extreme"),
    ],
)
def test_invalid_structure_raises_error(arguments, message):
    with pytest.raises(ReportError, match=message):
        analyse_frame(**arguments)


def test_too_many_crossed_effects_are_refused(monkeypatch):
    monkeypatch.setattr(validation, "MAX_CROSSED_EFFECTS", 7)
    with pytest.raises(ReportError, match="crosses 8 random effects with 18"):
        analyse_frame(group=["site", "item"])
