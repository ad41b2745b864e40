from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QSplitter

from iserca.browsing.listing import Picked
from iserca.browsing.queues import Queue
from iserca.edits import Batch, Confirm, Link, SetAside, Source, Stamp
from iserca.snapshot import Origin

CTRL, SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier


@pytest.fixture
def plants(user, write_table):
    """Even rows are of the kind "a", and odd ones of "b". Two of each are named."""
    user.open(write_table())
    user.session.apply(Batch((Confirm([0, 2], "a"), Confirm([1, 3], "b"))))
    user.settle()
    return user


def key_of(user, name):
    return next(group.key for group in user.grouping.groups if group.name == name)


def on_screen(user):
    return user.grid.rows[user.grid.on_screen].tolist()


def choose(user, entry):
    menu = user.verdicts.menu
    menu.aboutToShow.emit()
    next(action for action in menu.actions() if action.text().startswith(entry)).trigger()


def test_enter_accepts_only_the_rows_on_the_screen_and_rejects_the_selected(plants):
    before = plants.given()
    plants.click_group(key_of(plants, "a"))
    page = on_screen(plants)
    assert len(page) < len(plants.grid.rows)
    plants.click_row(1)
    plants.click_row(3, CTRL)
    assert plants.verdicts.accept_button.text() == f"Accept {len(page) - 2}, reject 2"
    plants.press("Return")
    plants.settle()
    strays = [page[1], page[3]]
    assert plants.given() == before | {row: "a" for row in page if row not in strays}
    assert "a" not in map(plants.label, strays)
    assert plants.session.edits[-1].stamp.source == Source.REVIEW
    assert not set(on_screen(plants)) & set(page)
    plants.press("Ctrl+Z")
    assert (on_screen(plants), plants.verdicts.selected.tolist()) == (page, strays)


def test_one_key_a_page_reviews_every_row(plants):
    plants.press("V")
    for _ in range(15):
        shown = plants.grid.listing.labels.keys[on_screen(plants)]
        assert np.count_nonzero(np.diff(shown)) == len(set(shown[1:]) - set(shown[:1]))  # in runs
        plants.press("Return")
    plants.settle()
    assert not set(plants.grouping.labels[::2]) & set(plants.grouping.labels[1::2])
    assert plants.status.progress.text().startswith("60 of 60 reviewed")


def test_links_drawn_elsewhere_do_not_change_what_an_open_group_confirms(wine):
    wine.click_group(wine.grouping.groups[0].key)
    rows, page = wine.grid.rows.copy(), on_screen(wine)
    kind = np.bincount(wine.classes[page]).argmax()
    others = np.flatnonzero((wine.classes != kind) & ~np.isin(np.arange(178), page))
    a, b, c = others[wine.classes[others] == wine.classes[others[-1]]][:3].tolist()
    for link in (Link(a, b, True), Link(b, c, True)):
        wine.session.apply(link)
        wine.settle()
    np.testing.assert_array_equal(wine.grid.rows, rows)
    wine.click(wine.verdicts.accept_button)
    wine.settle()
    assert set(wine.given()) == set(page)
    assert len(set(wine.grouping.labels[page])) == 1
    assert wine.grouping.labels[a] != wine.grouping.labels[page[0]]


def test_a_late_result_does_not_change_what_keys_and_clicks_mean(plants):
    plants.click_queue(Queue.LEAST_SURE)
    page = on_screen(plants)
    shown = {row: plants.grouping.labels[row] for row in page}
    plants.click_row(0)
    offered = plants.verdicts.choices[0]
    grouping = plants.grouping
    swapped = replace(grouping, labels=grouping.runner_up, runner_up=grouping.labels)
    late = replace(plants.session.result.grouped, grouping=swapped)
    plants.session.result = replace(plants.session.result, grouped=late)
    plants.session.on_grouped.emit(late)
    assert on_screen(plants) == page
    plants.click(plants.verdicts.choice_buttons[0])
    plants.press("Return")
    plants.settle()
    assert set(page) <= set(plants.given())
    assert {row: plants.grouping.labels[row] for row in page} == shown | {page[0]: offered.key}


def test_late_neighbors_do_not_replace_rows_that_are_being_selected(plants):
    show = plants.browser.awaited()
    plants.click_row(2)
    show(Picked("Late", np.array([9])))
    assert plants.verdicts.selected.tolist() == [2]


