"""Links, labels and projects that pass between people."""

import shutil
from functools import partial

import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from iserca.annotations.fold import ASIDE, FREE
from iserca.edits import (
    AddGroup,
    Batch,
    Confirm,
    Describe,
    Exclude,
    Link,
    RemoveRows,
    SetAside,
    Source,
)
from iserca.errors import InputError
from iserca.evaluation.agreement import cohen_kappa
from iserca.exchange import export
from iserca.exchange.comparison import compare, suggest_groups
from iserca.exchange.export import export_labels, export_table
from iserca.exchange.importing import read_statements
from iserca.exchange.labels import RowLabels
from iserca.exchange.links_file import read_links
from iserca.exchange.statements import Statements
from iserca.io.reading import read
from iserca.saved import Saved
from iserca.session.session import Session


@pytest.fixture
def person(opened, fruit):
    def person(name, *edits, path=fruit, **options):
        session = Session(opened(path, **options))
        session.author = name
        for edit in edits:
            session.apply(edit)
        return session

    return person


@pytest.fixture
def exported(tmp_path):
    def exported(session, suffix=".csv"):
        if suffix == ".iserca":
            return session.project.path
        saved, out = Saved(session.project), tmp_path / f"{session.author}{suffix}"
        labels = RowLabels.of(saved.grouping(), saved.session.annotations)
        export_labels(session.project.path, out, labels)
        return out

    return exported


def statements(session, path):
    return read_statements(path, session.dataset, session.setup.roles)


def take(session, path):
    theirs, mine = statements(session, path), session.annotations
    targets = suggest_groups(theirs, theirs.namesakes(mine), mine.group_of)
    found = compare(theirs, mine, targets, session.new_id(), session.author, "her")
    session.apply(found.edit, Source.IMPORT)
    return found


def decisions(session):
    names = {id: group.name for id, group in session.annotations.groups.items()} | {ASIDE: "aside"}
    return {row: names[id] for row, id in enumerate(session.annotations.group_of) if id in names}


def authors(session, *rows):
    positions, stamps = session.annotations.stamps(np.array(rows))
    return [stamps[at].author for at in positions]


def test_kappa_is_that_of_scikit_learn():
    rng = np.random.default_rng(0)
    first = rng.integers(-2, 5, 200)
    second = np.where(rng.random(200) < 0.6, first, rng.integers(7, size=200))
    assert cohen_kappa(first, second) == pytest.approx(cohen_kappa_score(first, second))
    assert np.isnan([cohen_kappa(first[:0], first[:0]), cohen_kappa(first * 0, first * 0)]).all()


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet", ".iserca"])
def test_an_import_keeps_both_statements_and_the_users_stands(person, exported, suffix):
    me = person("me", Confirm([0, 3], "Red Apple"), Confirm([1], "pear"), RemoveRows([9]))
    ana = person("ana", Confirm([0, 1, 6, 9], "red_apple"), Confirm([2], "plum"), SetAside([4]))
    found = take(me, exported(ana, suffix))
    assert decisions(me) == {
        **{0: "Red Apple", 3: "Red Apple", 6: "Red Apple"},
        **{1: "pear", 2: "plum", 4: "aside"},
    }
    assert authors(me, 0, 1, 6, 4) == ["me", "me", "ana", "ana"]
    assert np.flatnonzero(me.annotations.disputed).tolist() == [1]
    assert me.annotations.statements["ana"][1] == me.annotations.find("red apple")
    assert (sorted(found.rows[found.is_new]), [*found.rows[found.differs]]) == ([2, 4, 6], [1])
    assert "1 of the 2 rows" in found.agreement

    me.apply(Confirm([1], "pear"))
    take(me, exported(ana, suffix))
    assert not me.annotations.disputed.any()


def test_a_placeholder_is_no_name_and_shared_rows_suggest_a_group(person, write):
    me = person("me", Confirm([0, 3, 6], "apple"), Confirm([1]), Confirm([2, 5, 8], "plum"))
    labels = {0: "Apfel", 3: "Apfel", 6: "Apfel", 9: "Apfel", 4: "Group 2", 7: "Group 2", 2: "x"}
    labels |= {11: "x", 14: "x"}
    found = take(me, write("row,label\n" + "".join(f"{r},{n}\n" for r, n in labels.items())))
    group_of = me.annotations.group_of
    assert (decisions(me)[9], decisions(me)[4], decisions(me)[11]) == ("apple", None, "x")
    assert group_of[4] == group_of[7] != group_of[1]
    assert found.kappa == pytest.approx(cohen_kappa_score([0, 0, 0, 1], [0, 0, 0, 2]))


