from functools import partial

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QInputDevice, QPointingDevice, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from iserca import neighbor_purity
from iserca.edits import Confirm, Link, Name, RemoveRows, Source
from iserca.saved import open_project
from iserca.spaces import Space
from iserca_app import theme
from iserca_app.jobs import live
from iserca_app.map import coloring, marks
from iserca_app.map.camera import Camera
from iserca_app.map.view import MapView
from iserca_app.panels.color_choice import GROUPS, NOTHING, PURITY


def is_bare(view, point):
    return view.row_at(point) is None and not view.name_at(point)


def test_drags_make_links_that_move_the_map_and_the_purity_plot(wine):
    before, classes = wine.view.motion.target.copy(), wine.classes
    for kind in range(3):
        wine.link(*wine.lone_rows(classes == kind)[:2])
    wine.link(wine.lone_rows(classes == 0)[0], wine.lone_rows(classes == 1)[0], same=False)

    assert list(wine.pairs.values()) == [True, True, True, False]
    assert all((classes[a] == classes[b]) == same for (a, b), same in wine.pairs.items())
    assert abs(wine.view.motion.target - before).max() > 0.02
    space = open_project(wine.session.project.path).labeler.space()
    assert len(wine.purity.curve.values) == 5
    assert wine.purity.curve.values[-1] == pytest.approx(neighbor_purity(space, classes), abs=0.002)
    assert wine.purity.figure.text() == f"{wine.purity.curve.values[-1]:.2f}"
    wine.click_button("Compare")
    unlearned, _, learned = wine.purity.details.history_plot.lines
    wine.purity.details.window().close()
    assert (list(learned.x), learned.y) == ([0, 1, 2, 3, 4], wine.purity.curve.values)
    assert len(set(unlearned.y)) == 1
    assert wine.maps.spaces == (Space.ISERCA,)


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
    linked = wine.view.shown.points
    along = (wine.view.line(a, b).pointAt(share).toPoint() for share in np.linspace(0.1, 0.9, 50))
    wine.click(wine.view, next(p for p in along if is_bare(wine.view, p.toPointF())))
    wine.press("Del")
    assert wine.pairs == {}
    wine.press("Ctrl+Z")
    wine.settle()
    assert wine.pairs == {(a, b): True}
    np.testing.assert_array_equal(wine.view.shown.points, linked)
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


def test_hovering_shows_a_card_and_the_true_neighbors(wine, monkeypatch):
    marked = []
    monkeypatch.setattr(marks, "neighbors", lambda _, rows: marked.extend(rows))
    row, bare = wine.lone_rows()[0], wine.view.grab().toImage()
    QTest.mouseMove(wine.view, wine.at(row))
    assert wine.maps.pointed_row == row
    assert wine.view.grab().toImage() != bare
    wine.wait(lambda: marked)
    space = open_project(wine.session.project.path).labeler.space()
    assert marked == list(np.linalg.norm(space - space[row], axis=1).argsort()[1:8])
    QTest.mouseMove(wine.view, QPoint(3, 3))
    assert wine.view.grab().toImage() == bare


def test_a_removed_row_is_nobodys_neighbor(wine):
    found = []
    ask = partial(live.true_neighbors, row=0, spaces=(Space.PCA,))
    wine.learning.query(ask, found.extend)
    wine.settle()
    wine.session.apply(RemoveRows(found[0][:3]))
    wine.learning.query(ask, found.extend)
    wine.settle()
    assert (len(found[1]), set(found[1]) & set(found[0][:3])) == (7, set())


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
        assert wine.view.shown.space == space
        assert purity.each.mean() == pytest.approx(purity.spaces[space.measured].p7)
        maps.append(wine.view.motion.target.tobytes())
    assert len(set(maps)) == len(Space)


def test_digits_open_on_a_neighbor_map_that_links_move_and_a_rename_does_not(user):
    user.open_demo("digits")
    before, classes = user.view.shown.points, user.classes
    assert user.maps.spaces == (Space.NEIGHBORS,)
    assert neighbor_purity(before, classes) > 0.9

    ones = user.lone_rows(classes == 1)
    a, b = max(((ones[0], b) for b in ones), key=lambda ends: user.view.line(*ends).length())
    length, layouts = user.view.line(a, b).length(), []
    user.session.on_layout.connect(layouts.append)
    user.link(a, b)
    assert user.view.line(a, b).length() < length / 2
    assert (layouts[0].points != before).any(axis=1).sum() == 2
    assert (layouts[0].settled, layouts[-1].settled) == (False, True)

    user.session.apply(Confirm([a, b], name="one"))
    user.settle()
    pixels = user.view.locate(slice(None))
    user.session.apply(Name(a, "uno"))
    user.settle()
    assert user.grouping.by_key[user.grouping.labels[a]].name == "uno"
    np.testing.assert_array_equal(user.view.locate(slice(None)), pixels)

    updates = []
    user.session.on_asked.connect(updates.append)
    user.session.on_layout.connect(updates.append)
    user.session.apply(Link(0, 1, False), Source.ASKED)
    user.settle()
    assert updates[0] is user.session.result.asked


