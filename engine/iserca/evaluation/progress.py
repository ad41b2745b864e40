"""How much of a project is reviewed, and how right the rest probably is. NumPy only."""

from dataclasses import dataclass

import numpy as np

from iserca.annotations.fold import ASIDE, FREE, Annotations
from iserca.arrays import Floats, Mask
from iserca.edits import Source
from iserca.snapshot import Grouping

_MOST_CLAIMED = 0.99  # an estimate never says that no label is wrong


@dataclass(frozen=True)
class ReviewProgress:
    """Every row is reviewed, imported or predicted. An accuracy is None without evidence."""

    n_reviewed: int  # confirmed or set aside in this project
    n_imported: int
    n_predicted: int
    imported_accuracy: float | None = None
    predicted_accuracy: float | None = None

    @property
    def n_rows(self) -> int:
        return self.n_reviewed + self.n_imported + self.n_predicted

    @property
    def text(self) -> str:
        """'620 of 3,080 reviewed; the rest about 88% right'."""
        parts = [f"{self.n_reviewed:,} of {self.n_rows:,} reviewed"]
        if self.n_imported:
            judged = "" if self.imported_accuracy is None else f", {_about(self.imported_accuracy)}"
            parts.append(f"{self.n_imported:,} imported{judged}")
        if self.predicted_accuracy is not None:
            parts.append(f"the rest {_about(self.predicted_accuracy)}")
        elif self.n_predicted:
            parts.append("too early to judge the rest")
        return "; ".join(parts)


def reviewed_rows(annotations: Annotations) -> Mask:
    """Whether a person confirmed each row, or set it aside, here and not in an imported file."""
    reviewed: Mask = (annotations.group_of > FREE) | (annotations.group_of == ASIDE)
    positions, stamps = annotations.stamps(np.flatnonzero(reviewed))
    reviewed[reviewed] = np.array([s.source != Source.IMPORT for s in stamps], bool)[positions]
    return reviewed


def review_progress(annotations: Annotations, grouping: Grouping | None) -> ReviewProgress:
    """The counts are those of the edits, even while `grouping` is a step behind them."""
    reviewed, predicted = reviewed_rows(annotations), annotations.group_of == FREE
    imported = (annotations.group_of > FREE) & ~reviewed
    imported_aside = (annotations.group_of == ASIDE) & ~reviewed
    counts = int(reviewed.sum()), int((imported | imported_aside).sum()), int(predicted.sum())
    if grouping is None or not grouping.calibrated:
        return ReviewProgress(*counts)
    chances = grouping.confidence[predicted]
    return ReviewProgress(*counts, _mean(1 - grouping.suspicion[imported]), _mean(chances))


def _mean(chances: Floats) -> float | None:
    return float(chances.mean()) if len(chances) else None


def _about(accuracy: float) -> str:
    return f"about {min(accuracy, _MOST_CLAIMED):.0%} right"
