"""Gamma regression, for a positive response whose SD is proportional to its mean."""

from reportgen.config.models.base import ModelOptions
from reportgen.config.schema import ReportConfig
from reportgen.data.sample import Sample
from reportgen.models.glm.distributions import Gamma
from reportgen.models.glm.log_link import LogLinkFit, build_log_link_problem
from reportgen.models.glm.responses import get_untransformed_values, validate_rows


def fit_gamma(sample: Sample, config: ReportConfig, options: ModelOptions) -> LogLinkFit:
    y = get_untransformed_values(sample.response, config)
    validate_rows(
        sample,
        sample.response,
        y <= 0,
        "a gamma model needs values above 0",
        "Correct those rows; or for counts use `model: negative_binomial`, which takes zeros.",
        ("response",),
    )
    problem = build_log_link_problem(sample, config)
    fields, statistics = problem.build_fit_fields(
        *problem.maximize(Gamma(y), {}), may_overdisperse=False
    )
    return LogLinkFit(distribution_name="gamma", statistics=statistics, **fields)
