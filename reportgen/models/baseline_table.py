"""A paper's Table 1: the characteristics of the analysed sample, overall and by group."""

from dataclasses import asdict, dataclass
from typing import ClassVar

import numpy as np

from reportgen.arrays import BoolArray, FloatArray, IndexArray
from reportgen.config.baseline_table import BaselineTableConfig, SummaryKind
from reportgen.data.factors import Factor, Variable, build_factor
from reportgen.data.sample import Sample
from reportgen.data.variables import NumericVariable, build_numeric_variable
from reportgen.errors import ReportError, attach_config_key
from reportgen.stats.reference_contrasts import is_indicator

MAX_GROUP_COUNT, MAX_LEVEL_COUNT = 8, 30
# Beyond this absolute skewness within the groups, the mean and SD describe a column poorly.
MAX_SKEWNESS = 1


@dataclass(frozen=True)
class NumericSummary:
    """A statistic is None if there are too few values for it."""

    n: int
    missing: int
    mean: float | None = None
    sd: float | None = None
    lower_quartile: float | None = None
    median: float | None = None
    upper_quartile: float | None = None

    @classmethod
    def from_values(cls, values: FloatArray) -> NumericSummary:
        """Summarise `values`, in which NaN is missing. The quartiles are R's type 7."""
        present = values[~np.isnan(values)]
        count, missing_count = len(present), len(values) - len(present)
        if not count:
            return cls(count, missing_count)
        sd = float(present.std(ddof=1)) if count > 1 else None
        quartiles = np.quantile(present, [0.25, 0.5, 0.75]).tolist()
        return cls(count, missing_count, float(present.mean()), sd, *quartiles)


@dataclass(frozen=True)
class CategoricalSummary:
    n: int
    missing: int
    counts: dict[str, int]

    @classmethod
    def from_codes(cls, codes: FloatArray, levels: tuple[str, ...]) -> CategoricalSummary:
        """Count each of `levels` in `codes`, in which NaN is missing."""
        present = codes[~np.isnan(codes)].astype(np.intp)
        counts = np.bincount(present, minlength=len(levels)).tolist()
        return cls(len(present), len(codes) - len(present), dict(zip(levels, counts, strict=True)))


@dataclass(frozen=True)
class NumericCharacteristic:
    variable: NumericVariable
    summaries: list[NumericSummary]
    """Of all rows, then of each group."""
    kind: SummaryKind


@dataclass(frozen=True)
class CategoricalCharacteristic:
    variable: Factor
    summaries: list[CategoricalSummary]
    """Of all rows, then of each group."""
    kind: ClassVar[str] = "counts"


type Characteristic = NumericCharacteristic | CategoricalCharacteristic


@dataclass(frozen=True)
class BaselineTable:
    by: Factor | None
    sizes: list[int]
    """The number of all rows, then of those in each group."""
    characteristics: list[Characteristic]
    is_by_subject: bool
    """Whether each subject's repeated rows were reduced to one."""

    @property
    def ungrouped_count(self) -> int:
        """The number of rows in which `by` is missing."""
        return self.sizes[0] - sum(self.sizes[1:]) if self.by else 0

    def serialize_results(self) -> dict[str, object]:
        """Return the `baseline_table` entry of results.json."""
        levels = self.by.levels if self.by else ()
        return {
            "n": self.sizes[0],
            "groups": dict(zip(levels, self.sizes[1:], strict=True)),
            "columns": {
                characteristic.variable.name: {
                    "summary": characteristic.kind,
                    "all": asdict(characteristic.summaries[0]),
                    "groups": {
                        level: asdict(characteristic.summaries[index])
                        for index, level in enumerate(levels, 1)
                    },
                }
                for characteristic in self.characteristics
            },
        }


