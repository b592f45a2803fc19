"""The `baseline_table` key."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from reportgen.config.section import ConfigSection, NonEmptyStr, OneOrMore
from reportgen.errors import ConfigKey

SummaryKind = Literal["mean", "median"]


class BaselineTableConfig(ConfigSection):
    columns: Annotated[OneOrMore[NonEmptyStr], Field(min_length=1)]
    """The columns to describe, in order. They need not be in the model."""
    by: NonEmptyStr | None = None
    """The column of groups, each of which gets a column of the table."""
    summaries: dict[NonEmptyStr, SummaryKind] = Field(default_factory=dict)
    """By numeric column, `mean` (SD) or `median` [IQR]. By default, the median if it is skewed."""

    @model_validator(mode="after")
    def _validate_summaries(self) -> Self:
        for name in self.summaries:
            if name not in self.columns:
                raise ValueError(f'`summaries` names "{name}", so add it to `columns`')
        return self

    def get_column_keys(self) -> dict[str, ConfigKey]:
        """Return the config key of each column that the table reads, by the column's name."""
        keys: dict[str, ConfigKey] = {self.by: ("baseline_table", "by")} if self.by else {}
        return keys | {
            name: ("baseline_table", "columns", index) for index, name in enumerate(self.columns)
        }
