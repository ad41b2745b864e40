"""Each lesson is played to its end, and what its text claims is checked on the way."""

import numpy as np
from PySide6.QtWidgets import QApplication

from iserca.annotations.answers import ordered
from iserca.edits import Link
from iserca.spaces import Space


class Presenter:
    def __init__(self, user, number):
        self.user = user
        user.window.start_lesson(str(number))
        user.settle()
        self.player = user.flows.teaching.player

    def next(self, steps=1):
        for _ in range(steps):
            position = self.player.position
            self.user.press("PgDown")
            if self.user.flows.teaching.simulator.playing:
                self.user.press("PgDown")  # hurry
            self.user.wait(lambda at=position: self.player.position > at or not self.player.active)
            self.user.settle()

    def finish(self):
        self.next(len(self.player.lesson.steps) - self.player.position)
        assert not self.player.active
        assert not self.user.notices.problems

    def purity(self, space=Space.ISERCA):
        return self.user.session.result.purity.spaces[space].p7


def test_three_links_fix_the_parallel_clouds(user):
    lesson = Presenter(user, 1)
    assert lesson.purity(Space.PCA) < 0.5
    lesson.next(3)
    assert list(user.pairs.values()) == [True] * 3
    assert lesson.purity() > 0.95
    lesson.finish()


def test_unlinked_rows_lift_wine_where_rca_falls(user):
    lesson = Presenter(user, 2)
    lesson.next(2)
    assert user.maps.spaces == (Space.ISERCA, Space.RCA)
    assert lesson.purity(Space.RCA) + 0.01 < lesson.purity(Space.PCA) < lesson.purity() - 0.01
    lesson.finish()


def test_the_same_faces_are_sorted_by_expression_then_by_lighting(user):
    lesson = Presenter(user, 3)
    for truth in ("expression", "lighting"):
        lesson.next(2)
        assert user.session.truth == truth
        assert lesson.purity() > max(0.85, lesson.purity(Space.PCA) + 0.05)
    lesson.finish()


def test_good_questions_beat_random_ones_and_a_slip_does_no_lasting_harm(user):
    lesson = Presenter(user, 4)
    lesson.next(2)
    curves = user.flows.teaching.simulator.curves
    count = max(curves["Random"])
    before = curves["Suggested"][count]
    assert before > curves["Random"][count] + 0.1
    lesson.next()
    slip = user.session.edits[-1]
    assert slip.same != (user.classes[slip.a] == user.classes[slip.b])
    dip = user.session.result.grouped.agreement
    assert dip < before
    lesson.next()
    assert len(user.grouping.groups) == 3
    assert user.session.result.grouped.agreement > max(dip, before - 0.03)
    assert user.pairs[ordered(slip.a, slip.b)] != slip.same or user.grouping.doubted
    lesson.finish()


def test_the_three_telling_sensors_are_found(user):
    lesson = Presenter(user, 5)
    blurred = lesson.purity()
    lesson.next(2)
    with_all = lesson.purity()
    lesson.next()
    assert set(user.session.setup.kept) == {"sensor 7", "sensor 16", "sensor 23"}
    assert lesson.purity() > with_all - 0.01
    assert lesson.purity(Space.PCA) > max(0.9, blurred + 0.2)
    lesson.finish()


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


def test_the_stages_are_those_of_the_real_run(wine):
    for a, b in ((0, 1), (1, 2), (70, 80), (140, 150)):
        wine.session.apply(Link(a, b, True))
    wine.session.apply(Link(0, 70, False))
    wine.settle()
    learned, stepper = wine.learning.layout, wine.flows.teaching.step_through
    wine.press("G")
    wine.settle()
    first = stepper.stages[0]
    assert set(first.rows[first.colors == 0]) == {0, 1, 2}
    whitened = stepper.stages[2]
    placed = [whitened.points[whitened.rows[whitened.colors == color]] for color in range(3)]
    residuals = np.vstack([each - each.mean(axis=0) for each in placed])
    short, long = np.linalg.eigvalsh(residuals.T @ residuals)
    assert short > 0.9 * long
    for _ in stepper.stages:
        wine.view.repaint()
        wine.press("PgDown")
    stages = stepper.stages
    assert stepper.position == len(stages) - 1
    assert sum(stage.similarity is not None for stage in stages) == learned.iteration
    np.testing.assert_allclose(stages[-1].points, learned.points, atol=1e-5)
    for stage in stages:
        of_row = dict(zip(stage.rows.tolist(), stage.colors.tolist(), strict=True))
        assert all(of_row[a] == of_row[b] >= 0 for a, b in stage.added.tolist())
        assert not len(stage.added) or of_row[0] != of_row[70]
    wine.press("PgUp")
    assert stepper.position == len(stages) - 2
    wine.press("G")
    wine.settle()
    assert wine.view.points.coloring.title == "cultivar (truth)"


def test_the_simulated_answerer_steps_plays_and_pauses(wine):
    wine.press("A")
    panel = wine.flows.teaching.simulator.panel
    wine.click(panel.step_button)
    wine.settle()
    assert wine.session.cursor == 1
    panel.pace_box.setCurrentText("Full speed")
    wine.click(panel.play_button)
    wine.wait(lambda: wine.session.cursor >= 20)
    wine.click(panel.play_button)
    paused = wine.session.cursor
    wine.settle()
    (curve,) = panel.plot.lines
    assert list(curve.x) == list(range(paused + 1))
    assert curve.y[-1] > 0.75


def test_hiding_the_truth_takes_it_off_the_map_and_the_card(wine):
    wine.press("R")
    assert "cultivar" not in wine.view.points.coloring.title
    assert "cultivar" not in wine.items.fields
    assert wine.toolbar.color_box.findText("cultivar") == -1


def test_presenting_enlarges_and_hides_until_escape(wine):
    size = QApplication.font().pointSizeF()
    wine.press("F5")
    assert QApplication.font().pointSizeF() > 1.3 * size
    assert [part.isVisible() for part in (wine.toolbar, wine.tabs, wine.card)] == [
        False,
        False,
        True,
    ]
    wine.press("Esc")
    assert QApplication.font().pointSizeF() == size
    assert wine.toolbar.isVisible()


def test_starting_the_simulator_over_spares_the_user_s_own_links(wine):
    wine.press("A")
    panel = wine.flows.teaching.simulator.panel
    wine.click(panel.step_button)
    wine.settle()
    wine.session.apply(Link(3, 4, True))
    own = wine.pairs
    for control in (panel.step_button, panel.restart_button):
        wine.click(control)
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
