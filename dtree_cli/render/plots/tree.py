"""A tree as cards joined by branches, whose thickness shows their share of the rows. All lengths are in points."""

from dataclasses import dataclass

from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.patches import FancyBboxPatch, PathPatch, Rectangle
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.typing import ColorType

from dtree_cli.analysis.evidence import Evidence, evidence_at
from dtree_cli.analysis.outline import Outline, count_leaves
from dtree_cli.model.conditions import Condition, WeightedSum, all_of, describe, describe_sum, path_conditions, walk
from dtree_cli.model.model import Model
from dtree_cli.model.schema import Schema
from dtree_cli.model.tree import Kind
from dtree_cli.render.plots.placing import centres
from dtree_cli.render.plots.style import FAINT, INK, LINE, MUTED, NUMBERS, Colour, class_colour, ink_on, tint, wrapped
from dtree_cli.render.words import answer_text, commonest, model_text, percent
from dtree_cli.text import counted, rounded_number

_PAD, _BAR, _GAP, _BRANCH, _NARROWEST = 7.0, 6.0, 12.0, 30.0, 64.0
_LEADING = 1.3
_MOST_IN_LEGEND = 24


@dataclass(frozen=True)
class _Words:
    text: str
    size: float
    bold: bool = False

    @property
    def width(self) -> float:
        font = FontProperties(size=self.size, weight="bold" if self.bold else "normal")
        lines = self.text.splitlines()
        return max((text_to_path.get_text_width_height_descent(line, font, False)[0] for line in lines), default=0)

    @property
    def height(self) -> float:
        return len(self.text.splitlines()) * self.size * _LEADING

    def draw(self, axes: Axes, x: float, top: float, colour: ColorType, align: str = "center") -> None:
        for number, line in enumerate(self.text.splitlines()):
            baseline = top + self.size * (number * _LEADING + 1)
            axes.text(x, baseline, line, size=self.size, weight="bold" if self.bold else None, c=colour, ha=align)


@dataclass(frozen=True)
class _Card:
    evidence: Evidence
    entry: _Words  # on the branch that leads here
    title: _Words
    detail: _Words
    colour: Colour
    level: float | None  # regression: where the answer lies among the picture's, from 0 to 1
    opened: bool
    folded: bool

    @property
    def width(self) -> float:
        return max(_NARROWEST, self.title.width + 2 * _PAD, self.detail.width + 2 * _PAD)

    @property
    def head(self) -> float:
        return self.title.height + _PAD

    @property
    def height(self) -> float:
        return self.head + _BAR + self.detail.height + 2 * _PAD


def draw_tree(figure: Figure, model: Model, outline: Outline) -> None:
    cards = _cards(model, outline)
    xs = centres(outline, {node: max(card.width, card.entry.width) for node, card in cards.items()}, _GAP)
    depths = {node: int(model.tree.depths[node] - model.tree.depths[outline.root]) for node in cards}
    starts, tops, bottom = [], [], -_BRANCH
    for depth in range(max(depths.values()) + 1):
        level = [node for node in cards if depths[node] == depth]
        reach = max((abs(xs[node] - xs.get(int(model.tree.parent[node]), 0)) for node in level), default=0)
        starts.append(bottom + _BRANCH + min(reach / 16, _BRANCH))
        tops.append(starts[-1] + max(cards[node].entry.height for node in level) + 6)
        bottom = tops[-1] + max(cards[node].height for node in level)

    axes = figure.add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    for node, card in cards.items():
        x, top = xs[node], tops[depths[node]]
        card.entry.draw(axes, x, top - card.entry.height - 3, INK)
        _draw_card(axes, card, x, top)
        for child in outline.children.get(node, ()):
            share = cards[child].evidence.rows / (cards[outline.root].evidence.rows or 1)
            end = tops[depths[child]] - cards[child].entry.height - 6
            turn = starts[depths[child]]
            _draw_branch(axes, (x, top + card.height), (xs[child], turn), end, share, cards[child].colour)
    halves = {node: max(card.width, card.entry.width) / 2 + 4 for node, card in cards.items()}
    left, right = min(xs[node] - halves[node] for node in cards), max(xs[node] + halves[node] for node in cards)
    top, right = _draw_heading(axes, model, outline, cards[outline.root].evidence, left, right)
    axes.set(xlim=(left, right), ylim=(bottom + 6, top))
    figure.set_size_inches((right - left) / 72, (bottom + 6 - top) / 72)


def _cards(model: Model, outline: Outline) -> dict[int, _Card]:
    evidence = evidence_at(model, outline.nodes)
    numbers = [own.prediction for own in evidence if not isinstance(own.prediction, str)]
    scale = Normalize(min(numbers, default=0), max(numbers, default=0))
    visits = walk(model.schema, model.tree, outline.root, lambda parent: outline.children.get(parent, ()))
    cards = {}
    for visit, own in zip(visits, evidence, strict=True):
        node, opened = own.node, own.node in outline.children
        level = None if isinstance(own.prediction, str) else float(scale(own.prediction))
        entry = "" if visit.entry is None or node == outline.root else _branch_text(model.schema, visit.entry)
        title = _question(model, node) if opened else answer_text(own.prediction, own.digits)
        cards[node] = _Card(
            own,
            _Words(wrapped(entry, 22, 4), 9),
            _Words(wrapped(title, 26, 6), 10, bold=True),
            _Words(_detail(own, opened, outline.hidden.get(node)), 8),
            class_colour(own.label or 0) if level is None else NUMBERS(level)[:3],
            level,
            opened,
            node in outline.hidden and not opened,
        )
    return cards


