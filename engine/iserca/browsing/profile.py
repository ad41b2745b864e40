"""A group's means and shares, beside those of the other rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from iserca.arrays import Floats, Ints, Mask
from iserca.table.cells import encoded, joined
from iserca.table.columns import Kind
from iserca.table.dataset import Dataset

_BLOCKS, _BLOCK_ROWS = 10, 2000  # a longer table is read in this many evenly spread blocks


@dataclass(frozen=True)
class Trait:
    name: str  # of a column, or "column: value"
    inside: float
    outside: float
    is_share: bool
    gap: float  # between the two, in standard deviations


class Profiles:
    def __init__(self, dataset: Dataset, names: Sequence[str]) -> None:
        self.sampled = dataset.n_rows > _BLOCKS * _BLOCK_ROWS
        starts = np.linspace(0, dataset.n_rows - _BLOCK_ROWS, _BLOCKS).astype(int).tolist()
        spans = [(at, at + _BLOCK_ROWS) for at in starts] if self.sampled else [(0, dataset.n_rows)]
        self._rows = np.concatenate([np.arange(*span) for span in spans])
        self._numbers: dict[str, Floats] = {}
        self._categories: dict[str, tuple[Ints, list[str]]] = {}
        for name in names:
            if dataset.column(name).kind == Kind.NUMBER:
                self._numbers[name] = np.concatenate([dataset.numbers(name, *s) for s in spans])
            elif dataset.column(name).kind == Kind.CATEGORY:
                codes, values = encoded(joined([dataset.values(name, *span) for span in spans]))
                self._categories[name] = codes, values.to_pylist()

    def of(self, inside: Mask, outside: Mask) -> list[Trait]:
        """The widest gap first. Of a category, the value that is most over-represented."""
        inside, outside = inside[self._rows], outside[self._rows]
        columns = [(name, values, False) for name, values in self._numbers.items()]
        for name, (codes, values) in self._categories.items():
            counts = [np.bincount(codes[s] + 1, None, len(values) + 1) for s in (inside, outside)]
            if values and inside.any() and outside.any():
                best = int(np.argmax((counts[0] / inside.sum() - counts[1] / outside.sum())[1:]))
                columns.append((f"{name}: {values[best]}", 1.0 * (codes == best), True))
        traits = []
        for name, numbers, is_share in columns:
            known = ~np.isnan(numbers)
            if (inside & known).any() and (outside & known).any():
                own, others = numbers[inside & known].mean(), numbers[outside & known].mean()
                gap = (own - others) / (numbers[known].std() or 1)
                traits.append(Trait(name, float(own), float(others), is_share, float(gap)))
        return sorted(traits, key=lambda trait: -abs(trait.gap))
