"""inspect, fit and apply."""

import csv
import json
import subprocess
import sys

import numpy as np
import pytest

from iserca.edits import Confirm
from iserca.io import reading
from iserca.io.readers import delimited
from iserca_app.cli import main

KINDS = ["apple", "pear", "plum"]
LINKS = "a,b,same\n0,3,yes\n1,4,yes\n2,5,yes\n0,1,no\n1,2,no\n0,2,no\n"


def records(path):
    return list(csv.DictReader(path.read_text().splitlines()))


@pytest.fixture
def iserca(capsys):
    def iserca(*arguments):
        status = main(list(map(str, arguments)))
        return (status, *capsys.readouterr())

    return iserca


@pytest.fixture
def project(opened, fruit, tmp_path):
    project = opened(fruit)
    sets = [Confirm(np.arange(at, 12, 3), name) for at, name in enumerate(KINDS)]
    project.save_edits(0, [*sets, Confirm(np.arange(12), "undone")], 3)
    with project.save_as(tmp_path / "fruit.iserca") as saved:
        yield saved.path


def test_inspect_reports_each_column(iserca, write):
    path = write("id;x;class\nk1;1,5;a\nk2;?;b\nk3;2,5;a\n")
    report = json.loads(iserca("inspect", path, "--json")[1])
    assert report["rows"] == 3
    assert [[c[key] for key in ("name", "role", "missing", "mean")] for c in report["columns"]] == [
        ["id", "id", 0, None],
        ["x", "feature", 1, 2],
        ["class", "truth", 0, None],
    ]
    assert "3 rows, 1 feature, truth: class, 1 missing cell" in iserca("inspect", path)[1]


def test_inspect_reads_a_project_that_a_window_has_open(iserca, project):
    assert json.loads(iserca("inspect", project, "--json")[1])["rows"] == 60


def test_fit_labels_every_row_and_never_imports_qt(fruit, write, tmp_path):
    script = (
        "import sys; from iserca_app.cli import main; "
        "sys.exit(main(sys.argv[1:]) or 'PySide6' in sys.modules)"
    )
    arguments = ["fit", fruit, "--links", write(LINKS), "--out", out := tmp_path / "out.csv"]
    subprocess.run([sys.executable, "-c", script, *arguments], check=True)
    rows = records(out)
    assert [row["id"] for row in rows] == [row["id"] for row in records(fruit)]
    assert len({row["label"] for row in rows[:3]}) == 3
    assert np.mean([row["label"] == rows[at % 3]["label"] for at, row in enumerate(rows)]) > 0.8


def test_fit_reports_a_contradiction(iserca, fruit, write, tmp_path):
    links = write("a,b,same\n0,3,yes\n3,6,yes\n0,6,no\n")
    status, _, errors = iserca("fit", fruit, "--links", links, "--out", tmp_path / "out.csv")
    assert not status
    assert "0 != 6" in errors


def test_apply_matches_columns_by_name_and_flags_strangers(iserca, project, write, tmp_path):
    new = write("Sugar;note;length;weight\n10,2;x;9,5;18\n18;y;?;10\n10;z;17,5;10\n-90;w;80;300\n")
    status, said, errors = iserca("apply", project, new, "--out", out := tmp_path / "out.csv")
    rows = list(csv.DictReader(out.read_text().splitlines(), delimiter=";"))
    assert not status
    assert [row["label"] for row in rows[:3]] == ["apple", "plum", "pear"]
    assert [rows[at]["unfamiliar"] for at in (0, 2, 3)] == ["no", "no", "yes"]
    assert list(rows[0].items())[:2] == [("Sugar", "10,2"), ("note", "x")]
    assert ("4 rows" in said, "length" in errors) == (True, True)


def test_apply_gives_the_same_a_few_rows_at_a_time(
    iserca, project, write, fruit_text, tmp_path, monkeypatch
):
    new = write(fruit_text(first=100, n_rows=900))
    iserca("apply", project, new, "--out", whole := tmp_path / "whole.csv")
    monkeypatch.setattr(reading, "_CHUNK_ROWS", 1)
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 1)
    assert len(list(reading.read_in_chunks(new))) > 2
    monkeypatch.setattr("iserca.table.limits.MAX_ROWS", 600)
    iserca("apply", project, new, "--out", streamed := tmp_path / "streamed.csv")
    assert [row["label"] for row in records(streamed)] == [row["label"] for row in records(whole)]
    assert np.mean([row["label"] == row["class"] for row in records(whole)]) > 0.99


