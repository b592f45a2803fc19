"""The answer key of a student who has individual data."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from reportgen.arrays import BoolArray
from reportgen.batch.publish import list_published_files, sanitize_directory_name
from reportgen.config.schema import ReportConfig
from reportgen.config.source import Source
from reportgen.data.read import read_table
from reportgen.data.table import subset_columns
from reportgen.errors import ReportError
from reportgen.feedback.answers.key import AnswerKey
from reportgen.feedback.records import SubmissionRecord


def get_student_key(
    submission: SubmissionRecord, common_key: AnswerKey, config_directory: Path
) -> AnswerKey:
    """Return the key for the data of `submission`, or raise `ReportError` if they are missing."""
    config = common_key.config
    if pattern := config.feedback.own_file:
        # A name from a student's file must not escape the data directory.
        for placeholder, value in (
            ("{id}", submission.id),
            ("{name}", submission.name or submission.id),
        ):
            pattern = pattern.replace(placeholder, sanitize_directory_name(value))
        if not (path := config_directory / pattern).is_file():
            raise ReportError(f"Their data file, {path}, does not exist.")
        is_dealt = f"{path.parent.name}/{path.name}" in list_published_files(path.parent.parent)
        source = (
            create_dealt_source(path) if is_dealt else config.data.model_copy(update={"path": path})
        )
        return build_file_key(common_key, source)
    if config.feedback.own_rows:
        column = common_key.table.get_column(config.feedback.own_rows)
        levels = column.get_categorical()
        student_names = (submission.id.casefold(), submission.name.casefold())
        student_mask = np.asarray(
            levels.isin([n for n in levels.categories if n.casefold() in student_names])
        )
        if not student_mask.any():
            raise ReportError(
                f'No row has "{submission.id}" under "{column.name}". Add their rows.'
            )
        columns = subset_columns(
            common_key.table.columns, np.flatnonzero(student_mask & _get_included_mask(common_key))
        )
        return AnswerKey.from_table(
            replace(common_key.table, columns=columns), _remove_exclusions(config), common_key
        )
    return common_key


def _get_included_mask(common_key: AnswerKey) -> BoolArray:
    mask = np.ones(common_key.table.row_count, dtype=bool)
    mask[[exclusion.row - 1 for exclusion in common_key.assigned.sample.selection.excluded]] = False
    return mask


def create_dealt_source(path: Path) -> Source:
    """Dealt files are plain, whatever options the shared file needs."""
    return Source(
        path=path, header_row=1, footer_rows=0, separator="comma", decimal="point", missing=("",)
    )


def build_file_key(
    common_key: AnswerKey, source: Source, content: bytes | None = None
) -> AnswerKey:
    config = common_key.config
    return AnswerKey.from_table(
        read_table(source, config.columns, content), _remove_exclusions(config), common_key
    )


def _remove_exclusions(config: ReportConfig) -> ReportConfig:
    """`exclude` names rows of the shared file, so it does not apply to individual data."""
    return config.model_copy(update={"exclude": ()})
