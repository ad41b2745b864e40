"""How likely each answer is to be a slip."""

from dataclasses import dataclass

import numpy as np

from iserca.arrays import Floats, Ints, Mask
from iserca.labeling.belief import Belief
from iserca.labeling.kernels import softmax
from iserca.ledger import Ledger, ordered

SLIP_RATE = 0.02  # expected of a person, until rechecks show how careful this one is
MERGER_SIDE, MERGER_DOUBT = 2, 0.2  # a link that alone joins groups this large is doubted this much
PATIENCE = 4.0  # rechecks that uphold the answer before that rate has halved


@dataclass(frozen=True, eq=False)
class Doubts:
    """The links that alone decide where some teachers belong."""

    links: Ints  # (e, 2) rows: the one that would move, then the other
    same: Mask  # (e,)
    chance: Floats  # (e,) that the answer is wrong
    joined: Floats  # (e,) teachers on the smaller side of a same-link; 0 for a different-link
    moved: Floats  # (e, m) the teachers that would move with it


def slip_rate(ledger: Ledger) -> float:
    changed = sum(ledger.repeated.values())
    rate = SLIP_RATE * (1 + 2 * changed) / (1 + len(ledger.repeated) / PATIENCE)
    return min(rate, 0.1)


def find_doubts(belief: Belief, ledger: Ledger) -> Doubts:
    """Weigh each decisive link against what the other answers say of its rows."""
    teachers, gathering = belief.teachers, belief.gathering
    slip = np.log(slip_rate(ledger))
    group_of = gathering.founded

    # A wrong "different" keeps a chunklet out of a founder's group.
    ends = teachers.cannot
    rank = np.where(group_of >= 0, teachers.sizes, 0)[teachers.block[ends]]
    ends = np.where(rank[:, :1] > rank[:, 1:], ends[:, ::-1], ends)
    ends = ends[group_of[teachers.block[ends[:, 1]]] >= 0]
    block, group = teachers.block[ends[:, 0]], group_of[teachers.block[ends[:, 1]]]
    scores = gathering.scores.copy()
    scores[:, :-1] += slip * gathering.denials
    scores[gathering.founders, np.arange(len(gathering.founders))] = -np.inf
    kept_out = softmax(scores)[block, group]

    # A wrong "same" keeps a branch of a chunklet in it.
    bridges, branches = _bridges(teachers.must, teachers.ties, len(teachers.rows))
    support = branches @ belief.spread.support(belief.weights) * (1 - branches)
    votes = support @ belief.groups / np.sqrt(branches.sum(axis=1, keepdims=True))
    for near, far in (teachers.cannot.T, teachers.cannot.T[::-1]):
        votes += slip * branches[:, near] @ belief.groups[far]
    chances = softmax(np.column_stack([votes, np.full(len(votes), belief.novelty)]))
    stays = (chances[:, :-1] * belief.groups[bridges[:, 1]]).sum(axis=1)
    leaves = np.exp(slip) * (1 - stays)
    kept_in = leaves / (leaves + stays) * (group_of[teachers.block[bridges[:, 1]]] >= 0)

    # Views that have learned from a false merger no longer show it, so no merger is taken as sure.
    hanging = branches.sum(axis=1)
    sides = np.minimum(hanging, teachers.sizes[teachers.block[bridges[:, 0]]] - hanging)
    kept_in = np.maximum(kept_in, MERGER_DOUBT * (sides >= MERGER_SIDE))

    links = teachers.rows[np.vstack([ends, bridges])]
    # An answer that was upheld stands. One that was changed is no surer than a first one.
    fresh = np.array([ledger.repeated.get(ordered(*link), True) for link in links], bool)
    same = np.arange(len(links)) >= len(ends)
    chance, moved = np.append(kept_out, kept_in), np.vstack([teachers.members[block], branches])
    joined = np.append(np.zeros(len(ends)), sides)
    return Doubts(links[fresh], same[fresh], chance[fresh], joined[fresh], moved[fresh])


def _bridges(must: Ints, ties: Ints, m: int) -> tuple[Ints, Floats]:
    """Same-links on which a branch hangs, that branch's end first, and the branches (e, m)."""
    edges = np.vstack([must, ties]).tolist()
    neighbors: list[set[int]] = [set() for _ in range(m)]
    for a, b in edges:
        neighbors[a].add(b)
        neighbors[b].add(a)
    confirmed = set(ties.ravel().tolist())
    branch = np.eye(m)
    bridges = []
    # Peeling leaves stops at cycles, whose links vouch for each other, and at confirmed sets.
    leaves = [node for node in range(m) if len(neighbors[node]) == 1]
    for leaf in leaves:
        if len(neighbors[leaf]) == 1 and leaf not in confirmed:
            stem = neighbors[leaf].pop()
            neighbors[stem].remove(leaf)
            bridges.append((leaf, stem))
            branch[stem] += branch[leaf]
            if len(neighbors[stem]) == 1:
                leaves.append(stem)
    found = np.array(bridges, np.intp).reshape(-1, 2)
    return found, branch[found[:, 0]]
