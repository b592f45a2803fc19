"""Parsing of model formulas and coefficient names. They are matched as text, and never run."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import combinations

from reportgen.feedback.parsing.numbers import to_ascii_digits
from reportgen.feedback.parsing.vocabulary import Vocabulary

MAX_INTERACTION_ORDER = 4
INTERCEPT_NAME = re.compile(r"\(?(?:intercept|constant|const|_cons)\)?", re.IGNORECASE)
_OPERAND = r"(?:[\w.$]{1,60}+(?:\((?:[^()]|\([^()]{0,60}\)){1,80}\))?|`[^`\n]{1,60}`)"
_FORMULA = re.compile(
    rf"(?<![\w.$])({_OPERAND})\s?~\s{{0,20}}({_OPERAND}(?:\s{{0,20}}[-+*:]\s{{0,20}}{_OPERAND}){{0,60}})"
)
_STATA_COMMAND = re.compile(
    r"^(?:\. )?(?:reg|regress|logit|logistic) (\w+) ([\w.# ]+)", re.MULTILINE
)
_CALL = re.compile(r"([\w.]+)\((.*)\)(.*)")
_FACTOR_FUNCTIONS = ("factor", "as.factor", "C")
_TRANSFORMS = {"log": "log", "ln": "log", "log10": "log10", "log1p": "log1p", "sqrt": "sqrt"}


@dataclass(frozen=True)
class Operand:
    """One column as a model uses it."""

    column: str
    transform: str | None = None
    degree: int = 1
    is_categorical: bool = False


type Term = frozenset[Operand]


@dataclass(frozen=True)
class Formula:
    response: Operand
    terms: frozenset[Term]
    has_intercept: bool = True

    @property
    def operands(self) -> list[Operand]:
        return sorted({operand for term in self.terms for operand in term}, key=repr)

    @property
    def term_columns(self) -> frozenset[frozenset[str]]:
        return frozenset(get_columns(term) for term in self.terms)


def get_columns(term: Term) -> frozenset[str]:
    return frozenset(operand.column for operand in term)


def parse_term(name: str, vocabulary: Vocabulary) -> Term | None:
    """Parse a term or coefficient `name`. Return None if it has a name that is not a column."""
    parts = [part for part in re.split(r"\s?[:#✻×]\s?| \* ", name) if part.strip()]
    operands = [_parse_operand(part.strip(), vocabulary) for part in parts]
    resolved = [operand for operand in operands if operand]
    return frozenset(resolved) if resolved and len(resolved) == len(operands) else None


def _parse_operand(text: str, vocabulary: Vocabulary) -> Operand | None:
    function, degree = "", 1
    text = re.sub(r"^np\.|\b[\w.]+\$", "", text)
    if (call := _CALL.fullmatch(text)) and call[1] in (
        *_FACTOR_FUNCTIONS,
        *_TRANSFORMS,
        "I",
        "poly",
    ):
        function, text = call[1], call[2]
    if power := re.fullmatch(r"(.+?)(?:\s?(?:\*\*|\^|,)\s?(\d)|([²³⁴⁵]))(?:,.*)?", text):
        text, degree = power[1], int(to_ascii_digits(power[2] or power[3]))
    stata_prefix = re.match(r"(?:i|\d+)\.(?=\D)|(c\.)", text)
    if not (
        resolved := vocabulary.resolve_identifier(text[stata_prefix.end() if stata_prefix else 0 :])
    ):
        return None
    column, level = resolved
    is_categorical = function in _FACTOR_FUNCTIONS or bool(
        level or (stata_prefix and not stata_prefix[1])
    )
    return Operand(column, _TRANSFORMS.get(function), max(degree, 1), is_categorical)


def find_formulas(
    text: str, vocabulary: Vocabulary, all_columns: Iterable[str]
) -> Iterator[tuple[int, Formula | None]]:
    """Yield the offset of each R, patsy or Stata formula, with None if it has an unknown name."""
    for match in _FORMULA.finditer(text):
        # In prose, a tilde before a number means "approximately".
        if not re.match(r"\.?\d(?!\s?\+)", match[2]):
            yield match.start(), _parse_formula(match[1], match[2], vocabulary, all_columns)
    for match in _STATA_COMMAND.finditer(text):
        right_side = "+".join(match[2].replace("##", "*").split())
        yield match.start(), _parse_formula(match[1], right_side, vocabulary, all_columns)


def _parse_formula(
    left_side: str, right_side: str, vocabulary: Vocabulary, all_columns: Iterable[str]
) -> Formula | None:
    if not (response := _parse_operand(left_side, vocabulary)):
        return None
    terms: set[Term] = set()
    has_intercept = True
    for sign, source in re.findall(r"([-+]?)((?:[^-+()]|\((?:[^()]|\([^()]*\))*\))+)", right_side):
        source = source.strip()
        if source in ("0", "1"):
            has_intercept = (source == "1") != (sign == "-")
            continue
        if source == ".":
            new_terms = {
                frozenset([Operand(name)]) for name in all_columns if name != response.column
            }
        else:
            parsed = [parse_term(part, vocabulary) for part in re.split(r"(?<!\*)\*(?!\*)", source)]
            factors = [term for term in parsed if term]
            if len(factors) < len(parsed) or len(factors) > MAX_INTERACTION_ORDER:
                return None
            new_terms = {
                frozenset().union(*subset)
                for size in range(1, len(factors) + 1)
                for subset in combinations(factors, size)
            }
        terms = terms - new_terms if sign == "-" else terms | new_terms
    return Formula(response, frozenset(terms), has_intercept) if terms else None
