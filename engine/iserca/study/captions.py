"""A lesson's words take their figures from the live result, and its claims are checked on them."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from iserca.arrays import Floats, Ints

Figures = Mapping[str, str]  # as they are shown, so that a claim holds for what the reader sees

_NAMES = "purity|unlearned|rca|quality|groups|links|suggested|random|leaders"
_FIGURE = re.compile(rf"\{{((?:{_NAMES})|(?:spread|rank) of [^{{}}]+?)(?: at (\d{{1,4}}))?\}}")
_SUM = r"\d+(?:\.\d+)?%?(?:[-+]\d+(?:\.\d+)?%?)*"
_CLAIM = re.compile(rf"({_SUM})([<>]=?|=)({_SUM})")
PENDING = "…"


def named_in(text: str) -> set[str]:
    """The figures that a text asks for, of whatever step."""
    return {match[1] for match in _FIGURE.finditer(text)}


def filled(text: str, by_step: Sequence[Figures]) -> str:
    """`{purity}` is that of the last step in `by_step`, and `{purity at 2}` that of the second."""

    def figure(match: re.Match[str]) -> str:
        step = int(match[2] or len(by_step))
        return by_step[step - 1].get(match[1], PENDING) if 0 < step <= len(by_step) else PENDING

    return _FIGURE.sub(figure, text)


def is_claim(text: str) -> bool:
    """Whether it compares two sums of figures and numbers."""
    return bool(_CLAIM.fullmatch(_FIGURE.sub("0", text).replace(" ", "")))


def holds(claim: str, by_step: Sequence[Figures]) -> bool:
    """False also if one of its figures is missing."""
    match = _CLAIM.fullmatch(filled(claim, by_step).replace(" ", ""))
    if not match:
        return False
    left, right = (sum(map(float, re.findall(r"[-+]?[\d.]+", match[side]))) for side in (1, 3))
    lead = round(left - right, 6)
    return (">" if lead > 0 else "<" if lead < 0 else "=") in match[2]


def explained_spread(points: Floats, classes: Ints) -> float:
    """The largest share of the variance, along any direction of the map, that classes explain.

    A column that sorts even a short axis scores high, since that is what the eye notices.
    """
    known = points[classes >= 0] - points[classes >= 0].mean(axis=0)
    ids = np.unique(classes[classes >= 0], return_inverse=True)[1]
    means = np.column_stack([np.bincount(ids, axis) / np.bincount(ids) for axis in known.T])[ids]
    return float(np.linalg.eigvals(np.linalg.pinv(known.T @ known) @ means.T @ means).real.max())
