"""Edits as the JSON that a project stores."""

from dataclasses import fields, is_dataclass
from typing import Any, get_args

import numpy as np

from iserca.edits import Batch, Edit, Role, Settings, Setup

_KINDS = {kind.__name__: kind for kind in get_args(Edit)}
_ROW_LISTS = ("rows", "first", "second")


def encode(value: object) -> object:
    """An edit, or a part of one, in JSON's types."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, tuple):
        return list(map(encode, value))
    if not is_dataclass(value):
        return value
    kind = {"kind": type(value).__name__} if isinstance(value, Edit) else {}
    return kind | {field.name: encode(getattr(value, field.name)) for field in fields(value)}


def decode(stored: dict[str, Any]) -> Edit:
    kind = _KINDS[stored.pop("kind")]
    if kind is Batch:
        return Batch(tuple(map(decode, stored["edits"])))
    if kind is Setup:
        stored["roles"] = {name: Role(role) for name, role in stored["roles"].items()}
        stored["kept"] = None if stored["kept"] is None else tuple(stored["kept"])
        stored["settings"] = Settings(**stored["settings"])
    for name in stored.keys() & _ROW_LISTS:
        stored[name] = np.array(stored[name], dtype=np.intp)
    edit: Edit = kind(**stored)
    return edit
