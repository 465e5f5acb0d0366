"""A tree in the terminal: one branch a line, with its evidence in columns on the right."""

from collections.abc import Iterator
from itertools import accumulate

from rich.console import Console
from rich.text import Text

from dtree_cli.analysis.evidence import Evidence, evidence_at
from dtree_cli.analysis.outline import Outline, subtree_levels, visible_nodes
from dtree_cli.model.conditions import Condition, walk
from dtree_cli.model.model import Model
from dtree_cli.render.console import console
from dtree_cli.render.layout import GAP, Column, Line, print_command, print_lines, print_wrapped
from dtree_cli.render.words import answer_text, class_style, commonest, condition_text, percent
from dtree_cli.text import counted, printable, rounded_number, weight_text

_BAR = 10


def print_tree(
    model: Model, *, node: int = 0, depth: int | None = None, most_lines: int | None = 60, model_name: str = "MODEL"
) -> None:
    """Print the tree from `node` down, in at most `most_lines` branches. None shows them all."""
    out = console()
    if depth is None and most_lines is not None:
        depth = max(out.width // 2 - 14, 8) // 2  # as deep as leaves room for the conditions
    outline = visible_nodes(model.tree, node, depth, most_lines)
    evidence = evidence_at(model, outline.nodes)
    visits = walk(model.schema, model.tree, node, lambda parent: outline.children.get(parent, ()))
    labels = [_label(model, outline, visit.entry, own) for visit, own in zip(visits, evidence, strict=True)]

    def room(columns: list[Column]) -> int:
        return out.width - sum(column.width + GAP for column in columns)

    # Worst is a broken condition, then a shortened class name, then an answer that goes below its condition.
    layouts = []
    for step, brief in ((3, False), (2, False), (3, True), (2, True)):
        columns, lines = _columns(model, evidence, out.width, brief), list(_lines(model, outline, labels, step))
        width = room(columns)
        broken = sum(line.width - line.tail.cell_len > width for line in lines)
        harm = (broken, brief, any(line.width > width for line in lines))
        layouts.append((harm, columns, lines))
        if not any(harm):
            break
    _, columns, lines = min(layouts, key=lambda layout: layout[0])  # the roomiest among equals
    spare = room(columns) - max(line.width for line in lines)
    if out.color_system and not out.no_color and not model.tree.regression and spare >= _BAR + GAP:
        columns.insert(1, Column("", [_bar(own.shares) for own in evidence]))
    print_lines(out, lines, columns)
    if outline.hidden:
        _print_how_to_see_more(out, model, outline, model_name)


def _lines(model: Model, outline: Outline, labels: list[tuple[Text, Text]], step: int) -> Iterator[Line]:
    """Hang the labels on rails, each level `step` characters further in."""
    positions = {node: position for position, node in enumerate(outline.nodes)}
    tee, corner = (fork + "─" * (step - 2) + " " for fork in "├└")
    stack: list[Line | tuple[int, str, str]] = [(outline.root, "", "")]
    while stack:
        entry = stack.pop()
        if isinstance(entry, Line):
            yield entry
            continue
        node, start, rails = entry
        shown = outline.children.get(node, [])
        label, answer = labels[positions[node]]
        yield Line(label, positions[node], start, rails + ("│ " if shown else "  "), answer)
        left_out = int(model.tree.n_children[node]) - len(shown) if shown else 0
        if left_out:
            stack.append(
                Line(Text(f"… {counted(left_out, 'more branch', 'more branches')}", "dim"), None, rails + corner)
            )
        for child in reversed(shown):
            last = child == shown[-1] and not left_out
            stack.append((child, rails + (corner if last else tee), rails + (" " if last else "│").ljust(step)))


def _label(model: Model, outline: Outline, condition: Condition | None, evidence: Evidence) -> tuple[Text, Text]:
    """The condition, and the answer if nothing is shown below it."""
    label = Text(condition_text(model.schema, condition) if condition else printable(model.schema.target))
    answer = Text()
    if evidence.node not in outline.children:
        answer.append(" → ", "dim").append(
            answer_text(evidence.prediction, evidence.digits), f"bold {class_style(evidence.label)}"
        )
        if evidence.node in outline.hidden:
            answer.append(f" (+{outline.hidden[evidence.node]:,})", "dim")
    return label, answer


def _columns(model: Model, evidence: list[Evidence], width: int, brief: bool) -> list[Column]:
    rows = Column("rows", [Text(weight_text(own.rows)) for own in evidence])
    numbers = Column("node", [Text(str(own.node), "dim") for own in evidence])
    if model.tree.regression:
        means = [Text(answer_text(own.prediction, own.digits)) for own in evidence]
        deviations = [Text(rounded_number(own.deviation or 0, 3), "dim") for own in evidence]
        return [rows, Column("value", means), Column("± sd", deviations), numbers]
    names = [Text(printable(name), class_style(label)) for label, name in enumerate(model.schema.classes)]
    headers = _initials(names) if brief else names
    if sum(max(header.cell_len, 4) + GAP for header in headers) <= width * 3 // 8:
        shares = [own.shares for own in evidence]
        by_class = [Column(name, [_share(own[label]) for own in shares]) for label, name in enumerate(headers)]
        return [rows, *by_class, numbers]
    cells = [_leading_shares(own, names, width // 4) for own in evidence]
    return [rows, Column("classes", cells, right=False), numbers]


def _initials(names: list[Text]) -> list[Text]:
    """The starts of the names, if they tell the classes apart."""
    starts = [name.copy() for name in names]
    for start in starts:
        start.truncate(5, overflow="ellipsis")
    return starts if len({start.plain for start in starts}) == len(names) else names


def _share(share: float) -> Text:
    return Text(percent(share)) if share else Text("·", "dim")


def _leading_shares(evidence: Evidence, names: list[Text], room: int) -> Text:
    """The commonest classes, as many as fit."""
    shares, cell = evidence.shares, Text()
    for label in commonest(shares, 4):
        part = Text.assemble(", " if cell else "", percent(shares[label]).rjust(0 if cell else 4), " ", names[label])
        if cell and cell.cell_len + part.cell_len > room:
            break
        cell += part
    cell.truncate(room + 4, overflow="ellipsis")
    return cell


def _bar(shares: tuple[float, ...]) -> Text:
    bar = Text()
    for label, edge in enumerate(accumulate(shares)):
        bar.append("■" * (round(edge * _BAR) - len(bar)), class_style(label))
    return bar


def _print_how_to_see_more(out: Console, model: Model, outline: Outline, model_name: str) -> None:
    tree = model.tree
    total = sum(level.stop - level.start for level in subtree_levels(tree, outline.root))
    folded = [node for node in outline.hidden if node not in outline.children and node != outline.root]
    note = f"{len(outline.nodes):,} of {total:,} nodes shown."
    if folded:
        heaviest = max(folded, key=lambda node: tree.weight[node])
        print_wrapped(out, Text(f"{note} (+N) marks a folded branch of N leaves. To open one:", "dim"))
        print_command(out, "explain", model_name, "--node", str(heaviest))
    else:
        print_wrapped(out, Text(f"{note} To see every branch:", "dim"))
        print_command(out, "explain", model_name, *(["--node", str(outline.root)] if outline.root else []), "--all")
