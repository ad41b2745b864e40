"""The model as it labels any rows. Small, and free of the data."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from iserca.arrays import Floats, Ints, Mask
from iserca.cancel import checkpoint
from iserca.labeling.calibration import Calibration
from iserca.labeling.familiarity import Familiarity, fading
from iserca.labeling.geometry import BLOCK, Projection
from iserca.labeling.refinement import Scorer
from iserca.labeling.setting import Views
from iserca.snapshot import NO_GROUP


@dataclass(frozen=True, eq=False)
class Classifier:
    """A fitted model, to pickle or to send to other processes."""

    views: Views
    scorer: Scorer
    calibration: Calibration
    familiarity: Familiarity
    keys: Ints  # the group key of each column of scores
    settled: Ints  # each landmark's key if rows among its like need no scoring, or else NO_GROUP
    sure: Floats  # each landmark's confidence
    names: dict[int, str]  # by key
    columns: tuple[object, ...] | None  # X's, if it was a DataFrame

    def predict(self, X: ArrayLike) -> tuple[Ints, Floats, Mask]:
        """Each row's group key, the confidence in it, and whether the row is unlike any group."""
        rows = self._matched(X)
        graph, same_key = self.views.graph, self.keys[:, None] == self.keys
        neighbors = graph.neighbors(graph.plain(rows))
        around = self.settled[neighbors]
        labels = np.where((around == around[:, :1]).all(axis=1), around[:, 0], NO_GROUP)
        confidence = self.sure[neighbors].mean(axis=1)
        others = np.flatnonzero(labels == NO_GROUP)
        for block in np.array_split(others, len(others) // BLOCK + 1):
            checkpoint()
            scores = self.scorer(self.views(rows[block], neighbors[block]))
            chances = self.calibration(self.calibration.unscaled(scores))
            best = chances.argmax(axis=1)
            labels[block], confidence[block] = (
                self.keys[best],
                (chances * same_key[best]).sum(axis=1),
            )
        strangeness = self.familiarity.strangeness(rows)
        blank = is_blank(rows, self.views.graph.plain)
        return labels, confidence * fading(strangeness) * ~blank, (strangeness > 1) | blank

    def _matched(self, X: ArrayLike) -> Floats:
        names = column_names(X)
        if self.columns and names:
            if missing := [name for name in self.columns if name not in names]:
                raise ValueError(f"The column {missing[0]!r} is missing.")
            X = X if names == self.columns else X[list(self.columns)]  # type: ignore[index, call-overload]
        rows, expected = as_rows(X, allow_empty=True), len(self.familiarity.mean)
        if rows.shape[1] != expected:
            raise ValueError(f"Expected rows of {expected} columns, not {rows.shape[1]}.")
        faulty = ~np.isfinite(rows).all(axis=0)
        if faulty.any():
            raise ValueError(f"Column {faulty.argmax()} has a missing or infinite value.")
        return rows


def is_blank(X: Floats, plain: Projection) -> Mask:
    """Where direction is what counts, a row of zeros says nothing: it is an empty text."""
    return np.asarray(~X.any(axis=1) & plain.sphere)


def column_names(X: ArrayLike) -> tuple[object, ...] | None:
    """Those of a DataFrame, if they are texts."""
    names = tuple(getattr(X, "columns", ()))
    return names if names and all(isinstance(name, str) for name in names) else None


def as_rows(X: ArrayLike, allow_empty: bool = False) -> Floats:
    """A table of floats, not copied if it is one already."""
    try:
        rows = np.asarray(X)
        if rows.dtype not in (np.float32, np.float64):
            rows = rows.astype(
                np.float64, casting="unsafe" if rows.dtype == object else "same_kind"
            )
    except (TypeError, ValueError) as error:
        raise ValueError("X must be a table of real numbers.") from error
    if rows.ndim != 2 or not rows.shape[1] or not (len(rows) or allow_empty):
        raise ValueError(f"X must have the shape (rows, columns), not {rows.shape}.")
    return rows
