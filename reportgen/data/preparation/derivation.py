"""`derive`: columns computed from an expression."""

from dataclasses import dataclass
from typing import override

import numpy as np

from reportgen.arrays import BoolArray, FloatArray, IndexArray
from reportgen.data.column import Column
from reportgen.data.preparation.columns import ComputedColumn, convert_numbers_to_cells
from reportgen.errors import ReportError, format_list
from reportgen.expressions.autodiff import OPERATIONS
from reportgen.expressions.parser import ExpressionNode, parse_expression

_FAILURE_BY_OPERATION = {
    "/": "divides by zero",
    "log": "takes the logarithm of zero or of a negative number",
    "log10": "takes the logarithm of zero or of a negative number",
    "sqrt": "takes the square root of a negative number",
    "^": "takes a power that is undefined or too large",
}


@dataclass(frozen=True, eq=False, kw_only=True)
class DerivedColumn(ComputedColumn):
    expression: ExpressionNode
    failures: dict[str, BoolArray]
    """The mask of the rows where the expression is undefined, by the description of the cause."""

    def get_input(self, name: str) -> Column:
        """Return the column that `name` refers to in the expression."""
        return self.inputs[self.expression.names.index(name)]

    @override
    def validate_rows(self, rows: IndexArray) -> None:
        for column in self.inputs:
            column.get_numbers(rows)
        for cause, mask in self.failures.items():
            if len(failed_rows := np.unique(rows[mask[rows]])):
                first, *others = (failed_rows + 1).tolist()
                operands = ", ".join(
                    f'"{column.name}" is {column.values.numbers[first - 1]:.10g}'
                    for column in self.inputs
                )
                raise ReportError(
                    f'"{self.name}" {cause} in row {first}, where {operands}.'
                    f"{f' See also row {format_list(others, 5)}.' if others else ''} Correct the "
                    "data or the expression, or leave the rows out with `exclude` or `where`.",
                    ("derive", self.name),
                )


def derive_column(name: str, text: str, inputs: tuple[Column, ...]) -> DerivedColumn:
    """Evaluate the expression `text`, whose names refer to `inputs` in order of first use.

    The result is missing in each row where an input is missing.
    """
    expression = parse_expression(text)
    columns = dict(zip(expression.names, inputs, strict=True))
    is_defined = ~np.any([np.isnan(column.values.numbers) for column in inputs], axis=0)
    failures: dict[str, BoolArray] = {}

    def evaluate_node(node: ExpressionNode) -> FloatArray:
        if not node.operands:
            is_name = node.kind == "name"
            return columns[node.name].values.numbers if is_name else np.array(node.value)
        operation = node.name or node.kind
        result = OPERATIONS[operation][0](*map(evaluate_node, node.operands))
        # Each node is tested, because a later operation can make an infinity finite.
        if (has_failed := is_defined & ~np.isfinite(result)).any():
            cause = _FAILURE_BY_OPERATION.get(operation, "overflows")
            failures[cause] = failures.get(cause, False) | has_failed
            is_defined[has_failed] = False
        return result

    with np.errstate(all="ignore"):
        values = evaluate_node(expression)
    return DerivedColumn(
        name,
        convert_numbers_to_cells(np.where(is_defined, values, np.nan)),
        declared_unit=_infer_unit(expression, columns),
        inputs=inputs,
        expression=expression,
        failures=failures,
    )


def _infer_unit(node: ExpressionNode, columns: dict[str, Column]) -> str | None:
    """Return the unit of a sum or difference of columns that share one. Otherwise return None."""
    if node.kind == "name":
        return columns[node.name].unit
    if node.kind == "-" and all(
        operand.kind == "name" and columns[operand.name].kind == "date" for operand in node.operands
    ):
        return "days"
    if node.kind not in ("+", "-", "negative", "brackets"):
        return None
    units = {_infer_unit(operand, columns) for operand in node.operands}
    return units.pop() if len(units) == 1 else None
