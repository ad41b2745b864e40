"""Finds links that cannot all be true, and the least believable one of each chain."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from iserca.annotations.answers import ordered
from iserca.arrays import Floats, Ints, Mask
from iserca.edits import Link, Name, Release, Unlink
from iserca.links import chain, components
from iserca.snapshot import ChainStep, Conflict

MAX_TRACED = 20  # contradictions whose chains are compared; each takes a search of all links
MAX_LISTED = 100  # conflicts reported at a time; the others follow as those are settled


@dataclass(frozen=True, eq=False)
class Claims:
    """Statements about nodes. A node is a group with all its confirmed rows, or another row."""

    rows: Ints  # (m, 2) the linked rows. Only links may be left out
    nodes: Ints  # (m, 2) their nodes
    same: Mask  # (m,)
    excluded: Ints  # (e, 2) a row's node, and that of a group which it is not of
    named: Mask  # (nodes,) different names mean different groups

    def contradictions(self, among: Mask) -> Ints:
        """Pairs of nodes that differ, by link, exclusion or name, though same-links join them."""
        chunklet = components(self.nodes[among & self.same], len(self.named))
        named = np.flatnonzero(self.named)
        named = named[np.argsort(chunklet[named], kind="stable")]
        names = np.column_stack([named[:-1], named[1:]])
        apart = np.vstack([self.nodes[among & ~self.same], self.excluded, names])
        found: Ints = apart[chunklet[apart[:, 0]] == chunklet[apart[:, 1]]]
        return found

    def path(self, among: Mask, a: int, b: int) -> list[int]:
        """The links that lead from one node to another, then any different-link between them."""
        low, high = self.nodes.min(axis=1), self.nodes.max(axis=1)

        def between(first: int, second: int, same: bool) -> list[int]:
            matches = (low == min(first, second)) & (high == max(first, second))
            return list(np.flatnonzero(matches & among & (self.same == same))[:1].tolist())

        nodes = [a] if a == b else chain(self.nodes[among & self.same], a, b)
        links = [link for step in pairwise(nodes) for link in between(*step, True)]
        return links + between(a, b, False)


def consistent_links(claims: Claims, believability: Callable[[], Floats]) -> Mask:
    """Which links to learn from. `believability` rates each from 0, and is rarely needed."""
    everything = np.ones(len(claims.same), bool)
    contradictions = claims.contradictions(everything)
    if not len(contradictions):
        return everything
    belief = believability()
    if len(contradictions) <= MAX_TRACED:
        # A link that is in many chains is likelier the slip than one in each of them.
        chains = [link for ends in contradictions for link in claims.path(everything, *ends)]
        extra = np.maximum(np.bincount(chains, minlength=len(belief)) - 1, 0)
        belief = belief - extra / max(extra.max(), 1)
    return _keep_believable(claims, np.argsort(-belief, kind="stable"))


def _keep_believable(claims: Claims, order: Ints) -> Mask:
    """Accept links in order, passing over each that contradicts those before it."""
    parent, named = list(range(len(claims.named))), claims.named.tolist()
    apart: dict[int, set[int]] = {}

    def top(node: int) -> int:
        while parent[node] != node:
            parent[node] = node = parent[parent[node]]
        return node

    def part(a: int, b: int) -> None:
        apart.setdefault(a, set()).add(b)
        apart.setdefault(b, set()).add(a)

    for a, b in claims.excluded.tolist():
        part(a, b)
    kept = np.ones(len(order), bool)
    columns = order.tolist(), *claims.nodes[order].T.tolist(), claims.same[order].tolist()
    for link, first, second, same in zip(*columns, strict=True):
        a, b = top(first), top(second)
        if a == b or (same and (b in apart.get(a, ()) or (named[a] and named[b]))):
            kept[link] = same == (a == b)
        elif same:
            a, b = (a, b) if len(apart.get(a, ())) <= len(apart.get(b, ())) else (b, a)
            parent[a], named[b] = b, named[a] or named[b]
            for other in apart.pop(a, ()):
                apart[other].discard(a)
                part(other, b)
        else:
            part(a, b)
    return kept


def conflicts(claims: Claims, kept: Mask, row_of: Ints) -> tuple[Conflict, ...]:
    """The contradiction that each link left out would make. `row_of` has a row of each node."""
    return tuple(
        _conflict(claims, kept, link, row_of) for link in np.flatnonzero(~kept)[:MAX_LISTED]
    )


def _conflict(claims: Claims, kept: Mask, left_out: int, row_of: Ints) -> Conflict:
    among = kept.copy()
    among[left_out] = True
    start, end = claims.contradictions(among)[0].tolist()
    links = claims.path(among, start, end)
    steps: list[ChainStep] = []
    node, first_row, row, weakest = start, -1, -1, 0
    for link in links:
        (a, b), ends, same = claims.rows[link].tolist(), claims.nodes[link], claims.same[link]
        a, b, node = (a, b, ends[1]) if ends[0] == node else (b, a, ends[0])
        if row not in (-1, a):
            steps.append(ChainStep(Link(row, a, True), Release(np.array([a])), "set"))
        if link == left_out:
            weakest = len(steps)
        shown = Link(a, b, True) if same else Link(*ordered(a, b), False)
        steps.append(ChainStep(shown, Unlink(a, b), "link"))
        first_row, row = a if first_row < 0 else first_row, b
    if node == start:  # a different-link closed the chain
        if row != first_row:
            steps.insert(0, ChainStep(Link(row, first_row, True), Release(np.array([row])), "set"))
            weakest += 1
    elif claims.named[start] and claims.named[end]:
        steps.append(ChainStep(Link(first_row, row, False), Name(row, None), "names"))
    else:
        excluded = int(row_of[start])
        steps.append(
            ChainStep(Link(excluded, row, False), Release(np.array([excluded])), "excluded")
        )
    return Conflict(tuple(steps), weakest)
