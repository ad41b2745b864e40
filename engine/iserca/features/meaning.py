"""What features say about meaning: search, look-alikes, near-duplicates, and groups by name."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from iserca.annotations.groups import name_key
from iserca.arrays import Floats, Ints, unit
from iserca.edits import AddGroup
from iserca.errors import InputError, reason
from iserca.features.matrix import Features
from iserca.io.readers.text import encoding_of

# Squared distance, as a share of that between two random rows, up to which rows are duplicates.
# For an encoder it is a cosine of about 0.96. Other features only tell what is all but equal.
_NEAR_ENCODED, _NEAR = 0.05, 1e-4
_LEAF = 2_048  # rows that are all compared with each other
_TREES = 6  # of random cuts. Each keeps a near pair together about half the time, at 100,000 rows
_MOST_NAMES, _MOST_CHARACTERS = 5_000, 1_000_000


def rank_by_meaning(features: Features, text: str) -> tuple[Ints, Floats]:
    """All rows, those closest in meaning to a text first, and their cosines."""
    if not len(columns := features.text_columns):
        raise InputError("Search by meaning needs a column of texts. Try More Like This.")
    wanted = features.like([text])[0, columns]
    if not wanted.any():
        raise InputError("No text uses these words. An encoder would also find what they mean.")
    X = features.X if len(columns) == features.X.shape[1] else features.X[:, columns]
    lengths = np.sqrt(np.einsum("ij,ij->i", X, X))
    return _best_first(X @ unit(wanted) / np.maximum(lengths, 1e-12))


def similar_rows(features: Features, rows: Ints) -> tuple[Ints, Floats]:
    """All rows: `rows` first, then by nearness to their mean. 1 is equal, 0 as far as is usual."""
    points, usual = _points(features)
    points -= points[rows].mean(axis=0)
    similarity = 1 - np.einsum("ij,ij->i", points, points) / usual
    similarity[rows] = np.nextafter(np.float32(1), 2)
    return _best_first(similarity)


def _best_first(scores: Floats) -> tuple[Ints, Floats]:
    order = np.argsort(-scores, kind="stable")
    return order, scores[order]


def _points(features: Features) -> tuple[Floats, float]:
    """Centered rows on one scale, and the mean squared distance between two of them."""
    points = features.X - features.X.mean(axis=0, dtype=np.float64).astype(np.float32)
    variances = np.einsum("ij,ij->j", points, points, dtype=np.float64) / len(points)
    if features.scale == "columns":
        points /= np.sqrt(np.where(variances > 0, variances, 1))
        variances = np.sign(variances)
    return points, 2 * float(variances.sum()) or 1.0


def near_duplicates(features: Features) -> Ints:
    """For each row its set of near-duplicates, from 0 for the largest; -1 if it has none.

    Each row of a set is near the set's first row, so that small steps never add up to a chain.
    """
    points, usual = _points(features)
    limit = usual * (_NEAR_ENCODED if features.is_encoded else _NEAR)
    rows, rng = np.arange(len(points)), np.random.default_rng(0)
    first = rows.copy()
    for _ in range(_TREES if len(rows) > 4 * _LEAF else 1):
        for leaf in _leaves(points, rows, rng) if len(rows) > 4 * _LEAF else [rows]:
            some = points[leaf] - points[leaf].mean(axis=0)
            halves = (np.einsum("ij,ij->i", some, some) - limit / 2) / 2
            for at in range(0, len(leaf), _LEAF):
                block = slice(at, at + _LEAF)
                is_near = some[block] @ some.T - halves >= halves[block, None]
                np.fill_diagonal(is_near[:, at:], True)
                first[leaf[block]] = np.minimum(first[leaf[block]], leaf[is_near.argmax(axis=1)])
    root = first
    while not np.array_equal(root, root[root]):
        root = root[root]
    points -= points[root]
    root = np.where(np.einsum("ij,ij->i", points, points) <= limit, root, rows)
    sizes = np.bincount(root, minlength=len(rows))
    numbers = np.argsort(np.argsort(-sizes, kind="stable"))
    return np.where(sizes[root] > 1, numbers[root], -1)


def _leaves(points: Floats, rows: Ints, rng: np.random.Generator) -> Iterator[Ints]:
    """The leaves of a random projection tree, each in ascending order."""
    if len(rows) <= _LEAF:
        yield np.sort(rows)
        return
    along = points[rows] @ rng.standard_normal(points.shape[1], np.float32)
    cut = int(len(rows) * rng.uniform(0.3, 0.7))  # varied, or equal rows would always part alike
    for side in np.split(rows[np.argpartition(along, cut)], [cut]):
        yield from _leaves(points, side, rng)


def parse_names(text: str) -> list[str]:
    """The distinct names in a list with one a line."""
    names: dict[str, str] = {}
    for name in filter(None, (" ".join(line.split()) for line in text.splitlines())):
        names.setdefault(name_key(name), name)
    if len(names) > _MOST_NAMES:
        raise InputError(f"The list has more than {_MOST_NAMES:,} names, the limit.")
    return list(names.values())


def read_names(path: Path) -> list[str]:
    """The same from a text file."""
    try:
        with path.open(encoding=encoding_of(path)) as file:
            text = file.read(_MOST_CHARACTERS + 1)
    except (OSError, UnicodeError) as error:
        raise InputError(f"Cannot read {path.name}: {reason(error)}.") from error
    if len(text) > _MOST_CHARACTERS or "\0" in text or not text.strip():
        raise InputError(f"{path.name} is not a list of names, one on each line.")
    return parse_names(text)


def groups_named(features: Features, names: Sequence[str]) -> list[AddGroup]:
    """A group for each name. Where texts are encoded, its rows should resemble the name.

    Word counts will not do: their axes change when rows are added.
    """
    if not features.knows_meaning or not names:
        return [AddGroup(name) for name in names]
    spoken = [re.sub(r"_+|(?<=[a-z]{2})(?=[A-Z][a-z])", " ", name) for name in names]
    return list(map(AddGroup, names, features.like(spoken)))
