"""Excel, Parquet, JSON, ARFF and arrays; and damaged files of every kind."""

import datetime
import json
import pickle

import numpy as np
import pyarrow as pa
import pytest
import xlsxwriter
from pyarrow import parquet
from scipy.io import savemat
from scipy.sparse import csc_array

from iserca.edits import Setup
from iserca.errors import AmbiguousError, InputError
from iserca.features.matrix import build_features
from iserca.io.options import ReadOptions
from iserca.io.reading import read

X = np.random.default_rng(0).normal(size=(24, 3)).round(3) * [1, 10, 100]
KINDS = ["hid", "hId", "hed"] * 8
RECORDS = [
    dict(zip("abc", row, strict=True), label=k) for row, k in zip(X.tolist(), KINDS, strict=True)
]
LINES = [[*map(str, record.values())] for record in RECORDS]


def workbook(path, sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number + 1, 1, row)
    return path


def arff(path):
    head = "% fruit\n@relation r\n" + "".join(f"@attribute {name} real\n" for name in "abc")
    rows = "".join(", ".join([*line[:3], f"'{line[3]}'"]) + "\n" for line in LINES)
    path.write_text(f"{head}@ATTRIBUTE 'label' {{hid, hId, hed}}\n@data\n{rows}")


SHEET = [["Harvest"], [], list(RECORDS[0]), *(list(record.values()) for record in RECORDS)]
WRITERS = {
    "csv": lambda path: path.write_text("a,b,c,label\n" + "\n".join(map(",".join, LINES))),
    "xlsx": lambda path: workbook(path, {"Notes": [["Read me"]], "Data": SHEET}),
    "parquet": lambda path: parquet.write_table(pa.Table.from_pylist(RECORDS), path),
    "jsonl": lambda path: path.write_text("\n".join(map(json.dumps, RECORDS))),
    "json": lambda path: path.write_text(json.dumps(RECORDS, indent=1)),
    "arff": arff,
    "npz": lambda path: np.savez(path, X=X, y=KINDS),
    "mat": lambda path: savemat(path, {"X": X, "Y": np.array(KINDS, object)}),
    "npy": lambda path: np.save(
        path, np.rec.fromarrays([*X.T.astype(">f8"), KINDS], names="a,b,c,label")
    ),
}


def features(dataset):
    return build_features(dataset, Setup(dataset.roles))


@pytest.mark.parametrize("suffix", WRITERS)
def test_every_format_gives_the_same_table(tmp_path, opened, suffix):
    WRITERS[suffix](path := tmp_path / f"data.{suffix}")
    for dataset in (read(path), opened(path).dataset):
        assert list(dataset.roles.values()) == ["feature"] * 3 + ["truth"]
        np.testing.assert_allclose(features(dataset).X, X, rtol=1e-6)
        assert dataset.categories(dataset.columns[3].name)[1] == ["hid", "hId", "hed"]


@pytest.mark.parametrize("suffix", WRITERS)
def test_cut_off_and_scrambled_files_give_data_or_a_clear_error(tmp_path, suffix):
    WRITERS[suffix](path := tmp_path / f"data.{suffix}")
    whole, rng = path.read_bytes(), np.random.default_rng(0)
    messages = []
    for trial in range(6 if suffix == "mat" else 60):  # each MAT file costs a process
        data = np.frombuffer(whole, np.uint8).copy()
        spots = rng.integers(len(data), size=rng.integers(1, 6))
        if trial % 3 == 0:
            data = data[: spots[0]]
        else:
            data[spots] = rng.choice(data if trial % 3 == 1 else 256, len(spots))
        (path := tmp_path / f"{trial}.{suffix}").write_bytes(data.tobytes())
        try:
            dataset = read(path)
            assert len(dataset.cells(range(dataset.n_rows))) == dataset.n_rows > 0
            assert np.isfinite(features(dataset).X).all()
        except InputError as error:
            messages.append(str(error))
    assert messages
    assert all(message.isprintable() for message in messages)


def test_a_mat_file_that_crashes_its_reader_gives_an_error(tmp_path):
    savemat(path := tmp_path / "a.mat", {"X": X})
    data = bytearray(path.read_bytes())
    data[-X.nbytes - 8] = 0  # the type of the values
    path.write_bytes(data)
    with pytest.raises(InputError, match="damaged"):
        read(path)


def test_a_workbook_lists_its_sheets_and_reads_the_chosen_one(tmp_path):
    rows = [["code", "day", "size"], ["007", datetime.date(2024, 1, 5), 1.5], ["012", None, "n/a"]]
    path = workbook(tmp_path / "book.xlsx", {"Data": SHEET, "Small": rows})
    assert (read(path).sheets, read(path).sheet) == (("Data", "Small"), "Data")
    small = read(path, ReadOptions(sheet="Small"))
    assert small.cells([0, 1]) == [["007", "2024-01-05", "1.5"], ["012", "", "n/a"]]
    assert list(small.roles.values()) == ["id", "ignore", "feature"]
    with pytest.raises(InputError, match="Data, Small"):
        read(path, ReadOptions(sheet="Other"))


