"""A pandas DataFrame, or a Parquet file, as rows of text. The header counts as line 1, as in a CSV file."""

import io
from collections.abc import Iterator

import pandas as pd
import pyarrow
from pyarrow import compute

from ..errors import LinkLensError
from . import limits
from .grid import Row
from .inputs import File, opened
from .values import as_text

ROWS_PER_BLOCK = 16_384


def frame_rows(frame: pd.DataFrame) -> Iterator[Row]:
    """Line 1 is missing if the columns are only numbered."""
    is_headed = not frame.columns.equals(pd.RangeIndex(frame.shape[1]))
    # An index of unnamed integers only counts the rows.
    if any(frame.index.names) or not pd.api.types.is_integer_dtype(frame.index):
        frame = frame.reset_index(allow_duplicates=True)
    if is_headed:
        yield 1, list(map(as_text, frame.columns))
    yield from enumerate(_cells(frame), 2)


def parquet_rows(file: File) -> Iterator[Row]:
    from pyarrow import parquet  # slow to import

    with opened(file) as content:
        packed = io.BytesIO(content.read(limits.UNPACKED_BYTES + 1))
    limits.require_unpacked(file, packed.getbuffer().nbytes)
    try:
        about = parquet.read_metadata(packed)
        limits.require_count(file, about.num_rows, limits.LINES, "rows")
        stated = sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups))
        limits.require_unpacked(file, stated)
        # A text that is stored once may stand in every row, so it stays coded until its size is known.
        table = parquet.ParquetFile(packed, read_dictionary=[column.path for column in about.schema])
        size = 0
        for block in table.iter_batches(ROWS_PER_BLOCK):
            size += sum(map(_decoded_size, block.columns))
            limits.require_unpacked(file, size)
        if (names := table.schema_arrow.names) != list(map(str, range(len(names)))):
            yield 1, list(map(as_text, names))
        blocks = parquet.ParquetFile(packed).iter_batches(ROWS_PER_BLOCK)
        frames = (block.to_pandas(ignore_metadata=True, integer_object_nulls=True) for block in blocks)
        yield from enumerate((cells for frame in frames for cells in _cells(frame)), 2)
    except (pyarrow.ArrowException, OSError, UnicodeError) as error:
        raise LinkLensError(f"{file} is not a whole Parquet file.", "Export it again.") from error


def _cells(frame: pd.DataFrame) -> Iterator[list[str]]:
    for start in range(0, len(frame), ROWS_PER_BLOCK):
        block = frame.iloc[start : start + ROWS_PER_BLOCK]
        # `tolist` is quicker, but would make 0.10000000149 of a single-precision 0.1.
        columns = (cells.array if cells.dtype == "float32" else cells.tolist() for _, cells in block.items())
        yield from map(list, zip(*(map(as_text, column) for column in columns), strict=True))


def _decoded_size(column: pyarrow.Array) -> int:
    if pyarrow.types.is_dictionary(column.type):
        lengths = compute.binary_length(column.dictionary).take(column.indices)
        return len(column) + (lengths.sum().as_py() or 0)
    if pyarrow.types.is_struct(column.type):
        return sum(map(_decoded_size, column.flatten()))
    return _decoded_size(column.values) if pyarrow.types.is_nested(column.type) else column.nbytes
