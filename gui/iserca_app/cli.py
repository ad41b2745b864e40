"""The `iserca` command. Qt is imported only on the way to a window."""

import argparse
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from iserca.disk.log import report_fault
from iserca.errors import InputError
from iserca.study.demos import DEMOS
from iserca_app import system_libraries
from iserca_app.commands import reading_options

_COMMANDS = {
    "inspect": "say how a file is read",
    "fit": "label a file's rows from links, labels or a list of names",
    "apply": "label new rows with a project's model",
    "audit": "list a labeled file's rows, likeliest wrong label first",
    "score": "score the projects handed in for a lesson's challenge",
    "experiment": "rerun the paper's experiment",
}
_INTERRUPTED = 130  # what shells report for Ctrl+C


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    # Our matrices are small, and a second BLAS thread was measured to slow them down.
    for library in ("OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):  # the second is macOS's
        os.environ.setdefault(library, "1")
    try:
        if words and words[0] in _COMMANDS:
            command = import_module(f"iserca_app.commands.{words[0]}")
            parser = argparse.ArgumentParser(f"iserca {words[0]}", description=_COMMANDS[words[0]])
            command.add_arguments(parser)
            command.run(parser.parse_args(words[1:]))
        else:
            _open_window(_window_parser().parse_args(words))
    except InputError as error:
        print(f"iserca: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:  # as when the output goes to `head`
        return 1
    except Exception as error:
        print(f"iserca: {report_fault(error)}", file=sys.stderr)
        return 1
    return 0


def _window_parser() -> argparse.ArgumentParser:
    commands = "".join(f"\n  iserca {name:12}{purpose}" for name, purpose in _COMMANDS.items())
    parser = argparse.ArgumentParser(
        "iserca",
        description="Sort data by example: draw links on a map, and leave with labels.",
        epilog=f"commands that need no window (each has --help):{commands}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"iserca {version('iserca')}")
    what = parser.add_mutually_exclusive_group()
    what.add_argument("path", nargs="?", type=Path, help="a table, a folder or a project to open")
    what.add_argument("--demo", choices=DEMOS, help="open a demo")
    what.add_argument("--lesson", metavar="N", help="start a lesson, by its number or its file")
    parser.add_argument("--links", type=Path, metavar="FILE", help="links to add: a,b,same")
    parser.add_argument(
        "--screenshot", type=Path, metavar="PNG", help="save the window once settled, and exit"
    )
    reading_options.add_arguments(parser)
    return parser


def _open_window(args: argparse.Namespace) -> None:
    if (args.links or args.truth) and not (args.path or args.demo):
        raise InputError("--links and --truth need a file or a --demo.")
    for path in (args.path, args.links):
        if path and not path.exists():
            raise InputError(f"There is no file or folder {path}.")
    if args.screenshot and not system_libraries.has_display():
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    if obstacle := system_libraries.obstacle():
        raise InputError(obstacle)
    system_libraries.load_qt()
    from iserca_app.launch import launch

    launch(args)
