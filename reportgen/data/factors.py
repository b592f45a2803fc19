"""`Factor`: a categorical variable of a model."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from reportgen.arrays import FloatArray, IndexArray
from reportgen.config.contrasts import ContrastMethod
from reportgen.config.schema import VariableConfig
from reportgen.data.table import Column
from reportgen.data.variables import NumericVariable
from reportgen.errors import ReportError, attach_config_key, format_list


@dataclass(frozen=True)
class ContrastPlan:
    """How the config asks for a factor's levels to be compared, in place of Tukey's method."""

    method: ContrastMethod | Literal["planned"]
    weights: frozendict[str, tuple[float, ...]] = frozendict()
    """The weight of each level, by the name of the planned contrast."""


@dataclass(frozen=True, eq=False)
class Factor:
    name: str
    label: str
    raw: FloatArray
    """Each row's index in `levels`."""
    levels: tuple[str, ...]
    """The level names. The first is the reference level."""
    dropped_levels: tuple[str, ...] = ()
    """The levels whose rows were all dropped for missing values."""
    contrast_plan: ContrastPlan | None = None
    is_categorical: ClassVar[bool] = True
    is_transformed: ClassVar[bool] = False
    unit: ClassVar[None] = None
    time_scale: ClassVar[None] = None

    @property
    def values(self) -> FloatArray:
        return self.raw

    @property
    def codes(self) -> IndexArray:
        return self.raw.astype(np.intp)

    @property
    def level_counts(self) -> IndexArray:
        return np.bincount(self.codes, minlength=len(self.levels))

    def encode(self, raw: FloatArray) -> FloatArray:
        return raw

    def parse_config_value(self, column: Column, text: str) -> float:
        """Return the index in `levels` of the level that the config value `text` names."""
        if (level := _resolve_level(column, text)) not in self.levels:
            raise ReportError(
                f'no row used in the analysis has "{text}" for "{self.name}". '
                f"Choose from {format_list(self.levels)}."
            )
        return self.levels.index(level)

    def to_numeric(self) -> NumericVariable:
        return NumericVariable(self.name, self.label, None, self.raw)


Variable = NumericVariable | Factor


def build_factor(
    name: str, column: Column, options: VariableConfig, rows: IndexArray, selected_rows: IndexArray
) -> Factor:
    """Build the factor of `column` at the indices `rows`.

    `selected_rows` are the row indices before the rows with missing values were dropped.
    """
    if options.transform or options.per or options.centre or options.degree > 1:
        raise ReportError(
            f'"{name}" holds categories, and takes no `transform`, `per`, `centre` or `degree`.',
            ("variables", name),
        )
    categories = column.get_categorical()
    level_names: list[str] = list(categories.categories)
    configured_levels = [*filter(None, [options.reference]), *options.levels]
    with attach_config_key("variables", name):
        leading_codes = [
            level_names.index(_resolve_level(column, level)) for level in configured_levels
        ]
    order = np.array(list(dict.fromkeys([*leading_codes, *range(len(level_names))])), dtype=np.intp)
    is_used = np.isin(order, categories.codes[rows])
    is_selected = np.isin(order, categories.codes[selected_rows])
    level_indices = np.full(
        len(level_names) + 1, np.nan
    )  # a missing cell's code of -1 indexes the last NaN
    level_indices[order[is_used]] = np.arange(is_used.sum())
    variable = Factor(
        name,
        options.label or column.label,
        level_indices[categories.codes[rows]],
        tuple(level_names[code] for code in order[is_used]),
        tuple(level_names[code] for code in order[is_selected & ~is_used]),
    )
    if options.reference:
        with attach_config_key("variables", name, "reference"):
            variable.parse_config_value(column, options.reference)
    return variable


def rank_levels(factor: Factor, column: Column, options: VariableConfig) -> NumericVariable:
    """Return each row's 1-based position in `options.levels`, which must list every level."""
    positions = {_resolve_level(column, level): i for i, level in enumerate(options.levels, 1)}
    if unlisted := [level for level in factor.levels if level not in positions]:
        raise ReportError(
            f"`levels` does not say where {format_list(unlisted)} comes in the order of "
            f'"{factor.name}". Add it, or leave those rows out with `where`.',
            ("variables", factor.name, "levels"),
        )
    ranks = np.array([*map(positions.__getitem__, factor.levels), np.nan])
    raw = ranks[np.nan_to_num(factor.raw, nan=-1).astype(np.intp)]
    return NumericVariable(factor.name, factor.label, None, raw)


def _resolve_level(column: Column, text: str) -> str:
    """Return the level of `column` that the config value `text` matches."""
    return str(column.get_categorical()[int(column.match_rows(text).argmax())])
