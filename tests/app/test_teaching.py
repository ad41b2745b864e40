"""Each lesson is played to its end, and what its text claims is checked on the way."""

import csv

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit, QPushButton

from iserca.edits import Link
from iserca.spaces import Space
from iserca.study.captions import PENDING
from iserca.study.lessons import built_in
from iserca.study.stages import scatter_of
from iserca_app.cli import main


class Presenter:
    def __init__(self, user, wanted):
        self.user = user
        user.window.start_lesson(str(wanted))
        user.settle()
        self.player = user.flows.teaching.player

    def next(self, steps=1):
        for _ in range(steps):
            position = self.player.position
            self.user.press("PgDown")
            if self.user.flows.teaching.simulator.playing:
                self.user.press("PgDown")  # hurry
            self.user.qtbot.waitUntil(
                lambda at=position: self.player.position > at or not self.player.active,
                timeout=180_000,
            )
            self.user.settle()

    def finish(self):
        self.next(len(self.player.lesson.steps) - self.player.position)
        assert not self.player.active
        assert not self.user.notices.problems

    def purity(self, space=Space.ISERCA):
        return self.user.session.result.purity.spaces[space].p7


def save_with(user, button, path):
    def choose(dialog):
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()

    found = next(each for each in user.window.findChildren(QPushButton) if each.text() == button)
    user.in_dialog(choose)
    user.click(found)


@pytest.mark.parametrize("path", built_in(), ids=lambda path: path.stem)
@pytest.mark.slow
def test_every_claim_holds_along_a_lesson_s_own_path(user, path):
    lesson = Presenter(user, path)
    for _ in lesson.player.lesson.steps:
        words = lesson.player.caption.text.text()
        assert not lesson.player.false_claims, words
        assert not {PENDING, "{"} & set(words)
        assert lesson.player.figures[-1]["purity"] == user.purity.figure.text()
        lesson.next()
    assert not lesson.player.active
    assert not user.notices.problems


def test_a_claim_that_is_false_is_not_said(user, tmp_path):
    (tmp_path / "mine.toml").write_text(
        'title = "Mine"\ndata = "clouds"\n[[step]]\nsay = "Pure already."\n'
        'claims = ["{purity} > 0.9"]\notherwise = "Only {purity}."'
    )
    lesson = Presenter(user, tmp_path / "mine.toml")
    assert lesson.player.caption.text.text() == f"Only {lesson.purity():.2f}."


def test_the_slider_goes_from_the_unlearned_map_to_the_learned_one(user):
    def gaps():
        points = user.view.motion.positions.T
        found = np.linalg.norm(points - points[0], axis=1)
        return found / found.max()

    lesson = Presenter(user, 1)
    before = gaps()
    lesson.next(3)
    after, slider = gaps(), user.flows.teaching.metric_bar.slider
    assert abs(after - before).max() > 0.3
    for key, expected in ((Qt.Key.Key_Home, before), (Qt.Key.Key_End, after)):
        QTest.keyClick(slider, key)
        np.testing.assert_allclose(gaps(), expected, atol=1e-3)
    user.press("G")
    user.settle()
    user.press("PgDown")
    user.press("PgDown")
    user.settle()
    stepper = user.flows.teaching.step_through
    (whitening,) = stepper.stages[stepper.position]
    assert "until it is a circle" in stepper.caption.text.text()
    pixels = user.view.locate(slice(None)).T
    short, long = np.linalg.eigvalsh(scatter_of(pixels, whitening.chunklets)[1])
    assert short > 0.98 * long


def test_finishing_offers_the_next_lesson_and_the_talk_goes_on(user):
    lesson = Presenter(user, 1)
    user.press("F5")
    lesson.finish()
    user.press("PgDown")
    user.settle()
    assert user.flows.teaching.player.lesson.title == "What unlinked rows add"
    assert user.window.isFullScreen()


