import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from iserca import neighbor_purity
from iserca.saved import open_project
from iserca.spaces import Space
from iserca_app import theme
from iserca_app.map import coloring
from iserca_app.map.camera import Camera
from iserca_app.map.view import MapView
from iserca_app.panels.color_choice import PURITY


def test_drags_make_links_that_move_the_map_and_the_purity_plot(wine):
    before, classes = wine.view.motion.target.copy(), wine.classes
    for kind in range(3):
        wine.link(*wine.lone_rows(classes == kind)[:2])
    wine.link(wine.lone_rows(classes == 0)[0], wine.lone_rows(classes == 1)[0], same=False)

    assert list(wine.pairs.values()) == [True, True, True, False]
    assert all((classes[a] == classes[b]) == same for (a, b), same in wine.pairs.items())
    assert abs(wine.view.motion.target - before).max() > 0.02
    space = open_project(wine.session.project.path).labeler.space()
    learned = wine.purity.history_plot.lines[-1]
    assert list(learned.x) == [0, 1, 2, 3, 4]
    assert learned.y[-1] == pytest.approx(neighbor_purity(space, classes), abs=0.002)
    assert wine.purity.figure.text() == f"{learned.y[-1]:.2f}"


def test_click_then_click_links_with_the_current_tool(wine):
    a, b = wine.lone_rows()[:2]
    wine.press("D")
    wine.click(wine.view, wine.at(a))
    wine.click(wine.view, wine.at(b))
    assert wine.pairs == {(a, b): False}


def test_escape_or_letting_go_on_nothing_makes_no_link(wine):
    a, b = wine.lone_rows()[:2]
    wine.drag(wine.at(a), QPoint(3, 3))
    wine.drag(wine.at(a), wine.at(b), wine.at(a))
    wine.drag(wine.at(a), wine.at(b), release=False)
    wine.press("Esc")
    QTest.mouseRelease(wine.view, Qt.MouseButton.LeftButton, pos=wine.at(b))
    assert wine.pairs == {}


def test_a_picked_link_is_deleted_and_undo_and_redo_give_the_same_maps(wine):
    wine.press("Ctrl+Z")  # nothing to undo
    a, b = wine.lone_rows()[0], wine.lone_rows()[-1]
    wine.link(a, b)
    linked = wine.learning.layout.points
    along = (wine.view.line(a, b).pointAt(share).toPoint() for share in np.linspace(0.1, 0.9, 50))
    wine.click(wine.view, next(p for p in along if wine.view.row_at(p.toPointF()) is None))
    wine.press("Del")
    assert wine.pairs == {}
    wine.press("Ctrl+Z")
    wine.settle()
    assert wine.pairs == {(a, b): True}
    np.testing.assert_array_equal(wine.learning.layout.points, linked)
    wine.press("Ctrl+Y")
    assert wine.pairs == {}


def test_the_map_holds_still_during_a_gesture(wine):
    a, b, c = wine.lone_rows()[:3]
    wine.drag(wine.at(a), wine.at(b))
    wine.drag(wine.at(c), QPoint(3, 3), release=False)
    held = wine.view.motion.positions.copy()
    wine.wait(lambda: wine.learning.idle)
    np.testing.assert_array_equal(wine.view.motion.positions, held)
    QTest.mouseRelease(wine.view, Qt.MouseButton.LeftButton, pos=QPoint(3, 3))
    wine.wait(lambda: not wine.view.motion.moving)
    assert not np.array_equal(wine.view.motion.positions, held)


def test_the_wheel_zooms_about_the_pointer_and_the_background_pans(wine):
    a, b = wine.lone_rows()[:2]
    spot, apart = wine.view.point(a), wine.view.line(a, b).length()
    none = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase
    QApplication.sendEvent(
        wine.view, QWheelEvent(spot, spot, QPoint(), QPoint(0, 120), *none, False)
    )
    assert (wine.view.point(a) - spot).manhattanLength() < 0.1
    assert wine.view.line(a, b).length() > 1.1 * apart
    wine.drag(QPoint(3, 3), QPoint(43, 23))
    assert (wine.view.point(a) - spot - QPointF(40, 20)).manhattanLength() < 0.1
    wine.press("F")
    assert wine.view.line(a, b).length() == pytest.approx(apart)


