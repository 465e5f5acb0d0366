"""`train --steps`: the growth of a tree, node by node."""

from collections.abc import Iterable
from typing import Any

from dtree_cli.analysis.evidence import evidence_at
from dtree_cli.analysis.growth import Growth, Removal, Step
from dtree_cli.analysis.outline import visible_nodes
from dtree_cli.model.conditions import Condition, all_of, describe, merged, walk
from dtree_cli.model.model import Model
from dtree_cli.render.gain_fields import gain_fields
from dtree_cli.render.gains import print_entries
from dtree_cli.render.page import Page
from dtree_cli.render.verdict import node_sentences, rows_text, stop_text, verdict
from dtree_cli.render.words import MOST_LEVELS, answer_text, estimate_text, model_text
from dtree_cli.text import and_more, counted

_MOST_FEATURES = 10


def print_growth(growth: Growth, markdown: bool) -> None:
    """In the terminal the usual summary follows. Markdown ends with the finished tree instead."""
    page, grown = Page(markdown), growth.grown
    if growth.set_aside:
        page.say(f"The tree grows without the {counted(growth.set_aside, 'row')} set aside for pruning.")
    if grown.costs is not None:
        page.say("Rows count by their class's weight or cost.")
    for number, step in enumerate(growth.steps, 1):
        page.heading(f"{number}. {_place(grown, merged(step.path))}")
        _print_step(page, grown, step)
    if len(growth.steps) < grown.tree.n_nodes:
        shown = f"These are the top {len(growth.steps)} of {counted(grown.tree.n_nodes, 'node')}."
        page.say(f"{shown} For any other, use dtree gain-table with --where.", style="dim")
    if growth.removals or grown.settings.prune != "none":
        page.heading("Pruning")
        _print_pruning(page, growth)
    if growth.final.tree.shrinkage and grown.tree.regression:
        page.say("In the finished tree, each mean is pulled a little towards those above it.")
    page.heading("The tree")
    if markdown:
        _print_markdown_tree(page, growth.final)


def growth_fields(growth: Growth) -> dict[str, Any]:
    schema = growth.grown.schema
    return {
        "steps": [
            (gain_fields(step.table) if step.table else {"rows": 0.0, "stop": "empty"})
            | {"where": [describe(schema, condition) for condition in step.path]}
            for step in growth.steps
        ],
        "grown_nodes": growth.grown.tree.n_nodes,
        "grown_leaves": growth.grown.tree.n_leaves,
        "pruned": [
            {"where": [describe(schema, own) for own in cut.conditions], "leaves": cut.leaves, "raised": cut.raised}
            for cut in growth.removals
        ],
    }


def _place(model: Model, conditions: Iterable[Condition]) -> str:
    return all_of([describe(model.schema, condition, MOST_LEVELS) for condition in conditions]) or "The root"


def _answer(model: Model, node: int) -> str:
    prediction = evidence_at(model, [node])[0].prediction
    return prediction if isinstance(prediction, str) else answer_text(prediction)


def _print_step(page: Page, grown: Model, step: Step) -> None:
    table = step.table
    leaf = f"Leaf → {_answer(grown, step.node)}: {stop_text(table)}."
    if table is None:
        page.say(leaf)
    elif table.choice.stop in ("pure", "inseparable"):
        page.say(f"{rows_text(table.schema, table.node)}. {leaf}", *_class_tie(grown, step.node))
    else:
        page.say(*node_sentences(table))
        able = [entry for entry in table.entries if entry.division]
        shown = [entry for rank, entry in enumerate(able) if rank < _MOST_FEATURES or table.is_chosen(entry)]
        if shown:
            print_entries(page, table, shown)
        if len(shown) < len(able):
            page.say(f"…{and_more(len(able) - len(shown), 'feature')} with less gain.", style="dim")
        page.say(*(verdict(table) if table.choice.split else [leaf, *_class_tie(grown, step.node)]))


def _class_tie(model: Model, node: int) -> list[str]:
    counts = sorted(evidence_at(model, [node])[0].counts)
    tied = model.costs is None and len(counts) > 1 and counts[-1] - counts[-2] <= 1e-9 * counts[-1]
    return ["The classes tie; the one that appears first in the table wins."] * tied


def _print_pruning(page: Page, growth: Growth) -> None:
    settings, before = growth.final.settings, counted(growth.grown.tree.n_leaves, "leaf", "leaves")
    method = f"{settings.prune} pruning".capitalize() + (f" (alpha {settings.alpha:.3g})" if settings.alpha else "")
    if not growth.removals:
        page.say(f"{method} keeps the whole tree of {before}.")
        return
    if settings.algorithm == "c45":
        collapse = "C4.5 drops the splits that save no training error"
        method = collapse + "." if settings.prune == "none" else f"{collapse}, and {method.lower()} follows."
        page.say(f"{method} That takes the tree from {before} to {growth.final.tree.n_leaves:,}.")
    else:
        page.say(f"{method} takes the tree from {before} to {growth.final.tree.n_leaves:,}.")
    page.items([_removal_text(growth, removal) for removal in growth.removals])
    if rest := growth.n_removals - len(growth.removals):
        page.say(f"…{and_more(rest, 'subtree')}.", style="dim")


def _removal_text(growth: Growth, removal: Removal) -> str:
    leaves = counted(removal.leaves, "leaf", "leaves")
    if removal.raised:
        fate = "its heaviest branch is raised in place of its test"
    else:
        fate = f"{leaves} become one → {_answer(growth.final, removal.final_node)}"
    return f"{_place(growth.grown, removal.conditions)}: {fate}"


def _print_markdown_tree(page: Page, model: Model) -> None:
    page.say(f"{model_text(model)}.", *([estimate_text(model.estimate)] if model.estimate else []))
    outline = visible_nodes(model.tree)
    lines, depths = [], []
    for visit in walk(model.schema, model.tree, 0, lambda parent: outline.children.get(parent, ())):
        node = visit.node
        line = model.schema.target if visit.entry is None else _place(model, [visit.entry])
        if node not in outline.children:
            line += f" → {_answer(model, node)}"
        if node in outline.hidden:
            line += f" ({counted(outline.hidden[node], 'leaf', 'leaves')} not shown)"
        lines.append(line)
        depths.append(int(model.tree.depths[node]))
    page.items(lines, depths)
