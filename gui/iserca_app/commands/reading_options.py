"""The options that every command which reads a file shares."""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from dataclasses import fields

from iserca.io.options import DECIMAL_MARKS, SUBFOLDER_MEANINGS, ReadOptions


def add_arguments(parser: ArgumentParser, roles: bool = True) -> None:
    """Without `roles`, leave out the options that say what a column is for."""
    group = parser.add_argument_group("reading the file")
    if roles:
        group.add_argument("--truth", metavar="COLUMN", help="the column to score against")
        group.add_argument("--labels", metavar="COLUMN", help="a partly filled one to learn from")
        group.add_argument(
            "--subfolders", choices=SUBFOLDER_MEANINGS, help="what the names of subfolders are"
        )
    group.add_argument("--sheet", help="the sheet of a workbook, or the array of a MAT or NPZ file")
    group.add_argument(
        "--header", action=BooleanOptionalAction, help="whether the first row names the columns"
    )
    group.add_argument("--decimal", choices=DECIMAL_MARKS, help="how to read numbers such as 1,234")


def read_options(args: Namespace) -> ReadOptions:
    return ReadOptions(
        **{field.name: getattr(args, field.name, None) for field in fields(ReadOptions)}
    )
