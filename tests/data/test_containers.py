"""Packed files, parts, nested values and stacks are read as what they are."""

import bz2
import gzip
import json
import shutil
import zipfile

import numpy as np
import pyarrow as pa
import pytest
import xlsxwriter
from pyarrow import parquet
from scipy import sparse
from scipy.io import savemat

from iserca.edits import Setup
from iserca.errors import InputError
from iserca.features.matrix import build_features
from iserca.io.options import ReadOptions
from iserca.io.readers import packed
from iserca.io.reading import read

X = np.random.default_rng(0).normal(size=(12, 4)).round(3)


def matrix(dataset):
    return build_features(dataset, Setup(dataset.roles)).X


@pytest.mark.parametrize(("suffix", "module"), [("gz", gzip), ("bz2", bz2)])
def test_a_compressed_table(write, fruit, suffix, module):
    path = write(module.compress(fruit.read_bytes()), f"fruit.csv.{suffix}")
    assert read(path).cells(range(60)) == read(fruit).cells(range(60))
    with pytest.raises(InputError, match="damaged"):
        read(write(path.read_bytes()[:-40], f"cut.csv.{suffix}"))


def test_an_archive_gives_its_largest_table_or_the_chosen_one(tmp_path, fruit_text):
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w") as archive:
        archive.writestr("set/small.csv", fruit_text(n_rows=9))
        archive.writestr("set/large.csv", fruit_text())
        archive.writestr("set/README.txt", "Fruit. " * 900)
    assert (read(path).n_rows, read(path, ReadOptions(sheet="set/small.csv")).n_rows) == (60, 9)


def test_an_archive_of_pictures(photos, tmp_path):
    path = shutil.make_archive(tmp_path / "all", "zip", tmp_path, "photos")
    dataset = read(path, ReadOptions(subfolders="truth"))
    assert (dataset.classes("folder")[1], len(dataset.pictures(range(12)))) == (
        ["dark", "light"],
        12,
    )


def test_a_file_that_unpacks_past_the_limit_is_refused(write, monkeypatch):
    monkeypatch.setattr(packed, "_MOST_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to over"):
        read(write(gzip.compress(b"1,2\n" * 1000), "a.csv.gz"))


def test_a_folder_of_parquet_parts_keeps_the_column_in_its_names(tmp_path):
    table = pa.table({"a": X[:, 0], "b": X[:, 1], "class": ["p"] * 6 + ["q r"] * 6})
    parquet.write_to_dataset(table, tmp_path / "set", partition_cols=["class"])
    (tmp_path / "set" / "_SUCCESS").touch()
    dataset = read(tmp_path / "set")
    np.testing.assert_allclose(matrix(dataset), X[:, :2], rtol=1e-6)
    assert dataset.classes("class")[1] == ["p", "q r"]
    parquet.write_table(pa.table({"other": [1.5]}), tmp_path / "set" / "z.parquet")
    with pytest.raises(InputError, match=r"z\.parquet has other columns"):
        read(tmp_path / "set")


@pytest.mark.parametrize(
    "nest",
    [
        lambda row: [row],
        lambda row: [row[:2], row[2:]],
        lambda row: {"values": row},
        lambda row: {"p": {"a": row[0], "b": row[1]}, "c": row[2], "d": row[3]},
        lambda row: str([row]),
        lambda row: f"array({row}, dtype=float32)",
    ],
)
def test_nested_numbers_are_numbers(tmp_path, nest):
    cells = [nest(row) for row in X.tolist()]
    parquet.write_table(pa.table({"v": cells}), tmp_path / "a.parquet")
    (tmp_path / "a.jsonl").write_text("\n".join(json.dumps({"v": cell}) for cell in cells))
    for name in ("a.parquet", "a.jsonl"):
        np.testing.assert_allclose(matrix(read(tmp_path / name)), X, rtol=1e-6)


def test_vectors_that_were_cut_in_printing_are_no_words(table):
    dataset = table("v\n" + "".join(f"[{a} {b} ... {c} {d}]\n" for a, b, c, d in X))
    assert (dataset.roles, "cut short" in dataset.notes[0]) == ({"v": "ignore"}, True)


