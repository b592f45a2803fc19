"""The `by` key: the levels of a column, and the config of each level's report."""

from dataclasses import dataclass

lazy import numpy as np

from reportgen.batch.datafile import DataFile
from reportgen.config.schema import ReportConfig
from reportgen.errors import ReportError, attach_config_key
lazy from reportgen.data.preparation.columns import RecodedColumn
lazy from reportgen.data.preparation.filtering import select_rows
lazy from reportgen.data.preparation.prepared_table import prepare_table

MAX_LEVELS = 10_000


@dataclass(frozen=True)
class Groups:
    column: str
    label: str
    levels: tuple[str, ...]
    replaced_filters: tuple[str, ...]
    """The keys of `where` that name the same column."""
    ungrouped_row_count: int
    """The number of rows with a missing level."""

    def get_level_config(self, level: str, config: ReportConfig) -> ReportConfig:
        """Return `config` restricted to the rows of `level`."""
        other_filters = {
            name: rule for name, rule in config.where.items() if name not in self.replaced_filters
        }
        return config.model_copy(update={"where": other_filters | {self.column: (level,)}})


def find_groups(config: ReportConfig, by: str, data: DataFile) -> Groups:
    """Return the levels of column `by` in `data` that remain after `where` and `exclude`."""
    table = data.get_table(config.data, config.get_file_columns((*config.analysed_columns, by)))
    table = prepare_table(table, config)
    # Validate the columns here, or the same error would be reported for every level.
    for key, names in (("response", [config.response]), ("predictor", config.predictors)):
        with attach_config_key(key):
            for name in names:
                table.get_column(name)
    rows = select_rows(table, config).rows
    with attach_config_key("by"):
        column = table.get_column(by)

        def is_by_column(name: str) -> bool:
            return name.casefold() == by.casefold() and table.get_column(name) is column

        if any(map(is_by_column, (config.response, *config.all_predictors))):
            raise ReportError(
                f'"{by}" would have one value in each report, so it cannot also be in the model. '
                "Remove it from one or the other."
            )
        cells = column.get_categorical()
        codes, sizes = np.unique(cells.codes[rows][cells.codes[rows] >= 0], return_counts=True)
        _validate_group_sizes(by, sizes.tolist())
        levels = tuple(map(str, cells.categories[codes]))
        # `where` matches numbers and dates by value, which can match more than one level.
        for code, level in zip(codes, levels, strict=True) if column.kind != "text" else ():
            if (column.match_rows(level) != (cells.codes == code)).any():
                raise ReportError(
                    f'the value "{level}" of "{by}" cannot be told from another. Write each '
                    "group in one way, or give the groups names."
                )
        replaced_filters = tuple(filter(is_by_column, config.where))
        if replaced_filters and isinstance(column, RecodedColumn) and column.merged_levels:
            # Each level's report replaces these filters, so they must keep or drop whole levels.
            other_rules = {x: rule for x, rule in config.where.items() if x not in replaced_filters}
            unfiltered = select_rows(table, config.model_copy(update={"where": other_rules})).rows
            if np.isin(cells.codes[unfiltered], codes).sum() > sizes.sum():
                raise ReportError(
                    f'`where` keeps only some of the codes that `levels` merges in "{by}". '
                    "Give `where` the merged names, or give those codes separate names."
                )
        labels = (
            variable.label for name, variable in config.variables.items() if is_by_column(name)
        )
        label = next(labels, None) or column.label
    return Groups(by, label, levels, replaced_filters, len(rows) - int(sizes.sum()))


def _validate_group_sizes(by: str, sizes: list[int]) -> None:
    if not sizes:
        raise ReportError(f'no row has a value for "{by}". Name a column of groups.')
    if len(sizes) > MAX_LEVELS:
        raise ReportError(
            f'"{by}" has {len(sizes):,} levels, over the limit of {MAX_LEVELS:,}. '
            "Name a column of groups, or keep some of them with `where`."
        )
    if max(sizes) < 3:
        raise ReportError(
            f'no level of "{by}" has more than two rows, too few to fit. Name a column of groups.'
        )
