"""Rerun the paper's experiment on a demo, or on a file with a truth column."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from iserca.errors import InputError, counted, listing, reason
from iserca.study.demos import DEMOS, load_demo
from iserca_app.commands import reading_options

if TYPE_CHECKING:
    from iserca.edits import Role
    from iserca.progress import Progress
    from iserca.table.dataset import Dataset


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("data", help=f"a file, or a demo: {', '.join(DEMOS)}")
    parser.add_argument("--out", type=Path, required=True, help="the folder for the results")
    parser.add_argument("--runs", type=int, default=20, help="draws of links (default: 20)")
    parser.add_argument("--seed", type=int, default=0, help="for links and learning (default: 0)")
    parser.add_argument("--jobs", type=int, help="processes to run at once (default: one a core)")
    reading_options.add_arguments(parser)


def run(args: Namespace) -> None:
    from iserca.disk.atomic import refuse_overwriting
    from iserca.edits import Setup
    from iserca.features.matrix import build_features
    from iserca.study.experiment import run_experiment
    from iserca.study.report import FILES, deviation_table, mean_table, write_report
    from iserca_app.commands.terminal import progress_bar, say, warn

    for option, value, least in (
        ("runs", args.runs, 2),
        ("seed", args.seed, 0),
        ("jobs", args.jobs, 1),
    ):
        if value is not None and value < least:
            raise InputError(f"--{option} must be {least} or more.")
    inputs = [Path(args.data)]
    for name in FILES:
        refuse_overwriting(args.out / name, inputs)
    with progress_bar() as progress:
        dataset = _load(args, progress)
        truth, roles = _truth_and_roles(dataset, args.truth)
        features = build_features(dataset, Setup(roles), progress)
        classes = dataset.classes(truth)[0]
        known = classes >= 0
        X = features.X[known]
        try:
            args.out.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot make the folder {args.out}: {reason(error)}.") from error
        try:
            results = run_experiment(
                X,
                classes[known],
                scale=features.scale,
                raw=X / (features.factor + (features.factor == 0)),
                n_runs=args.runs,
                seed=args.seed,
                n_jobs=args.jobs or -1,
                progress=progress,
            )
        except ValueError as error:
            raise InputError(str(error)) from error
    write_report(results, dataset.name, args.out, inputs)

    say(dataset.summary(roles))
    if not known.all():
        warn(f"Left out {counted(int((~known).sum()), 'row')} with no {truth}.")
    say(f"\n{mean_table(results)}\n\n{deviation_table(results)}\n")
    say(f"Wrote {', '.join(FILES)} to {args.out}.")


def _load(args: Namespace, progress: "Progress") -> "Dataset":
    from iserca.io.reading import read

    path = Path(args.data)
    # A demo's name wins over a folder's, since `--out wine` makes a folder of that name.
    if args.data in DEMOS and not path.is_file():
        return load_demo(args.data)
    if not path.exists():
        raise InputError(f"There is no file or demo {path}. The demos are: {listing(list(DEMOS))}.")
    return read(path, reading_options.read_options(args), progress)


def _truth_and_roles(dataset: "Dataset", asked: str | None) -> tuple[str, dict[str, "Role"]]:
    """The column to score against, and roles under which it is not learned from."""
    from iserca.edits import Role
    from iserca.io.typed_columns import chosen_column

    names = list(dataset.roles)
    guessed = [name for name, role in dataset.roles.items() if role == Role.TRUTH]
    if not (asked or guessed):
        raise InputError(
            f"Say with --truth which column holds the classes. There are: {listing(names)}."
        )
    truth = names[chosen_column(dataset.name, names, asked or guessed[0])]
    return truth, dataset.roles | dict.fromkeys(guessed, Role.IGNORE) | {truth: Role.TRUTH}
