"""The table of links. A line without `b` speaks of the row `a` and a `group` instead."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iserca.annotations.answers import Pair, ordered
from iserca.arrays import Ints
from iserca.edits import Link, Role
from iserca.errors import InputError, NoRowsError, listing
from iserca.exchange.matching import ABSENT, cells_of, fault, rows_by_id, rows_by_number
from iserca.exchange.statements import CLAIM, NONE, Statements, Verdict
from iserca.io.reading import read
from iserca.table.cells import as_text, meaningful
from iserca.table.columns import id_column
from iserca.table.dataset import Dataset

_WORDS = ["seen", "no", "yes", "set aside"]  # for each Verdict
_ANSWERS = {
    Verdict.SEEN: _WORDS[Verdict.SEEN],
    Verdict.EXCLUDED: "no|n|false|f|0|-1|diff(erent)?|cannot(.?link)?|nein|falsch|non|faux|falso",
    Verdict.CONFIRMED: "yes|y|true|t|1|same|match|must(.?link)?|ja|wahr|oui|vrai|s[ií]|verdadero",
    Verdict.SET_ASIDE: _WORDS[Verdict.SET_ASIDE],
}
# Other names for a, b and same. None may turn the meaning of yes around, as "differ" would.
_ENDS = [("a", "b"), ("i", "j"), ("left", "right"), ("first", "second"), ("source", "target")]
_ENDS += [
    (f"{stem}{a}", f"{stem}{b}") for stem in ("row", "item", "column") for a, b in ("ab", "12")
]
_ID_ENDS = [("aid", "bid"), ("ida", "idb"), ("id1", "id2")]
_ANSWER_NAMES = [
    (name,) for name in ("same", "issame", "match", "link", "answer", "type", "column3")
]


def link_columns(statements: Statements, ids: pa.Array | None) -> dict[str, pa.Array]:
    """The table to write, with each row's id if there are `ids`."""
    links = [(link.a, link.b, NONE, _WORDS[1 + link.same]) for link in statements.links]
    claims = statements.claims.tolist()
    lines = links + [(row, NONE, group, _WORDS[verdict]) for verdict, group, _, row in claims]
    empty = np.setdiff1d(np.arange(len(statements.names)), statements.claims["group"])
    lines += [(NONE, NONE, group, "") for group in empty.tolist()]
    numbers = np.array([line[:3] for line in lines], np.int64).reshape(-1, 3).T
    a, b, groups = (pa.array(each, mask=each == NONE) for each in numbers)
    columns = {"a": a, "b": b, "same": pa.array([line[3] for line in lines], pa.string())}
    if len(lines) > len(links):
        columns["group"] = pa.array(statements.names, pa.string()).take(groups)
    return columns if ids is None else columns | {"a_id": ids.take(a), "b_id": ids.take(b)}


def read_links(path: Path | str, dataset: Dataset, roles: dict[str, Role]) -> Statements:
    """For a caller with nobody to show unmatched lines to: the first is an error."""
    try:
        found = links_in(read(path), dataset, roles)
    except NoRowsError:
        return Statements()
    if found.unmatched:
        more = f" ({len(found.unmatched) - 1:,} more do not fit.)" * (len(found.unmatched) > 1)
        raise InputError(f"{Path(path).name}: {found.unmatched[0]}{more}")
    return found


def holds_links(table: Dataset) -> bool:
    has_ends = _named(table, _ENDS + _ID_ENDS) and _named(table, _ANSWER_NAMES)
    return bool(has_ends or cells_of(table, "same"))


def links_in(table: Dataset, dataset: Dataset, roles: dict[str, Role]) -> Statements:
    same, column = _named(table, _ANSWER_NAMES), id_column(roles)
    plain, ids = _named(table, _ENDS), _named(table, _ID_ENDS) if column else None
    ends = plain or ids
    if ends is None or same is None:
        found = listing(list(table.roles))
        raise InputError(f"{table.name} needs the columns a, b and same, but has: {found}.")
    rows, way = _link_rows(plain, ids, dataset, column)
    ends = pc.coalesce(ids, ends) if ids else ends
    groups = as_text(table.values("group")) if "group" in table.roles else pa.nulls(table.n_rows)
    parts = ends[: table.n_rows], ends[table.n_rows :], same, groups
    lines = zip(*([cell or "" for cell in part.to_pylist()] for part in parts), strict=True)
    links: dict[Pair, Link] = {}
    names: dict[str, int] = {}
    claims: dict[object, tuple[int, ...]] = {}  # as with links, a later line replaces an earlier
    unmatched = []
    for (first, second), (a, b, answer, name) in zip(rows.reshape(2, -1).T, lines, strict=True):
        word = answer.lower().removesuffix(".0")
        verdict = next((each for each in Verdict if re.fullmatch(_ANSWERS[each], word)), None)
        group = names.setdefault(name, len(names)) if name.strip() and not b else NONE
        is_claim = not b and (group != NONE or verdict == Verdict.SET_ASIDE)
        if is_claim and not a:
            continue  # a group without rows
        if first < 0 or (second < 0 and not is_claim):
            cause = fault(repr(a), first, way) if first < 0 else fault(repr(b), second, way)
        elif first == second:
            cause = "it joins a row to itself"
        elif is_claim and verdict is not None:
            about = first if verdict >= Verdict.CONFIRMED else (first, group)
            claims[about] = verdict, NONE if verdict == Verdict.SET_ASIDE else group, NONE, first
            continue
        elif verdict in (Verdict.CONFIRMED, Verdict.EXCLUDED):
            link = Link(int(first), int(second), verdict == Verdict.CONFIRMED)
            links[ordered(first, second)] = link
            continue
        else:
            cause = f"{answer!r} is neither yes nor no"
        unmatched.append(f"The link ({a}, {b or name}): {cause}.")
    notes = [f"Each of a and b is read as {way}."] if Role.ID in roles.values() else []
    return Statements(
        np.array([*claims.values()], CLAIM), [*names], (), [*links.values()], {}, unmatched, notes
    )


def _named(table: Dataset, choices: Sequence[Sequence[str]]) -> pa.Array | None:
    """The cells of the first choice of columns that the table has, one column after another."""
    names = {re.sub(r"[\W_]", "", name.lower()): name for name in table.roles}
    for choice in choices:
        if names.keys() >= set(choice):
            return pa.concat_arrays([cells_of(table, names[key]) for key in choice])
    return None


def _link_rows(
    plain: pa.Array | None, ids: pa.Array | None, dataset: Dataset, column: str | None
) -> tuple[Ints, str]:
    """The rows that the ends of links stand for, and in what way.

    Plain ends are row numbers, unless ids explain more of them. Where both are given, as in our
    own export, ids decide: they still hold when the rows are in another order.
    """
    numbered = rows_by_number(plain or ids, dataset.n_rows)
    if column:
        rows = rows_by_id(ids or plain, dataset, column)
        if ids and plain:  # the number tells apart the rows that share an id
            own = meaningful(dataset.values(column)).take(np.maximum(numbered, 0))
            agrees = pc.equal(own.fill_null(""), ids.fill_null(""))
            rows = np.where((rows < 0) & agrees.to_numpy(zero_copy_only=False), numbered, rows)
        if ids or (rows != ABSENT).sum() > (numbered >= 0).sum():
            return rows, f"a value of {column}"
    return numbered, f"a row number from 0 to {dataset.n_rows - 1}"
