import pickle
import tracemalloc
from itertools import permutations

import numpy as np
import pytest
from scipy.spatial.distance import pdist
from sklearn.datasets import load_wine
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import scale
from sklearn.utils.estimator_checks import check_estimator

from iserca import ISERCA, RCA, neighbor_purity
from iserca.cancel import Canceled, cancel_when
from iserca.links import gather_links
from iserca.study.experiment import draw_pairs

WINE, CULTIVAR = load_wine(return_X_y=True)
LEARNERS = pytest.mark.parametrize(
    "learner",
    [RCA, ISERCA, ISERCA.published, lambda: ISERCA(extractor="mmc", grouping="kmeans")],
    ids=["RCA", "default", "published", "other parts"],
)


def links(y, n_must, n_cannot, seed=0):
    rng = np.random.default_rng(seed)
    return {
        "must_link": draw_pairs(y, 1, True, rng)[:n_must],
        "cannot_link": draw_pairs(y, 1, False, rng)[:n_cannot],
    }


def purity(model, X, y, n_must, n_cannot):
    """Over a few draws of links."""
    spaces = (model.fit_transform(X, **links(y, n_must, n_cannot, seed)) for seed in range(4))
    return np.mean([neighbor_purity(space, y) for space in spaces])


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("estimator", [RCA(), ISERCA(), ISERCA.published(2)], ids=repr)
def test_passes_scikit_learn_checks(estimator):
    check_estimator(estimator)


AWKWARD = {
    "one must-link": (WINE, [(0, 1)], []),
    "one cannot-link": (WINE, [], [(0, 100)]),
    "three pairs in ten columns": (WINE[:, :10], [(0, 1), (70, 71), (170, 171)], []),
    "only cannot-links": (WINE, [], [(0, 100), (100, 170), (0, 170)]),
    "more columns than rows": (WINE.T[:, :150], [(0, 1)], [(0, 2)]),
    "very many columns": (np.random.default_rng(0).normal(size=(9, 400)), [(0, 1)], [(0, 2)]),
    "a single column": (WINE[:, :1], [(0, 1)], [(0, 100)]),
    "two rows, the same": (WINE[:2], [(0, 1)], []),
    "two rows, different": (WINE[:2], [], [(0, 1)]),
    "linked duplicates": (WINE[:5].repeat(9, axis=0), [(0, 1)], [(2, 3)]),
    "every row in one chunklet": (WINE[:9], [(0, row) for row in range(1, 9)], []),
    "a link given twice": (WINE, [(0, 1), (1, 0)], [(0, 100), (100, 0)]),
}


@LEARNERS
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("case", AWKWARD)
def test_awkward_input_gives_a_real_finite_space(learner, case):
    X, must, cannot = AWKWARD[case]
    space = learner().fit_transform(X, must_link=must, cannot_link=cannot)
    assert space.dtype == float
    assert np.isfinite(space).all()
    assert space.std(axis=0).max() > 1e-3


@LEARNERS
def test_identical_rows_all_land_on_one_point(learner):
    space = learner().fit_transform(np.ones((9, 3)), must_link=[(0, 1)], cannot_link=[(0, 2)])
    assert not space.any()


@LEARNERS
def test_no_links_give_the_standardized_space(learner):
    np.testing.assert_allclose(pdist(learner().fit_transform(WINE)), pdist(scale(WINE)))


@LEARNERS
def test_dead_directions_are_never_magnified(learner):
    X = np.c_[WINE, np.full(len(WINE), 0.1), WINE[:, 0] + WINE[:, 1]]
    model = learner().fit(X, **links(CULTIVAR, 10, 10))
    space = model.transform(X)
    assert not model.components_[:, -2].any()
    moved = model.transform(X + np.eye(15)[-1] * X[:, -1].std()) - space
    assert np.linalg.norm(moved[0]) < pdist(space).mean()


@LEARNERS
def test_units_and_offsets_of_columns_do_not_matter(learner):
    factors = 10.0 ** np.arange(-6, 7) * (-1) ** np.arange(13)
    given = links(CULTIVAR, 15, 15)
    plain, odd = (
        pdist(learner().fit_transform(X, **given)) for X in (WINE, (WINE + 1e4) * factors)
    )
    np.testing.assert_allclose(odd, plain, rtol=1e-3)


