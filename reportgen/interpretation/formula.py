"""Flatten an expression tree into a sequence of symbols for typesetting."""

from collections.abc import Iterator
from dataclasses import dataclass

from reportgen.expressions.parser import ExpressionNode


@dataclass(frozen=True)
class Symbol:
    kind: str
    """name, number, function, sign (between two terms), bracket, negative or power."""
    text: str = ""
    value: float = 0
    superscript: tuple[Symbol, ...] = ()


def iter_symbols(node: ExpressionNode, is_superscript: bool = False) -> Iterator[Symbol]:
    """Yield the symbols of `node` in reading order.

    If `is_superscript`, a power keeps its ^, because not every format can nest superscripts.
    """
    match node.kind, node.operands:
        case "name" | "number", _:
            yield Symbol(node.kind, node.name, node.value)
        case "negative", (operand,):
            yield Symbol("negative")
            yield from iter_symbols(operand, is_superscript)
        case "call" | "brackets", (operand,):
            yield Symbol("function", node.name)
            yield Symbol("bracket", "(")
            yield from iter_symbols(operand, is_superscript)
            yield Symbol("bracket", ")")
        case "^", (base, power) if not is_superscript:
            yield from iter_symbols(base)
            operand = power.operands[0] if power.kind == "brackets" else power
            yield Symbol("power", superscript=tuple(iter_symbols(operand, is_superscript=True)))
        case operator, (left, right):
            yield from iter_symbols(left, is_superscript)
            yield Symbol("sign", operator)
            yield from iter_symbols(right, is_superscript)
