"""Numbers in prose. The true values are R's, for its own data sets."""

from pathlib import Path
from textwrap import fill

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import reportgen
from reportgen.config.validation import validate_config
from reportgen.data.table import build_table_from_frame
from reportgen.errors import ReportError
from reportgen.feedback.answers.key import AnswerKey
from reportgen.feedback.checks.grader import check_submission
from reportgen.feedback.questions import load_questions
from reportgen.feedback.reading.documents import build_document
from reportgen.feedback.reading.structure import Chunk

CHECKED = "\n\nThe residuals were examined."
BRAKING = "Slope = 3.93, SE = 0.42, p < .001, R² = .65." + CHECKED


def check_prose(text, key):
    return check_submission(build_document([Chunk("prose", text)]), key)


@pytest.mark.parametrize("typed", ["3.9", "3.94", "3,932", "3.93e0", "39.3 × 10^-1^", "about 4"])
def test_number_at_the_typed_precision_is_correct(get_labels, typed):
    assert get_labels("braking", BRAKING.replace("3.93", typed)) == set()


@pytest.mark.parametrize(
    ("old", "new", "detail", "is_certain"),
    [
        ("3.93", "3.95", "near_miss", True),
        ("3.93", "9.33", "digits", True),
        ("3.93", "4.71", "", True),
        ("0.42", "6.76", "is_intercept_se", True),
        (".65", ".81", "is_r", True),
        # A minus sign can be lost from a PDF, and a unit can be changed without a word.
        ("3.93", "-3.93", "sign", False),
        ("3.93", "0.393", "decimal_point", False),
    ],
)
def test_wrong_number_has_its_likely_cause(check_text, old, new, detail, is_certain):
    (finding,) = check_text("braking", BRAKING.replace(old, new)).findings
    assert (finding.detail, finding.is_certain) == (detail, is_certain)


@pytest.mark.parametrize(
    ("assignment", "text", "code"),
    [
        ("braking", "y = 8.28 + 0.166x, SE = 0.017, p < .001, R² = .65.", "swapped_variables"),
        ("trees", "Slope 5.07 ± 0.25, intercept -36.9, p < .001, R² = .935.", "wrong_transform"),
        ("gentoo", "b = 49.69, SE = 1.52, t(340) = 32.72, p < .001, R² = .76.", "wrong_rows"),
    ],
)
def test_mistaken_model_replaces_the_numbers_that_it_explains(get_labels, assignment, text, code):
    assert get_labels(assignment, text + CHECKED) == {code}


@pytest.mark.parametrize(
    ("assignment", "text"),
    [
        ("fuel", "b = -5.34, SE = 0.738, t(30) = -7.24, p < .001, R² = .75."),
        ("trees", "log10 V = -1.022 + 2.200 log10 G, SE = 0.09, p < .001, R² = .95."),
        ("braking", "Distance rose 39.3 ft for every 10 mph (SE = 4.2), p < .001, R² = .65."),
        ("race", "b = 0.30, SE = 0.61, one-sided p = .31, R² = .008."),
        ("gearbox", "The difference was 7.24 (SE 1.76), t(30) = 4.11, p = .00029."),
        ("gearbox", "The difference was 7.24 (95% CI 3.21 to 11.28), t(18.3) = 3.77, p = .0014."),
        ("fuel", "There is a negative slope of 5.34 (SE 0.56), p < .001, R² = .75."),
        ("fuel", "It has an intercept and slope of 37.29 and -5.34, SE 0.56, p < .001, R² = .75."),
        ("odds", "b = -4.02, SE = 1.44, p = .005, OR = 0.018, 95% CI [0.0004, 0.17]."),
        ("correlation", "Speed and distance were correlated, r(48) = .81, p < .001."),
    ],
    ids=[
        "hc3",
        "log10",
        "units",
        "one-sided",
        "pooled",
        "welch",
        "worded-sign",
        "paired-labels",
        "profile",
        "correlation",
    ],
)
def test_other_accepted_method_is_correct(get_labels, assignment, text):
    assert get_labels(assignment, text + CHECKED) == set()


def test_classical_errors_of_overdispersed_counts_are_correct(get_labels):
    text = "For wool, b = -0.206, SE = 0.0516, z = -3.99, p = 6.5e-05." + CHECKED
    assert get_labels("breaks", text) == set()


def test_model_without_the_covariate_is_another_model(check_text):
    text = "For wt, b = -3.88, SE = 0.63, p < .001, R² = .83. With mpg ~ wt, R² = .753." + CHECKED
    result = check_text("adjusted", text)
    assert (result.findings, result.numbers[-1].status) == ((), "other_model")


def test_classical_error_is_the_expected_value(check_text):
    text = "Horsepower: b = -0.032, SE = 0.019, p = .001, R² = .83." + CHECKED
    (finding,) = check_text("two", text).findings
    assert finding.numbers[0].reference.value == pytest.approx(0.00903, abs=1e-5)


def test_number_is_tied_to_the_term_that_is_named(get_labels):
    text = (
        "Weight (b = {}, SE = 0.63, p < .001) mattered, as did horsepower (b = -0.032). R² = .83."
    )
    assert get_labels("two", text.format("-3.88") + CHECKED) == set()
    assert get_labels("two", text.format("-4.88") + CHECKED) == {"wrong_value:slope"}


