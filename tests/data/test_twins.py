import numpy as np
import pyarrow as pa
from pyarrow import parquet

from iserca.io.reading import read
from iserca.table.twins import Twins


def test_twins_are_those_of_a_naive_search_in_any_chunks(table):
    rng = np.random.default_rng(0)
    own, other = (
        [f"{rng.integers(9) / 4},{rng.choice(['red', 'blue', ''])}" for _ in range(n)]
        for n in (60, 90)
    )
    left, expected = list(own), []
    for line in other:
        expected.append(left.index(line) if line in left else -1)
        if line in left:
            left[expected[-1]] = None
    twins = Twins(table("\n".join(["x,color", *own])), ["x", "color"])
    chunks = (table("\n".join(["x,color", *part])) for part in (other[:40], other[40:]))
    assert np.concatenate([twins.find(chunk) for chunk in chunks]).tolist() == expected


def test_another_format_or_spelling_has_the_same_cells(table, tmp_path):
    cells = {"x": pa.array([0.1, 2.5, None], pa.float32()), "ripe": [True, False, True]}
    parquet.write_table(pa.table(cells | {"y": [1 / 3, 0.0, 7.0]}), tmp_path / "own.parquet")
    other = table("y;ripe;x\n7;TRUE;\n-0;FALSE;2,5\n0,333333333333333;TRUE;0,1\n0,3333;TRUE;0,1\n")
    twins = Twins(read(tmp_path / "own.parquet"), ["x", "ripe", "y"])
    assert twins.find(other).tolist() == [2, 1, 0, -1]


def test_pictures_are_told_by_what_they_show(photos):
    found = Twins(read(photos / "light"), ["file"]).find(read(photos / "dark"))
    assert found.tolist() == [-1] * 6
    assert Twins(read(photos / "light"), ["file"]).find(read(photos / "light")).tolist() == [
        *range(6)
    ]
