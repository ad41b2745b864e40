"""Tells whether two datasets, or two rows, hold the same data."""

import hashlib
import zlib
from collections.abc import Iterable

import numpy as np

from iserca.arrays import Ints
from iserca.table.cells import as_text, encoded
from iserca.table.columns import Column, Kind
from iserca.table.dataset import THUMBNAILS, Dataset
from iserca.table.vectors import vector_rows

_MIXER = np.uint64(0x9E3779B97F4A7C15)  # odd, so that multiplying by it loses nothing


def fingerprint(dataset: Dataset) -> str:
    """Equal for the same values in the same order, whatever file they came from."""
    digest = hashlib.sha256(repr((dataset.n_rows, [*dataset.roles])).encode())
    for column in dataset.columns:
        check = 0
        if column.kind == Kind.NUMBER:
            check = zlib.crc32(dataset.numbers(column.name).data)
        elif column.kind == Kind.PICTURE:
            for piece in dataset.store.pieces(THUMBNAILS, 0, dataset.n_rows):
                check = zlib.crc32(b"".join(piece.drop_null().to_pylist()), check)
        elif column.kind == Kind.VECTOR:
            for piece in dataset.pieces(column.name):
                check = zlib.crc32(vector_rows(piece, column.width).data, check)
        else:
            for piece in dataset.pieces(column.name):
                texts = as_text(piece).fill_null("").to_pylist()
                check = zlib.crc32("\0".join([*texts, ""]).encode(), check)
        digest.update(check.to_bytes(4))
    return digest.hexdigest()


def row_hashes(dataset: Dataset, columns: Iterable[Column]) -> Ints:
    """Equal, within one process, for rows with the same values in these columns of a project."""
    hashes = np.zeros(dataset.n_rows, np.uint64)
    for column in columns:
        if column.kind == Kind.NUMBER:
            values = np.nan_to_num(dataset.numbers(column.name) + 0.0, nan=np.inf, posinf=np.inf)
        elif column.kind == Kind.PICTURE:
            pieces = dataset.store.pieces(THUMBNAILS, 0, dataset.n_rows)
            values = np.array([hash(each) for piece in pieces for each in piece.to_pylist()])
        elif column.kind == Kind.VECTOR:
            rows = (vector_rows(piece, column.width) for piece in dataset.pieces(column.name))
            values = np.array([hash(row.tobytes()) for matrix in rows for row in matrix])
        else:
            codes, texts = encoded(dataset.values(column.name))
            values = np.array([*map(hash, texts.to_pylist()), 0])[codes]
        hashes = (hashes ^ values.view(np.uint64)) * _MIXER
        hashes ^= hashes >> np.uint64(32)
    return hashes.view(np.int64)
