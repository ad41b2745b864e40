"""Lessons, read from TOML files. docs/teaching.md describes the format."""

import tomllib
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from importlib.resources import files
from pathlib import Path
from typing import Any, get_origin

from iserca.edits import Role, Settings, Setup
from iserca.errors import InputError, listing, reason
from iserca.io.options import ReadOptions
from iserca.spaces import Space
from iserca.study.captions import is_claim
from iserca.table.dataset import Dataset

PANELS = ("groups", "links", "columns")


class Task(StrEnum):
    """What the student does to finish a step."""

    SAME = "same"  # draw same-links
    LINKS = "links"  # draw links of both kinds
    RANDOM = "random"  # have random pairs answered
    ANSWER = "answer"  # answer the suggested questions
    SLIP = "slip"  # answer them wrongly
    KEEP = "keep"  # keep the top columns
    SWITCH = "switch"  # flip the switch for the unlinked rows
    AVERAGE = "average"  # have many runs of suggested and of random questions averaged
    CHALLENGE = "challenge"  # reach the goal with few links, without seeing the truth


@dataclass(frozen=True)
class LessonStep:
    """What is said and shown. The view is given whole, so that steps can be taken backward."""

    say: str
    claims: list[str] = field(default_factory=list)  # what `say` asserts about the figures
    otherwise: str = ""  # is said where a student's own links make a claim false
    space: str = Space.ISERCA
    compare: str = ""  # a second space, shown on the left
    color: str = "truth"  # or "groups"
    panel: str = ""  # the tab beside the map, if any
    curve: bool = False  # label quality under the map
    metric: bool = False  # the grid, the circles and their controls
    neighbors: bool = False  # of one row
    unlinked: bool | None = None  # sets the switch for the unlinked rows, and shows it
    truth: str = ""  # the column to score against from here on
    start_over: bool = False  # drop all links first
    task: str = ""
    count: int = 1
    goal: float = 0.0  # the purity that a challenge asks for


@dataclass(frozen=True)
class Lesson:
    title: str
    data: str | Path  # a demo or generated set by name, or a file
    steps: tuple[LessonStep, ...]
    settings: Settings
    path: Path

    @property
    def options(self) -> ReadOptions:
        """A truth column with gaps would otherwise be read as labels, and learned from."""
        return ReadOptions(truth=next((step.truth for step in self.steps if step.truth), None))

    def setup(self, first: Setup, dataset: Dataset, position: int) -> Setup:
        """What a step starts over with, given the setup that the data opens with."""
        roles = first.roles
        if named := [step.truth for step in self.steps[: position + 1] if step.truth]:
            roles = roles | ({first.truth: Role.IGNORE} if first.truth else {})
            roles[dataset.column(named[-1]).name] = Role.TRUTH
        setup = replace(first, roles=roles, settings=self.settings)
        if self.steps[position].task not in ("", Task.KEEP, Task.SWITCH) and not setup.truth:
            raise InputError("This lesson needs a truth column: name one with `truth`.")
        return setup

    def following(self) -> "Lesson | None":
        """The next lesson in its folder, by file name."""
        for path in sorted(self.path.parent.glob("*.toml")):
            if path.name > self.path.name:
                with suppress(InputError):  # not every TOML file is a lesson
                    return read_lesson(path)
        return None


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
        steps, data = tuple(map(_step, given["step"])), given["data"]
        if not steps:
            raise KeyError("step")
        if sum(step.task == Task.CHALLENGE for step in steps) > 1:
            raise ValueError("it has more than one challenge")
        settings = Settings(given.get("published") is True, seed=abs(int(given.get("seed", 0))))
        beside = path.parent / data if Path(data).suffix else data
        return Lesson(str(given["title"]), beside, steps, settings, path)
    except KeyError as error:
        raise InputError(f"The lesson {path.name} lacks {error}.") from error
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise InputError(f"Cannot read the lesson {path.name}: {reason(error)}.") from error


def _step(given: dict[str, Any]) -> LessonStep:
    kinds: dict[str, Any] = {
        each.name: get_origin(each.type) or each.type for each in fields(LessonStep)
    }
    kinds["unlinked"] = bool
    choices = {
        "space": tuple(Space),
        "compare": tuple(Space),
        "color": ("truth", "groups"),
        "panel": PANELS,
        "task": tuple(Task),
    }
    for key, value in given.items():
        if key not in kinds:
            raise ValueError(f"a step has no {key!r}; it has {', '.join(kinds)}")
        if key in choices and value not in choices[key]:
            raise ValueError(f"{key} must be one of {', '.join(choices[key])}")
        if type(value) is not kinds[key] and (key, value) != ("goal", 1):
            raise ValueError(f"{key} cannot be {value!r}")
    for key in {"say"} | given.keys() & {"otherwise"}:
        given[key] = " ".join(given[key].split())
    step = LessonStep(**given)
    if step.count < 1:
        raise ValueError(f"count cannot be {step.count}")
    if wrong := [str(claim) for claim in step.claims if not is_claim(str(claim))]:
        raise ValueError(f"a claim is like {{purity}} > 0.9, unlike {listing(wrong)}")
    if step.task == Task.CHALLENGE and not 0 < step.goal <= 1:
        raise ValueError("a challenge needs a goal above 0, and at most 1")
    if step.task == Task.SWITCH and step.unlinked is None:
        raise ValueError("the task 'switch' needs `unlinked`, which says how the switch starts")
    return replace(step, start_over=True, color="groups") if step.task == Task.CHALLENGE else step
