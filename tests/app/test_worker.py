import multiprocessing
import operator
import os
import subprocess
import sys
import threading
from functools import partial
from pathlib import Path
from timeit import timeit

import numpy as np
import psutil
import pytest
from PySide6.QtGui import QDesktopServices
from scipy.spatial.distance import pdist

from iserca.annotations.fold import Annotations
from iserca.data.opening import import_file
from iserca.disk.log import log_path
from iserca.edits import Link
from iserca.saved import open_project
from iserca_app.cli import main
from iserca_app.jobs import live
from iserca_app.window import MainWindow
from iserca_app.worker import Job, Worker


def test_only_the_newest_edit_s_results_are_shown(wine):
    shown = []
    wine.session.on_layout.connect(shown.append)
    for row in range(6):  # no events are processed in between, so replies pile up
        wine.session.apply(Link(row, row + 20, True))
    wine.settle()
    labeler = open_project(wine.session.project.path).labeler
    expected = [step.map.apply(labeler.sample.X, 2) for step in labeler.iterate()]
    assert len(shown) == len(expected)
    for layout, points in zip(shown, expected, strict=True):
        np.testing.assert_allclose(layout.points, points, atol=1e-3)


def test_a_killed_worker_restarts_and_the_links_and_picture_stay(wine):
    wine.link(*wine.lone_rows()[:2])
    pairs, picture, pid = wine.pairs, wine.view.motion.target.copy(), wine.window.live.pid
    psutil.Process(pid).kill()
    wine.wait(lambda: wine.notices.problems)
    assert "restarted" in wine.notices.problems[0]
    np.testing.assert_array_equal(wine.view.motion.target, picture)
    wine.settle()
    assert wine.window.live.pid != pid
    assert wine.pairs == pairs
    np.testing.assert_allclose(pdist(wine.view.motion.target.T), pdist(picture.T), rtol=0.02)


def test_a_job_that_raises_is_reported_and_learning_goes_on(wine):
    wine.learning.query(partial(live.neighbors, row="no row", space="no space"), print)
    wine.wait(lambda: wine.notices.problems)
    wine.settle()
    wine.link(*wine.lone_rows()[:2])
    assert wine.session.result.purity.n_iterations > 0
    assert "in neighbors" in log_path().read_text()


def test_a_fault_of_ours_is_logged_and_not_blamed_on_the_file(tmp_path, monkeypatch, capsys):
    def fault(*_):
        raise TypeError("our own")

    (table := tmp_path / "table.csv").write_text("a,b\n1.5,2\n3,4.5\n")
    monkeypatch.setattr(Annotations, "apply", fault)
    assert main(["apply", str(import_file(table).path), str(table), "--out", "never.csv"]) == 1
    told = capsys.readouterr().err
    assert "damaged" not in told
    assert str(log_path()) in told
    assert "in fault" in log_path().read_text()


def test_help_opens_the_log(user, monkeypatch):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda url: opened.append(url) or True)
    user.window.commands["log"].trigger()
    assert [Path(url.toLocalFile()) for url in opened] == [log_path()]


@pytest.mark.skipif(os.name == "nt", reason="It stages what Windows does by itself.")
def test_a_worker_stops_although_its_end_of_the_pipe_stays_open(qtbot, monkeypatch):
    ours, theirs = multiprocessing.Pipe()
    leaked = os.dup(theirs.fileno())
    monkeypatch.setattr(multiprocessing.get_context("spawn"), "Pipe", lambda: (ours, theirs))
    worker = Worker(None, ())
    worker.warm_up()
    stopping = threading.Thread(target=worker.stop)
    stopping.start()
    stopping.join(20)
    is_stuck = stopping.is_alive()
    os.close(leaked)
    assert not is_stuck


def test_cancel_ends_a_slow_job_and_the_next_one_runs(user):
    results, slow = [], user.window.slow
    slow.run("Waiting", Job(partial(timeit, "import time; time.sleep(600)"), results.append))
    user.wait(user.window.notices.cancel_button.isVisible)
    user.click(user.window.notices.cancel_button)
    slow.run("Adding", Job(partial(operator.add, 1, 2), results.append))
    user.settle()
    assert results == [3]


def test_closing_during_a_fit_leaves_no_process(user):
    window = MainWindow()
    window.opening.open_demo("iris")
    user.wait(lambda: window.workspace)
    pids = [window.live.pid, window.slow.worker.pid]
    window.workspace.session.apply(Link(0, 1, True))
    window.close()
    assert not any(map(psutil.pid_exists, pids))


def test_the_window_loads_no_heavy_library_and_the_commands_no_qt():
    code = """
import sys
from iserca_app import cli
from iserca_app.commands import apply, experiment, fit, inspect
assert "PySide6" not in sys.modules
import iserca_app.launch
assert not {"sklearn", "matplotlib", "scipy.linalg", "torch", "onnxruntime"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)
