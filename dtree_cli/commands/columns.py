"""`dtree columns`."""

from dtree_cli.commands.config import Config
from dtree_cli.commands.options import Columns, Data, Reading, TableFormat
from dtree_cli.render.console import notify


def columns(
    data: Data, *, roles: Columns, reading: Reading, output_format: TableFormat = "text", config: Config = None
) -> None:
    """Show how a table is read: each column's type, role, gaps and values.

    It takes the column and reading options of train, so you can try them here first.

    Examples:

        dtree columns export.csv

        dtree columns export.csv -t churn --categorical zip --na unknown
    """
    from dtree_cli.api.tables import describe_columns
    from dtree_cli.render.columns import print_columns

    summary = describe_columns(data, roles, reading)
    notify(summary.notices)
    print_columns(summary, output_format)
