"""The records of a binary workbook that give its extent, formats and hidden rows (MS-XLSB).

Calamine reads the values, but does not expose these.
"""

from collections.abc import Iterator
from struct import unpack_from
from typing import NamedTuple

_ROW_HEADER = 0  # BrtRowHdr
_FILLED_CELLS = (*range(2, 12), 62)  # BrtCellRk to BrtFmlaError, and BrtCellRString
_NUMBER_CELLS = (2, 5, 9)  # BrtCellRk, BrtCellReal, BrtFmlaNum
_NUMBER_FORMAT = 44  # BrtFmt
_STYLE = 47  # BrtXF
_SHEET = 156  # BrtBundleSh
_BEGIN_CELL_STYLES = 617  # BrtBeginCellXFs
_HIDDEN_ROW_FLAG = 0x10  # fDyZero


class NumberCell(NamedTuple):
    """A cell that holds a number. `row`, `column` and `style` are 0-based indices."""

    row: int
    column: int
    style: int
    is_row_hidden: bool


def find_relationship_id(workbook: bytes, title: str) -> str:
    """Return the relationship id of the sheet `title` in the part `workbook`."""
    id_by_title = {}
    for record_type, payload in _iter_records(workbook):
        if record_type == _SHEET:
            relationship_id, offset = _parse_string(payload, 8)
            id_by_title[_parse_string(payload, offset)[0]] = relationship_id
    return id_by_title[title]


def parse_formats(styles: bytes) -> tuple[dict[int, str], list[int]]:
    """Return the format codes by id, and the format id of each cell style, in the part `styles`."""
    codes: dict[int, str] = {}
    format_ids: list[int] = []
    for record_type, payload in _iter_records(styles):
        if record_type == _NUMBER_FORMAT:
            codes[unpack_from("<H", payload)[0]] = _parse_string(payload, 2)[0]
        elif record_type == _BEGIN_CELL_STYLES:
            format_ids.clear()  # The earlier records are named styles, which cells do not index.
        elif record_type == _STYLE:
            format_ids.append(unpack_from("<H", payload, 2)[0])
    return codes, format_ids


def iter_number_cells(sheet: bytes) -> Iterator[NumberCell]:
    """Yield the cells of the part `sheet` that hold numbers."""
    row = flags = 0
    for record_type, payload in _iter_records(sheet):
        if record_type == _ROW_HEADER:
            row, flags = unpack_from("<I7xB", payload)
        elif record_type in _NUMBER_CELLS:
            column, style = unpack_from("<II", payload)
            yield NumberCell(row, column, style & 0xFFFFFF, bool(flags & _HIDDEN_ROW_FLAG))


def count_cells(sheet: bytes) -> int:
    """Return the number of cells up to the last filled row and column of the part `sheet`."""
    row = row_count = column_count = 0
    for record_type, payload in _iter_records(sheet):
        if record_type == _ROW_HEADER:
            row = unpack_from("<I", payload)[0]
        elif record_type in _FILLED_CELLS:
            row_count = max(row_count, row + 1)
            column_count = max(column_count, unpack_from("<I", payload)[0] + 1)
    return row_count * column_count


def _iter_records(part: bytes) -> Iterator[tuple[int, bytes]]:
    """Yield the type and the payload of each record in `part`."""
    offset = 0
    while offset < len(part):
        record_type, offset = _parse_varint(part, offset)
        size, offset = _parse_varint(part, offset)
        yield record_type, part[offset : offset + size]
        offset += size


def _parse_varint(part: bytes, offset: int) -> tuple[int, int]:
    """Return the integer of up to four 7-bit groups at `offset`, and the offset after it."""
    value = 0
    for shift in range(0, 28, 7):
        byte = part[offset]
        offset += 1
        value |= (byte & 0x7F) << shift
        if byte < 0x80:
            break
    return value, offset


def _parse_string(payload: bytes, offset: int) -> tuple[str, int]:
    """Return the length-prefixed UTF-16 string at `offset`, and the offset after it."""
    end = offset + 4 + 2 * unpack_from("<I", payload, offset)[0]
    return payload[offset + 4 : end].decode("utf-16-le"), end
