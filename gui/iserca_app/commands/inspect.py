"""Show what is read from a file, and the role that each column gets."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from iserca_app.commands import reading_options


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="a table, a folder or a project")
    parser.add_argument("--json", action="store_true", help="print the same as JSON")
    reading_options.add_arguments(parser)


def run(args: Namespace) -> None:
    from iserca.data.project import SUFFIX, Project
    from iserca.io.reading import read
    from iserca_app.commands.terminal import progress_bar, say

    if args.file.suffix.lower() == SUFFIX:
        with Project.open(args.file, read_only=True) as project:
            dataset, roles = project.dataset, project.setup.roles
    else:
        with progress_bar() as progress:
            dataset = read(args.file, reading_options.read_options(args), progress)
        roles = dataset.roles
    columns = [
        {
            "name": column.name,
            "kind": column.kind,
            "role": roles[column.name],
            "missing": column.missing,
            "mean": column.mean,
        }
        for column in dataset.columns
    ]
    if args.json:
        report = {"rows": dataset.n_rows, "columns": columns, "notes": dataset.notes}
        report |= {"skipped": dataset.skipped, "sheet": dataset.sheet, "sheets": dataset.sheets}
        print(json.dumps(report, indent=2))
        return
    say(dataset.summary(roles))
    width = min(40, max(len(name) for name in ("column", *roles)))
    say(f"\n{'column':{width}}  {'kind':8}  {'role':7}  {'missing':>9}  {'mean':>12}")
    for column in dataset.columns:
        mean = "" if column.mean is None else f"{column.mean:.6g}"
        cells = f"{column.kind:8}  {roles[column.name]:7}  {column.missing:9,}  {mean:>12}"
        say(f"{' '.join(column.name.split()):{width}}  {cells}".rstrip())
    lines = dataset.remarks
    if others := [sheet for sheet in dataset.sheets if sheet != dataset.sheet]:
        lines.append(f"Also in this file, for --sheet: {', '.join(others)}.")
    if lines:
        say("\n" + "\n".join(lines))