def _question(model: Model, node: int) -> str:
    split = model.tree.split(node)
    if split.kind == Kind.OBLIQUE:
        return describe_sum(model.schema, zip(split.items, split.coefficients, strict=True))
    return model.schema.features[split.feature].name


def _branch_text(schema: Schema, condition: Condition) -> str:
    """The condition without its subject, which the card above names."""
    if isinstance(condition, WeightedSum):
        subject = describe_sum(schema, condition.terms)
    else:
        subject = schema.features[condition.feature].name
    text = describe(schema, condition, most_levels=5).removeprefix(f"{subject} ")
    for start, short in (("= ", ""), ("is ", ""), ("in ", ""), ("<= ", "≤ "), ("!= ", "≠ ")):
        if text.startswith(start):
            return short + text.removeprefix(start)
    return text


def _detail(evidence: Evidence, opened: bool, hidden: int | None) -> str:
    text = counted(evidence.rows, "row")
    if opened and evidence.label is None:
        text += f" · {answer_text(evidence.prediction, evidence.digits)}"
    elif not opened and evidence.confidence is not None:
        text += f" · {percent(evidence.confidence)}"
    elif evidence.deviation:
        text += f" · ±{rounded_number(evidence.deviation, 3)}"
    return text + (f"\n+{counted(hidden, 'leaf', 'leaves')} not drawn" if hidden else "")


def _draw_card(axes: Axes, card: _Card, x: float, top: float) -> None:
    left, width = x - card.width / 2, card.width

    def box(shift: float, face: ColorType, edge: ColorType, order: float) -> FancyBboxPatch:
        patch = FancyBboxPatch((left + shift, top + shift), width, card.height, "round,pad=0,rounding_size=5")
        patch.set(
            facecolor=face, edgecolor=edge, linewidth=1, zorder=order, linestyle="-" if card.evidence.rows else "--"
        )
        axes.add_artist(patch)
        return patch

    if card.folded:
        box(3.5, "white", LINE, 1.5)
    frame = box(0, tint(card.colour, 0.07 if card.opened else 0.14), LINE if card.opened else card.colour, 2)
    if not card.opened:
        band = Rectangle((left, top), width, card.head, facecolor=card.colour, linewidth=0, zorder=2.1)
        axes.add_artist(band).set_clip_path(frame)
    card.title.draw(axes, x, top + _PAD / 2 + 1.5 * card.opened, INK if card.opened else ink_on(card.colour))

    parts: list[tuple[float, ColorType]] = [(card.level, card.colour)] if card.level is not None else []
    parts += [(share, class_colour(label)) for label, share in enumerate(card.evidence.shares) if share >= 0.002]
    start, room, bar_top = left + _PAD, width - 2 * _PAD, top + card.head + _PAD * (0.6 if card.opened else 0.9)
    track = FAINT if card.opened else "white"
    axes.add_artist(Rectangle((start, bar_top), room, _BAR, facecolor=track, linewidth=0, zorder=2.2))
    for share, colour in parts:
        axes.add_artist(Rectangle((start, bar_top), share * room, _BAR, facecolor=colour, linewidth=0, zorder=2.3))
        start += share * room
    card.detail.draw(axes, x, bar_top + _BAR + 3, MUTED if card.opened else INK)


def _draw_branch(
    axes: Axes, start: tuple[float, float], turn: tuple[float, float], end: float, share: float, colour: Colour
) -> None:
    """Curve over to `turn`, which is above every label of the level, and go straight down from there."""
    middle = (start[1] + turn[1]) / 2
    points = [start, (start[0], middle), (turn[0], middle), turn, (turn[0], max(end, turn[1] + 0.1))]
    path = Path(points, [Path.MOVETO, Path.CURVE4, Path.CURVE4, Path.CURVE4, Path.LINETO])
    axes.add_artist(
        PathPatch(path, fill=False, edgecolor=tint(colour, 0.45), linewidth=1 + 9 * share, zorder=1 - share)
    )


def _draw_heading(
    axes: Axes, model: Model, outline: Outline, root: Evidence, left: float, right: float
) -> tuple[float, float]:
    """The title and the legend, above the root. Return the picture's new top and right edges."""
    remarks = [model_text(model)]
    if outline.root:
        conditions = path_conditions(model.schema, model.tree, outline.root)
        remarks.append("Where " + all_of([describe(model.schema, own, most_levels=5) for own in conditions]))
    if outline.hidden:
        total = count_leaves(model.tree, outline.root)
        remarks.append(f"{total - sum(outline.hidden.values()):,} of {counted(total, 'leaf', 'leaves')} drawn")
    if model.tree.regression:
        remarks.append("Colour and bar show the prediction, from the lowest to the highest drawn")
    title = _Words(wrapped(model.schema.target, 50), 15, bold=True)
    remark = _Words("\n".join(wrapped(own, 90, 4) for own in remarks), 9.5)
    right = max(right, left + title.width + 4, left + remark.width + 4)

    keys, x, row = [], left, 0
    for label in sorted(commonest(root.counts, _MOST_IN_LEGEND)):
        name = _Words(wrapped(model.schema.classes[label], 30, 1), 9.5)
        if x + name.width + 14 > right:
            x, row = left, row + 1
        keys.append((x, row, label, name))
        x += name.width + 28
    legend_top = -10 - 16 * (row + 1) * bool(keys)
    for x, row, label, name in keys:
        axes.add_artist(Rectangle((x, legend_top + 16 * row + 1.5), 9, 9, facecolor=class_colour(label), linewidth=0))
        name.draw(axes, x + 14, legend_top + 16 * row, INK, "left")
    top = legend_top - remark.height - title.height - 9
    title.draw(axes, left, top, INK, "left")
    remark.draw(axes, left, top + title.height + 2, MUTED, "left")
    return top, right