@pytest.mark.parametrize("form", [sparse.csr_array, sparse.csc_matrix, sparse.coo_array])
def test_a_sparse_npz(tmp_path, form):
    sparse.save_npz(tmp_path / "a.npz", form(X * (X > 0)))
    np.testing.assert_allclose(matrix(read(tmp_path / "a.npz")), X * (X > 0), rtol=1e-6)


def test_the_parts_of_a_sparse_matrix_saved_one_by_one(tmp_path):
    m = sparse.csr_array(X * (X > 0))
    np.savez(tmp_path / "a.npz", data=m.data, indices=m.indices, indptr=m.indptr, shape=m.shape)
    np.testing.assert_allclose(matrix(read(tmp_path / "a.npz")), m.toarray(), rtol=1e-6)


def test_vectors_with_a_spare_axis_are_no_pictures(tmp_path):
    np.save(tmp_path / "a.npy", X[:, None])
    np.testing.assert_allclose(matrix(read(tmp_path / "a.npy")), X, rtol=1e-6)


@pytest.mark.parametrize("shape", [(8, 8), (10, 6), (8, 8, 3)])
def test_a_matlab_stack_counts_pictures_last(tmp_path, shape):
    stack = np.random.default_rng(0).integers(0, 256, (*shape, 20), np.uint8)
    savemat(tmp_path / "a.mat", {"faces": stack})
    dataset = read(tmp_path / "a.mat")
    assert (dataset.n_rows, dataset.pictures([7])[0].shape) == (20, shape)


def test_arff_escapes_and_comments(table):
    head = "@relation r\n@attribute s string\n@attribute k {p,q} % kinds\n@data\n"
    dataset = table(head + "'one\\ntwo',p % checked\n% none\n\"5% of it's\",q, {2}\n", "a.arff")
    assert dataset.cells(range(2)) == [["one\ntwo", "p"], ["5% of it's", "q"]]


def test_a_sparse_arff_past_the_limit_is_refused_before_its_rows_are_filled(write):
    head = "".join(f"@attribute a{at} real\n" for at in range(20_000))
    steps = []
    with pytest.raises(InputError, match="cells, the limit"):
        read(
            write(f"{head}@data\n" + "{3 1}\n" * 30_000, "a.arff"),
            progress=lambda *s: steps.append(s),
        )
    assert len(steps) == 1


def test_excel_cells_keep_the_zeros_that_they_show(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        book.add_worksheet("Notes")
        sheet = book.add_worksheet("Data")
        sheet.write_row("C3", ["code", "part", "size"])
        for row, code in enumerate([501, 90210, 7], 3):
            sheet.write(
                row, 2, code, book.add_format({"num_format": "00000_ ;@" if row % 2 else "00000"})
            )
            sheet.write(row, 3, code, book.add_format({"num_format": r"00\-00"}))
            sheet.write(row, 4, row + 0.5, book.add_format({"num_format": "0.00"}))
    assert read(path).cells([0, 1]) == [["00501", "05-01", "3.5"], ["90210", "902-10", "4.5"]]
    assert read(path, ReadOptions(header_row=3, last_row=5)).n_rows == 2


def test_a_path_finds_its_file_in_either_unicode_form(photos, table):
    (photos / "dark" / "0.png").rename(photos / "cafe\u0301.png")
    dataset = table("photo\nphotos/caf\u00e9.png\nphotos/dark/1.png\n")
    assert (dataset.skipped, dataset.original_picture(0).exists()) == ((), True)


def test_stored_cells_read_back_and_take_less_room_than_their_file(write, opened):
    rows = [[f"{value:.6f}" for value in row] for row in np.random.default_rng(0).random((9000, 8))]
    rows[4321][2:4] = "", "é"
    project = opened(path := write("".join(",".join(row) + "\n" for row in rows)))
    assert project.dataset.cells([0, 4321, 8999]) == [rows[0], rows[4321], rows[8999]]
    assert project.dataset.numbers("column 3", 4320, 4321) == [float(rows[4320][2])]
    assert project.path.stat().st_size < 0.8 * path.stat().st_size
