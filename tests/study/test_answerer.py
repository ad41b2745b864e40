import numpy as np
import pytest

from iserca.edits import Unsure
from iserca.study.answerer import Answerer

CLASSES = np.array([0, 0, 0, 1, 1, -1])


def test_it_slips_as_often_as_told_and_the_same_way_each_time():
    def run():
        return [Answerer(CLASSES, 3).answer(0, 1, turn, 0.2).same for turn in range(1000)]

    assert np.mean(run()) == pytest.approx(0.8, abs=0.04)
    assert run() == run()


def test_it_is_unsure_where_the_truth_is_missing():
    assert Answerer(CLASSES, 0).answer(0, 5, 0) == Unsure(0, 5)


def test_random_pairs_are_new_and_run_out():
    answerer, taken = Answerer(CLASSES, 0), set()
    while pair := answerer.random_pair(len(taken), taken, same=True):
        taken.add(pair)
    assert taken == {(0, 1), (0, 2), (1, 2), (3, 4)}
