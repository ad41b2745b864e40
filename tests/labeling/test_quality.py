import pickle

import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn.datasets import load_breast_cancer, load_iris, load_wine

from iserca import Labeler, neighbor_purity
from iserca.edits import Confirm
from iserca.evaluation.quality import PurityCheck, wilson


@pytest.mark.parametrize(("hits", "n"), [(0, 10), (3, 10), (10, 10), (45, 50)])
def test_the_interval_is_wilsons(hits, n):
    assert wilson(hits, n) == pytest.approx(binomtest(hits, n).proportion_ci(method="wilson"))


def test_implied_pairs_count_only_up_to_the_first_open_question():
    check = PurityCheck(
        ((0, 1), (2, 3), (4, 5), (6, 7), (8, 9)), (True, None, False, None, True), 7
    )
    assert check.questions == ((2, 3), (6, 7))
    counts = [check.estimate(answers) for answers in ([], [True], [True, None])]
    assert [(e.right, e.wrong, e.unsure, e.implied) for e in counts] == [
        (1, 0, 0, 1),
        (2, 1, 0, 2),
        (3, 1, 1, 3),
    ]
    with pytest.raises(ValueError, match="3 answers to 2 questions"):
        check.estimate([True] * 3)


def test_an_unsure_answer_widens_the_interval_to_both_outcomes():
    check = PurityCheck(((0, 1),) * 10, (None,) * 10, 7)
    unsure, yes, no = (check.estimate([True] * 9 + [last]) for last in (None, True, False))
    assert (unsure.low, unsure.high) == (no.low, yes.high)


def test_the_intervals_cover_the_truth_without_bias(blobs):
    X, y = blobs(200, 200, 200, gap=2)
    labeler = Labeler(X)
    for kind in range(3):  # a third of the rows are known, so many draws are implied
        labeler.apply(Confirm(np.flatnonzero(y == kind)[:70], str(kind)))
    keys = {int(group.name): group.key for group in labeler.grouping().groups}
    truth = np.array([keys[kind] for kind in y])
    expected = neighbor_purity(labeler.space(), y), (labeler.labels() == truth).mean()

    found = []
    for seed in range(200):
        purity = labeler.check_purity(40, random_state=seed)
        accuracy = labeler.check_accuracy(40, random_state=seed)
        found.append(
            [
                purity.estimate([y[a] == y[b] for a, b in purity.questions]),
                accuracy.estimate(truth[list(accuracy.questions)].tolist()),
            ]
        )
    for true, estimates in zip(expected, zip(*found, strict=True), strict=True):
        assert 0.6 < true < 0.95
        assert np.mean([each.low <= true <= each.high for each in estimates]) >= 0.92
        assert np.mean([each.value for each in estimates]) == pytest.approx(true, abs=0.015)
        assert np.mean([each.high - each.low for each in estimates]) < 0.3


def test_a_check_is_frozen_and_its_answers_become_one_edit(blobs, ask):
    X, y = blobs(50, 50, 50)
    labeler = Labeler(X)
    ask(labeler, y, 10)
    purity, accuracy = pickle.loads(
        pickle.dumps((labeler.check_purity(3), labeler.check_accuracy(3)))
    )
    first, second, third = accuracy.questions
    right = int(labeler.labels()[first])
    answers = [right, "fox", None]
    estimate = accuracy.estimate(answers)
    assert (estimate.right - estimate.implied, estimate.wrong, estimate.unsure) == (1, 1, 1)

    labeler.apply(accuracy.edit(answers))
    labeler.apply(purity.edit([True, None]))
    grouping = labeler.grouping()
    assert len(labeler.edits) == 12
    assert {g.key: g.name for g in grouping.groups}[grouping.labels[second]] == "fox"
    assert grouping.labels[first] == right
    assert grouping.confidence[first] == 1 > grouping.confidence[third]
    assert set(purity.questions[0]) <= set(grouping.linked)


@pytest.mark.parametrize("load", [load_iris, load_wine, load_breast_cancer])
def test_estimated_purity_and_high_confidence_are_about_right(load, ask):
    X, y = load(return_X_y=True)
    labeler = Labeler(X)
    ask(labeler, y, 50)
    assert labeler.estimated_purity() == pytest.approx(
        neighbor_purity(labeler.space(), y), abs=0.05
    )
    labels, sure = labeler.labels(), labeler.confidence() > 0.9
    kind = {key: np.bincount(y[labels == key]).argmax() for key in set(labels)}
    assert sure.mean() > 0.3
    assert np.mean([kind[key] for key in labels[sure]] == y[sure]) > 0.95


def test_the_estimate_is_not_agreement_with_the_models_own_labels(ask):
    rng = np.random.default_rng(0)
    X, y = rng.standard_normal((500, 5)), rng.integers(2, size=500)
    labeler = Labeler(X)
    ask(labeler, y, 60)
    own = neighbor_purity(labeler.space(), labeler.labels())
    assert labeler.estimated_purity() < own - 0.05
    check = labeler.check_purity(100)
    assert check.estimate([y[a] == y[b] for a, b in check.questions]).high < 0.7
