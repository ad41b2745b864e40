"""RCA and ISERCA as scikit-learn transformers."""

from collections.abc import Iterator
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from iserca.arrays import Floats
from iserca.edits import Settings
from iserca.links import gather_links
from iserca.metric.baselines import plain_rca
from iserca.metric.linear_map import LinearMap
from iserca.metric.loop import Step, iterate
from iserca.metric.sample import prepare


class _LinearTransformer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Holds a fitted linear map as `mean_` and `components_`."""

    def transform(self, X: ArrayLike) -> Floats:
        """Rows in the learned space, whose leading axes come first."""
        check_is_fitted(self)
        return LinearMap(self.mean_, self.components_).apply(self._rows(X, reset=False))

    def _rows(self, X: ArrayLike, reset: bool) -> Floats:
        rows: Floats = validate_data(self, X, dtype=[np.float64, np.float32], reset=reset)
        return rows

    def _keep(self, learned: LinearMap) -> None:
        self.mean_, self.components_ = learned.mean, learned.components
        self._n_features_out = len(learned.components)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


class RCA(_LinearTransformer):
    """Relevant Component Analysis: whiten by the scatter within chunklets."""

    def __init__(self, scale: str = "columns") -> None:
        self.scale = scale

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike | None = None,
        *,
        must_link: ArrayLike | None = None,
        cannot_link: ArrayLike | None = None,
    ) -> Self:
        """Learn from (m, 2) row numbers, or from labels `y` with -1 for unlabeled rows."""
        rows = self._rows(X, reset=True)
        links = gather_links(len(rows), y, must_link, cannot_link)
        self._keep(plain_rca(prepare(rows, self.scale), links))
        return self


class ISERCA(_LinearTransformer):
    """Iterative Self-Enhanced RCA: learn a space from links and from unlabeled rows."""

    def __init__(
        self,
        n_groups: int | None = None,
        *,
        scale: str = "columns",
        max_iter: int | None = None,
        method: str = "default",
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_groups = n_groups
        self.scale = scale
        self.max_iter = max_iter
        self.method = method
        self.random_state = random_state

    @classmethod
    def published(
        cls, n_groups: int | None = None, max_iter: int = 3, random_state: int | None = 0
    ) -> Self:
        """The paper's own steps, through the same loop."""
        return cls(n_groups, max_iter=max_iter, method="published", random_state=random_state)

    def iterate(
        self,
        X: ArrayLike,
        y: ArrayLike | None = None,
        *,
        must_link: ArrayLike | None = None,
        cannot_link: ArrayLike | None = None,
    ) -> Iterator[Step]:
        """Like `fit`, but yields each step. The estimator holds the latest one's map."""
        rows = self._rows(X, reset=True)
        links = gather_links(len(rows), y, must_link, cannot_link)
        seed = self.random_state
        if not isinstance(seed, int | np.integer):
            seed = check_random_state(seed).randint(2**31)
        settings = Settings(self.method == "published", self.n_groups, self.max_iter, int(seed))
        for step in iterate(prepare(rows, self.scale, settings.seed), links, settings):
            self._keep(step.map)
            self.n_iter_ = step.iteration
            yield step

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike | None = None,
        *,
        must_link: ArrayLike | None = None,
        cannot_link: ArrayLike | None = None,
    ) -> Self:
        """Learn from (m, 2) row numbers, or from labels `y` with -1 for unlabeled rows."""
        for _ in self.iterate(X, y, must_link=must_link, cannot_link=cannot_link):
            pass
        return self
