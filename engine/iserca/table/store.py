"""Named series of values, one for each row: cells, numbers, thumbnails and features.

A series is kept in tiles of neighboring rows, so that one row and one whole column are both
quick to read, and nothing else has to be in memory.
"""

import struct
import zlib
from abc import ABC, abstractmethod
from collections import OrderedDict
from collections.abc import Iterator, Mapping

import numpy as np
import pyarrow as pa

from iserca.arrays import Floats
from iserca.disk.database import Database
from iserca.table.cells import joined, text_buffers

_TILE_BYTES = 48_000  # unpacks in about 50 µs, and still compresses well
_TILES_A_QUERY = 64  # keeps each read short, so that the window's saves never wait
_CACHED_TILES = 400  # about 20 MB
_MIRRORED_BYTES = 150_000_000


class Store(ABC):
    """Where series are kept."""

    writable = True

    @abstractmethod
    def write(self, start: int, series: Mapping[str, pa.Array]) -> None:
        """Put values from row `start` on. `start` is 0 or where an earlier write ended."""

    @abstractmethod
    def length(self, key: str) -> int:
        """How many rows a series has; 0 if there is none."""

    @abstractmethod
    def pieces(self, key: str, start: int, stop: int) -> Iterator[pa.Array]:
        """The values of a range of rows, in order."""

    def read(self, key: str, start: int, stop: int) -> pa.Array:
        return joined(list(self.pieces(key, start, stop)))

    def value(self, key: str, row: int) -> pa.Array:
        """One row, as an array of one value."""
        return self.read(key, row, row + 1)


class MemoryStore(Store):
    """For data that is read and used once."""

    def __init__(self) -> None:
        self._tiles: dict[str, dict[int, pa.Array]] = {}

    def write(self, start: int, series: Mapping[str, pa.Array]) -> None:
        for key, values in series.items():
            if start < self.length(key):
                self._tiles[key] = {at: tile for at, tile in self._tiles[key].items() if at < start}
            self._tiles.setdefault(key, {})[start] = values

    def length(self, key: str) -> int:
        start, tile = next(reversed(self._tiles.get(key, {}).items()), (0, ()))
        return start + len(tile)

    def pieces(self, key: str, start: int, stop: int) -> Iterator[pa.Array]:
        for at, tile in self._tiles[key].items():
            if at < stop and at + len(tile) > start:
                yield tile[max(start - at, 0) : stop - at]


