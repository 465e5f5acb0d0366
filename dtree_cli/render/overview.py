"""The whole model, or one node of it, in the terminal."""

from rich.console import Console
from rich.text import Text

from dtree_cli.analysis.contest import Contest
from dtree_cli.analysis.evidence import evidence_at
from dtree_cli.analysis.importances import Importance
from dtree_cli.model.conditions import Condition, describe, describe_split, features_of
from dtree_cli.model.model import Model
from dtree_cli.model.schema import Schema
from dtree_cli.model.tree import Kind, Split
from dtree_cli.render.console import console
from dtree_cli.render.layout import (
    Column,
    Line,
    bar,
    print_command,
    print_heading,
    print_lines,
    print_table,
    print_wrapped,
)
from dtree_cli.render.words import (
    IMPURITIES,
    MOST_LEVELS,
    answer_text,
    class_style,
    condition_text,
    estimate_text,
    evidence_text,
    model_text,
)
from dtree_cli.text import and_more, counted, printable, rounded_number

_MOST_FEATURES = 15


def print_summary(model: Model) -> None:
    out = console()
    print_wrapped(out, Text(model_text(model), "bold"))
    if model.estimate:
        print_wrapped(out, estimate_text(model.estimate))
    out.print()


def print_importances(model: Model, importances: list[Importance], everything: bool = False) -> None:
    used = [own for own in importances if own.splits]
    if not used:
        return
    out, shown = console(), used if everything else used[:_MOST_FEATURES]
    print_heading(out, "Importance", f"share of the drop in {IMPURITIES[model.impurity]}")
    columns = [
        Column("", [f"{own.importance:.1%}" for own in shown]),
        Column("", [bar(own.importance / (used[0].importance or 1), "blue") for own in shown], right=False),
        Column("", [Text(counted(own.splits, "split"), "dim") for own in shown], right=False),
    ]
    print_table(out, [printable(own.name) for own in shown], columns)
    if len(shown) < len(used):
        print_wrapped(out, Text(f"…{and_more(len(used) - len(shown))}, which --all lists", "dim"), 2)
    if unused := [printable(own.name) for own in importances if not own.splits]:
        listed = unused if everything else unused[:_MOST_FEATURES]
        rest = and_more(len(unused) - len(listed))
        print_wrapped(out, Text(f"Not used: {', '.join(listed)}{rest}", "dim"), 2)


def print_node(model: Model, contest: Contest) -> None:
    out, node = console(), contest.node
    evidence = evidence_at(model, [node])[0]
    place = f"Node {node}, under node {model.tree.parent[node]}" if node else "Node 0, the root"
    answer = (answer_text(evidence.prediction, evidence.digits), f"bold {class_style(evidence.label)}")
    print_wrapped(out, Text.assemble((place, "bold"), ", predicts ", answer))
    lines = [Line(Text(evidence_text(model.schema, evidence)), None)]
    for position, condition in enumerate(contest.conditions):
        start = "    and " if position else "  where "
        lines.append(Line(Text(condition_text(model.schema, condition)), None, start, " " * 10))
    print_lines(out, lines, [])
    out.print()


def print_runners_up(model: Model, contest: Contest) -> None:
    if contest.chosen is None:
        return
    out = console()
    if not contest.runners_up:
        print_heading(out, "Runner-up splits")
        _print_how_to_compare(out, model, contest)
        return
    print_heading(out, "Runner-up splits", f"drop in {IMPURITIES[model.impurity]}")
    splits = [contest.chosen, *(rival.split for rival in contest.runners_up)]
    gains = [contest.gain, *(rival.gain for rival in contest.runners_up)]
    best = max(gain or 0 for gain in gains) or 1
    written = rounded_number if model.tree.regression else "{:.4f}".format
    columns = [
        Column("", ["" if gain is None else written(gain) for gain in gains]),
        Column("", [bar(max(gain or 0, 0) / best, "blue", 12) for gain in gains], right=False),
        Column("", [Text("chosen", "bold"), *[""] * len(contest.runners_up)]),
    ]
    print_table(out, [printable(split_text(model.schema, split, MOST_LEVELS)) for split in splits], columns)
    if model.settings.criterion == "gain-ratio":
        print_wrapped(out, Text("The choice went by gain ratio, so the chosen drop need not be the largest.", "dim"), 2)


def split_text(schema: Schema, split: Split, most_levels: int | None = None) -> str:
    return describe_split(schema, split, most_levels) + " (one branch each)" * (split.kind == Kind.MULTIWAY)


def _print_how_to_compare(out: Console, model: Model, contest: Contest) -> None:
    reason = "The model holds none for this node: it keeps them for its top nodes only."
    if model.rivals and contest.node < max(model.rivals):
        reason = "The model holds none for this node."
    print_wrapped(out, f"{reason} To compare the columns here, give the training data:", 2)
    filters = [part for condition in contest.conditions for part in _where(model, condition)]
    schema, settings = model.schema, model.settings
    algorithm = "cart" if settings.algorithm == "auto" else settings.algorithm  # whose two-way splits it makes
    options = ["-t", schema.target, "--task", schema.task, "-a", algorithm]
    options += ["--criterion", settings.criterion] if settings.criterion and schema.classes else []
    options += ["--weight", settings.weight] if settings.weight else []
    print_command(out, "gain-table", "DATA", *options, *filters, indent=4)


def _where(model: Model, condition: Condition) -> list[str]:
    """`gain-table` spreads the gaps that a condition does not mention, so a tree that turns them away says so."""
    filters = [describe(model.schema, condition)]
    if not condition.missing and not model.tree.spreads:
        features = (model.schema.features[index] for index in features_of(condition))
        filters += [f"{feature.name} is known" for feature in features if feature.has_gaps]
    return [part for text in dict.fromkeys(filters) for part in ("--where", text)]
