"""Forward-mode automatic differentiation of an expression tree."""

from collections.abc import Callable, Collection, Mapping

import numpy as np

from reportgen.arrays import FloatArray
from reportgen.expressions.parser import ExpressionNode

PartialDerivatives = dict[str, FloatArray]
Operation = tuple[Callable[..., FloatArray], *tuple[Callable[..., FloatArray | float], ...]]

# Each entry is the operation, then its partial derivative with respect to each operand, as a
# function of the result `v` and the operands.
OPERATIONS: dict[str, Operation] = {
    "brackets": (np.positive, lambda v, a: 1),
    "negative": (np.negative, lambda v, a: -1),
    "+": (np.add, lambda v, a, b: 1, lambda v, a, b: 1),
    "-": (np.subtract, lambda v, a, b: 1, lambda v, a, b: -1),
    "*": (np.multiply, lambda v, a, b: b, lambda v, a, b: a),
    "/": (np.divide, lambda v, a, b: 1 / b, lambda v, a, b: -v / b),
    "^": (
        np.power,
        lambda v, a, b: b * a ** (b - 1),
        lambda v, a, b: _multiply_absorbing_zero(v, np.log(a)),
    ),
    "exp": (np.exp, lambda v, a: v),
    "log": (np.log, lambda v, a: 1 / a),
    "log10": (np.log10, lambda v, a: 1 / (a * np.log(10))),
    "sqrt": (np.sqrt, lambda v, a: 0.5 / v),
    "abs": (np.abs, lambda v, a: np.sign(a)),
    "sin": (np.sin, lambda v, a: np.cos(a)),
    "cos": (np.cos, lambda v, a: -np.sin(a)),
    "tan": (np.tan, lambda v, a: 1 + v**2),
    "atan": (np.arctan, lambda v, a: 1 / (1 + a**2)),
}


def evaluate_expression(
    tree: ExpressionNode,
    values: Mapping[str, FloatArray | float],
    parameter_names: Collection[str] = (),
) -> tuple[FloatArray, PartialDerivatives]:
    """Return the value of `tree` at `values` and its derivatives by `parameter_names`.

    The value is NaN where the expression is undefined.
    """

    def evaluate_node(node: ExpressionNode) -> tuple[FloatArray, PartialDerivatives]:
        if not node.operands:
            value = values[node.name] if node.kind == "name" else node.value
            is_parameter = node.kind == "name" and node.name in parameter_names
            return np.asarray(value, dtype=float), {node.name: np.ones(())} if is_parameter else {}
        operation, *derivatives = OPERATIONS[node.name or node.kind]
        operands, operand_partials = zip(*map(evaluate_node, node.operands), strict=True)
        result = operation(*operands)
        partials: PartialDerivatives = {}
        for derivative, inner_partials in zip(derivatives, operand_partials, strict=True):
            outer = derivative(result, *operands) if inner_partials else 0
            for name, partial in inner_partials.items():
                partials[name] = partials.get(name, 0) + _multiply_absorbing_zero(outer, partial)
        return result, partials

    with np.errstate(all="ignore"):
        return evaluate_node(tree)


def _multiply_absorbing_zero(a: FloatArray | float, b: FloatArray) -> FloatArray:
    """Return `a * b`, with 0 × inf and 0 × NaN equal to 0.

    That is the limit at a dose of zero, or far along an asymptote.
    """
    product = np.asarray(a * b)
    return np.where((a == 0) | (b == 0), 0, product) if np.isnan(product).any() else product
