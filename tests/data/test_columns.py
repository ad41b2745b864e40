"""Roles, and the features that follow from them."""

from datetime import datetime, timedelta

import numpy as np
import pytest

from iserca.data.label_column import label_changes
from iserca.edits import Role, Setup
from iserca.errors import InputError
from iserca.features.matrix import blocks, build_features
from iserca.study.demos import DEMOS, load_demo

N = 40
RNG = np.random.default_rng(0)
MEASURES = {"width": RNG.normal(size=N).round(2), "depth": RNG.normal(size=N).round(2)}
SHUFFLED = RNG.permutation(N)
WORDS = [f"the {('cat purrs', 'car honks')[row % 2]} number {row}" for row in range(N)]


@pytest.fixture
def columns(table):
    def columns(named, header=True, **options):
        rows = [list(named)] * header + list(zip(*named.values(), strict=True))
        return table("".join(",".join(map(str, row)) + "\n" for row in rows), **options)

    return columns


def features(dataset, **roles):
    return build_features(dataset, Setup(dataset.roles | roles))


@pytest.mark.parametrize(
    ("name", "cells", "role"),
    [
        ("", range(N), "id"),
        ("Unnamed: 0", SHUFFLED * 3, "id"),
        ("n", SHUFFLED + 1, "id"),
        ("customerID", SHUFFLED * 17 % 23, "id"),
        ("Order Number", SHUFFLED * 17 + 1000, "id"),
        ("name", [f"item{row}" for row in SHUFFLED], "id"),
        ("batch", [f"{row % 5:03}" for row in SHUFFLED], "ignore"),
        ("zip", 90210 + SHUFFLED % 7, "ignore"),
        ("seen", [f"2024-01-{row % 28 + 1:02}" for row in SHUFFLED], "ignore"),
        ("seen", [f"{row % 28 + 1}.3.2024" for row in SHUFFLED], "ignore"),
        ("seen", [f"{row % 28 + 1} March 2024" for row in SHUFFLED], "ignore"),
        ("seen_at", 1_700_000_000 + SHUFFLED * 999, "ignore"),
        ("seen", 20240101 + SHUFFLED % 28, "ignore"),
        ("order_date", 45000 + SHUFFLED * 3, "ignore"),
        ("year", 2007 + SHUFFLED % 3, "ignore"),
        ("customerid", SHUFFLED * 17 + 1000, "id"),
        ("Kundennummer", SHUFFLED * 17 + 1000, "id"),
        ("Participant", SHUFFLED % 13 + 100, "id"),
        ("...1", np.sort(SHUFFLED**2), "id"),
        ("id", 1 + SHUFFLED / 10, "id"),
        ("x", np.sort(SHUFFLED**2), "feature"),
        ("covid", SHUFFLED % 3, "feature"),
        ("lifetime", 45000 + SHUFFLED * 3, "feature"),
        ("Wine", np.sort(SHUFFLED % 3 + 1), "truth"),
        ("children", SHUFFLED % 3, "feature"),
        ("model", [f"Mark {row}" for row in SHUFFLED], "id"),
        ("lipid", SHUFFLED * 17 + 100, "feature"),
        ("fold", SHUFFLED % 5, "ignore"),
        ("Jahr", 2007 + SHUFFLED % 3, "ignore"),
        ("orderdate", 45000 + SHUFFLED * 3, "ignore"),
        ("Start time", 45000 + SHUFFLED / 7, "ignore"),
        ("time", SHUFFLED / 7, "feature"),
        ("y_true", SHUFFLED % 3, "truth"),
        ("label_encoded", SHUFFLED % 3, "truth"),
        ("island", ["Dream", "Biscoe"] * (N // 2), "ignore"),
        ("Class", SHUFFLED % 3, "truth"),
        ("true_label", SHUFFLED % 3, "truth"),
        ("label", ["cat", "", "", "dog"] * (N // 4), "labels"),
        ("y", SHUFFLED % 4 - 1, "labels"),
        ("y", MEASURES["width"], "feature"),
        ("Area", SHUFFLED * 1234 + 50_000, "feature"),
        ("number of rooms", SHUFFLED % 5, "feature"),
        ("mass index", SHUFFLED % 9 + 20, "feature"),
        ("Full Name", WORDS, "ignore"),
    ],
)
def test_a_column_gets_its_role(columns, name, cells, role):
    dataset = columns({name: cells} | MEASURES)
    assert [column.role for column in dataset.columns] == [role, "feature", "feature"]


@pytest.mark.parametrize(
    "form",
    [
        *("%a %b %d %H:%M:%S %Y", "%d. März %Y", "%d de enero de %Y", "%B %dth %Y at %I:%M %p"),
        *("%d. %m. %Y", "%d%b%Y", "%Y-%m-%d %H:%M CET", "%Y%m%dT%H%M%S", "%Y%m%d%H%M%S", "%Y%m"),
        *("%m.%Y", "%m/%Y", "%Y-W%W", "%d-%b"),
    ],
)
def test_a_date_is_not_learned_from_in_any_spelling(columns, form):
    days = [datetime(2021, 1, 1) + timedelta(hours=int(row) * 701) for row in SHUFFLED]
    dataset = columns({"seen": [day.strftime(form) for day in days]} | MEASURES)
    assert dataset.roles["seen"] == "ignore"


def test_titles_with_a_year_are_no_dates(columns):
    titles = [f"The film number {row} ({1950 + row})" for row in SHUFFLED]
    assert columns({"title": titles} | MEASURES).roles["title"] == "text"


def test_a_copy_of_the_truth_is_no_feature_but_a_trait_of_one_class_is(columns):
    kinds = SHUFFLED % 3
    copies = {"coded": kinds * 10, "species_cat": (kinds == 0) * 1}
    named = {"species": np.array(["cat", "dog", "hen"])[kinds], "feathers": (kinds == 2) * 1}
    dataset = columns(named | copies | {"legs": SHUFFLED // 14} | MEASURES)
    assert [name for name, role in dataset.roles.items() if role == "ignore"] == list(copies)
    assert "coded, species_cat" in dataset.notes[0]


def test_without_a_header_the_id_and_the_class_are_found_by_their_values(columns):
    ids = np.sort(RNG.integers(1_000_000, 1_400_000, N))
    dataset = columns({"id": ids, **MEASURES, "class": SHUFFLED % 2 * 2 + 2}, header=False)
    assert list(dataset.roles.values()) == ["id", "feature", "feature", "truth"]


def test_the_names_that_r_makes_up_are_no_header(columns):
    cells = [RNG.integers(1_000_000, 1_400_000, N), *MEASURES.values(), SHUFFLED % 2 * 2 + 2]
    dataset = columns({f"V{at + 1}": column for at, column in enumerate(cells)})
    assert list(dataset.roles.values()) == ["id", "feature", "feature", "truth"]


def test_codes_after_fine_measurements_are_left_out(columns):
    assert columns(MEASURES | {"Sorte": SHUFFLED % 3 + 1}).roles["Sorte"] == "ignore"


def test_choosing_another_truth_keeps_the_guessed_one_out_of_the_features(columns):
    dataset = columns({"class": SHUFFLED % 3, **MEASURES, "grade": SHUFFLED % 4}, truth="Grade")
    assert list(dataset.roles.values()) == ["ignore", "feature", "feature", "truth"]


def test_categories_are_features_where_they_are_most_of_the_table(columns):
    named = {name: [f"{name}{value % 3}" for value in RNG.permutation(N)] for name in "abcd"}
    dataset = columns({"width": MEASURES["width"], **named})
    assert list(dataset.roles.values()) == ["feature"] * 5
    found = features(dataset)
    assert "a = a0" in found.names
    for source in set(found.sources):
        own = found.X[:, np.array(found.sources) == source]
        assert own.var(axis=0).sum() == pytest.approx(1, rel=1e-4)


def test_each_kind_weighs_as_one_block(columns):
    dataset = columns(
        {"side": ["l", "m", "r", "r"] * (N // 4), "big": SHUFFLED * 1e4, **MEASURES, "text": WORDS}
    )
    others = dict.fromkeys(["side", "big", *MEASURES], Role.FEATURE)
    found = features(dataset, **others)
    grouped = blocks(dataset, dataset.roles | others)
    assert list(grouped) == ["categories", "numbers", "texts"]
    for names in grouped.values():
        own = found.X[:, np.isin(found.sources, names)]
        assert own.var(axis=0).sum() == pytest.approx(1, rel=1e-4)
    np.testing.assert_allclose(found.of(dataset), found.X, atol=1e-5)


def test_missing_and_infinite_cells_become_the_mean(columns):
    found = features(columns({"x": [1.5, "", "-inf", 4.5], "none": [""] * 4, "same": [2.5] * 4}))
    assert found.names == ("x", "same")
    assert (found.X / found.factor + found.offset).tolist() == [[v, 2.5] for v in (1.5, 3, 3, 4.5)]


@pytest.mark.parametrize(("offset", "unit"), [(1e13, 1.0), (0, 1e200), (0, 1e-200)])
def test_extreme_columns_keep_their_differences(columns, offset, unit):
    found = features(columns({"x": offset + unit * MEASURES["width"], "depth": MEASURES["depth"]}))
    assert np.corrcoef(found.X[:, 0], MEASURES["width"])[0, 1] > 0.99999


def test_pixel_columns_keep_one_scale_and_show_as_pictures(columns):
    pixels = RNG.integers(0, 256, (N, 64)) * (np.arange(64) > 0)
    named = {"label": SHUFFLED % 10} | {f"pixel{at}": pixels[:, at] for at in range(64)}
    for dataset in (columns(named), columns(named, header=False)):
        found = features(dataset)
        assert (found.scale, found.image_shape) == ("common", (8, 8))
        assert (pixels == found.X).all()
        assert (dataset.pictures([3])[0] == pixels[3].reshape(8, 8)).all()


def test_many_unlike_measurements_are_standardized(columns):
    named = {f"v{at}": RNG.normal(size=N) * 2.0 ** (at % 9) for at in range(64)}
    assert features(columns(named)).scale == "columns"


def test_one_wide_column_among_many_narrow_ones_does_not_drown_them(columns):
    named = {f"q{at}": RNG.integers(0, 4, N) for at in range(63)} | {"q63": SHUFFLED * 2}
    assert features(columns(named)).scale == "columns"


def test_kept_features_apply_to_new_rows_too(columns):
    dataset = columns(MEASURES)
    kept = features(dataset).only(["depth", "gone"])
    assert kept.names == ("depth",)
    np.testing.assert_allclose(kept.of(dataset)[:, 0], MEASURES["depth"], rtol=1e-6)


def test_nothing_to_learn_from_is_said(columns):
    with pytest.raises(InputError, match="no column to learn from"):
        features(columns(MEASURES), width=Role.IGNORE, depth=Role.IGNORE)


def test_partial_labels_keep_their_rows_and_minus_one_is_no_group(columns):
    dataset = columns({"x": [1.5, 2, 7, 4, 9], "label": [2, -1, 0, -1, 2]})
    edits = label_changes(dataset, {}, dataset.roles)
    assert [(edit.name, edit.rows.tolist()) for edit in edits] == [("2", [0, 4]), ("0", [2])]


@pytest.mark.parametrize("name", DEMOS)
def test_a_demo_has_features_and_one_truth(name):
    dataset = load_demo(name)
    assert list(dataset.roles.values()).count("truth") == 1
    assert dataset.has_pictures == (name in ("digits", "faces"))
    widths = {"wine": 13, "iris": 4, "digits": 64, "faces": 256}
    if name in widths:
        assert features(dataset).X.shape[1] == widths[name]
    else:
        assert list(blocks(dataset, dataset.roles)) == ["texts"]