def test_model_shown_only_in_a_picture_is_inferred_from_its_columns(get_labels):
    text = "Slope = -5.34, SE = 0.56, p < .001, R² = .75. I then tried hp. ![](a.png) R² = .602."
    assert get_labels("fuel", text + CHECKED) == set()


@pytest.mark.parametrize(
    "sentence",
    [
        "With engine size the intercept is 29.6.",
        "After taking logs, R² is 0.806.",
        "The cross-validated R² is 0.71.",
        "R² was 0.68 on the held-back cars.",
        "In the final model the adjusted R² is 0.83.",
    ],
)
def test_number_with_an_unknown_qualifier_is_not_a_finding(get_labels, sentence):
    text = "The slope is -5.344 (SE 0.559), p < .001. {}" + CHECKED
    assert all(label.endswith("?") for label in get_labels("fuel", text.format(sentence)))
    assert get_labels("fuel", text.format("The model has an R² of 0.68.")) == {"wrong_value:r2"}


def test_p_must_follow_from_its_statistic(get_labels):
    text = "b = 0.30, SE = 0.61, t(30) = 0.50, p = {}, R² = .008." + CHECKED
    assert get_labels("race", text.format(".62")) == set()
    assert get_labels("race", text.format(".26")) == {"wrong_value:p", "inconsistent_p?"}


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Dose mattered, F(2, 54) = 92.0, p < .001.", set()),
        ("Dose was significant, F(2, 54) = 71.3, p < .001.", {"wrong_value:f"}),
        ("Dose mattered, F(2, 54) = 15.57, p < .001.", {"wrong_value:f?"}),
        ("The interaction was not significant, F(2, 54) = 4.11, p = .022.", {"wrong_decision?"}),
    ],
)
def test_anova_is_checked_by_term(get_labels, sentence, expected):
    text = f"Supplement mattered, F(1, 54) = 15.57, p = .00023. {sentence}{CHECKED}"
    assert get_labels("teeth", text) == expected


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("The odds ratio is 0.018.", set()),
        ("The odds fall by 98% for each unit of weight.", set()),
        ("The odds ratio is 0.18.", {"wrong_value:slope"}),
        ("The odds ratio is -4.02.", {"wrong_value:slope"}),
        ("Each unit of weight lowers the probability by 4.02.", {"slope_misread?"}),
        ("At a weight of 3 the predicted probability is 0.49.", set()),
        ("At a weight of 3 the predicted probability is 0.79.", {"wrong_value:prediction?"}),
    ],
)
def test_logistic_model_is_checked(get_labels, sentence, expected):
    text = f"For weight, b = -4.02, SE = 1.44, p = .005. {sentence}{CHECKED}"
    assert get_labels("odds", text) == expected


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("At 20 mph the predicted distance is 61.1 ft (95% CI 55.2 to 66.9).", set()),
        ("At 20 mph the predicted distance is 78.6 ft.", {"wrong_value:prediction"}),
        ("At 20 mph we predict 61.1 ft, 95% CI 50.2 to 71.9.", {"wrong_value:prediction?"}),
        ("At 20 mph we predict 61.1 ft, 95% CI 29.6 to 92.5.", {"interval_confused?"}),
    ],
)
def test_requested_prediction_is_checked(get_labels, sentence, expected):
    assert get_labels("braking", f"{BRAKING}\n\n{sentence}") == expected


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("Manual cars average 24.4 mpg and automatic cars 17.1.", set()),
        ("Manual cars average 17.1 mpg and automatic cars 24.4.", {"wrong_direction?"}),
        ("Automatic cars have higher mpg than manual cars.", {"wrong_direction?"}),
        ("Compared with automatic cars, mpg is higher.", set()),
        ("Automatic cars are heavier than manual cars.", set()),
    ],
)
def test_order_of_groups_is_checked(get_labels, sentence, expected):
    text = f"b = 7.24, SE = 1.76, p < .001. {sentence}{CHECKED}"
    assert get_labels("gearbox", text) == expected


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("When distance rises by one unit, speed rises by 3.93.", {"slope_misread?"}),
        ("When speed rises by one unit, distance rises by 3.93.", set()),
        ("Distance rises by 3.93% for each mph.", {"slope_misread?"}),
        ("So 65% of its predictions will be correct.", {"r2_misread?"}),
        ("So it accurately captures 65% of the variance.", set()),
        ("p is the probability that the null hypothesis is true.", {"p_misread?"}),
        ("p is the probability of a slope this extreme, given that the null is true.", set()),
    ],
)
def test_misreading_is_suggested(get_labels, sentence, expected):
    assert get_labels("braking", f"{BRAKING}\n\n{sentence}") == expected


def test_slope_of_a_logarithm_needs_its_scale(get_labels):
    text = (
        "b = 2.20, SE = 0.09, p < .001, R² = .95. Volume rises by {} for each {} of girth."
        + CHECKED
    )
    assert get_labels("trees", text.format("2.2", "inch")) == {"slope_misread?"}
    assert get_labels("trees", text.format("2.2%", "1%")) == set()


