"""What the edits assert now, as chunklets that hold no contradiction."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np

from iserca.annotations.answers import LinkTable
from iserca.annotations.conflicts import Claims, conflicts, consistent_links
from iserca.annotations.fold import Annotations
from iserca.annotations.groups import DeclaredGroup
from iserca.arrays import Floats, Ints, Mask, lookup
from iserca.links import MAX_LABELS_APART, Links, components
from iserca.snapshot import Conflict

ROWS_PER_GROUP = 80  # of its confirmed rows show ISERCA a group's shape
MAX_GUESSED = 300  # chunklets without a declared group that a sample takes rows from
LOOSE_SIZE = 4  # rows that a few drawn links join; more were gathered on purpose
NEVER = 2**31  # the time of what has none

Closeness = Callable[[Ints], Floats]  # rates pairs of rows from 0 to 1


@dataclass(frozen=True, eq=False)
class Facts:
    """A copy of what stands. Groups are counted by their position in `groups`."""

    groups: tuple[DeclaredGroup, ...]
    confirmed: Ints  # (n,) each row's group, or -1
    seen: Ints  # (n,) likewise
    decided_at: Ints  # (n,) the edit that confirmed the row, or NEVER
    excluded: Ints  # (e, 2) a row and a group
    links: LinkTable

    @classmethod
    def of(cls, annotations: Annotations, n_columns: int) -> "Facts":
        usable = annotations.usable
        groups = tuple(
            group
            if group.like is None or len(group.like) == n_columns
            else replace(group, like=None)
            for group in annotations.groups.values()
        )
        ids = np.array([group.id for group in groups], np.intp)
        confirmed, seen = (
            np.where(usable & (of >= 0), np.searchsorted(ids, of), -1)
            for of in (annotations.group_of, annotations.seen_in)
        )
        rows = np.flatnonzero(confirmed >= 0)
        decided_at = np.full(len(usable), NEVER)
        decided_at[rows] = annotations.decided_at(rows)
        crossed = np.concatenate([rows[:0], *(group.excluded for group in groups)])
        of = np.repeat(np.arange(len(groups)), [len(group.excluded) for group in groups])
        excluded = np.column_stack([crossed, of])[usable[crossed] & (confirmed[crossed] < 0)]
        return cls(groups, confirmed, seen, decided_at, excluded, annotations.links())

    def fingerprint(self) -> bytes:
        """Equal only for facts that teach the same. A name counts beside links or a list."""
        rows, links = np.flatnonzero(self.confirmed >= 0), self.links
        ids, groups = np.unique(self.confirmed[rows], return_inverse=True)
        known = set(ids.tolist())
        likes = [g.like for g in self.groups if g.like is not None]
        named = [
            self.groups[at].name is not None for at in ids.tolist() if len(links.same) or likes
        ]
        liked = [
            g.like is not None
            for at, g in enumerate(self.groups)
            if g.like is not None or at in known
        ]
        order_known = [
            at in known for at, g in enumerate(self.groups) if g.like is not None or at in known
        ]
        order = np.argsort(np.append(self.decided_at[rows], links.edit), kind="stable")
        together = np.unique(self.decided_at[rows], return_inverse=True)[1]
        parts = (
            rows,
            groups,
            together,
            order,
            named,
            links.ends,
            links.same,
            links.source,
            links.times,
        )
        return b"|".join(
            np.asarray(part).tobytes() for part in chain(parts, [liked, order_known], likes)
        )

    def times(self) -> Ints:
        """The edit of each confirmed row and each link, ascending."""
        return np.sort(np.append(self.decided_at[self.confirmed >= 0], self.links.edit))

    def until(self, edit: int) -> "Facts":
        """Only the confirmed rows and links that stood after that edit, and still do."""
        early = self.decided_at <= edit
        return Facts(
            self.groups,
            np.where(early, self.confirmed, -1),
            np.full(len(early), -1),
            np.where(early, self.decided_at, NEVER),
            self.excluded[:0],
            self.links[self.links.edit <= edit],
        )


class Evidence:
    """A chunklet is rows that confirmations and same-links join. Chunklet `g` is group `g`'s."""

    def __init__(self, facts: Facts, closeness: Closeness) -> None:
        self.facts, self.n_groups = facts, len(facts.groups)
        links, excluded = facts.links, facts.excluded
        since = facts.decided_at.copy()
        np.minimum.at(since, links.ends.ravel(), links.edit.repeat(2))
        since[excluded[:, 0]] = np.minimum(since[excluded[:, 0]], NEVER - 1)
        rows = np.flatnonzero(since < NEVER)
        self.rows: Ints = rows[np.argsort(since[rows], kind="stable")]  # oldest first

        free = self.rows[facts.confirmed[self.rows] < 0]
        node = facts.confirmed.copy()
        node[free] = self.n_groups + np.arange(len(free))
        self._row_of = np.append(np.full(self.n_groups, -1), free)
        named = np.zeros(len(self._row_of), bool)
        named[: self.n_groups] = [group.name is not None for group in facts.groups]
        crossed = np.column_stack([node[excluded[:, 0]], excluded[:, 1]])
        self._claims = claims = Claims(links.ends, node[links.ends], links.same, crossed, named)

        def believability() -> Floats:
            close = closeness(links.ends)
            return np.where(links.same, close, 1 - close) + (links.times > 1)

        self._kept = consistent_links(claims, believability)
        self.links = links[self._kept]
        # A chunklet goes by its first node, but by its named one if links join several groups.
        joined = components(claims.nodes[self._kept & links.same], len(named))
        order = np.argsort(~named, kind="stable")
        leader = order[np.unique(joined[order], return_index=True)[1]][joined]
        is_own = (leader == np.arange(len(named))) | (np.arange(len(named)) < self.n_groups)
        of_node = (np.cumsum(is_own) - 1)[leader]
        self.n_chunklets = int(is_own.sum())
        self.shown_as: Ints = of_node[: self.n_groups]  # each group's chunklet
        self.chunklet: Ints = lookup(of_node, node, -1)  # (n,), or -1
        self.sizes: Ints = np.bincount(self.chunklet[self.rows], minlength=self.n_chunklets)
        self.apart: Ints = of_node[np.vstack([claims.nodes[self._kept & ~links.same], crossed])]

    @cached_property
    def conflicts(self) -> tuple[Conflict, ...]:
        return conflicts(self._claims, self._kept, self._row_of)

    @cached_property
    def is_firm(self) -> Mask:
        """Whether anything but a name, or rows seen in it, is known of each group."""
        firm: Mask = self.sizes[: self.n_groups] > 0
        firm[self.apart[self.apart < self.n_groups]] = True
        firm |= np.array([group.like is not None for group in self.facts.groups], bool)
        firm &= self.shown_as == np.arange(self.n_groups)
        return firm

    @cached_property
    def liked(self) -> Ints:
        """The chunklets of the groups that have an encoded name."""
        is_liked = np.array([group.like is not None for group in self.facts.groups], bool)
        return np.asarray(self.shown_as[is_liked])

    @cached_property
    def is_anchored(self) -> Mask:
        """Whether each chunklet is declared, asked about, or large. The others are loose."""
        anchored: Mask = self.sizes > LOOSE_SIZE
        # Beside a list of names, a few rows without a name may well be of a listed kind.
        named = [group.name is not None or not len(self.liked) for group in self.facts.groups]
        anchored[: self.n_groups] |= np.array(named, bool)
        anchored[self.chunklet[self.links.ends[self.links.asked]]] = True
        return anchored

    def sample(self, most: int, rows: Ints, beside: Ints | None = None) -> Ints:
        """Up to `most` of these rows, shared out by the square root of each chunklet's size.

        Declared groups come first. The rows `beside` count toward their chunklet's share.
        """
        if len(rows) <= most:
            return rows
        large = self.n_groups + np.argsort(-self.sizes[self.n_groups :], kind="stable")
        rows = rows[~np.isin(self.chunklet[rows], large[MAX_GUESSED:])]
        mixed = np.random.default_rng(0).permutation(len(rows))
        mixed = mixed[np.argsort(self.chunklet[rows[mixed]], kind="stable")]
        chunklet = self.chunklet[rows[mixed]]
        rank = (
            np.arange(len(rows)) - np.searchsorted(chunklet, chunklet) + (chunklet >= self.n_groups)
        )
        if beside is not None:
            rank += np.bincount(self.chunklet[beside], minlength=self.n_chunklets)[chunklet]
        turn = rank / np.sqrt(self.sizes[chunklet])
        return rows[np.sort(mixed[np.argsort(turn, kind="stable")[:most]])]

    def as_links(self) -> Links:
        """Everything as links between rows, with a sample of each large group."""
        facts, links = self.facts, self.links
        rows = np.flatnonzero(facts.confirmed >= 0)
        rows = rows[np.argsort(facts.confirmed[rows], kind="stable")]
        groups, starts, sizes = np.unique(facts.confirmed[rows], True, return_counts=True)
        hub = np.full(self.n_groups, -1)
        hub[groups] = rows[starts]
        rank = np.arange(len(rows)) - starts.repeat(sizes)
        sampled = rank % (-(-sizes // ROWS_PER_GROUP)).repeat(sizes) == 0
        tied = rows[(rank > 0) & (sampled | np.isin(rows, links.ends))]
        must = np.vstack([links.ends[links.same], np.c_[hub[facts.confirmed[tied]], tied]])
        hubs = hub[groups[self.shown_as[groups] == groups]][:MAX_LABELS_APART]
        crossed = np.c_[facts.excluded[:, 0], hub[facts.excluded[:, 1]]]
        between = hubs[np.column_stack(np.triu_indices(len(hubs), 1))]
        return Links(
            must, np.vstack([links.ends[~links.same], crossed[crossed[:, 1] >= 0], between])
        )
