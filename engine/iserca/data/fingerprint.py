"""Tells whether two datasets are the same data."""

import hashlib
import zlib

from iserca.table.cells import as_text
from iserca.table.columns import Kind
from iserca.table.dataset import THUMBNAILS, Dataset
from iserca.table.vectors import vector_rows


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
