"""dtree export"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from dtree_cli.commands.options import ModelPath, option
from dtree_cli.errors import UsageError
from dtree_cli.export import DialectName, Language
from dtree_cli.files import atomic_write, refuse_overwriting
from dtree_cli.render.console import notify
from dtree_cli.text import printable

SQL = "SQL"


def export(
    model: ModelPath,
    to: Annotated[Language, typer.Option("--to", help="The language to write.")],
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="FILE", help="Default: standard output.")
    ] = None,
    dialect: Annotated[DialectName | None, option(SQL, None, "The engine. Default: sqlite.")] = None,
    table: Annotated[str | None, option(SQL, "NAME", "The table to read, or SCHEMA.NAME. Default: data.")] = None,
    proba: Annotated[bool, option(SQL, None, "Add a column proba_<label> for each class.", "--proba")] = False,
    suffix: Annotated[
        str | None, option(SQL, "TEXT", "End the new columns' names with this, if the table has them already.")
    ] = None,
) -> None:
    """Write a tree as a SQL query, a Python module or a diagram.

    The query and the module give the same answers as dtree predict.

    dtree export iris.dtree.json --to sql --dialect duckdb --table flowers --proba

    dtree export iris.dtree.json --to python -o iris_tree.py

    dtree export iris.dtree.json --to dot | dot -Tsvg -o iris.svg
    """
    from dtree_cli.export.diagrams import to_dot, to_mermaid
    from dtree_cli.export.python import to_python
    from dtree_cli.model.file import load_model

    for_sql = {"--dialect": dialect, "--table": table, "--proba": proba or None, "--suffix": suffix}
    if to != "sql" and (given := [name for name, value in for_sql.items() if value is not None]):
        raise UsageError(f"{given[0]} applies only to --to sql. Leave it out.")
    output = None if str(output) == "-" else output
    refuse_overwriting(output, model)
    loaded = load_model(model)
    if to == "sql":
        from dtree_cli.export.sql import free_suffix, to_sql

        notices = [] if dialect else ["The query is for SQLite. Choose another engine with --dialect."]
        chosen = free_suffix(loaded, proba) if suffix is None else suffix
        if chosen and suffix is None:
            notices.append(
                f"The data has a column named like a new one, so the answer is prediction{chosen}. See --suffix."
            )
        text = to_sql(loaded, dialect or "sqlite", "data" if table is None else table, proba=proba, suffix=chosen)
        notify(notices)
    else:
        text = {"python": to_python, "dot": to_dot, "mermaid": to_mermaid}[to](loaded)
    _write(text, output)


def _write(text: str, output: Path | None) -> None:
    if output is not None:
        with atomic_write(output) as stream:
            stream.write(text.encode())
    elif sys.stdout.isatty() and any(printable(line) != line for line in text.split("\n")):
        # SQL has no escapes for a quoted name.
        raise UsageError(
            "A name in this query holds a control character, which a terminal would obey. Save it with -o."
        )
    else:
        sys.stdout.write(text)
