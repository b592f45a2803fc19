"""Detection of submissions whose numbers fit a classmate's individual data, and not their own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.feedback.checks.grader import CheckResult
from reportgen.feedback.checks.matching import find_match, identifies_model, is_distinctive
from reportgen.feedback.parsing.claims import Claim
from reportgen.feedback.questions import Question
from reportgen.feedback.results import StudentResult

MIN_MATCH_COUNT = 3
MIN_MATCH_SHARE = 0.6
"""The share of the numbers that the student's own data leave unexplained."""
MIN_DIGIT_COUNT = 9
"""The significant digits of the matching numbers in all. Fewer can match by chance in a class."""
MAX_CANDIDATES = 10


@dataclass(frozen=True)
class SampleMatch:
    student: StudentResult
    classmate: StudentResult
    question: Question
    numbers: tuple[str, ...]
    """The numbers, as the student typed them, that only the classmate's data give."""


def find_sample_matches(
    results: Sequence[StudentResult], questions: Sequence[Question]
) -> Iterator[SampleMatch]:
    """Yield, for each student and question, the classmate whose data fit best, if any does."""
    for index, question in enumerate(questions):
        checks = [(r, check) for r in results if (check := r.questions[index].check)]
        if not question.options.has_individual_data or not checks:
            continue
        estimates_by_student = [
            [value.estimate for value in check.key.assigned.estimates.values()]
            for _, check in checks
        ]
        estimates = np.abs(np.concatenate(estimates_by_student))
        owners = np.repeat(np.arange(len(checks)), list(map(len, estimates_by_student)))
        for student, check in checks:
            if len(claims := _list_unexplained_claims(check)) < MIN_MATCH_COUNT:
                continue
            # Comparing every pair of students in full would take minutes for a large class.
            distances = np.min(
                [np.abs(estimates - abs(c.number.value)) / c.number.resolution for c in claims], 0
            )
            nearest = (i for i in np.argsort(distances)[:MAX_CANDIDATES] if distances[i] < 1)
            candidates = (checks[int(owners[i])] for i in nearest)
            matches = [
                SampleMatch(student, classmate, question, numbers)
                for classmate, other in candidates
                if (numbers := _list_matching_numbers(student, claims, other))
            ]
            if matches:
                yield max(matches, key=lambda match: len(match.numbers))


def _list_unexplained_claims(check: CheckResult) -> list[Claim]:
    """Return a claim for each distinctive value that no model of the student's own data gives."""
    claims = {
        claim.number.value: claim
        for claim in check.labelled_claims
        if is_distinctive(claim)
        and not any(find_match(claim, model) for model in (check.model, check.key.assigned))
    }
    return list(claims.values())


def _list_matching_numbers(
    student: StudentResult, claims: Sequence[Claim], other: CheckResult
) -> tuple[str, ...]:
    """Return the `claims` that the data of `other` give, or none if chance could explain them."""
    numbers = [c.number for c in claims if identifies_model(c, find_match(c, other.key.assigned))]
    is_convincing = (
        len(numbers) >= max(MIN_MATCH_COUNT, MIN_MATCH_SHARE * len(claims))
        and sum(len(number.digits) for number in numbers) >= MIN_DIGIT_COUNT
    )
    return tuple(student.document.get_text(n.span) for n in numbers) if is_convincing else ()
