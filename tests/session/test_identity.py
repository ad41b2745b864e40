"""A group keeps its id, name, key and color, and an edit means the rows that were seen."""

import numpy as np

from iserca.data.project import Project
from iserca.edits import AddGroup, Confirm, Link, Unlink
from iserca.saved import Saved
from iserca.session import group_edits
from iserca.session import session as session_module
from iserca.snapshot import Origin


def members(grouping, key):
    return np.flatnonzero(grouping.labels == key)


def looks(saved):
    return {g.key: (g.name, saved.session.looks.color(g.key)) for g in saved.grouping().groups}


def test_naming_a_cluster_moves_and_confirms_no_row_and_changes_no_other_look(demo):
    saved = demo("digits")
    before, labels = looks(saved), saved.grouping().labels
    key = max(before)
    saved.session.apply(group_edits.rename(saved.session, key, "sevens"))
    assert looks(saved) == before | {key: ("sevens", before[key][1])}
    np.testing.assert_array_equal(saved.grouping().labels, labels)
    assert (saved.grouping().origin == Origin.PREDICTED).all()


def test_merging_two_clusters_confirms_no_row(demo):
    saved = demo("wine")
    labels = saved.grouping().labels
    saved.session.apply(group_edits.merge(saved.session, [labels[0], labels[170]]))
    after = saved.grouping()
    assert after.labels[0] == after.labels[170] == labels[0]
    assert not (after.origin == Origin.GIVEN).any()


def test_a_name_that_looks_like_a_placeholder_is_never_shown_twice(demo):
    saved = demo("wine")
    saved.grouping()
    saved.session.apply(Confirm([0], "group 2"))
    names = [group.name.casefold() for group in saved.grouping().groups]
    assert len(set(names)) == len(names) > 2


def test_rows_confirmed_after_links_elsewhere_join_no_other_cluster(demo):
    saved = demo("wine")
    session, grouping = saved.session, saved.grouping()
    key = int(grouping.labels[0])
    seen = members(grouping, key)
    session.apply(Link(140, 150, True))
    session.apply(Link(160, 170, True))
    saved.grouping()
    session.apply(group_edits.review(session, key, seen[seen < 59], seen[seen >= 59]))
    labels = saved.grouping().labels
    assert labels[0] == key
    assert key not in labels[130:]


def test_a_new_name_for_a_few_rows_leaves_the_others_confirmed(demo):
    saved = demo("wine")
    session, rows = saved.session, np.arange(36)
    session.apply(Confirm(rows, "barolo"))
    key = int(saved.grouping().labels[0])
    session.apply(group_edits.review(session, key, rows[:4], rows[4:], "riserva"))
    assert saved.labeler.names()[:36] == ["riserva"] * 4 + ["barolo"] * 32
    assert (saved.grouping().origin[rows] == Origin.GIVEN).all()


def test_a_deleted_link_leaves_no_trace(demo):
    saved = demo("wine")
    saved.session.apply(Link(0, 70, False))
    before = saved.labeler.confidence()
    saved.session.apply(Link(5, 170, True))
    saved.grouping()
    saved.session.apply(Unlink(5, 170))
    np.testing.assert_array_equal(saved.labeler.confidence(), before)


def test_an_id_is_not_used_again_after_undo(demo):
    session = demo("iris").session
    session.apply(AddGroup("first"))
    first = session.annotations.find("first")
    session.undo()
    session.apply(Confirm([3], "second"))
    assert session.annotations.find("second") > first


def test_reopening_keeps_the_looks_and_tells_what_a_newer_learner_moved(demo, monkeypatch):
    saved = demo("wine")
    session = saved.session
    session.scratch = False
    session.apply(group_edits.merge(session, list(looks(saved))[1::-1]))
    before = looks(saved)
    first, second = list(before)[:2]
    session.looks.labels = session.looks.labels.copy()
    session.looks.labels[members(session.grouping, first)[:5]] = second  # as another learner might
    session.save_view()
    for version, is_newer in ((session_module.LEARNER_VERSION, False), (99, True)):
        monkeypatch.setattr(session_module, "LEARNER_VERSION", version)
        with Project.open(session.project.path, read_only=True) as project:
            again = Saved(project)
            again.grouping()
            grouped = again.session.result.grouped
            assert (grouped.by_newer_learner, grouped.n_moved) == (is_newer, 5)
            assert looks(again) == before


def test_undo_brings_back_every_key(demo):
    saved = demo("digits")
    shown = [saved.grouping().labels]
    for first, second in np.random.default_rng(0).integers(1797, size=(4, 2)):
        saved.session.apply(group_edits.merge(saved.session, shown[-1][[first, second]].tolist()))
        shown.append(saved.grouping().labels)
    for labels in shown[-2::-1]:
        saved.session.undo()
        np.testing.assert_array_equal(saved.grouping().labels, labels)


def test_a_cluster_whose_rows_are_all_crossed_out_ends(demo):
    saved = demo("wine")
    key = int(saved.grouping().labels[0])
    saved.session.apply(group_edits.exclude(saved.session, members(saved.grouping(), key), key))
    assert key not in saved.grouping().by_key
    saved.session.undo()
    assert saved.grouping().labels[0] == key