def test_a_challenge_hides_the_truth_and_what_is_handed_in_scores_as_shown(user, tmp_path):
    (mine := tmp_path / "mine.toml").write_text(
        'title = "Mine"\ndata = "faces"\nseed = 3\n[[step]]\nsay = "Go."\ntruth = "lighting"\n'
        'task = "challenge"\ngoal = 0.95\ncount = 6'
    )
    lesson = Presenter(user, mine)
    step, status = lesson.player.step, lesson.player.caption.status
    assert status.text().startswith("Goal 0.95")
    for key in "RA":
        user.press(key)
    assert "lighting" not in user.items.fields
    assert user.colors.findText("lighting") == -1
    assert not user.arrangement.covered
    for at in range(step.count + 1):
        a, b = np.flatnonzero(user.classes == at % 3)[[at, -1 - at]]
        if at == step.count:
            user.settle()
            assert status.text().startswith("Reached")
            shown = f"{lesson.purity():.2f}"
            save_with(user, "Hand in…", tmp_path / "fair.iserca")
        user.session.apply(Link(int(a), int(b), True))
    user.settle()
    assert "1 link too many" in status.text()
    save_with(user, "Hand in…", tmp_path / "greedy.iserca")
    (tmp_path / "junk.iserca").write_text("not a project")
    user.open_demo("iris")
    user.session.save_as(tmp_path / "other.iserca")
    files = [str(tmp_path / f"{name}.iserca") for name in ("fair", "greedy", "junk", "other")]
    assert main(["score", str(mine), *files, "--out", str(tmp_path / "scores.csv")]) == 0
    fair, greedy, junk, other = csv.DictReader(
        (tmp_path / "scores.csv").read_text("utf-8-sig").splitlines()
    )
    assert (fair["result"], float(fair["purity"])) == ("reached", float(shown))
    assert (fair["links"], fair["wrong_links"]) == (str(step.count), "0")
    assert greedy["result"] == "not counted: 1 link too many"
    assert junk["result"].startswith("not scored")
    assert "not the lesson's" in other["result"]


@pytest.mark.parametrize("name", ["wine", "messages"])
def test_a_demo_keeps_its_answer_until_it_is_revealed(user, name):
    user.window.opening.open_demo(name)
    user.settle()
    assert not user.view.points.coloring.legend
    assert user.session.truth not in user.items.fields
    user.session.apply(Link(0, 1, True))
    user.settle()
    assert user.view.points.coloring.of_groups
    user.press("R")
    assert user.view.points.coloring.title == f"{user.session.truth} (truth)"


def test_a_lesson_waits_for_the_right_links_and_goes_back_the_same_way(user):
    lesson = Presenter(user, 1)
    lesson.next(2)
    blue, other = (user.lone_rows(user.classes == kind) for kind in (0, 1))
    user.link(blue[0], other[0])
    assert "undo" in lesson.player.caption.status.text()
    user.press("Ctrl+Z")
    user.settle()
    for kind in range(3):
        assert lesson.player.position == 2
        rows = user.lone_rows(user.classes == kind)
        user.link(rows[0], rows[-1])
    assert lesson.player.position == 3
    runs = []
    for _ in range(2):
        user.press("PgUp")
        assert (lesson.player.position, user.pairs) == (2, {})
        lesson.next()
        runs.append(user.pairs)
    assert runs[0] == runs[1]
    assert user.session.project.edits == []


def test_the_stages_are_those_of_the_real_run_and_colors_keep_their_meaning(wine):
    for a, b in ((0, 1), (1, 2), (70, 80), (140, 150)):
        wine.session.apply(Link(a, b, True))
    wine.session.apply(Link(0, 70, False))
    wine.press("G")
    wine.settle()
    stepper, result = wine.flows.teaching.step_through, wine.session.result
    assert set(stepper.stages[0][0].chunklets[0]) == {0, 1, 2}
    assert stepper.caption.status.text() == f"Purity {result.purity.spaces[Space.PCA].p7:.2f}"
    for _ in stepper.stages:
        wine.view.repaint()
        assert wine.view.points.coloring.title == "cultivar (truth)"
        wine.press("PgDown")
    iterations, learned = stepper.stages[-1], result.layouts[Space.ISERCA]
    assert stepper.position == len(stepper.stages) - 1
    assert len(iterations) == learned.iteration
    np.testing.assert_allclose(iterations[-1].points, learned.points, atol=1e-5)
    assert not any({0, 70} <= set(rows) for rows in iterations[-1].chunklets)
    QTest.keyClick(stepper.repeats, Qt.Key.Key_End)
    assert stepper.caption.status.text() == f"Purity {result.purity.spaces[Space.ISERCA].p7:.2f}"
    wine.press("PgUp")
    assert stepper.position == len(stepper.stages) - 2