def test_p_of_the_model_is_not_that_of_the_intercept(get_labels):
    text = "For weight, b = -3.88, SE = 0.63. R² = .83. The p-value of the model is {}." + CHECKED
    assert get_labels("two", text.format("9.11e-12")) == set()
    assert get_labels("two", text.format("2.57e-20")) == {"wrong_value:p?"}


def test_open_model_is_checked_against_the_students_choice(check_text, get_labels):
    text = "I used qsec and wt. For wt, b = -5.05, SE = {}, p < .001. R² = .826." + CHECKED
    result = check_text("open", text.format("0.48"))
    assert result.findings == ()
    assert set(result.model.config.predictors) == {"qsec", "wt"}
    assert get_labels("open", text.format("0.84")) == {"wrong_value:slope_se"}
    assert get_labels("fuel", text.format("0.48")) == {"model_not_reported?"}


def test_nothing_is_certain_without_the_assigned_model(get_labels):
    assert get_labels("braking", "By definition R² = 1 - RSS/TSS.") == {"model_not_reported?"}
    assert all(label.endswith("?") for label in get_labels("braking", "Slope = 7.77, R² = .12."))


@given(st.integers(0, 10**6), st.integers(-4, 4), st.integers(3, 5))
def test_true_numbers_pass_and_a_distant_slope_does_not(seed, power, digits):
    random = np.random.default_rng(seed)
    x = random.normal(10, 3, 40)
    y = (random.normal() * x + random.normal(0, 3, 40)) * 10.0**power
    config = validate_config({"data": "none.csv", "response": "yield", "predictor": "rain"})
    key = AnswerKey.from_table(
        build_table_from_frame(pd.DataFrame({"rain": x, "yield": y})), config
    )
    fit = stats.linregress(x, y)

    def list_labels(slope):
        values = (slope, fit.stderr, fit.slope / fit.stderr, fit.pvalue, fit.rvalue**2)
        b, se, t, p, r2 = (f"{value:#.{digits}g}".rstrip(".") for value in values)
        text = f"Slope = {b}, SE = {se}, t(38) = {t}, p = {p}, R² = {r2}." + CHECKED
        return [finding.label for finding in check_prose(text, key).findings]

    assert list_labels(fit.slope) == []
    assert list_labels(fit.slope * 1.7) == ["wrong_value:slope"]


FRAGMENTS = (
    "slope p t F( R² r = < ± ( ) , . 0 1 -3.9 1e400 9e99 0,5 95% CI SE df n y x + ~ speed dist "
    "wt am | \t \n ## ``` Estimate (Intercept) per not cause residuals without manual "
    "to and 3.93 20 predict"
)


@given(
    st.sampled_from(["braking", "gearbox", "odds", "open"]),
    st.lists(st.sampled_from(FRAGMENTS.split(" ")), max_size=60),
    st.sampled_from(["", " "]),
)
def test_arbitrary_text_is_checked_without_error(check_text, assignment, fragments, separator):
    findings = check_text(assignment, separator.join(fragments)).findings
    assert all(f.context.start < f.context.end for f in findings if f.context)


@pytest.mark.parametrize(
    "name",
    ["sparrows", "penguins", "trees_scaling", "dnase_straight", "cars_filtered"],
)
def test_reportgens_own_prose_has_no_finding(name):
    (question,) = load_questions(Path(__file__).parents[2] / f"configs/{name}.yaml")
    keys = question.config.model_dump(exclude_unset=True, exclude={"data"})
    report = reportgen.analyse(pd.read_csv(question.config.data.path), **keys)
    result = check_prose(f"{report.methods_text}\n\n{report.results_text}", question.key)
    assert [finding.label for finding in result.findings if finding.is_certain] == []
    assert sum(number.status == "correct" for number in result.numbers) > 2


@pytest.mark.parametrize("width", range(45, 90, 4))
def test_line_breaks_do_not_change_findings(get_labels, width):
    text = (
        "The line of best fit was distance = −17.58 + 3.93 × speed. Standard error of the slope: "
        "0.62. The fit was good (p < .001), and 65% of the variance was explained. The residuals "
        "showed no pattern, but speed was not a significant predictor."
    )
    assert get_labels("braking", fill(text, width)) == {"wrong_value:slope_se", "wrong_decision?"}


def test_alias_identifies_a_variable(get_labels):
    text = "b = 0.44, SE = 0.06, p < .001, R² = .63. Bigger engines have {} power." + CHECKED
    assert get_labels("aliased", text.format("less")) == {"wrong_direction?"}
    assert get_labels("aliased", text.format("more")) == set()


def test_alias_of_unknown_column_is_rejected():
    keys = {"response": "y", "predictor": "rain", "feedback": {"aliases": {"rian": ["wet"]}}}
    table = build_table_from_frame(pd.DataFrame({"rain": [1, 2, 3, 4], "y": [2, 1, 5, 4]}))
    with pytest.raises(ReportError, match='Did you mean "rain"'):
        AnswerKey.from_table(table, validate_config({"data": "none.csv", **keys}))
