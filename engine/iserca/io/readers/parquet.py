"""Parquet files."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
from pyarrow import parquet

from iserca.edits import Role
from iserca.errors import InputError
from iserca.io.options import ReadOptions
from iserca.io.pictures import holds_pictures, unpack_pictures
from iserca.io.readers.raw import RawRows, RawTable
from iserca.table.limits import batch_rows
from iserca.table.thumbnails import FILES_A_BATCH


def read_parquet(path: Path, options: ReadOptions) -> RawTable:
    with path.open("rb") as file:
        table = parquet.ParquetFile(file)
        names, metadata = table.schema_arrow.names, table.metadata
        some = next(table.iter_batches(8), None)
        shown = next((at for at in range(len(names)) if some and holds_pictures(some[at])), None)
    if not names:
        raise InputError(f"{path.name} has no columns.")
    width = len(names)
    if metadata.num_row_groups and (group := metadata.row_group(0)).num_rows:
        values = sum(group.column(at).num_values for at in range(group.num_columns))
        width = values // group.num_rows  # counts each number of an embedding

    skipped: list[str] = []

    def batches() -> Iterator[RawRows]:
        done = 0
        with path.open("rb") as file:
            table = parquet.ParquetFile(
                file, buffer_size=1 << 16, pre_buffer=False, page_checksum_verification=True
            )
            for batch in table.iter_batches(
                4 * batch_rows(width) if shown is None else FILES_A_BATCH
            ):
                batch.validate(full=True)
                columns, pictures = batch.columns, None
                if shown is not None:
                    columns[shown], pictures, unread = unpack_pictures(columns[shown], done)
                    skipped.extend(unread)
                done += batch.num_rows
                yield RawRows(
                    list(map(_plain, columns)), done / max(metadata.num_rows, done), pictures
                )

    roles = {} if shown is None else {names[shown]: Role.PICTURE}
    size = metadata.num_rows, width
    return RawTable(names, batches(), size, skipped=skipped, folder=path.parent, roles=roles)


def _plain(column: pa.Array) -> pa.Array:
    """The same values, in the simplest type that holds them."""
    if isinstance(column, pa.ExtensionArray) and pa.types.is_nested(column.storage.type):
        column = column.storage
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if pa.types.is_large_string(column.type) or pa.types.is_string_view(column.type):
        return column.cast(pa.string())
    return column.cast(pa.float32()) if pa.types.is_float16(column.type) else column