@LEARNERS
def test_axes_are_uncorrelated_and_the_widest_comes_first(learner):
    covariance = np.cov(learner().fit_transform(WINE, **links(CULTIVAR, 15, 15)).T)
    spread = covariance.diagonal()
    assert (np.diff(spread) <= 1e-3 * spread[0]).all()
    assert np.abs(covariance - np.diag(spread)).max() < 0.01 * spread[0]


def test_the_same_seed_gives_the_same_space_also_after_pickling_and_in_a_pipeline():
    given = links(CULTIVAR, 10, 10)
    model = pickle.loads(pickle.dumps(ISERCA().fit(WINE, **given)))
    piped = make_pipeline(ISERCA()).fit(WINE, **{f"iserca__{k}": v for k, v in given.items()})
    np.testing.assert_array_equal(piped.transform(WINE), model.transform(WINE))
    np.testing.assert_allclose(model.transform(WINE), (WINE - model.mean_) @ model.components_.T)
    assert len(model.get_feature_names_out()) == len(model.components_)


def test_minus_one_is_never_a_group():
    y = np.full(len(WINE), -1)
    y[[5, 9, 80, 90]] = 7, 7, 2, 2
    by_label = ISERCA().fit_transform(WINE, y)
    by_link = ISERCA().fit_transform(WINE, must_link=[(5, 9), (80, 90)], cannot_link=[(80, 5)])
    np.testing.assert_array_equal(by_label, by_link)


@pytest.mark.parametrize(("a", "b", "c"), list(permutations([3, 5, 8])))
def test_a_contradiction_is_refused_with_its_chain(a, b, c):
    with pytest.raises(ValueError, match=f"{a} = {b} = {c}"):
        ISERCA().fit(WINE, must_link=[(a, b), (b, c)], cannot_link=[(a, c)])


@pytest.mark.parametrize("pair", [(4, 4), (0, 178), (-1, 3)])
@pytest.mark.parametrize("kind", ["must_link", "cannot_link"])
def test_an_impossible_link_is_named(kind, pair):
    with pytest.raises(ValueError, match=rf"\({pair[0]}, {pair[1]}\)"):
        ISERCA().fit(WINE, **{kind: [(0, 1), pair]})


@pytest.mark.parametrize(
    ("name", "value"),
    [("n_groups", 0), ("max_iter", -1), ("scale", "x"), ("extractor", "x"), ("grouping", "x")],
)
def test_a_wrong_parameter_is_named(name, value):
    with pytest.raises(ValueError, match=name):
        ISERCA(**{name: value}).fit(WINE)


def test_fit_ends_where_iterate_does_and_only_the_last_step_is_settled():
    given = links(CULTIVAR, 10, 10)
    steps = list(ISERCA().iterate(WINE, **given))
    assert [(s.iteration, s.settled) for s in steps] == [(0, False), (1, False), (2, True)]
    assert steps[2].trace.before is steps[1].map
    np.testing.assert_array_equal(ISERCA().fit(WINE, **given).components_, steps[2].map.components)


def test_the_loop_stops_once_the_similarity_settles():
    y = np.arange(60) % 2
    X = np.random.default_rng(0).normal(size=(60, 2)) + 30 * y[:, None]
    assert ISERCA.published(2, max_iter=9).fit(X, **links(y, 5, 5)).n_iter_ == 2


def test_published_whitens_first_only_past_a_tenth_of_the_rows():
    for n_must, expected in ((8, RCA().fit(WINE)), (9, RCA().fit(WINE, **links(CULTIVAR, 9, 0)))):
        first = next(ISERCA.published(3).iterate(WINE, **links(CULTIVAR, n_must, 5)))
        np.testing.assert_allclose(pdist(first.map.apply(WINE)), pdist(expected.transform(WINE)))


def test_a_fit_can_be_canceled_between_steps():
    steps = ISERCA().iterate(WINE, **links(CULTIVAR, 10, 10))
    next(steps)
    with cancel_when(lambda: True), pytest.raises(Canceled):
        next(steps)