class MirroredStore(Store):
    """A new store whose series also stay in memory while they are small.

    Reading a tile back costs more than looking at it, which tells in a table of many columns.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._reading: Store = MemoryStore()
        self._room = _MIRRORED_BYTES

    def write(self, start: int, series: Mapping[str, pa.Array]) -> None:
        self._store.write(start, series)
        self._room -= sum(values.get_total_buffer_size() for values in series.values())
        if self._room < 0:
            self._reading = self._store
        else:
            self._reading.write(start, series)

    def length(self, key: str) -> int:
        return self._reading.length(key)

    def pieces(self, key: str, start: int, stop: int) -> Iterator[pa.Array]:
        return self._reading.pieces(key, start, stop)


class FileStore(Store):
    """The tiles of a project file."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self.writable = not database.read_only
        self._cache: OrderedDict[tuple[str, int], pa.Array] = OrderedDict()

    def write(self, start: int, series: Mapping[str, pa.Array]) -> None:
        tiles = []
        for key, values in series.items():
            step = max(1, _TILE_BYTES * len(values) // max(values.nbytes, 1))
            for at in range(0, len(values), step):
                tile = values[at : at + step]
                data = _pack(tile)
                first = start + at
                tiles.append((key, first, first + len(tile), _crc(key, first, data), data))
        self._cache.clear()
        with self._database.transaction():
            for key in series:
                self._database.query(
                    "DELETE FROM tiles WHERE series = ? AND start >= ?", key, start
                )
            self._database.insert("tiles", tiles)

    def length(self, key: str) -> int:
        sql = "SELECT stop FROM tiles WHERE series = ? ORDER BY start DESC LIMIT 1"
        with self._database.decoding():
            return next((int(stop) for (stop,) in self._database.query(sql, key)), 0)

    def pieces(self, key: str, start: int, stop: int) -> Iterator[pa.Array]:
        sql = (
            "SELECT start, crc, data FROM tiles WHERE series = ? AND start >= ? AND start < ? "
            f"ORDER BY start LIMIT {_TILES_A_QUERY}"
        )
        at = self._tile_start(key, start) if 0 < start < stop else start
        while at < stop:
            for first, crc, data in self._database.query(sql, key, at, stop) or [(-1, 0, b"")]:
                if first != at:
                    raise self._database.damaged(f"row {at} of {key} is missing")
                tile = self._unpack(key, at, crc, data)
                yield tile[max(start - at, 0) : stop - at]
                at += len(tile)

    def value(self, key: str, row: int) -> pa.Array:
        start = self._tile_start(key, row)
        tile = self._cache.pop((key, start), None)
        if tile is None:
            sql = "SELECT crc, data FROM tiles WHERE series = ? AND start = ?"
            tile = self._unpack(
                key, start, *(self._database.query(sql, key, start) or [(0, b"")])[0]
            )
        self._cache[key, start] = tile
        if len(self._cache) > _CACHED_TILES:
            self._cache.popitem(last=False)
        return tile.slice(row - start, 1)

    def _tile_start(self, key: str, row: int) -> int:
        sql = "SELECT start, stop FROM tiles WHERE series = ? AND start <= ? ORDER BY start DESC"
        for start, stop in self._database.query(sql + " LIMIT 1", key, row):
            if isinstance(start, int) and isinstance(stop, int) and row < stop:
                return start
        raise self._database.damaged(f"row {row} of {key} is missing")

    def _unpack(self, key: str, start: int, crc: int, data: bytes) -> pa.Array:
        with self._database.decoding():
            if _crc(key, start, data) != crc:
                raise ValueError(f"a checksum fails in {key}")
            tile = _unpack_text(data) if data.startswith(_TEXT_MARK) else _unpack_arrow(data)
            tile.validate(full=True)  # Arrow trusts offsets, and projects are handed around
            if not len(tile):
                raise ValueError(f"an empty tile in {key}")
        return tile


_READING = pa.ipc.IpcReadOptions(use_threads=False)
_PLAIN = pa.ipc.IpcWriteOptions(use_threads=False)
_COMPRESSED = pa.ipc.IpcWriteOptions(use_threads=False, compression=pa.Codec("zstd", 1))
_TEXT_MARK = b"TEXT"  # an Arrow stream starts with four bytes of 255
_TEXT_HEAD = struct.Struct("<4sII")  # the mark, the number of cells, and their bytes


def _crc(key: str, start: int, data: bytes) -> int:
    return zlib.crc32(data, zlib.crc32(f"{key}:{start}".encode()))


def _pack(tile: pa.Array) -> bytes:
    if tile.type == pa.string() and not tile.null_count:
        return _pack_text(tile)
    batch = pa.RecordBatch.from_arrays([tile], names=["values"])
    is_dense = pa.types.is_floating(getattr(tile.type, "value_type", tile.type))
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, batch.schema, options=_PLAIN if is_dense else _COMPRESSED) as out:
        out.write_batch(batch)
    return bytes(sink.getvalue())


def _unpack_arrow(data: bytes) -> pa.Array:
    return pa.ipc.open_stream(data, options=_READING).read_next_batch().column(0)


def _pack_text(tile: pa.Array) -> bytes:
    """Lengths, then letters. Arrow's own offsets hardly compress, and outweigh short cells."""
    offsets, letters = text_buffers(tile)
    parts = (np.diff(offsets).astype("<i4").tobytes(), letters)
    head = _TEXT_HEAD.pack(_TEXT_MARK, len(tile), len(letters))
    return head + b"".join(pa.compress(part, "zstd", asbytes=True) for part in parts)


def _unpack_text(data: bytes) -> pa.Array:
    _, n_cells, n_bytes = _TEXT_HEAD.unpack(data[: _TEXT_HEAD.size].ljust(_TEXT_HEAD.size))
    whole = pa.decompress(data[_TEXT_HEAD.size :], 4 * n_cells + n_bytes, "zstd")
    offsets = np.zeros(n_cells + 1, np.int32)
    np.cumsum(np.frombuffer(whole, "<i4", n_cells), out=offsets[1:])
    return pa.StringArray.from_buffers(n_cells, pa.py_buffer(offsets), whole[4 * n_cells :])


def as_vectors(matrix: Floats) -> pa.Array:
    """The rows of a matrix as a series."""
    return pa.FixedSizeListArray.from_arrays(np.ascontiguousarray(matrix).ravel(), matrix.shape[1])


def as_matrix(vectors: pa.Array) -> Floats:
    """The reverse of `as_vectors`."""
    values: Floats = vectors.flatten().to_numpy()
    return values.reshape(len(vectors), -1)
