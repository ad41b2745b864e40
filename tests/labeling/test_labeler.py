import pickle
from itertools import count

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.datasets import load_iris

from iserca import ISERCA, Labeler
from iserca.annotations.answers import ordered
from iserca.cancel import Canceled, cancel_when
from iserca.edits import (
    AddGroup,
    Confirm,
    Exclude,
    Link,
    Merge,
    Name,
    Release,
    SetAside,
    Source,
    Split,
    Unlink,
    Unsure,
)
from iserca.snapshot import Origin

IRIS = load_iris().data[::6]
rows = st.integers(0, len(IRIS) - 1)
pairs = st.lists(rows, min_size=2, max_size=2, unique=True)
sets = st.lists(rows, min_size=2, max_size=8, unique=True).map(np.array)
names = st.sampled_from([None, "cat", "dog", "fox"])
links = st.builds(lambda pair, same: Link(*pair, same), pairs, st.booleans())
edits = st.one_of(
    st.builds(lambda pair, kind: kind(*pair), pairs, st.sampled_from([Unlink, Unsure])),
    st.builds(Confirm, sets, names, st.none() | rows),
    st.builds(lambda rows, kind: kind(rows), sets, st.sampled_from([Release, SetAside])),
    st.builds(Name, rows, names),
    st.builds(Exclude, sets, group=st.integers(0, 2)),
    sets.map(lambda rows: Merge(rows[::2], rows[1::2])),
    sets.map(lambda rows: Split(rows[1:], rows[0])),
)
histories = st.builds(list.__add__, st.lists(links, max_size=25), st.lists(edits, max_size=8))
histories = histories.flatmap(st.permutations)
RESULTS = ["suggest", "next_row", "names", "labels", "confidence", "space", "estimated_purity"]
quickly = settings(max_examples=40, deadline=None, derandomize=True, database=None)


def labeler_after(history):
    labeler = Labeler(IRIS)
    for edit in history:
        labeler.apply(edit)
    return labeler


@quickly
@given(histories)
def test_labels_break_no_link_but_the_weakest_of_a_conflict(history):
    labeler = labeler_after(history)
    grouping, annotations = labeler.grouping(), labeler.annotations
    labels, groups = grouping.labels, {group.key: group for group in grouping.groups}
    weakest = [conflict.steps[conflict.weakest].link for conflict in grouping.conflicts]
    for (a, b), same in annotations.pairs.items():
        if min(labels[a], labels[b]) >= 0 and (a, b) not in [ordered(k.a, k.b) for k in weakest]:
            assert (labels[a] == labels[b]) == same
    for group in annotations.groups.values():
        keys = set(labels[annotations.group_of == group.id])
        assert len(keys) <= 1
        assert all(group.name in (None, groups[key].name) for key in keys)
        assert all(groups[key].id != group.id for key in set(labels[group.excluded]) - {-1})
    assert np.array_equal(labels >= 0, annotations.usable)
    assert np.array_equal(grouping.origin == Origin.GIVEN, annotations.group_of >= 0)
    assert set(groups) >= set(labels) - {-1}
    assert len(groups) == len(grouping.groups) == len({group.name for group in grouping.groups})
    for key, group in groups.items():
        assert group.size == (labels == key).sum()
        assert all(labels[row] == key for row in (group.anchor, *group.typical) if row >= 0)
    assert ((grouping.confidence >= 0) & (grouping.confidence <= 1)).all()


@settings(quickly, max_examples=9)
@given(histories, st.integers(0))
def test_results_depend_on_the_edits_alone(history, seed):
    """Not on what was asked for, canceled or undone on the way."""
    rng = np.random.default_rng(seed)
    wandering = labeler_after([])

    def look():
        checkpoints, limit = count(), rng.integers(40)
        try:
            with cancel_when(lambda: next(checkpoints) >= limit):
                getattr(wandering, rng.choice(RESULTS))()
        except Canceled:
            pass

    for edit in history:
        if rng.random() < 0.3:
            wandering.apply(history[rng.integers(len(history))])
            look()
            wandering.undo()
        wandering.apply(edit)
        if rng.random() < 0.5:
            look()
    look()
    fresh = labeler_after(history)
    for result in rng.permutation(RESULTS):
        np.testing.assert_array_equal(getattr(wandering, result)(), getattr(fresh, result)())


def test_the_space_is_isercas_on_all_links():
    labeler = labeler_after([Link(0, 5, True), Link(10, 15, True), Link(5, 10, False)])
    model = ISERCA().fit(IRIS, must_link=[(0, 5), (10, 15)], cannot_link=[(5, 10)])
    assert np.allclose(labeler.space(), model.transform(IRIS))


