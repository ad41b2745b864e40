"""Puts the likeliest wrong label first."""

import numpy as np
import pyarrow as pa

from iserca.arrays import Ints
from iserca.snapshot import Grouping, Origin


def suspects(grouping: Grouping) -> tuple[Ints, dict[str, pa.Array]]:
    """All rows, with those that have no label last; and the columns to add to them."""
    is_given = grouping.origin == Origin.GIVEN
    suggested = np.where(is_given, grouping.runner_up, grouping.labels)
    return np.lexsort([-grouping.suspicion, ~is_given]), {
        "row": pa.array(np.arange(len(is_given))),
        "suggested": pa.array(map(grouping.names.get, suggested.tolist()), pa.string()),
        "suspicion": pa.array(grouping.suspicion.astype(np.float64).round(6)),
    }
