"""Label a file's rows from links, labels or a list of names, without a window."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from iserca_app.commands import reading_options


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="a table or a folder")
    parser.add_argument("--links", type=Path, help="a table with the columns a, b and same")
    parser.add_argument("--groups", type=Path, help="a text file with a group's name on each line")
    parser.add_argument(
        "--download", action="store_true", help="fetch the encoder for texts or photographs"
    )
    parser.add_argument("--out", type=Path, required=True, help="a CSV, Excel or Parquet file")
    parser.add_argument("--seed", type=int, default=0, help="for the learner (default: 0)")
    reading_options.add_arguments(parser)


def run(args: Namespace) -> None:
    from iserca.data.opening import require_two_rows
    from iserca.data.project import Project
    from iserca.edits import Batch, Role, Settings, Setup
    from iserca.errors import InputError, counted
    from iserca.exchange.export import write_labels
    from iserca.exchange.labels import RowLabels
    from iserca.exchange.links_file import read_links
    from iserca.exchange.statements import Statements
    from iserca.features.defaults import with_encoders
    from iserca.features.meaning import groups_named, read_names
    from iserca.io.reading import read
    from iserca.io.writers import check_output
    from iserca.saved import Saved
    from iserca_app.commands.terminal import progress_bar, say, warn

    inputs = [args.file, *filter(None, [args.links, args.groups])]
    check_output(args.out, inputs)
    if not 0 <= args.seed < 2**32:
        raise InputError(f"The seed must be from 0 to {2**32 - 1}.")
    names = read_names(args.groups) if args.groups else []
    with progress_bar() as progress:
        dataset = read(args.file, reading_options.read_options(args), progress)
        require_two_rows(dataset)
        setup = Setup(dataset.roles, settings=Settings(seed=args.seed))
        links = Statements()
        notes = dataset.remarks
        if args.links:
            links = read_links(args.links, dataset, setup.roles)
            notes += links.notes
        elif Role.LABELS not in setup.roles.values():
            if not names:
                raise InputError(
                    "There is nothing to learn from. Give --links, --groups, or --labels COLUMN."
                )
            if Role.TEXT not in setup.roles.values():
                raise InputError("Names alone sort only texts. Add --links, or --labels COLUMN.")
        setup, offered = with_encoders(dataset, setup, args.download, progress)
        if names and Role.TEXT in setup.roles.values() and not setup.encoders:
            raise InputError(f"Sorting by names needs an encoder. {offered[0]}")
        notes += offered
        saved = Saved(Project.around(dataset, setup), progress)
        progress("Learning", None)
        with saved.project:
            saved.session.apply(Batch(tuple(groups_named(saved.features, names))))
            saved.session.apply(Batch(tuple(links.as_own(saved.session.annotations))))
            grouping = saved.grouping()
        labels = RowLabels.of(grouping, saved.session.annotations)
        notes += write_labels(dataset, args.out, labels, progress, inputs)

    say(dataset.summary())
    for line in notes:
        warn(line)
    for conflict in grouping.conflicts:
        chain = [f"{s.link.a} {'=' if s.link.same else '!='} {s.link.b}" for s in conflict.steps]
        warn(f"These rows contradict: {', '.join(chain)}. Left out {chain[conflict.weakest]}.")
    say(f"Wrote {counted(len(grouping.groups), 'group')} to {args.out}.")
