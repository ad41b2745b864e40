"""Sort data by example: learn a space and labels from same and different links."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from iserca.evaluation.purity import neighbor_purity
    from iserca.labeling.labeler import Labeler
    from iserca.metric.estimators import ISERCA, RCA
    from iserca.selection.selector import LocalDiscriminativeSelector

__all__ = ["ISERCA", "RCA", "Labeler", "LocalDiscriminativeSelector", "neighbor_purity"]

# Loaded on first use: importing scikit-learn would delay the window by over a second.
_HOMES = {
    "ISERCA": "metric.estimators",
    "RCA": "metric.estimators",
    "Labeler": "labeling.labeler",
    "LocalDiscriminativeSelector": "selection.selector",
    "neighbor_purity": "evaluation.purity",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
