import csv

import numpy as np
import pytest
from dask.distributed import Client, LocalCluster
from joblib import parallel_config
from PIL import Image
from sklearn.datasets import load_iris, load_wine

from iserca import ISERCA, neighbor_purity
from iserca.study.experiment import RATIOS, SPACES, draw_pairs, run_experiment
from iserca.study.faces import draw_faces
from iserca_app.cli import main

TABLE_1 = np.array([0.018, 0.007, 0.008, 0.005, 0.004])


@pytest.mark.parametrize(
    ("ratio", "same", "count"), [(0.02, True, 2), (0.26, True, 23), (0.1, False, 9)]
)
def test_a_ratio_counts_the_rows_that_links_touch(ratio, same, count):
    y = load_wine().target
    pairs = draw_pairs(y, ratio, same, np.random.default_rng(0))
    assert len(np.unique(pairs)) == pairs.size == 2 * count
    assert ((y[pairs[:, 0]] == y[pairs[:, 1]]) == same).all()


@pytest.mark.slow
def test_the_paper_reproduces_on_wine():
    results = run_experiment(*load_wine(return_X_y=True))
    assert (results.mean("ISERCA(3)", 7) > np.maximum(results.mean("RCA", 7), 0.96)).all()
    assert (results.deviation("ISERCA(3)", 7) < 1.25 * TABLE_1).all()


@pytest.mark.slow
def test_a_dask_cluster_runs_the_experiment_with_the_same_result():
    X, y = load_iris(return_X_y=True)
    settings = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=1, threads_per_worker=2, **settings) as cluster,
        Client(cluster) as client,
    ):
        with parallel_config(backend="dask"):
            spread = run_experiment(X, y, n_runs=2)
        executed = client.run(lambda dask_worker: dask_worker.state.executed_count)
    assert sum(executed.values()) > 0
    np.testing.assert_allclose(spread.purity, run_experiment(X, y, n_runs=2).purity, atol=0.005)


def write_iris(path, classes):
    with path.open("w", newline="") as file:
        rows = [[*row, kind] for row, kind in zip(load_iris().data, classes, strict=True)]
        csv.writer(file).writerows([[*"abcd", "kind"], *rows])
    return str(path)


def test_the_command_writes_a_table_a_figure_and_the_deviations(tmp_path, capsys):
    classes = ["", *np.array(["x", "y", "z"])[load_iris().target[1:]]]
    file, out = write_iris(tmp_path / "iris.csv", classes), tmp_path / "new" / "out"
    options = ["--truth", "kind", "--out", str(out), "--runs", "2", "--jobs", "1"]
    assert main(["experiment", file, *options]) == 0
    rows = list(csv.DictReader((out / "purity.csv").read_text().splitlines()))
    assert len(rows) == 2 * len(RATIOS) * len(SPACES)
    raw = neighbor_purity(load_iris().data[1:], classes[1:])
    assert float(rows[0]["p7"]) == pytest.approx(raw, abs=0.005)
    with Image.open(out / "purity.png") as picture:
        assert picture.width > 600
    assert "<svg" in (out / "purity.svg").read_text(encoding="utf-8")
    assert "ISERCA(3)" in (out / "deviations.md").read_text()
    assert "Left out 1 row" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["absent"], "The demos are"),
        (["iris", "--runs", "1"], "--runs"),
        (["iris", "--truth", "absent"], "Its columns are"),
        (["one.csv", "--truth", "kind"], "two classes"),
        (["iris", "--out", "one.csv"], "Cannot make the folder"),
    ],
)
def test_the_command_explains_bad_input(words, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_iris(tmp_path / "one.csv", ["x"] * 150)
    assert main(["experiment", "--out", "out", *words]) == 1
    assert message in capsys.readouterr().err


def test_who_and_lighting_outweigh_expression_in_the_faces_yet_both_can_be_learned():
    faces, rng = draw_faces(), np.random.default_rng(0)
    X = faces.pictures.reshape(135, -1).astype(float)

    def explained(y):
        return np.array([X[y == one].mean(axis=0) for one in y]).var(axis=0).sum()

    assert min(explained(faces.person), explained(faces.lighting)) > 2 * explained(faces.expression)
    for y in (faces.expression, faces.lighting):
        must, cannot = (draw_pairs(y, 0.3, same, rng) for same in (True, False))
        space = ISERCA(scale="common").fit_transform(X, must_link=must, cannot_link=cannot)
        assert neighbor_purity(space, y) > 0.9
