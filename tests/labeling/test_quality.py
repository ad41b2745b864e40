import numpy as np
import pytest
from sklearn.datasets import load_breast_cancer, load_iris, load_wine

from iserca import Labeler, neighbor_purity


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
