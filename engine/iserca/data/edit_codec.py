"""Edits as the JSON that a project stores."""

from dataclasses import astuple, fields, is_dataclass
from typing import Any, get_args

import numpy as np

from iserca.edits import Batch, Edit, Role, Settings, Setup, Source, Stamp

_KINDS = {kind.__name__: kind for kind in get_args(Edit)}
_ROW_LISTS = ("rows", "first", "second", "seen")


def encode(value: object) -> object:
    """An edit, or a part of one, in JSON's types."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, tuple | list):
        return list(map(encode, value))
    if isinstance(value, Stamp):
        return astuple(value)
    if not is_dataclass(value):
        return value
    kind = {"kind": type(value).__name__} if isinstance(value, Edit) else {}
    return kind | {field.name: encode(getattr(value, field.name)) for field in fields(value)}


def decode(stored: dict[str, Any]) -> Edit:
    values: dict[str, Any] = {
        name: tuple(v) if isinstance(v, list) else v for name, v in stored.items()
    }
    kind = _KINDS[values.pop("kind")]
    author, time, source = values.get("stamp", ("unknown", 0, Source.DRAWN))  # none in format 1
    values["stamp"] = Stamp(str(author), float(time), Source(source))
    if kind is Batch:
        values["edits"] = tuple(map(decode, values["edits"]))
    if kind is Setup:
        values["roles"] = {name: Role(role) for name, role in values["roles"].items()}
        values["settings"] = Settings(**values["settings"])
    for name in values.keys() & _ROW_LISTS:
        if values[name] is not None:
            values[name] = np.array(values[name], dtype=np.intp)
    edit: Edit = kind(**values)
    return edit
