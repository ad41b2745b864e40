"""How many decisions a simulated person needs in the real window: a key, a click or a typed name.

The person knows each row's true kind, makes no slips, and acts only on what is on the screen.
Give any file or project that opens with a truth column. The offer of an encoder is accepted.
"""

import argparse
import shutil
import time
from pathlib import Path

import numpy as np
from driver import Driver, print_table, scratch_folder
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QPushButton

from iserca_app.desk import Desk

PLAIN, CONTROL = Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ControlModifier
GOAL = 0.9


class Person:
    def __init__(self, driver: Driver) -> None:
        self.driver, self.session, self.desk = (
            driver,
            driver.workspace.session,
            driver.workspace.desk,
        )
        codes, names = self.session.dataset.classes(self.session.truth)
        self.truth = np.array(names)[codes]
        self.decisions, self.at_goal = 0, None

    @property
    def accuracy(self) -> float:
        grouping = self.session.grouping
        names = {group.key: group.name for group in grouping.groups}
        return float(np.mean([names.get(key) for key in grouping.labels.tolist()] == self.truth))

    def count(self) -> None:
        """A person takes longer over a decision than the learner does."""
        self.decisions += 1
        self.driver.app.processEvents()
        self.driver.until(lambda: self.desk.card.is_current and self.driver.window.slow.idle)
        if self.at_goal is None and self.accuracy >= GOAL:
            self.at_goal = self.decisions

    def press(self, key: Qt.Key, modifier: Qt.KeyboardModifier = PLAIN) -> None:
        QTest.keyClick(QApplication.focusWidget(), key, modifier)
        self.count()

    def click(self, widget, point, modifier: Qt.KeyboardModifier = PLAIN) -> None:
        QTest.mouseClick(widget, Qt.MouseButton.LeftButton, modifier, point)
        self.count()

    def type_name(self, box, name: str) -> None:
        if not box.hasFocus():
            self.press(Qt.Key.Key_T)
        QTest.keyClicks(box, name)
        self.press(Qt.Key.Key_Return, Qt.KeyboardModifier.ShiftModifier)

    def paste_names(self) -> None:
        """Open the dialog, paste, and confirm."""
        self.driver.window.commands["add_groups"].trigger()
        self.count()
        dialog = QApplication.activeModalWidget()
        dialog.text.setPlainText("\n".join(np.unique(self.truth)))
        self.count()
        self.driver.until(dialog.isActiveWindow)
        self.press(Qt.Key.Key_Return, CONTROL)
        self.driver.window.activateWindow()
        self.driver.until(self.driver.window.isActiveWindow)

    def answer(self, count: int) -> None:
        card = self.desk.card
        for _ in range(count):
            name = self.truth[card.rows[0]]
            if card.choices and card.choices[0].name == name:
                self.press(Qt.Key.Key_Return)
            else:
                self.type_name(card.name_box, name)

    def settle_page(self) -> None:
        """Give each wrong row its label, those of one kind together, and accept the rest."""
        grid, verdicts = self.desk.browser.grid, self.desk.browser.verdicts
        labels, wrong = grid.listing.labels, {}
        for at, row in list(enumerate(grid.rows.tolist()))[grid.on_screen]:
            if labels.label(row) != self.truth[row]:
                wrong.setdefault(self.truth[row], []).append(at)
        for name, places in wrong.items():
            offered = [grid.form.suggestion(int(grid.rows[at])) == name for at in places]
            if all(offered) and not self.desk.items.has_pictures:
                for at in places:
                    self.click(grid.viewport(), grid.point(at, suggestion=True))
                continue
            for at in places:
                self.click(grid.viewport(), grid.point(at), CONTROL)
            self.type_name(verdicts.name_box, name)
        self.press(Qt.Key.Key_Return)


def work(path: Path, listed: bool, n_answers: int, tall: bool) -> dict[str, str]:
    with scratch_folder() as home:
        driver = Driver()
        driver.open(Path(shutil.copy(path, home)) if path.suffix == ".iserca" else path)
        driver.rest()
        if driver.window.notices.topic == "encoder":
            driver.window.notices.findChildren(QPushButton, "choice")[-2].click()
        driver.rest()
        driver.window.notices.dismiss(*driver.window.notices.texts)
        driver.window.activateWindow()
        driver.until(driver.window.isActiveWindow)
        began, person = time.perf_counter(), Person(driver)
        if listed and person.desk.items.has_texts:
            person.paste_names()
        person.answer(n_answers)
        person.press(Qt.Key.Key_Escape)
        person.press(Qt.Key.Key_V)
        if tall:
            person.press(Qt.Key.Key_B)
        while len(person.desk.browser.grid.rows):
            person.settle_page()
        n_reviewed = int((person.session.annotations.group_of >= 0).sum())
        figures = {
            f"Decisions until {GOAL:.0%} are right": f"{person.at_goal:,}",
            "Decisions in all": f"{person.decisions:,}",
            "Rows reviewed": f"{n_reviewed:,} of {len(person.truth):,}",
            "Decisions a reviewed row": f"{person.decisions / n_reviewed:.2f}",
            "Right at the end": f"{person.accuracy:.1%}",
            "Seconds": f"{time.perf_counter() - began:.0f}",
        }
        driver.window.close()
        return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--no-list", action="store_true", help="the names are not known beforehand")
    parser.add_argument("--short", action="store_true", help="leave the map above the browser")
    parser.add_argument("--answers", type=int, default=100, help="on the card, before the pages")
    args = parser.parse_args()
    Desk.reaction_time = 0
    print_table({args.data.name: work(args.data, not args.no_list, args.answers, not args.short)})


if __name__ == "__main__":
    main()
