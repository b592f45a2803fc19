"""Reports with several models and pasted output. The true values are R's, for its own data sets."""

import pytest
from scipy import stats

from reportgen.feedback.parsing.numbers import find_numbers
from reportgen.feedback.reading.structure import Span

CHECKED = "\n\nThe residuals were examined."
FUEL = "# Weight\n\nSlope = -5.34, SE = 0.56, p < .001, R² = .75." + CHECKED
GEARBOX = "The slope is 7.24, SE = 1.76, p = .0003." + CHECKED
# The column `power` is not in the data, so only this output can explain its numbers.
SECOND_MODEL = """

# Power

```
Call:
lm(formula = mpg ~ wt + power, data = cars)

Coefficients:
            Estimate Std. Error t value Pr(>|t|)
(Intercept) 37.22727    1.59879  23.285  < 2e-16 ***
wt          -3.87783    0.63273  -6.129 1.12e-06 ***
power       -0.03177    0.00903  -3.519  0.00145 **

Residual standard error: 2.593 on 29 degrees of freedom
Multiple R-squared:  0.8268,	Adjusted R-squared:  0.8148
```

"""
# Welch's test of len by supp, with the last digits that another algorithm might give.
WELCH_T, WELCH_P = "1.9152682686952799", "0.06063450788093499"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("4.2 e-07", [4.2e-7]),
        ("1.29410⁻¹⁰", [1.294e-10]),
        ("3 × 10⁻⁴", [3e-4]),
        ("exercise 4.2.13", []),
        ("0.0.031", []),
        ("5 e 3", [5, 3]),
    ],
)
def test_number_notation(text, expected):
    assert [number.value for number in find_numbers(text, Span(0, len(text)))] == expected


def test_full_precision_number_may_differ_in_its_last_digits():
    (number,) = find_numbers(WELCH_P, Span(0, len(WELCH_P)))
    assert number.matches(2 * stats.t.sf(1.915268269, 55.30943268))
    assert not number.matches(0.060635)


@pytest.mark.parametrize(
    "output",
    [
        f"Ttest_indResult(statistic={WELCH_T}, pvalue={WELCH_P})",
        f"TtestResult(statistic=np.float64({WELCH_T}), pvalue=np.float64({WELCH_P}))",
        f"t_statistic: {WELCH_T}, p_value: {WELCH_P}",
        " & Lower & Upper & P.Value \\\\\n1 & -0.17 & 7.57 & 0.06 \\\\",
    ],
)
def test_printed_test_reports_the_model(get_labels, output):
    assert "model_not_reported?" not in get_labels("juice", f"```\n{output}\n```")


def test_printed_test_of_something_else_does_not_report_the_model(get_labels):
    output = "LeveneResult(statistic=1.2135720656945064, pvalue=0.2751764616144053)"
    assert "model_not_reported?" in get_labels("juice", f"```\n{output}\n```")


def test_two_digits_of_an_alternative_interval_do_not_report_the_model(get_labels):
    # The lower limit of the 99% interval is 2.39.
    assert "model_not_reported?" in get_labels("gearbox", "The 95% CI was 2.4 to 5.1.")


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("mpg = 37.23 - 3.88(wt) - 0.032(power)", set()),
        ("mpg = 37.23 -3.88(wt) -0.032(power)", set()),
        ("mpg = 37.23 -3.88(wt) -0.32(power)", {"wrong_value:slope?"}),
        ("mpg = 37.23 - 5.34(wt) - 0.032(power)", {"wrong_value:slope?"}),
        ("mpg = 31.5 - 3.88(wt) - 0.032(power)", {"wrong_value:intercept?"}),
        ("mpg = 37.29 - 5.34(wt)", set()),
        ("R² = .83.", set()),
        ("R² = .75.", set()),
        ("R² = .38.", {"wrong_value:r2?"}),
        ("R² = .81.", {"wrong_value:r2?"}),
        ("Adjusted for its size, R² = .81.", set()),
        ("On the test set, R² = .38.", set()),
    ],
)
def test_other_model_is_checked_against_its_output(get_labels, sentence, expected):
    assert get_labels("fuel", FUEL + SECOND_MODEL + sentence) == expected


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("The p-value of model 2 is 1.3e-10, so we reject the null.", set()),
        ("R² and adjusted R² were .75 and .74.", set()),
        ("Higher weights have a negative effect on mpg per unit.", set()),
        ("The two p-values are 8.2e-19 and 1.3e-10.", set()),
        ("The two p-values are 8.2e-19 and 1.3e-11.", {"wrong_value:p?"}),
    ],
)
def test_sentence_about_the_assigned_model(get_labels, sentence, expected):
    assert get_labels("fuel", f"{FUEL}\n\n{sentence}") == expected


@pytest.mark.parametrize(
    ("sentence", "is_wrong"),
    [
        ("As p < 0.05, we fail to reject the null hypothesis.", True),
        ("Because the p-value is above alpha, we reject the null.", True),
        ("As p < 0.05, we reject the null hypothesis.", False),
        ("As p < 0.05, we cannot reject the null, so the effect is significant.", True),
        ("As p < 0.05, we reject the null of no significant effect.", False),
        ("If p < 0.05, we fail to reject the null hypothesis.", False),
    ],
)
def test_decision_is_checked_against_the_stated_comparison(get_labels, sentence, is_wrong):
    assert ("wrong_decision?" in get_labels("two", sentence)) == is_wrong


@pytest.mark.parametrize(("first", "second"), [("manual", "automatic"), ("automatic", "manual")])
def test_subject_of_a_comparison_is_the_group_before_the_contrast(get_labels, first, second):
    sentence = f"Testing automatic against manual, {first} cars have higher mpg than {second} ones."
    labels = get_labels("gearbox", f"{GEARBOX}\n\n{sentence}")
    assert ("wrong_direction?" in labels) == (first == "automatic")


def test_repeated_wrong_number_is_reported_once(check_text):
    sentence = "The slope is -5.37, that is, slope = -5.37 (SE = 0.56, p < .001, R² = .75)."
    (finding,) = check_text("fuel", sentence + CHECKED).findings
    assert [number.claim.number.value for number in finding.numbers] == [-5.37]


def test_mistake_in_one_question_is_not_suggested_in_another(check_text):
    text = f"{FUEL}\n\n# Second question\n\n{GEARBOX} With p = .0003, we cannot reject the null."
    for assignment, sibling in (("fuel", "gearbox"), ("gearbox", "fuel")):
        codes = {finding.code for finding in check_text(assignment, text, [sibling]).findings}
        assert ("wrong_decision" in codes) == (assignment == "gearbox")
