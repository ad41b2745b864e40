"""NPY, NPZ and MAT files, and arrays in memory."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pyarrow as pa
from numpy.typing import NDArray

from iserca.data.readers.source import Batch, Source, batch_rows

Array = NDArray[Any]


def matrix_source(X: Array, names: Sequence[str], extra: Mapping[str, Array]) -> Source:
    """A matrix of measurements, followed by other columns."""

    def batches() -> Iterator[Batch]:
        step = batch_rows(X.shape[1])
        for start in range(0, len(X), step):
            rows = slice(start, start + step)
            columns = [*X[rows].T, *(values[rows] for values in extra.values())]
            yield Batch([pa.array(column) for column in columns], min(rows.stop / len(X), 1))

    return Source([*names, *extra], batches(), (len(X), math.prod(X.shape[1:])), is_matrix=True)
