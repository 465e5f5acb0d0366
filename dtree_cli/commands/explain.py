"""`dtree explain`."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated

import typer

from dtree_cli.commands.config import Config
from dtree_cli.commands.options import ModelPath, Reading, TableFormat, option
from dtree_cli.errors import UsageError
from dtree_cli.table.options import ReadOptions

if TYPE_CHECKING:
    from dtree_cli.api.explaining import RowExplanation
    from dtree_cli.model.model import Model

_WHOLE = "The whole model"
_ROW = "One row"
_MOST_LINES = 60


def explain(
    model_path: ModelPath,
    reading: Reading,
    data: Annotated[
        str | None, typer.Argument(metavar="DATA", help="The table that --row counts in, or - for standard input.")
    ] = None,
    node: Annotated[int | None, option(_WHOLE, "N", "Start at this node, and show its runner-up splits.")] = None,
    depth: Annotated[int | None, option(_WHOLE, "N", "Show this many levels, in full.")] = None,
    everything: Annotated[bool, option(_WHOLE, None, "Show every branch, however many.", "--all")] = False,
    rules: Annotated[bool, option(_WHOLE, None, "Print if-then rules instead.", "--rules")] = False,
    only_class: Annotated[str | None, option(_WHOLE, "CLASS", "Only the rules for this class.", "--class")] = None,
    row: Annotated[int | None, option(_ROW, "N", "Explain this row of DATA, counting from 1.")] = None,
    assignments: Annotated[
        list[str] | None, option(_ROW, "COL=VALUE", "Type a row, or change a cell of --row. Repeatable.", "--set")
    ] = None,
    reach: Annotated[
        str | None, option(_ROW, "VALUE", "The class or number to aim at. Default: any other class.")
    ] = None,
    hold: Annotated[list[str] | None, option(_ROW, "COL", "A column that must not change. Repeatable.")] = None,
    output_format: TableFormat = "text",
    config: Config = None,
) -> None:
    """Show a tree, its rules, or the reasons for one row's answer.

    For a row: the path, the evidence, each column's contribution, and the smallest changes that give another answer.

    \b
    dtree explain penguins.dtree.json
    dtree explain penguins.dtree.json --rules --class Gentoo
    dtree explain penguins.dtree.json penguins.csv --row 3 --hold island
    dtree explain playtennis.dtree.json --set Outlook=Sunny --set Humidity=High
    """
    one_row = data is not None or row is not None or bool(assignments)
    sizing = {"--depth": depth is not None, "--all": everything}
    if one_row:
        _refuse(
            sizing | {"--node": node is not None, "--rules": rules},
            "is for the whole model: drop DATA, --row and --set",
        )
    else:
        _refuse({"--reach": reach is not None, "--hold": hold}, "is for one row: add DATA --row N, or --set COL=VALUE")
    if data is None:
        _refuse({"--row": row is not None, "A reading option": reading != ReadOptions()}, "needs DATA after MODEL")
    if rules:
        _refuse(sizing, "does not apply to --rules, which are always whole: narrow them with --node or --class")
    else:
        tabular = output_format in ("csv", "markdown")
        _refuse({"--class": only_class is not None, f"--format {output_format}": tabular}, "needs --rules")
    _refuse({"--depth": depth is not None and depth < 0}, "must be 0 or more")

    from dtree_cli.model.file import load_model

    model = load_model(model_path)
    if one_row:
        from dtree_cli.api.explaining import explain_row, parse_assignments

        values = parse_assignments(model.schema, assignments or ())
        explanation = explain_row(model, data, row=row, values=values, reach=reach, hold=hold or (), reading=reading)
        _show_row(model, explanation, output_format)
    elif rules:
        _show_rules(model, node or 0, only_class, output_format)
    else:
        _show_model(model, str(model_path), node, depth, everything, output_format)


def _refuse(given: Mapping[str, object], reason: str) -> None:
    for name, present in given.items():
        if present:
            raise UsageError(f"{name} {reason}.")


def _show_row(model: "Model", explanation: "RowExplanation", output_format: str) -> None:
    from dtree_cli.render.console import notify, print_json
    from dtree_cli.render.explained import row_fields
    from dtree_cli.render.row import print_row

    notify(explanation.notices)
    if output_format == "json":
        print_json(row_fields(model, explanation))
    else:
        print_row(model, explanation)


def _show_rules(model: "Model", node: int, only_class: str | None, output_format: str) -> None:
    from dtree_cli.api.explaining import list_rules
    from dtree_cli.render.console import print_json
    from dtree_cli.render.explained import rule_fields
    from dtree_cli.render.rules import print_rules

    rules = list_rules(model, node=node, only_class=only_class)
    if output_format == "json":
        print_json(rule_fields(model, rules))
    else:
        print_rules(model, rules, output_format)


def _show_model(
    model: "Model", name: str, node: int | None, depth: int | None, everything: bool, output_format: str
) -> None:
    from dtree_cli.analysis.contest import contest_at
    from dtree_cli.analysis.importances import importances
    from dtree_cli.analysis.outline import visible_nodes
    from dtree_cli.render.console import print_json
    from dtree_cli.render.overview import print_importances, print_node, print_runners_up, print_summary
    from dtree_cli.render.tree import print_tree

    contest = contest_at(model, node or 0)
    most_lines = None if everything or depth is not None else _MOST_LINES
    if output_format == "json":
        from dtree_cli.render.explained import model_fields

        outline = visible_nodes(model.tree, contest.node, depth, most=None)
        print_json(model_fields(model, outline, contest, importances(model)))
    elif node is None:
        print_summary(model)
        print_tree(model, depth=depth, most_lines=most_lines, model_name=name)
        print_importances(model, importances(model), everything)
    else:
        print_node(model, contest)
        print_tree(model, node=node, depth=depth, most_lines=most_lines, model_name=name)
        print_runners_up(model, contest)
