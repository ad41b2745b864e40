from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from sklearn.metrics import adjusted_rand_score

from iserca.edits import Batch, Confirm, Source
from iserca.session.result import Asked
from iserca.snapshot import Question, RowQuestion
from iserca_app.desk import Desk

SHIFT = Qt.KeyboardModifier.ShiftModifier
CULTIVARS = ("barolo", "grignolino", "barbera")


@pytest.fixture
def named(wine):
    sets = (np.flatnonzero(wine.classes == kind)[:3] for kind in range(3))
    wine.session.apply(Batch(tuple(map(Confirm, sets, CULTIVARS))))
    wine.settle()
    return wine


def test_answering_by_keyboard_finds_the_cultivars(wine):
    wine.answer_truly(25)
    assert {edit.stamp.source for edit in wine.session.edits} == {Source.ASKED}
    assert adjusted_rand_score(wine.classes, wine.grouping.labels) > 0.8
    assert "moved" in wine.card.effect.text()


def test_a_second_key_before_the_next_question_answers_nothing(wine):
    wine.press("Y")
    wine.press("N")
    assert list(wine.pairs.values()) == [True]


def test_a_key_too_soon_to_have_read_the_question_answers_nothing(wine, monkeypatch):
    monkeypatch.setattr(Desk, "reaction_time", 3600)
    wine.press("Y")
    assert not wine.session.edits


def test_unsure_and_set_aside_teach_nothing_and_move_on(wine):
    first = wine.card.rows
    wine.press("U")
    wine.settle()
    second = wine.card.rows
    assert set(second) != set(first)
    wine.press("X")
    wine.settle()
    assert wine.pairs == {}
    assert wine.grouping.labels[second[0]] == -1


def test_a_late_result_does_not_change_the_pair_that_a_key_answers(wine):
    shown = wine.card.rows
    wine.session.receive(Asked(Question(*sorted({0, 1, 2, 3} - set(shown))[:2], False), {}))
    wine.press("Y")
    assert wine.pairs == {tuple(sorted(shown)): True}


def test_a_late_result_changes_neither_the_row_nor_the_choices(named):
    (row,), choices = named.card.rows, named.card.choices
    other = RowQuestion(row ^ 1, tuple((choice.key, 0.3) for choice in reversed(choices)))
    named.session.on_grouped.emit(replace(named.session.result.grouped, row_question=other))
    named.press("Return")
    assert named.given()[row] == choices[0].name


def test_with_names_the_card_offers_the_likeliest_on_keys(named):
    assert named.card.title.text() == "What is this?"
    for _ in range(6):
        (row,) = named.card.rows
        name = CULTIVARS[named.classes[row]]
        named.press(next(choice.digit for choice in named.card.choices if choice.name == name))
        named.settle()
        assert named.given()[row] == name
    assert named.session.truth not in named.card._items.fields


def test_past_ten_names_the_digits_count_the_choices(wine):
    wine.session.apply(Batch(tuple(Confirm([14 * at], f"kind {at}") for at in range(12))))
    wine.settle()
    (row,), choices = wine.card.rows, wine.card.choices
    assert [choice.digit for choice in choices] == ["1", "2", "3"]
    wine.press("7")
    assert wine.session.cursor == 1
    wine.press("2")
    assert wine.given()[row] == choices[1].name


def test_any_part_of_a_name_finds_it_and_a_new_name_takes_a_second_enter(named):
    named.press("T")
    for typed in ("GNOL", "grignolimo"):
        (row,) = named.card.rows
        named.type(typed)
        assert named.given()[row] == "grignolino"
    (row,) = named.card.rows
    named.type("red & dry")
    assert row not in named.given()
    named.type("")
    assert named.given()[row] == "red & dry"
    (row,) = named.card.rows
    named.type("bar", SHIFT)
    assert named.given()[row] == "bar"


def test_no_rules_out_the_suggestion_and_skip_moves_on(named):
    (row,), first = named.card.rows, named.card.choices[0]
    named.press("N")
    named.settle()
    assert named.grouping.labels[row] != first.key
    skipped = named.card.rows
    named.press("U")
    named.settle()
    assert named.card.rows != skipped


def test_a_digit_founds_a_group_and_keeps_it(wine):
    placed = {}
    for digit in "7377":
        placed[wine.card.rows[0]] = digit
        wine.press(digit)
        wine.settle()
    assert wine.given() == placed


def test_beside_worded_names_a_stray_digit_founds_nothing(named):
    named.press("9")
    assert (named.session.cursor, named.card.name_box.text()) == (1, "9")
    QTest.keyClick(named.card.name_box, Qt.Key.Key_Return, SHIFT)
    assert "9" in named.given().values()


def test_undo_in_the_empty_name_box_takes_back_the_last_name(wine):
    wine.press("T")
    wine.type("left")
    wine.press("Ctrl+Z")
    assert (wine.session.cursor, wine.card.name_box.text()) == (0, "")
    assert len(wine.session.edits) == 1
