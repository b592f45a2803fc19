"""The class list, as a course platform exports it or with one student on each line."""

import csv
import io
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from reportgen.config.files import decode_text, read_bytes
from reportgen.errors import ReportError
from reportgen.feedback.reading.platforms import Platform
from reportgen.feedback.records import SubmissionRecord

MAX_STUDENTS, MAX_BYTES = 5_000, 20_000_000
ID_COLUMNS = ("identifier", "id", "username")
"""The ids that Moodle, Canvas and Blackboard put in file names."""
OTHER_ID_COLUMNS = (
    *("sisuserid", "sisloginid", "idnumber", "studentid", "orgdefinedid"),
    *("emailaddress", "email"),
)
NAME_COLUMNS = ("fullname", "student", "name")
NAME_PART_COLUMNS = ("firstname", "lastname", "surname")
CANVAS_PLACEHOLDERS = ("Points Possible", "Student, Test", "Test Student")


@dataclass(frozen=True)
class RosterEntry:
    id: str
    """The id in the platform's file names. It is the name if the roster has no such id."""
    name: str = ""
    platform: Platform | None = None
    """The platform that imports grades by `id`."""
    cells: Mapping[str, str] = frozendict()
    """The row, by the lower-case letters of each column's name."""

    @property
    def identifiers(self) -> set[str]:
        cells = (self.cells.get(name, "") for name in (*ID_COLUMNS, *OTHER_ID_COLUMNS))
        return {text.casefold() for text in (self.id, *cells) if text}


def read_roster(path: Path) -> list[RosterEntry]:
    """Return the students in the file at `path`, or raise `ReportError`."""
    text = decode_text(read_bytes(path, MAX_BYTES), path.name)[0].strip()
    rows = csv.reader(io.StringIO(text), delimiter=max(",;\t", key=text.partition("\n")[0].count))
    known_columns = {*ID_COLUMNS, *OTHER_ID_COLUMNS, *NAME_COLUMNS, *NAME_PART_COLUMNS}
    try:
        header = [re.sub(r"[\W_]", "", cell.casefold()) for cell in next(rows, [])]
        if known_columns.intersection(header):
            entries = [_parse_row(dict(zip(header, row, strict=False))) for row in rows]
        elif len(header) > 2:
            raise ReportError(
                f"{path} has several columns, but none called ID, Identifier, Username or Name. "
                "Rename its columns in English, or list one student on each line."
            )
        else:
            entries = [RosterEntry(line.strip()) for line in text.split("\n")]
    except csv.Error as error:
        raise ReportError(f"{path}:{rows.line_num}: {error}. Export the roster again.") from None
    entries = [entry for entry in entries if entry.id and entry.name not in CANVAS_PLACEHOLDERS]
    if not 0 < len(entries) <= MAX_STUDENTS:
        raise ReportError(f"{path} must name 1 to {MAX_STUDENTS:,} students, one on each line.")
    return entries


def _parse_row(row: Mapping[str, str]) -> RosterEntry:
    # Brightspace puts # before its ids.
    cells = {name: cell.strip().removeprefix("#") for name, cell in row.items()}

    def get_first(names: Sequence[str]) -> str:
        return next(filter(None, map(cells.get, names)), "")

    name = get_first(NAME_COLUMNS) or " ".join(filter(None, map(cells.get, NAME_PART_COLUMNS)))
    if participant := re.fullmatch(r"Participant ?(\d+)", cells.get("identifier", "")):
        return RosterEntry(participant[1], name, "moodle", cells)
    if "id" in cells and "section" in cells:
        return RosterEntry(cells["id"], name, "canvas", cells)
    # The id in Brightspace's file names is in none of its exports.
    student_id = "" if "endoflineindicator" in cells else get_first(ID_COLUMNS)
    student_id = student_id or name or get_first((*ID_COLUMNS, *OTHER_ID_COLUMNS))
    return RosterEntry(student_id, name, None, cells)


def match_roster(
    roster: Sequence[RosterEntry], records: Sequence[SubmissionRecord]
) -> dict[str, RosterEntry]:
    """Return the entry of each of `records` by its id. An ambiguous match is left out."""
    indices_by_key: dict[tuple[str, str], set[int]] = {}
    for index, entry in enumerate(roster):
        keys = [("id", entry.id.casefold()), ("name", _normalize_name(entry.name or entry.id))]
        for key in (*keys, *(("other", text) for text in entry.identifiers)):
            indices_by_key.setdefault(key, set()).add(index)
    matches = {}
    for record in records:
        keys = [("id", record.id.casefold()), ("name", _normalize_name(record.name or record.id))]
        # A platform's internal id may equal another student's institutional one.
        if record.platform in (None, "blackboard"):
            keys.insert(1, ("other", record.id.casefold()))
        indices = next(filter(None, map(indices_by_key.get, keys)), set[int]())
        if len(indices) == 1:
            matches[record.id] = min(indices)
    counts = Counter(matches.values())
    return {key: roster[index] for key, index in matches.items() if counts[index] == 1}


def _normalize_name(name: str) -> str:
    """Return `name` without case, punctuation or word order."""
    return " ".join(sorted(re.findall(r"[^\W_]+", name.casefold()))) or name
