"""Detection of a file's format from its first bytes, because extensions are often wrong."""

import re
from collections.abc import Callable
from contextlib import suppress
from io import BufferedIOBase, BytesIO
lazy import bz2
lazy import gzip
lazy import lzma
lazy import zipfile
lazy import zlib
lazy from compression import zstd

from reportgen.data import limits
from reportgen.errors import ReportError

_FORMAT_BY_SIGNATURE = {
    rb"PK\x03\x04|\xd0\xcf\x11\xe0": "workbook",
    rb"\$FL[23]": "sav",
    rb".{40}ASCII SPSS PORT FILE|.{440,500}SPSSPORT": "por",
    rb"<stata_dta>": "dta",
    rb"\x00{12}\xc2\xea\x81\x60": "sas7bdat",
    rb"HEADER RECORD\*{7}LIB": "xpt",
    rb"PAR1\x15": "parquet",
    rb"RD[ABX][23]\r?\n|X\n\x00\x00\x00[\x02\x03]|A\r?\n[23]\r?\n[0-9]{6}\r?\n[0-9]{6}\r?\n": "r",
}
_EXPORT_ADVICE_BY_PROGRAM = {
    "jamovi": "In jamovi, choose Export from the menu, and save the data as SPSS (sav) or CSV.",
    "JASP": "In JASP, choose Export Data from the menu, and save the data as CSV.",
}


def detect_format(content: bytes, file_name: str) -> str:
    """Return "text", "workbook", "parquet", "r" or a statistical program's usual extension.

    Raises `ReportError` for a jamovi or JASP file, for which no library exists.
    """
    if content.startswith(b"PK") and (program := _detect_project_program(content)):
        raise ReportError(
            f"{file_name} is a {program} project, which cannot be read directly. "
            f"{_EXPORT_ADVICE_BY_PROGRAM[program]}"
        )
    for signature, file_format in _FORMAT_BY_SIGNATURE.items():
        if re.match(signature, content, re.DOTALL):
            return file_format
    # Files from before Stata 13 have no signature.
    return "dta" if content and file_name.lower().endswith(".dta") else "text"


def decompress_content(content: bytes, file_name: str) -> bytes:
    """Return `content` unpacked if it is valid gzip, bzip2, xz or Zstandard, else unchanged."""
    open_stream: Callable[[BytesIO], BufferedIOBase]
    if content.startswith(b"\x1f\x8b"):
        open_stream = gzip.open
    elif re.match(rb"BZh[1-9]1AY&SY", content):
        open_stream = bz2.BZ2File
    elif content.startswith(b"\xfd7zXZ"):
        open_stream = lzma.LZMAFile
    elif content.startswith(b"\x28\xb5\x2f\xfd"):
        open_stream = zstd.ZstdFile
    else:
        return content
    with (
        open_stream(BytesIO(content)) as stream,
        suppress(OSError, EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError),
    ):
        # Seeking measures the size without holding the data.
        limits.validate_unpacked_size(file_name, stream.seek(limits.MAX_UNPACKED_BYTES + 1))
        stream.seek(0)
        return stream.read()
    return content


def _detect_project_program(content: bytes) -> str | None:
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(BytesIO(content)) as archive:
        entries = set(archive.namelist())
        if entries & {"analyses.json", "internal.sqlite"}:
            return "JASP"
        if {"metadata.json", "data.bin"} <= entries:
            return "jamovi"
    return None
