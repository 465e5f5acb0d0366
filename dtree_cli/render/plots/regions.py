"""The regions of two features, coloured by the tree's answer, under the rows of a table."""

from typing import Any

import numpy as np
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.axis import Axis as PlotAxis
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from dtree_cli.analysis.regions import Axis, Regions
from dtree_cli.arrays import Floats
from dtree_cli.model.model import Model
from dtree_cli.model.schema import SECONDS_PER_DAY
from dtree_cli.render.plots.style import INK, MUTED, NUMBERS, add_title, class_colour, tint, wrapped
from dtree_cli.render.verdict import listing
from dtree_cli.text import counted

_MARKERS = "os^DvPX"  # seven, so that they fall out of step with the colours
_MOST_IN_LEGEND = 24
_MOST_VECTOR_CELLS = 2_000


def draw_regions(figure: Figure, model: Model, regions: Regions) -> None:
    figure.set_size_inches(7.5, 5.6)
    axes = figure.add_subplot()
    x_edges, y_edges = (_scaled(axis, axis.edges) for axis in (regions.x, regions.y))
    rng = np.random.default_rng(0)
    x, y = (_jittered(axis, axis.places[regions.shown], rng) for axis in (regions.x, regions.y))
    target = regions.target[regions.shown]
    size = float(np.clip(9_000 / max(len(target), 1), 7, 48))
    mesh: dict[str, Any] = {"rasterized": regions.answers.size > _MOST_VECTOR_CELLS, "zorder": 0}

    if not model.tree.regression:
        count = len(regions.classes)
        colours = ListedColormap([tint(class_colour(label), 0.2) for label in range(count)])
        axes.pcolormesh(x_edges, y_edges, regions.answers, cmap=colours, vmin=-0.5, vmax=count - 0.5, **mesh)
        _draw_classes(axes, regions, x, y, size)
    elif regions.y_is_target:
        axes.scatter(x, y, size, color=class_colour(0), edgecolors="white", linewidths=0.5, zorder=2)
        axes.stairs(regions.answers[0], x_edges, baseline=None, color=class_colour(1), linewidth=2.2)
    else:
        both = np.append(target, regions.answers)
        scale = Normalize(both.min(), both.max())
        axes.pcolormesh(x_edges, y_edges, regions.answers, cmap=NUMBERS, norm=scale, **mesh)
        points = axes.scatter(x, y, size, target, cmap=NUMBERS, norm=scale, edgecolors="white", linewidths=0.7)
        figure.colorbar(points, label=wrapped(model.schema.target, 50), fraction=0.04, pad=0.03)
    if not (model.tree.regression and regions.y_is_target):
        _draw_borders(axes, regions, x_edges, y_edges, by_answer=not model.tree.regression)
        axes.set_ylim(y_edges[0], y_edges[-1])
    axes.set_xlim(x_edges[0], x_edges[-1])
    _label(axes.xaxis, regions.x, across=True)
    _label(axes.yaxis, regions.y, across=False)
    add_title(axes, f"What the tree predicts for {model.schema.target}", *_remarks(model, regions))


def _draw_classes(axes: Axes, regions: Regions, x: Floats, y: Floats, size: float) -> None:
    target = regions.target[regions.shown].astype(np.intp)
    counts = np.bincount(target, minlength=len(regions.classes))
    present = np.union1d(target, regions.answers.astype(np.intp))
    keys = {}
    for label in sorted(present.tolist(), key=lambda label: -counts[label]):  # so that a rare class lies on top
        colour, marker, own = class_colour(label), _MARKERS[label % len(_MARKERS)], target == label
        axes.scatter(x[own], y[own], size, color=colour, marker=marker, edgecolors="white", linewidths=0.5, zorder=2)
        keys[label] = Line2D([], [], color=colour, marker=marker, linestyle="none")
    listed = sorted(list(keys)[:_MOST_IN_LEGEND])
    names = [wrapped(regions.classes[label], 24, 1) for label in listed]
    axes.legend([keys[label] for label in listed], names, loc="upper left", bbox_to_anchor=(1, 1), handletextpad=0.1)


def _draw_borders(axes: Axes, regions: Regions, x: Floats, y: Floats, by_answer: bool) -> None:
    """Thin lines where the answer changes at all, and firm ones where the class changes."""
    layers = [(regions.patches, "white", 0.9), *([(regions.answers, MUTED, 1.0)] if by_answer else [])]
    for cells, colour, width in layers:
        rows, columns = np.nonzero(~np.isclose(cells[:, 1:], cells[:, :-1], 1e-12, 0))
        upright = np.column_stack([x[columns + 1], y[rows], x[columns + 1], y[rows + 1]])
        rows, columns = np.nonzero(~np.isclose(cells[1:], cells[:-1], 1e-12, 0))
        level = np.column_stack([x[columns], y[rows + 1], x[columns + 1], y[rows + 1]])
        segments = list(np.concatenate([upright, level]).reshape(-1, 2, 2))
        lines = LineCollection(segments, colors=colour, linewidths=width, capstyle="projecting", zorder=1, snap=False)
        lines.set_rasterized(len(segments) > _MOST_VECTOR_CELLS)
        axes.add_collection(lines, autolim=False)


def _scaled(axis: Axis, values: Floats) -> Floats:
    return values / SECONDS_PER_DAY if axis.feature.type == "date" else values


def _jittered(axis: Axis, places: Floats, rng: np.random.Generator) -> Floats:
    """Rows of one category would hide each other."""
    return places + rng.uniform(-0.3, 0.3, len(places)) if axis.feature.type == "categorical" else _scaled(axis, places)


def _label(side: PlotAxis, axis: Axis, across: bool) -> None:
    feature = axis.feature
    side.set_label_text(wrapped(feature.name + (f" ({feature.unit})" if feature.unit else ""), 55), color=INK)
    if feature.type == "categorical":
        names = [wrapped(feature.show(code), 20, 1) for code in axis.values.tolist()]
        crowded = across and max(map(len, names)) * len(names) > 40
        side.set_ticks(range(len(names)), names, rotation=90 if crowded else 0)
        side.set_tick_params(length=0)
    elif feature.type == "date":
        locator = dates.AutoDateLocator(maxticks=8)  # type: ignore[no-untyped-call]
        side.set_major_locator(locator)
        side.set_major_formatter(dates.ConciseDateFormatter(locator))  # type: ignore[no-untyped-call]


def _remarks(model: Model, regions: Regions) -> list[str]:
    shown, unplaced, features = len(regions.shown), len(regions.target) - regions.n_placed, model.schema.features
    points = f"The points are {f'{shown:,} of ' * (shown < regions.n_placed)}{counted(regions.n_placed, 'row')}"
    remarks = [points + (f"; {unplaced:,} more have gaps or lie off the axes." if unplaced else ".")]
    if regions.averaged:
        names = listing([features[index].name for index in regions.averaged])
        remarks.append(f"Averaged over {names}, as the training rows divide at each test.")
    if regions.held:
        values = [f"{features[index].name} = {features[index].show(value)}" for index, value in regions.held.items()]
        remarks.append(f"Held at {listing(values)}.")
    return remarks
