"""`dtree columns`."""

from dataclasses import replace
from typing import Annotated

from dtree_cli.commands.config import Config
from dtree_cli.commands.options import COLUMNS, Columns, Data, Reading, TableFormat, option
from dtree_cli.render.console import notify


def columns(
    data: Data,
    *,
    roles: Columns,
    group: Annotated[str | None, option(COLUMNS, "COL", "The column whose rows train keeps in one fold.")] = None,
    order: Annotated[str | None, option(COLUMNS, "COL", "The column by which train holds out the latest rows.")] = None,
    reading: Reading,
    output_format: TableFormat = "text",
    config: Config = None,
) -> None:
    """Show how a table is read: each column's type, role, gaps and values.

    It takes the column and reading options of train, so you can try them here first.

    dtree columns export.csv

    dtree columns export.csv -t churn --categorical zip --na unknown
    """
    from dtree_cli.api.tables import describe_columns
    from dtree_cli.render.columns import print_columns

    summary = describe_columns(data, replace(roles, group=group, order=order), reading)
    notify(summary.notices)
    print_columns(summary, output_format)
