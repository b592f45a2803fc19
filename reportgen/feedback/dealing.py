"""A seeded sample of one data set for each student, and the answers to each."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.arrays import IndexArray
from reportgen.batch.lock import lock_output_directory
from reportgen.batch.publish import list_published_files, publish_files, sanitize_directory_name
from reportgen.data.column import Column
from reportgen.data.parsing.cells import Cells
from reportgen.data.table import DataTable, parse_column_position, subset_columns
from reportgen.errors import ReportError, format_list
from reportgen.feedback.answers.key import AnswerKey
from reportgen.feedback.gradebook import encode_answers
from reportgen.feedback.own_data import build_file_key, create_dealt_source
from reportgen.feedback.questions import Question
from reportgen.writers.spreadsheet import encode_csv, escape_formulas


def deal_samples(
    questions: Sequence[Question],
    students: Sequence[str],
    row_count: int,
    seed: int,
    output_directory: Path,
) -> list[str]:
    """Write a sample for each of `students`, and the answers. Return notes for the user."""
    common_keys = [question.key for question in questions]
    _validate_deal(common_keys, students, row_count)
    columns = select_dealt_columns(common_keys)
    files, keys = {}, {}
    for student in students:
        name = _get_file_name(student)
        rows = [sample_student_rows(key, student, row_count, seed) for key in common_keys]
        subset = subset_columns(list(columns.values()), np.unique(np.concatenate(rows)))
        files[name] = _encode_columns(list(columns), subset)
        try:
            keys[name] = _build_keys(common_keys, output_directory / name, files[name])
        except ReportError as error:
            advice = "Give more --rows, or another --seed."
            raise ReportError(
                f'the sample for "{student}" cannot be analysed: {error} {advice}'
            ) from None
    answers = encode_answers(
        (student, question.name, key)
        for student in students
        for question, key in zip(questions, keys[_get_file_name(student)], strict=True)
    )
    with lock_output_directory(output_directory):
        existing_files = _read_existing_samples(output_directory, common_keys, keys)
        notes = publish_files(output_directory, files | existing_files | {"answers.csv": answers})
    if names := [name for name, content in existing_files.items() if content != files[name]]:
        notes.append(
            f"Kept {format_list(names, 3)}: the answers are the same, but an earlier deal gave "
            "other columns or rows than the config now names."
        )
    return [*notes, f"Students get the columns {format_list(list(columns), len(columns))}."]


def _get_file_name(student: str) -> str:
    return f"data/{sanitize_directory_name(student)}.csv"


def _validate_deal(keys: Sequence[AnswerKey], students: Sequence[str], row_count: int) -> None:
    counts = Counter(_get_file_name(student).casefold() for student in students)
    if repeated := [s for s in students if counts[_get_file_name(s).casefold()] > 1]:
        raise ReportError(f'"{repeated[0]}" is in the roster twice. Remove or rename one.')
    if any(key.config.data != keys[0].config.data for key in keys):
        raise ReportError("the entries of `reports` differ in `data`. Deal each file separately.")
    usable_count = min(len(np.unique(key.assigned.sample.row_numbers)) for key in keys)
    if row_count >= usable_count:
        raise ReportError(
            f"the analysis can use {usable_count:,} rows, so give a --rows below that."
        )


def _build_keys(common_keys: Sequence[AnswerKey], path: Path, content: bytes) -> list[AnswerKey]:
    """Fit the file as the student gets it, which has no SPSS labels to order its levels."""
    return [build_file_key(key, create_dealt_source(path), content) for key in common_keys]


def _read_existing_samples(
    output_directory: Path,
    common_keys: Sequence[AnswerKey],
    keys_by_name: Mapping[str, Sequence[AnswerKey]],
) -> dict[str, bytes]:
    """Return the samples in `output_directory`. Raise if one lacks the fits in `keys_by_name`."""
    names = (name for name in list_published_files(output_directory) if name.startswith("data/"))
    files = {name: (output_directory / name).read_bytes() for name in names}

    def has_same_answers(name: str) -> bool:
        with suppress(ReportError, KeyError):
            old_keys = _build_keys(common_keys, output_directory / name, files[name])
            pairs = zip(old_keys, keys_by_name[name], strict=True)
            return all(old.assigned.has_same_fit(new.assigned) for old, new in pairs)
        return False

    if changed_names := [name for name in files if not has_same_answers(name)]:
        raise ReportError(
            f"{output_directory} holds samples that this would change or remove: "
            f"{format_list(changed_names, 3)}. Add a "
            "latecomer to the same roster and keep --rows and --seed, or give another --out."
        )
    return files


def select_dealt_columns(common_keys: Sequence[AnswerKey]) -> dict[str, Column]:
    """Return the file's columns that the configs name, by header, with identifiers replaced."""
    table = common_keys[0].table
    named: dict[Column, str] = {}
    private, public = set[Column](), set[Column]()
    for key in common_keys:
        config, sample = key.config, key.assigned.sample
        names = (*config.analysed_columns, *config.variables, *config.feedback.aliases)
        for name in config.get_file_columns([*names, *config.derive, *config.scales]):
            column = table.get_column(name)
            named[column] = name if parse_column_position(name) else column.name
        private.update(_find_columns(table, [config.id, *(c.name for c in sample.private_columns)]))
        # The analysis depends on the values of these, not only on which rows share a value.
        leveled = (name for name, x in config.variables.items() if x.levels or x.reference)
        valued = [config.response, *config.all_predictors, *config.where, config.order, *leveled]
        public.update(_find_columns(table, [*valued, *sample.table.preparation_names]))
    return {
        named[column]: _pseudonymise_column(column) if column in private - public else column
        for column in table.columns
        if column in named
    }


