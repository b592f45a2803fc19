"""The teacher's corrections: a CSV file that reportgen creates, and from then on only reads."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from reportgen.config.files import decode_text, read_bytes
from reportgen.errors import ReportError, suggest_choice
from reportgen.feedback.questions import Question
from reportgen.feedback.rubric import get_items_by_label

COLUMNS = ("id", "change", "value", "note")
DECISIONS = ("dismiss", "accept", "add")
MAX_BYTES = 5_000_000


@dataclass(frozen=True)
class Correction:
    location: str
    """The file and line, for messages."""
    student_id: str
    change: str
    """One of `DECISIONS`, comment, score, or a rubric item as `Question.qualify` names it."""
    value: str
    """For a decision: a label, a label with its question, or the id of one finding."""
    points: float | None
    note: str

    @property
    def cells(self) -> tuple[str, str, str, str]:
        """A row of `COLUMNS` that has the same effect."""
        return (
            self.student_id,
            self.change,
            "" if self.change == "comment" else self.value,
            self.note,
        )

    def is_for(self, student_id: str) -> bool:
        """A spreadsheet drops the leading zeros of a number, and may keep a text apostrophe."""
        typed, known = (name.casefold().lstrip("'") for name in (self.student_id, student_id))
        return typed == known or (known.isdigit() and typed == known.lstrip("0"))


def create_corrections_file(path: Path) -> None:
    try:
        if not path.exists():
            path.write_text(",".join(COLUMNS) + "\n", "utf-8")
    except OSError as error:
        raise ReportError(
            f"{path} could not be made: {error.strerror}. Check its folder."
        ) from None


def read_corrections(path: Path, questions: Sequence[Question]) -> list[Correction]:
    text = decode_text(read_bytes(path, MAX_BYTES), path.name)[0] if path.exists() else ""
    if not text.strip():
        return []
    # Excel saves with semicolons where the decimal mark is a comma.
    rows = csv.reader(io.StringIO(text), delimiter=max(",;\t", key=text.partition("\n")[0].count))
    max_points = {
        question.qualify(item): points
        for question in questions
        for item, points in question.options.points_by_item.items()
        if points
    }
    max_points["score"] = sum(question.options.max_score for question in questions)
    labels = [
        name
        for question in questions
        for label in get_items_by_label(question.options)
        for name in (label, question.qualify(label))
    ]
    corrections = []
    try:
        if tuple(cell.strip().lower() for cell in next(rows)[:4]) != COLUMNS:
            raise ReportError(f"the first line must be {','.join(COLUMNS)}. Put it back.")
        for row in rows:
            if any(cells := [cell.strip() for cell in row]):
                location = f"{path}:{rows.line_num}"
                corrections.append(_parse_row(location, [*cells, "", "", ""], max_points, labels))
    except (ReportError, csv.Error) as error:
        raise ReportError(f"{path}:{rows.line_num}: {error}") from None
    return corrections


def _parse_row(
    location: str, cells: list[str], max_points: dict[str, float], labels: Sequence[str]
) -> Correction:
    student_id, change, value = cells[0], cells[1].lower(), cells[2].lower()
    if change not in (changes := (*DECISIONS, "comment", *max_points)):
        raise ReportError(f'"{change}" is not a change. {suggest_choice(change, changes)}')
    if change in DECISIONS and (label := value.partition("#")[0]) not in labels:
        hint = suggest_choice(label, dict.fromkeys(labels))
        raise ReportError(f'"{value}" is not the code of a finding. {hint}')
    points = _parse_points(value, max_points[change]) if change in max_points else None
    # A note with a comma in it may have been typed without quotes.
    note = ", ".join(filter(None, cells[2 if change == "comment" else 3 :]))
    return Correction(location, student_id, change, value, points, note)


def _parse_points(text: str, max_points: float) -> float:
    try:
        if 0 <= (points := float(text.replace(",", "."))) <= max_points:
            return points
    except ValueError:
        pass
    raise ReportError(f'"{text}" is not a number of points. Give one from 0 to {max_points:g}.')
