"""Score the projects that students hand in for a lesson's challenge, by replaying their links."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from iserca.errors import InputError
from iserca.study import challenge
from iserca.study.lessons import LessonStep, Task, find_lesson

if TYPE_CHECKING:
    from iserca.edits import Setup
    from iserca.table.dataset import Dataset

_NAMES = ["file", "author", "links", "wrong_links", "purity", "result"]


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("lesson", help="your own copy of the lesson file, or a lesson's number")
    parser.add_argument("projects", type=Path, nargs="+", help="the projects that were handed in")
    parser.add_argument("--out", type=Path, help="a table to write the scores to")


def run(args: Namespace) -> None:
    import pyarrow as pa

    from iserca.edits import Setup
    from iserca.io.reading import read
    from iserca.io.writers import Table, check_output, write_table
    from iserca.study.demos import load_demo
    from iserca_app.commands.terminal import say

    lesson = find_lesson(args.lesson)
    tasks = [step.task for step in lesson.steps]
    if Task.CHALLENGE not in tasks:
        raise InputError(f"The lesson {lesson.path.name} has no challenge.")
    position = tasks.index(Task.CHALLENGE)
    data = lesson.data
    dataset = read(data, lesson.options) if isinstance(data, Path) else load_demo(data)
    setup = lesson.setup(Setup(dataset.roles), dataset, position)
    inputs = [*args.projects, *dataset.sources]
    if args.out:
        check_output(args.out, inputs)
    rows = []
    for path in args.projects:
        try:
            row = _replay(path, dataset, setup, lesson.steps[position])
            say("{}: {}; links {}, wrong {}; purity {:.2f}; {}".format(path, *row))
        except InputError as error:  # one bad file must not hold up the rest of the class
            row = (None, None, None, None, f"not scored: {error}")
            say(f"{path}: {row[-1]}")
        rows.append((str(path), *row))
    if args.out:
        write_table(args.out, Table(_NAMES, [list(map(pa.array, zip(*rows, strict=True)))]), inputs)


def _replay(path: Path, dataset: "Dataset", setup: "Setup", step: LessonStep) -> tuple[Any, ...]:
    """Only the links are taken from the project. The data, truth and settings are the teacher's."""
    from iserca.data.fingerprint import fingerprint
    from iserca.data.label_column import first_edit
    from iserca.data.project import Project
    from iserca.edits import PairEdit, parts
    from iserca.saved import follow, labeler_for
    from iserca.spaces import Space
    from iserca_app.jobs.scoring import PurityScorer

    with Project.open(path, read_only=True) as project:
        if fingerprint(project.dataset) != fingerprint(dataset):
            raise InputError("its data is not the lesson's")
        edits = project.edits[: project.cursor]
    links = [edit for edit in parts(*edits) if isinstance(edit, PairEdit)]
    labeler = labeler_for(dataset, setup, dataset.n_rows)[0]
    try:
        follow(labeler, [first_edit(dataset, setup), *links])
    except ValueError as error:
        raise InputError(str(error)) from error
    classes, pairs = dataset.classes(setup.truth or "")[0], labeler.annotations.pairs
    scorer = PurityScorer(labeler, setup.truth, classes)
    scores = scorer.purity([labeler.linear_map()], [Space.ISERCA])
    purity = float(f"{scores.spaces[Space.ISERCA].p7:.2f}")
    n_wrong = sum(bool(classes[a] == classes[b]) != same for (a, b), same in pairs.items())
    rule = challenge.broken_rule(step, edits, setup, len(pairs))
    verdict = "reached" if challenge.reached(step, purity) else "not reached"
    authors = ", ".join(sorted({link.stamp.author for link in links})) or "nobody"
    return authors, len(pairs), n_wrong, purity, f"not counted: {rule}" if rule else verdict
