"""What fit, apply and audit do with the labels that people gave."""

import csv
from functools import partial

import numpy as np
import pytest

from iserca.edits import Batch, Confirm, Exclude, RemoveRows, Rename, SetAside
from iserca.exchange import export
from iserca.exchange.export import export_labels, export_table
from iserca.exchange.labels import RowLabels
from iserca.exchange.statements import Statements
from iserca.io import reading
from iserca.io.readers import delimited
from iserca.saved import open_project
from iserca.session import group_edits
from iserca.session.session import Session
from iserca_app.cli import main

KINDS = ["apple", "pear", "plum"]


@pytest.fixture
def iserca(tmp_path):
    def iserca(*arguments):
        out = tmp_path / "out.csv"
        assert main([*map(str, arguments), "--out", str(out)]) == 0
        return list(csv.DictReader(out.read_text().splitlines()))

    return iserca


def relabeled(text, labels):
    header, *lines = text.splitlines()
    cut = (line.rpartition(",") for line in lines)
    return "\n".join([header, *(f"{a},{labels.get(at, b)}" for at, (a, _, b) in enumerate(cut))])


def test_export_links_then_fit_gives_each_group_its_name(iserca, fruit, opened, tmp_path):
    saved = open_project(opened(fruit).path)
    with saved.project:
        session = saved.session
        session.apply(Batch((Confirm([2, 5], "plum"), Confirm([1, 0], "pear"), SetAside([4]))))
        session.apply(Confirm([3], "apple"))
        session.apply(group_edits.rename(session, saved.grouping().labels[3], "Apfel"))
        shown = RowLabels.of(saved.grouping(), session.annotations).columns()
        links = tmp_path / "links.csv"
        export_table(
            saved.project.path, links, partial(export.links, Statements.of(session.annotations))
        )
    rows = iserca("fit", fruit, "--links", links)
    assert [row["label"] or None for row in rows] == shown["label"].to_pylist()
    assert [row["origin"] for row in rows] == shown["origin"].to_pylist()


def test_a_correction_in_the_links_file_replaces_the_columns_label(iserca, fruit, write):
    links = write("a,b,same,group\n1,,no,pear\n0,,yes,plum\n0,,yes,pear\n")
    rows = iserca("fit", fruit, "--labels", "class", "--links", links)
    assert [rows[0]["label"], rows[1]["origin"], rows[2]["labeled_by"]] == [
        *("pear", "predicted", "column class")
    ]


@pytest.mark.parametrize("has_id", [True, False])
def test_apply_keeps_the_decisions_on_rows_that_the_project_holds(
    iserca, opened, write, fruit_text, monkeypatch, has_id
):
    lines = [line[0 if has_id else line.index(",") + 1 :] for line in fruit_text(0, 300).split()]
    session = Session(opened(write("\n".join(lines[:61]))))
    for at, name in enumerate(KINDS):
        session.apply(Confirm(np.arange(at, 30, 3), name))
    session.apply(Batch((Confirm([0], "plum"), SetAside([1]), RemoveRows([2]))))
    monkeypatch.setattr(reading, "_CHUNK_ROWS", 1)
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 1)
    grown = write("\n".join([lines[0], *lines[:0:-1]]), "grown.csv")
    rows = iserca("apply", session.project.path, grown)[::-1]
    assert [(row["label"], row["origin"]) for row in rows[:3]] == [
        *(("plum", "given"), ("", "set aside"), ("plum", "predicted"))
    ]
    assert [at for at, row in enumerate(rows) if row["origin"] == "given"] == [0, *range(3, 30)]


def test_apply_keeps_the_files_own_labels(iserca, opened, write, fruit_text, capsys):
    blank = dict.fromkeys(range(30, 60), "")
    session = Session(opened(write(relabeled(fruit_text(), blank)), labels="class"))
    apple = session.annotations.find("apple")
    session.apply(Batch((Confirm([1], "plum"), Exclude([2], "plum"), Rename(apple, "Apfel"))))
    later = relabeled(
        fruit_text(0, 70), blank | {4: "plum", 60: "PEAR", 61: "fig", 62: "apple", 63: ""}
    )
    rows = iserca("apply", session.project.path, write(later, "later.csv"))
    assert [rows[at]["label"] for at in (0, 1, 4, 60, 61, 62, 63)] == [
        *("Apfel", "plum", "plum", "pear", "fig", "Apfel", "Apfel")
    ]
    assert [rows[at]["origin"] for at in (2, 4, 60, 63)] == [
        "predicted",
        *["given"] * 2,
        "predicted",
    ]
    assert "For 2 rows, a decision in the project" in capsys.readouterr().err


def test_apply_takes_no_prediction_of_an_export_for_given(iserca, opened, fruit, write, fruit_text):
    session, other = Session(opened(fruit)), Session(opened(write(fruit_text(first=100))))
    session.apply(Batch(tuple(Confirm([at, at + 3], name) for at, name in enumerate(KINDS))))
    other.author = "ana"
    other.apply(Confirm([0], "fig"))
    saved = open_project(other.project.path)
    with saved.project:
        labels = RowLabels.of(saved.grouping(), other.annotations)
    export_labels(other.project.path, hers := fruit.with_name("hers.csv"), labels)
    rows = iserca("apply", session.project.path, hers)
    assert [row["iserca_label"] for row in rows[:4]] == ["fig", "pear", "plum", "apple"]
    assert [row["iserca_labeled_by"] for row in rows[:2]] == ["ana", ""]


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_audit_puts_the_wrong_labels_first(write, fruit_text, tmp_path, suffix):
    path = write(relabeled(fruit_text(0, 150), {7: "plum", 90: "pear", 3: ""}))
    assert main(["audit", str(path), "--labels", "class", "--out", f"{tmp_path}/s{suffix}"]) == 0
    table = reading.read(tmp_path / f"s{suffix}")
    rows = table.cells(range(table.n_rows), ["row", "id", "class", "suggested"])
    assert sorted(rows[:2]) == [["7", "F007", "plum", "pear"], ["90", "F090", "pear", "apple"]]
    assert (len(rows), rows[-1]) == (150, ["3", "F003", "", "apple"])
    assert (np.diff(table.numbers("suspicion")) <= 0).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [([], "--labels COLUMN: x, kind"), (["--labels", "kind"], "two different")],
)
def test_audit_says_what_it_lacks(write, tmp_path, capsys, options, message):
    path = write("x,kind\n1.5,a\n2,a\n3,a\n")
    assert main(["audit", str(path), *options, "--out", str(tmp_path / "out.csv")]) == 1
    assert message in capsys.readouterr().err


def test_apply_keeps_a_full_column_of_labels_only_on_request(
    iserca, opened, fruit, write, fruit_text
):
    session = Session(opened(fruit))
    session.apply(Batch(tuple(Confirm([at, at + 3], name) for at, name in enumerate(KINDS))))
    new = write(relabeled(fruit_text(first=100), {0: "fig"}))
    assert iserca("apply", session.project.path, new)[0]["label"] == "apple"
    assert iserca("apply", session.project.path, new, "--labels", "Class")[0]["label"] == "fig"


def test_apply_refuses_a_project_with_every_row_set_aside(opened, fruit, tmp_path, capsys):
    session = Session(opened(fruit))
    session.apply(SetAside(np.arange(session.dataset.n_rows)))
    assert main(["apply", str(session.project.path), str(fruit), "--out", f"{tmp_path}/o.csv"]) == 1
    assert "all its rows are set aside" in capsys.readouterr().err
