"""Grading of a whole class, from its files to its pages. No submission stops the others."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from reportgen.batch.lock import lock_output_directory
from reportgen.batch.publish import publish_files
from reportgen.document.templates import Templates
from reportgen.errors import ReportError, format_list
from reportgen.feedback import gradebook, pages
from reportgen.feedback.checks.grader import check_submission
from reportgen.feedback.class_page import render_class_page
from reportgen.feedback.corrections import (
    DECISIONS,
    Correction,
    create_corrections_file,
    read_corrections,
)
from reportgen.feedback.own_data import get_student_key
from reportgen.feedback.questions import Question
from reportgen.feedback.reading.submissions import Submission, collect_submissions
from reportgen.feedback.records import (
    RECORD_FILE,
    SubmissionRecord,
    assign_directories,
    load_records,
)
from reportgen.feedback.results import (
    QuestionResult,
    StudentResult,
    apply_corrections,
    create_question_result,
    find_named_items,
)
from reportgen.feedback.roster import read_roster
from reportgen.pipeline import build_report
from reportgen.resources import read_templates

MODEL_ANSWER_DIRECTORY = "model-answer"
RESERVED_NAMES = (
    *(MODEL_ANSWER_DIRECTORY, "index.html", "answers.csv", "corrections.csv"),
    *("grades.csv", "grades-moodle.csv", "grades-canvas.csv"),
)


def grade_class(
    questions: Sequence[Question], paths: Sequence[Path], output_directory: Path
) -> tuple[list[StudentResult], list[str]]:
    """Grade the submissions in `paths` and those stored in `output_directory`, and write the pages.

    Return the results and any notes for the user.
    """
    first = questions[0]
    config_directory = first.source.path.parent
    corrections_path = output_directory / "corrections.csv"
    if first.options.corrections:
        corrections_path = config_directory / first.options.corrections
    corrections = read_corrections(corrections_path, questions)
    roster_path = config_directory / first.options.roster if first.options.roster else None
    roster = read_roster(roster_path) if roster_path else []
    custom_templates = read_templates(first.config, config_directory)
    templates = Templates.from_mapping(custom_templates)
    excluded = [
        *(output_directory, corrections_path, first.source.path, *filter(None, [roster_path])),
        *(question.config.data.path for question in questions),
    ]
    stored_records = load_records(output_directory).values()
    if not paths and not stored_records:
        raise ReportError(f"{output_directory} holds no stored submissions. Name the submissions.")
    canvas_ids = {entry.id for entry in roster if entry.platform == "canvas"}
    canvas_ids |= {record.id for record in stored_records if record.platform == "canvas"}
    with ExitStack() as stack:
        submissions = collect_submissions(paths, stack, excluded, canvas_ids) if paths else []
        stack.enter_context(lock_output_directory(output_directory))
        records, notes = _merge_records(submissions, output_directory)
        results = [
            apply_corrections(
                grade_submission(record, directory_name, questions),
                [correction for correction in corrections if correction.is_for(record.id)],
            )
            for directory_name, record in records.items()
        ]
        grades = gradebook.Gradebook(
            questions, results, roster, gradebook.read_earlier_rows(output_directory, results)
        )
        notes += _publish_model_answers(questions, custom_templates, output_directory)
        for result in results:
            files = pages.render_student_files(result, templates)
            files[RECORD_FILE] = result.submission.encode_json()
            student_notes = publish_files(output_directory / result.directory_name, files)
            notes += [f"{result.directory_name}: {note}" for note in student_notes]
        files = grades.encode_files()
        files["index.html"] = render_class_page(grades, corrections, list(files), templates)
        notes += publish_files(output_directory, files)
        create_corrections_file(corrections_path)
    return results, [
        *notes,
        *_describe_gaps(grades),
        *_describe_unused_corrections(corrections, results),
    ]


def _merge_records(
    submissions: Sequence[Submission], output_directory: Path
) -> tuple[dict[str, SubmissionRecord], list[str]]:
    """Return the stored records, updated by `submissions` and by directory name, and any notes."""
    stored = load_records(output_directory)
    names = assign_directories(submissions, stored, RESERVED_NAMES)
    new = dict(zip(names, map(SubmissionRecord.from_submission, submissions), strict=True))
    notes = []
    if replaced_ids := [new[name].id for name in new if stored.get(name, new[name]) != new[name]]:
        notes.append(f"Replaced the earlier submission of {format_list(replaced_ids, 5)}.")
    if new and (kept_names := [name for name in stored if name not in new]):
        notes.append(
            f"Kept the earlier submission of {format_list(kept_names, 3)}. To remove a student, "
            f"delete their directory from {output_directory}."
        )
    return dict(sorted((stored | new).items(), key=lambda item: item[0].casefold())), notes


def _publish_model_answers(
    questions: Sequence[Question], custom_templates: Mapping[str, str], output_directory: Path
) -> list[str]:
    notes: list[str] = []
    for question in questions:
        answer = build_report(
            question.config, question.key.table, ["html"], question.source.digest, custom_templates
        )
        notes += map(str, answer.failures)
        notes += publish_files(
            output_directory / MODEL_ANSWER_DIRECTORY / question.name, answer.files
        )
    return notes


def grade_submission(
    record: SubmissionRecord, directory_name: str, questions: Sequence[Question]
) -> StudentResult:
    unread_files = record.unread_files
    results = [QuestionResult(question, None) for question in questions]
    if record.document.text:
        try:
            results = list(_grade_questions(record, questions))
        except Exception:  # A defect that one text exposes must not cost the class its feedback.
            unread_files = dict.fromkeys(record.file_names, "failed")
    return StudentResult(record, directory_name, unread_files, tuple(results))


def _grade_questions(
    record: SubmissionRecord, questions: Sequence[Question]
) -> Iterator[QuestionResult]:
    keys, data_errors = {}, {}
    for question in questions:
        try:
            keys[question] = get_student_key(record, question.key, question.source.path.parent)
        except ReportError as error:
            data_errors[question] = str(error)
    for question in questions:
        if question in keys:
            siblings = [key.assigned for other, key in keys.items() if other is not question]
            yield create_question_result(
                question,
                check_submission(record.document, keys[question], siblings),
                record.document,
            )
        else:
            yield QuestionResult(question, None, data_errors[question])


def _describe_gaps(grades: gradebook.Gradebook) -> Iterator[str]:
    if names := [entry.name or entry.id for entry in grades.absent_students]:
        yield f"No submission was found for {format_list(names, 5)}."
    if ids := [result.submission.id for result in grades.unlisted_results]:
        yield f"The roster has no single match for {format_list(ids, 5)}."
    if ids := [row["id"] for row in grades.earlier_rows]:
        yield (
            f"grades.csv keeps the earlier row of {format_list(ids, 3)}, whose text is not stored. "
            "Name those submissions to mark them again."
        )


def _describe_unused_corrections(
    corrections: Sequence[Correction], results: Sequence[StudentResult]
) -> Iterator[str]:
    for correction in corrections:
        location, student_id = correction.location, correction.student_id
        result = next((r for r in results if correction.is_for(r.submission.id)), None)
        if not result:
            yield f'{location}: no submission has the id "{student_id}", so this line was not used.'
        elif correction.change in DECISIONS:
            if not find_named_items(result.questions, correction.value):
                yield f'{location}: "{student_id}" has no "{correction.value}" to decide on.'
        elif correction.change not in ("score", "comment") and result.score is None:
            yield f'{location}: "{student_id}" has no points by item. Give a whole `score` instead.'
