"""What people take with them. Each `export_*` is a slow job, and writes its file whole or not.

Each gives notes on what the format did to the cells.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iserca.annotations.fold import REMOVED
from iserca.arrays import Floats, Ints
from iserca.data.project import Project
from iserca.edits import Role, Setup
from iserca.errors import InputError
from iserca.exchange.labels import PREFIX, RowLabels
from iserca.exchange.links_file import link_columns
from iserca.exchange.statements import Statements
from iserca.io.writers import Table, check_suffix, write_table
from iserca.metric.linear_map import LinearMap
from iserca.progress import Progress, silent
from iserca.table.cells import as_text, common_type, converted, is_text
from iserca.table.columns import Kind, id_column
from iserca.table.dataset import Dataset
from iserca.table.limits import batch_rows

_CELLS_PROBED = 1000


def own_columns(dataset: Dataset) -> list[str]:
    """The columns that the user's file has."""
    return list(dataset.roles)[: -1 if dataset.embeddings_beside else None]


def added_names(own: Sequence[str], added: Sequence[str]) -> list[str]:
    """The names of a table's columns and of ours, which never take the place of the user's."""
    taken, prefix = {name.lower() for name in own}, ""
    while any(prefix + name in taken for name in added):
        prefix += PREFIX
    return [*own, *(prefix + name for name in added)]


def numeric_columns(dataset: Dataset) -> set[str]:
    """Codes such as 007 are not among them: 280 must then stay text too."""

    def is_padded(name: str) -> bool:
        first = as_text(dataset.values(name, 0, _CELLS_PROBED))
        return bool(pc.any(pc.match_substring_regex(first, r"^0\d")).as_py())

    numbers = [column for column in dataset.columns if column.kind == Kind.NUMBER]
    return {c.name for c in numbers if c.role == Role.FEATURE or not is_padded(c.name)}


def write_labels(
    dataset: Dataset,
    out: Path | str,
    labels: RowLabels,
    progress: Progress = silent,
    protect: Sequence[Path | str] = (),
    more: Mapping[str, pa.Array] | None = None,
) -> list[str]:
    """The project's rows in order, with their labels and `more` columns. Gives notes."""
    added = labels.columns() | dict(more or {})
    return write_rows(dataset, out, labels.rows, added, progress, protect)


def write_rows(
    dataset: Dataset,
    out: Path | str,
    rows: Ints,
    added: Mapping[str, pa.Array],
    progress: Progress = silent,
    protect: Sequence[Path | str] = (),
) -> list[str]:
    """Some rows as the user wrote them, then `added`, which has a cell for each dataset row."""
    if not len(rows):
        raise InputError("There is no row to write: all were removed from the project.")
    own = own_columns(dataset)
    kinds = {}
    if check_suffix(out) == ".parquet":  # it needs one type a column, from the first row on
        kinds = {name: _column_type(dataset, name) for name in own}

    numeric = numeric_columns(dataset)
    # Added rows may have another decimal mark, and a spreadsheet needs their values.
    is_mixed = check_suffix(out) == ".xlsx" and len(dataset.sources) > 1
    parsed = {name: dataset.numbers(name) for name in numeric} if is_mixed else {}
    is_in_order, whole = (np.diff(rows) > 0).all(), cache(dataset.values)

    def cells_at(name: str, some: Ints) -> pa.Array:
        if is_in_order:  # then a few rows at a time are enough in memory
            return dataset.values(name, int(some[0]), int(some[-1]) + 1).take(some - some[0])
        return whole(name).take(some)

    def batches() -> Iterator[list[pa.Array]]:
        width = sum(column.width for column in dataset.columns)
        step = batch_rows(width) // (10 if check_suffix(out) == ".xlsx" else 1)
        for start in range(0, len(rows), step):
            progress(f"Writing {Path(out).name}", start / len(rows))
            some = rows[start : start + step]
            cells = {name: cells_at(name, some) for name in own}
            cells |= {name: converted(cells[name], kind) for name, kind in kinds.items()}
            cells |= {name: _respelled(cells[name], each[some]) for name, each in parsed.items()}
            yield [*cells.values(), *(column.take(some) for column in added.values())]

    names = added_names(own, list(added))
    decimal = None if is_mixed else dataset.decimal
    table = Table(names, batches(), len(rows), numeric, decimal, dataset.separator)
    return write_table(out, table, [*dataset.sources, *protect])


