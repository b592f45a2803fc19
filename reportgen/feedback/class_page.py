"""The class page, on which the teacher reviews each finding and suggestion."""

import json
from base64 import b64encode
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from hashlib import sha256
from itertools import pairwise
from statistics import median

from markupsafe import Markup

from reportgen.document.templates import Templates
from reportgen.feedback.corrections import COLUMNS, DECISIONS, Correction
from reportgen.feedback.gradebook import Gradebook
from reportgen.feedback.questions import Question
from reportgen.feedback.reading.structure import Span, StructuredText
from reportgen.feedback.results import QuestionResult, ReviewItem, StudentResult
from reportgen.feedback.rubric import MODEL_NOT_REPORTED
from reportgen.feedback.sample_matches import find_sample_matches

CONTEXT_LENGTH = 200
"""The characters shown on each side of a quoted passage."""
MAX_PASSAGE_LENGTH = 2_000


@dataclass(frozen=True)
class Excerpt:
    before: str
    runs: tuple[tuple[str, bool], ...]
    """The passage in parts, each with whether it is a number in question."""
    after: str
    is_preformatted: bool


@dataclass(frozen=True)
class ReviewEntry:
    student: StudentResult
    item: ReviewItem
    excerpt: Excerpt | None


@dataclass(frozen=True)
class ReviewGroup:
    """The class's findings and suggestions that have one label, in one question."""

    question: Question
    label: str
    entries: list[ReviewEntry]

    @property
    def student_count(self) -> int:
        return len({entry.student.directory_name for entry in self.entries})


def render_class_page(
    grades: Gradebook,
    corrections: Sequence[Correction],
    file_names: Sequence[str],
    templates: Templates,
) -> bytes:
    """Return index.html. `file_names` are the CSV files beside it."""
    results = grades.results
    scores = [result.score for result in results if result.score is not None]
    script = templates.read_source("feedback/review.js").strip()
    review_data = {
        "assignment": grades.questions[0].assignment_title,
        "corrections": [COLUMNS, *(correction.cells for correction in corrections)],
        "students": list(map(_serialize_student, results)),
    }
    return templates.render(
        "feedback/class.j2",
        grades=grades,
        questions=grades.questions,
        results=results,
        groups=_group_items(results),
        sample_matches=list(find_sample_matches(results, grades.questions)),
        median=median(scores) if scores else None,
        file_names=file_names,
        # No text of a student's can then end the script element.
        review_data=Markup(json.dumps(review_data).replace("<", "\\u003c")),
        script=Markup(script),
        script_digest=b64encode(sha256(script.encode()).digest()).decode(),
    ).encode()


def _serialize_student(result: StudentResult) -> dict[str, object]:
    """Return what review.js needs to compute `StudentResult.score` after each decision."""
    decided_values = [c.value for c in result.corrections if c.change in DECISIONS]

    def serialize_question(answer: QuestionResult) -> dict[str, object]:
        return {
            "isChecked": answer.check is not None,
            "maxPoints": answer.question.options.points_by_item,
            "assignedPoints": dict(answer.item_points),
            "items": [
                {
                    "id": item.id,
                    "state": item.state,
                    "note": item.note,
                    "rubricItems": item.rubric_items,
                    "withholdsScore": item.finding.code == MODEL_NOT_REPORTED,
                    "isDecided": item.state == "dismissed"
                    or any(map(item.is_named_by, decided_values)),
                }
                for item in answer.review_items
            ],
        }

    return {
        "id": result.submission.id,
        "assignedScore": result.assigned_score,
        "comments": result.comments,
        "isIncomplete": result.is_incomplete,
        "hasCorrections": bool(result.corrections),
        "questions": list(map(serialize_question, result.questions)),
    }


def _group_items(results: Sequence[StudentResult]) -> list[ReviewGroup]:
    """Return the groups, from that of the most students to that of the fewest."""
    groups: dict[str, ReviewGroup] = {}
    for result in results:
        for answer in result.questions:
            for item in answer.review_items:
                label = answer.question.qualify(item.finding.label)
                group = groups.setdefault(label, ReviewGroup(answer.question, label, []))
                group.entries.append(
                    ReviewEntry(result, item, _build_excerpt(result.document, item))
                )
    return sorted(groups.values(), key=lambda group: -group.student_count)


def _build_excerpt(document: StructuredText, item: ReviewItem) -> Excerpt | None:
    if not (context := item.finding.context):
        return None
    text, start, end = (
        document.text,
        context.start,
        min(context.end, context.start + MAX_PASSAGE_LENGTH),
    )
    is_preformatted = any(
        block.span.contains(start) and block.kind in ("code", "output") for block in document.blocks
    )
    separator = "\n" if is_preformatted else " "
    before, after = text[max(0, start - CONTEXT_LENGTH) : start], text[end : end + CONTEXT_LENGTH]
    if start > CONTEXT_LENGTH:
        before = f"…{separator}{before.partition(separator)[2]}"
    if end + CONTEXT_LENGTH < len(text):
        after = f"{after.rpartition(separator)[0]}{separator}…"
    spans = {number.claim.number.span for number in item.finding.numbers}
    return Excerpt(
        before, tuple(_split_passage(text, Span(start, end), spans)), after, is_preformatted
    )


def _split_passage(text: str, passage: Span, spans: set[Span]) -> Iterator[tuple[str, bool]]:
    offsets = {offset for span in spans for offset in span if passage.contains(offset)}
    for start, end in pairwise(sorted({*passage, *offsets})):
        yield text[start:end], (start, end) in spans
