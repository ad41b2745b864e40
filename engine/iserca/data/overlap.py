"""Which rows of a file a project holds already, as when its source file has grown."""

from collections.abc import Sequence

import numpy as np

from iserca.arrays import Ints, Mask
from iserca.edits import Role
from iserca.table.columns import LEARNED_FROM, columns_with
from iserca.table.dataset import Dataset
from iserca.table.twins import NO_TWIN, Twins


def known_rows(new: Dataset, old: Dataset, batches: Sequence[Ints], roles: dict[str, Role]) -> Mask:
    """Whether each new row is one of the old again, which are given by the file they came in.

    Rows can be equal by chance, as the answers to a short survey are. So without ids, equal rows
    count as the same only if there are more than chance explains, or they repeat a file in order.
    """
    ids = [name for name in columns_with(roles, Role.ID) if name in new.positions]
    twins = Twins(old, [*columns_with(roles, *LEARNED_FROM), *ids], among=np.concatenate(batches))
    by_chance = new.n_rows * twins.chance_of_a_twin()
    found = twins.find(new)
    is_equal: Mask = found != NO_TWIN
    if ids or is_equal.sum() > by_chance + 3 * np.sqrt(by_chance):
        return is_equal
    repeated = 0
    for batch in batches:
        again = found[repeated : repeated + len(batch)]
        if len(again) == len(batch) and twins.are_equal(again, batch):
            repeated += len(batch)
    return np.arange(new.n_rows) < repeated
