"""`dtree gain-table`."""

from typing import TYPE_CHECKING, Annotated, Literal

from dtree_cli.choices import Algorithm, Criterion
from dtree_cli.commands.config import Config
from dtree_cli.commands.groups import Group
from dtree_cli.commands.options import Columns, Data, Reading, TableFormat, option
from dtree_cli.errors import UsageError

if TYPE_CHECKING:
    from dtree_cli.api.gains import GainRequest

_NODE = "The node and its splits"
_DETAIL = "More detail"
_CUTS_ON_A_SCREEN = 40

Unit = Annotated[Literal["bits", "nats"] | None, option(_NODE, None, "The unit of entropy. Default: bits.")]


def _node(
    where: Annotated[
        list[str] | None, option(_NODE, "COND", "Only rows such as Outlook=Sunny or 'age<=30'. Repeatable.")
    ] = None,
    algorithm: Annotated[
        Algorithm, option(_NODE, None, "Mark the split that this one takes. Default: auto.", "-a", "--algorithm")
    ] = "auto",
    criterion: Annotated[Criterion | None, option(_NODE, None, "Default: the algorithm's own.")] = None,
    unit: Unit = None,
) -> "GainRequest":
    from dtree_cli.api.gains import GainRequest

    return GainRequest(algorithm=algorithm, criterion=criterion, where=where or (), unit=unit)


NodeOptions = Annotated["GainRequest", Group(_node)]


def gain_table(
    data: Data,
    roles: Columns,
    node: NodeOptions,
    reading: Reading,
    steps: Annotated[bool, option(_DETAIL, None, "Show the counts and the arithmetic.", "--steps")] = False,
    thresholds: Annotated[str | None, option(_DETAIL, "COL", "List this column's candidate cuts.")] = None,
    output_format: TableFormat = "text",
    config: Config = None,
) -> None:
    """Compare the features at one node: entropy, gain, gain ratio, Gini index and best threshold.

    \b
    dtree gain-table playtennis.csv --steps
    dtree gain-table playtennis.csv --where Outlook=Sunny
    dtree gain-table iris.csv -a cart --thresholds petal_width
    """
    if steps and output_format == "csv":
        raise UsageError("--steps does not fit in a CSV table. Use --format markdown or json.")

    from dataclasses import replace

    from dtree_cli.api.gains import compute_gains
    from dtree_cli.render.console import notify, print_json
    from dtree_cli.render.gain_fields import gain_fields, print_gain_csv
    from dtree_cli.render.gains import print_gains
    from dtree_cli.render.progress import progress_bar

    request = replace(node, roles=roles, reading=reading, thresholds=thresholds)
    if output_format in ("text", "markdown"):
        request = replace(request, most_cuts=_CUTS_ON_A_SCREEN)
    with progress_bar("Reading"):
        gains = compute_gains(data, request)
    notify(gains.notices)
    if output_format == "json":
        print_json(gain_fields(gains.table, gains.cuts, steps))
    elif output_format == "csv":
        print_gain_csv(gains.table, gains.cuts)
    else:
        print_gains(gains.table, gains.cuts, steps, output_format == "markdown")
