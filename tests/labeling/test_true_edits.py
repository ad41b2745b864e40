"""A true edit does not make the labels worse, and what was taken back leaves no trace."""

import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_digits, load_iris, load_wine
from sklearn.metrics import adjusted_rand_score, euclidean_distances

from iserca import Labeler
from iserca.edits import AddGroup, Confirm, Exclude, Link, Name, Release, SetAside, Unlink
from iserca.snapshot import Origin


def named_right(labeler, y):
    return np.mean(np.array(labeler.names()) == [f"kind {kind}" for kind in y])


def test_many_kinds_open_as_many_groups_and_outlast_any_one_edit(intents):
    X, y, _ = intents
    labeler = Labeler(X, scale="common")
    before = adjusted_rand_score(y, labeler.labels())
    assert before > 0.8
    first, second = np.flatnonzero(y == 0), np.flatnonzero(y == 1)
    for edit in (
        Confirm(first, "kind 0"),
        Link(first[0], first[1], True),
        Link(first[0], second[0], False),
    ):
        labeler.apply(edit)
        assert 40 <= len(labeler.grouping().groups) <= 70
        assert adjusted_rand_score(y, labeler.labels()) > before - 0.03
        labeler.undo()


@pytest.mark.parametrize("slip", [None, 0, 2])
def test_a_few_answers_do_not_fold_many_kinds_into_few_even_after_a_slip(intents, slip):
    X, y, _ = intents
    labeler = Labeler(X, scale="common")
    for turn in range(8):
        a, b = labeler.suggest()
        labeler.answer(a, b, same=y[a] == y[b] or turn == slip)
        assert len(labeler.grouping().groups) >= 40


def test_answers_fold_many_clusters_into_the_few_kinds_that_they_show(ask):
    rng = np.random.default_rng(0)
    cluster = rng.permutation(900) % 30
    y, centers = cluster % 2, 3 * rng.standard_normal((30, 12))
    centers[:, :4] += 6 * (np.arange(30) % 2)[:, None]
    labeler = Labeler(centers[cluster] + 0.7 * rng.standard_normal((900, 12)))
    assert len(labeler.grouping().groups) > 15
    ask(labeler, y, 30)
    assert len(labeler.grouping().groups) == 2
    assert adjusted_rand_score(y, labeler.labels()) > 0.8


@pytest.mark.parametrize("load", [load_iris, load_wine, load_breast_cancer])
def test_links_on_mistakes_and_a_check_keep_what_answers_found(load, ask):
    X, y = load(return_X_y=True)
    labeler, rng = Labeler(X), np.random.default_rng(0)
    ask(labeler, y, 25)
    before, space = adjusted_rand_score(y, labeler.labels()), labeler.space()
    gaps = np.where(y[:, None] == y, np.inf, euclidean_distances(space))
    for stray in np.argsort(gaps.min(axis=1))[:20:2]:
        labeler.answer(stray, gaps[stray].argmin(), same=False)
        labeler.answer(stray, rng.choice(np.setdiff1d(np.flatnonzero(y == y[stray]), stray)), True)
    assert adjusted_rand_score(y, labeler.labels()) > before - 0.05
    check = labeler.check_purity(40)
    labeler.apply(check.edit([y[a] == y[b] for a, b in check.questions]))
    assert adjusted_rand_score(y, labeler.labels()) > before - 0.05


def test_crossed_out_rows_stay_out_and_the_group_does_not_swell():
    X, y = load_digits(return_X_y=True)
    labeler = Labeler(X[:600], scale="common")
    shown = [np.flatnonzero(labeler.labels() == group.key) for group in labeler.grouping().groups]
    rows = max(shown, key=lambda rows: len(rows) - np.bincount(y[rows]).max())
    is_right = y[rows] == np.bincount(y[rows]).argmax()
    kept, crossed = rows[is_right], rows[~is_right]
    assert len(crossed) > 10
    labeler.apply(Confirm(kept, "digit"))
    labeler.apply(Exclude(crossed, "digit"))
    rows = np.flatnonzero(np.array(labeler.names()) == "digit")
    assert set(rows).isdisjoint(crossed)
    assert (y[rows] != y[kept[0]]).sum() <= len(crossed) / 2


def test_two_true_links_on_wine_are_believed():
    X, y = load_wine(return_X_y=True)
    labeler = Labeler(X)
    labeler.answer(59, 121, same=True)
    labeler.answer(83, 134, same=False)
    assert (labeler.grouping().doubted, len(labeler.grouping().groups)) == ((), 3)
    assert adjusted_rand_score(y, labeler.labels()) > 0.8


def test_three_links_on_two_digits_leave_few_groups():
    X, y = load_digits(n_class=2, return_X_y=True)
    labeler = Labeler(X[:100], scale="common")
    for a, b in ((0, 2), (1, 3), (0, 1)):
        labeler.answer(a, b, y[a] == y[b])
    assert len(labeler.grouping().groups) <= 3
    assert adjusted_rand_score(y[:100], labeler.labels()) > 0.8


