"""The student's page and record. The templates under feedback/ word them."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from markupsafe import Markup

from reportgen.document.templates import Templates
from reportgen.feedback.findings import CheckedNumber, get_quantity_name
from reportgen.feedback.gradebook import get_item_points
from reportgen.feedback.reading.structure import Block, BlockKind, Span
from reportgen.feedback.results import QuestionResult, ReviewItem, StudentResult
from reportgen.writers.results import encode_json

_STATUS_PRECEDENCE = ("unchecked", "other_model", "correct", "wrong")


@dataclass(frozen=True)
class TextRun:
    text: str
    highlight: str
    """The status of a number, `wording`, or empty for plain text."""
    finding_numbers: tuple[int, ...]
    """The 1-based numbers of the findings whose passage ends with this run."""


def render_student_files(result: StudentResult, templates: Templates) -> dict[str, bytes]:
    messages = {
        item.id: Markup(
            templates.render("feedback/finding.j2", item=item, answer=answer, result=result)
        )
        for answer in result.questions
        for item in (*answer.findings, *answer.suggestions)
    }
    numbers = _collect_numbers(result)
    unchecked = [number for number in numbers.values() if number.status == "unchecked"]
    page = templates.render(
        "feedback/student.j2",
        result=result,
        messages=messages,
        blocks=list(_highlight_text(result, numbers)),
        correct_quantities={
            answer.question.name: _list_correct_quantities(answer) for answer in result.questions
        },
    )

    def serialize_item(item: ReviewItem) -> dict[str, object]:
        return {
            "id": item.id,
            "code": item.finding.code,
            "quantity": item.finding.quantity,
            "points": item.points,
            "quote": item.quote,
            "message": Markup(str(messages[item.id]).replace("<sup>", "^")).striptags(),
        }

    record = {
        "id": result.submission.id,
        "status": result.status,
        "score": result.score,
        "out_of": result.max_score,
        "provisional": result.is_provisional,
        "questions": {
            answer.question.name: {
                "score": answer.score,
                "out_of": answer.question.options.max_score,
            }
            for answer in result.questions
            if answer.question.name
        },
        "items": get_item_points(result),
        "findings": list(map(serialize_item, result.findings)),
        "suggestions": list(map(serialize_item, result.suggestions)),
        "unchecked": [
            {"quote": result.document.get_text(number.claim.number.span), "reason": "unclear"}
            for number in unchecked
        ],
        "unread": dict(result.unread_files),
    }
    return {"feedback.html": page.encode(), "feedback.json": encode_json(record)}


def _collect_numbers(result: StudentResult) -> dict[Span, CheckedNumber]:
    """Return each statistic by its span, with its most definite status in any question."""
    numbers = [n for answer in result.questions if answer.check for n in answer.check.numbers]
    numbers += [number for item in result.findings for number in item.finding.numbers]
    numbers.sort(key=lambda number: _STATUS_PRECEDENCE.index(number.status))
    return dict(sorted({number.claim.number.span: number for number in numbers}.items()))


def _list_correct_quantities(answer: QuestionResult) -> list[str]:
    items = (*answer.findings, *answer.suggestions)
    doubted = {"p" if item.finding.code == "p_zero" else item.finding.quantity for item in items}
    names = (
        get_quantity_name(number.reference)
        for number in (answer.check.numbers if answer.check else ())
        if number.status == "correct" and number.reference and not number.reference.is_descriptive
    )
    return [name for name in dict.fromkeys(names) if name and name not in doubted]


def _highlight_text(
    result: StudentResult, numbers: dict[Span, CheckedNumber]
) -> Iterator[tuple[BlockKind, list[TextRun]]]:
    text = result.document.text
    highlights = [""] * len(text)
    finding_numbers = defaultdict[int, tuple[int, ...]](tuple)
    for finding_number, item in enumerate(result.findings, start=1):
        if context := item.finding.context:
            finding_numbers[context.end] += (finding_number,)
            if not item.finding.numbers:
                highlights[context.start : context.end] = ["wording"] * (
                    context.end - context.start
                )
    for (start, end), number in numbers.items():
        highlights[start:end] = [number.status] * (end - start)

    def split_runs(block: Block) -> Iterator[TextRun]:
        start, end = block.span
        offsets = (
            o
            for o in range(start + 1, end)
            if highlights[o] != highlights[o - 1] or o in finding_numbers
        )
        for run_start, run_end in pairwise((start, *offsets, end)):
            yield TextRun(
                text[run_start:run_end], highlights[run_start], finding_numbers.get(run_end, ())
            )

    return ((block.kind, list(split_runs(block))) for block in result.document.blocks)
