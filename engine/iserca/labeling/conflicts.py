"""Finds links that cannot all be true, and the least believable one of each chain."""

from collections import Counter
from collections.abc import Callable, Container
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from iserca.arrays import Floats, Ints, Mask
from iserca.edits import Link, Name, Release, Unlink
from iserca.ledger import Pair, ordered
from iserca.links import chain, components
from iserca.snapshot import ChainStep, Conflict

MAX_TRACED = 300  # contradictions whose chains are counted; more would only take time


@dataclass(frozen=True, eq=False)
class Claims:
    """Links that may contradict. All but `rows` hold positions in `rows`."""

    rows: Ints
    pairs: Ints  # (m, 2) the only claims that may be left out
    same: Mask  # (m,)
    ties: Ints  # (t, 2) rows of one confirmed set
    named: Ints  # one row of each named set

    def must(self, among: Mask) -> Ints:
        return np.vstack([self.pairs[among & self.same], self.ties])

    def contradictions(self, among: Mask) -> list[Pair]:
        """Rows that differ, by link or by name, although same-links join them."""
        chunklet = components(self.must(among), len(self.rows))
        named = self.named[np.argsort(chunklet[self.named], kind="stable")]
        apart = np.vstack(
            [self.pairs[among & ~self.same], np.column_stack([named[:-1], named[1:]])]
        )
        return [ordered(a, b) for a, b in apart[chunklet[apart[:, 0]] == chunklet[apart[:, 1]]]]


def resolve(
    claims: Claims, closeness: Callable[[Ints], Floats], repeated: Container[Pair]
) -> tuple[Mask, tuple[Conflict, ...]]:
    """Which pairs to learn from, and a conflict for each of the others."""
    everything = np.ones(len(claims.pairs), bool)
    contradictions = claims.contradictions(everything)
    if not contradictions:
        return everything, ()

    # A link that is in many chains is likelier the slip than one in each of them.
    blame = Counter(contradictions[:MAX_TRACED])
    must = claims.must(everything)
    for ends in contradictions[:MAX_TRACED]:
        blame.update(ordered(a, b) for a, b in pairwise(chain(must, *ends)))
    pairs = claims.rows[claims.pairs]
    close = closeness(pairs)
    belief = np.where(claims.same, close, 1 - close)
    belief += [(a, b) in repeated for a, b in pairs.tolist()]
    n_chains = np.array([blame[a, b] for a, b in claims.pairs.tolist()])
    belief -= np.maximum(n_chains - 1, 0) / max(n_chains.max() - 1, 1)

    kept = _keep_believable(claims, np.argsort(-belief, kind="stable"))
    return kept, tuple(_conflict(claims, kept, int(index)) for index in np.flatnonzero(~kept))


def _keep_believable(claims: Claims, order: Ints) -> Mask:
    """Accept links in order, passing over each that contradicts those before it."""
    root = components(claims.ties, len(claims.rows))
    named = set(root[claims.named].tolist())
    parent = list(range(len(root)))
    apart: list[set[int]] = [set() for _ in parent]

    def top(node: int) -> int:
        while parent[node] != node:
            parent[node] = parent[parent[node]]
            node = parent[node]
        return node

    kept = np.zeros(len(order), bool)
    for index, ends in zip(order.tolist(), root[claims.pairs[order]].tolist(), strict=True):
        a, b = sorted(map(top, ends), key=lambda node: len(apart[node]))
        if not claims.same[index]:
            if a != b:
                kept[index] = True
                apart[a].add(b)
                apart[b].add(a)
        elif a == b:
            kept[index] = True
        elif b not in apart[a] and not {a, b} <= named:
            kept[index] = True
            parent[a] = b
            apart[b] |= apart[a]
            for other in apart[a]:
                apart[other].add(b)
            if a in named:
                named.add(b)
    return kept


def _conflict(claims: Claims, kept: Mask, left_out: int) -> Conflict:
    """The contradiction that appears when one link is added to the kept ones."""
    among = kept.copy()
    among[left_out] = True
    ends = claims.contradictions(among)[0]
    path = chain(claims.must(among), *ends)

    def is_linked(a: int, b: int, same: bool) -> bool:
        matches = (claims.pairs == ordered(a, b)).all(axis=1)
        return bool((matches & among & (claims.same == same)).any())

    steps: list[ChainStep] = []
    for a, b in pairwise(path):
        first, second = int(claims.rows[a]), int(claims.rows[b])
        if is_linked(a, b, True):
            steps.append(ChainStep(Link(first, second, True), Unlink(first, second), "link"))
            continue
        if steps and steps[-1].source == "set":  # the set's first row is only a way through it
            first = steps.pop().link.a
        steps.append(ChainStep(Link(first, second, True), Release(np.array([second])), "set"))
    first, second = claims.rows[list(ends)].tolist()
    if is_linked(*ends, False):
        steps.append(ChainStep(Link(first, second, False), Unlink(first, second), "link"))
    else:
        if steps[-1].source == "set":  # the name would stay with the set's other rows
            steps[-1] = replace(steps[-1], drop=Release(np.array([steps[-1].link.a])))
        steps.append(ChainStep(Link(first, second, False), Name(second, None), "names"))

    link = ordered(*claims.rows[claims.pairs[left_out]]), bool(claims.same[left_out])
    listed = [
        (ordered(s.link.a, s.link.b), s.link.same) if s.source == "link" else None for s in steps
    ]
    return Conflict(tuple(steps), listed.index(link))