def _respelled(cells: pa.Array, values: Floats) -> pa.Array:
    """Numbers that hold a mark, with a plain decimal point. Other cells stay as they are."""
    if not is_text(cells.type):
        return cells
    plain = as_text(pa.array(values, mask=np.isnan(values))).cast(cells.type)
    return pc.coalesce(pc.if_else(pc.match_substring_regex(cells, "[.,]"), plain, cells), cells)


def _column_type(dataset: Dataset, name: str) -> pa.DataType:
    if is_text(dataset.values(name, 0, 1).type):  # which holds anything that follows
        return pa.string()
    return common_type({piece.type for piece in dataset.pieces(name)})


def export_labels(
    project_path: Path, out: Path, labels: RowLabels, progress: Progress = silent
) -> list[str]:
    with Project.open(project_path, read_only=True) as project:
        dataset = project.first_rows(len(labels.keys))
        return write_labels(dataset, out, labels, progress, [project.path])


def export_table(
    project_path: Path, out: Path, build: Callable[[Project], Table], progress: Progress = silent
) -> list[str]:
    """`build` is a `partial` of one of the functions below."""
    progress(f"Writing {out.name}", None)
    with Project.open(project_path, read_only=True) as project:
        return write_table(out, build(project), [project.path, *project.dataset.sources])


def links(statements: Statements, project: Project) -> Table:
    """Links, groups and confirmed rows, as `--links` and Import read them."""
    name = id_column(project.setup.roles)
    columns = link_columns(statements, project.dataset.values(name) if name else None)
    return Table(list(columns), [list(columns.values())], len(columns["a"]))


def coordinates(setup: Setup, learned: LinearMap, project: Project) -> Table:
    """Each row's place in the learned space."""
    X = project.features(setup).only(setup.kept).X
    rows = np.flatnonzero(project.history().annotations.group_of != REMOVED)
    keys = {"row": pa.array(np.arange(len(X)))}
    if name := id_column(setup.roles):
        keys["row (2)" if name == "row" else name] = project.dataset.values(name)
    batches = (
        [*(key.take(some) for key in keys.values()), *map(pa.array, learned.apply(X[some]).T)]
        for some in np.array_split(rows, len(rows) // batch_rows(X.shape[1]) + 1)
    )
    return Table([*keys, *_axis_names(learned)], batches, len(rows))


def linear_map(setup: Setup, learned: LinearMap, project: Project) -> Table:
    """In the columns' own units: an axis is the sum of (value - center) * weight over features."""
    features = project.features(setup).only(setup.kept)
    factor = features.factor
    shift = np.divide(learned.mean, factor, out=np.zeros(len(factor)), where=factor > 0)
    columns = (
        features.names,
        features.sources,
        features.offset + shift,
        *learned.components * factor,
    )
    names = ["feature", "column", "center", *_axis_names(learned)]
    return Table(names, [list(map(pa.array, columns))], len(factor))


def ranking(names: Sequence[str], scores: Floats, project: Project) -> Table:
    """The features by their scores, highest first."""
    order = np.argsort(-scores, kind="stable")
    columns = [np.arange(1, len(order) + 1), [names[at] for at in order], scores[order]]
    return Table(["rank", "feature", "score"], [list(map(pa.array, columns))])


def _axis_names(learned: LinearMap) -> list[str]:
    return [f"axis {number + 1}" for number in range(len(learned.components))]
