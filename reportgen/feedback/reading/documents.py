"""Reading of a submission's files into one structured text."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from reportgen.document.filters import UNPRINTABLE_CHARACTER
from reportgen.feedback.reading import markup, office
from reportgen.feedback.reading.limits import (
    MAX_CHARACTERS,
    MAX_FILE_BYTES,
    UnreadError,
    UnreadReason,
    validate_size,
)
from reportgen.feedback.reading.structure import PICTURE, Chunk, StructuredText, build_structure
from reportgen.feedback.reading.submissions import Submission, SubmittedFile

MIN_WORDS = 3
READERS: Mapping[str, Callable[[bytes], Iterable[Chunk]]] = {
    ".docx": office.read_word,
    ".pdf": office.read_pdf,
    ".tex": markup.read_latex,
    ".ipynb": markup.read_notebook,
    **dict.fromkeys((".html", ".htm"), markup.read_html),
    **dict.fromkeys((".md", ".markdown", ".rmd", ".qmd", ".txt", ".text"), markup.read_markdown),
}
# Ligatures, and the italic and full-width letters of equations.
_COMPATIBILITY_FORMS = re.compile("[\ufb00-\ufb06\uff01-\uff5e\u210e\U0001d400-\U0001d7ff]+")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]")
# Some PDF writers encode a minus sign as a soft hyphen.
_HYPHEN = re.compile("[\u2010\u2011]|(?<!\\w)\u00ad(?=\\.?\\d)")
_EXPONENT = re.compile(r"[\^ˆ](?:\(([-−–+]?\d{1,3})\)|\{?([-−–+]?\d{1,3})(?![.\d]\d)\}?)\^?")
_SUBSCRIPT = re.compile(r"(?<=[^\W\d_]|[²̂])(?<![^\W\d_]{2})_\{?(\d{1,6}(?:, ?\d{1,7})?)\}?")
_TO_SUPERSCRIPT = str.maketrans("-−–+0123456789", "⁻⁻⁻⁺⁰¹²³⁴⁵⁶⁷⁸⁹")
_TO_SUBSCRIPT = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


@dataclass(frozen=True)
class ReadResult:
    document: StructuredText
    unread_files: Mapping[str, UnreadReason]
    """The reason for each file that gave no text, by file name."""


def read_submission(submission: Submission) -> ReadResult:
    chunks, unread_files = [], {}
    for file in submission.files:
        try:
            chunks += _read_file(file)
        except UnreadError as error:
            unread_files[file.path.name] = error.reason
    if sum(len(chunk.text) for chunk in chunks) > MAX_CHARACTERS:
        return ReadResult(StructuredText(), {f.path.name: "oversized" for f in submission.files})
    return ReadResult(build_document(chunks), unread_files)


def build_document(chunks: Iterable[Chunk]) -> StructuredText:
    return build_structure([Chunk(kind, _normalize_text(text)) for kind, text in chunks])


def _read_file(file: SubmittedFile) -> list[Chunk]:
    if not (reader := READERS.get(extension := file.path.suffix.lower())):
        raise UnreadError("format")
    if not 0 < file.size <= MAX_FILE_BYTES:
        raise UnreadError("oversized" if file.size else "empty")
    try:
        chunks = list(reader(file.read()))
    except UnreadError:
        raise
    except Exception:  # A damaged file raises almost any exception.
        raise UnreadError("corrupt") from None
    text = " ".join(chunk.text for chunk in chunks)
    validate_size(len(text), MAX_CHARACTERS)
    if len(text.replace(PICTURE, "").split()) < MIN_WORDS:
        raise UnreadError("scanned" if extension == ".pdf" or PICTURE in text else "empty")
    return chunks


def _normalize_text(text: str) -> str:
    text = _COMPATIBILITY_FORMS.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    text = _INVISIBLE.sub("", _HYPHEN.sub("-", unicodedata.normalize("NFC", text)))
    text = re.sub("[\u00a0\u2009\u202f]", " ", UNPRINTABLE_CHARACTER.sub(" ", text))
    text = re.sub(r"([ \t]{60})[ \t]+", r"\1", text)
    text = _EXPONENT.sub(lambda match: (match[1] or match[2]).translate(_TO_SUPERSCRIPT), text)
    text = _SUBSCRIPT.sub(lambda match: match[1].translate(_TO_SUBSCRIPT), text)
    return re.sub(r"[_^]\{([^{}\n]{1,20})\}", r"\1", text)
