"""`TableStructure`: the scales, repeated measures and repeated identifiers of a table."""

from dataclasses import dataclass

from reportgen.data.parsing.cells import normalize_name
from reportgen.data.starter.groups import RepeatedIdentifier, find_repeated_identifiers
from reportgen.data.starter.repeated_columns import RepeatedMeasure, find_repeated_measures
from reportgen.data.starter.scale_items import ItemSet, find_item_sets
from reportgen.data.table import Column, DataTable

# Parsing every column of a wider table, such as one of spectra or genes, would take too long.
MAX_SEARCHED_COLUMNS = 1_000

type Choice = Column | ItemSet | RepeatedMeasure
"""What a user can name as the response or a predictor."""


@dataclass(frozen=True, eq=False)
class TableStructure:
    table: DataTable
    item_sets: list[ItemSet]
    repeated_measures: list[RepeatedMeasure]
    identifiers: list[RepeatedIdentifier]

    @classmethod
    def from_table(cls, table: DataTable) -> TableStructure:
        columns = table.columns[:MAX_SEARCHED_COLUMNS]
        item_sets = find_item_sets(columns)
        items = {item for x in item_sets if not x.is_ambiguous for item in x.items}
        measures = find_repeated_measures(
            [column for column in columns if column not in items],
            [x.name for x in table.columns] + [x.name for x in item_sets],
        )
        return cls(table, item_sets, measures, find_repeated_identifiers(columns))

    @property
    def choices(self) -> list[Choice]:
        """The columns, then the new columns that a config can create. A listing numbers these."""
        return [*self.table.columns, *self.item_sets, *self.repeated_measures]

    def get_choice(self, name: str) -> Choice:
        """Return the item of `choices` called `name`, or raise `ReportError`."""
        for choice in self.choices[len(self.table.columns) :]:
            if normalize_name(choice.name) == normalize_name(name):
                return choice
        return self.table.get_column(name)

    def get_name(self, choice: Choice) -> str:
        """Return the name by which a config selects `choice`."""
        return self.table.get_unique_name(choice) if isinstance(choice, Column) else choice.name
