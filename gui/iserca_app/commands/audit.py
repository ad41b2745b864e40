"""List a labeled file's rows with the likeliest wrong label first, without a window."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from iserca_app.commands import reading_options


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="a table or a folder, with labels")
    parser.add_argument("--out", type=Path, required=True, help="a CSV, Excel or Parquet file")
    parser.add_argument(
        "--download", action="store_true", help="fetch the encoder for texts or photographs"
    )
    reading_options.add_arguments(parser)


def run(args: Namespace) -> None:
    from iserca.data.project import Project
    from iserca.edits import Role, Setup
    from iserca.errors import InputError, counted, listing
    from iserca.exchange.audit import suspects
    from iserca.exchange.export import write_rows
    from iserca.features.defaults import with_encoders
    from iserca.io.reading import read
    from iserca.io.writers import check_output
    from iserca.saved import Saved
    from iserca.snapshot import Origin
    from iserca_app.commands.terminal import progress_bar, say, warn

    check_output(args.out, [args.file])
    with progress_bar() as progress:
        dataset = read(args.file, reading_options.read_options(args), progress)
        if Role.LABELS not in dataset.roles.values():
            raise InputError(
                f"Say which labels to audit with --labels COLUMN: {listing(list(dataset.roles))}."
            )
        setup, notes = with_encoders(dataset, Setup(dataset.roles), args.download, progress)
        with Project.around(dataset, setup) as project:
            if len(project.history().annotations.groups) < 2:
                raise InputError(f"{dataset.name} needs at least two different labels to audit.")
            saved = Saved(project, progress)
            progress("Learning", None)
            grouping = saved.grouping()
        notes += write_rows(dataset, args.out, *suspects(grouping), progress, [args.file])

    say(dataset.summary())
    for line in (*dataset.remarks, *notes):
        warn(line)
    labels = counted(int((grouping.origin == Origin.GIVEN).sum()), "label")
    likely = (grouping.suspicion > 0.5).sum()
    say(f"Of {labels}, {likely:,} look wrong. They come first in {args.out}.")
