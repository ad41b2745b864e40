"""The columns that an export adds to a table, and how they are read back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iserca.annotations.fold import ASIDE, REMOVED, Annotations
from iserca.arrays import Floats, Ints
from iserca.errors import InputError
from iserca.exchange.matching import cells_of
from iserca.exchange.statements import NONE, authors_of
from iserca.snapshot import NO_GROUP, Grouping, Origin
from iserca.table.cells import encoded
from iserca.table.classes import class_codes
from iserca.table.dataset import Dataset

PREFIX = "iserca_"  # for our columns, in a table that has a `label` of its own
SET_ASIDE, LEFT_OUT = len(Origin), len(Origin) + 1  # in place of an Origin
_ORIGINS = pa.array([*(origin.name.lower() for origin in Origin), "set aside", None])


@dataclass(frozen=True, eq=False)
class RowLabels:
    """Each array has a value for each row."""

    keys: Ints  # NO_GROUP for a row without a label
    names: Mapping[int, str]  # of each key
    confidence: Floats
    origin: Ints  # an Origin, SET_ASIDE or LEFT_OUT
    authors: Ints  # a position in `people`, or NONE
    people: Sequence[str]

    @classmethod
    def of(cls, grouping: Grouping, annotations: Annotations) -> Self:
        """A row is `given` if, and only if, someone decided about that very row."""
        if len(grouping.labels) != annotations.n_rows:
            raise InputError("The labels are not ready for all rows yet. Try again in a moment.")
        decided = annotations.group_of
        origin = np.select(
            [decided >= 0, decided == ASIDE, decided == REMOVED],
            [Origin.GIVEN, SET_ASIDE, LEFT_OUT],
            np.maximum(grouping.origin, Origin.IMPLIED),
        )
        who = authors_of(annotations)
        return cls(grouping.labels, grouping.names, grouping.confidence, origin, *who)

    @classmethod
    def read(cls, table: Dataset, column: str) -> Self:
        """A column of labels. They are given, unless it is an export's and that says otherwise."""
        is_export, prefix = column == exported_column(table), column.removesuffix("label")
        keys, names = class_codes(
            table.values(column), is_export or table.column(column).has_blanks
        )
        origin = np.where(keys == NO_GROUP, LEFT_OUT, Origin.GIVEN)
        authors, people = np.full(table.n_rows, NONE), []
        if is_export:
            found = _origins(table, prefix)
            # A label that was typed beside "set aside", or no origin, is someone's decision.
            holds = (found >= 0) & ((found == SET_ASIDE) == (keys == NO_GROUP))
            origin = np.where(holds, found, origin)
        if (cells := cells_of(table, f"{prefix}labeled_by")) is not None:
            authors, distinct = encoded(cells)
            people = distinct.to_pylist()
        return cls(keys, dict(enumerate(names)), np.ones(table.n_rows), origin, authors, people)

    @property
    def rows(self) -> Ints:
        """Those that are in the project."""
        return np.flatnonzero(self.origin != LEFT_OUT)

    def columns(self) -> dict[str, pa.Array]:
        keys, codes = np.unique(self.keys, return_inverse=True)
        names = pa.array(map(self.names.get, keys.tolist()), pa.string())
        confidence = self.confidence.astype(np.float64).round(4)
        authors = pa.array(self.authors, mask=self.authors == NONE)
        return {
            "label": names.take(codes),
            "confidence": pa.array(confidence, mask=self.keys == NO_GROUP),
            "origin": _ORIGINS.take(self.origin),
            "labeled_by": pa.array(self.people, pa.string()).take(authors),
        }


def exported_column(table: Dataset) -> str | None:
    """The column of labels that our latest export added to this table, if there is one."""
    prefixes = [name.removesuffix("origin") for name in table.roles if name.endswith("origin")]
    for prefix in sorted(prefixes, key=len, reverse=True):
        is_ours = not prefix.replace(PREFIX, "") and f"{prefix}label" in table.roles
        if is_ours and (_origins(table, prefix) >= 0).any():  # a wine has an origin too
            return f"{prefix}label"
    return None


def _origins(table: Dataset, prefix: str) -> Ints:
    written = pc.utf8_lower(cells_of(table, f"{prefix}origin"))
    return np.asarray(pc.index_in(written, _ORIGINS.slice(0, LEFT_OUT)).fill_null(-1))
