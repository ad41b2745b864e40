"""Search by meaning, look-alikes, near-duplicates, names and keywords."""

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import parquet

from iserca.edits import Role, Setup
from iserca.errors import InputError
from iserca.features import defaults, meaning
from iserca.features.keywords import GroupWords
from iserca.features.matrix import build_features
from iserca.io.reading import read


def features_of(dataset, download=False):
    setup = Setup(dataset.roles)
    return build_features(dataset, defaults.with_encoders(dataset, setup, download)[0])


def embedded(vectors, folder):
    parquet.write_table(pa.table({"embedding": list(vectors)}), folder / "vectors.parquet")
    return features_of(read(folder / "vectors.parquet"))


def test_search_finds_texts_that_lack_the_word_only_with_an_encoder(hub, german):
    counted = features_of(read(german))
    with pytest.raises(InputError, match="No text uses these words"):
        meaning.rank_by_meaning(counted, "Geld")
    assert meaning.rank_by_meaning(counted, "Kredit")[0][0] % 3 == 1
    rows, cosines = meaning.rank_by_meaning(features_of(read(german), True), "Geld")
    assert set(rows[:20] % 3) == {1}
    assert (np.diff(cosines) <= 0).all()


def test_a_name_is_average_in_the_columns_that_are_no_text(hub, german, table):
    lines = german.read_text("utf-8").splitlines()[1:]
    dataset = table(
        "text,cost\n" + "".join(f"{t},{n % 7}.5\n" for n, t in enumerate(lines)),
        roles=[("cost", Role.FEATURE)],
    )
    assert meaning.groups_named(features_of(dataset), ["Essen"])[0].like is None
    features = features_of(dataset, True)
    [group] = meaning.groups_named(features, ["Essen"])
    assert group.like[-1] == pytest.approx(features.X[:, -1].mean())
    assert (features.X[:, :-1] @ group.like[:-1]).reshape(20, 3).mean(axis=0).argmax() == 2


def test_similar_rows_are_in_the_order_of_standardized_distance(fruit):
    features = features_of(read(fruit))
    X = features.X / features.X.std(axis=0)
    naive = np.argsort(np.linalg.norm(X - X[7], axis=1))
    assert meaning.similar_rows(features, np.array([7]))[0].tolist() == naive.tolist()
    with pytest.raises(InputError, match="needs a column of texts"):
        meaning.rank_by_meaning(features, "pear")


@pytest.mark.parametrize("leaf", [2048, 40])
def test_planted_near_duplicates_are_found_largest_set_first(tmp_path, monkeypatch, leaf):
    monkeypatch.setattr(meaning, "_LEAF", leaf)
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(600, 48))
    vectors[[300, 400]], vectors[500] = vectors[9], vectors[2]
    sets = meaning.near_duplicates(embedded(vectors + rng.normal(0, 0.05, (600, 48)), tmp_path))
    assert {row: sets[row] for row in np.flatnonzero(sets >= 0)} == {
        9: 0,
        300: 0,
        400: 0,
        2: 1,
        500: 1,
    }


def test_small_steps_make_no_chain_of_duplicates(tmp_path):
    line = np.linspace(0, 1, 200)[:, None] * np.ones(40)
    sets = meaning.near_duplicates(embedded(line, tmp_path))
    assert 1 < np.bincount(sets[sets >= 0]).max() < 30


def test_rows_of_a_table_are_duplicates_only_if_they_are_all_but_equal(fruit_text, table):
    text = fruit_text()
    sets = meaning.near_duplicates(features_of(table(text + "F999" + text.splitlines()[1][4:])))
    assert np.flatnonzero(sets >= 0).tolist() == [0, 60]


def test_a_list_of_names_is_tidied_and_bounded(write):
    assert meaning.parse_names(" card  fee\n\nCard_Fee\nA\na") == ["card fee", "A", "a"]
    for content in ("", "\n".join(map(str, range(5001))), b"\x89PNG\0\0\1"):
        with pytest.raises(InputError):
            meaning.read_names(write(content, "names.txt"))


def test_keywords_are_whole_words_and_phrases(table):
    texts = [  # model-written
        *("My top up didn’t work", "Why didn't the top up arrive?", "I can't top up, sadly"),
        *("What's the exchange rate?", "The exchange rate isn't fair", "Bad exchange rate. Again"),
        *("Are top-ups free?", "Limits on top-ups", "I like top-ups"),
    ]
    dataset = table("text\n" + "".join(f'"{text}"\n' for text in texts))
    found = GroupWords(dataset, {"text": Role.TEXT}).distinctive(np.arange(9) // 3, count=9)
    assert [found[key][0] for key in range(3)] == ["top up", "exchange rate", "top-ups"]
    fragments = {"didn", "didn't", "ups", "isn", "rate", "the", "what's"}
    assert fragments.isdisjoint(word for words in found.values() for word in words)
