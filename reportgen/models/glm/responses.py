"""Validation of a GLM's response, trials and exposure. Errors name the invalid rows."""

import numpy as np

from reportgen.arrays import BoolArray, FloatArray
from reportgen.config.schema import ReportConfig
from reportgen.data.sample import Sample
from reportgen.data.variables import NumericVariable
from reportgen.errors import ConfigKey, ReportError, format_list

# float64 cannot represent every integer above this.
MAX_COUNT = 2.0**53


def validate_rows(
    sample: Sample,
    variable: NumericVariable,
    is_invalid: BoolArray,
    requirement: str,
    hint: str,
    key: ConfigKey,
) -> None:
    """Raise `ReportError` at config `key`, listing the rows where `is_invalid` is true."""
    if is_invalid.any():
        order = np.argsort(sample.rows[is_invalid])
        pairs = zip(
            variable.raw[is_invalid][order], sample.row_numbers[is_invalid][order], strict=True
        )
        invalid_values = format_list([f"{value:.10g} in row {row}" for value, row in pairs], 5)
        raise ReportError(f'{requirement}, but "{variable.name}" has {invalid_values}. {hint}', key)


def get_untransformed_values(variable: NumericVariable, config: ReportConfig) -> FloatArray:
    if variable.time_scale:
        message = f'"{variable.name}" holds dates. Name a column of counts or amounts instead.'
        raise ReportError(message, ("model",))
    if variable.is_transformed or variable.centre is not None:
        raise ReportError(
            f'a {_format_family_name(config)} model needs "{variable.name}" as it was recorded, '
            "and takes logarithms itself where they are needed. Remove its `transform` and "
            "`centre`.",
            ("variables", variable.name),
        )
    return variable.raw


def get_count_response(sample: Sample, config: ReportConfig, alternative_hint: str) -> FloatArray:
    y = get_untransformed_values(sample.response, config)
    requirement = (
        f"a {_format_family_name(config)} model needs counts, which are whole numbers from 0 up"
    )
    hint = f"Correct those rows; or {alternative_hint}"
    validate_rows(sample, sample.response, ~is_count(y), requirement, hint, ("response",))
    return y


def is_count(values: FloatArray) -> BoolArray:
    return np.asarray((values >= 0) & (values == np.round(values)) & (values < MAX_COUNT))


def get_size_variable(sample: Sample, config: ReportConfig, role: str) -> NumericVariable | None:
    """Return the validated variable for `role` ("trials" or "exposure"), if there is one."""
    if not isinstance(size := sample.extras.get(role), NumericVariable):
        return None
    get_column = sample.table.get_column
    if get_column(size.name) is get_column(sample.response.name):
        message = f'"{size.name}" is both the response and the {role}. Name a different column.'
        raise ReportError(message, ("model", role))
    # The same column may be a predictor too, and be transformed as one.
    if not any(get_column(size.name) is get_column(x.name) for x in sample.predictors):
        get_untransformed_values(size, config)
    must_be_integer = role == "trials"
    is_invalid = (size.raw <= 0) | (must_be_integer & ~is_count(size.raw))
    requirement = f"`{role}` must be {'a whole number ' if must_be_integer else ''}above 0"
    hint = "Correct those rows, or leave them out with `where`."
    validate_rows(sample, size, is_invalid, requirement, hint, ("model", role))
    return size


def _format_family_name(config: ReportConfig) -> str:
    return config.model.type.replace("_", " ").replace("poisson", "Poisson")
