"""The words and phrases that set a group's texts apart."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from iserca.arrays import Ints
from iserca.edits import Role
from iserca.features.words import UNSPACED, sampled, terms
from iserca.table.cells import meaningful
from iserca.table.columns import columns_with
from iserca.table.dataset import Dataset

_CHARACTERS = 5_000_000  # that are read in all: the start of each text, if they are long
_LONGEST_PHRASE = 3  # words
_BREAK = "."  # stands for all that a phrase cannot cross
_FIXED = 0.6  # Dice coefficient from which two words are one expression, as "top up" is
_PHRASE_GAIN = 0.8  # a word: a phrase wins once it makes up about half of its word's uses
_CANDIDATES = 40  # of each group, among which some that do not overlap are found


def _tokens(texts: pa.Array) -> pa.Array:
    """Each text's words, in lower case. Hyphens and apostrophes within a word stay."""
    texts = pa.array(
        UNSPACED.sub(lambda run: f" {_BREAK} ".join(["", *terms(run[0]), ""]), text)
        for text in pc.replace_substring(pc.utf8_lower(texts), "’", "'").to_pylist()
    )
    for pattern, replacement in (
        (r"(^|[^\pL\pM\pN])['-]+|['-]+([^\pL\pM\pN]|$)", r"\1 \2"),
        (r"[^\pL\pM\pN\p{So} '-]+|$", f" {_BREAK} "),
        (r"(\p{So})", r" \1 "),  # an emoji is a word
    ):
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    return pc.utf8_split_whitespace(pc.utf8_trim_whitespace(texts))


def is_function_word(word: str) -> bool:
    """Of English, contractions included."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    verbs = ("does", "did", "doing", "just")  # the list lacks these
    stem = word.partition("'")[0]
    return stem in ENGLISH_STOP_WORDS or stem in verbs or word.endswith("n't")


class GroupWords:
    """Counts the phrases of the text columns once; `distinctive` then takes milliseconds."""

    def __init__(self, dataset: Dataset, roles: dict[str, Role]) -> None:
        from scipy.sparse import csr_array

        columns = [sampled(dataset, name) for name in columns_with(roles, Role.TEXT)]
        self._rows = columns[0][0]
        cells = [meaningful(cells).fill_null("").cast(pa.string()) for _, cells in columns]
        texts = pc.binary_join_element_wise(*cells, _BREAK)
        split = _tokens(pc.utf8_slice_codeunits(texts, 0, _CHARACTERS // len(texts)))
        tokens = pc.dictionary_encode(split.flatten())
        self._words: list[str] = tokens.dictionary.to_pylist()
        self._ids = tokens.indices.to_numpy().astype(np.int64)
        starts, phrases, self._starts, self._lengths = self._phrases()
        text_of = pc.list_parent_indices(split).to_numpy()[starts]
        uses = csr_array(
            (np.ones(len(starts), np.float32), (text_of, phrases)), (len(texts), len(self._starts))
        )
        self._uses = uses.sign()

    def _phrases(self) -> tuple[Ints, Ints, Ints, Ints]:
        """Each use's place and phrase, then each phrase's first place and its length."""
        ids, words = self._ids, self._words
        is_word = np.array([word != _BREAK for word in words])[ids]
        is_edge = np.array(
            [not (is_function_word(w) or re.fullmatch(r"[\d'-]+|[a-z.]", w)) for w in words]
        )[ids]
        found, n_phrases = [], 0
        places = np.flatnonzero(is_word)
        codes = np.zeros(len(places), np.int64)
        for length in range(1, _LONGEST_PHRASE + 1):
            goes_on = is_word[places + length - 1]  # each text ends in a break
            places, codes = places[goes_on], codes[goes_on]
            last = places + length - 1
            _, first, codes, counts = np.unique(codes * len(words) + ids[last], True, True, True)
            is_kept = is_edge[places] & is_edge[last]
            if length == 2:
                totals = np.bincount(ids)
                is_kept |= 2 * counts[codes] >= _FIXED * (totals[ids[places]] + totals[ids[last]])
            is_kept &= (counts[codes] > 1) | (length == 1)
            lengths = np.full(len(first), length)
            found.append((places[is_kept], codes[is_kept] + n_phrases, places[first], lengths))
            n_phrases += len(first)
        starts, phrases, firsts, lengths = map(np.concatenate, zip(*found, strict=True))
        return starts, phrases, firsts, lengths

    def distinctive(self, labels: Ints, count: int = 5) -> dict[int, tuple[str, ...]]:
        """For each group, the phrases that its texts use much more often than the other texts."""
        from scipy.sparse import csr_array

        keys, groups, sizes = np.unique(labels[self._rows], return_inverse=True, return_counts=True)
        n_texts = len(groups)
        members = csr_array((np.ones(n_texts, np.float32), (groups, np.arange(n_texts))))
        inside = members @ self._uses
        overall = inside.sum(axis=0)
        found = {}
        for group, key in enumerate(keys.tolist()):
            span = slice(*inside.indptr[group : group + 2])
            phrases, uses = inside.indices[span], inside.data[span]
            here = uses / sizes[group]
            elsewhere = (overall[phrases] - uses + 0.5) / (n_texts - sizes[group] + 1)
            scores = here * np.log(here / elsewhere)  # each phrase's part of the divergence
            scores *= 1 + _PHRASE_GAIN * (self._lengths[phrases] - 1)
            best = np.lexsort((phrases, -scores))[:_CANDIDATES]
            found[key] = self._apart(phrases[best[scores[best] > 0]], count)
        found.pop(-1, None)
        return found

    def _apart(self, phrases: Ints, count: int) -> tuple[str, ...]:
        """The first phrases that repeat no word, in the singular or the plural."""
        chosen, used = [], set[str]()
        for start, length in zip(self._starts[phrases], self._lengths[phrases], strict=True):
            words = [self._words[word] for word in self._ids[start : start + length]]
            stems = {stem.removesuffix("s") for word in words for stem in re.split("['-]", word)}
            if used.isdisjoint(stems := stems - {""}):
                used |= stems
                chosen.append(" ".join(words))
                if len(chosen) == count:
                    break
        return tuple(chosen)
