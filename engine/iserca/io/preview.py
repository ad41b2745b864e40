"""The start of a file under some options, for a person to check before all of it is read."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from iserca.errors import InputError
from iserca.io.options import ReadOptions
from iserca.io.reading import chunks_of, opened
from iserca.table.dataset import Dataset


@dataclass(frozen=True)
class Preview:
    dataset: Dataset | None = None  # unless there is an error
    is_whole: bool = True
    error: str = ""
    reading: dict[str, Any] = field(default_factory=dict)  # the options that apply, as in effect
    sheets: tuple[str, ...] = ()
    head: list[list[str]] = field(default_factory=list)  # a sheet's or a text's rows, from row 1

    @classmethod
    def of(cls, dataset: Dataset) -> Self:
        reading = dataset.reading | {"sheet": dataset.sheet, "decimal": dataset.decimal}
        return cls(dataset, reading=reading, sheets=dataset.sheets)


def preview(path: Path, options: ReadOptions) -> Preview:
    shown = Preview(reading=dict.fromkeys(["separator", "encoding"]))
    try:
        with opened(path, options) as source:
            reading = source.reading | {"sheet": source.sheet, "decimal": None}
            shown = Preview(reading=reading, sheets=source.sheets, head=source.head)
            dataset, done = next(chunks_of(path, source, options, role_notes=True))
            return replace(Preview.of(dataset), head=source.head, is_whole=done == 1)
    except InputError as error:
        return replace(shown, error=getattr(error, "question", str(error)))
