"""A tree as a diagram, in Graphviz's DOT or in Mermaid."""

import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass

from dtree_cli.analysis.evidence import Evidence, evidence_at
from dtree_cli.errors import DataError
from dtree_cli.model.conditions import describe, describe_sum, walk
from dtree_cli.model.model import Model
from dtree_cli.model.tree import Kind
from dtree_cli.text import counted, printable, rounded_number, weight_text

# Tints of the Okabe-Ito colours, which nearly everyone tells apart and which black text reads on.
_FILLS = ("#b3d9f0", "#fadfa6", "#ecc9dc", "#b0e3d4", "#f8f3b0", "#f4c4a3", "#d6eefb", "#d9d9d9")
_LINE_WIDTH = 40
_MERMAID_EDGES, _MERMAID_TEXT = 500, 50_000  # the defaults of maxEdges and maxTextSize in Mermaid 11


@dataclass(frozen=True)
class _Box:
    node: int
    parent: int  # -1 for the root
    edge: list[str]  # the lines on the way in
    label: list[str]
    fill: int | None  # a leaf's position in _FILLS


def to_dot(model: Model) -> str:
    lines = [
        "digraph tree {",
        f'  graph [label={_dot_text(_lines(model.schema.target))}, labelloc=t, ordering=out, fontname="Helvetica"]',
        '  node [shape=box, style="rounded,filled", fillcolor=white, color="#777777", fontname="Helvetica"]',
        '  edge [color="#777777", arrowsize=0.7, fontname="Helvetica", fontsize=12]',
    ]
    for box in _boxes(model):
        fill = "" if box.fill is None else f', fillcolor="{_FILLS[box.fill]}"'
        lines.append(f"  n{box.node} [label={_dot_text(box.label)}{fill}]")
        if box.edge:
            lines.append(f"  n{box.parent} -> n{box.node} [label={_dot_text([f' {line} ' for line in box.edge])}]")
    return "\n".join([*lines, "}", ""])


def to_mermaid(model: Model) -> str:
    if model.tree.n_nodes - 1 > _MERMAID_EDGES:
        raise _too_big(f"{_MERMAID_EDGES} edges, and this tree has {model.tree.n_nodes - 1:,}")
    lines, fills = ["flowchart TD"], set()
    for box in _boxes(model):
        way_in = f"n{box.parent} -->|{_mermaid_text(box.edge)}| " if box.edge else ""
        if box.fill is None:
            lines.append(f"  {way_in}n{box.node}[{_mermaid_text(box.label)}]")
        else:
            lines.append(f"  {way_in}n{box.node}({_mermaid_text(box.label)}):::leaf{box.fill}")
            fills.add(box.fill)
    lines += [f"  classDef leaf{fill} fill:{_FILLS[fill]},stroke:#777,color:#000" for fill in sorted(fills)]
    text = "\n".join([*lines, ""])
    if (length := len(text.encode("utf-16-le")) // 2) > _MERMAID_TEXT:
        raise _too_big(f"{_MERMAID_TEXT:,} characters, and this tree takes {length:,}")
    return text


def _too_big(excess: str) -> DataError:
    return DataError(f"Mermaid draws at most {excess}. Use --to dot, or shrink it with dtree prune --max-leaves.")


def _dot_text(lines: list[str]) -> str:
    """Graphviz reads entities and backslash codes in any label, and limits the length of one quoted piece."""
    escaped = [line.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in lines]
    pieces = ("\\n".join(escaped[at : at + 20]) for at in range(0, len(escaped), 20))
    return '"' + '\\n" + "'.join(pieces) + '"'


def _mermaid_text(lines: list[str]) -> str:
    """Mermaid reads HTML, Markdown, formulas and icons in a label, so nearly every ASCII mark becomes its code."""
    marks = re.compile(r"[^\w\s,=().\-\x80-\U0010ffff]|_|^-|(?<=\d)[.)](?= )")
    # Mermaid 11 acts on $$ and \n even as codes, unless an invisible word joiner parts the two characters.
    lines = [re.sub(r"\$(?=\$)|\\(?=n)", "\\g<0>\u2060", line) for line in lines]
    return '"' + "<br>".join(marks.sub(lambda mark: f"#{ord(mark[0])};", line) for line in lines) + '"'


def _boxes(model: Model) -> Iterator[_Box]:
    tree, evidence = model.tree, evidence_at(model, range(model.tree.n_nodes))
    subjects: dict[int, str] = {}
    for visit in walk(model.schema, tree):
        node, parent, own = visit.node, int(tree.parent[visit.node]), evidence[visit.node]
        edge = []
        if visit.entry is not None:
            edge = _lines(describe(model.schema, visit.entry).removeprefix(f"{subjects[parent]} ").removeprefix("= "))
        if tree.is_leaf[node]:
            yield _Box(node, parent, edge, _leaf_label(own), (own.label or 0) % len(_FILLS))
        else:
            subjects[node] = _subject(model, node)
            yield _Box(node, parent, edge, [*_lines(subjects[node]), counted(own.rows, "row")], None)


def _leaf_label(own: Evidence) -> list[str]:
    rows = counted(own.rows, "row")
    if own.label is not None and own.rows:
        rows = f"{weight_text(own.counts[own.label])} of {rows}" if own.counts[own.label] else f"0 of {rows}"
    answer = own.prediction if isinstance(own.prediction, str) else rounded_number(own.prediction, own.digits)
    return [*_lines(answer), rows if own.rows else "no rows"]


def _subject(model: Model, node: int) -> str:
    split = model.tree.split(node)
    if split.kind == Kind.OBLIQUE:
        return describe_sum(model.schema, zip(split.items, split.coefficients, strict=True))
    return model.schema.features[split.feature].name


def _lines(text: str) -> list[str]:
    text = printable(text)
    return textwrap.wrap(text, _LINE_WIDTH) if len(text) > _LINE_WIDTH and not text.isspace() else [text]
