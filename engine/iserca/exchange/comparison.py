"""A colleague's statements beside the project's own: what is new, what differs, and the edit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from iserca.annotations.answers import ordered
from iserca.annotations.fold import FREE, REMOVED, Annotations
from iserca.arrays import GroupId, Ints, Mask
from iserca.data.label_column import is_column
from iserca.edits import Batch, Source, Stamp
from iserca.errors import counted
from iserca.evaluation.agreement import cohen_kappa
from iserca.exchange.statements import NONE, Statements, Verdict

_LEAST_SHARED = 3  # rows: fewer may be two slips, or a difference of opinion


@dataclass(frozen=True, eq=False)
class Comparison:
    """What importing would do. Nothing that the user decided is replaced by `edit`."""

    edit: Batch
    rows: Ints  # that the colleague confirmed or set aside
    groups: Ints  # for each, a position in the statements' names, or NONE if it is set aside
    is_new: Mask  # no decision here contradicts or repeats it
    differs: Mask
    n_echoed: int  # the project's own labels, which came back in the file
    kappa: float  # on the rows that both decided
    n_new_links: int
    n_differing_links: int

    @property
    def summary(self) -> str:
        counts = {
            counted(int(self.is_new.sum()), "new label"): self.is_new.any(),
            f"{self.differs.sum():,} unlike yours": self.differs.any(),
            counted(self.n_new_links, "new link"): self.n_new_links,
            f"{counted(self.n_differing_links, 'link')} unlike yours": self.n_differing_links,
        }
        text = ", ".join(words for words, count in counts.items() if count) or "No new labels"
        return f"{text}." + " Yours stand until you decide." * ("yours" in text)

    @property
    def agreement(self) -> str:
        text = "No row was labeled by both of you."
        if n_shared := np.count_nonzero(~self.is_new):
            kappa = "" if np.isnan(self.kappa) else f" (Cohen’s kappa {self.kappa:.2f})"
            n_same = n_shared - self.differs.sum()
            text = f"You agree on {n_same:,} of the {n_shared:,} rows that both labeled{kappa}."
        echoes = f" Not counted: {counted(self.n_echoed, 'label')} that came from this project."
        return text + echoes * (self.n_echoed > 0)


def suggest_groups(
    theirs: Statements, known: Sequence[GroupId | None], group_of: Ints
) -> list[GroupId | None]:
    """For each name without a `known` group, a free one that holds mostly the same rows."""
    targets = list(known)
    confirmed = theirs.claims[theirs.claims["verdict"] == Verdict.CONFIRMED]
    pairs = np.array([confirmed["group"], group_of[confirmed["row"]]])
    pairs = pairs[:, pairs[1] >= 0]
    sizes, totals = np.bincount(confirmed["group"]), [np.bincount(side) for side in pairs]
    found, counts = np.unique(pairs, axis=1, return_counts=True)
    for (at, group), shared in zip(found.T.tolist(), counts, strict=True):
        is_mutual = 2 * shared > max(totals[0][at], totals[1][group])
        is_enough = shared >= min(_LEAST_SHARED, sizes[at])
        if is_mutual and is_enough and targets[at] is None and group not in targets:
            targets[at] = group
    return targets


def compare(
    theirs: Statements,
    annotations: Annotations,
    targets: Sequence[GroupId | None],
    next_id: GroupId,
    me: str,
    colleague: str,
) -> Comparison:
    """`targets` has a group for each name, or None for a new one from `next_id` on.

    `colleague` is the author of whatever the file does not attribute to someone else.
    """
    ids = theirs.ids(targets, next_id)
    claims = theirs.claims[annotations.group_of[theirs.claims["row"]] != REMOVED]
    is_decision = claims["verdict"] >= Verdict.CONFIRMED
    decided, hints = claims[is_decision], claims[~is_decision]
    people, is_known, is_echo = [*theirs.people, colleague], *np.zeros((2, len(decided)), bool)
    decided["author"][decided["author"] == NONE] = len(theirs.people)
    has_others = any(name != me and not is_column(name) for name in theirs.people)
    for author, name in enumerate(people):
        own = np.flatnonzero(decided["author"] == author)
        rows, groups = decided["row"][own], ids[decided["group"][own]]
        if name in annotations.statements and (name == me or is_column(name)):
            # These are this project's labels coming back, or those of a namesake elsewhere.
            said = annotations.statements[name][rows]
            if (said == groups).all() or (name == me and has_others):
                is_echo[own] = said != FREE
            people[author] = f"{name} ({colleague})"
        if people[author] in annotations.statements:  # so a settled dispute is not opened again
            is_known[own] = annotations.statements[people[author]][rows] == groups

    is_open = annotations.group_of[hints["row"]] == FREE
    is_open &= annotations.seen_in[hints["row"]] == FREE
    known = [annotations.pairs.get(ordered(link.a, link.b)) for link in theirs.links]
    links = [link for link, same in zip(theirs.links, known, strict=True) if same is None]
    fresh = np.append(decided[~is_known & ~is_echo], hints[is_open])
    taken = replace(theirs, claims=fresh, people=people, links=links)
    edits = taken.edits(annotations, ids, Stamp(colleague, source=Source.IMPORT))

    rows, groups = decided["row"][~is_echo], decided["group"][~is_echo]
    mine, said = annotations.group_of[rows], ids[groups]
    is_denied = np.zeros(len(rows), bool)
    for group in annotations.groups.values():
        if len(group.excluded):
            is_denied |= (said == group.id) & np.isin(rows, group.excluded)
    is_shared = (mine != FREE) | is_denied
    return Comparison(
        Batch(tuple(edits)),
        rows,
        groups,
        ~is_shared,
        is_shared & (mine != said),
        int(is_echo.sum()),
        cohen_kappa(mine[is_shared], said[is_shared]),
        len(links),
        sum(same == (not link.same) for link, same in zip(theirs.links, known, strict=True)),
    )
