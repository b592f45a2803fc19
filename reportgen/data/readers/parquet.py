"""Reader for Parquet files."""

import pyarrow as pa
import pyarrow.parquet as pq

from reportgen.data import limits
from reportgen.data.column import Column
from reportgen.data.parsing.cells import Cells, clean_text
from reportgen.data.parsing.notation import Notation
from reportgen.data.readers.errors import translate_read_errors


def read_parquet_columns(content: bytes, file_name: str, notation: Notation) -> list[Column]:
    """Return the columns in `content`, without those of an unnamed pandas index."""
    with translate_read_errors("Parquet", file_name):
        file = pq.ParquetFile(pa.BufferReader(content))
        metadata = file.metadata
        limits.validate_shape(file_name, metadata.num_rows, metadata.num_columns)
        unpacked_size = sum(
            metadata.row_group(index).total_byte_size for index in range(metadata.num_row_groups)
        )
        limits.validate_unpacked_size(file_name, unpacked_size)
        table = file.read(use_threads=False)
        table.validate(full=True)
        return [
            _build_column(clean_text(header), values.combine_chunks(), notation)
            for header, values in zip(table.column_names, table.columns, strict=True)
            if not header.startswith("__index_level_")
        ]


def _build_column(name: str, values: pa.Array, notation: Notation) -> Column:
    if not pa.types.is_dictionary(values.type):
        cells = Cells(values, stores_durations=pa.types.is_duration(values.type))
        return Column(name, cells, notation)
    return Column(
        name,
        Cells(values.dictionary_decode()),
        notation,
        declared_levels=tuple(Cells(values.dictionary).text.to_pylist()),
        is_ordered=values.type.ordered,
    )
