import numpy as np
import pytest


@pytest.fixture
def blobs():
    """Makes shuffled round clouds of the given sizes, each `gap` out along an axis of its own."""

    def make(*sizes, gap=8.0, n_columns=6, seed=0):
        rng = np.random.default_rng(seed)
        y = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
        return gap * np.eye(n_columns)[y] + rng.standard_normal((len(y), n_columns)), y

    return make


@pytest.fixture
def ask():
    """Answers a labeler's questions from the truth, and returns them."""

    def answer(labeler, y, count):
        asked = []
        while len(asked) < count and (question := labeler.question()):
            asked.append(question)
            labeler.answer(question.row, question.other, y[question.row] == y[question.other])
        return asked

    return answer


@pytest.fixture(scope="session")
def intents():
    """Like encoded texts of 50 kinds: unit rows, their kinds, and each kind's encoded name."""
    rng = np.random.default_rng(0)
    y, centers = rng.permutation(1000) % 50, rng.standard_normal((50, 48))
    X = centers[y] + 0.9 * rng.standard_normal((1000, 48)) + 0.5
    names = centers + rng.standard_normal((50, 48)) + rng.standard_normal(48)
    X, names = (each / np.linalg.norm(each, axis=1, keepdims=True) for each in (X, names))
    return X, y, names
