"""The cases of sentences.txt, whose first lines describe its format."""

from pathlib import Path

import pytest

MIN_RECALL = 0.68
MAX_NEEDLESS_PER_TEXT = 0.17


def list_cases():
    for line in Path(__file__).with_name("sentences.txt").read_text("utf-8").splitlines():
        if line.startswith("@"):
            assignment = line[1:]
        elif line.startswith("="):
            context = line[1:].strip()
        elif line.startswith("#"):
            expected = set(line[1:].split())
        elif line and not line.startswith(";"):
            text = context.replace("{}", line) if "{}" in context else f"{context}\n\n{line}"
            yield assignment, text.replace("\\n", "\n"), expected


@pytest.fixture(scope="module")
def outcomes(get_labels):
    return [(text, get_labels(name, text), expected) for name, text, expected in list_cases()]


def test_no_sentence_loses_points_unfairly(outcomes):
    unfair = [
        (text, label)
        for text, labels, expected in outcomes
        for label in labels
        if not label.endswith("?") and label not in expected
    ]
    assert unfair == []


def test_most_mistakes_are_found_or_suggested(outcomes):
    is_reported = [
        label in labels or f"{label}?" in labels
        for _, labels, expected in outcomes
        for label in expected
    ]
    assert sum(is_reported) / len(is_reported) >= MIN_RECALL


def test_few_suggestions_are_needless(outcomes):
    needless_counts = [
        len({label.rstrip("?") for label in labels} - expected - {"inconsistent_p"})
        for _, labels, expected in outcomes
    ]
    assert sum(needless_counts) / len(needless_counts) <= MAX_NEEDLESS_PER_TEXT