def test_apply_labels_a_folder_of_new_pictures(iserca, photos, opened, tmp_path):
    project = opened(photos, subfolders="labels")
    iserca("apply", project.path, photos / "light", "--out", out := tmp_path / "out.csv")
    assert [row["label"] for row in records(out)] == ["light"] * 6


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("inspect absent.csv", "no file"),
        ("inspect fruit.csv --truth kind", "id, weight, length, sugar, class"),
        ("fit fruit.csv --links links.csv --out fruit.csv", "never overwritten"),
        ("fit fruit.csv --links links.csv --out links.csv", "never overwritten"),
        ("fit fruit.csv --links links.csv --out out.doc", ".csv"),
        ("fit fruit.csv --links links.csv --out absent/out.csv", "Cannot write"),
        ("fit fruit.csv --links bad.csv --out out.csv", "(2, 99)"),
        ("fit fruit.csv --out out.csv", "--links"),
        ("apply fruit.iserca links.csv --out out.csv", "weight, length, sugar"),
        ("apply fruit.iserca new.csv --out fruit.csv", "never overwritten"),
        ("apply fruit.csv fruit.csv --out out.csv", "not an ISERCA project"),
    ],
)
def test_an_error_is_one_line(iserca, project, write, tmp_path, monkeypatch, command, message):
    write(LINKS, "links.csv")
    write("weight,length,sugar\n9,9,9\n", "new.csv")
    write("a,b,same\n2,99,yes\n", "bad.csv")
    before = {path: path.read_bytes() for path in tmp_path.glob("*.csv")}
    monkeypatch.chdir(tmp_path)
    status, _, errors = iserca(*command.split())
    assert (status, errors.count("\n")) == (1, 1)
    assert message in errors
    assert {path: path.read_bytes() for path in tmp_path.glob("*.csv")} == before


@pytest.mark.parametrize(
    "links",
    [
        "0,3,yes\n0,1,no\n",
        "i;j;Link\n0;3;must-link\n0;1;cannot_link\n",
        "Row 1,Row 2,same?\n0,3,WAHR\n0,1,FALSCH\n",
        "id1,id2,is_same\nF000,f003,T\nF000,F001,F\n",
    ],
)
def test_links_in_other_spellings(iserca, fruit, write, tmp_path, links):
    for name, content in (("usual", "a,b,same\n0,3,yes\n0,1,no\n"), ("other", links)):
        out = tmp_path / f"{name}.csv"
        assert iserca("fit", fruit, "--links", write(content), "--out", out)[0] == 0
    assert records(tmp_path / "other.csv") == records(tmp_path / "usual.csv")


def test_a_column_of_differences_is_not_taken_for_same(iserca, fruit, write, tmp_path):
    links = write("a,b,different\n0,1,yes\n")
    assert "a, b and same" in iserca("fit", fruit, "--links", links, "--out", tmp_path / "o.csv")[2]


@pytest.mark.parametrize("out", ["gone/o.csv", "x" * 300 + ".csv"])
def test_an_output_that_cannot_be_written_is_one_line(iserca, fruit, write, tmp_path, out):
    status, _, error = iserca("fit", fruit, "--links", write(LINKS), "--out", tmp_path / out)
    assert (status, error.count("\n"), "Cannot write" in error) == (1, 1, True)


def test_apply_matches_respelled_categories_and_reports_new_ones(iserca, opened, write, tmp_path):
    project = opened(write("ripe,color,class\n" + "True,red,a\nFalse,green,b\n" * 6))
    sets = [Confirm(np.array([at, at + 2]), name) for at, name in enumerate("ab")]
    project.save_edits(0, sets, 2)
    new = write("ripe,color\nTRUE,Red\nFALSE,GREEN\nTRUE,blue\n", "new.csv")
    error = iserca("apply", project.path, new, "--out", tmp_path / "o.csv")[2]
    assert [row["label"] for row in records(tmp_path / "o.csv")] == ["a", "b", "a"]
    assert error == "Found 1 cell with a new category, in: color.\n"


def test_experiment_takes_the_truth_by_position(iserca, fruit, tmp_path):
    error = iserca("experiment", fruit, "--truth", 5, "--out", fruit)[2]
    assert "Cannot make the folder" in error


def test_apply_doubts_rows_in_another_unit_and_passes_on_every_note(iserca, project, write, fruit):
    rows = [line.split(",") for line in fruit.read_text().splitlines()[1:]]
    heavy = "".join(f"{2.2 * float(r[1]):.2f};{r[2]};{r[3]}\n".replace(".", ",") for r in rows)
    new = write(f"In pounds\n\nweight;length;sugar\n{heavy}", "new.csv")
    errors = iserca("apply", project, new, "--out", out := new.with_name("out.csv"))[2]
    written = list(csv.DictReader(out.read_text().splitlines(), delimiter=";"))
    assert ("'In pounds'" in errors, "unit of: weight" in errors) == (True, True)
    assert [row["unfamiliar"] for row in written] == ["yes"] * 60
    assert max(row["confidence"] for row in written) <= "0,3333"