def test_hovering_shows_a_card_for_that_row(wine):
    row, bare = wine.lone_rows()[0], wine.view.grab().toImage()
    QTest.mouseMove(wine.view, wine.at(row))
    assert wine.maps.pointed_row == row
    assert wine.view.grab().toImage() != bare
    QTest.mouseMove(wine.view, QPoint(3, 3))
    assert wine.view.grab().toImage() == bare


def test_a_contradiction_shows_its_chain_and_the_user_drops_one_link(wine):
    a, b, c = wine.lone_rows()[:3]
    wine.link(a, b)
    wine.link(b, c)
    wine.link(a, c, same=False)
    assert len(wine.pairs) == 3
    assert wine.links.conflict_box.isVisible()
    assert set(wine.links.states.values()) == {"conflict"}
    wine.click_button("Drop")
    wine.settle()
    assert len(wine.pairs) == 2
    assert not wine.links.conflict_box.isVisible()


def test_each_space_has_its_own_map_and_purity(wine):
    for kind in range(3):
        wine.link(*wine.lone_rows(wine.classes == kind)[:2])
    wine.colors.choose(PURITY)
    maps = []
    for space in Space:
        wine.maps.show_space(space)
        wine.settle()
        purity = wine.session.result.purity
        assert wine.learning.layout.space == space
        assert purity.each.mean() == pytest.approx(purity.spaces[space].p7)
        maps.append(wine.view.motion.target.tobytes())
    assert len(set(maps)) == len(Space)


def test_neighborhoods_pull_the_digits_apart(user):
    user.open_demo("digits")
    linear = neighbor_purity(user.view.motion.target.T, user.classes)
    user.maps.show_space("Neighbors")
    user.settle()
    assert neighbor_purity(user.view.motion.target.T, user.classes) > max(0.9, linear + 0.2)


@pytest.mark.parametrize(
    "text",
    ["size\n1.5\n2.25\n9.5\n9.75\n", "a,b\n1.5,2.5\n3.5,1.25\n", "a,b\n1.5,3\n2.5,5\n4.5,9\n"],
)
def test_rows_on_one_line_still_give_a_usable_map(user, tmp_path, text):
    (tmp_path / "line.csv").write_text(text)
    user.open(tmp_path / "line.csv")
    assert "one direction" in user.view.note
    user.link(0, 1, same=False)
    assert user.pairs == {(0, 1): False}
    assert np.isfinite(user.view.motion.target).all()
    assert not user.notices.problems


@pytest.mark.parametrize("n_rows", [500, 50_000, 400_000])
def test_no_group_is_painted_over_by_the_last_one(qtbot, n_rows):
    view = MapView(Camera(None))
    qtbot.addWidget(view)
    view.resize(300, 300)
    view.show_coloring(coloring.by_category("", np.arange(n_rows) * 2 // n_rows, []))
    view.show_layout(np.random.default_rng(0).normal(size=(n_rows, 2)))
    image = view.grab().toImage()
    pixels = np.frombuffer(image.constBits(), np.uint8).reshape(-1, 4)[:, 2::-1].astype(int)
    first, last = (
        (abs(pixels - theme.group_color(key).getRgb()[:3]).max(axis=1) < 30).sum() for key in (0, 1)
    )
    assert first > 500
    assert first == pytest.approx(last, rel=0.2)


def test_zooming_in_turns_points_into_pictures_that_can_be_picked(user):
    user.open_demo("digits")
    user.press("I")
    user.view.repaint()
    row = user.lone_rows()[0]
    assert user.view.points.pictured_at(user.view.point(row)) is None
    user.maps.camera.look_at(user.view.motion.target[:, row], 40)
    user.view.repaint()
    assert user.view.row_at(user.view.point(row) + QPointF(12, 12)) == row
