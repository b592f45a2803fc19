"""Validation that the data can estimate a model, with errors that name the variable."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import product

import numpy as np

from reportgen.data.factors import Factor, Variable
from reportgen.data.sample import Sample
from reportgen.errors import DataFreeError, ReportError, format_list
from reportgen.stats.design import Design, Term
from reportgen.stats.least_squares import DependentColumnError

MAX_FACTOR_LEVELS, MAX_COEFFICIENTS, MAX_MATRIX_ELEMENTS = 100, 500, 100_000_000


def validate_estimability(sample: Sample, design: Design) -> None:
    """Raise `ReportError` if `design` is too large or cannot be estimated from `sample`."""
    for factor in sample.factors:
        _validate_not_identifier(factor, sample.n)
    if sample.factors and not design.intercept:
        raise ReportError(
            f'a model with the categories of "{sample.factors[0].name}" cannot pass through the '
            "origin. Remove `intercept: false`; the report gives each category's mean anyway.",
            ("intercept",),
        )
    coefficient_count = sum(term.df for term in design.terms) + design.intercept
    if coefficient_count > MAX_COEFFICIENTS or coefficient_count * sample.n > MAX_MATRIX_ELEMENTS:
        raise DataFreeError(
            f"this model has {coefficient_count:,} coefficients on {sample.n:,} rows. "
            f"The limits are {MAX_COEFFICIENTS} coefficients, and {MAX_MATRIX_ELEMENTS:,} for "
            "coefficients times rows. Use fewer predictors, levels or interactions.",
            ("predictor",),
        )
    validate_row_count(sample, coefficient_count + 1)
    for variable in (sample.outcome or sample.response, *sample.predictors):
        validate_not_constant(variable, sample)
    for term in design.interactions:
        _validate_no_empty_cells(term)


def validate_row_count(sample: Sample, min_rows: int) -> None:
    """Raise `ReportError` if `sample` has fewer than `min_rows` rows."""
    if sample.n < min_rows:
        counts = sample.row_counts
        raise DataFreeError(
            f"this model needs at least {min_rows} complete rows, but {sample.table.name} gives "
            f"{sample.n} ({counts['read']} read, {counts['filtered']} filtered, "
            f"{counts['missing']} with missing values). Add rows, or filter less.",
            ("data",),
        )


def validate_not_constant(variable: Variable, sample: Sample) -> None:
    """Raise `ReportError` if `variable` has the same value in every row."""
    raw = variable.raw[~np.isnan(variable.raw)]
    if len(raw) and np.ptp(raw) <= 1e-14 * abs(raw).max():
        value = variable.levels[int(raw[0])] if isinstance(variable, Factor) else f"{raw[0]:g}"
        raise ReportError(
            f'"{variable.name}" has the same value ({value}) in every row used, so no '
            "relationship can be estimated. Check the column and any filter.",
            ("predictor",) if variable in sample.predictors else ("response",),
        )


def _validate_not_identifier(factor: Factor, n: int) -> None:
    level_count = len(factor.levels)
    if level_count > MAX_FACTOR_LEVELS or (level_count > 5 and level_count > 0.8 * n):
        if all(re.search(r"\d:\d\d", level) for level in factor.levels):
            raise ReportError(
                f'"{factor.name}" holds times ({format_list(factor.levels, 3)}), which are read as '
                "text. Add a column that gives them as numbers, such as minutes, and name that.",
                ("predictor",),
            )
        raise ReportError(
            f'"{factor.name}" has {level_count:,} different values in {n:,} rows '
            f"({format_list(factor.levels, 3)}), so it "
            "looks like an identifier rather than a set of "
            f"groups; a predictor can have {MAX_FACTOR_LEVELS} "
            "levels at most, with several rows to "
            "each. To name rows by it use `id`, and to allow for rows that share a value use "
            "`cluster`.",
            ("predictor",),
        )


def _validate_no_empty_cells(term: Term) -> None:
    factors = [variable for variable in term.variables if isinstance(variable, Factor)]
    if len(factors) < 2:
        return
    shape = [len(factor.levels) for factor in factors]
    cells = np.ravel_multi_index([factor.codes for factor in factors], shape)
    counts = np.bincount(cells, minlength=int(np.prod(shape)))
    names = product(*([f'{f.name} "{level}"' for level in f.levels] for f in factors))
    if empty := [" with ".join(name) for name, n in zip(names, counts, strict=True) if not n]:
        raise ReportError(
            f"the interaction {term.key} has empty cells: no row has {format_list(empty, 4)}. "
            "Remove the interaction, or keep only the levels that are fully crossed with `where`.",
            ("interactions",),
        )


@contextmanager
def translate_dependent_column_error(design: Design) -> Iterator[None]:
    """Convert a `DependentColumnError` to a `ReportError` that names the terms of `design`."""
    try:
        yield
    except DependentColumnError as error:
        regressor = design.regressors[error.column]
        terms = (design.regressors[index].term for index in error.sources)
        source_terms = dict.fromkeys(
            f'"{t.key}"' for t in terms if t.variables and t != regressor.term
        )
        if len(regressor.components) > 1:
            cause = "some group has too few different values to estimate it. Remove the interaction"
        elif source_terms:
            sources = format_list(list(source_terms))
            cause = f"it is an exact combination of {sources}. Remove one of them"
        else:
            cause = "the column has too few different values. Lower its `degree`, or remove it"
        message = f'"{regressor.key}" is dependent on the rest of the model: {cause}.'
        raise ReportError(message, ("predictor",)) from None
