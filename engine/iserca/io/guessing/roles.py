"""Guesses what each column is for. A doubtful column is left out: a leak is worse than a loss.

1. The class is told by its name; without a header, by its place; or by being partly filled.
2. Columns that name or date the rows say nothing about their kind.
3. One text with its title, a picture or an embedding is learned from alone. Otherwise numbers
   are, and categories too if they are most of the table.
"""

import math
import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from iserca.edits import Role
from iserca.io.guessing.describing import Profile
from iserca.io.guessing.leaks import copies_of_classes
from iserca.io.guessing.runs import common_scale_run, is_embedding
from iserca.table.columns import LEARNED_FROM, Kind, columns_with
from iserca.table.dataset import Dataset

# Names are matched as lower-case words with spaces between. Classes are ranked as listed.
_SURE_CLASSES = ("truth", "label", "class", "target", "species", "labels", "y")
_CLASSES = (
    *_SURE_CLASSES,
    *("diagnosis", "variety", "quality", "outcome", "category", "cultivar", "sentiment", "topic"),
    *("digit", "cluster", "group", "type", "kind", "classification", "survived", "churn", "gt"),
    *("klasse", "classe", "clase", "kategorie", "catégorie", "categoría", "etiqueta", "espèce"),
)
_RECODED = r" (name|text|id|idx|index|code|num|int|enc|encoded|true|pred)$"
_ID = r"(.* )?(id|uuid|guid|idx|isbn|sku)|id .*|index( level)?|row ?(names?|id)?|unnamed"
_SERIAL = r"(.* )?(\w{4,}(?<![aou])id|pmid|\w*nummer|number|no|nr|num|key|code|serial)"
_SERIAL += "|subject|participant|patient|respondent|customer|user|account|sample|row"
_CODE = r"(.* )?(zip|zipcode|postcode|phone|fold)|target|year|month|day"
_TIME = r".*(\b(time|hour|minute|week|ts|at|on|start|end|created|updated)\b|date|datum|stamp).*"
_YEAR = r"\b(year|yr|jahr|a[nñ]+(o|ée))\b"
# Several words, but no text to learn from: they name a row, or say why it has its class.
_NOT_TEXT = r"(.* )?(names?|address|authors?|url|explanation|rationale|reasoning|justification)"
_TEXT = r"(.* )?(text|title|headline)"
_TITLE = r"(.* )?(title|subject|headline)"
_BODY = r"(data )?(?:(text|abstract( note)?|body|content|description|review|message) ?)+"
_OURS = r"(iserca )*(confidence|origin|unfamiliar|labeled by|checked as)"  # in our exports

_MOST_CLASSES = 30  # in a column that only its place or its gaps mark as classes
_MOST_CATEGORIES = 50
_MOSTLY_FILLED = 0.9  # a class column with fewer cells is partly known labels
_FEW_REPEATS = 0.15  # ids repeat when something is measured twice
_LONG_ID = 200_000  # the mean of whole numbers that look like registration numbers
_PROSE = 0.4  # the share of words without a capital or a digit, which lists of names lack


def guess_roles(
    dataset: Dataset, profiles: list[Profile], known: Mapping[str, Role], has_header: bool
) -> Dataset:
    """The dataset with a role for each column."""
    roles = _naming_roles(dataset, profiles, known, has_header)
    measured = [p for p in profiles if roles.get(p.name, Role.FEATURE) == Role.FEATURE]
    run, image_shape = common_scale_run(measured, dataset.image_shape)
    roles |= dict.fromkeys(run, Role.FEATURE)
    free = [p for p in profiles if p.name not in roles and not _is_code_or_date(p)]
    numbers = [p for p in free if p.column.kind == Kind.NUMBER]
    roles |= _content(free, _one_text(_texts(free, len(numbers) + len(run)), has_header))

    learned = [dataset.column(name) for name in columns_with(roles, *LEARNED_FROM)]
    if not (run or any(roles[c.name] != Role.FEATURE or c.kind == Kind.VECTOR for c in learned)):
        used = _features(numbers, list(filter(_is_category, free)), profiles[-1])
        words = [p for p in profiles if p.mean_words and not re.fullmatch(_ID, p.words)]
        words = [p for p in words if roles.get(p.name, Role.ID) == Role.ID and p.name not in known]
        is_lone_class = len(used) == 1 and _has_few_values(used[0])
        phrases = [
            p for p in words if (p.mean_words > 1 and p.repeats < 0.5) or p.column.kind == Kind.TEXT
        ]
        if not learned and (not used or (is_lone_class and phrases)):
            roles |= {
                p.name: Role.TEXT for p in _one_text(phrases, has_header) or words
            }  # short as they are
        else:
            roles |= {p.name: Role.FEATURE for p in used}
    usable = [p for p in free if p.column.kind in (Kind.NUMBER, Kind.VECTOR) or _is_category(p)]
    offered = tuple(p.name for p in usable if p.name not in roles)
    roles |= dict.fromkeys(copies_of_classes(dataset, roles) - {*known, *run}, Role.IGNORE)
    columns = tuple(
        replace(c, role=roles.get(c.name, Role.IGNORE), common_scale=c.name in run)
        for c in dataset.columns
    )
    return replace(dataset, columns=columns, image_shape=image_shape, offered=offered)


