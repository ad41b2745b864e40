"""No sequence of edits, imports and reopenings changes or invents a person's decision."""

from copy import deepcopy
from dataclasses import dataclass, field, replace

import numpy as np
import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from iserca.data.label_column import label_changes
from iserca.data.new_rows import add_rows
from iserca.data.opening import import_file
from iserca.data.project import Project
from iserca.edits import (
    Batch,
    Confirm,
    Link,
    Release,
    RemoveRows,
    Role,
    SetAside,
    Settings,
    Source,
    Stamp,
)
from iserca.saved import Saved
from iserca.session import group_edits
from iserca.snapshot import NO_GROUP, Origin

ASIDE = "aside"
picks = st.integers(0, 99)
some_rows = st.lists(st.integers(0, 19), min_size=1, max_size=4, unique=True)
names = st.sampled_from(["oak", "Oak", "elm", "ash"])


@dataclass
class Decided:
    """What the person would say that they did, with groups as the keys that they saw."""

    mine: dict = field(default_factory=dict)  # row -> key, or ASIDE
    imported: dict = field(default_factory=dict)  # on rows that they left open
    excluded: set = field(default_factory=set)  # (row, key)
    names: dict = field(default_factory=dict)
    pairs: dict = field(default_factory=dict)
    removed: set = field(default_factory=set)
    n_rows: int = 36

    def put(self, rows, key):
        for row in rows:
            self.imported.pop(row, None)
            self.mine.pop(row, None)
            if key is not None:
                self.mine[row] = key
        self.excluded = {(r, k) for r, k in self.excluded if r not in rows or key not in (k, None)}


def table(path, first, n_rows):
    cells = (
        np.random.default_rng(first).normal(size=(n_rows, 3)) + 5 * np.eye(3)[np.r_[:n_rows] % 3]
    )
    np.savetxt(path, cells, "%.3f", ",", header="height,width,depth", comments="")
    return path


