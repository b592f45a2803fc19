"""`NumericVariable`: a numeric variable of a model, with its label, unit and transform."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar

import numpy as np

from reportgen.arrays import FloatArray, IndexArray
from reportgen.config.schema import VariableConfig
from reportgen.data.table import Column
from reportgen.data.transforms import IDENTITY, TRANSFORMS, Transform
from reportgen.errors import ReportError, attach_config_key, format_list, suggest_choice

DAYS_PER_UNIT = {
    "second": 1 / 86_400,
    "minute": 1 / 1_440,
    "hour": 1 / 24,
    "day": 1,
    "week": 7,
    "month": 365.25 / 12,
    "year": 365.25,
}


@dataclass(frozen=True)
class TimeScale:
    """Converts between dates and the time elapsed since `origin`, the earliest date."""

    origin: float
    days_in_unit: float
    has_time_of_day: bool
    """Whether the data have times of day."""

    def convert_days(self, days: FloatArray) -> FloatArray:
        """Convert `days` since 1970-01-01 to time units since `origin`."""
        return (days - self.origin) / self.days_in_unit

    def format_date(self, elapsed: float) -> str:
        """Return the ISO date that is `elapsed` time units after `origin`."""
        days = self.origin + elapsed * self.days_in_unit
        seconds = round(days * 86_400) if self.has_time_of_day else round(days) * 86_400
        text = str(np.datetime64(seconds, "s")).replace("T", " ")
        return text.removesuffix(" 00:00:00")


@dataclass(frozen=True, eq=False)
class NumericVariable:
    name: str
    label: str
    unit: str | None
    raw: FloatArray
    """The untransformed values, in the data's units."""
    transform: Transform = IDENTITY
    per: float | None = None
    time_scale: TimeScale | None = None
    centre: float | None = None
    """The value subtracted after the transform."""
    degree: int = 1
    is_categorical: ClassVar[bool] = False

    @cached_property
    def values(self) -> FloatArray:
        """The values on the model's scale."""
        return self.encode(self.raw)

    @cached_property
    def raw_sd(self) -> float:
        """The standard deviation of `raw`, with ddof=0."""
        return float(np.nanstd(self.raw))

    def encode(self, raw: FloatArray) -> FloatArray:
        """Transform and centre `raw`, from the data's units to the model's scale."""
        scaled = self.transform.forward(raw)
        return scaled if self.centre is None else scaled - self.centre

    def decode(self, values: FloatArray) -> FloatArray:
        """Back-transform `values` from the model's scale to the data's units."""
        with np.errstate(over="ignore", divide="ignore"):
            return self.transform.backward(values + (self.centre or 0))

    def parse_config_value(self, column: Column, text: str) -> float:
        """Parse the config value `text` to the scale of `raw`."""
        raw = np.array([column.parse_config_value(text)])
        raw = self.time_scale.convert_days(raw) if self.time_scale else raw
        if self.transform.get_invalid_mask(raw).any():
            raise ReportError(
                f'"{self.name}" has the {self.transform.name} transform, which needs a value '
                f"{self.transform.domain}, not {text}."
            )
        return float(raw[0])

    @property
    def is_transformed(self) -> bool:
        return self.transform.name != IDENTITY.name


def build_numeric_variable(
    name: str, column: Column, options: VariableConfig, rows: IndexArray, row_numbers: IndexArray
) -> NumericVariable:
    """Build the numeric variable of `column` at the indices `rows`, the file's `row_numbers`."""
    raw = column.get_numbers(rows)
    time_scale = None
    unit = column.unit if options.unit is None else options.unit or None
    if column.kind == "date":
        with attach_config_key("variables", name, "unit"):
            unit, time_scale = _build_time_scale(options.unit or "days", raw)
        raw = time_scale.convert_days(raw)
    transform = TRANSFORMS[options.transform] if options.transform else IDENTITY
    if (out_of_domain := transform.get_invalid_mask(raw)).any():
        invalid_values = [
            f"{value:g} in row {row}"
            for value, row in zip(raw[out_of_domain], row_numbers[out_of_domain], strict=True)
        ]
        is_minimum_zero = raw.min() == 0
        raise ReportError(
            f'the {transform.name} transform needs values {transform.domain}, but "{name}" has '
            f"{format_list(invalid_values, 5)}. Correct or exclude those rows, "
            "or choose another transform"
            f"{' (log1p and sqrt take zeros)' if is_minimum_zero else ''}.",
            ("variables", name, "transform"),
        )
    label = options.label or column.label
    variable = NumericVariable(
        name, label, unit, raw, transform, options.per, time_scale, degree=options.degree
    )
    if options.centre:
        return replace(variable, centre=float(np.nanmean(variable.values)))
    return variable


def _build_time_scale(unit: str, days: FloatArray) -> tuple[str, TimeScale]:
    """Return the plural name of the time `unit`, and the time scale of `days` in that unit."""
    singular = unit.casefold().removesuffix("s")
    if singular not in DAYS_PER_UNIT:
        choices = suggest_choice(unit, [f"{name}s" for name in DAYS_PER_UNIT])
        raise ReportError(f'dates cannot be counted in "{unit}". {choices}')
    has_time_of_day = bool((days % 1 > 0).any())
    return f"{singular}s", TimeScale(
        float(np.nanmin(days)), DAYS_PER_UNIT[singular], has_time_of_day
    )
