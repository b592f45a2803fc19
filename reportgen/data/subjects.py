"""`SubjectLayout`: a sample's responses, with a row for each subject and a column for each cell."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import prod

import numpy as np

from reportgen.arrays import FloatArray, IndexArray
from reportgen.data.factors import Factor
from reportgen.data.sample import Sample
from reportgen.data.table import Column
from reportgen.errors import DataFreeError, format_list

MIN_SUBJECTS = 2


@dataclass(frozen=True, eq=False)
class SubjectLayout:
    sample: Sample
    """The rows of the subjects that have a value in every cell."""
    within: tuple[Factor, ...]
    """The factors that vary within a subject. A cell is a combination of their levels."""
    between: tuple[Factor, ...]
    """The other factors. A group is a combination of their levels."""
    subject_codes: IndexArray
    """For each row of `sample`, its row in `values`."""
    incomplete_count: int = 0
    """The number of selected subjects that were dropped for lacking a cell."""

    @cached_property
    def first_indices(self) -> IndexArray:
        """The index in `sample` of each subject's first row."""
        return np.unique(self.subject_codes, return_index=True)[1]

    @property
    def subject_count(self) -> int:
        return len(self.first_indices)

    @cached_property
    def cell_codes(self) -> IndexArray:
        """For each row of `sample`, its column in `values`."""
        return compute_cell_codes(self.within, self.sample.n)

    @cached_property
    def group_codes(self) -> IndexArray:
        """The group of each subject."""
        return compute_cell_codes(self.between, self.sample.n)[self.first_indices]

    @cached_property
    def values(self) -> FloatArray:
        """The response on the model's scale, by subject and cell."""
        return self.pivot_values(self.sample.response.values)

    @property
    def has_replicates(self) -> bool:
        """Whether any value is the mean of several rows."""
        return self.values.size < self.sample.n

    def pivot_values(self, values: FloatArray) -> FloatArray:
        """Return the mean of `values`, which has one item for each row, by subject and cell."""
        cell_count = count_cells(self.within)
        indices = self.subject_codes * cell_count + self.cell_codes
        return (np.bincount(indices, values) / np.bincount(indices)).reshape(-1, cell_count)

    def drop_subject(self, index: int) -> Sample:
        """Return `sample` without the subject in row `index` of `values`."""
        return self.sample.drop_rows(np.flatnonzero(self.subject_codes == index))


def count_cells(factors: Sequence[Factor]) -> int:
    return prod(len(factor.levels) for factor in factors)


def compute_cell_codes(factors: Sequence[Factor], row_count: int) -> IndexArray:
    """Return each row's combination of the levels of `factors`, the last varying fastest."""
    codes = np.zeros(row_count, dtype=np.intp)
    for factor in factors:
        codes = codes * len(factor.levels) + factor.codes
    return codes


def attach_subject(sample: Sample, column: Column) -> Sample:
    """Return `sample` with `column` as `extras["subject"]`, less the rows where that is empty."""
    codes = np.asarray(column.get_categorical().codes)[sample.rows]
    sample = sample.drop_rows(np.flatnonzero(codes < 0))
    _, first_indices, codes = np.unique(codes[codes >= 0], return_index=True, return_inverse=True)
    pseudonyms = tuple(f"at row {number}" for number in sample.row_numbers[first_indices].tolist())
    subject = Factor(column.name, sample.options.get_label(column), codes * 1.0, pseudonyms)
    return replace(sample, extras=sample.extras | {"subject": subject})


def build_subject_layout(sample: Sample) -> SubjectLayout:
    """Arrange `sample` by `extras["subject"]`, which defaults to the row before `reshape`, or `id`.

    Subjects that lack a cell are dropped.
    """
    if "subject" not in sample.extras:
        if not (column := sample.table.subject or sample.id):
            raise DataFreeError(
                "the model needs to know which rows belong to one subject. Name that column as "
                "`subject` under `model`. If each occasion has its own column, use `reshape`.",
                ("model",),
            )
        sample = attach_subject(sample, column)
    subject = sample.extras["subject"]
    _, first_indices, codes = np.unique(subject.raw, return_index=True, return_inverse=True)
    varying_counts = {
        factor.name: len(np.unique(codes[factor.raw != factor.raw[first_indices][codes]]))
        for factor in sample.factors
    }
    within = [factor for factor in sample.factors if varying_counts[factor.name]]
    is_complete = np.zeros(len(first_indices), dtype=bool)
    if (cell_count := count_cells(within)) <= sample.n:
        filled = np.unique(codes * cell_count + compute_cell_codes(within, sample.n))
        is_complete = np.bincount(filled // cell_count) == cell_count
    if (complete_count := int(is_complete.sum())) < MIN_SUBJECTS:
        raise _create_incomplete_error(within, varying_counts, complete_count, len(is_complete))
    sample = sample.drop_rows(np.flatnonzero(~is_complete[codes]))
    selected = sample.table.get_column(subject.name).get_categorical().codes[sample.selection.rows]
    return SubjectLayout(
        sample,
        tuple(factor for factor in sample.factors if varying_counts[factor.name]),
        tuple(factor for factor in sample.factors if not varying_counts[factor.name]),
        (np.cumsum(is_complete) - 1)[codes[is_complete[codes]]],
        len(np.unique(selected[selected >= 0])) - complete_count,
    )


def _create_incomplete_error(
    within: Sequence[Factor], varying_counts: dict[str, int], complete_count: int, total: int
) -> DataFreeError:
    if total < MIN_SUBJECTS:
        return DataFreeError(
            f"the model needs at least {MIN_SUBJECTS} subjects, but has {total}. Check the column "
            "that identifies them.",
            ("model",),
        )
    rarest = min(within, key=lambda factor: varying_counts[factor.name]).name
    hint = (
        f'"{rarest}" varies within only {varying_counts[rarest]:,} of them. If it should be '
        "constant for a subject, correct it, and give different subjects different identifiers."
        if varying_counts[rarest] < total / 2
        else "For incomplete data or a numeric predictor, use `model: {type: mixed, group: "
        "ID_COLUMN}`. If the identifiers restart in each group, make them unique."
    )
    names = format_list([f'"{factor.name}"' for factor in within])
    return DataFreeError(
        f"{complete_count} of the {total:,} subjects have a value at all {count_cells(within):,} "
        f"{'combinations' if within[1:] else 'levels'} of {names}, and the model needs at least "
        f"{MIN_SUBJECTS}. {hint}",
        ("predictor",),
    )
