"""The config lines for analyses that textbooks name, and that are not a type of model."""

import re

_WIDE_FILE = (
    " If each occasion has its own column, leave out `subject` and add `reshape: {columns: "
    "{COLUMN_1: before, COLUMN_2: after}, names_to: time, values_to: score}`, with "
    "`response: score` and `predictor: time`."
)
_REPEATED = "`model: {type: repeated_measures, subject: ID_COLUMN}`"
_PAIRED_RANKS = "`model: {type: rank, subject: ID_COLUMN}`"
_ONE_SAMPLE = "`model: {type: one_sample, null_mean: 0}`"

# The first pattern that occurs in the name applies. Names are reduced to letters and digits.
_INSTRUCTIONS = {
    r"signedrank|friedman|^(?=.*wilcox).*(?<!un)(paired|matched)": (
        f"Write {_PAIRED_RANKS}, with `predictor: OCCASION_COLUMN`.{_WIDE_FILE}"
    ),
    r"whitney|ranksum|krusk|dunn(?!et)|^utest|^mwu?$": (
        "Write `model: rank`, with `predictor: GROUP_COLUMN`."
    ),
    r"wilcox|nonparametric": (
        "For separate groups, write `model: rank`, with `predictor: GROUP_COLUMN`. For the same "
        f"subjects measured again, write {_PAIRED_RANKS}."
    ),
    r"mcnemar": (
        "Write `model: {type: contingency, subject: ID_COLUMN}`, with "
        f"`predictor: OCCASION_COLUMN`.{_WIDE_FILE}"
    ),
    r"chi(sq|2|$)|χ|fisher|crosstab": (
        "Write `model: contingency`, with one column of categories as `response` and the other "
        "as `predictor`."
    ),
    r"(one|single|1)sample": (
        f"Write {_ONE_SAMPLE}, with the value to test against in place of 0, and no `predictor`."
    ),
    r"mixed(design|anova|factorial|modelanova)|splitplot|betweenwithin": (
        f"Write {_REPEATED}, with `predictor: [GROUP_COLUMN, OCCASION_COLUMN]`.{_WIDE_FILE}"
    ),
    r"(?<!un)paired|(?<!in)dependent|(?<!un)related|matched|repeated|within|^rm|prepost": (
        f"Write {_REPEATED}, with `predictor: OCCASION_COLUMN`.{_WIDE_FILE}"
    ),
    r"welch|gameshowell": (
        "Write `model: linear`, with `predictor: GROUP_COLUMN` and `standard_errors: welch`."
    ),
    r"dunnet": (
        "Write `model: linear`, with `predictor: GROUP_COLUMN`, `contrasts: {GROUP_COLUMN: "
        "dunnett}` and `variables: {GROUP_COLUMN: {reference: CONTROL_LEVEL}}`."
    ),
    r"^(?!m).*ancova|analysisofcovariance": (
        "Write `model: linear`, with `predictor: GROUP_COLUMN` and `covariates: [COLUMN]`."
    ),
    r"(two|2)way|factorial": (
        "Write `model: linear`, with `predictor: [FACTOR_1, FACTOR_2]` and "
        "`interactions: [[FACTOR_1, FACTOR_2]]`."
    ),
    r"^(?!m).*anova|^aov$|oneway|analysisofvariance|tukey": (
        "Write `model: linear`, with `predictor: GROUP_COLUMN`. If the groups are numbered, add "
        "`variables: {GROUP_COLUMN: {type: categorical}}`. For the same subjects measured again, "
        f"write {_REPEATED}."
    ),
    r"independent|unpaired|unrelated|(two|2)(sample|group)": (
        "Write `model: linear`, with `predictor: GROUP_COLUMN`."
    ),
    r"^t(tests?)?$|student": (
        "For two separate groups, write `model: linear`, with `predictor: GROUP_COLUMN`. For the "
        f"same subjects measured twice, write {_REPEATED}. For one mean against a stated value, "
        f"write {_ONE_SAMPLE}."
    ),
    r"^(?!.*moderat).*(mediat|indirect|sobel)": (
        "Write `model: {type: mediation, mediator: MEDIATOR_COLUMN}`, with one `predictor`."
    ),
    r"moderat|interaction": (
        "Write `model: linear`, with `predictor: [PREDICTOR, MODERATOR]` and "
        "`interactions: [[PREDICTOR, MODERATOR]]`."
    ),
    r"^pearson": "Write `model: correlation`.",
    r"^spearman": "Write `model: {type: correlation, method: spearman}`.",
    r"^kendall": "Write `model: {type: correlation, method: kendall}`.",
    r"^(simple|multiple)?(linear)?regression$|^(ols|lm)$": "Write `model: linear`.",
}


def get_analysis_instructions(name: str) -> str | None:
    """Return the sentences that say how to configure the analysis `name`, if it is a known one."""
    compact_name = re.sub(r"[\W_]", "", name.lower())
    matches = (text for pattern, text in _INSTRUCTIONS.items() if re.search(pattern, compact_name))
    return next(matches, None)
