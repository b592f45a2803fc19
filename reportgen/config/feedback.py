"""The `feedback` config key, which sets how submissions are graded."""

import re
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from reportgen.config.section import ConfigSection, NonEmptyStr

Points = Annotated[float, Field(ge=0, le=1000)]
# The changes of corrections.csv and the columns of grades.csv, which items stand beside.
RESERVED_ITEM_NAMES = (
    *("dismiss", "accept", "add", "comment", "score"),
    *("id", "name", "out_of", "status", "findings", "suggestions", "page"),
)


class Rubric(ConfigSection):
    model: Points = 3
    """The variables the right way round, on the right rows and the right scale."""
    slope: Points = 3
    """The slope, or the coefficients."""
    uncertainty: Points = 2
    """Its standard error or confidence interval."""
    test: Points = 2
    """The p-value, and any test statistic and degrees of freedom."""
    fit: Points = 2
    """R², and any adjusted R² or r."""
    details: Points = 1
    """Any other number: the sample size, the intercept, the tests of assumptions."""
    assumptions: Points = 3
    """The assumptions checked, on the residuals, and no violation passed over."""
    conclusion: Points = 2
    """Words that agree with the slope's sign and with p."""
    interpretation: Points = 2
    """No more claimed than the design and the intervals allow."""


class CustomItem(ConfigSection):
    points: Points = 0
    """What the item is worth. With none, it is a comment that you can add to any student."""
    label: NonEmptyStr | None = None
    """What students see it called. By default, its name."""
    comment: NonEmptyStr | None = None
    """What a student who does not meet it is told."""


class Feedback(ConfigSection):
    answers: Literal["full", "hints"] = "full"
    """With `hints`, a student's page says where to look but gives no true value."""
    rubric: Rubric = Field(default_factory=Rubric)
    """The points for each item. An item with none is not checked."""
    items: dict[NonEmptyStr, CustomItem] = Field(default_factory=dict)
    """Your own rubric items by name, which you decide for each student."""
    model: Literal["set", "open"] = "set"
    """With `open`, each student chooses the predictors, and is checked against that choice."""
    aliases: dict[NonEmptyStr, tuple[NonEmptyStr, ...]] = Field(default_factory=dict)
    """For a column, the other names that students may call it by."""
    own_file: NonEmptyStr | None = None
    """Each student's data file, with {id} or {name} where its name varies."""
    own_rows: NonEmptyStr | None = None
    """A column of the data that holds each row's student, by id or by name."""
    corrections: NonEmptyStr | None = None
    """Your corrections. By default, corrections.csv in the output directory."""
    roster: NonEmptyStr | None = None
    """The class list, as the platform exports it or with one student on each line."""

    @property
    def points_by_item(self) -> dict[str, float]:
        return dict(self.rubric) | {name: item.points for name, item in self.items.items()}

    @property
    def max_score(self) -> float:
        return round(float(sum(self.points_by_item.values())), 6)

    @property
    def has_individual_data(self) -> bool:
        return bool(self.own_file or self.own_rows)

    @field_validator("items")
    @classmethod
    def _validate_item_names(cls, items: dict[str, CustomItem]) -> dict[str, CustomItem]:
        for name in items:
            if not re.fullmatch(r"[a-z][a-z0-9_]*", name):
                raise ValueError(f'name "{name}" in lower-case letters, digits and underscores')
            if name in (*Rubric.model_fields, *RESERVED_ITEM_NAMES):
                raise ValueError(f'"{name}" already has a meaning, so choose another name')
        return items

    @model_validator(mode="after")
    def _validate_max_score(self) -> Self:
        if not self.max_score:
            raise ValueError("give at least one item some points")
        return self

    @field_validator("own_file")
    @classmethod
    def _validate_placeholder(cls, pattern: str | None) -> str | None:
        if pattern and "{id}" not in pattern and "{name}" not in pattern:
            raise ValueError('put {id} or {name} where the file names differ: "data/{id}.csv"')
        return pattern

    @model_validator(mode="after")
    def _validate_single_source(self) -> Self:
        if self.own_file and self.own_rows:
            raise ValueError("give own_file or own_rows, not both")
        return self
