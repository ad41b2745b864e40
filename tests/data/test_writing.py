"""What is written reads back the same, and new rows are checked against a project's."""

import datetime
import json
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
from python_calamine import CalamineWorkbook

from iserca.errors import InputError
from iserca.io.new_rows import NewRowCheck
from iserca.io.reading import read
from iserca.io.writers import Table, write_table

RISKY = ["=1+1", "@shop where is it", "- so good", "+cmd|x", "'=kept as it was"]
HARMLESS = ["-$5.00", "-3 °C", "-1,5", "+7%", "--", "'-5", "it's fine"]


def written(path, columns, **more):
    return write_table(path, Table(list(columns), [list(map(pa.array, columns.values()))], **more))


def test_only_formulas_are_guarded_and_reading_undoes_it(tmp_path):
    notes = written(path := tmp_path / "a.csv", {"text": RISKY + HARMLESS, "n": range(12)})
    assert [line[0] for line in path.read_text("utf-8-sig").splitlines()[1:6]] == ["'"] * 5
    assert "5 cells" in notes[0]
    assert read(path).values("text").to_pylist() == RISKY + HARMLESS


def test_a_csv_has_the_separator_and_decimal_mark_of_its_source(tmp_path):
    columns = {"size": ["1,5"], "sure": [0.25]}
    assert not written(path := tmp_path / "a.csv", columns, decimal="comma", separator="semicolon")
    assert path.read_text() == "size;sure\n1,5;0,25\n"


def test_json_lines_hold_numbers_lists_and_any_text(tmp_path):
    columns = {"n": ["1,50", "007", ""], "f": [0.5, np.nan, None], 'a"b': ["=é\n", "", None]}
    columns["v"] = [[1, 2], [], None]
    written(path := tmp_path / "a.jsonl", columns, numeric={"n"}, decimal="comma")
    rows = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    assert {name: [row[name] for row in rows] for name in columns} == columns | {
        "n": [1.5, "007", None],
        "f": [0.5, None, None],
    }


def test_excel_holds_each_value_in_its_own_type(tmp_path):
    columns = {
        "text": ["=1+1", " <b>&amp; é\n", "\x01_x0041_"],
        "n": ["1.50", "007", "1234567890123456789"],
        "f": [0.1, None, -2e-7],
        "b": [True, False, None],
        "day": [datetime.date(2024, 2, 29), datetime.date(1850, 1, 1), None],
        "at": [datetime.datetime(2024, 1, 5, 13, 30), None, None],
    }
    written(path := tmp_path / "a.xlsx", columns, numeric={"n"}, n_rows=3)
    names, *rows = (
        CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()
    )
    found = {
        name: [row[at] if row[at] != "" else None for row in rows] for at, name in enumerate(names)
    }
    columns["n"][0], columns["day"][1] = 1.5, "1850-01-01"
    assert found == columns


def test_a_file_that_another_program_holds_is_named(tmp_path, monkeypatch):
    written(path := tmp_path / "a.csv", {"a": [1]})

    def refuse(*_):
        raise PermissionError(13, "Access is denied")

    monkeypatch.setattr(Path, "replace", refuse)
    with pytest.raises(InputError, match="Close it in Excel"):
        written(path, {"a": [2]})
    assert path.read_text() == "a\n1\n"


@pytest.fixture
def weights(table):
    def weights(factor=1.0, unit="", means=(10, 22), seed=0):
        rng = np.random.default_rng(seed)
        values = factor * rng.normal(np.resize(means, 40))
        return table(
            "weight,age\n" + "".join(f"{v:.1f}{unit},{rng.random():.2f}\n" for v in values)
        )

    return weights


def checked(old, new):
    check = NewRowCheck(old, list(old.roles), old.roles)
    return check.add(new), " ".join(check.notes())


@pytest.mark.parametrize("factor", [2.2, 1 / 2.2, 1000])
def test_rows_in_another_unit_are_all_doubtful(weights, factor):
    doubtful, notes = checked(weights(), weights(factor, seed=1))
    assert doubtful.all()
    assert "unit of: weight (mean" in notes


@pytest.mark.parametrize("means", [(10, 22), (10,), (22,)])
def test_rows_of_known_kinds_raise_no_doubt(weights, means):
    doubtful, notes = checked(weights(), weights(means=means, seed=1))
    assert (doubtful.any(), notes) == (False, "")


def test_a_written_unit_must_be_the_projects(weights):
    with pytest.raises(InputError, match=r"in lb .* but in kg"):
        checked(weights(unit=" kg"), weights(2.2, " lb"))
