"""What people said about a dataset's rows, in a form that passes from one project to another."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Self

import numpy as np
from numpy.typing import NDArray

from iserca.annotations.fold import ASIDE, Annotations
from iserca.annotations.groups import name_key
from iserca.arrays import GroupId, Ints, lookup
from iserca.edits import AddGroup, Confirm, Describe, Edit, Exclude, Link, SetAside, Source, Stamp

UNNAMED = " (unnamed)"  # ends what a group without a name is called here
NONE = -1  # in place of a position in `names` or in `people`
CLAIM = np.dtype([(part, np.intp) for part in ("verdict", "group", "author", "row")])
Claims = NDArray[np.void]  # of CLAIM


class Verdict(IntEnum):
    """In the order in which they become edits."""

    SEEN = 0  # the row shows which cluster the group is, and gets no label by it
    EXCLUDED = 1
    CONFIRMED = 2
    SET_ASIDE = 3


def claims(verdict: Verdict | Ints, group: int | Ints, author: int | Ints, rows: Ints) -> Claims:
    """One for each row."""
    made = np.empty(len(rows), CLAIM)
    made["verdict"], made["group"], made["author"], made["row"] = verdict, group, author, rows
    return made


def authors_of(annotations: Annotations) -> tuple[Ints, list[str]]:
    """Who decided each row: a position in the list of people, or NONE."""
    positions, stamps = annotations.stamps(np.arange(annotations.n_rows))
    people, codes = np.unique([stamp.author for stamp in stamps], return_inverse=True)
    return lookup(codes, positions, NONE), people.tolist()


@dataclass(frozen=True, eq=False)
class Statements:
    claims: Claims = field(default_factory=lambda: np.empty(0, CLAIM))
    names: Sequence[str] = ()
    people: Sequence[str] = ()
    links: Sequence[Link] = ()
    descriptions: Mapping[int, str] = field(default_factory=dict)  # by position in `names`
    unmatched: Sequence[str] = ()  # a line for each of a file's rows that was left out, with why
    notes: Sequence[str] = ()  # how its rows were matched

    @classmethod
    def of(cls, annotations: Annotations) -> Self:
        """The decisions that stand."""
        groups, group_of = list(annotations.groups.values()), annotations.group_of
        ids, (authors, people) = list(annotations.groups), authors_of(annotations)
        confirmed, seen = np.flatnonzero(group_of >= 0), np.flatnonzero(annotations.seen_in >= 0)
        aside, place = np.flatnonzero(group_of == ASIDE), np.array(ids).searchsorted
        made = [
            claims(Verdict.CONFIRMED, place(group_of[confirmed]), authors[confirmed], confirmed),
            claims(Verdict.SET_ASIDE, NONE, authors[aside], aside),
            *(claims(Verdict.EXCLUDED, at, NONE, each.excluded) for at, each in enumerate(groups)),
            claims(Verdict.SEEN, place(annotations.seen_in[seen]), NONE, seen),
        ]
        return cls(
            np.concatenate(made),
            [each.name or f"Group {at + 1}{UNNAMED}" for at, each in enumerate(groups)],
            people,
            [Link(*pair, same) for pair, same in annotations.pairs.items()],
            {at: each.description for at, each in enumerate(groups) if each.description},
        )

    def moved(self, rows: Ints) -> Self:
        """The same about another table, where row i is `rows[i]`, or absent if that is negative."""
        moved = self.claims.copy()
        moved["row"] = rows[moved["row"]]
        links = [Link(int(rows[link.a]), int(rows[link.b]), link.same) for link in self.links]
        links = [link for link in links if min(link.a, link.b) >= 0 and link.a != link.b]
        return replace(self, claims=moved[moved["row"] >= 0], links=links)

    def namesakes(self, annotations: Annotations) -> list[GroupId | None]:
        """For each name, the project's group that has it."""
        return [None if name.endswith(UNNAMED) else annotations.find(name) for name in self.names]

    def ids(self, targets: Sequence[GroupId | None], next_id: GroupId) -> Ints:
        """The targets, with an id from `next_id` on for each name without one; then ASIDE."""
        new: dict[str, GroupId] = {}
        ids = [
            new.setdefault(name_key(name), next_id + len(new)) if target is None else target
            for name, target in zip(self.names, targets, strict=True)
        ]
        return np.array([*ids, ASIDE])

    def edits(self, annotations: Annotations, ids: Ints, stamp: Stamp) -> list[Edit]:
        """With each name's group given by `ids`. The stamp's author stands in for unknown ones."""
        edits: list[Edit] = []
        for at in np.unique(ids[:-1], return_index=True)[1].tolist():
            group, name, known = int(ids[at]), self.names[at], annotations.groups.get(ids[at])
            if not known:
                named = None if name.endswith(UNNAMED) else name
                edits.append(AddGroup(named, id=group, stamp=stamp))
            if at in self.descriptions and not (known and known.description):
                edits.append(Describe(group, self.descriptions[at], stamp=stamp))
        edits += [replace(link, stamp=stamp) for link in self.links]
        kinds = [self.claims[part] for part in ("author", "group", "verdict")]
        order = np.lexsort(kinds)
        starts = np.flatnonzero(np.diff(np.array(kinds)[:, order], prepend=NONE - 1).any(axis=0))
        for run in np.split(self.claims[order], starts)[1:]:
            verdict, at, author, _ = run[0].tolist()
            rows, group = run["row"], int(ids[at])
            by = stamp if author == NONE else replace(stamp, author=self.people[author])
            match verdict:
                case Verdict.SEEN:
                    edits.append(AddGroup(id=group, seen=rows, stamp=by))
                case Verdict.EXCLUDED:
                    edits.append(Exclude(rows, group=group, stamp=by))
                case Verdict.CONFIRMED:
                    edits.append(Confirm(rows, group=group, stamp=by))
                case Verdict.SET_ASIDE:
                    edits.append(SetAside(rows, stamp=by))
        return edits

    def as_own(self, annotations: Annotations) -> list[Edit]:
        """As the user's own decisions, which replace what a column of labels says."""
        ids = self.ids(self.namesakes(annotations), annotations.next_id)
        return self.edits(annotations, ids, Stamp(source=Source.DRAWN))