def test_a_click_on_a_name_or_a_legend_entry_shows_that_group_alone(wine):
    wine.colors.choose(GROUPS)
    wine.view.repaint()
    whole = wine.view.grab().toImage()
    for at in (0, -1):  # the first is on the map, and the last in the legend
        box, key = wine.view.name_boxes[at]
        across = (
            QPointF(x, box.center().y()) for x in range(int(box.left()) + 3, int(box.right()))
        )
        spot = next(point.toPoint() for point in across if wine.view.name_at(point))
        wine.click(wine.view, spot)
        assert wine.session.focus == key
        assert wine.view.grab().toImage() != whole
        wine.press("Esc")
        wine.settle()
        wine.view.repaint()
        assert wine.session.focus is None


def test_groups_keep_their_colors_and_confirmed_rows_stand_out(wine):
    colors = {key: wine.session.looks.color(key) for key in wine.grouping.by_key}
    rows = np.flatnonzero(wine.classes == 0)
    wine.colors.choose(NOTHING)
    plain = wine.view.grab().toImage()
    wine.view.motion.hold(True)
    wine.session.apply(Confirm(rows, name="first"))
    assert wine.view.grab().toImage() != plain
    wine.settle()
    assert colors == {key: wine.session.looks.color(key) for key in colors}


def test_hidden_links_are_neither_drawn_nor_picked(wine):
    a, b = wine.lone_rows()[0], wine.lone_rows()[-1]
    wine.link(a, b)
    middle, shown = wine.view.line(a, b).center(), wine.view.grab().toImage()
    assert wine.view.link_at(middle)
    wine.press("H")
    assert wine.view.link_at(middle) is None
    assert wine.view.grab().toImage() != shown


def test_original_shows_the_chosen_columns_in_their_units(wine):
    wine.maps.show_space(Space.ORIGINAL)
    wine.settle()
    wine.maps.main.up.setCurrentText("proline")
    wine.settle()
    layout = wine.view.shown
    assert [axis.name for axis in layout.axes] == ["alcohol", "proline"]
    for axis, values in zip(layout.axes, layout.points.T, strict=True):
        expected = wine.session.dataset.numbers(axis.name)
        np.testing.assert_allclose(axis.origin + axis.unit * values, expected, rtol=1e-5)
    np.testing.assert_allclose(
        wine.view.pixels(layout.points), wine.view.locate(slice(None)), atol=0.01
    )
    assert wine.view.locate(slice(None))[1].argmin() == expected.argmax()


def test_links_that_do_not_help_bring_an_offer_of_the_card(user, tmp_path):
    X = np.random.default_rng(0).normal(size=(200, 1))  # no metric can change these neighbors
    np.savez(tmp_path / "noise.npz", X=X, y=np.arange(200) % 2)
    user.open(tmp_path / "noise.npz")
    for row in range(8):
        assert "stalled" not in user.notices.texts
        user.session.apply(Link(row, row + 50, True))
        user.settle()
    assert "8 links" in user.notices.texts["stalled"]


@pytest.mark.parametrize("by_finger", [False, True])
def test_a_wheel_zooms_though_it_is_called_a_touchpad_and_fingers_pan(wine, by_finger):
    kinds = QPointingDevice.PointerType.Finger, QInputDevice.Capability.Scroll
    pad = QPointingDevice("pad", 9, QInputDevice.DeviceType.TouchPad, *kinds, 1, 3)
    phase = Qt.ScrollPhase.ScrollUpdate if by_finger else Qt.ScrollPhase.NoScrollPhase
    spot, none = QPointF(50, 50), (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier)
    steps, real = (QPoint(0, 10 * by_finger), QPoint(0, 120)), Qt.MouseEventSource(0)
    QApplication.sendEvent(
        wine.view, QWheelEvent(spot, spot, *steps, *none, phase, False, real, pad)
    )
    assert (wine.maps.camera.zoom == 1) == by_finger
    assert wine.maps.camera.center.any()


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