def build_baseline_table(sample: Sample, config: BaselineTableConfig) -> BaselineTable:
    """Describe the rows of `sample`, unweighted and in the data's units.

    A subject with repeated rows counts once, if every column is constant within subjects.
    """
    variables = {}
    for name, key in config.get_column_keys().items():
        with attach_config_key(*key):
            variables[name] = _build_variable(sample, name, config)
    subject_indices = _find_subject_indices(sample, list(variables.values()))
    is_counted = np.full(sample.n, subject_indices is None)
    if subject_indices is not None:
        is_counted[subject_indices] = True
    by = variables[config.by] if config.by else None
    assert by is None or isinstance(by, Factor)
    group_masks = [is_counted & (by.raw == code) for code in range(len(by.levels))] if by else []
    masks = [is_counted, *group_masks]
    characteristics: list[Characteristic] = []
    for name in dict.fromkeys(config.columns):
        if isinstance(x := variables[name], Factor):
            counts = [CategoricalSummary.from_codes(x.raw[mask], x.levels) for mask in masks]
            characteristics.append(CategoricalCharacteristic(x, counts))
        else:
            summaries = [NumericSummary.from_values(x.raw[mask]) for mask in masks]
            kind = config.summaries.get(name) or _select_summary_kind(x, group_masks or masks)
            characteristics.append(NumericCharacteristic(x, summaries, kind))
    sizes = [int(mask.sum()) for mask in masks]
    return BaselineTable(by, sizes, characteristics, subject_indices is not None)


def _build_variable(sample: Sample, name: str, config: BaselineTableConfig) -> Variable:
    """Return the column `name` at the rows of `sample`, untransformed, with NaN where missing."""
    column, rows = sample.table.get_column(name), sample.rows
    if column is sample.id or column in sample.private_columns:
        raise ReportError(
            f'"{name}" identifies subjects or their groups, which a report does not quote. '
            "Remove it from `baseline_table`."
        )
    if column.missing_mask[rows].all():
        raise ReportError(
            f'"{name}" has no value in the analysed rows. Remove it from `baseline_table`.'
        )
    defaults = {"transform": None, "per": None, "centre": False, "degree": 1}
    options = sample.options.get_for_column(column).model_copy(update=defaults)
    if name != config.by and not options.is_categorical(is_text=column.kind == "text"):
        variable = build_numeric_variable(name, column, options, rows, sample.row_numbers)
        present = NumericVariable(name, name, variable.unit, variable.raw[~np.isnan(variable.raw)])
        if options.type or name in config.summaries or not is_indicator(present):
            return variable
    if name in config.summaries:
        raise ReportError(f'"{name}" holds categories, so remove it from `summaries`.')
    factor = build_factor(name, column, options, rows, rows)
    max_count = MAX_GROUP_COUNT if name == config.by else MAX_LEVEL_COUNT
    if len(factor.levels) > max_count:
        raise ReportError(
            f'"{name}" has {len(factor.levels):,} levels, but `baseline_table` takes at most '
            f"{max_count} here. Choose another column, or merge levels with `levels`."
        )
    return factor


def _find_subject_indices(sample: Sample, variables: list[Variable]) -> IndexArray | None:
    """Return each subject's first row, if subjects repeat and `variables` are constant in each."""
    if subject := sample.extras.get("subject"):
        codes = subject.raw
    elif sample.ids is not None and not sample.ids.isna().any():
        codes = sample.ids.codes.astype(float)
    else:
        return None
    _, first_indices, inverse = np.unique(codes, return_index=True, return_inverse=True)
    is_constant = all(
        np.array_equal(x.raw, x.raw[first_indices][inverse], equal_nan=True) for x in variables
    )
    is_repeated = len(first_indices) < sample.n and sample.weight_type != "frequency"
    return first_indices if is_repeated and is_constant else None


def _select_summary_kind(variable: NumericVariable, masks: list[BoolArray]) -> SummaryKind:
    """Return "median" for dates, and for values that are skewed about their groups' means."""
    groups = [variable.raw[mask & ~np.isnan(variable.raw)] for mask in masks]
    residuals = np.concatenate([[], *(group - group.mean() for group in groups if len(group))])
    variance = float(np.mean(residuals**2)) if len(residuals) else 0
    is_skewed = variance and abs(np.mean(residuals**3)) > MAX_SKEWNESS * variance**1.5
    return "median" if is_skewed or variable.time_scale else "mean"
