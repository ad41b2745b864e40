"""Random work in the real window must always equal a fresh Labeler given the same edits."""

import numpy as np
import psutil
import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test
from scipy.spatial.distance import pdist

from iserca import Labeler
from iserca.data.project import Project
from iserca.edits import Confirm, Link, Name, SetAside, Unlink
from iserca.spaces import Space

N_ROWS = 60
rows = st.integers(0, N_ROWS - 1)
pairs = st.lists(st.integers(0, 11), min_size=2, max_size=2, unique=True)
sets = st.lists(rows, min_size=1, max_size=8, unique=True).map(np.array)
names = st.sampled_from([None, "oak", "elm"])
edits = st.one_of(
    st.builds(lambda pair, same: Link(*pair, same), pairs, st.booleans()),
    st.builds(lambda pair: Unlink(*pair), pairs),
    st.builds(Confirm, sets, names),
    st.builds(Name, rows, names),
    st.builds(SetAside, sets),
)


def describe(edit):
    return type(edit), [
        np.asarray(value).tolist() for k, value in vars(edit).items() if k != "stamp"
    ]


@pytest.mark.slow
def test_random_work_loses_nothing_and_shows_nothing_stale(user, write_table):
    path = write_table(n_rows=N_ROWS)

    class Work(RuleBasedStateMachine):
        def __init__(self):
            super().__init__()
            user.open(path)
            self.edits, self.cursor = [], 0

        def expect(self, edit):
            self.edits[self.cursor :] = [edit]
            self.cursor += 1

        @rule(edit=edits)
        def edit(self, edit):
            user.session.apply(edit)
            self.expect(edit)

        @rule(first=rows, second=rows, same=st.booleans())
        def draw(self, first, second, same):
            user.settle()
            lone = user.lone_rows()
            a, b = lone[first % len(lone)], lone[second % len(lone)]
            if a != b:
                user.link(a, b, same)
                self.expect(Link(a, b, same))

        @rule(same=st.booleans())
        def answer(self, same):
            user.settle()
            if question := user.card.question:
                user.press("Y" if same else "N")
                self.expect(Link(question.row, question.other, same))

        @rule(forward=st.booleans())
        def undo_or_redo(self, forward):
            user.press("Ctrl+Y" if forward else "Ctrl+Z")
            self.cursor = int(np.clip(self.cursor + (1 if forward else -1), 0, len(self.edits)))

        @rule(
            space=st.sampled_from(Space),
            color=st.integers(0, 5),
            tab=st.integers(0, 2),
            key=st.sampled_from("CRF"),
        )
        def change_view(self, space, color, tab, key):
            user.maps.show_space(space)
            user.colors.setCurrentIndex(color)
            user.tabs.setCurrentIndex(tab)
            user.press(key)

        @rule()
        def reopen(self):
            if self.edits:
                project = user.session.project.path
                user.window.close_project()
                user.window.opening.open_path(project)

        @rule()
        def kill_worker(self):
            user.settle()
            pid = user.window.live.pid
            psutil.Process(pid).kill()
            user.wait(lambda: user.window.live.pid != pid)

        @rule()
        def compare(self):
            user.settle()
            with Project.open(user.session.project.path, read_only=True) as stored:
                assert list(map(describe, stored.edits)) == list(map(describe, self.edits))
                assert stored.cursor == self.cursor
                fresh = Labeler(stored.features(stored.setup).X, random_state=0)
            for edit in stored.edits[: self.cursor]:
                fresh.apply(edit)
            keys = user.session.looks.keys | {-1: -1}
            assert user.grouping.labels.tolist() == [keys[key] for key in fresh.labels()]
            shown = user.session.result.asked.question
            assert (shown and (shown.row, shown.other)) == fresh.suggest()
            if user.maps.main.space == Space.ISERCA and not user.view.note:
                shown, due = pdist(user.view.motion.target.T), pdist(fresh.space()[:, :2])
                np.testing.assert_allclose(shown / shown.max(), due / due.max(), atol=1e-3)

        def teardown(self):
            self.compare()
            user.window.close_project()

    run_state_machine_as_test(
        Work,
        settings=settings(
            max_examples=3,
            stateful_step_count=20,
            deadline=None,
            derandomize=True,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )
