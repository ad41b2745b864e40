"""Guesses what each column is for. A doubtful column is left out: a leak is worse than a loss."""

import math
import re
from collections import defaultdict
from dataclasses import replace

import numpy as np

from iserca.edits import Role
from iserca.io.guessing import dates
from iserca.io.guessing.describing import Profile
from iserca.table.columns import LEARNED_FROM, Column, Kind

# Likeliest first. A name counts if it is one of these, or ends in one of the first few.
_CLASS_NAMES = (
    *("truth", "label", "class", "target", "species", "labels", "y", "diagnosis", "variety"),
    *("quality", "outcome", "category", "cultivar", "sentiment", "topic", "digit", "cluster"),
    *("group", "type", "kind", "classification", "survived", "churn", "klasse", "classe", "clase"),
    *("gt", "kategorie", "gruppe", "catégorie", "groupe", "espèce", "categoría", "etiqueta"),
)
_CLASS_ENDINGS = _CLASS_NAMES[:5]
_RECODED = {"name", "id", "idx", "index", "code", "num", "int", "enc", "encoded", "true", "pred"}
_ID_WORDS = {"id", "uuid", "guid", "idx", "rownames", "rowname", "rowid", "isbn", "sku"}
_ID_NAMES = {"subject", "participant", "patient", "respondent", "customer", "user", "account"}
_ID_NAMES |= {"mrn", "ean", "upc", "barcode", "ssn"}
_ID_ENDING = r".{3,}(?<!ac|ip|lu|qu|ol|um|gr)(?<![ao])id|.+(nummer|nr)"  # customerid, not lipid
_CODE_WORDS = {"zip", "zipcode", "postcode", "phone", "plz", "fold", "kfold"}
_COUNTER_WORDS = {"index", "number", "no", "nr", "num", "row", "code", "serial", "key", "sample"}
_NAMING_WORDS = {"name", "address", "author", "url"}  # several words, but no text to learn from
_DATE_WORDS = {"date", "datetime", "timestamp", "created", "updated", "modified", "dob", "datum"}
_DATE_WORDS |= {"fecha", "birthday", "birthdate"}
_YEAR_WORDS = {"year", "yr", "jahr", "année", "annee", "año", "ano", "anno", "jaar"}
_CALENDAR_NAMES = {"month", "day", *_YEAR_WORDS}
_DAY_NAME = r".*(date|datum)|(.* )?(time|data|start|end|at|on)"  # of a spreadsheet's day numbers

_MOST_CLASSES = 30  # in a column that only its place marks as the truth
_MOST_CODES = 10
_MOST_CATEGORIES = 50
_MOSTLY_FILLED = 0.9  # a class column with fewer cells is partly known labels
_FEW_REPEATS = 0.15  # ids repeat when something is measured twice
_LONG_ID = 200_000  # the mean of whole numbers that look like registration numbers
_LONG_RUN = 64  # like-named columns that may be pixels or an embedding
_SHORT_RUN = 8  # enough, if their name says so
_LIKE_SPREADS = 3  # the widest of an embedding's dimensions, over the usual one
_PIXEL = ("pixel", "px", "pix")
_OUR_COLUMNS = r"(iserca_)*(confidence|origin)"  # in a table that we exported
_EMBEDDING = r"emb|embed|embedding|dim|vec|vector|pc|latent|z"


