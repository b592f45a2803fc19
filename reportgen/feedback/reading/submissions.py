"""Grouping of files, directories and zips into one submission per student."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from pathlib import Path, PurePosixPath
from zipfile import ZipFile, ZipInfo

from reportgen.errors import ReportError
from reportgen.feedback.reading.platforms import (
    RECEIPT_NAME,
    Platform,
    Receipt,
    SubmitterInfo,
    is_canvas_export,
    parse_submitter,
)

MAX_FILES = 20_000
MAX_RECEIPT_BYTES = 1_000_000
# With fewer, a typed answer that accompanies a file only says "see attached".
MIN_TYPED_WORDS = 20
# R Markdown and Quarto sources are absent: they have results only once they are knitted.
WRITE_UP_EXTENSIONS = (
    *(".docx", ".doc", ".odt", ".pages", ".pdf", ".html", ".htm", ".ipynb", ".tex"),
    *(".md", ".markdown", ".txt", ".text"),
)
SYSTEM_FILE = re.compile(r"(?:^|/)(?:\.[^./]|~\$|__MACOSX/|Thumbs\.db$|desktop\.ini$)")


@dataclass(frozen=True)
class SubmittedFile:
    path: PurePosixPath
    """Relative to the directory or zip that was given. It is a label, and is never written to."""
    size: int
    read: Callable[[], bytes]
    source_name: str = ""
    """The name of that directory or zip, which distinguishes files of the same name."""


@dataclass(frozen=True)
class Submission:
    id: str
    name: str
    """The student's, where the platform gives it."""
    stem: str
    files: tuple[SubmittedFile, ...]
    platform: Platform | None = None
    skipped_files: tuple[str, ...] = ()
    """The write-ups of other uploads that are not read, and that no later file clearly replaces."""


def collect_submissions(
    paths: Sequence[Path],
    stack: ExitStack,
    excluded: Sequence[Path],
    canvas_ids: Collection[str] = (),
) -> list[Submission]:
    """Return the submissions in `paths`, ignoring `excluded`. `stack` keeps zips open.

    `canvas_ids` are the ids of students who are known to use Canvas.
    """
    excluded_paths = [path.resolve() for path in excluded]
    files: list[SubmittedFile] = []
    for path in dict.fromkeys(paths):
        for file in _list_files(path, stack, excluded_paths):
            if not SYSTEM_FILE.search(str(file.path)):
                files.append(file)
            if len(files) > MAX_FILES:
                raise ReportError(f"{path} holds over {MAX_FILES:,} files. Name a smaller part.")
    if not files:
        raise ReportError(f"{paths[0]} holds no submissions. Check that it is the right place.")
    return _group_by_student(files, canvas_ids)


def _list_files(
    path: Path, stack: ExitStack, excluded_paths: list[Path]
) -> Iterator[SubmittedFile]:
    if path.is_dir():
        for file in sorted(path.rglob("*")):
            is_excluded = any(map(file.resolve().is_relative_to, excluded_paths))
            if file.is_file() and not file.is_symlink() and not is_excluded:
                relative_path = PurePosixPath(file.relative_to(path).as_posix())
                yield SubmittedFile(
                    relative_path, file.stat().st_size, file.read_bytes, path.resolve().name
                )
    elif not path.is_file():
        raise ReportError(f"{path} does not exist. Check its name and folder.")
    elif path.suffix.lower() == ".zip" and not parse_submitter(path.name):
        try:
            archive = stack.enter_context(ZipFile(path))
        except Exception as error:
            raise ReportError(f"{path} is not a sound zip ({error}). Download it again.") from None
        for entry in sorted(archive.infolist(), key=lambda entry: entry.filename):
            if not entry.is_dir():
                relative_path = PurePosixPath(entry.filename.replace("\\", "/").lstrip("/"))
                yield SubmittedFile(
                    relative_path,
                    entry.file_size,
                    partial(_read_zip_entry, archive, entry),
                    path.stem,
                )
    else:
        directory = path.resolve().parent.name
        relative_path = PurePosixPath(directory if parse_submitter(directory) else "", path.name)
        yield SubmittedFile(relative_path, path.stat().st_size, path.read_bytes, directory)


def _read_zip_entry(archive: ZipFile, entry: ZipInfo) -> bytes:
    with archive.open(entry) as file:
        return file.read(entry.file_size)


def _parse_submitters(
    files: Sequence[SubmittedFile], canvas_ids: Collection[str]
) -> list[SubmitterInfo | None]:
    """Parse the path of each of `files`. Canvas's names are judged for each source as a whole."""
    submitters = [parse_submitter(str(file.path)) for file in files]
    candidates: dict[str, dict[int, SubmitterInfo]] = {}
    for index, (file, submitter) in enumerate(zip(files, submitters, strict=True)):
        if submitter and submitter.platform == "canvas":
            candidates.setdefault(file.source_name, {})[index] = submitter
    for source_name, by_index in candidates.items():
        if not is_canvas_export(list(by_index.values()), source_name, canvas_ids):
            for index in by_index:
                submitters[index] = None
    return submitters