def test_a_new_name_or_set_aside_touches_only_the_selected_rows(plants):
    plants.session.apply(Confirm(np.arange(0, 60, 2), "a"))
    plants.settle()
    before = plants.given()
    plants.click_group(key_of(plants, "a"))
    page = on_screen(plants)
    plants.click_row(0)
    plants.click_row(3, SHIFT)
    assert plants.verdicts.name_box.placeholderText().startswith("Move 4 to")
    plants.press("T")
    plants.type("new", SHIFT)
    assert plants.given() == before | dict.fromkeys(page[:4], "new")
    plants.click_row(5)
    plants.click_button("Set 1 aside")
    assert np.flatnonzero(~plants.session.annotations.usable).tolist() == [page[5]]
    assert on_screen(plants) == page


def test_strays_are_ruled_out_and_the_rest_of_the_page_names_its_group(wine):
    wine.press("V")
    stray, *kept = on_screen(wine)
    key = wine.grouping.labels[stray]
    wine.click_row(0)
    wine.press("N")
    wine.press("T")
    wine.type("barolo")
    assert wine.given() == dict.fromkeys(kept, "barolo")
    assert (wine.grouping.by_key[key].name, wine.label(stray) != "barolo") == ("barolo", True)


def test_a_click_on_a_suggestion_takes_it(plants):
    suggested = plants.grouping.runner_up[4]
    plants.click_row(4, suggestion=True)
    plants.settle()
    assert (plants.grouping.labels[4], plants.grouping.origin[4]) == (suggested, Origin.GIVEN)


def test_a_lasso_less_its_strays_is_named_in_one_undo_step(wine):
    wine.session.apply(SetAside([5]))
    wine.settle()
    wine.lasso(1, 1, wine.view.width() - 2, wine.view.height() - 2)
    lassoed = wine.grid.rows.tolist()
    assert len(lassoed) > 100
    assert 5 not in lassoed
    wine.click_row(0)
    wine.click_row(2)
    assert set(wine.session.selection) == set(lassoed) - {lassoed[0], lassoed[2]}
    wine.type("left")
    assert set(wine.given()) == set(lassoed) - {lassoed[0], lassoed[2]}
    assert set(wine.given().values()) == {"left"}
    wine.press("Ctrl+Z")
    assert wine.given() == {}


def test_a_search_finds_ids_and_conditions_and_a_detour_keeps_the_selection(plants):
    plants.press("Ctrl+F")
    plants.type("007")
    assert plants.grid.rows.tolist() == [7]
    plants.press("Ctrl+F")
    plants.type("height > 3")
    rows = np.flatnonzero(plants.session.dataset.numbers("height") > 3).tolist()
    assert plants.grid.rows.tolist() == rows
    plants.click_row(1)
    QTest.mouseClick(plants.grid.viewport(), Qt.MouseButton.RightButton, pos=plants.grid.point(2))
    plants.settle()
    assert plants.grid.rows[0] == rows[2]
    assert (plants.grid.rows[:5] % 2 == 1).all()
    plants.press("Esc")
    assert (plants.grid.rows.tolist(), plants.verdicts.selected.tolist()) == (rows, [rows[1]])
    plants.press("Ctrl+F")
    plants.type("height > tall")
    assert "“tall” is not one" in plants.browser.heading.summary.text()


def test_a_click_on_a_header_sorts_either_way(plants):
    header, heights = plants.grid.horizontalHeader(), plants.session.dataset.numbers("height")
    at = plants.grid.form.headers(1).index("height")
    plants.grid.scrollTo(plants.grid.model().index(0, at))
    for sign in (1, -1):
        plants.click(header.viewport(), QPoint(header.sectionViewportPosition(at) + 15, 8))
        np.testing.assert_array_equal(plants.grid.rows, np.argsort(sign * heights))


