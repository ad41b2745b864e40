"""Parquet files, and folders of their parts."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

import pyarrow as pa
from pyarrow import parquet

from iserca.edits import Role
from iserca.errors import InputError
from iserca.io.options import ReadOptions
from iserca.io.pictures import holds_pictures, unpack_pictures
from iserca.io.readers.folders import TEXT_SUFFIXES, list_files
from iserca.io.readers.raw import RawRows, RawTable, unique_names
from iserca.table import thumbnails
from iserca.table.limits import batch_rows

SUFFIXES = (".parquet", ".pq")


def parts_in(folder: Path) -> list[Path]:
    """Its Parquet files, unless it is rather a folder of pictures or texts."""
    files = list_files(folder, [])
    parts = [n for n in files if n.lower().endswith(SUFFIXES) and "/_" not in f"/{n}"]
    n_items = sum(name.lower().endswith(thumbnails.SUFFIXES + TEXT_SUFFIXES) for name in files)
    return [folder / name for name in parts] if len(parts) >= n_items else []


def read_parquet(path: Path, options: ReadOptions) -> RawTable:
    parts, n_rows, skipped = parts_in(path) if path.is_dir() else [path], 0, list[str]()
    for part in reversed(parts):
        with part.open("rb") as file:
            n_rows += (metadata := parquet.read_metadata(file)).num_rows
    width = metadata.num_columns
    if not width:
        raise InputError(f"{path.name} has no columns.")
    if metadata.num_row_groups and (group := metadata.row_group(0)).num_rows:
        values = sum(group.column(at).num_values for at in range(group.num_columns))
        width = values // group.num_rows  # counts each number of an embedding

    def tables(size: int) -> Iterator[tuple[Path, pa.Table]]:
        for part in parts:
            keys = [step.split("=", 1) for step in part.relative_to(path).parts[:-1] if "=" in step]
            with part.open("rb") as file:
                reader = parquet.ParquetFile(
                    file, buffer_size=1 << 16, pre_buffer=False, page_checksum_verification=True
                )
                for batch in reader.iter_batches(size):
                    batch.validate(full=True)
                    for key, value in keys:  # Spark and pandas keep a column in folders' names
                        batch = batch.append_column(key, pa.repeat(unquote(value), len(batch)))
                    yield part, batch

    _, some = next(tables(8), (path, None))
    if some is None:
        return RawTable([], [])
    own = zip(unique_names(some.column_names), some.columns, strict=True)
    shown = next((name for name, cells in own if holds_pictures(cells)), None)
    names = list(_flat(some, shown))

    def batches() -> Iterator[RawRows]:
        done = 0
        for part, batch in tables(thumbnails.FILES_A_BATCH if shown else 4 * batch_rows(width)):
            columns, pictures = _flat(batch, shown), None
            if columns.keys() != set(names):
                raise InputError(f"{part.name} has other columns than {parts[0].name}. Open one.")
            if shown:
                columns[shown], pictures, unread = unpack_pictures(columns[shown], done)
                skipped.extend(unread)
            done += len(batch)
            yield RawRows(
                [_plain(columns[name]) for name in names], done / max(n_rows, done), pictures
            )

    roles = {shown: Role.PICTURE} if shown else {}
    size = n_rows, width
    return RawTable(names, batches(), size, skipped=skipped, folder=path.parent, roles=roles)


def _flat(batch: pa.RecordBatch, but: str | None, prefix: str = "") -> dict[str, pa.Array]:
    """The fields of structs become columns such as `size.width`."""
    columns: dict[str, pa.Array] = {}
    for name, cells in zip(unique_names(batch.column_names), batch.columns, strict=True):
        if pa.types.is_struct(cells.type) and name != but:
            fields = pa.record_batch(cells.flatten(), names=[field.name for field in cells.type])
            columns |= _flat(fields, None, f"{prefix}{name}.")
        else:
            columns[prefix + name] = cells
    return columns


def _plain(column: pa.Array) -> pa.Array:
    """The same values, in the simplest type that holds them."""
    if isinstance(column, pa.ExtensionArray) and pa.types.is_nested(column.storage.type):
        column = column.storage
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if pa.types.is_large_string(column.type) or pa.types.is_string_view(column.type):
        return column.cast(pa.string())
    if pa.types.is_binary(column.type):  # some writers do not mark their texts
        with suppress(pa.ArrowInvalid):
            return column.cast(pa.string())
    return column.cast(pa.float32()) if pa.types.is_float16(column.type) else column
