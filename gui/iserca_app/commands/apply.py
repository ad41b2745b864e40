"""Label new rows with a project's model and group names."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from iserca_app.commands import reading_options


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("project", type=Path, help="an .iserca file")
    parser.add_argument("file", type=Path, help="a table or a folder, of any size")
    parser.add_argument("--out", type=Path, required=True, help="a CSV, Excel or Parquet file")
    parser.add_argument(
        "--download", action="store_true", help="fetch the project's pretrained encoders if need be"
    )
    parser.add_argument("--labels", metavar="COLUMN", help="a column of labels that are to stay")
    reading_options.add_arguments(parser, roles=False)


def run(args: Namespace) -> None:
    from iserca.features import encoders
    from iserca.io.writers import check_output
    from iserca.saved import open_project
    from iserca_app.commands.terminal import progress_bar, say, warn

    check_output(args.out, [args.project, args.file])
    with progress_bar() as progress:
        progress("Learning", None)
        saved = open_project(args.project)
        with saved.project:
            models = saved.project.setup.encoders
            for model in {models[name] for name in models.keys() & set(saved.features.sources)}:
                encoders.require(model, args.download, progress)
            done = saved.label_file(
                args.file, args.out, reading_options.read_options(args), progress
            )
    for line in done.notes:
        warn(line)
    say(f"Labeled {done}. Wrote {args.out}.")
