"""The project file never loses work."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from typing import get_args

import numpy as np
import pytest

from iserca.data import edit_codec, opening
from iserca.data.new_rows import add_rows
from iserca.data.opening import copy_project, import_file
from iserca.data.project import Project, ReadOnlyError
from iserca.data.recent import recent_projects
from iserca.data.shown import Shown, load_shown, save_shown
from iserca.edits import (
    AddGroup,
    AddRows,
    Batch,
    Confirm,
    Describe,
    Edit,
    Exclude,
    Link,
    Merge,
    Name,
    Release,
    RemoveGroup,
    RemoveRows,
    Rename,
    Role,
    SetAside,
    Settings,
    Setup,
    Source,
    Split,
    Stamp,
    Unlink,
    Unsure,
)
from iserca.errors import InputError
from iserca.io.options import ReadOptions
from iserca.session.session import Session

LINK = Link(0, 3, True)
EVERY_EDIT = [
    Link(np.int64(0), 1, np.False_),
    Unlink(0, 1),
    Unsure(2, 3),
    Confirm(np.array([1, 4]), "poire à l'eau"),
    Confirm(np.array([7]), joins=1),
    Release(np.array([4])),
    Name(0, "apple"),
    Merge(np.array([0]), np.array([3])),
    Split(np.array([3]), 0),
    SetAside(np.array([5])),
    AddGroup("plum", like=np.array([0.1, 2, 3]), id=9, seen=np.array([2])),
    Exclude(np.array([8]), group=9, stamp=Stamp("reviewer", 12.5, Source.REVIEW)),
    Rename(9, None),
    Describe(9, "dark and soft"),
    Merge(np.array([0]), np.array([], int), (None, 9)),
    RemoveGroup(9),
    RemoveRows(np.array([11])),
    AddRows(11, 12),
    Batch((LINK, Setup({"weight": Role.FEATURE}, {}, ("weight",), Settings(True, 3, 2, 7)))),
]


def sql(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)


def stored(edits):
    return list(map(edit_codec.encode, edits))


@pytest.fixture
def saved(opened, fruit, tmp_path):
    """A closed, named project with one link."""
    project = opened(fruit)
    project.save_edits(0, [LINK], 1)
    project.save_as(tmp_path / "work").close()
    return tmp_path / "work.iserca"


def test_every_edit_and_the_undone_ones_survive_reopening(saved):
    with Project.open(saved) as project:
        project.save_edits(0, EVERY_EDIT, 4)
    with Project.open(saved) as project:
        assert (stored(project.edits), project.cursor) == (stored(EVERY_EDIT), 4)
        assert project.edits[3].rows.tolist() == [1, 4]
        assert project.edits[11].stamp == Stamp("reviewer", 12.5, Source.REVIEW)
        assert {*map(type, [*EVERY_EDIT, *EVERY_EDIT[-1].edits])} == {*get_args(Edit)}
        assert project.setup == Setup(project.dataset.roles)
        project.save_edits(len(EVERY_EDIT), [], len(EVERY_EDIT))
        assert project.setup == EVERY_EDIT[-1].edits[1]


def test_a_new_edit_replaces_the_undone_ones_and_their_purity(saved):
    with Project.open(saved) as project:
        project.save_edits(1, [Link(1, 4, True)], 2)
        purity = {n_edits: {"p7": n_edits / 2} for n_edits in range(3)}
        save_shown(project.database, Shown(np.zeros(60, int), 2, [], 0, purity))
        project.save_edits(1, [Link(2, 5, True)], 2)
    with Project.open(saved, read_only=True) as project:
        assert project.edits == [LINK, Link(2, 5, True)]
        assert load_shown(project.database).purity == {0: {"p7": 0}, 1: {"p7": 0.5}}


def test_a_project_is_one_file_that_needs_neither_its_source_nor_its_place(
    saved, fruit, tmp_path, home
):
    first_row = fruit.read_text().splitlines()[1].split(",")
    fruit.unlink()
    assert list(tmp_path.iterdir()) == [saved]
    assert not list((home / "unnamed").iterdir())
    with Project.open(saved.rename(tmp_path / "50% #1.iserca")) as project:
        assert project.named
        assert project.dataset.cells([0]) == [first_row]
        assert project.features(project.setup).X.shape == (60, 3)


def test_rows_are_right_across_the_tiles_of_a_large_table(write, opened):
    path = write("code,x\n" + "".join(f"c{row:06},{row / 8}\n" for row in range(30_000)))
    dataset = opened(path).dataset
    rows = np.random.default_rng(0).integers(30_000, size=200).tolist()
    assert dataset.cells(rows) == [[f"c{row:06}", str(row / 8)] for row in rows]
    assert (dataset.numbers("x", 5_999, 20_001) == np.arange(5_999, 20_001) / 8).all()
    with pytest.raises(IndexError):
        dataset.cells([30_000])


def test_the_same_data_offers_the_project_that_has_edits(opened, fruit, write, fruit_text):
    untouched, worked = opened(fruit), opened(fruit)
    assert import_file(fruit).earlier is None
    worked.save_edits(0, [LINK], 1)
    worked.close()
    untouched.close()
    assert not untouched.path.exists()
    assert import_file(write(fruit_text().replace(",", ";"), "copy.csv")).earlier == worked.path
    assert import_file(write(fruit_text(first=1), "other.csv")).earlier is None


def test_projects_with_work_are_recent_and_a_named_one_can_be_resumed(saved, fruit, opened):
    assert import_file(fruit).earlier == saved
    os.utime(saved, (1, 1))
    (worked := opened(fruit)).save_edits(0, [LINK], 1)
    found = [(one.path, one.title) for one in recent_projects()]
    assert found == [(worked.path, "fruit.csv, 1 edit"), (saved, "work")]


def test_an_unusable_data_folder_is_said_on_opening_and_not_before(fruit, monkeypatch):
    monkeypatch.setenv("ISERCA_HOME", str(fruit))
    assert recent_projects() == []
    with pytest.raises(InputError, match="ISERCA_HOME"):
        import_file(fruit)


def test_a_second_window_is_refused_but_a_reader_is_not(saved, opened, fruit):
    with Project.open(saved), Project.open(saved, read_only=True) as reader:
        assert reader.edits == [LINK]
        with pytest.raises(InputError, match="another window"):
            Project.open(saved)
        with pytest.raises(InputError, match="another window"):
            opened(fruit).save_as(saved)
    Project.open(saved).close()


def test_another_computers_edits_are_not_overwritten(saved, tmp_path, monkeypatch):
    with Project.open(saved) as ours:
        monkeypatch.setenv("ISERCA_HOME", str(tmp_path / "elsewhere"))
        with Project.open(saved) as theirs:
            theirs.save_edits(1, [Link(1, 4, True)], 2)
        with pytest.raises(InputError, match="Someone else"):
            ours.save_edits(1, [Link(2, 5, True)], 2)


def test_a_read_only_project_is_used_through_a_copy(saved, monkeypatch):
    before = saved.read_bytes()
    touch = Path.touch

    def touch_elsewhere(path):  # permissions would not stop root
        if path.parent == saved.parent:
            raise PermissionError(13, "Permission denied")
        touch(path)

    monkeypatch.setattr(Path, "touch", touch_elsewhere)
    with pytest.raises(ReadOnlyError, match="read-only"):
        Project.open(saved)
    copy = copy_project(saved)
    assert copy.earlier is None
    with Project.open(copy.path) as project:
        project.save_edits(1, [Link(1, 4, True)], 2)
    again = copy_project(saved)
    Project.open(again.path).close()
    assert (again.earlier, again.path.exists(), saved.read_bytes()) == (copy.path, False, before)


def test_a_full_disk_is_said_and_the_save_can_be_retried(saved):
    large = [Confirm(np.arange(50_000))]
    with Project.open(saved) as project:
        project.database.query("PRAGMA max_page_count = 1")  # SQLite's own stand-in for a full disk
        with pytest.raises(InputError, match="disk is full"):
            project.save_edits(0, large, 1)
        with Project.open(saved, read_only=True) as reader:
            assert reader.edits == project.edits == [LINK]
        project.database.query("PRAGMA max_page_count = 100000")
        project.save_edits(1, large, 2)
    with Project.open(saved) as project:
        assert project.cursor == 2


def test_a_failed_save_as_leaves_the_project_open(opened, fruit, tmp_path):
    project = opened(fruit)
    with pytest.raises(InputError, match="Cannot write"):
        project.save_as(tmp_path / "no such folder" / "work.iserca")
    project.save_edits(0, [LINK], 1)


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("PRAGMA user_version = 3", "newer ISERCA"),
        ("PRAGMA application_id = 0", "not an ISERCA project"),
        ("UPDATE edits SET json = replace(json, '3', '4')", "damaged"),
        ("DELETE FROM edits", "damaged"),
        ("DELETE FROM facts WHERE name = 'dataset'", "damaged"),
        ("DELETE FROM tiles WHERE series = 'cells/1'", "damaged"),
        ("UPDATE tiles SET crc = crc + 1", "damaged"),
        ("CREATE TRIGGER t AFTER INSERT ON edits BEGIN DELETE FROM tiles; END", "damaged"),
    ],
)
def test_a_file_that_cannot_be_trusted_is_named_and_left_alone(saved, script, message):
    sql(saved, script)
    before = saved.read_bytes()
    with pytest.raises(InputError, match=message), Project.open(saved) as project:
        project.features(project.setup)
    assert saved.read_bytes() == before


def test_cut_off_and_scrambled_projects_open_or_give_a_clear_error(saved, tmp_path):
    whole, rng = np.fromfile(saved, np.uint8), np.random.default_rng(0)
    with Project.open(saved) as project:
        expected = project.dataset.cells(range(60))
    refused = 0
    for trial in range(150):
        data = whole[: rng.integers(len(whole))] if trial % 5 == 0 else whole.copy()
        data[rng.choice(np.flatnonzero(data), 3)] = rng.integers(256, size=3)
        data.tofile(path := tmp_path / f"{trial}.iserca")
        try:
            with Project.open(path, read_only=True) as project:
                assert project.dataset.cells(range(60)) == expected
                assert np.isfinite(project.features(project.setup).X).all()
        except InputError:
            refused += 1
    assert refused > 50


def die_at(step, call):
    """Run a job in a process that ends, with no cleaning up, at the named step."""
    script = (
        "import os\nfrom iserca.data.opening import *\n"
        "from iserca.data.new_rows import *\n"
        f"def progress(doing, done):\n    if {step!r} in doing and done != 0: os._exit(9)\n"
        f"{call}"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 9


def test_killed_jobs_leave_nothing_for_good(fruit, home, monkeypatch):
    abandoned = import_file(fruit).path
    die_at("Saving", f"import_file({str(fruit)!r}, progress=progress)")
    assert len(list((home / "unnamed").iterdir())) == 2
    monkeypatch.setattr(opening, "_ABANDONED_SECONDS", -1)
    fresh = import_file(fruit).path
    assert [path for path in home.rglob("*") if path.is_file()] == [fresh] != [abandoned]


def test_a_killed_addition_adds_nothing(saved, write, fruit_text):
    later = write(fruit_text(first=100))
    die_at("Adding", f"add_rows({str(saved)!r}, {str(later)!r}, progress=progress)")
    added = add_rows(saved, write(fruit_text(first=200, n_rows=5)))
    with Project.open(saved) as project:
        assert (project.dataset.n_rows, added) == (60, AddRows(60, 65))
        ids = project.first_rows(65).categories("id")[1]
        assert ids[59:] == ["F059", *(f"F20{n}" for n in range(5))]


def test_resume_offers_the_project_with_the_most_work(saved, fruit, opened):
    with Project.open(saved) as project:
        project.save_edits(1, [Link(1, 4, True)], 2)
    os.utime(saved, (1, 1))
    opened(fruit).save_edits(0, [LINK], 1)
    assert import_file(fruit).earlier == saved


def delete(path, older):
    path.unlink()


def replace_by_renaming(path, older):
    older.replace(path)


def overwrite_in_place(path, older):
    path.write_bytes(older.read_bytes())


@pytest.mark.skipif(os.name == "nt", reason="Windows does not let go of an open file.")
@pytest.mark.parametrize("mishap", [delete, replace_by_renaming, overwrite_in_place])
@pytest.mark.parametrize("name", ["work.iserca", "other.iserca"])
def test_save_as_keeps_all_work_whatever_became_of_the_file(saved, tmp_path, mishap, name):
    older = Path(shutil.copy(saved, tmp_path / "older"))
    session = Session(Project.open(saved))
    session.apply(Link(1, 4, True))
    mishap(saved, older)
    session.save()
    assert "Save As" in str(session.save_error)
    session.apply(Link(2, 5, True))
    session.save_as(tmp_path / name)
    session.apply(Link(6, 9, True))
    assert session.save_error is None
    session.close()
    with Project.open(tmp_path / name) as project:
        assert project.edits == [LINK, Link(1, 4, True), Link(2, 5, True), Link(6, 9, True)]


def test_each_sheet_resumes_its_own_project(tmp_path, opened):
    import xlsxwriter

    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        for name, values in (("A", [1.5, 7, 3, 9]), ("B", [2.5, 8, 1, 4])):
            book.add_worksheet(name).write_column(0, 0, ["x", *values])
    first = opened(path, sheet="A")
    first.save_edits(0, [LINK], 1)
    assert import_file(path, ReadOptions(sheet="B")).earlier is None
    assert import_file(path, ReadOptions(sheet="A")).earlier == first.path