def _find_columns(table: DataTable, names: Sequence[str | None]) -> Iterator[Column]:
    for name in filter(None, names):
        with suppress(ReportError):
            yield table.get_column(name)


def _pseudonymise_column(column: Column) -> Column:
    """Replace each value by a code made from the number of the first row that has it."""
    codes = column.get_categorical().codes
    _, first_rows, inverse = np.unique(codes, return_index=True, return_inverse=True)
    pseudonyms = [f"id{row + 1}" for row in first_rows[inverse]]
    return Column(column.name, Cells(pa.array(pseudonyms, mask=codes < 0)))


def sample_student_rows(
    common_key: AnswerKey, student: str, row_count: int, seed: int
) -> IndexArray:
    """Return `row_count` usable rows of the file, and the same share of its incomplete rows.

    No row is one that `where` or `exclude` removes. The result depends on no one else in the
    class, and PCG64's raw stream is fixed across versions.
    """
    sample = common_key.assigned.sample
    entropy = int.from_bytes(sha256(f"{seed} {student}".encode()).digest())
    random_keys = np.random.PCG64(entropy).random_raw(common_key.table.row_count)
    threshold = np.sort(random_keys[np.unique(sample.row_numbers) - 1])[row_count - 1]
    selected_rows = sample.table.file_rows[sample.selection.rows]
    return np.intersect1d(selected_rows, np.flatnonzero(random_keys <= threshold))


def _encode_columns(names: Sequence[str], columns: Sequence[Column]) -> bytes:
    header = ",".join(
        f'"{n.replace(chr(34), chr(34) * 2)}"' if re.search('[",]', n) else n
        for n in escape_formulas(names)
    )
    # The shared writer takes only plain names.
    body = encode_csv({str(i): _format_cells(column) for i, column in enumerate(columns)})
    text = f"{header}\n{body.decode('utf-8-sig').partition(chr(10))[2]}"
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def _format_cells(column: Column) -> object:
    """Return the cells of `column` in one notation, whatever that of the source."""
    if column.kind == "number":
        return column.values.numbers
    if column.kind == "date":
        seconds = np.round(column.values.numbers * 86_400).astype("datetime64[s]")
        return pc.if_else(column.missing_mask, None, np.datetime_as_string(seconds, "auto"))
    levels = column.get_categorical()
    return np.array([*escape_formulas(levels.categories), None], dtype=object)[levels.codes]
