"""Reading and decoding of user-supplied files, such as configs and data files."""

from pathlib import Path

from charset_normalizer import from_bytes

from reportgen.errors import ReportError, suggest_choice


def read_bytes(path: Path, max_bytes: int) -> bytes:
    """Return the content of `path`. Raise `ReportError` if unreadable or over `max_bytes`."""
    try:
        if path.is_dir():
            raise ReportError(f"{path} is a folder. Name a file inside it.")
        if not path.is_file():
            raise ReportError(f"The file {path} does not exist. {_suggest_file_name(path)}")
        if (size := path.stat().st_size) > max_bytes:
            raise ReportError(
                f"{path.name} is {size / 1e6:,.1f} MB, over the limit of {max_bytes / 1e6:g} MB. "
                "Split it, or keep only what the analysis needs."
            )
        return path.read_bytes()
    except OSError as error:
        raise ReportError(
            f"{path} could not be opened: {error.strerror}. "
            "Close any program that has it open, and check that you may read it."
        ) from None


def _suggest_file_name(path: Path) -> str:
    names = sorted(file.name for file in path.parent.glob("*") if file.is_file())
    hint = suggest_choice(path.name, names)
    return hint if hint.endswith("?") else "Check its name and folder."


def decode_text(content: bytes, file_name: str, encoding: str | None = None) -> tuple[str, str]:
    """Return `content` as text with LF line endings, and the encoding used.

    `file_name` is used in the error message. `encoding`, if given, is the only one tried.
    """
    # Prefer UTF-8: charset_normalizer ranks Windows-1252 first for a short UTF-8 file with "°C".
    candidate_encodings = [encoding] if encoding else ["utf_8", "utf_16", "cp1252"]
    matches = from_bytes(
        content, cp_isolation=candidate_encodings, threshold=10, preemptive_behaviour=False
    )
    match = max(matches, key=lambda match: match.encoding == "utf_8", default=None)
    if match is None:
        raise ReportError(
            f"{file_name} is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}. "
            "Save it again as UTF-8, or for a data file give the right `encoding` under `data`."
        )
    return str(match).replace("\r\n", "\n").replace("\r", "\n"), match.encoding
