"""The `contrasts` key: how the levels of a factor are compared."""

from fractions import Fraction
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Discriminator, Field, Tag, WithJsonSchema

from reportgen.config.section import NonEmptyStr

ContrastMethod = Literal["tukey", "dunnett", "bonferroni", "fdr", "unadjusted", "none"]


def _parse_fraction(weight: object) -> object:
    if not (isinstance(weight, str) and "/" in weight):
        return weight
    try:
        return float(Fraction(weight.replace(" ", "")))
    except ValueError, ZeroDivisionError:
        raise ValueError("give a number, or a fraction such as 1/3") from None


def _validate_weights(weights: dict[str, float]) -> dict[str, float]:
    if not (magnitude := sum(map(abs, weights.values()))):
        raise ValueError("give weights to at least two levels, as in {control: -1, drug: 1}")
    if abs(total := sum(weights.values())) > 1e-9 * magnitude:
        raise ValueError(
            f"the weights of a contrast must sum to 0, but these sum to {total:.6g}. "
            "A weight may be a fraction, such as 1/3"
        )
    return weights


def _get_contrasts_tag(contrasts: object) -> str:
    return "(planned)" if isinstance(contrasts, dict) else "(method)"


def _normalise_method(method: object) -> object:
    return method.strip().lower() if isinstance(method, str) else method


Weight = Annotated[
    float, BeforeValidator(_parse_fraction), WithJsonSchema({"type": ["number", "string"]})
]
ContrastWeights = Annotated[
    dict[NonEmptyStr, Weight],
    AfterValidator(_validate_weights),
]
FactorContrasts = Annotated[
    Annotated[ContrastMethod, BeforeValidator(_normalise_method), Tag("(method)")]
    | Annotated[dict[NonEmptyStr, ContrastWeights], Field(min_length=1), Tag("(planned)")],
    Discriminator(_get_contrasts_tag),
]