@pytest.mark.parametrize("parts", [{}, {"extractor": "mmc"}, {"grouping": "kmeans"}], ids=str)
def test_iterating_improves_on_the_links_alone_with_each_of_the_papers_parts(parts):
    before, after = (ISERCA.published(3, max_iter, **parts) for max_iter in (0, 3))
    assert purity(after, WINE, CULTIVAR, 12, 9) > purity(before, WINE, CULTIVAR, 12, 9) + 0.03


def with_rival(rng):
    """Wine beside twenty columns that hold a stronger, unrelated grouping."""
    rival = 2 * rng.normal(size=(4, 20))[rng.integers(4, size=len(WINE))]
    return np.c_[WINE, rival + rng.normal(size=rival.shape)]


def test_unlabeled_rows_add_to_what_the_links_teach():
    X = with_rival(np.random.default_rng(0))
    unlearned, links_only = neighbor_purity(scale(X), CULTIVAR), ISERCA(max_iter=0)
    by_links, full = (purity(model, X, CULTIVAR, 10, 10) for model in (links_only, ISERCA()))
    assert unlearned + 0.03 < by_links < full - 0.01


def test_cannot_links_alone_teach_a_grouping_across_the_clusters():
    rng = np.random.default_rng(0)
    y = np.arange(300) % 2
    X = rng.normal(size=(300, 20))
    X[:, 0] += 4 * y
    X[:, 1:] += 3 * rng.normal(size=(3, 19))[rng.integers(3, size=300)]
    assert purity(ISERCA(), X, y, 0, 30) > 0.93 > purity(ISERCA(), X, y, 0, 0) + 0.03


def test_three_must_links_part_thin_parallel_clouds():
    rng = np.random.default_rng(0)
    y = np.arange(150) % 3
    along, across = rng.uniform(-20, 20, 150), 0.4 * y + rng.normal(0, 0.04, 150)
    X = np.c_[along - across, along + across]
    assert purity(ISERCA(), X, y, 0, 0) < 0.5
    assert purity(ISERCA(), X, y, 3, 0) > 0.9


def test_a_lone_column_is_found_among_hundreds_of_noise_columns():
    rng = np.random.default_rng(0)
    y = np.arange(400) % 2
    X = rng.uniform(size=(400, 500))
    X[:, 123] = 0.4 * X[:, 123] + 0.6 * y
    assert purity(ISERCA(), X, y, 30, 30) > 0.95


@pytest.mark.parametrize("damage", ["outliers", "skew"])
def test_learning_survives_outliers_and_skew(damage):
    rng = np.random.default_rng(0)
    X = scale(WINE)
    X = np.exp(X) if damage == "skew" else X + 40 * (rng.random(X.shape) < 0.005)
    assert purity(ISERCA(), X, CULTIVAR, 20, 20) > neighbor_purity(scale(X), CULTIVAR) + 0.02


def test_many_rows_are_neither_copied_nor_compared_pairwise():
    X = np.random.default_rng(0).standard_normal((400_000, 40), np.float32)
    X.flags.writeable = False
    tracemalloc.start()
    ISERCA().fit(X, must_link=[(0, 1), (2, 3)], cannot_link=[(0, 2)])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 3


@pytest.mark.parametrize("gap", [None, np.nan, "", -1])
@pytest.mark.parametrize("container", [list, lambda labels: np.array(labels, object)])
@pytest.mark.parametrize("names", [(0, 1), ("cat", "dog")])
def test_a_missing_label_is_no_group(gap, container, names):
    y = container([names[0], gap, names[1], gap, names[0], gap])
    links = gather_links(6, y, None, None)
    assert (links.must.tolist(), links.cannot.tolist()) == ([[0, 4]], [[0, 2]])


@pytest.mark.parametrize("container", [set, iter, lambda pairs: np.array(pairs, object)])
def test_pairs_may_come_in_any_container(container):
    assert gather_links(3, None, container([(0, 2)]), None).must.tolist() == [[0, 2]]
