"""The options that every command which reads a file shares."""

from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from dataclasses import fields

from iserca.edits import Role
from iserca.io.options import DECIMAL_MARKS, SEPARATORS, SUBFOLDER_MEANINGS, ReadOptions


def add_arguments(parser: ArgumentParser, roles: bool = True) -> None:
    """Without `roles`, leave out the options that say what a column is for."""
    add = parser.add_argument_group("reading the file").add_argument
    if roles:
        add("--truth", metavar="COLUMN", help="the column to score against")
        add("--labels", metavar="COLUMN", help="the column of known labels, to learn from")
        add(
            "--role",
            dest="roles",
            action="append",
            type=_column_and_role,
            metavar="COLUMN=ROLE",
            help=f"one of {', '.join(Role)}; may be repeated",
        )
        add("--subfolders", choices=SUBFOLDER_MEANINGS, help="what the names of subfolders are")
    add("--sheet", help="the sheet of a workbook, or the array or file in an archive")
    add("--separator", type=_separator, choices=SEPARATORS, help="what stands between cells")
    add("--quotes", action=BooleanOptionalAction, help="whether quotation marks enclose cells")
    add("--encoding", help="of a text file, such as utf-8 or cp1250")
    add("--header", action=BooleanOptionalAction, help="whether a row names the columns")
    for name, what in (("header", ""), ("first", " of data"), ("last", " of data")):
        add(f"--{name}-row", type=_row, metavar="N", help=f"the {name} row{what}, counted from 1")
    add("--decimal", choices=DECIMAL_MARKS, help="how to read numbers such as 1,234")


def read_options(args: Namespace) -> ReadOptions:
    given = {field.name: getattr(args, field.name, None) for field in fields(ReadOptions)}
    return ReadOptions.of(given)


def _column_and_role(text: str) -> tuple[str, Role]:
    column, _, role = text.rpartition("=")
    if not column or role not in list(Role):
        raise ArgumentTypeError(f"write COLUMN=ROLE, with one of {', '.join(Role)}")
    return column, Role(role)


def _separator(text: str) -> str:
    """The mark itself will do for its name."""
    marks = {mark: name for name, mark in SEPARATORS.items()} | {"\\t": "tab"}
    return marks.get(text, text)


def _row(text: str) -> int:
    if not text.isdecimal() or not 0 < int(text) < 2**31:
        raise ArgumentTypeError("rows count from 1")
    return int(text)
