"""Numbers as typed, with the precision that their digits imply."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from reportgen.feedback.reading.structure import Span

TOLERANCE = 1.5
"""In units of the last digit: the correctly rounded value, or one unit from it."""
RELATIVE_TOLERANCE = 1e-7
"""Python prints 17 digits, and the last of them differ between correct algorithms."""
_FROM_SCRIPT = str.maketrans("−–⁻⁺⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂₃₄₅₆₇₈₉", "---+01234567890123456789")
_NUMBER = re.compile(
    r"""(?P<sign>(?<![\w)%])[-−–])?(?<![\w.])
    (?P<digits>[1-9]\d{0,2}(?:,\d{3}){1,4}(?:\.\d{1,20}|(?!\d))
      |(?:\d{1,15}[.,]\d{1,20}|\.?\d{1,20})(?!\.\d))
    (?:(?:\*|[ ](?=[eE][-−–]))?[eE](?P<exponent>[-−–+]?\d{1,3})
      # knitr's inline numbers lose their multiplication sign in HTML, as in 2.8510⁻⁴.
      |(?:\s?[×x*·]\s?|(?=10⁻))10\s?(?P<power>[⁻⁺]?[⁰¹²³⁴-⁹]{1,3}|[-−–]\d{1,3}))?(?![\d⁻])
    (?P<percent>\s?(?:%|per\s?cent\b))?""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Number:
    span: Span
    value: float
    resolution: float
    """The place value of the last digit."""
    digits: str
    """The significant digits."""
    is_percent: bool = False
    decimal_comma_value: float | None = None
    """The other reading of a number such as 3,932, whose comma may be a decimal mark."""

    @property
    def is_integer(self) -> bool:
        return self.resolution == 1 and not self.is_percent

    @property
    def proportion(self) -> float:
        return self.value / 100 if self.is_percent else self.value

    @property
    def information_digits(self) -> int:
        """The count of significant digits without trailing zeros, which a listing pads with."""
        return len(self.digits.rstrip("0"))

    def as_plain_number(self) -> Number:
        return replace(self, is_percent=False)

    def matches(self, value: float, tolerance: float = TOLERANCE) -> bool:
        """Return whether `value` is within `tolerance` units of the last digit."""
        # A number of one digit must be rounded or truncated: 0.2 does not stand for 0.06.
        units = tolerance if len(self.digits) > 1 else min(tolerance, 1)
        if abs(self.value - value) < max(units * self.resolution, RELATIVE_TOLERANCE * abs(value)):
            return True
        alternative = self.decimal_comma_value
        return alternative is not None and abs(alternative - value) < units / 1000


def to_ascii_digits(text: str) -> str:
    return text.translate(_FROM_SCRIPT)


def find_numbers(text: str, span: Span) -> Iterator[Number]:
    """Yield the numbers within `span` of `text`."""
    for match in _NUMBER.finditer(text, *span):
        digits = match["digits"]
        exponent = int(to_ascii_digits(match["exponent"] or match["power"] or "0"))
        is_grouped = bool(re.fullmatch(r"[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?", digits))
        mantissa = digits.replace(",", "" if is_grouped else ".")
        value = float(f"{'-' if match['sign'] else ''}{mantissa}e{exponent}")
        resolution = float(f"1e{exponent - len(mantissa.partition('.')[2])}")
        if math.isfinite(value) and math.isfinite(resolution):
            is_ambiguous = is_grouped and digits.count(",") == 1 and "." not in digits
            yield Number(
                Span(*match.span()),
                value,
                resolution,
                mantissa.replace(".", "").lstrip("0"),
                bool(match["percent"]),
                value / 1000 if is_ambiguous else None,
            )
