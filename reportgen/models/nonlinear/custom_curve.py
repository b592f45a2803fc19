"""A user's expression, with its names matched to predictors and parameters."""

import numpy as np

from reportgen.config.models.nonlinear import NonlinearOptions
from reportgen.data.sample import Sample
from reportgen.errors import ReportError, attach_config_key, format_list
from reportgen.expressions.parser import FUNCTIONS, ExpressionNode, parse_expression
from reportgen.models.nonlinear.least_squares import NonlinearProblem, ParameterValues

MAX_PARAMETERS = 20
EXPRESSION_KEY, START_KEY = ("model", "expression"), ("model", "start")


def build_custom_problem(
    sample: Sample, options: NonlinearOptions
) -> tuple[NonlinearProblem, ParameterValues]:
    """Parse and validate `options.expression`; return its problem and starting values."""
    with attach_config_key(*EXPRESSION_KEY):
        tree = parse_expression(str(options.expression))
    columns = resolve_predictor_indices(tree, sample, options.start)
    for name in (name for name in options.start if name not in tree.names):
        message = f'"{name}" has a starting value but is not in the expression. Remove it.'
        raise ReportError(message, (*START_KEY, name))
    if not 1 <= len(options.start) <= MAX_PARAMETERS:
        message = f"the expression needs from 1 to {MAX_PARAMETERS} parameters, each in `start`."
        raise ReportError(message, EXPRESSION_KEY)
    data = {name: sample.numeric_predictors[index].values for name, index in columns.items()}
    problem, start = NonlinearProblem(tree, data, sample.response.values), dict(options.start)
    if (
        rows := np.flatnonzero(
            ~np.isfinite(np.column_stack(problem.evaluate_with_jacobian(start))).all(axis=1)
        )
    ).size:
        raise ReportError(
            "with these starting values the expression cannot be evaluated for row"
            f"{'s' * (rows.size > 1)} "
            f"{format_list(sorted(sample.row_numbers[rows]), 5)}: it overflows, "
            "divides by zero or takes the logarithm, root or power of a negative number. "
            "Change `start`, or exclude those rows.",
            START_KEY,
        )
    return problem, start


def resolve_predictor_indices(
    tree: ExpressionNode, sample: Sample, parameters: ParameterValues
) -> dict[str, int]:
    """Map each name in `tree` that is not in `parameters` to the index of its predictor."""
    names = [variable.name for variable in sample.predictors]
    index_by_name = {name.casefold(): index for index, name in enumerate(names)}
    index_by_name |= {name: index for index, name in enumerate(names)} | (
        {} if names[1:] else {"x": 0}
    )
    columns = {}
    for name in tree.names:
        if name in parameters and name not in names:
            continue
        if name in parameters:
            message = f'"{name}" is both a predictor and a parameter. Rename the parameter.'
            raise ReportError(message, (*START_KEY, name))
        if (index := index_by_name.get(name, index_by_name.get(name.casefold()))) is None:
            advice = {"e": "For powers of e, write exp(...)"}.get(name) or (
                f"Write {name}(...)"
                if name in FUNCTIONS
                else f"If it is a parameter, give it a rough value, as in `start: {{{name}: 1}}`; "
                f"the predictors are {format_list(names if names[1:] else [f'{names[0]} (or x)'])}"
            )
            raise ReportError(
                f'the expression has the unknown name "{name}". {advice}.', EXPRESSION_KEY
            )
        columns[name] = index
    for name in (name for index, name in enumerate(names) if index not in columns.values()):
        message = f'the expression does not use the predictor "{name}". Add it, or remove it.'
        raise ReportError(message, EXPRESSION_KEY)
    return columns