def test_groups_are_named_in_place_described_split_and_merged(wine):
    key = wine.grouping.groups[0].key
    wine.click_group(key)
    wine.press("F2")
    QTest.keyClicks(wine.groups.list.editor, "given up")
    wine.press("Esc")
    assert not wine.session.edits
    wine.press("F2")
    wine.type("<b>barolo")
    assert wine.grouping.by_key[key].name == "<b>barolo"
    assert not (wine.grouping.origin == Origin.GIVEN).any()
    wine.click(wine.groups.details.description)
    wine.type("Dark and heavy")
    assert [g.description for g in wine.session.annotations.groups.values()] == ["Dark and heavy"]
    assert wine.groups.details.traits

    wine.click_row(0)
    wine.click_row(2, SHIFT)
    leaving = wine.verdicts.selected
    choose(wine, "Split 3")
    wine.settle()
    (new_key,) = set(wine.grouping.labels[leaving].tolist())
    assert new_key != key
    wine.click_group(new_key)
    wine.click_group(key, CTRL)
    wine.click_button("Merge 2")
    wine.settle()
    assert set(map(wine.label, leaving)) == {"<b>barolo"}


def test_a_labeled_file_offers_its_suspects_and_each_is_settled_once(user, write_table):
    path = write_table()
    lines = path.read_text().splitlines()
    for row in (10, 20):
        lines[1 + row] = lines[1 + row][:-1] + "b"
    path.write_text("\n".join(lines))
    user.open(path)
    user.click_button("Look for wrong labels")
    user.settle()
    assert set(user.grid.rows[:2]) == {10, 20}
    mended, kept = user.grid.rows[:2].tolist()
    user.click_row(0, suggestion=True)
    user.press("Return")
    user.settle()
    assert (user.given()[mended], user.given()[kept]) == ("a", "b")
    assert user.groups.queues.counts[Queue.SUSPECTS] == 0


def test_disagreements_are_settled_either_way(plants):
    theirs = Stamp("ana", source=Source.IMPORT)
    plants.session.apply(Confirm([0, 2], "b", stamp=theirs), Source.IMPORT)
    plants.settle()
    plants.click_queue(Queue.DISAGREEMENTS)
    assert plants.grid.rows.tolist() == [0, 2]
    assert plants.grid.form.text(0, plants.grid.form.column(suggestion=True)) == "ana: b"
    plants.click_row(0, suggestion=True)
    plants.press("Return")
    assert (plants.given()[0], plants.given()[2]) == ("b", "a")
    assert not plants.session.annotations.disputed.any()


def test_one_button_takes_a_page_of_a_colleagues_labels(plants):
    theirs = Stamp("ana", source=Source.IMPORT)
    differing = Confirm([0, 2], "b", stamp=theirs), Confirm([1], "c", stamp=theirs)
    plants.session.apply(Batch(differing), Source.IMPORT)
    plants.settle()
    plants.click_queue(Queue.DISAGREEMENTS)
    plants.click_button("Take 3 suggested")
    assert plants.given() == {0: "b", 1: "c", 2: "b", 3: "b"}


def test_a_gallery_calls_pictures_pictures_and_grows_them(user):
    user.open_demo("digits")
    assert user.browser.heading.title.text() == "All pictures"
    user.click_row(3)
    user.press("Down")
    (below,) = user.verdicts.selected
    assert user.grid.point(below).x() == user.grid.point(3).x()
    n_shown = user.grid.page_size
    user.browser.heading.size_slider.setValue(3)
    assert user.grid.page_size < n_shown
    user.browser.heading.size_slider.setValue(0)


def test_notices_show_one_at_a_time_and_move_nothing(wine):
    places = [part.geometry() for part in (wine.arrangement, wine.maps, wine.browser)]
    wine.notices.warn("first", "A problem. " * 30)
    wine.notices.tell("second", "News")
    wine.settle()
    assert wine.notices.topic == "first"
    assert places == [part.geometry() for part in (wine.arrangement, wine.maps, wine.browser)]
    wine.click_button("Dismiss")
    assert wine.notices.topic == "second"
    assert wine.window.minimumSizeHint().width() <= 1280


def test_panel_sizes_are_remembered(wine):
    splitter = wine.arrangement.findChild(QSplitter)
    width = splitter.sizes()[0]
    splitter.moveSplitter(width + 30, 1)
    assert splitter.sizes()[0] == width + 30
    wine.open_demo("iris")
    splitter = wine.arrangement.findChild(QSplitter)
    assert splitter.sizes()[0] == pytest.approx(width + 30, abs=2)
    splitter.moveSplitter(width, 1)


