"""What the window last showed of a project. It holds no decision, so losing it loses no work."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from iserca.arrays import Ints
from iserca.disk.database import Database
from iserca.table.store import FileStore

_KEY = "shown"


@dataclass(frozen=True, eq=False)
class Shown:
    labels: Ints  # each row's group key
    learner: int | None  # the version that gave them
    looks: Sequence[Sequence[Any]]  # each key, then the fields of its Look
    next_id: int  # no group has had this id or a higher one, even in an edit that was undone
    purity: dict[int, dict[str, float]]  # the scores after each number of edits


def load_shown(database: Database) -> Shown:
    store = FileStore(database)
    n_rows = store.length(_KEY)
    labels = store.read(_KEY, 0, n_rows).to_numpy() if n_rows else np.empty(0, np.int32)
    stored = database.fact(_KEY, {"learner": None, "looks": [], "next_id": 0})
    purity = database.get("SELECT * FROM purity ORDER BY n_edits")
    with database.decoding():
        return Shown(labels, **stored, purity=purity)


def save_shown(database: Database, shown: Shown) -> None:
    with database.transaction():
        FileStore(database).write(0, {_KEY: pa.array(shown.labels, pa.int32())})
        stored = {"learner": shown.learner, "looks": shown.looks, "next_id": shown.next_id}
        database.set_fact(_KEY, stored)
        database.put("purity", shown.purity)
