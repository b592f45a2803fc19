"""Parsing of the file names and receipts that course platforms export."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from pathlib import PurePosixPath
from typing import Literal

from reportgen.config.files import decode_text

type Platform = Literal["moodle", "blackboard", "brightspace", "canvas"]

FILE_NAME_PATTERNS: dict[Platform, str] = {
    "moodle": r"(?P<name>[^/]+?)_(?P<id>\d+)_assignsubmission_",
    # Both the title and the id may hold underscores, so only both together identify a student.
    "blackboard": r"(?P<key>[^/]+?_(?P<id>[^_/]+))_attempt_(?P<attempt>\d{4}(?:-\d\d){5})",
    "brightspace": r"(?P<id>\d+)-\d+ - (?P<name>[^/]+?) - (?P<attempt>.*?\d{4}.*?(?= - |$))?",
    "canvas": r"(?:LATE_)?(?P<name>[^\s_]+)_(?:LATE_|late_)?"
    r"(?P<id>\d+(?=_)|(?:(?<=anon_)|(?<=anon_LATE_))[A-Za-z0-9]{5})"
    r"_(?:(?P<attachment>\d{4,})_|(?:text|link)\.html)",
}
CANVAS_ARCHIVE = re.compile(r"submissions(?: ?\(\d+\))?")
CANVAS_ANONYMOUS_NAME = "anon"
MIN_CANVAS_ID_LENGTH = 3
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
RECEIPT_NAME = re.compile(r"_attempt_[\d-]{19}\.txt$")
NO_TYPED_TEXT = "There is no student submission text data"


@dataclass(frozen=True)
class SubmitterInfo:
    key: str
    """The same for all the files of one student."""
    id: str
    stem: str
    """The name of the file or directory that was parsed."""
    name: str = ""
    platform: Platform | None = None
    attempt: str = ""
    """The timestamp as it is written, which is the same for the files of one upload."""
    attachment_id: str = ""
    """Canvas's id of the file."""

    @property
    def upload_time(self) -> datetime | None:
        """The time of `attempt`, or None if it is neither numeric nor in English."""
        with suppress(ValueError):
            return datetime.strptime(self.attempt, "%Y-%m-%d-%H-%M-%S")
        pattern = r"(.+?),? (\d{4}) (\d?\d)[:_]?(\d\d) ?([ap]?)"
        with suppress(ValueError):
            if match := re.match(pattern, " ".join(self.attempt.lower().split())):
                day_and_month, year, hour, minute, period = match.groups()
                return datetime(
                    int(year),
                    MONTHS.index(re.sub(r"[\W\d]", "", day_and_month)[:3]) + 1,
                    int(re.sub(r"\D", "", day_and_month)),
                    int(hour) % 12 + 12 * (period == "p") if period else int(hour),
                    int(minute),
                )
        return None


def parse_submitter(path: str) -> SubmitterInfo | None:
    for part in PurePosixPath(path[:1000]).parts:
        for platform, pattern in FILE_NAME_PATTERNS.items():
            if match := re.match(pattern, part):
                fields = match.groupdict("")
                return SubmitterInfo(
                    fields.get("key", fields["id"]),
                    fields["id"],
                    PurePosixPath(part).stem if path.endswith(part) else part,
                    fields.get("name", ""),
                    platform,
                    fields.get("attempt", ""),
                    fields.get("attachment", ""),
                )
    return None


def is_canvas_export(
    submitters: Sequence[SubmitterInfo], source_name: str, known_ids: Collection[str]
) -> bool:
    """Return whether `submitters`, whose file names have Canvas's form, come from Canvas.

    A teacher's own scheme, such as `Lab_3_20261001_name`, has that form too. `source_name` is the
    name of their zip or directory, and `known_ids` are ids that are known to be Canvas's.
    """
    ids, names = {info.id for info in submitters}, {info.name for info in submitters}
    if len({(info.id, info.name) for info in submitters}) > len(ids):
        return False
    if ids <= set(known_ids) or names == {CANVAS_ANONYMOUS_NAME}:
        return True
    if 2 * sum(_is_date(info.attachment_id) for info in submitters) > len(submitters):
        return False
    if len(names) > 1:
        return True
    has_marker = any(not info.attachment_id or "_LATE_" in info.stem for info in submitters)
    is_single_student = len(submitters) == 1 or bool(CANVAS_ARCHIVE.fullmatch(source_name))
    has_plausible_ids = min(map(len, ids)) >= MIN_CANVAS_ID_LENGTH
    return has_marker or (len(ids) == 1 and is_single_student and has_plausible_ids)


def _is_date(digits: str) -> bool:
    with suppress(ValueError):
        return len(digits) == 8 and 2000 <= date.fromisoformat(digits).year < 2100
    return False


@dataclass(frozen=True)
class Receipt:
    """The text file that Blackboard exports with each attempt."""

    name: str = ""
    id: str = ""
    typed_text: str = ""
    """An answer that was typed into the page."""

    @classmethod
    def from_bytes(cls, content: bytes) -> Receipt:
        text = decode_text(content, "")[0]
        header = re.match(r"\W*\w+: ?(.{0,200}) \((.{1,100})\) *\n", text)
        typed_text = text.partition("\nSubmission Field:")[2].partition("\nComments:")[0].strip()
        name, identifier = header.groups() if header else ("", "")
        return cls(name, identifier, "" if typed_text.startswith(NO_TYPED_TEXT) else typed_text)
