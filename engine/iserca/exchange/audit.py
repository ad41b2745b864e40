"""A labeled table's rows, with the likeliest wrong label first."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from iserca.exchange.export import write_rows
from iserca.progress import Progress, silent
from iserca.snapshot import Grouping, Origin
from iserca.table.dataset import Dataset


def write_suspects(
    dataset: Dataset,
    out: Path | str,
    grouping: Grouping,
    progress: Progress = silent,
    protect: Sequence[Path | str] = (),
) -> list[str]:
    """With `row`, `suggested` and `suspicion`. Rows without a label come last. Gives notes."""
    is_given = grouping.origin == Origin.GIVEN
    names = {group.key: group.name for group in grouping.groups}
    suggested = np.where(is_given, grouping.runner_up, grouping.labels)
    added = {
        "row": pa.array(np.arange(dataset.n_rows)),
        "suggested": pa.array(map(names.get, suggested.tolist()), pa.string()),
        "suspicion": pa.array(grouping.suspicion.astype(np.float64).round(6)),
    }
    order = np.lexsort([-grouping.suspicion, ~is_given])
    return write_rows(dataset, out, order, added, progress, protect)
