"""Records the README's animation and the manual's screenshots from the real app."""

import argparse
import os
import shutil
import tempfile
from itertools import combinations
from pathlib import Path

import numpy as np
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from iserca.browsing.queues import Queue
from iserca.edits import Source
from iserca.session.group_edits import confirm
from iserca_app.launch import application
from iserca_app.window import MainWindow

IMAGES = Path(__file__).parent / "images"
FRAME_MS = 60
LEFT, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.RightButton


class Recorder:
    def __init__(self) -> None:
        self.window = MainWindow()
        self.window.resize(1280, 720)
        self.window.show()
        self.frames: list[tuple[Image.Image, int]] = []

    def open(self, data: str | Path) -> None:
        opening = self.window.opening
        (opening.open_path if isinstance(data, Path) else opening.open_demo)(data)
        self.rest()
        self.workspace = self.window.workspace
        self.view, session = self.workspace.maps.view, self.workspace.session
        self.classes, self.names = session.dataset.classes(session.truth)

    def rest(self) -> None:
        while not self.window.at_rest:
            QTest.qWait(20)
        QTest.qWait(100)

    def picture(self) -> Image.Image:
        image = self.window.grab().toImage()
        size = image.width(), image.height()
        return Image.frombytes("RGB", size, bytes(image.constBits()), "raw", "BGRX")

    def film(self, ms: int = FRAME_MS) -> None:
        self.frames.append((self.picture(), ms))

    def draw(self, a: int, b: int) -> None:
        start, end = self.view.point(a).toPoint(), self.view.point(b).toPoint()
        button = LEFT if self.classes[a] == self.classes[b] else RIGHT
        for point in (end, start):  # to read the two texts
            QTest.mouseMove(self.view, point)
            QTest.qWait(100)
            self.film(1300)
        QTest.mousePress(self.view, button, pos=start)
        for share in (0.25, 0.5, 0.75, 1):
            QTest.mouseMove(self.view, start + (end - start) * share)
            self.film(FRAME_MS if share < 1 else 450)
        QTest.mouseRelease(self.view, button, pos=end)
        while not self.window.at_rest:
            QTest.qWait(FRAME_MS)
            self.film()
        self.film(500)

    def answer(self, count: int) -> None:
        for _ in range(count):
            card = self.workspace.card
            (card.yes if len(set(self.classes[list(card.rows)])) == 1 else card.no)()
            self.rest()

    def save_animation(self, path: Path) -> None:
        first, last = self.frames[0][0], self.frames[-1][0]
        palette = Image.fromarray(np.vstack([first, last])).quantize(255, Image.Quantize.MEDIANCUT)
        frames = [
            each.quantize(palette=palette, dither=Image.Dither.NONE) for each, _ in self.frames
        ]
        durations = [ms for _, ms in self.frames]
        frames[0].save(path, save_all=True, append_images=frames[1:], duration=durations, loop=0)


def record_links(recorder: Recorder, project: Path) -> None:
    """Each link joins the largest two groups that are truly one kind."""
    recorder.open(project)
    recorder.window.commands["reveal"].trigger()
    recorder.window.notices.dismiss(*recorder.window.notices.texts)
    recorder.rest()
    recorder.film(1500)
    for _ in range(4):
        groups = recorder.workspace.session.grouping.groups
        rows = [group.typical[0] for group in sorted(groups, key=lambda group: -group.size)]
        alike = (p for p in combinations(rows, 2) if len(set(recorder.classes[list(p)])) == 1)
        if pair := next((p for p in alike if recorder.view.line(*p).length() > 40), None):
            recorder.draw(*pair)
    recorder.film(2000)
    recorder.save_animation(IMAGES / "links.gif")


def record_screens(recorder: Recorder) -> None:
    recorder.open("wine")
    recorder.answer(12)
    recorder.window.commands["step_through"].trigger()
    recorder.rest()
    stepper = recorder.window.flows.teaching.step_through
    while stepper.stages[stepper.position][0].mixture is None:
        stepper.forward()
    recorder.rest()
    recorder.picture().save(IMAGES / "stage.png", optimize=True)

    recorder.window.commands["theme_dark"].trigger()
    recorder.open("digits")
    recorder.window.notices.dismiss("resume")
    workspace = recorder.workspace
    for _ in range(40):
        row = np.array(workspace.card.rows[:1])
        workspace.session.apply(
            confirm(workspace.session, row, recorder.names[recorder.classes[row[0]]]), Source.ASKED
        )
        recorder.rest()
    workspace.desk.open(Queue.REVIEW)
    for _ in range(8):
        recorder.rest()
        workspace.browser.verdicts.accept()
    recorder.rest()
    recorder.picture().save(IMAGES / "window.png", optimize=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path, help="of encoded texts, with a truth and no edits")
    project = parser.parse_args().project
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as home:
        os.environ["ISERCA_HOME"] = home
        application()
        recorder = Recorder()
        record_links(recorder, Path(shutil.copy(project, home)))
        record_screens(recorder)
        recorder.window.close()


if __name__ == "__main__":
    main()
