"""The class's grades and answers as CSV files."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from reportgen.config.files import decode_text
from reportgen.feedback.answers.key import AnswerKey
from reportgen.feedback.questions import Question
from reportgen.feedback.reading.platforms import CANVAS_ANONYMOUS_NAME, Platform
from reportgen.feedback.results import ReviewItem, StudentResult
from reportgen.feedback.roster import RosterEntry, match_roster
from reportgen.writers.spreadsheet import encode_csv, escape_formulas

type GradeRow = Mapping[str, str]


@dataclass(frozen=True)
class Gradebook:
    questions: Sequence[Question]
    results: Sequence[StudentResult]
    roster: Sequence[RosterEntry]
    earlier_rows: Sequence[GradeRow]
    """The rows of the last grades.csv whose students have a page, but no stored text."""

    @property
    def max_score(self) -> float:
        return round(sum(question.options.max_score for question in self.questions), 6)

    @cached_property
    def entries_by_id(self) -> dict[str, RosterEntry]:
        return match_roster(self.roster, [result.submission for result in self.results])

    @cached_property
    def absent_students(self) -> list[RosterEntry]:
        matched = set(map(id, self.entries_by_id.values()))
        earlier = {row.get(name, "") for row in self.earlier_rows for name in ("id", "name")}
        return [
            entry for entry in self.roster if id(entry) not in matched and entry.id not in earlier
        ]

    @property
    def unlisted_results(self) -> list[StudentResult]:
        """The results that match no single entry of the roster, if there is a roster."""
        return [
            r for r in self.results if self.roster and r.submission.id not in self.entries_by_id
        ]

    def get_name(self, result: StudentResult) -> str:
        entry = self.entries_by_id.get(result.submission.id)
        return (entry.name if entry else "") or result.submission.name

    def encode_files(self) -> dict[str, bytes]:
        """Return grades.csv, and any import file and answer key that applies, by file name."""
        files = {"grades.csv": self._encode_grades()}
        if scores := list(self._list_platform_scores("moodle")):
            files["grades-moodle.csv"] = self._encode_moodle_grades(scores)
        if scores := list(self._list_platform_scores("canvas")):
            files["grades-canvas.csv"] = self._encode_canvas_grades(scores)
        if any(question.options.has_individual_data for question in self.questions):
            files["answers.csv"] = encode_answers(
                (result.submission.id, answer.question.name, answer.check.key)
                for result in self.results
                for answer in result.questions
                if answer.check
            )
        return files

    def _encode_grades(self) -> bytes:
        item_names = [
            question.qualify(name)
            for question in self.questions
            for name, points in question.options.points_by_item.items()
            if points
        ]
        header = ["id", "name", "score", "out_of", "status", *item_names]
        header += ["findings", "page", "suggestions"]
        rows: list[GradeRow] = [
            {
                "id": result.submission.id,
                "name": self.get_name(result),
                "score": _format_points(result.score),
                "out_of": _format_points(self.max_score),
                "status": result.status,
                **{name: _format_points(x) for name, x in get_item_points(result).items()},
                "findings": _join_labels(result.findings),
                "page": f"{result.directory_name}/feedback.html",
                "suggestions": _join_labels(result.suggestions),
            }
            for result in self.results
        ]
        rows += self.earlier_rows
        rows += [
            {"id": entry.id, "name": entry.name, "status": "not_submitted"}
            for entry in self.absent_students
        ]
        return _encode_rows(header, ([row.get(name, "") for name in header] for row in rows))

    def _list_platform_scores(self, platform: Platform) -> Iterator[tuple[RosterEntry, str]]:
        """Yield the scored students of `platform`. An empty grade could erase one on import."""
        for result in self.results:
            record = result.submission
            entry = self.entries_by_id.get(record.id)
            if not entry or entry.platform != platform:
                entry = RosterEntry(record.id, self.get_name(result), record.platform)
            has_id = entry.id.isdigit() and entry.name != CANVAS_ANONYMOUS_NAME
            if entry.platform == platform and has_id and result.score is not None:
                yield entry, _format_points(result.score)

    def _encode_moodle_grades(self, scores: Sequence[tuple[RosterEntry, str]]) -> bytes:
        """Return a grading worksheet. Moodle requires its identifier, grade and date columns."""
        header = ["Identifier", "Full name", "Grade", "Maximum Grade", "Last modified (grade)"]
        max_score = _format_points(self.max_score)
        rows = (
            [f"Participant {entry.id}", entry.name, score, max_score, _get_modified_time(entry)]
            for entry, score in scores
        )
        return _encode_rows(header, rows)

    def _encode_canvas_grades(self, scores: Sequence[tuple[RosterEntry, str]]) -> bytes:
        """Return a gradebook of one assignment. Canvas requires its first three columns."""
        rows = [["Points Possible", "", "", _format_points(self.max_score)]]
        rows += [[e.name, e.id, e.cells.get("section", ""), score] for e, score in scores]
        return _encode_rows(["Student", "ID", "Section", self.questions[0].assignment_title], rows)


def read_earlier_rows(output_directory: Path, results: Sequence[StudentResult]) -> list[GradeRow]:
    """Return the rows of grades.csv whose page exists, and whose student is not in `results`."""
    pages = {f"{result.directory_name}/feedback.html" for result in results}
    ids = {result.submission.id for result in results}
    with suppress(OSError, csv.Error):
        text = decode_text((output_directory / "grades.csv").read_bytes(), "grades.csv")[0]
        return [
            row
            for row in csv.DictReader(io.StringIO(text), restval="")
            if (page := row.get("page", "").removeprefix("'")) not in pages
            and row.get("id") not in (None, *ids)
            and (output_directory / page).is_file()
        ]
    return []


def _get_modified_time(entry: RosterEntry) -> str:
    return entry.cells.get("lastmodifiedgrade", "").strip("-")


def _format_points(points: float | None) -> str:
    return "" if points is None else f"{points:.10g}"


def _encode_rows(header: Sequence[str], rows: Iterable[Sequence[str]]) -> bytes:
    """Return a CSV file. Unlike those of `encode_csv`, the names in `header` can be any text."""
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows(map(escape_formulas, (header, *rows)))
    text = buffer.getvalue()
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def get_item_points(result: StudentResult) -> dict[str, float]:
    """Return the points by qualified item name. A score that the teacher gave has no items."""
    return {
        answer.question.qualify(item.name): float(item.points)
        for answer in (result.questions if result.assigned_score is None else ())
        for item in answer.item_scores
    }


def _join_labels(items: Sequence[ReviewItem]) -> str:
    return " ".join(dict.fromkeys(item.id.partition("#")[0] for item in items))


def encode_answers(keys: Iterable[tuple[str, str, AnswerKey]]) -> bytes:
    """Encode a row for each coefficient, from (student id, question name, key) triples."""
    rows = []
    for student_id, question_name, key in keys:
        model, fit = key.assigned, key.assigned.fit
        violated = " ".join(filter(model.is_violated, model.diagnostics))
        for term, estimate in model.estimates.items():
            test = estimate.test
            rows.append(
                {"id": escape_formulas([student_id])[0]}
                | ({"question": question_name} if question_name else {})
                | {"n": fit.sample.n, "term": escape_formulas([term])[0]}
                | {name: getattr(estimate, name) for name in ("estimate", "se", "low", "high")}
                | {name: test and getattr(test, name) for name in ("statistic", "df", "p")}
                | {"r2": fit.statistics.get("r2"), "errors": fit.errors.name, "violated": violated}
            )
    return encode_csv({name: [row[name] for row in rows] for name in (rows[0] if rows else ["id"])})
