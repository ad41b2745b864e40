import subprocess
import sys

import numpy as np
import psutil
from scipy.spatial.distance import pdist

from iserca.edits import Link
from iserca.saved import open_project
from iserca_app.window import MainWindow
from iserca_app.worker import Job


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
    wine.learning.query("neighbors", "no row", "no space", then=print)
    wine.wait(lambda: wine.notices.problems)
    wine.settle()
    wine.link(*wine.lone_rows()[:2])
    assert wine.session.result.purity.n_iterations > 0


def test_cancel_ends_a_slow_job_and_the_next_one_runs(user):
    results, slow = [], user.window.slow
    slow.run("Waiting", Job("timeit:timeit", ("import time; time.sleep(600)",), results.append))
    user.wait(user.window.notices.cancel_button.isVisible)
    user.click(user.window.notices.cancel_button)
    slow.run("Adding", Job("operator:add", (1, 2), results.append))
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
assert not {"sklearn", "matplotlib", "scipy.linalg", "torch"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], check=True)
