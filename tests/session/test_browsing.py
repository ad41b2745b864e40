import re

import numpy as np
import pytest

from iserca.browsing.cells import Cells
from iserca.browsing.labels import ShownLabels
from iserca.browsing.listing import LABEL, Filter, Listing, Order
from iserca.browsing.names import matching
from iserca.browsing.profile import Profiles
from iserca.browsing.queues import Page, Queue
from iserca.data.opening import import_dataset
from iserca.data.project import Project
from iserca.edits import Batch, Confirm, RemoveRows, SetAside, Source, Stamp
from iserca.errors import InputError
from iserca.io.reading import read
from iserca.saved import Saved
from iserca.session import group_edits

WORDS = ["pin", "Spinning", "PIN.", "card", "café", "cafés", "c++", "(card)", "top-up", "a<b"]
N_ROWS = 200


@pytest.fixture
def customers(tmp_path):
    rng = np.random.default_rng(0)
    rows = [
        {
            "months here": "" if at % 17 == 0 else int(rng.integers(50) + 1200 * (at % 2)),
            "plan": str(rng.choice(["Basic", "plus and more"], p=[0.8, 0.2] if at % 2 else None)),
            "note": " ".join(rng.choice(WORDS, 5)),
        }
        for at in range(N_ROWS)
    ]
    lines = [",".join(rows[0]), *(",".join(map(str, row.values())) for row in rows)]
    (path := tmp_path / "customers.csv").write_text("\n".join(lines), "utf-8")
    saved = Saved(Project.open(import_dataset(read(path)).path))
    saved.session.apply(Batch((Confirm([2, 4], "new"), Confirm([1, 3], "Loyal"))))
    saved.grouping()
    yield saved, rows
    saved.session.close()


def listed(saved, **wanted):
    return Listing.of(Filter(**wanted), Cells(saved.session), ["note"], Page(10))


def has_word(text, word):
    return re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text, re.IGNORECASE)


@pytest.mark.parametrize(
    ("query", "holds"),
    [
        ("pin", lambda row: has_word(row["note"], "pin")),
        ("CAFÉ c++", lambda row: has_word(row["note"], "café") and has_word(row["note"], "c++")),
        ('"card pin"', lambda row: has_word(row["note"], "card pin")),
        ("a<b", lambda row: "a<b" in row["note"]),
        ("spinn", lambda row: "Spinning" in row["note"]),
        ("months here > 1,220", lambda row: (row["months here"] or 0) > 1220),
        ("Months_Here<=20,5", lambda row: row["months here"] != "" and row["months here"] <= 20),
        ("months here =", lambda row: row["months here"] == ""),
        ("plan = basic and pin", lambda r: r["plan"] == "Basic" and has_word(r["note"], "pin")),
        ('plan != "plus and more"', lambda row: row["plan"] == "Basic"),
    ],
)
def test_a_search_finds_what_reading_every_row_finds(customers, query, holds):
    saved, rows = customers
    expected = [at for at, row in enumerate(rows) if holds(row)]
    assert 0 < len(expected) < N_ROWS
    assert listed(saved, query=query).rows.tolist() == expected


@pytest.mark.parametrize(
    ("query", "told"),
    [("tenure > 60", "months here"), ("months here > __import__('os')", "not one")],
)
def test_a_condition_that_makes_no_sense_says_why(customers, query, told):
    with pytest.raises(InputError, match=told):
        listed(customers[0], query=query)


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("column", ["months here", "note"])
def test_sorting_agrees_with_python_and_puts_empty_cells_last(customers, column, descending):
    saved, rows = customers
    cells = [row[column].lower() if column == "note" else row[column] for row in rows]
    expected = sorted((cell for cell in cells if cell != ""), reverse=descending)
    found = [cells[row] for row in listed(saved, order=Order(column, descending)).rows]
    assert found == expected + [""] * cells.count("")


def test_labels_sort_by_name_in_any_case(customers):
    listing = listed(customers[0], order=Order(LABEL, is_column=False))
    names = [listing.labels.label(row) for row in listing.rows]
    assert names == sorted(names, key=str.casefold)


def test_decisions_show_before_the_learner_has_seen_them(customers):
    saved, _ = customers
    session, labels = saved.session, ShownLabels(saved.session)
    first, second = (int(labels.keys[row]) for row in (2, 1))
    ruled_out = int(labels.keys[12])
    denial = group_edits.exclude(session, np.array([12]), ruled_out)
    session.apply(Batch((SetAside([10]), RemoveRows([11]), denial, Confirm([13], "third"))))
    labels.follow_edits()
    assert [labels.label(10), labels.label(13)] == ["", "third"]
    assert ruled_out not in (labels.keys[12], labels.suggested[12])
    assert 11 not in listed(saved).rows
    assert listed(saved, scope=Queue.ASIDE).rows.tolist() == [10]
    session.apply(group_edits.merge(session, [first, second]))
    labels.follow_edits()
    assert second not in labels.keys


def test_pages_to_review_take_each_row_once_and_confirm_what_they_show(customers):
    saved, shown = customers[0], {}
    while len((page := listed(saved, scope=Queue.REVIEW)).rows):
        assert len(page.rows) <= 10
        assert not shown.keys() & set(page.rows.tolist())
        shown |= {row: page.labels.keys[row] for row in page.rows.tolist()}
        saved.session.apply(page.verdict(page.rows, page.rows[:0]))
        saved.grouping()
    assert len(shown) == N_ROWS - 4
    assert shown == {row: saved.grouping().labels[row] for row in shown}


def test_a_profile_gives_means_and_shares_beside_the_others(customers):
    saved, rows = customers
    odd = np.arange(N_ROWS) % 2 == 1
    months, plan = Profiles(saved.session.dataset, ["plan", "months here"]).of(odd, ~odd)
    for half, mean, share in ((1, months.inside, plan.inside), (0, months.outside, plan.outside)):
        known = [row["months here"] for row in rows[half::2] if row["months here"] != ""]
        assert mean == pytest.approx(np.mean(known))
        assert share == pytest.approx(np.mean([row["plan"] == "Basic" for row in rows[half::2]]))
    assert plan.name == "plan: Basic"


def test_names_match_by_any_part_with_the_closest_first():
    names = dict(enumerate(["stop payment", "card_top_up", "Top", "arrival"]))
    assert matching("top", names) == [2, 1, 0]
    assert matching("up card", names) == [1]
    assert matching("arival", names) == [3]
    assert matching("refund", names) == []


def test_an_objection_shows_even_if_its_group_has_no_name_and_no_row(customers):
    session = customers[0].session
    session.apply(Confirm([2], group=session.new_id(), stamp=Stamp("ana", source=Source.IMPORT)))
    assert ShownLabels(session).objectors(2) == "ana: another group"
