"""`StudentResult`: one student's findings, suggestions and score, after the corrections."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import sha256
from typing import Literal

from reportgen.feedback.checks.grader import CheckResult
from reportgen.feedback.corrections import DECISIONS, Correction
from reportgen.feedback.findings import Finding
from reportgen.feedback.questions import Question
from reportgen.feedback.reading.limits import UnreadReason
from reportgen.feedback.reading.structure import StructuredText
from reportgen.feedback.records import SubmissionRecord
from reportgen.feedback.rubric import CUSTOM_ITEM, MODEL_NOT_REPORTED, get_items_by_label

MAX_QUOTE_LENGTH = 400

type Status = Literal["marked", "corrected", "needs_review", "unread", "no_data"]


@dataclass(frozen=True)
class ReviewItem:
    """A finding or a suggestion, as the teacher reviews it."""

    id: str
    """Unique for the student, and unchanged while the quoted text is: `q1/p_zero#3fa2c1`."""
    finding: Finding
    state: Literal["applied", "open", "dismissed"]
    """`applied` costs points. `open` is a suggestion that awaits the teacher."""
    rubric_items: tuple[str, ...]
    points: float
    """The points of `rubric_items`. An item is lost once, however many findings cost it."""
    quote: str
    note: str = ""

    def is_named_by(self, value: str) -> bool:
        """Return whether the `value` of a correction is this id, or its label."""
        return value in (self.id, self.id.partition("#")[0], self.finding.label)


@dataclass(frozen=True)
class ItemScore:
    name: str
    points: float
    max_points: float


@dataclass(frozen=True)
class QuestionResult:
    question: Question
    check: CheckResult | None
    """None if the submission or the student's data could not be read."""
    data_error: str = ""
    """Why the student's own data could not be analysed. It is for the teacher."""
    review_items: tuple[ReviewItem, ...] = ()
    item_points: Mapping[str, float] = frozendict()
    """The points that the teacher gave directly, by rubric item."""

    @property
    def findings(self) -> list[ReviewItem]:
        return [item for item in self.review_items if item.state == "applied"]

    @property
    def suggestions(self) -> list[ReviewItem]:
        return [item for item in self.review_items if item.state == "open"]

    @property
    def is_model_missing(self) -> bool:
        """Whether the assigned analysis was not found, and the teacher has yet to decide."""
        return any(item.finding.code == MODEL_NOT_REPORTED for item in self.suggestions)

    @cached_property
    def item_scores(self) -> list[ItemScore]:
        """An item is earned whole or lost whole, so a repeated mistake costs no more."""
        if not self.check or self.is_model_missing:
            return []
        lost = {name for item in self.findings for name in item.rubric_items}
        return [
            ItemScore(name, self.item_points.get(name, 0 if name in lost else points), points)
            for name, points in self.question.options.points_by_item.items()
            if points
        ]

    @property
    def score(self) -> float | None:
        return round(sum(item.points for item in self.item_scores), 6) if self.item_scores else None


@dataclass(frozen=True)
class StudentResult:
    submission: SubmissionRecord
    directory_name: str
    unread_files: Mapping[str, UnreadReason]
    questions: tuple[QuestionResult, ...]
    corrections: tuple[Correction, ...] = ()

    @property
    def document(self) -> StructuredText:
        return self.submission.document

    @property
    def findings(self) -> list[ReviewItem]:
        return [item for question in self.questions for item in question.findings]

    @property
    def suggestions(self) -> list[ReviewItem]:
        return [item for question in self.questions for item in question.suggestions]

    @property
    def assigned_score(self) -> float | None:
        """The total that the teacher gave, which replaces the points by item."""
        return next((c.points for c in reversed(self.corrections) if c.change == "score"), None)

    @property
    def score(self) -> float | None:
        """None until every question has a score."""
        scores = [question.score for question in self.questions if question.score is not None]
        if self.assigned_score is not None or len(scores) < len(self.questions):
            return self.assigned_score
        return round(sum(scores), 6)

    @property
    def max_score(self) -> float:
        return round(sum(result.question.options.max_score for result in self.questions), 6)

    @property
    def comments(self) -> list[str]:
        return [c.note for c in self.corrections if c.note and c.change not in ("add", "accept")]

    @property
    def may_have_results_in_pictures(self) -> bool:
        return any(q.check and q.check.may_have_results_in_pictures for q in self.questions)

    @property
    def is_incomplete(self) -> bool:
        """Whether a part of the work was not read."""
        has_unread_files = bool(self.unread_files or self.submission.skipped_files)
        return has_unread_files or self.may_have_results_in_pictures

    @property
    def is_provisional(self) -> bool:
        """Whether there is a score, and the teacher has something to decide that may change it."""
        is_open = bool(self.suggestions) or (self.is_incomplete and not self.corrections)
        return is_open and self.score is not None and self.assigned_score is None

    @property
    def needs_review(self) -> bool:
        return self.score is None or self.is_provisional

    @property
    def status(self) -> Status:
        if self.score is None and not all(question.check for question in self.questions):
            return "no_data" if any(q.data_error for q in self.questions) else "unread"
        return (
            "needs_review" if self.needs_review else "corrected" if self.corrections else "marked"
        )


