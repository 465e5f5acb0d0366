"""`train --steps`: the growth of a tree, node by node."""

from collections.abc import Iterable
from typing import Any

from dtree_cli.analysis.checks import Check, Validation
from dtree_cli.analysis.evidence import evidence_at
from dtree_cli.analysis.growth import Growth, Removal, Step
from dtree_cli.analysis.outline import visible_nodes
from dtree_cli.model.conditions import Condition, all_of, describe, merged, path_conditions, walk
from dtree_cli.model.model import Model
from dtree_cli.render.gain_fields import gain_fields
from dtree_cli.render.gains import print_entries
from dtree_cli.render.page import Page
from dtree_cli.render.scores import METRIC_NAMES, score_text
from dtree_cli.render.verdict import node_sentences, rows_text, stop_text, verdict
from dtree_cli.render.words import MOST_LEVELS, answer_text, estimate_text, model_text
from dtree_cli.text import and_more, counted

_MOST_FEATURES = 10
_MOST_CHECKS = 40


def print_growth(growth: Growth, markdown: bool) -> None:
    """In the terminal the usual summary follows. Markdown ends with the finished tree instead."""
    page, grown = Page(markdown), growth.grown
    if growth.set_aside:
        page.say(f"The tree grows without the {counted(growth.set_aside, 'row')} set aside for pruning.")
    if grown.costs is not None:
        page.say("Rows count by their class's weight or cost.")
    for number, step in enumerate(growth.steps, 1):
        page.heading(f"{number}. {_place(grown, merged(step.path))}")
        _print_step(page, growth, step)
    if len(growth.steps) < growth.n_steps:
        shown = f"These are the top {len(growth.steps)} of {counted(growth.n_steps, 'node')}."
        page.say(f"{shown} For any other, use dtree gain-table with --where.", style="dim")
    if growth.validation:
        page.heading("Pruning")
        _print_validation(page, growth, growth.validation)
    elif growth.removals or grown.settings.prune != "none":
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
        "checks": [
            {
                "where": [describe(schema, own) for own in path_conditions(schema, growth.grown.tree, check.node)],
                "before": check.before,
                "after": check.after,
                "leaf": check.leaf,
            }
            for check in _shown_checks(growth)
        ],
    }


def _shown_checks(growth: Growth) -> list[Check]:
    """Those nearest the root."""
    if growth.validation and growth.final.settings.prune == "reduced-error":
        return list(growth.validation.checks[-_MOST_CHECKS:])
    return [step.check for step in growth.steps if step.check]


def _place(model: Model, conditions: Iterable[Condition]) -> str:
    return all_of([describe(model.schema, condition, MOST_LEVELS) for condition in conditions]) or "The root"


def _answer(model: Model, node: int) -> str:
    own = evidence_at(model, [node])[0]
    return own.prediction if isinstance(own.prediction, str) else answer_text(own.prediction, own.digits)


def _print_step(page: Page, growth: Growth, step: Step) -> None:
    grown, table = growth.grown, step.table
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
        if step.check or step.refused:
            page.say(*verdict(table, "would split"), *_trial(growth, step))
        else:
            page.say(*(verdict(table) if table.choice.split else [leaf, *_class_tie(grown, step.node)]))


def _trial(growth: Growth, step: Step) -> list[str]:
    """What pre-pruning makes of a split."""
    grown, check = growth.grown, step.check
    leaf, tie = f"Leaf → {_answer(grown, step.node)}", _class_tie(grown, step.node)
    if check is None or growth.validation is None:
        return [f"{leaf}: the split saves no training error.", *tie]
    metric = growth.validation.metric
    scores = f"Validation {METRIC_NAMES[metric]} with the split: {_change(metric, check.before, check.after)}."
    if check.leaf:
        return [scores, f"{leaf}: the split does no better.", *tie]
    return [scores, "The split is made." if _is_forced(grown, check) else "That is better, so the split is made."]


def _change(metric: str, before: float, after: float) -> str:
    return f"{score_text(metric, before)} → {score_text(metric, after)}"


def _is_forced(model: Model, check: Check) -> bool:
    return check.node == 0 and model.settings.root is not None


def _print_validation(page: Page, growth: Growth, validation: Validation) -> None:
    grown, metric, size = growth.grown, validation.metric, counted(growth.final.tree.n_leaves, "leaf", "leaves")
    rows = counted(validation.rows, "validation row")
    overall = f"Validation {METRIC_NAMES[metric]}: {_change(metric, validation.start, validation.end)}"
    if grown.settings.prune == "pre":
        page.say(f"Pre-pruning tried each split above on {rows}.", f"{overall}, from one leaf to {size}.")
        return
    page.say(f"From the bottom up, each subtree is tried as a leaf on {rows}.")
    shown = _shown_checks(growth)
    if earlier := len(validation.checks) - len(shown):
        page.say(f"After {counted(earlier, 'trial')} further down:", style="dim")
    lines = []
    for check in shown:
        fate = "kept, as --root asks" if _is_forced(grown, check) else "kept"
        fate = f"pruned to {_answer(grown, check.node)}" if check.leaf else fate
        place = _place(grown, path_conditions(grown.schema, grown.tree, check.node))
        lines.append(f"{place}: {_change(metric, check.before, check.after)}, {fate}")
    if lines:
        page.items(lines)
    page.say(f"{overall}, from {counted(grown.tree.n_leaves, 'leaf', 'leaves')} to {growth.final.tree.n_leaves:,}.")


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
