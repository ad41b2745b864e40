"""Reads the figures that a lesson can quote off what the window shows."""

import numpy as np

from iserca.session.session import Session
from iserca.spaces import Space
from iserca.study.captions import explained_spread
from iserca.study.lessons import LessonStep
from iserca_app.jobs.messages import Ranking
from iserca_app.teaching.curve_panel import MEAN, Curves

_PURITIES = {"purity": Space.ISERCA, "unlearned": Space.PCA, "rca": Space.RCA}
_N_LEADERS = 3


def live_figures(
    session: Session, step: LessonStep, curves: Curves, ranking: Ranking | None, wanted: set[str]
) -> dict[str, str]:
    """Those that exist by now. Figures about a column are given only if they are `wanted`."""
    result = session.result
    purities = result.purity.spaces if result.purity else {}
    shares = {name: purities[space].p7 for name, space in _PURITIES.items() if space in purities}
    for name in sorted(curves):  # a mean comes after the single run, and replaces it
        shares[name.removesuffix(MEAN).lower()] = np.mean(curves[name], axis=0)[-1]
    figures = {"links": str(len(session.annotations.pairs))}
    if result.grouped:
        figures["groups"] = str(len(result.grouped.grouping.groups))
        if result.grouped.agreement is not None:
            shares["quality"] = result.grouped.agreement
    if ranking:
        order = [ranking.names[at] for at in np.argsort(-ranking.scores, kind="stable")]
        figures["leaders"] = ", ".join(order[:_N_LEADERS])
        figures |= {f"rank of {name}": str(rank) for rank, name in enumerate(order, 1)}
    if layout := result.layouts.get(Space(step.space)):
        for name in session.dataset.roles:
            if f"spread of {name}" in wanted:
                share = explained_spread(layout.points, session.dataset.classes(name)[0])
                figures[f"spread of {name}"] = f"{share:.0%}"
    return figures | {name: f"{max(share, 0):.2f}" for name, share in shares.items()}