@pytest.mark.slow
def test_decisions_are_never_changed_or_invented(tmp_path):
    class Work(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            self.path = import_file(table(tmp_path / "trees.csv", 0, 36)).path
            self.open()
            self.steps, self.n_files = [Decided()], 0

        def open(self):
            self.saved = Saved(Project.open(self.path))
            self.session = self.saved.session
            self.session.scratch = False
            self.saved.grouping()

        @property
        def decided(self):
            return self.steps[self.session.cursor]

        def do(self, edit):
            """Apply an edit, and give a copy of what was decided, to note it in."""
            self.steps[self.session.cursor + 1 :] = [deepcopy(self.decided)]
            self.session.apply(edit, Source.REVIEW)
            self.saved.grouping()
            return self.decided

        def present(self, rows):
            return sorted(set(rows) - self.decided.removed)

        def key(self, pick):
            groups = self.session.grouping.groups
            return groups[pick % len(groups)].key

        def key_called(self, name):
            group = group_edits.find_group(self.session, name)
            self.decided.names.setdefault(group.key, group.name)
            return group.key

        @rule(ends=st.sets(st.integers(20, 25), min_size=2, max_size=2), same=st.booleans())
        def link(self, ends, same):
            self.do(Link(*ends, same)).pairs[tuple(sorted(ends))] = same

        @rule(row=st.integers(0, 9), same=st.booleans())
        def link_a_decided_row(self, row, same):
            """To a row of its own, since a chain between two groups would say that they are one."""
            if self.present([row]):
                self.do(Link(row, row + 26, same)).pairs[row, row + 26] = same

        @rule(rows=some_rows, pick=picks)
        def put_into(self, rows, pick):
            if rows := self.present(rows):
                key = self.key(pick)
                self.do(group_edits.put_into(self.session, np.array(rows), key)).put(rows, key)

        @rule(rows=some_rows, name=names)
        def type_a_name(self, rows, name):
            if rows := self.present(rows):
                decided = self.do(group_edits.confirm(self.session, np.array(rows), name))
                decided.put(rows, self.key_called(name))

        @rule(rows=some_rows, pick=picks)
        def say_not_this_group(self, rows, pick):
            if rows := self.present(rows):
                key = self.key(pick)
                decided = self.do(group_edits.exclude(self.session, np.array(rows), key))
                for said in (decided.mine, decided.imported):
                    for row in [row for row in rows if said.get(row) == key]:
                        del said[row]
                decided.excluded |= {(row, key) for row in rows}

        @rule(pick=picks, name=st.sampled_from(["fir", "yew", "box"]))
        def name_a_group(self, pick, name):
            if not group_edits.find_group(self.session, name):
                key = self.key(pick)
                self.do(group_edits.rename(self.session, key, name)).names[key] = name

        @rule(first=picks, second=picks)
        def merge(self, first, second):
            kept, ended = self.key(first), self.key(second)
            if kept == ended:
                return
            was_in = np.isin(self.session.grouping.labels, (kept, ended))
            decided = self.do(group_edits.merge(self.session, [kept, ended]))
            for said in (decided.mine, decided.imported):
                said.update({row: kept for row, key in said.items() if key == ended})
            if name := decided.names.pop(ended, None):
                decided.names.setdefault(kept, name)
            decided.excluded = {
                (row, kept if key == ended else key)
                for row, key in decided.excluded
                if not (key in (kept, ended) and was_in[row])
            }
            for pair, same in list(decided.pairs.items()):  # a merge says that these were wrong
                if not same and pair not in self.session.annotations.pairs:
                    assert was_in[list(pair)].all()
                    del decided.pairs[pair]

        @rule(rows=some_rows, kind=st.sampled_from([SetAside, Release, RemoveRows]))
        def drop(self, rows, kind):
            if rows := self.present(rows[:2]):
                decided = self.do(kind(np.array(rows)))
                decided.put(rows, ASIDE if kind is SetAside else None)
                decided.removed |= set(rows) if kind is RemoveRows else set()

        @rule(rows=some_rows, name=names)
        def import_from_a_colleague(self, rows, name):
            stamp = Stamp("colleague", source=Source.IMPORT)
            decided = self.do(Confirm(np.array(rows), name, stamp=stamp))
            key = self.key_called(name)
            for row in self.present(rows):
                if row not in decided.mine and (row, key) not in decided.excluded:
                    decided.imported[row] = key

        @rule()
        def add_data(self):
            self.n_files += 1
            added = add_rows(self.path, table(tmp_path / "more.csv", self.n_files, 3))
            decided = deepcopy(self.decided)
            decided.removed |= set(range(decided.n_rows, added.start))
            self.steps[self.session.cursor + 1 :] = [replace(decided, n_rows=added.stop)]
            self.session.add_rows(added)
            self.saved.grouping()

        @rule(seed=st.integers(0, 3))
        def change_the_seed(self, seed):
            self.do(replace(self.session.setup, settings=Settings(seed=seed)))

        @rule(back=st.booleans())
        def undo_or_redo(self, back):
            self.session.move_to(self.session.cursor + (-1 if back else 1))
            self.saved.grouping()

        @rule()
        def reopen(self):
            if self.session.edits:
                self.session.close()
                self.open()

        @invariant()
        def the_result_says_what_was_decided(self):
            decided, grouping = self.decided, self.session.grouping
            said = decided.imported | decided.mine
            given = {row: key for row, key in said.items() if key != ASIDE}
            unlabeled = (said.keys() - given.keys()) | decided.removed
            has_label = grouping.labels != NO_GROUP
            assert len(has_label) == decided.n_rows
            assert not has_label[list(unlabeled)].any()
            shown = np.flatnonzero((grouping.origin == Origin.GIVEN) & has_label)
            assert {row: grouping.labels[row] for row in shown} == given
            assert not [(row, key) for row, key in decided.excluded if grouping.labels[row] == key]
            assert {g.key: g.name for g in grouping.groups if g.named} == decided.names
            assert len({g.name.casefold() for g in grouping.groups}) == len(grouping.groups)
            pairs = {p: same for p, same in decided.pairs.items() if not decided.removed & {*p}}
            assert self.session.annotations.pairs == pairs

        def teardown(self):
            self.session.close()

    quick = settings(
        max_examples=10,
        stateful_step_count=30,
        deadline=None,
        derandomize=True,
        phases=[Phase.generate],  # shrinking a failure would take minutes
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(Work, settings=quick)


def test_withdrawing_a_column_of_labels_leaves_a_named_cluster_its_rows(demo):
    saved = demo("wine")
    session, key = saved.session, saved.grouping().groups[0].key
    session.apply(group_edits.rename(session, key, "dry"))
    seen = session.annotations.seen_in.copy()
    withdrawal = label_changes(session.dataset, {"some": Role.LABELS}, {})
    session.apply(Batch(tuple(withdrawal)))
    assert (seen >= 0).any()
    assert session.annotations.seen_in.tolist() == seen.tolist()
