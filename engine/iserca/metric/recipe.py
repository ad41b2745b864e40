"""The parts and settings that the one loop runs with: ours, or the paper's."""

from dataclasses import dataclass
from typing import Literal

from iserca.metric.mixture import Grouper, fit_mixtures

Extractor = Literal["blend", "rca", "mmc"]


@dataclass(frozen=True)
class Recipe:
    """How each step of the loop is carried out."""

    extractor: Extractor  # steps 2 and 5
    grouper: Grouper  # step 3's weak learner
    least_ratio: float  # step 2 is skipped unless must-links touch a larger share of the rows
    n_unlinked: int  # landmarks that join the linked rows
    n_axes: int  # leading axes of the current space that mixtures see
    n_rounds: int
    n_starts: int  # mixtures tried a round, when the number of groups is given
    threshold: float  # the similarity at which step 4 joins rows
    max_iter: int


# Most of the gain comes in the first two rounds and iterations, and each costs the user a wait.
DEFAULT = Recipe(
    extractor="blend",
    grouper=fit_mixtures,
    least_ratio=0,
    n_unlinked=800,
    n_axes=24,
    n_rounds=2,
    n_starts=3,
    threshold=0.6,
    max_iter=2,
)

# The paper gives the ratio and the iterations. It leaves the rounds and the threshold open.
PUBLISHED = Recipe(
    extractor="rca",
    grouper=fit_mixtures,
    least_ratio=0.1,
    n_unlinked=2000,
    n_axes=64,
    n_rounds=10,
    n_starts=1,
    threshold=0.8,
    max_iter=3,
)