def test_my_own_labels_coming_back_are_no_agreement_and_no_dispute(person, exported):
    me, ana = person("me", Confirm([0, 3], "apple"), Confirm([1], "pear")), person("ana")
    take(ana, exported(me))
    ana.apply(Confirm([2], "plum"))
    me.apply(Confirm([3], "pear"))
    found = take(me, exported(ana))
    assert (found.n_echoed, found.rows.tolist()) == (3, [2])
    assert (decisions(me)[3], me.annotations.disputed.any()) == ("pear", False)


def test_a_namesake_cannot_replace_the_projects_labels(person, exported, write):
    me = person("admin", Confirm([0], "apple"), Confirm([1], "pear"))
    take(me, exported(person("admin", Confirm([0, 1], "apple"))))
    assert me.annotations.statements["admin"][1] == me.annotations.find("pear")
    assert np.flatnonzero(me.annotations.disputed).tolist() == [1]

    mine, hers = (write(f"x,label\n1.5,a\n2,{n}\n3,b\n4,\n", f"{n}.csv") for n in "ab")
    me = person("me", path=mine, labels="label")
    take(me, exported(person("ana", path=hers, labels="label"), ".iserca"))
    assert (decisions(me)[1], np.flatnonzero(me.annotations.disputed).tolist()) == ("a", [1])


def test_a_project_brings_links_exclusions_and_descriptions_to_resorted_rows(person, write):
    lines = [f"{row * 1.5},{row % 4}.25" for row in range(10)]
    hers, mine = (write("\n".join(["x,y", *lines[::way]]), f"{way}.csv") for way in (1, -1))
    edits = Confirm([0], "a", group=0), Describe(0, "round"), Exclude([1], "a"), Link(2, 3, True)
    me = person("me", Link(4, 5, True), path=mine)
    found = take(me, person("ana", *edits, Link(4, 5, False), path=hers).project.path)
    [group] = me.annotations.groups.values()
    assert (decisions(me), group.description, group.excluded.tolist()) == ({9: "a"}, "round", [8])
    assert me.annotations.pairs == {(4, 5): True, (6, 7): True}
    assert (found.n_new_links, found.n_differing_links) == (1, 1)


def test_ids_that_start_anew_put_no_label_on_other_rows(person, write):
    me = person("me", path=write("id,x\n1,1.5\n2,2.5\n3,3.5\n4,4.5\n", "may.csv"))
    june = statements(me, write("id,x,label\n1,7.5,a\n2,8.5,a\n3,1.5,b\n"))
    assert (june.claims["row"].tolist(), len(june.unmatched)) == ([0], 2)
    mended = statements(me, write("id,x,label\n1,1.5,a\n2,2.5,a\n3,3.6,b\n"))
    assert (mended.claims["row"].tolist(), len(mended.unmatched)) == ([0, 1, 2], 0)


def test_labels_are_matched_by_id_and_the_rest_is_listed(person, write):
    me = person("me", path=write("id,x\n007,1.5\n008,2\n009,3\n009,4\n010,5\n"))
    path = write("ID,kind\n8,cat\n7,dog\n9,cat\n11,cat\n10,cat\n10,dog\n12,\n", "theirs.csv")
    take(me, path)
    assert decisions(me) == {0: "dog", 1: "cat"}
    assert statements(me, path).unmatched == [
        "'9' names several rows.",
        "'11' is not a value of id.",
        "'10' has several labels.",
    ]
    with pytest.raises(InputError, match="To match rows"):
        statements(me, write("y,label\n1,a\n2,b\n", "other.csv"))