def guess_roles(profiles: list[Profile], has_header: bool, is_matrix: bool) -> list[Column]:
    """The columns, each with its role."""
    roles: dict[int, Role] = {}
    classes = [] if is_matrix else _class_columns(profiles, has_header)
    for at in classes:
        roles[at] = Role.IGNORE
        column = profiles[at].column
        is_partial = column.missing > (1 - _MOSTLY_FILLED) * profiles[at].n_rows
        role = Role.LABELS if is_partial or profiles[at].marks_unlabeled else Role.TRUTH
        if role not in roles.values():
            roles[at] = role

    open_ones = [at for at in range(len(profiles)) if at not in roles]
    ids = [at for at in open_ones if _is_id(profiles[at], at, has_header, is_matrix)]
    roles |= dict.fromkeys(ids, Role.IGNORE)
    if ids:  # the one that tells rows apart best, and means something outside this file
        roles[min(ids, key=lambda at: (profiles[at].repeats, profiles[at].counts_up))] = Role.ID
    is_export = sum(bool(re.fullmatch(_OUR_COLUMNS, p.column.name)) for p in profiles) > 1
    for at in open_ones:
        is_ours = re.fullmatch(_OUR_COLUMNS, profiles[at].column.name) and is_export
        roles.setdefault(at, Role.IGNORE if is_ours else _plain_role(profiles[at]))

    categories = [at for at in open_ones if at not in ids and _is_category(profiles[at])]
    used = sum(role in LEARNED_FROM for role in roles.values())
    if not classes and categories[-1:] == [len(profiles) - 1] and used + len(categories) > 1:
        roles[categories.pop()] = Role.TRUTH
    if len(categories) > max(used, 1 if used else 0):  # a few are likelier groupings than traits
        roles |= dict.fromkeys(categories, Role.FEATURE)
    elif not used:
        _use_any_words(profiles, open_ones, roles)
    return [replace(profile.column, role=roles[at]) for at, profile in enumerate(profiles)]


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", re.sub(r"([a-z])([A-Z])", r"\1 \2", name).lower())


def _class_columns(profiles: list[Profile], has_header: bool) -> list[int]:
    if not has_header:
        is_picture = len(profiles) >= _LONG_RUN and math.isqrt(len(profiles)) ** 2 == len(profiles)
        ends = [] if len(profiles) < 2 or is_picture else [len(profiles) - 1, 0]
        found = [at for at in ends if _has_few_values(profiles[at])]
        return sorted(found, key=lambda at: profiles[at].column.kind == Kind.NUMBER)[:1]
    ranks = {}
    names = {profile.column.name.lower() for profile in profiles}
    for at, profile in enumerate(profiles):
        column, words = profile.column, _words(profile.column.name)
        if len(words) == 2 and words[1] in _RECODED and words[0] in (*_CLASS_ENDINGS, "y"):
            words = words[:1]
        if not words or words[-1] not in (_CLASS_NAMES if len(words) == 1 else _CLASS_ENDINGS):
            continue
        rank = _CLASS_NAMES.index(words[-1])
        is_coordinate = words == ["y"] and "x" in names and not _has_few_values(profile)
        is_names = column.kind in (Kind.CATEGORY, Kind.TEXT, Kind.EMPTY) or profile.whole
        is_sure = len(words) == 1 and rank < len(_CLASS_ENDINGS)
        if is_names and not is_coordinate and (is_sure or column.distinct <= _MOST_CATEGORIES * 4):
            ranks[at] = (len(words) > 1, rank, "pred" in column.name, column.kind == Kind.NUMBER)
    return sorted(ranks, key=ranks.__getitem__) or _coded_end_column(profiles)


def _coded_end_column(profiles: list[Profile]) -> list[int]:
    """0, 1, 2 is a class under any name, if it sorts the rows or follows only fine measurements."""
    *others, _ = profiles
    measures = [other.column.distinct for other in others if other.column.kind == Kind.NUMBER]
    for at in (len(others), 0) if len(measures) > 1 else ():
        end = profiles[at]
        is_codes = _has_few_values(end) and end.low in (0, 1)
        is_codes = is_codes and end.high - end.low + 1 == end.column.distinct <= _MOST_CODES
        if is_codes and not _is_date(end) and (end.in_order or min(measures) > _MOST_CLASSES):
            return [at]
    return []


def _has_few_values(profile: Profile) -> bool:
    column = profile.column
    is_names = column.kind == Kind.CATEGORY or profile.whole
    return is_names and 2 <= column.distinct <= min(_MOST_CLASSES, profile.n_rows / 2)


def _is_id(profile: Profile, position: int, has_header: bool, is_matrix: bool) -> bool:
    column, words = profile.column, _words(profile.column.name)
    if is_matrix or (words == ["id"] and column.kind == Kind.NUMBER):
        return profile.counts_up or words in (["id"], ["ids"])
    if (column.kind != Kind.CATEGORY and not profile.whole) or _is_date(profile):
        return False
    name = " ".join(words)
    is_named = name == "index level" or (words and {words[0], words[-1]} & _ID_WORDS)
    is_many = profile.whole and column.distinct > min(_MOST_CODES, profile.n_rows / 2)
    is_numbered = is_many and (name in _ID_NAMES or re.fullmatch(_ID_ENDING, name))
    # The row numbers of a filtered table, with no name or with R's `...1`.
    is_row_names = name in ("", "column") and profile.in_order and not profile.repeats
    if profile.counts_up or is_named or is_numbered or (is_row_names and position == 0):
        return True
    if profile.repeats > _FEW_REPEATS or column.missing > profile.n_rows / 2:
        return words in (["index"], ["row"], ["unnamed"]) or words == ["sample", "number"]
    if column.kind == Kind.CATEGORY or profile.padded:
        return True
    is_nameless = not has_header or words in (["column"], ["unnamed"])
    is_counter = bool(words) and words[-1] in _COUNTER_WORDS
    is_long = is_nameless and (has_header or (column.mean or 0) >= _LONG_ID)
    return is_counter or column.name == "#" or (is_long and (position == 0 or not has_header))


