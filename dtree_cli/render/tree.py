"""A tree in the terminal: one branch a line, with its evidence in columns on the right."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from rich.console import Console
from rich.text import Text

from dtree_cli.analysis.evidence import Evidence, evidence_at
from dtree_cli.analysis.outline import Outline, count_leaves, visible_nodes
from dtree_cli.model.conditions import describe, reachable_condition
from dtree_cli.model.model import Model
from dtree_cli.render.console import console
from dtree_cli.render.words import MOST_LEVELS, answer_text, class_style, commonest, percent
from dtree_cli.text import counted, printable, rounded_number, weight_text

_GAP = 2  # between columns
_BAR = 10
_LEAST_LABEL = 20  # the room that a condition keeps, however deep it is


@dataclass(frozen=True)
class _Column:
    header: Text
    cells: list[Text]  # one for each node of the outline
    right: bool = True

    @property
    def width(self) -> int:
        return max(cell.cell_len for cell in (self.header, *self.cells))


@dataclass(frozen=True)
class _Line:
    rails: tuple[bool, ...]  # for each level from the top down to this one, whether a later branch follows
    label: Text
    position: int | None  # in the outline; None for the branches that are left out
    opened: bool = False


def print_tree(
    model: Model, *, node: int = 0, depth: int | None = None, most_lines: int | None = 60, model_name: str = "MODEL"
) -> None:
    """Print the tree from `node` down, in at most `most_lines` branches. None shows them all."""
    out = console()
    fitting = max(out.width // 2 - _LEAST_LABEL // 2, 8) // 2 if depth is None and most_lines is not None else depth
    outline = visible_nodes(model.tree, node, fitting, most_lines)
    evidence = evidence_at(model, outline.nodes)
    lines = list(_lines(model, outline, evidence))
    columns = _columns(model, evidence, out.width)
    wanted = max(3 * len(line.rails) + line.label.cell_len for line in lines)
    room = out.width - sum(column.width + _GAP for column in columns)
    if out.color_system and not out.no_color and not model.tree.regression and room - wanted >= _BAR + _GAP:
        columns.insert(1, _Column(Text(), [_bar(own.shares) for own in evidence]))
    out.print(Text("\n").join(_laid_out(out, lines, columns, min(wanted, room))), soft_wrap=True)
    if outline.hidden:
        _print_how_to_see_more(out, model, outline, model_name)


def _lines(model: Model, outline: Outline, evidence: list[Evidence]) -> Iterator[_Line]:
    tree = model.tree
    positions = {node: position for position, node in enumerate(outline.nodes)}
    stack: list[_Line | tuple[int, tuple[bool, ...]]] = [(outline.root, ())]
    while stack:
        entry = stack.pop()
        if isinstance(entry, _Line):
            yield entry
            continue
        node, rails = entry
        shown = outline.children.get(node, [])
        yield _Line(rails, _label(model, outline, evidence[positions[node]]), positions[node], bool(shown))
        left_out = int(tree.n_children[node]) - len(shown) if shown else 0
        if left_out:
            rest = Text(f"… {counted(left_out, 'more branch', 'more branches')}", "dim")
            stack.append(_Line((*rails, False), rest, None))
        stack += [(child, (*rails, bool(left_out) or child != shown[-1])) for child in reversed(shown)]


def _label(model: Model, outline: Outline, evidence: Evidence) -> Text:
    node = evidence.node
    if node == 0:
        label = Text(printable(model.schema.target), "bold")
    else:
        condition = reachable_condition(model.schema, model.tree, node)
        label = Text(printable(describe(model.schema, condition, MOST_LEVELS)))
    if node not in outline.children:
        label.append(" → ", "dim").append(answer_text(evidence.prediction), f"bold {class_style(evidence.label)}")
        if node in outline.hidden:
            label.append(f" (+{outline.hidden[node]:,})", "dim")
    return label


def _columns(model: Model, evidence: list[Evidence], width: int) -> list[_Column]:
    rows = _Column(Text("rows", "dim"), [Text(weight_text(own.rows)) for own in evidence])
    numbers = _Column(Text("node", "dim"), [Text(str(own.node), "dim") for own in evidence])
    if model.tree.regression:
        means = [Text(answer_text(own.prediction)) for own in evidence]
        deviations = [Text(rounded_number(own.deviation or 0, 3), "dim") for own in evidence]
        return [rows, _Column(Text("value", "dim"), means), _Column(Text("± sd", "dim"), deviations), numbers]
    names = [Text(printable(name), class_style(label)) for label, name in enumerate(model.schema.classes)]
    if sum(max(name.cell_len, 4) + _GAP for name in names) <= width * 3 // 8:
        shares = [own.shares for own in evidence]
        by_class = [_Column(name, [_share(own[label]) for own in shares]) for label, name in enumerate(names)]
        return [rows, *by_class, numbers]
    cells = [_leading_shares(own, names, width // 4) for own in evidence]
    return [rows, _Column(Text("classes", "dim"), cells, right=False), numbers]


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


def _laid_out(out: Console, lines: list[_Line], columns: list[_Column], width: int) -> Iterator[Text]:
    """Labels that are too long for `width` go on below, between the rails."""
    deepest = max(len(line.rails) for line in lines)
    step = 3 if all(3 * len(line.rails) + line.label.cell_len <= width for line in lines) or deepest < 4 else 2
    width = max(width, *(step * len(line.rails) + min(line.label.cell_len, _LEAST_LABEL) for line in lines))
    widths = [column.width for column in columns]

    def row(start: Text, cells: list[Text]) -> Text:
        text = start + " " * (width - start.cell_len)
        for column, room, cell in zip(columns, widths, cells, strict=False):
            padding = " " * (room - cell.cell_len)
            text += Text.assemble(" " * _GAP, *((padding, cell) if column.right else (cell, padding)))
        text.rstrip()
        return text

    yield row(Text(), [column.header for column in columns])
    for line in lines:
        rails = ["│".ljust(step) if more else " " * step for more in line.rails]
        fork = [("├" if line.rails[-1] else "└") + "─" * (step - 2) + " "] if rails else []
        first, *later = _wrapped(out, line.label, width - step * len(rails))
        cells = [] if line.position is None else [column.cells[line.position] for column in columns]
        yield row(Text.assemble(("".join(rails[:-1] + fork), "dim"), first), cells)
        for part in later:
            yield row(Text.assemble(("".join(rails) + ("│ " if line.opened else "  "), "dim"), part), [])


def _wrapped(out: Console, label: Text, room: int) -> list[Text]:
    if label.cell_len <= room:
        return [label]
    parts = list(label.wrap(out, room - 2, overflow="fold"))
    for part in parts:
        part.rstrip()
    return parts


def _print_how_to_see_more(out: Console, model: Model, outline: Outline, model_name: str) -> None:
    tree = model.tree
    total, hidden = count_leaves(tree, outline.root), sum(outline.hidden.values())
    folded = [node for node in outline.hidden if node not in outline.children and node != outline.root]
    command = f"dtree explain {printable(shlex.quote(model_name))}"
    note = f"{total - hidden:,} of {counted(total, 'leaf', 'leaves')} shown."
    if folded:
        heaviest = max(folded, key=lambda node: tree.weight[node])
        note += f" (+N) marks a folded branch of N leaves. To open one:\n  {command} --node {heaviest}"
    else:
        start = f" --node {outline.root}" if outline.root else ""
        note += f" To see every branch:\n  {command}{start} --all"
    out.print(note, style="dim", soft_wrap=True)
