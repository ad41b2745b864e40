"""Drives the real window, and times what a user would wait for."""

import os
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import psutil
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtTest import QTest

from iserca_app.launch import application
from iserca_app.window import MainWindow
from iserca_app.workspace import Workspace


def write_generated(path: Path, n_rows: int, n_groups: int = 10, n_telling: int = 10) -> None:
    """Rows of 50 columns, of which `n_telling` hold overlapping groups."""
    rng = np.random.default_rng(0)
    y = rng.integers(n_groups, size=n_rows)
    X = rng.standard_normal((n_rows, 50), np.float32)
    X[:, :n_telling] += 1.5 * rng.standard_normal((n_groups, n_telling), np.float32)[y]
    np.savez(path, X=X, y=y)


class Driver(QObject):
    def __init__(self) -> None:
        self.app = application()
        super().__init__()
        self.window = MainWindow()
        self.window.resize(1280, 720)
        self.window.show()
        self.frames: list[float] = []  # the window's busy time for each frame of a moving map
        self.n_paints = 0
        self._busy = 0.0

    @property
    def workspace(self) -> Workspace:
        assert self.window.workspace
        return self.window.workspace

    def open(self, path: Path) -> None:
        self.window.opening.open_path(path)
        self.watch_map()

    def watch_map(self) -> None:
        self.until(lambda: self.window.workspace and self.workspace.maps.view.ready)
        self.workspace.maps.view.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        self.n_paints += event.type() == QEvent.Type.Paint
        return False

    def until(self, condition: Callable[[], object]) -> None:
        while not condition():
            if problems := self.window.notices.problems:
                raise RuntimeError(problems[0])
            began, paints = time.perf_counter(), self.n_paints
            self.app.processEvents()
            moving = self.window.workspace and self.workspace.maps.view.motion.moving
            self._busy = self._busy + time.perf_counter() - began if moving else 0.0
            if self.n_paints > paints and moving:
                self.frames.append(self._busy)
                self._busy = 0.0
            time.sleep(0.0005)

    def answer(self, classes: np.ndarray) -> None:
        """Truly, whichever kind of question is on the card, and wait for the next."""
        card = self.workspace.card
        self.until(lambda: card.rows)
        kinds = classes[list(card.rows)]
        if len(kinds) == 1:
            card.name_box.entered.emit(f"kind {kinds[0]}")
        else:
            (card.yes if kinds[0] == kinds[1] else card.no)()
        self.until(lambda: card.rows)

    def rest(self) -> None:
        self.until(lambda: self.window.at_rest)

    def seconds(self, act: Callable[[], object], done: Callable[[], object]) -> float:
        self.rest()
        began = time.perf_counter()
        act()
        self.until(done)
        return time.perf_counter() - began

    def draw_link(
        self, classes: np.ndarray, rng: np.random.Generator, same: bool
    ) -> tuple[float, float]:
        """Drag a true link. Returns the times until its first layout is painted, and to rest."""
        self.rest()
        view = self.workspace.maps.view
        while True:
            a = rng.integers(len(classes))
            line = view.line(a, rng.choice(np.flatnonzero((classes == classes[a]) == same)))
            start, end = line.p1().toPoint(), line.p2().toPoint()
            hit = [view.row_at(point.toPointF()) for point in (start, end)]
            if None not in hit and line.length() > 12 and not view.name_at(start.toPointF()):
                break
        same = classes[hit[0]] == classes[hit[1]]
        button = Qt.MouseButton.LeftButton if same else Qt.MouseButton.RightButton
        QTest.mousePress(view, button, pos=start)
        QTest.mouseMove(view, end)
        old, began = view.shown, time.perf_counter()
        QTest.mouseRelease(view, button, pos=end)
        self.until(lambda: view.shown is not old)
        paints = self.n_paints
        self.until(lambda: self.n_paints > paints)
        first = time.perf_counter() - began
        self.until(lambda: view.shown.settled and not view.motion.moving)
        return first, time.perf_counter() - began


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """Keeps the benchmark's projects out of the user's data folder."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["ISERCA_HOME"] = folder
        yield Path(folder)


def memory() -> float:
    """MB in this process and its children. On Linux, pages that they share count once."""
    own = psutil.Process()
    usage = (each.memory_full_info() for each in [own, *own.children()])
    return sum(getattr(each, "pss", each.rss) for each in usage) / 1e6


def watch_memory() -> Callable[[], float]:
    """Gives the peak so far, sampled five times a second."""
    peak = 0.0

    def sample() -> None:
        nonlocal peak
        while True:
            with suppress(psutil.Error):
                peak = max(peak, memory())
            time.sleep(0.2)

    threading.Thread(target=sample, daemon=True).start()
    return lambda: peak


N_LINKS, N_ANSWERS = 20, 60


def ms(*seconds: float) -> str:
    return " / ".join(
        f"{1000 * each:,.0f}" if each > 0.01 else f"{1000 * each:.1f}" for each in seconds
    )


def live_loop(driver: Driver, classes: np.ndarray) -> dict[str, str]:
    rng, workspace = np.random.default_rng(0), driver.workspace
    workspace.desk.reaction_time = 0
    driver.frames.clear()
    first, settled = np.transpose([driver.draw_link(classes, rng, n % 2) for n in range(N_LINKS)])
    driver.rest()
    frames, waits = driver.frames.copy(), []
    for _ in range(N_ANSWERS):
        began = time.perf_counter()
        driver.answer(classes)
        waits.append(time.perf_counter() - began)
        driver.until(lambda began=began: time.perf_counter() > began + 0.5)  # a quick reader
    return {
        "Link to first redraw, median / worst (ms)": ms(np.median(first), max(first)),
        "Link to settled, median / worst (ms)": ms(np.median(settled), max(settled)),
        "Answer to next question, median / worst (ms)": ms(np.median(waits), max(waits)),
        "Frame, median / 95th percentile (ms)": ms(*np.quantile(frames, [0.5, 0.95])),
    }


def print_table(results: dict[str, dict[str, str]]) -> None:
    print("| |", " | ".join(results), "|\n" + "|---" * (len(results) + 1) + "|")
    for name in next(iter(results.values())):
        print("|", name, "|", " | ".join(figures[name] for figures in results.values()), "|")