def _is_date(profile: Profile) -> bool:
    words = _words(profile.column.name)
    span = profile.low, profile.high
    return bool(
        _DATE_WORDS.intersection(words)
        or (len(words) == 1 and words[0] in _CALENDAR_NAMES)
        or (_YEAR_WORDS.intersection(words) and dates.are_years(*span))
        or (re.fullmatch(_DAY_NAME, " ".join(words)) and dates.are_serial_days(*span))
        or dates.are_stamps(*span)
    )


def _plain_role(profile: Profile) -> Role:
    column, words = profile.column, _words(profile.column.name)
    if column.kind == Kind.PICTURE:
        return Role.PICTURE
    if column.kind == Kind.TEXT and column.missing <= profile.n_rows / 2:
        return Role.IGNORE if _NAMING_WORDS.intersection(words) else Role.TEXT
    is_code = profile.padded or bool(_CODE_WORDS.intersection(words)) or words == ["target"]
    is_measure = column.kind == Kind.NUMBER and not is_code and not _is_date(profile)
    return Role.FEATURE if is_measure or column.kind == Kind.VECTOR else Role.IGNORE


def _is_category(profile: Profile) -> bool:
    column = profile.column
    is_usable = 2 <= column.distinct <= _MOST_CATEGORIES and column.missing <= profile.n_rows / 2
    return column.kind == Kind.CATEGORY and is_usable and not _is_date(profile)


def _use_any_words(profiles: list[Profile], open_ones: list[int], roles: dict[int, Role]) -> None:
    """With nothing else to learn from, short names are the text."""
    for at in open_ones:
        column = profiles[at].column
        is_free = roles[at] in (Role.ID, Role.IGNORE) and not _ID_WORDS & set(_words(column.name))
        if is_free and Role.TEXT in column.allowed_roles:
            roles[at] = Role.TEXT


def find_common_scale(
    profiles: list[Profile], columns: list[Column], image_shape: tuple[int, ...] | None
) -> tuple[list[Column], tuple[int, ...] | None]:
    """Mark a run of pixel or embedding columns, and give the pixels' shape if it is known."""
    runs = defaultdict(list)
    for at, column in enumerate(columns):
        if column.kind == Kind.NUMBER and column.role not in (Role.TRUTH, Role.LABELS, Role.ID):
            runs[" ".join(_words(column.name))].append(at)
    stem, run = max(runs.items(), key=lambda item: len(item[1]), default=("", []))
    if image_shape is None or math.prod(image_shape) != len(run):
        image_shape = None
        is_named = re.fullmatch(_EMBEDDING, stem) and len(run) >= _SHORT_RUN
        if len(run) < _LONG_RUN and not is_named:
            return columns, None
        low, highs = min(profiles[at].low for at in run), [profiles[at].high for at in run]
        high, spreads = max(highs), [columns[at].spread for at in run]
        is_full = low == 0 and np.median(highs) >= high / 2  # no few columns tower over the rest
        is_bytes = is_full and all(profiles[at].whole for at in run) and 15 <= high <= 255
        is_pixels = is_bytes or stem in _PIXEL or (is_full and high == 1)
        if not (is_pixels or is_named or max(spreads) <= _LIKE_SPREADS * np.median(spreads)):
            return columns, None
        side = math.isqrt(len(run))
        if is_pixels and side**2 == len(run) and (is_bytes or side >= 16 or stem in _PIXEL):
            image_shape = (side, side)
    marked = list(columns)
    for at in run:
        marked[at] = replace(columns[at], role=Role.FEATURE, common_scale=True)
    return marked, image_shape
