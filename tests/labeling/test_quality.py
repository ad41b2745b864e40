import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_iris, load_wine

from iserca import Labeler, neighbor_purity
from iserca.edits import Confirm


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


def test_random_answers_leave_the_estimates_uncalibrated(ask):
    rng = np.random.default_rng(0)
    X, y = rng.standard_normal((500, 5)), rng.integers(2, size=500)
    labeler = Labeler(X)
    ask(labeler, y, 60)
    assert not labeler.grouping().calibrated
    check = labeler.check_purity(100)
    estimate = check.estimate([y[a] == y[b] for a, b in check.questions])
    assert estimate.low - 0.05 < neighbor_purity(labeler.space(), y) < estimate.high < 0.8


def test_confidence_is_the_share_that_is_right_where_groups_overlap(blobs):
    X, y = blobs(300, 300, 300, gap=1.5)
    labeler = Labeler(X)
    assert not labeler.grouping().calibrated
    for kind in range(3):
        labeler.apply(Confirm(np.flatnonzero(y[:300] == kind), str(kind)))
    right, confidence = (
        (np.array(labeler.names()) == y.astype(str))[300:],
        labeler.confidence()[300:],
    )
    assert labeler.grouping().calibrated
    for rows in np.array_split(np.argsort(confidence), 2):
        assert confidence[rows].mean() == pytest.approx(right[rows].mean(), abs=0.08)
    table, keys = labeler.probabilities(), [group.key for group in labeler.grouping().groups]
    assert np.allclose(
        table[np.arange(900), np.searchsorted(keys, labeler.labels())], labeler.confidence()
    )
    assert table.sum(axis=1).max() < 1.001


def test_reviewing_one_clean_group_does_not_vouch_for_the_others(blobs):
    X, y = blobs(*[60] * 11, gap=2.5, n_columns=11)
    X[y == 0, 0] += 10
    labeler = Labeler(X)
    for kind in range(11):
        labeler.apply(Confirm(np.flatnonzero(y == kind)[:2], str(kind)))
    before = labeler.confidence()[y > 0].mean()
    labeler.apply(Confirm(np.flatnonzero(y == 0), "0"))
    assert labeler.confidence()[y > 0].mean() < before + 0.1


def test_a_check_corrects_a_purity_that_was_estimated_too_high(blobs):
    X, _ = blobs(200, 200)
    y, labeler = np.random.default_rng(1).integers(2, size=400), Labeler(X)
    assert labeler.estimated_purity() > 0.9
    check = labeler.check_purity(100)
    labeler.apply(check.edit([y[a] == y[b] for a, b in check.questions]))
    assert labeler.estimated_purity() == pytest.approx(
        neighbor_purity(labeler.space(), y), abs=0.15
    )


def test_columns_that_say_nothing_give_no_confidence():
    confidences = []
    for seed in range(3):  # in any one draw, a third of the left-out rows may be right by luck
        labeler = Labeler(np.random.default_rng(seed).standard_normal((600, 8)))
        for kind, rows in enumerate(np.arange(200).reshape(4, -1)):
            labeler.apply(Confirm(rows, str(kind)))
        confidences.append(labeler.confidence()[200:].mean())
        assert not labeler.grouping().calibrated
    assert np.mean(confidences) < 0.31


def test_a_blank_row_gets_no_confidence(intents):
    X = np.vstack([intents[0][:300], np.zeros(48)])
    labeler = Labeler(X, scale="common")
    _, confidence, unfamiliar = labeler.predict(X[-1:])
    assert (labeler.confidence()[-1], confidence[0], unfamiliar[0]) == (0, 0, True)


def test_predict_matches_columns_by_name_and_notices_other_units():
    frame = load_wine(as_frame=True).data
    labeler = Labeler(frame)
    keys, _, unfamiliar = labeler.predict(frame[frame.columns[::-1]].assign(note="x"))
    assert np.array_equal(keys, labeler.labels())
    assert not unfamiliar.any()
    with pytest.raises(ValueError, match="'alcohol' is missing"):
        labeler.predict(frame.drop(columns="alcohol"))
    _, confidence, unfamiliar = labeler.predict(frame.assign(alcohol=frame.alcohol * 2.2))
    assert unfamiliar.all()
    assert confidence.max() < 0.5
