"""What is exported."""

import csv
import datetime
import zipfile
from functools import partial

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import parquet
from python_calamine import CalamineWorkbook

from iserca.data.new_rows import add_rows
from iserca.edits import AddGroup, Batch, Confirm, RemoveRows, SetAside, Setup
from iserca.errors import InputError
from iserca.exchange import export
from iserca.exchange.export import export_labels
from iserca.exchange.group_folders import export_folders
from iserca.exchange.labels import SET_ASIDE, RowLabels
from iserca.io.reading import read
from iserca.metric.linear_map import LinearMap
from iserca.saved import Saved
from iserca.session import group_edits

OWN = [
    ["code", "size", "note"],
    ["007", "1.10", '=HYPERLINK("x")'],
    ["012", "-2", 'said "hi", then\nleft'],
    ["12345678901234567890", "NA", "Zoë"],
    ["", "3", "<r><t>x</t></r>"],
]
LABELS = RowLabels(
    np.array([2, 0, -1, 2]),
    {0: "@home", 2: "big"},
    np.array([1, 0.5, 0, 0.123456], np.float32),
    np.array([0, 1, SET_ASIDE, 2]),
    np.array([1, -1, 0, -1]),
    ["ana", "=bo"],
)


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@pytest.fixture
def project(tmp_path, opened):
    with (tmp_path / "own.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(OWN)
    return opened(tmp_path / "own.csv")


def test_csv_keeps_the_rows_and_runs_no_formula(project, tmp_path):
    export_labels(project.path, out := tmp_path / "out.csv", LABELS)
    assert rows_of(out) == [
        [*OWN[0], "label", "confidence", "origin", "labeled_by"],
        ["007", "1.10", "'" + OWN[1][2], "big", "1", "given", "'=bo"],
        [*OWN[2], "'@home", "0.5", "implied", ""],
        [*OWN[3], "", "", "set aside", "ana"],
        [*OWN[4], "big", "0.1235", "predicted", ""],
    ]
    assert out.read_bytes().startswith(b"\xef\xbb\xbf")


@pytest.mark.filterwarnings("ignore:The default load_merged_cells")
def test_excel_holds_numbers_as_numbers_and_formulas_as_text(project, tmp_path):
    export_labels(project.path, out := tmp_path / "out.xlsx", LABELS)
    rows = CalamineWorkbook.from_path(out).get_sheet_by_index(0).to_python()
    assert rows[1] == ["007", 1.1, OWN[1][2], "big", 1, "given", "=bo"]
    assert [row[0] for row in rows] == [row[0] for row in OWN]
    assert [row[2] for row in rows] == [row[2] for row in OWN]
    with zipfile.ZipFile(out) as book:
        assert b"<f>" not in book.read("xl/worksheets/sheet1.xml")


def test_parquet_keeps_cells_and_types(tmp_path, opened):
    own = pa.table(
        {
            "n": pa.array([2**60 + 1, None, 3, 9]),
            "x": pa.array([0.1, 2, 3, 5], pa.float32()),
            "when": [datetime.datetime(2024, 1, day, 8) for day in range(1, 5)],
            "tags": [["a"], [], None, ["b", "c"]],
            "code": ["007", "=1", "", None],
        }
    )
    parquet.write_table(own, tmp_path / "own.parquet")
    path = opened(tmp_path / "own.parquet").path
    for suffix in ("parquet", "csv", "xlsx"):
        export_labels(path, tmp_path / f"out.{suffix}", LABELS)
    written = parquet.read_table(tmp_path / "out.parquet")
    assert written.select(own.column_names).equals(own)
    assert written["label"].to_pylist() == ["big", "@home", None, "big"]
    first = [str(2**60 + 1), "0.1", "2024-01-01 08:00:00", '["a"]', "007"]
    assert rows_of(tmp_path / "out.csv")[1][:5] == read(tmp_path / "out.xlsx").cells([0])[0][:5]
    assert rows_of(tmp_path / "out.csv")[1][:5] == first


def test_the_users_own_label_column_stays(write, opened, tmp_path):
    project = opened(write("x,Label\n1.5,a\n2,\n3,\n4,b\n"))
    export_labels(project.path, out := tmp_path / "out.csv", LABELS)
    assert rows_of(out)[0][:4] == ["x", "Label", "iserca_label", "iserca_confidence"]
    assert [name for name, role in read(out).roles.items() if role == "feature"] == ["x"]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
def test_a_write_that_fails_halfway_leaves_the_earlier_file(project, write, tmp_path, suffix):
    def fail(doing, done):
        raise OSError(28, "No space left on device")

    out = write("earlier", f"out/labels{suffix}")
    with pytest.raises(InputError, match="No space left"):
        export_labels(project.path, out, LABELS, fail)
    assert (list(out.parent.iterdir()), out.read_text()) == ([out], "earlier")


def test_the_source_is_never_overwritten(project, tmp_path):
    (tmp_path / "alias.csv").hardlink_to(tmp_path / "own.csv")
    for name in ("own.csv", "alias.csv"):
        with pytest.raises(InputError, match="never overwritten"):
            export_labels(project.path, tmp_path / name, LABELS)
    assert rows_of(tmp_path / "own.csv") == OWN


def test_a_cell_too_long_for_excel_is_not_cut(write, opened, tmp_path):
    project = opened(write(f"x,note\n1.5,{'a' * 40_000}\n2,b\n3,b\n4,b\n"))
    with pytest.raises(InputError, match="32,767"):
        export_labels(project.path, tmp_path / "out.xlsx", LABELS)


def test_the_linear_map_gives_the_coordinates_from_the_users_own_values(write, opened, tmp_path):
    raw = np.array([[1e9 + 0.5, 2, 1], [1e9 + 3, 7, 0], [1e9, 4, 1], [1e9 + 9, 1, 1]])
    lines = [f"{far},{x},{'ny'[int(flag)]}\n" for far, x, flag in raw]
    project = opened(write("far,x,flag\n" + "".join(lines)))
    setup = Setup(dict.fromkeys(project.dataset.roles, "feature"))
    X = project.features(setup).X
    arguments = setup, X.mean(axis=0), np.array([[1.0, 2, 3], [0, -1, 0.5]])
    learned = LinearMap(*arguments[1:])
    export.export_table(
        project.path, tmp_path / "space.csv", partial(export.coordinates, setup, learned)
    )
    export.export_table(
        project.path, tmp_path / "map.csv", partial(export.linear_map, setup, learned)
    )
    space, linear = rows_of(tmp_path / "space.csv"), rows_of(tmp_path / "map.csv")
    assert [row[0] for row in linear] == ["feature", "far", "x", "flag = y"]
    numbers = np.array([row[2:] for row in linear[1:]], float)
    expected = (X - arguments[1]) @ arguments[2].T
    np.testing.assert_allclose(np.array(space[1:], float)[:, 1:], expected, atol=1e-5)
    np.testing.assert_allclose((raw - numbers[:, 0]) @ numbers[:, 1:], expected, atol=1e-5)


def test_the_ranking_puts_the_best_first(project, tmp_path):
    build = partial(export.ranking, ["a", "b"], np.array([0.25, 2]))
    export.export_table(project.path, out := tmp_path / "r.csv", build)
    assert rows_of(out) == [["rank", "feature", "score"], ["1", "b", "2"], ["2", "a", "0.25"]]


@pytest.mark.filterwarnings("ignore:The default load_merged_cells")
def test_rows_added_with_another_decimal_mark_export_in_one_type_a_column(write, opened, tmp_path):
    project = opened(write("id,size\n007,1.5\n008,2.25\n"))
    add_rows(project.path, write("id;size\n280;1.234,5\n281;NA\n", "more.csv"))
    export_labels(project.path, tmp_path / "out.xlsx", LABELS)
    rows = CalamineWorkbook.from_path(tmp_path / "out.xlsx").get_sheet_by_index(0).to_python()
    assert [row[:2] for row in rows[1:]] == [
        ["007", 1.5],
        ["008", 2.25],
        ["280", 1234.5],
        ["281", "NA"],
    ]


def test_only_decided_rows_are_given_and_removed_ones_are_left_out(fruit, opened, tmp_path):
    saved = Saved(opened(fruit))
    session, out = saved.session, tmp_path / "out.csv"
    session.author = "ana"
    session.apply(Batch((Confirm([0, 3], "apple"), SetAside([7]), RemoveRows([5, 59]))))
    keys = saved.grouping().labels
    session.apply(group_edits.rename(session, keys[1], "pear"))
    keys = saved.grouping().labels
    session.apply(group_edits.merge(session, [keys[1], keys[2]]))
    export_labels(saved.project.path, out, RowLabels.of(saved.grouping(), session.annotations))
    rows = {int(row[0][1:]): row[-4:] for row in rows_of(out)[1:]}
    assert [*rows] == [at for at in range(59) if at != 5]
    assert {at: row[2:] for at, row in rows.items() if row[2] == "given" or row[3]} == {
        0: ["given", "ana"],
        3: ["given", "ana"],
        7: ["set aside", "ana"],
    }
    assert rows[1][0] == rows[2][0] == "pear"


def test_sorted_folders_hold_every_file_of_the_project(photos, opened, tmp_path):
    saved = Saved(opened(photos, subfolders="labels"))
    edits = SetAside([0]), RemoveRows([1]), Confirm([2], "Set aside"), AddGroup("empty")
    saved.session.apply(Batch(edits))
    labels = RowLabels.of(saved.grouping(), saved.session.annotations)
    export_folders(saved.project.path, out := tmp_path / "sorted", labels)
    folders = {path.name: len([*path.iterdir()]) for path in out.iterdir() if path.is_dir()}
    assert folders == {"dark": 3, "light": 6, "set aside": 1, "Set aside (2)": 1}
    assert (out / "set aside/0.png").read_bytes() == (photos / "dark/0.png").read_bytes()
    assert len(rows_of(out / "labels.csv")) == 1 + 11
