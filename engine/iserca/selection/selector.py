"""Column selection as a scikit-learn selector."""

from numbers import Integral
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags, check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from iserca.arrays import Mask
from iserca.links import gather_links
from iserca.metric.estimators import seed_from
from iserca.metric.sample import prepare
from iserca.selection.ranking import N_NEIGHBORS, score_columns


class LocalDiscriminativeSelector(SelectorMixin, BaseEstimator):  # type: ignore[misc]
    """Rank columns from a few labels or links, with the help of unlabeled rows.

    Parameters
    ----------
    n_features_to_select : how many columns `transform` keeps; by default, half. Constant columns
        are never kept, so there may be fewer.
    n_neighbors : the size of a neighborhood in the local term. 0 switches that term off.
    scale, random_state : as for `ISERCA`, in whose space the neighbors are found.

    Attributes
    ----------
    scores_ : one a column, from 0 (constant) to 1 (the best).
    """

    def __init__(
        self,
        n_features_to_select: int | None = None,
        *,
        n_neighbors: int = N_NEIGHBORS,
        scale: str = "columns",
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_features_to_select = n_features_to_select
        self.n_neighbors = n_neighbors
        self.scale = scale
        self.random_state = random_state

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike | None = None,
        *,
        must_link: ArrayLike | None = None,
        cannot_link: ArrayLike | None = None,
    ) -> Self:
        """Learn from labels `y` with -1 for unlabeled rows, or from (m, 2) row numbers."""
        check_scalar(self.n_neighbors, "n_neighbors", Integral, min_val=0)
        if self.n_features_to_select is not None:
            check_scalar(self.n_features_to_select, "n_features_to_select", Integral, min_val=1)
        rows = validate_data(self, X, dtype=[np.float64, np.float32], ensure_min_samples=2)
        links = gather_links(len(rows), y, must_link, cannot_link)
        seed = seed_from(self.random_state)
        self.scores_ = score_columns(prepare(rows, self.scale, seed), links, self.n_neighbors, seed)
        return self

    def _get_support_mask(self) -> Mask:
        check_is_fitted(self)
        wanted = self.n_features_to_select or max(1, len(self.scores_) // 2)
        places = np.argsort(np.argsort(-self.scores_, kind="stable"))
        support: Mask = (places < wanted) & (self.scores_ > 0)
        return support

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