def _naming_roles(
    dataset: Dataset, profiles: list[Profile], known: Mapping[str, Role], has_header: bool
) -> dict[str, Role]:
    """The known roles, and those of the columns that name a row's class or the row."""
    roles = dict(known)
    for p in _class_columns(profiles, has_header):
        is_partial = np.mean(dataset.classes(p.name)[0] >= 0) < _MOSTLY_FILLED
        role = Role.LABELS if is_partial else Role.TRUTH
        roles.setdefault(p.name, Role.IGNORE if role in roles.values() else role)
    free = [p for p in profiles if p.name not in roles]
    ids = [p for p in free if _is_id(p, p is profiles[0], has_header)]
    if ids and Role.ID not in roles.values():  # the most telling one, and no mere row number
        best = min(ids, key=lambda p: (p.repeats, "id" not in p.words.split(), p.counts_up))
        roles[best.name] = Role.ID
    ours = [p for p in free if re.fullmatch(_OURS, p.words)]
    return dict.fromkeys((p.name for p in ids + ours * (len(ours) > 1)), Role.IGNORE) | roles


def _features(numbers: list[Profile], categories: list[Profile], last: Profile) -> list[Profile]:
    """A few categories are likelier groupings than traits, as are codes after fine measurements."""
    is_fine = all(p.column.distinct > _MOST_CLASSES for p in numbers[:-1])
    if len(numbers) > 2 and last is numbers[-1] and is_fine and _is_codes(last):
        numbers = numbers[:-1]
    return numbers + categories * (len(categories) > len(numbers))


def _class_columns(profiles: list[Profile], has_header: bool) -> list[Profile]:
    """The likeliest first."""
    ends = [profiles[-1], profiles[0]] if len(profiles) > 1 else []
    if not has_header:
        is_picture = len(profiles) >= 64 and math.isqrt(len(profiles)) ** 2 == len(profiles)
        found = [p for p in ends if _has_few_values(p) and not is_picture]
        return sorted(found, key=lambda p: p.column.kind == Kind.NUMBER)[:1]
    sorting = [p for p in ends if _is_codes(p) and p.in_order and not _is_code_or_date(p)]
    return _named_classes(profiles) or _begun_labels(profiles) or sorting[:1]


def _named_classes(profiles: list[Profile]) -> list[Profile]:
    ranks, has_x = {}, any(p.words == "x" for p in profiles)
    for at, p in enumerate(profiles):
        stem = re.sub(_RECODED, "", p.words) if p.words.startswith(_SURE_CLASSES) else p.words
        last = stem.rpartition(" ")[2]
        if last not in (_CLASSES if last == stem else _SURE_CLASSES[:5]):
            continue
        is_sure = p.words in _SURE_CLASSES and not (stem == "y" and has_x)
        is_names = p.whole or p.column.kind not in (Kind.NUMBER, Kind.VECTOR, Kind.PICTURE)
        is_few = _has_few_values(p) if stem == "y" else p.column.distinct <= 4 * _MOST_CATEGORIES
        is_prose = p.column.kind == Kind.TEXT and not p.repeats  # such as `target_text`
        if is_names and (is_sure or (is_few and not is_prose)):
            is_guess = "pred" in p.words
            ranks[at] = (last != stem, _CLASSES.index(last), is_guess, p.column.kind == Kind.NUMBER)
    return [profiles[at] for at in sorted(ranks, key=ranks.__getitem__)]


def _begun_labels(profiles: list[Profile]) -> list[Profile]:
    """The one column of a few values that is often blank. In a survey, any question may be."""
    few = [p for p in profiles if _has_few_values(p) and p.repeats > 0.3]
    begun = [p for p in few if p.column.has_blanks and p.column.missing > p.n_rows / 4]
    last = [p for p in begun if p is profiles[-1] and (_is_codes(p) or not p.whole)]
    if not _content(profiles, _texts(profiles, 0)):
        return last * (len(few) == 1)
    decisions = [p for p in begun if p.column.distinct == 2] or last
    return decisions * (len(decisions) == 1)


