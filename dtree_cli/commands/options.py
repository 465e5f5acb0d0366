"""Arguments and options that mean the same in every command."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from dtree_cli.choices import Task
from dtree_cli.commands.groups import Group
from dtree_cli.table.options import ReadOptions, Roles

Data = Annotated[str, typer.Argument(metavar="DATA", help="A CSV or Parquet file, or - for standard input.")]
ModelPath = Annotated[Path, typer.Argument(metavar="MODEL", help="A model saved by dtree train.")]
TableFormat = Annotated[
    Literal["text", "json", "csv", "markdown"], typer.Option("--format", help="How to print the result.")
]

COLUMNS = "Columns"
READING = "Reading the file"


def option(panel: str, metavar: str | None, text: str, *names: str) -> typer.models.OptionInfo:
    """An option in a named part of `--help`, for use in `Annotated`."""
    info: typer.models.OptionInfo = typer.Option(
        *names, metavar=metavar, help=text, rich_help_panel=panel, show_default=False
    )
    return info


def _read_options(
    delimiter: Annotated[str | None, option(READING, "CHAR", "The separator; 'tab' for tabs.")] = None,
    decimal: Annotated[str | None, option(READING, "CHAR", "The decimal mark: . or ,")] = None,
    encoding: Annotated[str | None, option(READING, "NAME", "If not UTF-8: gbk, cp1252, utf-16 …")] = None,
    na: Annotated[list[str] | None, option(READING, "WORD", "A word that means missing. Repeatable.")] = None,
    header: Annotated[
        bool | None, option(READING, None, "Whether the first row names the columns.", "--header/--no-header")
    ] = None,
    skip_rows: Annotated[int | None, option(READING, "N", "Lines to skip above the header.")] = None,
    date_format: Annotated[str | None, option(READING, "FORMAT", "How dates are written, as in %d/%m/%Y.")] = None,
) -> ReadOptions:
    return ReadOptions(
        delimiter=delimiter,
        decimal=decimal,
        encoding=encoding,
        na=tuple(na or ()),
        header=header,
        skip_rows=skip_rows,
        date_format=date_format,
    )


def _roles(
    target: Annotated[
        str | None, option(COLUMNS, "COL", "The column to predict. Default: the last.", "-t", "--target")
    ] = None,
    task: Annotated[Task | None, option(COLUMNS, None, "Default: judged from the target.")] = None,
    features: Annotated[list[str] | None, option(COLUMNS, "COL", "Use only these columns. Repeatable.")] = None,
    ignore: Annotated[list[str] | None, option(COLUMNS, "COL", "Leave a column out. Repeatable.")] = None,
    categorical: Annotated[list[str] | None, option(COLUMNS, "COL", "Read as categories. Repeatable.")] = None,
    numeric: Annotated[list[str] | None, option(COLUMNS, "COL", "Read as numbers. Repeatable.")] = None,
    weight: Annotated[str | None, option(COLUMNS, "COL", "How many rows each row counts as.")] = None,
) -> Roles:
    return Roles(
        target=target,
        task=task,
        features=tuple(features or ()),
        ignore=tuple(ignore or ()),
        categorical=tuple(categorical or ()),
        numeric=tuple(numeric or ()),
        weight=weight,
    )


Reading = Annotated[ReadOptions, Group(_read_options)]
Columns = Annotated[Roles, Group(_roles)]
