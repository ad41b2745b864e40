"""The matrix that is learned from."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pyarrow as pa

from iserca.arrays import Floats, Ints
from iserca.edits import Role, Setup
from iserca.errors import InputError
from iserca.features.parts import Part, block_of, fit_part
from iserca.progress import Progress, silent
from iserca.table.columns import LEARNED_FROM, columns_with
from iserca.table.dataset import Dataset
from iserca.table.limits import check_size

_SAMPLE = 20_000  # rows that the blocks' variances are taken from
_FAR = 1e18  # a new row's cell is held within this, so that float32 can square it


@dataclass(frozen=True, eq=False)
class Features:
    """X is finite, and is (value - offset) * factor, where a missing value is its column's mean."""

    X: Floats  # (rows, features), float32
    names: tuple[str, ...]
    sources: tuple[str, ...]  # the column of each feature
    scale: Literal["columns", "common"]
    image_shape: tuple[int, ...] | None  # if the features are exactly the pixels of a picture
    offset: Floats  # (features,)
    factor: Floats  # (features,)
    _parts: tuple[Part, ...]
    _weights: Floats  # for all that the parts give
    _kept: Ints

    def only(self, names: Sequence[str] | None) -> "Features":
        """Just these features. None, or names of which none is left, mean all."""
        wanted = set(names or ())
        kept = np.flatnonzero([name in wanted for name in self.names])
        if len(kept) in (0, len(self.names)):
            return self
        return replace(
            self,
            X=self.X.take(kept, axis=1),
            names=tuple(self.names[at] for at in kept),
            sources=tuple(self.sources[at] for at in kept),
            image_shape=None,
            offset=self.offset[kept],
            factor=self.factor[kept],
            _kept=self._kept[kept],
        )

    def of(self, dataset: Dataset) -> Floats:
        """The same features for other rows, which `adding.aligned` has matched to the columns."""
        X = _filled(self._parts, dataset, self.sources)
        return np.clip(X * self._weights, -_FAR, _FAR)[:, self._kept]

    @property
    def text_columns(self) -> Ints:
        """The features that come from texts."""
        texts = {part.source for part in self._parts if part.of_texts}
        return np.flatnonzero([source in texts for source in self.sources])

    @property
    def knows_meaning(self) -> bool:
        """Whether a pretrained model has read texts."""
        return any(part.of_texts and part.is_encoded for part in self._parts)

    @property
    def is_encoded(self) -> bool:
        """Whether all features are a pretrained model's."""
        return all(part.is_encoded for part in self._parts)

    def like(self, texts: Sequence[str]) -> Floats:
        """Rows that have each text in every column of texts, and are average otherwise."""
        cells = pa.array(texts, pa.string())
        parts = [
            part.of_texts(cells)
            if part.of_texts
            else np.full((len(cells), len(part.names)), np.nan)
            for part in self._parts
        ]
        X = (np.hstack(parts) * self._weights)[:, self._kept]
        return np.where(np.isnan(X), self.X.mean(axis=0), X).astype(np.float32)


def blocks(dataset: Dataset, roles: dict[str, Role]) -> dict[str, list[str]]:
    """The columns that are learned from, by the block in which they are weighed."""
    found: dict[str, list[str]] = {}
    for name in columns_with(roles, *LEARNED_FROM):
        found.setdefault(block_of(dataset.column(name), roles[name]), []).append(name)
    return found


def fit_parts(dataset: Dataset, setup: Setup, progress: Progress = silent) -> tuple[Part, ...]:
    """Do, and store where that is allowed, all that is slow about a setup's features."""
    return tuple(
        fit_part(dataset, column.name, role, setup.encoders.get(column.name), progress)
        for column in dataset.columns
        if (role := setup.roles.get(column.name, Role.IGNORE)) in LEARNED_FROM
    )


def build_features(dataset: Dataset, setup: Setup, progress: Progress = silent) -> Features:
    """All the features of a setup's roles; `only` picks the kept ones."""
    parts = fit_parts(dataset, setup, progress)
    if not parts:
        problem = f"{dataset.name} has no column to learn from. Make one a feature or a text."
        raise InputError(" ".join([problem, *dataset.notes[:3]]))
    widths = [len(part.names) for part in parts]
    check_size(dataset.n_rows, sum(widths))
    X = _filled(parts, dataset, [part.source for part in parts])
    kinds = {part.block for part in parts}
    weights = np.ones(X.shape[1], np.float32)
    if len(kinds) > 1 or (len(parts) > 1 and kinds - {"numbers", "common scale"}):
        weights = _weights(X, parts)
        X *= weights
    shape = parts[0].image_shape or (dataset.image_shape if kinds == {"common scale"} else None)
    return Features(
        X,
        tuple(name for part in parts for name in part.names),
        tuple(part.source for part in parts for _ in part.names),
        "columns" if kinds == {"numbers"} else "common",
        shape if shape and np.prod(shape) == X.shape[1] else None,
        np.repeat([part.offset for part in parts], widths),
        np.repeat([part.factor for part in parts], widths) * weights,
        parts,
        weights,
        np.arange(X.shape[1]),
    )


def _filled(parts: Sequence[Part], dataset: Dataset, sources: Sequence[str]) -> Floats:
    X = np.zeros((dataset.n_rows, sum(len(part.names) for part in parts)), np.float32)
    left, needed = 0, set(sources)
    for part in parts:
        top = 0
        for values in part.values(dataset) if part.source in needed else ():
            with np.errstate(over="ignore"):
                X[top : top + len(values), left : left + len(part.names)] = values
            top += len(values)
        left += len(part.names)
    return X


def _weights(X: Floats, parts: Sequence[Part]) -> Floats:
    """Each block gets the same variance, and shares it equally among its columns.

    Among plain numbers and categories alone, each column counts the same instead: one category
    beside thirty measurements must not be half of the picture.
    """
    variances = X[:: max(1, len(X) // _SAMPLE)].var(axis=0, dtype=np.float64)
    is_plain = {part.block for part in parts} <= {"numbers", "categories"}
    units = [(p.block, "" if p.block == "common scale" else p.source) for p in parts]
    numbers = {unit: number for number, unit in enumerate(dict.fromkeys(units))}
    unit_of = np.repeat([numbers[unit] for unit in units], [len(part.names) for part in parts])
    totals = np.bincount(unit_of, variances)
    sharing = Counter(block for (block, _), total in zip(numbers, totals, strict=True) if total)
    shares = np.array([1 if is_plain else sharing[block] for block, _ in numbers])
    # A column that is constant in the sample has too few other values to be magnified.
    weights = np.divide(1, np.sqrt(totals * shares), out=np.zeros(len(totals)), where=totals > 0)
    return np.asarray(weights[unit_of], np.float32)
