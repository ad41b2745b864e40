"""Edits as the JSON that a project stores."""

import json
from dataclasses import fields, is_dataclass
from typing import Any, get_args

import numpy as np

from iserca.edits import Batch, Edit, Role, Settings, Setup

_KINDS = {kind.__name__: kind for kind in get_args(Edit)}
_ROW_LISTS = ("rows", "first", "second")


def encode(edit: Edit) -> str:
    return json.dumps(edit, default=_plain, separators=(",", ":"))


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if not is_dataclass(value):
        raise TypeError(f"An edit cannot hold a {type(value).__name__}.")
    kind = {"kind": type(value).__name__} if isinstance(value, Edit) else {}
    return kind | {field.name: getattr(value, field.name) for field in fields(value)}


def decode(text: str) -> Edit:
    return _edit(json.loads(text))


def _edit(stored: dict[str, Any]) -> Edit:
    kind = _KINDS[stored.pop("kind")]
    if kind is Batch:
        return Batch(tuple(map(_edit, stored["edits"])))
    if kind is Setup:
        stored["roles"] = {name: Role(role) for name, role in stored["roles"].items()}
        stored["kept"] = None if stored["kept"] is None else tuple(stored["kept"])
        stored["settings"] = Settings(**stored["settings"])
    for name in stored.keys() & _ROW_LISTS:
        stored[name] = np.array(stored[name], dtype=np.intp)
    edit: Edit = kind(**stored)
    return edit
