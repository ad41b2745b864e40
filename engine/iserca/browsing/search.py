"""What is typed into the search box: words, "a phrase", a row's number, or tenure > 60."""

import operator
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow.compute as pc

from iserca.annotations.groups import name_key
from iserca.arrays import Floats, Mask
from iserca.browsing.cells import Cells
from iserca.errors import InputError, listing

_CONDITION = re.compile(r"(.+?)\s*(<=|>=|!=|==|=|<|>)\s*(.*)", re.DOTALL)
_AND = re.compile(r' (?:and|&&?) (?=(?:[^"]*"[^"]*")*[^"]*$)', re.IGNORECASE)  # outside quotes
_ROW_NUMBER = re.compile(r"(?:row\s*)?([0-9]{1,9})", re.IGNORECASE)
_COMPARE: dict[str, Callable[[Any, Any], Mask]] = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
    "=": operator.eq, "==": operator.eq, "!=": operator.ne,
}  # fmt: skip
_QUOTES = "\"'“” "


@dataclass(frozen=True, eq=False)
class Found:
    rows: Mask
    in_part: bool = False  # no row has the words whole, so these hold them inside longer ones


def search(query: str, cells: Cells, worded: Sequence[str], confidence: Floats) -> Found:
    """Words are looked for in the `worded` columns. Join conditions and words with "and"."""
    found, words = np.ones(len(confidence), bool), []
    names = {name_key(column.name): column.name for column in cells.session.dataset.columns}
    for part in _AND.split(query) if _CONDITION.match(query) else [query]:
        condition = _CONDITION.fullmatch(part.strip())
        column = condition and name_key(condition[1].strip(_QUOTES))
        if condition and column in names:
            found &= _holds(cells, names[column], condition[2], condition[3].strip(_QUOTES))
        elif condition and column == "confidence":
            found &= _compare(confidence, "confidence", condition[2], condition[3])
        else:
            words += ["".join(each) for each in re.findall(r'"([^"]+)"|([^\s"]+)', part.lower())]
    whole = found & _with_words(cells, worded, words, whole=True)
    if (number := _ROW_NUMBER.fullmatch(query.strip())) and int(number[1]) < len(whole):
        whole[int(number[1])] = True
    if whole.any() or not words:
        return Found(whole)
    found &= _with_words(cells, worded, words, whole=False)
    if not found.any() and set(words) & set(_COMPARE):
        raise InputError(f"A condition starts with a column: {listing([*names.values()])}.")
    return Found(found, in_part=True)


def _holds(cells: Cells, name: str, sign: str, value: str) -> Mask:
    if cells.is_number(name):
        return _compare(cells.numbers(name), name, sign, value)
    text = pc.utf8_lower(pc.utf8_trim_whitespace(cells.text(name)))
    ask = {"<": pc.less, "<=": pc.less_equal, ">": pc.greater, ">=": pc.greater_equal}.get(sign)
    holds = (ask or (pc.not_equal if sign == "!=" else pc.equal))(text, value.lower())
    return np.asarray(pc.and_(holds, pc.not_equal(text, "")) if ask else holds)


def _compare(values: Floats, name: str, sign: str, written: str) -> Mask:
    if not written and sign in ("=", "==", "!="):  # asks for the empty cells
        return _COMPARE[sign](np.isnan(values), True)
    digits = re.sub(r"(?<=[1-9])(\d{0,2}),(?=\d{3}\b)", r"\1", written).replace(",", ".")
    try:
        number = float(digits[:-1]) / 100 if digits.endswith("%") else float(digits)
    except ValueError:
        raise InputError(f"{name} holds numbers, and “{written}” is not one.") from None
    if sign in ("=", "==", "!="):  # a file may keep fewer digits than were typed
        return _COMPARE[sign](
            np.isclose(values, number, rtol=1e-7 * bool(number % 1), atol=0), True
        )
    return _COMPARE[sign](values, number)


def _with_words(cells: Cells, names: Sequence[str], words: list[str], whole: bool) -> Mask:
    """Each word is in one of the columns."""
    found = np.ones(cells.session.dataset.n_rows, bool)
    edge = r"(?:^|$|[^\pL\pN])" if whole else ""
    for word in sorted(words, key=len, reverse=True):  # a long one leaves few rows to read
        pattern = edge + "(?i:" + "".join(rf"\x{{{ord(each):x}}}" for each in word) + ")" + edge
        texts = [
            cells.text(name) if found.all() else cells.text(name).filter(found) for name in names
        ]
        holding = [pc.match_substring_regex(text, pattern) for text in texts]
        found[found] = np.any([np.asarray(each) for each in holding], axis=0)
    return found
