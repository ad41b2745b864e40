"""Lessons, read from TOML files. docs/teaching.md describes the format."""

import tomllib
from dataclasses import dataclass, fields
from enum import StrEnum
from importlib.resources import files
from pathlib import Path
from typing import Any

from iserca.errors import InputError, listing, reason
from iserca.spaces import Space

PANELS = ("groups", "links", "columns")


class Task(StrEnum):
    """What the student does to finish a step."""

    SAME = "same"  # draw same-links
    LINKS = "links"  # draw links of both kinds
    RANDOM = "random"  # have random pairs answered
    ANSWER = "answer"  # answer the suggested questions
    SLIP = "slip"  # answer them wrongly
    KEEP = "keep"  # keep the top columns


@dataclass(frozen=True)
class Step:
    """What is said and shown. The view is given whole, so that steps can be taken backward."""

    say: str
    space: str = Space.ISERCA
    compare: str = ""  # a second space, shown on the left
    color: str = "truth"  # or "groups"
    panel: str = ""  # the tab beside the map, if any
    curve: bool = False  # label quality in place of the purity
    truth: str = ""  # the column to score against from here on
    start_over: bool = False  # drop all links first
    task: str = ""
    count: int = 1


@dataclass(frozen=True)
class Lesson:
    title: str
    data: str | Path  # a demo or generated set by name, or a file
    steps: tuple[Step, ...]
    seed: int = 0


def built_in() -> list[Path]:
    return sorted(Path(str(files("iserca_assets") / "lessons")).glob("*.toml"))


def find_lesson(wanted: str) -> Lesson:
    """By its number from 1, or by its path."""
    if not wanted.isdecimal():
        return read_lesson(Path(wanted))
    paths = built_in()
    if not 1 <= int(wanted) <= len(paths):
        raise InputError(f"There is no lesson {wanted}. They run from 1 to {len(paths)}.")
    return read_lesson(paths[int(wanted) - 1])


def read_lesson(path: Path) -> Lesson:
    try:
        given = tomllib.loads(path.read_text("utf-8-sig"))
        steps = tuple(map(_step, given["step"]))
        data = given["data"]
        beside = path.parent / data if Path(data).suffix else data
        if not steps:
            raise KeyError("step")
        return Lesson(str(given["title"]), beside, steps, abs(int(given.get("seed", 0))))
    except KeyError as error:
        raise InputError(f"The lesson {path.name} lacks {error}.") from error
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise InputError(f"Cannot read the lesson {path.name}: {reason(error)}.") from error


def _step(given: dict[str, Any]) -> Step:
    kinds = {field.name: field.type for field in fields(Step)}
    choices = {
        "space": tuple(Space),
        "compare": tuple(Space),
        "color": ("truth", "groups"),
        "panel": PANELS,
        "task": tuple(Task),
    }
    for key, value in given.items():
        if key not in kinds:
            raise ValueError(f"a step has no {key!r}; it has {listing(list(kinds))}")
        if key in choices and value not in choices[key]:
            raise ValueError(f"{key} must be one of {listing(choices[key])}")
        if type(value) is not kinds[key] or (
            isinstance(value, int) and key == "count" and value < 1
        ):
            raise ValueError(f"{key} cannot be {value!r}")
    given["say"] = " ".join(given["say"].split())
    return Step(**given)
