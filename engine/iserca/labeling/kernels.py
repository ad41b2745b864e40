"""Small numerical functions that the model's parts share."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from iserca.arrays import Floats, Ints

Points = Sequence[Floats]  # the same rows in each view


def take(points: Points, rows: Ints | slice) -> list[Floats]:
    return [view[rows] for view in points]


def squared_distances(A: Floats, B: Floats) -> Floats:
    """Between each row of A and each row of B, shape (len(A), len(B))."""
    left, right = lifted(A, B)
    squares: Floats = left @ right
    return np.abs(squares, out=squares)  # rounding can leave a zero just below 0


def lifted(A: Floats, B: Floats) -> tuple[Floats, Floats]:
    """Two factors whose product is the squared distances, which saves passes over those."""
    left, right = (np.ones((len(each), A.shape[1] + 2), np.result_type(A, B)) for each in (A, B))
    left[:, :-2], left[:, -2] = A, np.einsum("ij,ij->i", A, A)
    right[:, :-2], right[:, -1] = -2 * B, np.einsum("ij,ij->i", B, B)
    return left, right.T


def matern(squares: Floats) -> Floats:
    """The Matérn 3/2 kernel `(1 + r) exp(-r)`, from `r` squared, which it overwrites."""
    gaps = np.sqrt(np.abs(squares, out=squares), out=squares)
    # The cap keeps float32 away from subnormal numbers, which are a hundred times slower.
    growth = np.exp(np.minimum(gaps, 50, out=gaps))
    gaps += 1
    gaps /= growth
    return gaps


def softmax(scores: Floats) -> Floats:
    """Scores turned into probabilities along the last axis."""
    odds: Floats = scores - scores.max(axis=-1, keepdims=True)
    # The floor keeps float32 away from subnormal numbers, which are a hundred times slower.
    np.exp(np.maximum(odds, -30, out=odds), out=odds)
    odds /= odds.sum(axis=-1, keepdims=True)
    return odds


def unit_rows(points: Floats) -> Floats:
    unit: Floats = points / np.sqrt(np.einsum("ij,ij->i", points, points) + 1e-12)[:, None]
    return unit


def members(ids: Ints, count: int) -> csr_array:
    """A 0/1 matrix (count, len(ids)): multiplying by it sums the rows that share an id."""
    ones = np.ones(len(ids), np.float32)
    return csr_array((ones, (ids, np.arange(len(ids)))), shape=(count, len(ids)))


def one_hot(ids: Ints, count: int) -> Floats:
    return np.asarray(ids[:, None] == np.arange(count), np.float32)


def usual_sharpness(k: int) -> float:
    """Log odds for each unit of score. More groups leave the right one a smaller lead."""
    return float(3.5 + 1.5 * np.log(k))
