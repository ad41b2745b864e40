"""Texts as counts of words: TF-IDF with truncated SVD."""

import re
import unicodedata
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iserca.arrays import Floats, Ints, unit
from iserca.errors import InputError
from iserca.table.cells import joined, meaningful
from iserca.table.dataset import Dataset
from iserca.table.store import as_matrix, as_vectors

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# SciPy and scikit-learn are imported where they are used, since the window imports this module.

_SAMPLE = 50_000  # texts that words are counted in
_LONGEST_TEXT = 20_000  # characters that are read of each
_MOST_WORDS = 20_000
_DIMENSIONS = 100  # the usual choice for latent semantic analysis
_FEW_TEXTS = 50  # with fewer, even a word that is used once is kept
# Thai, Lao, Myanmar, Khmer, kana and Han put no spaces between words.
UNSPACED = re.compile("([\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]+)")


def terms(token: str) -> list[str]:
    """A word as it is counted; in a script without spaces, each pair of neighboring letters."""
    found = []
    for at, run in enumerate(UNSPACED.split(unicodedata.normalize("NFKC", token).lower())):
        if at % 2:
            found += [run[first : first + 2] for first in range(max(len(run) - 1, 1))]
        elif len(run) > 1 or not run.isascii():
            found.append(run)
    return found


def count_words(texts: pa.Array) -> tuple["csr_array", list[str]]:
    """How often each text uses each word, shape (texts, words), and the words."""
    from scipy.sparse import csr_array

    texts = pc.utf8_slice_codeunits(meaningful(texts).fill_null(""), 0, _LONGEST_TEXT)
    spaced = pc.replace_substring_regex(texts, r"(\p{So})", r" \1 ")  # an emoji is a word
    split = pc.split_pattern_regex(spaced, r"[^\pL\pM\pN\p{So}]+")
    tokens = pc.dictionary_encode(split.flatten())
    words: dict[str, int] = {}
    spelled = [
        [words.setdefault(term, len(words)) for term in terms(token)]
        for token in tokens.dictionary.to_pylist()
    ]

    def matrix(columns: Ints, lengths: Ints, width: int) -> csr_array:
        starts = np.concatenate([[0], np.cumsum(lengths)])
        return csr_array(
            (np.ones(len(columns), np.float32), columns, starts), (len(lengths), width)
        )

    uses = matrix(tokens.indices.to_numpy(), pc.list_value_length(split).to_numpy(), len(spelled))
    flat = np.array([word for token in spelled for word in token], np.intp)
    meanings = matrix(flat, np.array(list(map(len, spelled)), np.intp), len(words))
    return uses @ meanings, list(words)


def sampled(dataset: Dataset, name: str, most: int = _SAMPLE) -> tuple[Ints, pa.Array]:
    """Evenly spaced rows, and their cells."""
    step = -(-dataset.n_rows // most)
    pieces, start = [], 0
    for piece in dataset.pieces(name):
        pieces.append(piece.take(np.arange(-start % step, len(piece), step)))
        start += len(piece)
    return np.arange(0, dataset.n_rows, step), joined(pieces)


def _telling(counts: "csr_array", words: list[str]) -> Ints:
    """The words worth keeping, commonest first."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    texts = np.bincount(counts.indices, minlength=len(words))
    is_telling = np.array([word not in ENGLISH_STOP_WORDS for word in words], bool)
    is_shared = texts >= (2 if counts.shape[0] >= _FEW_TEXTS else 1)
    kept = next((m for m in (is_telling & is_shared, is_telling) if m.sum() > 1), texts > 0)
    order = np.argsort(-texts, kind="stable")
    return order[kept[order]][:_MOST_WORDS]


def fit_word_model(dataset: Dataset, name: str) -> pa.Array:
    """Each word with its direction in the reduced space, inverse document frequency included."""
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd

    counts, words = count_words(sampled(dataset, name)[1])
    if not words:
        raise InputError(f"The column {name!r} has no words to learn from.")
    kept = _telling(counts, words)
    counts = counts[:, kept]
    rarity = np.log((1 + counts.shape[0]) / (1 + np.bincount(counts.indices))) + 1
    counts.data = ((1 + np.log(counts.data)) * rarity[counts.indices]).astype(np.float32)
    # Few texts get few dimensions: with as many as texts, all would be equally far apart.
    n_dimensions = min(_DIMENSIONS, max(2, counts.shape[0] // 5), *counts.shape)
    axes = randomized_svd(normalize(counts), n_dimensions, random_state=0)[2]
    directions = as_vectors((axes * rarity).T.astype(np.float32))
    return pa.StructArray.from_arrays(
        [pa.array([words[at] for at in kept]), directions], ["word", "direction"]
    )


def word_features(texts: pa.Array, model: pa.Array) -> Floats:
    """Unit vectors, shape (texts, dimensions); zero for a text without a known word."""
    counts, words = count_words(texts)
    known = pc.index_in(pa.array(words, pa.string()), model.field("word")).fill_null(-1).to_numpy()
    counts = counts[:, np.flatnonzero(known >= 0)]
    counts.data = 1 + np.log(counts.data)
    return unit(counts @ as_matrix(model.field("direction"))[known[known >= 0]])