@pytest.mark.parametrize("set_aside", [True, False])
def test_one_wild_cell_changes_no_other_label(blobs, set_aside):
    X, y = blobs(50, 50, 50)
    X[0, 0] = 999
    labeler = Labeler(X)
    if set_aside:
        labeler.apply(SetAside([0]))
    assert adjusted_rand_score(y[1:], labeler.labels()[1:]) == 1


def test_naming_a_cluster_changes_no_label_and_gives_none(intents):
    labeler = Labeler(intents[0], scale="common")
    before = labeler.grouping()
    first, second, third, fourth = before.groups[3:7]
    labeler.apply(AddGroup("cat", seen=before.seen(first)))
    labeler.apply(Name(second.anchor, "dog"))
    after = labeler.grouping()
    assert np.array_equal(after.labels, before.labels)
    assert [after.by_key[group.key].name for group in (first, second)] == ["cat", "dog"]
    labeler.apply(after.merge(third, fourth))
    merged = np.where(before.labels == fourth.key, third.key, before.labels)
    assert np.array_equal(labeler.labels(), merged)
    assert (labeler.grouping().origin == Origin.PREDICTED).all()


def test_what_was_deleted_steers_nothing():
    X, y = load_wine(return_X_y=True)
    fresh, labeler = Labeler(X), Labeler(X)
    pairs = np.random.default_rng(0).permutation(len(X))[:40].reshape(-1, 2).tolist()
    for a, b in pairs[:15]:
        labeler.answer(a, b, y[a] != y[b])
    labeler.apply(Confirm([1, 70, 150]))
    labeler.labels()
    for a, b in pairs[15:]:
        labeler.answer(a, b, y[a] == y[b])
        fresh.answer(a, b, y[a] == y[b])
    for a, b in pairs[:15]:
        labeler.apply(Unlink(a, b))
    labeler.apply(Release([1, 70, 150]))
    for result in ("labels", "confidence", "suggest", "next_row", "space"):
        np.testing.assert_array_equal(getattr(labeler, result)(), getattr(fresh, result)())


def test_suggested_rows_reach_new_kinds_and_soon_label_most_rows(intents):
    X, y, _ = intents
    labeler = Labeler(X, scale="common")
    for _ in range(60):
        row = labeler.next_row()
        labeler.apply(Confirm([row], f"kind {y[row]}"))
    assert len(labeler.annotations.groups) >= 47  # sixty random rows would show about 35
    assert named_right(labeler, y) > 0.85


def test_listed_names_label_rows_before_any_is_named_and_a_page_does_no_harm(intents):
    X, y, names = intents
    labeler = Labeler(X, scale="common")
    for kind, vector in enumerate(names):
        labeler.apply(AddGroup(f"kind {kind}", like=vector))
    before = named_right(labeler, y)
    assert before > 0.85
    assert all(group.named for group in labeler.grouping().groups)
    question, groups = labeler.row_question(), labeler.grouping().by_key
    assert f"kind {y[question.row]}" in [groups[key].name for key, _ in question.likeliest]
    labeler.apply(Confirm(np.flatnonzero(y == 0), "kind 0"))
    assert named_right(labeler, y) >= before - 0.005


def test_a_row_confirmed_without_a_name_does_not_take_a_listed_names_rows(intents):
    X, y, names = intents
    labeler = Labeler(X, scale="common")
    for kind, vector in enumerate(names):
        labeler.apply(AddGroup(f"kind {kind}", like=vector))
    before = named_right(labeler, y)
    for group in labeler.grouping().groups[:10]:
        labeler.apply(Confirm(group.typical[:1]))
    assert named_right(labeler, y) > before - 0.05


def test_one_listed_name_takes_only_the_rows_like_it(intents):
    X, y, names = intents
    labeler = Labeler(X, scale="common")
    labeler.apply(AddGroup("one", like=names[7]))
    labeler.apply(AddGroup("of other features", like=np.ones(3)))
    rows = np.array(labeler.names()) == "one"
    assert rows[y == 7].mean() > 0.8 > rows.sum() / 100


def test_every_label_counts_however_many_and_wrong_ones_are_suspected():
    rng = np.random.default_rng(0)
    X = rng.random((4000, 2))
    y = (X * 9).astype(int).sum(axis=1) % 3  # a checkerboard, which needs thousands of labels
    given = np.where(np.arange(4000) < 60, (y + 1) % 3, y)
    labeler = Labeler(X)
    for kind in range(3):
        labeler.apply(Confirm(np.flatnonzero(given[:3400] == kind), f"kind {kind}"))
    assert (np.array(labeler.names()) == [f"kind {kind}" for kind in y])[3400:].mean() > 0.85
    suspicion, grouping = labeler.suspicion(), labeler.grouping()
    assert (np.argsort(-suspicion)[:60] < 60).mean() > 0.6
    assert (suspicion[3400:] == 0).all()
    assert np.mean(grouping.runner_up[:60] == y[:60]) > 0.8