def test_a_fit_that_an_edit_overtakes_is_not_kept():
    labeler = labeler_after([Link(0, 5, True)])
    stale = labeler.iterate()
    next(stale)
    labeler.answer(10, 20, same=True)
    list(stale)
    assert np.array_equal(labeler.space(), labeler_after(labeler.edits).space())


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "X",
    [
        [[1.0]],
        [[0], [1]],
        np.ones((6, 3)),
        np.repeat(IRIS[:2], 10, axis=0),
        IRIS[:, :1],
        np.column_stack([IRIS, IRIS.sum(axis=1), np.ones(len(IRIS))]),
        (IRIS * [1e-12, 1, 1e12, 1] + [0, 1e9, 0, 0]),
        IRIS > 3,
        np.random.default_rng(0).random((8, 3000), np.float32),
    ],
    ids=["one row", "two rows", "constant", "twins", "one column", "sum", "units", "bool", "wide"],
)
def test_awkward_tables_give_finite_results(X, ask):
    labeler = Labeler(X)
    for _ in range(4):
        assert (labeler.labels() >= 0).all()
        assert 0 <= labeler.estimated_purity() <= 1
        for result in (labeler.confidence(), labeler.space(), labeler.predict(X)[1]):
            assert np.isfinite(result).all()
        ask(labeler, np.arange(len(X)) % 2, 3)


def test_with_every_row_set_aside_there_is_nothing_to_ask_or_show():
    labeler = labeler_after([Link(0, 1, True), SetAside(np.arange(len(IRIS)))])
    assert (labeler.suggest(), labeler.grouping().groups) == (None, ())
    assert labeler.check_purity().questions == labeler.check_accuracy().questions == ()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Labeler([1, 2, 3]), r"shape \(rows, columns\)"),
        (lambda: Labeler(np.empty((0, 3))), r"shape \(rows, columns\)"),
        (lambda: Labeler([["a", "b"]]), "real numbers"),
        (lambda: Labeler([[1, 2], [3]]), "real numbers"),
        (lambda: Labeler([[1, np.nan], [2, 3]]), "Column 1"),
        (lambda: Labeler(IRIS, scale="rows"), "scale must be"),
        (lambda: Labeler(IRIS, random_state=-1), "seed must be"),
        (lambda: Labeler(IRIS, n_first=99), "n_first"),
        (lambda: Labeler(IRIS).answer(3, 99, True), r"\(3, 99\) is outside"),
        (lambda: Labeler(IRIS).predict(IRIS[:, :2]), "4 columns, not 2"),
        (lambda: Labeler(IRIS).predict([[1, 2, np.inf, 4]]), "Column 2"),
        (lambda: Labeler(IRIS).estimated_purity(0), "n_neighbors"),
        (lambda: Labeler(IRIS).check_accuracy(0), "n_questions"),
    ],
)
def test_bad_input_gets_an_error_that_names_it(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_the_classifier_labels_new_rows_and_leaves_the_data_behind(blobs, ask):
    X, y = blobs(5000, 5000)
    labeler = Labeler(X)
    ask(labeler, y, 8)
    pickled = pickle.dumps(labeler.classifier())
    assert len(pickled) < 2_000_000  # the landmarks' views, however many rows there are
    new, kinds = blobs(200, 200, 20, seed=1)
    keys, confidence, unfamiliar = pickle.loads(pickled).predict(new)
    for kind in (0, 1):
        assert (keys[kinds == kind] == labeler.labels()[y == kind][0]).all()
    assert unfamiliar[kinds == 2].all()
    assert unfamiliar[kinds < 2].mean() < 0.02
    assert confidence[kinds == 2].max() < 0.5


@pytest.mark.filterwarnings("error")
def test_a_wild_value_in_a_new_row_is_unfamiliar():
    _, confidence, unfamiliar = labeler_after([Link(0, 20, False)]).predict([[1e300, 3, 1, 0]])
    assert unfamiliar[0]
    assert confidence[0] < 0.01


def test_an_answer_is_stamped_as_asked_only_if_the_pair_was_suggested():
    labeler = Labeler(IRIS)
    a, b = labeler.suggest()
    labeler.answer(b, a, same=True)
    labeler.answer(a, b, same=True)
    assert [edit.stamp.source for edit in labeler.edits] == [Source.ASKED, Source.DRAWN]


@pytest.mark.filterwarnings("error")
@settings(quickly, max_examples=20)
@given(
    st.integers(1, 30), st.sampled_from([1, 3, 40]), st.sampled_from([0, 1e-7, 1e-3]), st.randoms()
)
def test_tiny_tables_of_tight_kinds_never_raise(n_rows, n_columns, spread, random):
    rng = np.random.default_rng(random.getrandbits(32))
    y = rng.integers(3, size=n_rows)
    X = rng.random((3, n_columns))[y] + spread * rng.standard_normal((n_rows, n_columns))
    labeler = Labeler(X.astype(np.float32), scale=random.choice(["columns", "common"]))
    for _ in range(3):
        if pair := labeler.suggest():
            labeler.answer(*pair, same=y[pair[0]] == y[pair[1]])
        if n_rows > 1 and random.random() < 0.5:
            labeler.answer(*random.sample(range(n_rows), 2), same=random.random() < 0.5)
        if question := labeler.row_question():
            labeler.apply(Confirm([question.row], str(y[question.row])))
        if random.random() < 0.3:
            labeler.apply(AddGroup(str(random.random()), like=rng.random(n_columns)))
        grouping = labeler.grouping()
        assert {*grouping.labels, *grouping.runner_up} <= {*grouping.by_key, -1}
        assert np.isfinite([grouping.confidence, grouping.suspicion, labeler.predict(X)[1]]).all()