@pytest.mark.parametrize("seed", range(5))
def test_no_import_changes_or_invents_a_decision(person, exported, seed):
    rng = np.random.default_rng(seed)

    def work():
        rows, name = rng.choice(60, 4, replace=False), str(rng.choice(["ab", "AB", "c", "d"]))
        denial = Batch((AddGroup(name), Exclude(rows, name)))
        return [Confirm(rows, name), Confirm(rows), SetAside(rows), denial][rng.integers(4)]

    me, ana = (person(name, *(work() for _ in range(12))) for name in ("me", "ana"))
    before, hers = me.annotations.group_of.copy(), ana.annotations.group_of
    found = take(me, exported(ana, (".csv", ".iserca")[seed % 2]))
    after = me.annotations.group_of
    assert (after == before)[(before != FREE) | (hers == FREE)].all()
    assert set(np.flatnonzero(after != before)) == set(found.rows[found.is_new])
    assert set(np.flatnonzero(me.annotations.disputed)) == set(found.rows[found.differs])


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
def test_the_links_file_carries_everything_into_resorted_data(person, fruit, write, suffix):
    named = Confirm([0, 3], "=apple"), Exclude([1], "=apple"), AddGroup("NA", seen=[2, 5])
    ana = person("ana", *named, Confirm([4, 7]), AddGroup("fig"), SetAside([8]), Link(1, 59, False))
    out, build = (
        fruit.with_suffix(f".links{suffix}"),
        partial(export.links, Statements.of(ana.annotations)),
    )
    export_table(ana.project.path, out, build)
    header, *lines = fruit.read_text().splitlines()
    me = person("me", path=write("\n".join([header, *lines[::-1]])))
    links = read_links(out, me.dataset, me.setup.roles)
    me.apply(Batch(tuple(links.as_own(me.annotations))))
    assert decisions(me) == {59 - row: name for row, name in decisions(ana).items()}
    groups = {group.name: group for group in me.annotations.groups.values()}
    assert (set(groups), groups["=apple"].excluded.tolist()) == (
        {"=apple", "NA", "fig", None},
        [58],
    )
    assert np.flatnonzero(me.annotations.seen_in == groups["NA"].id).tolist() == [54, 57]
    assert me.annotations.pairs == {(0, 58): False}


def test_links_are_row_numbers_or_ids_and_faults_are_named(person, write, fruit):
    me = person("me")
    by_id = statements(me, write("A,B,Same\nF000,F003,Yes\nF001,F999,no\n"))
    assert by_id.links == [Link(0, 3, True)]
    assert by_id.unmatched == ["The link (F001, F999): 'F999' is not a value of id."]
    path = write("i,j,link\n0,1,no\n4,4,yes\n-1,2,yes\n3,60,no\n5,6,maybe\n7,,yes\n")
    assert statements(me, path).links == [Link(0, 1, False)]
    assert [line.split(":")[0][9:] for line in statements(me, path).unmatched] == [
        *("(4, 4)", "(-1, 2)", "(3, 60)", "(5, 6)", "(7, )")
    ]
    for faulty, message in ((path, "itself"), (fruit, "a, b and same")):
        with pytest.raises(InputError, match=message):
            read_links(faulty, me.dataset, me.setup.roles)


def test_a_links_file_may_hold_one_link_or_none(fruit, write):
    dataset = read(fruit)
    assert not read_links(write("a,b,same\n"), dataset, dataset.roles).links
    one = read_links(write("a,b,same\n0,1,1\n"), dataset, dataset.roles)
    assert one.links == [Link(0, 1, True)]


def test_links_are_row_numbers_unless_they_can_only_be_ids(table, write):
    dataset = table("id,x\n" + "".join(f"{row + 1},{row * 1.5}\n" for row in range(9)))
    for content, link, meaning in (
        ("a,b,same\n1,2,yes\n", Link(1, 2, True), "row number"),
        ("a,b,same\n1,9,yes\n", Link(0, 8, True), "value of id"),
        ("a_id,b_id,same\n1,2,yes\n", Link(0, 1, True), "value of id"),
    ):
        found = read_statements(write(content, "links.csv"), dataset, dataset.roles)
        assert (found.links, meaning in found.notes[0]) == ([link], True)


def test_a_tables_own_columns_are_not_taken_for_ours(person, exported, write):
    lines = (f"{row % 3},{row * 1.5},{'yn'[row % 2]},Spain\n" for row in range(9))
    path = write("source,target,type,origin\n" + "".join(lines))
    me = person("me", path=path)
    take(me, exported(person("ana", Confirm([4], "wire"), path=path)))
    assert decisions(me) == {4: "wire"}


@pytest.mark.parametrize("suffix", [".csv", ".iserca"])
def test_pictures_are_found_by_path_or_by_what_they_show(person, exported, photos, suffix):
    me = person("me", path=photos, subfolders="ignore")
    if suffix == ".iserca":
        photos = shutil.copytree(photos / "light", photos.with_name("hers"))
    ana = person(
        "ana", Confirm([7 if suffix == ".csv" else 1], "day"), path=photos, subfolders="ignore"
    )
    take(me, exported(ana, suffix))
    assert decisions(me) == {7: "day"}