def test_the_simulated_answerer_steps_stops_and_exports_its_curve(wine, tmp_path):
    wine.press("A")
    panel = wine.flows.teaching.simulator.panel
    wine.click_button("Step")
    wine.settle()
    assert wine.session.cursor == 1
    panel.pace_box.setCurrentText("Full speed")
    panel.limit_box.setValue(12)
    wine.click_button("Play")
    wine.wait(lambda: wine.session.cursor >= 12)
    wine.settle()
    assert wine.session.cursor == 12
    save_with(wine, "Export curves…", tmp_path / "curves.csv")
    rows = list(csv.DictReader((tmp_path / "curves.csv").read_text("utf-8-sig").splitlines()))
    assert [int(row["answers"]) for row in rows] == list(range(13))
    last = wine.session.result.grouped.agreement
    assert float(rows[-1]["quality"]) == pytest.approx(last, abs=1e-4)


def test_hiding_the_truth_takes_it_off_the_map_and_the_card(wine):
    wine.press("R")
    assert "cultivar" not in wine.view.points.coloring.title
    assert "cultivar" not in wine.items.fields
    assert wine.colors.findText("cultivar") == -1


def test_presenting_enlarges_and_hides_until_escape(wine):
    size = QApplication.font().pointSizeF()
    wine.press("F5")
    assert QApplication.font().pointSizeF() > 1.3 * size
    assert [part.isVisible() for part in (wine.toolbar, wine.tabs, wine.card)] == [
        False,
        False,
        True,
    ]
    assert wine.window.isFullScreen()
    wine.press("Esc")
    assert not wine.window.isFullScreen()
    assert QApplication.font().pointSizeF() == size
    assert wine.toolbar.isVisible()


def test_starting_the_simulator_over_spares_the_user_s_own_links(wine):
    wine.press("A")
    wine.click_button("Step")
    wine.settle()
    wine.session.apply(Link(3, 4, True))
    own = wine.pairs
    for control in ("Step", "Start over"):
        wine.click_button(control)
        wine.settle()
    assert wine.pairs == own


def test_keys_do_not_answer_a_hidden_question(wine):
    wine.press("G")
    wine.settle()
    for key in "YX1":
        wine.press(key)
    assert wine.session.edits == []


def test_undo_stays_within_a_lesson_s_step_and_later_work_is_saved(user):
    lesson = Presenter(user, 1)
    lesson.next(3)
    user.press("Ctrl+Z")
    assert len(user.pairs) == 3
    lesson.finish()
    user.answer_truly(1)
    assert len(user.session.project.edits) == user.session.cursor >= 4


@pytest.mark.parametrize("truth", ["kind", "absent"])
def test_a_lesson_s_truth_is_never_learned_from_and_a_wrong_one_is_named(user, tmp_path, truth):
    rows = (f"{at % 7},{at % 2},{'xy'[at % 2] * bool(at % 9)}" for at in range(40))
    (tmp_path / "leaves.csv").write_text("\n".join(["a,b,kind", *rows]))
    (tmp_path / "mine.toml").write_text(
        'title = "Mine"\ndata = "leaves.csv"\n[[step]]\nsay = "Look."\ntruth = "kind"\n'
        f'[[step]]\nsay = "Again."\ntruth = "{truth}"'
    )
    Presenter(user, tmp_path / "mine.toml")
    assert not user.session.annotations.groups
    assert ("no column 'absent'" in "".join(user.notices.problems)) == (truth == "absent")


def test_the_metric_is_drawn_for_rows_that_are_all_alike(user, tmp_path):
    (path := tmp_path / "alike.csv").write_text("a,b\n" + "1,2\n" * 9)
    user.open(path)
    user.maps.show_space(Space.ISERCA)
    user.press("E")
    user.settle()
    user.window.grab()
    assert user.view._overlays["metric"]


def test_a_lesson_keeps_its_truth_from_the_search_for_wrong_labels(user):
    user.window.start_lesson("2")
    user.settle()
    assert not user.commands["suspects"].isEnabled()