def create_question_result(
    question: Question, check: CheckResult, document: StructuredText
) -> QuestionResult:
    """Score `check`. Each of the teacher's own items is a suggestion that it is not met."""
    findings = [*check.findings, *(Finding(CUSTOM_ITEM, name) for name in question.options.items)]
    items = (_create_review_item(finding, question, document) for finding in findings)
    unique_items = {item.id: item for item in items if item.points}
    return QuestionResult(
        question, check, review_items=_sort_items(list(unique_items.values()), question)
    )


def _create_review_item(
    finding: Finding, question: Question, document: StructuredText
) -> ReviewItem:
    quote = " ".join(document.get_text(finding.context).split()) if finding.context else ""
    suffix = f"#{sha256(quote.encode(errors='replace')).hexdigest()[:6]}" if quote else ""
    rubric_items = get_items_by_label(question.options)[finding.label]
    return ReviewItem(
        question.qualify(finding.label) + suffix,
        finding,
        "applied" if finding.is_certain else "open",
        rubric_items,
        sum(question.options.points_by_item[name] for name in rubric_items),
        quote if len(quote) <= MAX_QUOTE_LENGTH else f"{quote[:MAX_QUOTE_LENGTH]} …",
    )


def _sort_items(items: Sequence[ReviewItem], question: Question) -> tuple[ReviewItem, ...]:
    labels = list(get_items_by_label(question.options))
    return tuple(sorted(items, key=lambda item: labels.index(item.finding.label)))


def apply_corrections(result: StudentResult, corrections: Sequence[Correction]) -> StudentResult:
    """Apply the student's `corrections` in order, so that a later line overrides an earlier."""
    questions = list(result.questions)
    for correction in corrections:
        if correction.change == "add" and not find_named_items(questions, correction.value):
            questions = list(_add_finding(questions, correction.value, result.document))
        questions = [_apply_correction(question, correction) for question in questions]
    return replace(result, questions=tuple(questions), corrections=tuple(corrections))


def find_named_items(questions: Sequence[QuestionResult], value: str) -> list[ReviewItem]:
    return [
        item for question in questions for item in question.review_items if item.is_named_by(value)
    ]


def _add_finding(
    results: Sequence[QuestionResult], value: str, document: StructuredText
) -> Iterator[QuestionResult]:
    """Add a finding to the question that `value` names, or else to the first that has its label."""
    name, _, label = value.rpartition("/")
    code, _, quantity = label.partition(":")
    is_added = False
    for result in results:
        question = result.question
        if (
            is_added
            or name not in ("", question.name)
            or label not in get_items_by_label(question.options)
        ):
            yield result
            continue
        item = _create_review_item(Finding(code, quantity or None), question, document)
        yield replace(result, review_items=_sort_items([*result.review_items, item], question))
        is_added = True


def _apply_correction(result: QuestionResult, correction: Correction) -> QuestionResult:
    item_points = dict(result.item_points)
    for name in result.question.options.points_by_item:
        if correction.points is not None and correction.change == result.question.qualify(name):
            item_points[name] = correction.points

    def update_item(item: ReviewItem) -> ReviewItem:
        if correction.change in DECISIONS and item.is_named_by(correction.value):
            if correction.change == "dismiss":
                return replace(item, state="dismissed")
            return replace(item, state="applied", note=correction.note)
        # Points that the teacher gave directly settle the suggestions about that item.
        is_settled = item.state == "open" and item_points.keys() >= set(item.rubric_items)
        return replace(item, state="dismissed") if is_settled else item

    review_items = tuple(map(update_item, result.review_items))
    return replace(result, review_items=review_items, item_points=item_points)