def _group_by_student(files: list[SubmittedFile], canvas_ids: Collection[str]) -> list[Submission]:
    """Without a platform's names, a file is a student, unless each has a directory."""
    top_directories = {file.path.parts[:-1][:1] for file in files}
    if (
        len(top_directories) == 1
        and () not in top_directories
        and not parse_submitter(files[0].path.parts[0])
    ):
        nested_files = (replace(file, path=PurePosixPath(*file.path.parts[1:])) for file in files)
        return _group_by_student(list(nested_files), canvas_ids)
    submitters = _parse_submitters(files, canvas_ids)
    groups: dict[tuple[str, str], list[tuple[SubmitterInfo, SubmittedFile]]] = {}
    for file, parsed in zip(files, submitters, strict=True):
        if str(file.path) == "index.html" and any(submitters):  # Brightspace's list of the class
            continue
        stem = file.path.parts[0] if file.path.parts[1:] else file.path.stem
        submitter = parsed or SubmitterInfo(stem, stem, stem)
        groups.setdefault((submitter.key, "" if parsed else file.source_name), []).append(
            (submitter, file)
        )
    submissions = {key: _create_submission(members) for key, members in groups.items()}
    id_counts = Counter(submission.id for submission in submissions.values())
    return [
        submission if id_counts[submission.id] == 1 else _disambiguate(submission, *key)
        for key, submission in submissions.items()
    ]


def _disambiguate(submission: Submission, key: str, source_name: str) -> Submission:
    prefix = f"{source_name}-" if source_name else ""
    return replace(submission, id=prefix + key, stem=prefix + submission.stem)


def _is_write_up(file: SubmittedFile) -> bool:
    return file.path.suffix.lower() in WRITE_UP_EXTENSIONS


def _select_last_upload(members: list[tuple[SubmitterInfo, SubmittedFile]]) -> Submission:
    """Return the last upload that has a write-up, with any scripts or data that followed it."""
    members = sorted(members, key=lambda member: member[0].upload_time or datetime.min)
    candidates = [info for info, file in members if _is_write_up(file)] or [members[-1][0]]
    last = next(info for info in candidates if info.attempt == candidates[-1].attempt)
    start = next(index for index, (info, _) in enumerate(members) if info.attempt == last.attempt)

    def get_original_stem(info: SubmitterInfo, file: SubmittedFile) -> str:
        return file.path.stem.rpartition(info.attempt or "/")[2].strip(" -_").casefold()

    # Of the uploads of one file, the latest replaces the others.
    kept = {
        (
            get_original_stem(info, file),
            file.path.suffix,
            file.path.parts[1:-1],
            file.source_name,
        ): file
        for info, file in members[start:]
        if info.attempt == last.attempt or not _is_write_up(file)
    }
    is_ordered = all(info.upload_time for info, _ in members)
    replaced_stems = {stem for stem, *_ in kept} if is_ordered else set()
    skipped_files = tuple(
        file.path.name
        for info, file in members
        if info.platform == "brightspace"
        and info.attempt != last.attempt
        and _is_write_up(file)
        and get_original_stem(info, file) not in replaced_stems
    )
    files = tuple(kept.values()) if last.attempt else tuple(file for _, file in members)
    return Submission(last.id, last.name, last.stem, files, last.platform, skipped_files)


def _create_submission(members: list[tuple[SubmitterInfo, SubmittedFile]]) -> Submission:
    """Return one student's submission, with any Blackboard receipt replaced by its content."""
    submission = _select_last_upload(members)
    files = list(submission.files)
    if not (
        receipt_file := next((file for file in files if RECEIPT_NAME.search(file.path.name)), None)
    ):
        return submission
    files.remove(receipt_file)
    receipt = Receipt()
    with suppress(Exception):  # A damaged receipt must not stop the run.
        receipt = (
            Receipt.from_bytes(receipt_file.read())
            if receipt_file.size <= MAX_RECEIPT_BYTES
            else receipt
        )
    if not files or len(receipt.typed_text.split()) >= MIN_TYPED_WORDS:
        typed = receipt.typed_text.encode()
        path = (
            receipt_file.path.with_suffix(".html") if typed.startswith(b"<") else receipt_file.path
        )
        files.append(SubmittedFile(path, len(typed), lambda: typed))
    identifier = receipt.id if members[0][0].key.endswith(f"_{receipt.id}") else submission.id
    return replace(submission, id=identifier, name=receipt.name, files=tuple(files))
