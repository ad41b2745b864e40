"""Ways to say how alike two rows are."""

from dataclasses import dataclass

import numpy as np

from iserca.arrays import Floats, Ints


def squared_distances(A: Floats, B: Floats) -> Floats:
    """Between each row of A and each row of B, shape (len(A), len(B))."""
    squares: Floats = A @ (-2 * B.T)
    squares += np.einsum("ij,ij->i", A, A)[:, None]
    squares += np.einsum("ij,ij->i", B, B)
    return np.maximum(squares, 0, out=squares)


def softmax(scores: Floats) -> Floats:
    """Scores turned into chances along the last axis."""
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    chances: Floats = odds / odds.sum(axis=-1, keepdims=True)
    return chances


@dataclass(frozen=True, eq=False)
class Kernel:
    """A Matérn 3/2 kernel that falls off over `width`, or without a width the dot product."""

    points: Floats  # (n, p), about 1 from their mean
    width: float | None = None
    share: float = 1.0  # its weight among others, until answers say otherwise

    def between(self, rows: Ints, others: Ints | slice = slice(None)) -> Floats:
        A, B = self.points[rows], self.points[others]
        if self.width is None:
            return A @ B.T
        gap = squared_distances(A, B)
        np.sqrt(gap, out=gap)
        gap *= -(3**0.5) / self.width
        decay: Floats = np.exp(gap)
        decay *= np.subtract(1, gap, out=gap)
        return decay