def _has_few_values(p: Profile) -> bool:
    is_names = p.column.kind == Kind.CATEGORY or p.whole
    return is_names and 2 <= p.column.distinct <= min(_MOST_CLASSES, p.n_rows / 2)


def _is_codes(p: Profile) -> bool:
    """0, 1, 2 or 1, 2, 3."""
    is_run = p.whole and p.low in (0, 1) and p.high - p.low + 1 == p.column.distinct <= 10
    return is_run and _has_few_values(p)


def _is_id(p: Profile, is_first: bool, has_header: bool) -> bool:
    column = p.column
    if p.words == "id" or not (p.whole or column.kind == Kind.CATEGORY):
        return p.words == "id" and column.kind != Kind.EMPTY
    if re.fullmatch(_ID, p.words):
        return column.distinct > 2 or not p.repeats
    is_distinct = p.repeats <= _FEW_REPEATS and column.missing <= p.n_rows / 2
    if column.kind == Kind.CATEGORY:
        return is_distinct and not re.fullmatch(_TEXT, p.words)
    if re.fullmatch(_SERIAL, p.words):
        return is_distinct or column.distinct > 10
    if not has_header:
        return p.counts_up or (is_distinct and (p.padded or (column.mean or 0) >= _LONG_ID))
    is_nameless = is_first and p.words in ("", "column")
    is_counter = p.counts_up and not re.fullmatch(_TIME, p.words)
    return is_counter or (is_distinct and (p.padded or is_nameless))


def _is_code_or_date(p: Profile) -> bool:
    """A number is a date only if both its name and its size say so."""
    if p.padded or re.fullmatch(_CODE, p.words):
        return p.column.kind in (Kind.NUMBER, Kind.CATEGORY)
    is_stamps = 32_874 <= p.low <= p.high <= 54_789 or p.low > 6e8  # days or seconds, from 1990
    is_years = 1800 < p.low <= p.high < 2200 and re.search(_YEAR, p.words)
    return bool(is_years or (is_stamps and re.fullmatch(_TIME, p.words)))


def _is_category(p: Profile) -> bool:
    is_usable = 2 <= p.column.distinct <= _MOST_CATEGORIES and p.column.missing <= p.n_rows / 2
    return p.column.kind == Kind.CATEGORY and is_usable


def _content(free: list[Profile], texts: list[Profile]) -> dict[str, Role]:
    """Beside a text or a picture, a short list of numbers is likelier scores than an embedding."""
    roles = {p.name: Role.TEXT for p in texts}
    roles |= {p.name: Role.PICTURE for p in free if p.column.kind == Kind.PICTURE}
    vectors = [p for p in free if p.column.kind == Kind.VECTOR and p.words not in _CLASSES]
    sure = [p for p in vectors if is_embedding(p.words, p.column.width)]
    return roles | {p.name: Role.FEATURE for p in (sure if sure or roles else vectors)}


def _texts(free: list[Profile], n_numbers: int) -> list[Profile]:
    """A text is mostly filled, and does not mostly repeat."""
    varied = [p for p in free if p.repeats < 0.5 and p.column.missing <= p.n_rows / 2]
    texts = [
        p for p in varied if p.column.kind == Kind.TEXT and not re.fullmatch(_NOT_TEXT, p.words)
    ]
    fewest = 4 if n_numbers > 2 else 0  # words, for a text to outweigh a table of measurements
    sure = {p.name for p in texts if p.plain_words >= _PROSE and p.mean_words >= fewest}
    sure |= {p.name for p in varied if re.fullmatch(_TEXT, p.words) and p.mean_words}
    is_alone = not (n_numbers or _content(free, []))
    return [p for p in varied if p.name in sure] or [
        p for p in texts if p.mean_words >= 6 or is_alone
    ]


def _one_text(texts: list[Profile], has_header: bool) -> list[Profile]:
    """A title and its body, or else the first text. Others may explain or answer it."""
    if not has_header:  # published sets put a title and a body so, and no remarks
        return texts
    texts = sorted(
        texts, key=lambda p: (p.words not in ("text", "title"), not re.fullmatch(_BODY, p.words))
    )
    title, body = ([p for p in texts if re.fullmatch(n, p.words)][:1] for n in (_TITLE, _BODY))
    return title + body if title and (body or title[0] is texts[0]) else texts[:1]
