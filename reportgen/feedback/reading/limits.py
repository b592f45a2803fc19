"""The size limits above which a submission is not read."""

from typing import Literal

MAX_FILE_BYTES = 50_000_000
MAX_UNPACKED_BYTES = 100_000_000
MAX_XML_BYTES = 10_000_000
MAX_PAGES = 200
MAX_CHARACTERS = 500_000

type UnreadReason = Literal["empty", "scanned", "corrupt", "oversized", "format", "failed"]


class UnreadError(Exception):
    """A file gave no text. The templates word `reason`."""

    def __init__(self, reason: UnreadReason) -> None:
        super().__init__(reason)
        self.reason: UnreadReason = reason


def validate_size(size: int, max_size: int) -> None:
    if size > max_size:
        raise UnreadError("oversized")
