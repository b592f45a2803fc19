"""`SubmissionRecord`: the text of a submission, stored so that later runs keep the whole class."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from reportgen.batch.publish import sanitize_directory_name
from reportgen.feedback.reading.documents import read_submission
from reportgen.feedback.reading.limits import UnreadReason
from reportgen.feedback.reading.platforms import Platform
from reportgen.feedback.reading.structure import StructuredText
from reportgen.feedback.reading.submissions import Submission

RECORD_FILE = ".submission.json"


@dataclass(frozen=True)
class SubmissionRecord:
    id: str
    name: str
    platform: Platform | None
    file_names: tuple[str, ...]
    skipped_files: tuple[str, ...]
    """See `Submission.skipped_files`."""
    document: StructuredText
    unread_files: dict[str, UnreadReason]

    @classmethod
    def from_submission(cls, submission: Submission) -> SubmissionRecord:
        reading = read_submission(submission)
        return cls(
            submission.id,
            submission.name,
            submission.platform,
            tuple(file.path.name for file in submission.files),
            submission.skipped_files,
            reading.document,
            dict(reading.unread_files),
        )

    def encode_json(self) -> bytes:
        return _ADAPTER.dump_json(self)


_ADAPTER = TypeAdapter(SubmissionRecord)


def load_records(output_directory: Path) -> dict[str, SubmissionRecord]:
    """Return the valid records in `output_directory`, by the name of their directory."""
    records: dict[str, tuple[str, SubmissionRecord]] = {}
    for path in sorted(output_directory.glob(f"*/{RECORD_FILE}")):
        with suppress(OSError, ValidationError):
            record = _ADAPTER.validate_json(path.read_bytes())
            # A copy of a student's directory is not another student.
            records.setdefault(record.id, (path.parent.name, record))
    return dict(records.values())


def assign_directories(
    submissions: Sequence[Submission],
    stored_records: dict[str, SubmissionRecord],
    reserved_names: Sequence[str],
) -> Iterator[str]:
    """Yield the directory name of each submission: that of its stored record, or an unused one."""
    names_by_id = {record.id: name for name, record in stored_records.items()}
    used_names = {name.casefold() for name in (*reserved_names, *stored_records)}
    for submission in submissions:
        stem = sanitize_directory_name(submission.stem)
        candidates = chain([stem], (f"{stem[:100]}-{number}" for number in count(2)))
        name = names_by_id.get(submission.id) or next(
            name for name in candidates if name.casefold() not in used_names
        )
        used_names.add(name.casefold())
        yield name
