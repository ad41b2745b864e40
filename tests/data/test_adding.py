"""Adding rows is an edit, and never doubles a row."""

import numpy as np
import pytest

from iserca.annotations.fold import REMOVED
from iserca.data.new_rows import add_rows
from iserca.data.project import Project
from iserca.edits import Link, RemoveRows
from iserca.errors import InputError
from iserca.session.session import Session


def add(session, path):
    before = session.annotations.usable.sum()
    session.add_rows(add_rows(session.project.path, path))
    return session.annotations.usable.sum() - before


def without_ids(text):
    return "".join(line.split(",", 1)[1] + "\n" for line in text.splitlines())


def test_added_rows_keep_every_edit_and_match_columns_by_name(opened, fruit, write):
    session = Session(opened(fruit))
    before = session.project.features(session.setup).X
    session.apply(Link(0, 3, True))
    later = write("Sugar;Length;Weight;ID;remark\n11,5;12;13,25;N1;x\n?;15;16;N2;y\n", "later.csv")
    assert add(session, later) == 2
    session.apply(Link(0, 61, False))
    with Project.open(session.project.path, read_only=True) as project:
        dataset, X = project.dataset, project.features(project.setup).X
        assert (dataset.n_rows, project.n_first, len(project.edits)) == (62, 60, 3)
        assert dataset.cells([60]) == [["N1", "13,25", "12", "11,5", ""]]
        assert (X[:60] == before).all()
        assert X[60:].tolist() == [[13.25, 12, 11.5], [16, 15, pytest.approx(X[:61, 2].mean())]]
        assert dataset.column("sugar").missing == 1
        assert "remark" in " ".join(dataset.notes)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("weight,length\n1.5,2\n", "lacks columns .* sugar"),
        ("weight,length,sugar\n1.5,2,sweet\n3,4,sour\n", "must hold numbers"),
        (None, "already"),
    ],
)
def test_rows_that_do_not_fit_are_refused(opened, write, fruit, content, message):
    with pytest.raises(InputError, match=message):
        add_rows(opened(fruit).path, write(content) if content else fruit)


def test_undo_takes_the_rows_back_with_their_words_and_they_can_come_again(opened, write):
    def notes(numbers):
        lines = (f"one more long note on topic {n % 3} and word{n // 4},{n}.5\n" for n in numbers)
        return "note,size\n" + "".join(lines)

    session = Session(opened(write(notes(range(30)))))
    before = session.project.features(session.setup).X
    assert add(session, later := write(notes(range(30, 40)), "later.csv")) == 10
    session.undo()
    with Project.open(session.project.path, read_only=True) as project:
        np.testing.assert_array_equal(project.features(project.setup).X, before)
    assert add(session, later) == 10
    assert np.flatnonzero(session.annotations.group_of == REMOVED).tolist() == [*range(30, 40)]


@pytest.mark.parametrize("form", [str, without_ids])
@pytest.mark.parametrize("rows", [slice(None), slice(None, None, -1), slice(45, None)])
def test_a_grown_source_adds_only_its_new_rows(opened, write, fruit_text, form, rows):
    header, *lines = form(fruit_text(n_rows=70)).splitlines()
    session = Session(opened(write("\n".join([header, *lines[:60]]))))
    session.apply(RemoveRows(np.array([50])))
    assert add(session, write("\n".join([header, *lines[rows]]), "grown.csv")) == 10
    assert {",".join(row) for row in session.dataset.cells(range(60, 70))} == {*lines[60:]}


def test_answers_that_are_equal_by_chance_are_all_added(opened, write):
    rng = np.random.default_rng(0)
    may, june, july = (
        "".join(",".join(row) + "\n" for row in rng.choice(["yes", "no"], (n_rows, 3)))
        for n_rows in (80, 60, 40)
    )
    header = "tea,milk,sugar\n"
    session = Session(opened(write(header + may)))
    assert add(session, write(header + june, "june.csv")) == 60
    assert add(session, write(header + may + june + july, "all.csv")) == 40
