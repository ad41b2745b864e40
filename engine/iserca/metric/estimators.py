"""RCA and ISERCA as scikit-learn transformers."""

from collections.abc import Iterator
from dataclasses import replace
from numbers import Integral
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, check_random_state, check_scalar
from sklearn.utils.validation import check_is_fitted, validate_data

from iserca.arrays import Floats
from iserca.edits import Settings
from iserca.links import gather_links
from iserca.metric.baselines import plain_rca
from iserca.metric.linear_map import LinearMap
from iserca.metric.loop import Step, iterate
from iserca.metric.mixture import fit_kmeans, fit_mixtures
from iserca.metric.recipe import DEFAULT, PUBLISHED, Extractor, Recipe
from iserca.metric.sample import prepare

METHODS = {"default": DEFAULT, "published": PUBLISHED}
GROUPERS = {"mixture": fit_mixtures, "kmeans": fit_kmeans}


def seed_from(random_state: int | np.random.RandomState | None) -> int:
    """A whole number is the seed itself, so that it gives the same result as in the window."""
    drawn = check_random_state(random_state).randint(2**31)
    return int(random_state if isinstance(random_state, int | np.integer) else drawn)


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
    """Relevant Component Analysis: whiten by the scatter within chunklets.

    `scale` and the fitted attributes are those of `ISERCA`. Cannot-links are only validated.
    """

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
    """Iterative Self-Enhanced RCA: learn a space from links and from unlabeled rows.

    Parameters
    ----------
    n_groups : the number of groups, if it is known. Otherwise the links choose among several.
    scale : "columns" makes the result independent of each column's units. "common" keeps one
        scale, for pixels and embeddings.
    max_iter : the most iterations of steps 3 to 5. With 0, only the links are learned from.
    method : "default", or "published" for the paper's own steps.
    extractor : "rca" or "mmc" in place of the method's own steps 2 and 5.
    grouping : "mixture" (constrained EM) or "kmeans" (constrained k-means), for step 3.
    random_state : the same seed, rows and links give the same result.

    Attributes
    ----------
    mean_, components_ : `transform(X)` is `(X - mean_) @ components_.T`.
    n_iter_ : the iterations that were run.
    """

    def __init__(
        self,
        n_groups: int | None = None,
        *,
        scale: str = "columns",
        max_iter: int | None = None,
        method: str = "default",
        extractor: Extractor | None = None,
        grouping: str = "mixture",
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.n_groups = n_groups
        self.scale = scale
        self.max_iter = max_iter
        self.method = method
        self.extractor = extractor
        self.grouping = grouping
        self.random_state = random_state

    @classmethod
    def published(
        cls,
        n_groups: int | None = None,
        max_iter: int = 3,
        random_state: int | None = 0,
        *,
        scale: str = "columns",
        extractor: Extractor | None = None,
        grouping: str = "mixture",
    ) -> Self:
        """The paper's own steps, through the same loop."""
        return cls(
            n_groups,
            scale=scale,
            max_iter=max_iter,
            method="published",
            extractor=extractor,
            grouping=grouping,
            random_state=random_state,
        )

    def iterate(
        self,
        X: ArrayLike,
        y: ArrayLike | None = None,
        *,
        must_link: ArrayLike | None = None,
        cannot_link: ArrayLike | None = None,
    ) -> Iterator[Step]:
        """Like `fit`, but yields each step. The estimator holds the latest one's map."""
        recipe = self._recipe()
        rows = self._rows(X, reset=True)
        links = gather_links(len(rows), y, must_link, cannot_link)
        seed = seed_from(self.random_state)
        settings = Settings(self.method == "published", self.n_groups, self.max_iter, seed)
        for step in iterate(prepare(rows, self.scale, settings.seed), links, settings, recipe):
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

    def _recipe(self) -> Recipe:
        for name, least in (("n_groups", 1), ("max_iter", 0)):
            if getattr(self, name) is not None:
                check_scalar(getattr(self, name), name, Integral, min_val=least)
        for name, choices in (
            ("method", list(METHODS)),
            ("extractor", [None, "rca", "mmc"]),
            ("grouping", list(GROUPERS)),
        ):
            if getattr(self, name) not in choices:
                raise ValueError(f"{name} must be one of {choices}, not {getattr(self, name)!r}.")
        recipe = METHODS[self.method]
        extractor = self.extractor or recipe.extractor
        return replace(recipe, extractor=extractor, grouper=GROUPERS[self.grouping])