def test_pasted_names_become_groups_and_words_meaning_and_copies_are_found(user, tmp_path):
    topics = ("my card has not arrived yet", "please refund the payment", "the pin is blocked")
    extras = ["today", "again", "now", "still", "sadly", "alas", "oddly", "twice", "here", "too"]
    texts = [
        f"{topic} {a} {b}" for topic in topics for a, b in zip(extras, extras[::-1], strict=True)
    ]
    (path := tmp_path / "texts.csv").write_text(
        "\n".join(["message", *texts, "so so odd", "so so odd"])
    )
    user.open(path)
    user.click_button("Add…")
    (dialog := user.dialog()).text.setPlainText("Refund\n\nrefund\npin")
    user.click_button("Add", dialog)
    user.settle()
    assert [group.name for group in user.session.annotations.groups.values()] == ["Refund", "pin"]

    user.press("Ctrl+F")
    user.click(user.browser.heading.meaning_button)
    user.type("refund a payment")
    assert set(user.grid.rows[:10]) == set(range(10, 20))
    user.click_row(0)
    chosen = user.grid.rows[0]
    user.press("M")
    user.settle()
    assert (user.grid.rows[0], user.browser.heading.title.text()) == (
        chosen,
        f"More like Row {chosen}",
    )

    user.click_queue("Near-duplicates")
    user.settle()
    user.grid.scroll_to(at := user.grid.rows.tolist().index(30))
    user.click_row(at)
    assert user.verdicts.selected.tolist() == [30, 31]
    choose(user, "Remove 2")
    assert not {30, 31} & set(user.grid.rows.tolist())


def test_a_name_that_was_not_entered_does_not_wait_for_other_rows(plants):
    plants.click_group(key_of(plants, "a"))
    for box in (plants.card.name_box, plants.verdicts.name_box):
        QTest.keyClicks(box, "lamp")
    plants.click_group(key_of(plants, "b"))
    assert plants.verdicts.name_box.text() == ""
    plants.press("Return")
    assert plants.card.name_box.text() == ""


def test_columns_widen_for_long_names(plants):
    column, name = plants.grid.form.column(suggestion=False), "cash withdrawal not shown"
    needed = plants.grid.fontMetrics().horizontalAdvance(name)
    assert plants.grid.columnWidth(column) < needed
    plants.session.apply(Confirm([4, 6], name))
    plants.settle()
    plants.click_group(key_of(plants, name))
    assert plants.grid.columnWidth(column) > needed


def test_a_notice_covers_no_row_of_the_tall_browser(plants):
    plants.press("B")
    plants.notices.tell("test", "Something has happened.")
    rows_begin = plants.grid.viewport().mapTo(plants.window, QPoint()).y()
    assert 0 <= plants.notices.y() < plants.notices.geometry().bottom() < rows_begin


def test_a_named_group_keeps_its_place_when_merged_with_the_one_it_looks_like(wine):
    key = wine.grouping.groups[0].key
    wine.click_group(key)
    wine.press("F2")
    wine.type("barolo")
    other, details = wine.grouping.groups[-1].key, wine.groups.details
    grouping = wine.grouping
    groups = tuple(replace(group, looks_like=other) for group in grouping.groups)
    grouped = replace(wine.session.result.grouped, grouping=replace(grouping, groups=groups))
    wine.session.result = replace(wine.session.result, grouped=grouped)
    wine.session.on_grouped.emit(grouped)
    wine.click(details.merge_button)
    wine.settle()
    assert len(wine.session.edits) == 2
    assert key_of(wine, "barolo") == key == details.key


def test_the_table_gives_a_keyword_with_a_placeholder(user):
    user.open_demo("messages")
    user.click_queue(Queue.LEAST_SURE)
    form, key = user.grid.form, user.grouping.labels[0]
    word = user.session.result.keywords[key][0]
    assert form.text(0, form.column(suggestion=False)) == f"{user.label(0)}: {word}"


def test_groups_that_the_filter_hides_cannot_be_merged(wine):
    first, second = (group.key for group in wine.grouping.groups[:2])
    wine.click_group(first)
    wine.click_group(second, Qt.KeyboardModifier.ControlModifier)
    assert wine.groups.merge_button.isEnabled()
    QTest.keyClicks(wine.groups.filter_box, "no such group")
    assert not wine.groups.merge_button.isEnabled()


def test_the_only_column_to_learn_from_is_not_taken_for_labels(user, tmp_path):
    (path := tmp_path / "sizes.csv").write_text("size\n1.5\n2.5\n7.5\n8.5\n")
    user.open(path)
    user.click_queue(Queue.SUSPECTS)
    assert not user.session.edits