def test_a_stray_cell_in_the_far_corner_does_not_fill_memory(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", 1)
        sheet.write("XFD1048576", 1)
    with pytest.raises(InputError, match="XFD1048576"):
        read(path)


def test_json_records_may_nest_lack_keys_and_mix_types(table):
    lines = ['{"size": {"w": 1.5}, "n": 2}', '{"n": "3.5", "late": true}', '{"size": {"w": null}}']
    dataset = table("\n".join(lines), "a.jsonl")
    assert dataset.cells(range(3)) == [["1.5", "2", ""], ["", "3.5", "true"], ["", "", ""]]
    assert dataset.numbers("n")[:2].tolist() == [2, 3.5]
    with pytest.raises(InputError, match="Line 2 "):
        table('{"a": 1}\n{"a": ', "b.jsonl")


BY_COLUMN = {"w": [1.5, 4, 2.5], "class": ["a", "b", "a"]}
BY_ROW = [{"w": w, "class": kind} for w, kind in zip(*BY_COLUMN.values(), strict=True)]


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize(
    "document",
    [
        BY_COLUMN,
        {name: dict(enumerate(cells)) for name, cells in BY_COLUMN.items()},
        dict(zip("pqr", BY_ROW, strict=True)),
        {"columns": list(BY_COLUMN), "data": [list(row.values()) for row in BY_ROW]},
        {"count": 3, "results": BY_ROW},
    ],
)
def test_a_json_table_in_the_forms_that_programs_write(table, document, indent):
    dataset = table(json.dumps(document, indent=indent), "a.json")
    assert dataset.cells(range(3), ["w", "class"]) == [["1.5", "a"], ["4", "b"], ["2.5", "a"]]
    assert features(dataset).names == ("w",)


def test_json_lines_in_a_json_file(table):
    assert table("\n".join(map(json.dumps, BY_ROW)), "a.json").n_rows == 3


def test_a_codebook_before_the_data_is_passed_over(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        for name in ("Codebook", "Answers"):
            sheet = book.add_worksheet(name)
            for at, row in enumerate(X):
                sheet.write_row(at, 0, row)
    assert read(path).sheet == "Answers"


def test_arff_has_sparse_rows_texts_and_numbered_categories(table):
    head = "@relation r\n@attribute n numeric\n@attribute s string\n@attribute k {1,2}\n@data\n"
    dataset = table(head + "{1 'a, b', 2 2}\n4.5,'it\\'s',?\n{0 3}\n", "a.arff")
    assert dataset.cells(range(2)) == [["0", "a, b", "2"], ["4.5", "it's", ""]]
    assert (dataset.column("k").kind, dataset.cells([2], ["k"])) == ("category", [["1"]])


def test_a_sparse_matrix_is_read(tmp_path):
    savemat(path := tmp_path / "a.mat", {"fea": csc_array(X), "gnd": np.arange(24) % 2})
    np.testing.assert_allclose(features(read(path)).X, X, rtol=1e-6)


def test_pickles_are_never_loaded(tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    trap = np.array([Trap()] * 24)
    np.save(tmp_path / "a.npy", trap)
    np.savez(tmp_path / "a.npz", X=X, y=trap)
    with pytest.raises(InputError, match="pickled"):
        read(tmp_path / "a.npy")
    assert "pickled" in read(tmp_path / "a.npz").notes[0]
    assert not (tmp_path / "ran").exists()


VECTORS = np.random.default_rng(1).normal(size=(24, 8)) * np.arange(1, 9)


@pytest.mark.parametrize("form", ["parquet", "jsonl", "text", "beside"])
def test_embeddings_keep_their_common_scale(tmp_path, opened, form):
    records = [{"id": f"r{at}", "vector": row} for at, row in enumerate(VECTORS.tolist())]
    path = tmp_path / f"a.{form if form in WRITERS else 'csv'}"
    if form == "parquet":
        parquet.write_table(pa.Table.from_pylist(records), path)
    elif form == "jsonl":
        path.write_text("\n".join(map(json.dumps, records)))
    elif form == "text":
        path.write_text("id,vector\n" + "".join(f'{r["id"]},"{r["vector"]}"\n' for r in records))
    else:
        path.write_text("id\n" + "".join(f"{record['id']}\n" for record in records))
        np.save(tmp_path / "a.npy", VECTORS)
    found = features(opened(path).dataset)
    assert found.scale == "common"
    np.testing.assert_allclose(found.X, VECTORS, rtol=1e-6)


def test_a_missing_embedding_is_filled_in(table):
    dataset = table('{"v": [1, 2]}\n{"v": null}\n{"v": [3, 6]}\n', "a.jsonl")
    assert (dataset.column("v").missing, features(dataset).X[1].tolist()) == (1, [2, 4])


def test_an_array_beside_a_table_must_fit_and_not_be_its_copy(tmp_path):
    WRITERS["csv"](path := tmp_path / "a.csv")
    np.save(tmp_path / "a.npy", X)
    assert len(read(path).columns) == 4
    np.save(tmp_path / "a_embeddings.npy", VECTORS[:20])
    with pytest.raises(InputError, match=r"20 rows, but a\.csv has 24"):
        read(path)


def test_errors_cross_processes():
    error = pickle.loads(pickle.dumps(AmbiguousError("Which?", "decimal", ["point", "comma"])))
    assert (error.question, error.option, error.choices) == (
        "Which?",
        "decimal",
        ("point", "comma"),
    )
    assert str(error) == "Which? Say which with --decimal point or --decimal comma."
