import numpy as np
import pytest
from sklearn.datasets import load_digits, load_wine
from sklearn.metrics import adjusted_rand_score

from iserca import Labeler
from iserca.edits import AddRows, Confirm, Link, SetAside
from iserca.links import components


def is_implied(labeler, a, b):
    links = labeler.links()
    chunklet = components(links.must, len(labeler.sample.X))
    apart = {frozenset(ends) for ends in chunklet[links.cannot].tolist()}
    return chunklet[a] == chunklet[b] or frozenset(chunklet[[a, b]].tolist()) in apart


@pytest.mark.parametrize(
    ("load", "count", "least"), [(load_wine, 25, 0.85), (load_digits, 60, 0.8)]
)
def test_a_few_answers_label_most_rows(load, count, least, ask):
    X, y = load(return_X_y=True)
    labeler = Labeler(X)
    ask(labeler, y, count)
    assert adjusted_rand_score(y, labeler.labels()) > least


def test_answers_find_a_grouping_that_cuts_across_the_clusters(blobs, ask):
    rival, _ = blobs(100, 100, 100, n_columns=12)
    y = np.arange(300) % 2
    wanted = 5 * y + np.random.default_rng(1).standard_normal(300)
    labeler = Labeler(np.column_stack([rival, wanted]))
    ask(labeler, y, 40)
    assert adjusted_rand_score(y, labeler.labels()) > 0.9


def test_nothing_implied_is_asked_and_the_questions_end_with_every_row_right(blobs):
    X, y = blobs(12, 12, 12, gap=2)
    labeler = Labeler(X)
    while question := labeler.question():
        a, b = question.row, question.other
        assert is_implied(labeler, a, b) == question.recheck
        labeler.answer(a, b, y[a] == y[b])
        assert len(labeler.edits) < 120
    assert adjusted_rand_score(y, labeler.labels()) == 1
    assert (labeler.confidence() == 1).all()


def test_questions_go_on_past_the_landmarks(blobs, ask):
    X, y = blobs(1700, 1700)
    labeler = Labeler(X)
    left = np.setdiff1d(np.arange(len(X)), labeler._ground.geometry.landmarks)[:3]
    for kind in (0, 1):
        labeler.apply(Confirm(np.setdiff1d(np.flatnonzero(y == kind), left), f"kind {kind}"))
    assert sorted(question.row for question in ask(labeler, y, 10)) == left.tolist()


@pytest.mark.parametrize("first_answers", [0, 5])
def test_unsure_pairs_are_not_asked_again_and_teach_nothing(blobs, ask, first_answers):
    X, y = blobs(5, 5)
    labeler = Labeler(X)
    ask(labeler, y, first_answers)
    labels, seen = labeler.labels(), set()
    while pair := labeler.suggest():
        assert frozenset(pair) not in seen
        seen.add(frozenset(pair))
        if labeler.question().recheck:
            return
        labeler.answer(*pair, same=None)
    assert seen
    assert np.array_equal(labeler.labels(), labels)


def test_rows_set_aside_are_never_asked_labeled_or_learned_from(blobs, ask):
    X, y = blobs(15, 15)
    labeler = Labeler(X)
    labeler.answer(0, 20, same=y[0] != y[20])
    labeler.apply(SetAside(np.arange(10)))
    asked = ask(labeler, y, 100)
    assert min(min(question.row, question.other) for question in asked) >= 10
    assert (labeler.labels()[:10] == -1).all()
    assert adjusted_rand_score(y[10:], labeler.labels()[10:]) == 1


def test_a_small_unseen_group_is_found(blobs, ask):
    X, y = blobs(600, 600, 6, gap=10)
    labeler = Labeler(X)
    ask(labeler, y, 25)
    labels = labeler.labels()
    assert set(labels[y == 2]).isdisjoint(labels[y != 2])


@pytest.mark.parametrize("slip", range(0, 12, 2))
def test_one_slip_leaves_no_false_group(blobs, ask, slip):
    X, y = blobs(60, 60, 60, gap=6)
    labeler = Labeler(X)
    ask(labeler, y, slip)
    a, b = labeler.suggest()
    labeler.answer(a, b, y[a] != y[b])
    ask(labeler, y, 30)
    assert adjusted_rand_score(y, labeler.labels()) == 1


def test_an_answer_that_alone_merges_two_groups_is_rechecked_at_once(blobs):
    X, y = blobs(60, 60, 60, gap=3)
    labeler = Labeler(X)
    hubs = [np.flatnonzero(y == kind)[0] for kind in range(3)]
    for kind, hub in enumerate(hubs):
        labeler.answer(hub, hubs[2] if kind < 2 else hubs[0], same=False)
        for row in np.flatnonzero(y == kind)[1:5]:
            labeler.answer(row, hub, same=True)
    labeler.answer(hubs[0], hubs[1], same=True)
    assert labeler.question().recheck
    assert set(labeler.suggest()) == set(hubs[:2])


@pytest.mark.parametrize("same", [True, False])
def test_a_slip_is_doubted_and_rechecked_until_the_person_insists(blobs, ask, same):
    X, y = blobs(60, 60)
    labeler = Labeler(X)
    ask(labeler, y, 25)
    grouping = labeler.grouping()
    assert grouping.doubted == ()
    anchor = grouping.groups[0].anchor
    row = np.setdiff1d(grouping.groups[1 if same else 0].typical, grouping.linked)[0]
    labeler.answer(row, anchor, same)
    slip = Link(*sorted((row, anchor)), same)
    assert labeler.grouping().doubted == (slip,)
    assert slip in labeler.grouping().unmet

    question = ask(labeler, y, 1)[0]
    assert question.recheck
    labeler.undo()
    labeler.answer(row, anchor, same)
    assert labeler.grouping().doubted == ()
    assert (labeler.labels()[row] == labeler.labels()[anchor]) == same


def test_added_rows_unlike_any_group_are_flagged_and_asked_first(blobs, ask):
    old, kinds = blobs(150, 150)
    new, new_kinds = blobs(20, 20, 15, seed=1)
    X, y = np.vstack([old, new]), np.append(kinds, new_kinds)
    labeler = Labeler(X, n_first=300)
    labeler.apply(AddRows(300, len(X)))
    for kind in (0, 1):
        labeler.apply(Confirm(np.flatnonzero(kinds == kind)[:10], f"kind {kind}"))
    strangers = np.flatnonzero(y == 2)
    flagged = labeler.grouping().unfamiliar
    assert set(strangers) <= set(flagged)
    assert len(flagged) <= len(strangers) + 1
    assert labeler.confidence()[strangers].max() < 0.5
    assert y[ask(labeler, y, 5)[0].row] == 2
    assert len(np.intersect1d(labeler.grouping().unfamiliar, strangers)) <= 1
    assert adjusted_rand_score(y, labeler.labels()) == 1
