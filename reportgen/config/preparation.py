"""The config sections that prepare the data: `derive`, `scales`, `reshape` and `weights`."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Discriminator, Field, Tag, model_validator

from reportgen.config.section import ConfigSection, NonEmptyStr, OneOrMore
from reportgen.errors import ReportError
from reportgen.expressions.parser import parse_expression

WeightType = Literal["frequency", "precision", "sampling"]
# `reshape` adds a column that identifies the wide rows, under the first of these that is unused.
SUBJECT_COLUMN_NAMES = ("subject", "subject number", "wide row")


def _validate_expression(text: str) -> str:
    try:
        names = parse_expression(text).names
    except ReportError as error:
        raise ValueError(str(error)) from None
    if not names:
        raise ValueError("the expression names no column, so it is the same in every row")
    return text


DerivedExpression = Annotated[NonEmptyStr, AfterValidator(_validate_expression)]


def _find_duplicate(values: Iterable[str]) -> str | None:
    """Return the first of `values` that repeats an earlier one, ignoring letter case."""
    seen = set()
    for value in values:
        if value.casefold() in seen:
            return value
        seen.add(value.casefold())
    return None


class Scale(ConfigSection):
    items: Annotated[OneOrMore[NonEmptyStr], Field(min_length=2)]
    """The columns of the items."""
    reverse: OneOrMore[NonEmptyStr] = ()
    """The items that are scored in reverse. They need `range`."""
    range: Annotated[tuple[float, ...], Field(min_length=2, max_length=2)] | None = None
    """The lowest and highest possible responses. A value outside them is refused."""
    min_items: Annotated[int, Field(ge=1)] | None = None
    """The fewest answered items that give a score. By default, all of them."""
    score: Literal["mean", "sum"] = "mean"
    """A sum with unanswered items is prorated."""
    responses: dict[NonEmptyStr, float] = Field(default_factory=dict)
    """For items that hold text, the number that each response scores."""

    @model_validator(mode="after")
    def _validate_items(self) -> Self:
        if duplicate := _find_duplicate(self.items):
            raise ValueError(f'`items` has "{duplicate}" twice. Keep one')
        item_names = {item.casefold() for item in self.items}
        for item in self.reverse:
            if item.casefold() not in item_names:
                raise ValueError(f'"{item}" is in `reverse` but not in `items`. Add it there too')
        if self.reverse and not self.range:
            raise ValueError(
                "`reverse` needs `range`, the lowest and highest possible responses, such as [1, 5]"
            )
        if self.range and self.range[0] >= self.range[1]:
            raise ValueError("`range` must give the lowest response first, such as [1, 5]")
        if self.required_item_count > len(self.items):
            raise ValueError(
                f"`min_items` is {self.min_items}, but there are only {len(self.items)} items"
            )
        return self

    @property
    def required_item_count(self) -> int:
        return self.min_items or len(self.items)

    @property
    def allows_missing_items(self) -> bool:
        return self.required_item_count < len(self.items)

    @property
    def is_reversed(self) -> list[bool]:
        """For each of `items`, whether it is scored in reverse."""
        reversed_names = {item.casefold() for item in self.reverse}
        return [item.casefold() in reversed_names for item in self.items]


def _convert_list_to_mapping(columns: object) -> object:
    """Normalise a list of columns to a mapping in which each is its own level."""
    return {str(name): name for name in columns} if isinstance(columns, list | tuple) else columns


class Reshape(ConfigSection):
    columns: Annotated[
        dict[NonEmptyStr, OneOrMore[NonEmptyStr]],
        BeforeValidator(_convert_list_to_mapping, json_schema_input_type=list[str] | dict),
    ]
    """Each wide column with its level, in order. A list of levels gives several factors."""
    names_to: Annotated[OneOrMore[NonEmptyStr], Field(min_length=1)]
    """The name of the new column of levels, or a list with one for each factor."""
    values_to: NonEmptyStr
    """The name of the new column of values."""

    @model_validator(mode="after")
    def _validate_levels(self) -> Self:
        if len(self.columns) < 2:
            raise ValueError("`columns` needs at least two columns to stack")
        for column, levels in self.columns.items():
            if len(levels) != len(self.names_to):
                raise ValueError(
                    f'`columns` gives {len(levels)} level(s) for "{column}", but `names_to` has '
                    f"{len(self.names_to)} name(s). Give one level for each name"
                )
        if duplicate := _find_duplicate(map(", ".join, self.columns.values())):
            raise ValueError(f'`columns` gives "{duplicate}" to two columns. Give each its own')
        if duplicate := _find_duplicate((*self.names_to, self.values_to)):
            raise ValueError(f'"{duplicate}" names two of the new columns. Rename one')
        return self


class Weights(ConfigSection):
    column: NonEmptyStr
    """The column of weights."""
    type: WeightType
    """Counts of identical rows, inverse variances, or inverse probabilities of selection."""


def _validate_weights_form(weights: object) -> object:
    if not isinstance(weights, str):
        return weights
    if weights.strip().lower() == "none":
        return "none"
    raise ValueError(
        f"write `weights: {{column: {weights}, type: frequency}}` for counts. The other types are "
        "precision, for inverse variances, and sampling, for survey weights"
    )


def _get_weights_tag(weights: object) -> str:
    return "(none)" if isinstance(weights, str) else "(column)"


WeightsSetting = Annotated[
    Annotated[Weights, Tag("(column)")] | Annotated[Literal["none"], Tag("(none)")],
    Discriminator(_get_weights_tag),
    BeforeValidator(_validate_weights_form),
]


class Preparation(ConfigSection):
    derive: dict[NonEmptyStr, DerivedExpression] = Field(default_factory=dict)
    """New columns by name, each with the expression that computes it."""
    scales: dict[NonEmptyStr, Scale] = Field(default_factory=dict)
    """New columns by name, each the score of a set of questionnaire items."""
    reshape: Reshape | None = None
    """Stacks repeated measures from several columns into one."""
    weights: WeightsSetting | None = None
    """The column that weights the rows, and its type. `none` ignores an SPSS file's weight."""

    def expand_column_names(self, names: Sequence[str]) -> tuple[str, ...]:
        """Return `names`, the columns of `reshape` and `weights`, and all their inputs."""
        inputs_by_name = {
            name.casefold(): parse_expression(text).names for name, text in self.derive.items()
        } | {name.casefold(): list(scale.items) for name, scale in self.scales.items()}
        expanded = [
            *names,
            *(self.reshape.columns if self.reshape else ()),
            *([self.weights.column] if isinstance(self.weights, Weights) else ()),
        ]
        for name in expanded:  # the list grows, until every definition is popped
            expanded.extend(inputs_by_name.pop(name.casefold(), ()))
        return tuple(dict.fromkeys(expanded))

    def get_file_columns(self, names: Sequence[str]) -> tuple[str, ...]:
        """Return the columns of the data file that are needed to prepare the columns `names`."""
        created = [*self.derive, *self.scales]
        if reshape := self.reshape:
            stacked = {name.casefold() for name in reshape.columns}
            new_names = (*reshape.names_to, reshape.values_to, *SUBJECT_COLUMN_NAMES)
            created += [name for name in new_names if name.casefold() not in stacked]
        created_names = {name.casefold() for name in created}
        expanded = self.expand_column_names(names)
        return tuple(name for name in expanded if name.casefold() not in created_names)
