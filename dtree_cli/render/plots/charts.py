"""The pruning curve, the gains as bars, and the impurity curves of two classes."""

from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator, PercentFormatter

from dtree_cli.analysis.divisions import Division
from dtree_cli.analysis.gains import Entry, GainTable
from dtree_cli.arrays import Floats
from dtree_cli.model.model import Model, PathStep
from dtree_cli.render.gains import title
from dtree_cli.render.plots.style import BLUE, FAINT, GREEN, INK, LINE, MUTED, ORANGE, add_title, tint, wrapped
from dtree_cli.render.scores import score_text
from dtree_cli.render.verdict import entry_text, figure, node_sentences, verdict
from dtree_cli.render.words import metric_name
from dtree_cli.text import counted

_MOST_BARS = 25
_MOST_IDS = 3
_MOST_LEAVES_ON_A_LINEAR_AXIS = 25


def draw_pruning(picture: Figure, model: Model, steps: Sequence[PathStep], metric: str) -> None:
    picture.set_size_inches(7.5, 4.6)
    axes, size = picture.add_subplot(), model.tree.n_leaves
    leaves = [step.leaves for step in steps]
    axes.plot(
        leaves, [step.training_score for step in steps], "s--", color=ORANGE, markersize=3.5, label="Training rows"
    )
    scored = np.array([(step.leaves, step.score, step.standard_error or 0) for step in steps if step.score is not None])
    if len(scored):
        sizes, scores, errors = scored.T
        axes.fill_between(sizes, scores - errors, scores + errors, color=BLUE, alpha=0.15, linewidth=0)
        axes.plot(sizes, scores, "o-", color=BLUE, markersize=4, label="Held-out rows, ± one standard error")
    axes.axvline(size, color=MUTED, linestyle=":", label="This tree", zorder=1)
    remark = f"This tree has {counted(size, 'leaf', 'leaves')}"
    remark += f", at alpha {model.settings.alpha:.3g}" if model.settings.alpha else ""
    if own := next((step.score for step in steps if step.leaves == size), None):
        axes.plot(size, own, "o", markersize=11, markerfacecolor="none", markeredgecolor=INK, markeredgewidth=1.4)
        remark += f", and scores {score_text(metric, own)} on this curve"

    if max(leaves) > _MOST_LEAVES_ON_A_LINEAR_AXIS:
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if max(leaves) < 2_000 else (1,)))
        axes.xaxis.set_minor_locator(NullLocator())
    else:
        axes.set_xlim(0.5, max(leaves) + 0.5)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda count, _: f"{count:,.0f}"))
    if metric not in ("r2", "cost"):
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.set_ylim(top=min(axes.get_ylim()[1], 1.008))
    axes.set(xlabel="Leaves", ylabel=metric_name(metric))
    axes.grid(axis="y")
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.14), ncols=3)
    add_title(axes, f"Pruning the tree for {model.schema.target}", f"{remark}.")


def draw_gains(picture: Figure, table: GainTable) -> None:
    used = [entry for entry in table.entries if not entry.left_out]
    entries = [entry for rank, entry in enumerate(used) if rank < _MOST_BARS or table.is_chosen(entry)]
    remarks = [" ".join(node_sentences(table)), " ".join(verdict(table))]
    remarks += [f"The best {len(entries)} of {len(used):,} features."] * (len(entries) < len(used))
    entries += [entry for entry in table.entries if entry.left_out][:_MOST_IDS]
    panels: dict[str, Callable[[Division], float]] = {
        f"Gain ({table.node.unit})": lambda division: division.gain("entropy"),
        "Gain ratio": lambda division: division.gain_ratio,
        "Drop in Gini": lambda division: division.gain("gini"),
    }
    if table.regression:
        panels = {"Drop in squared error per row": lambda division: division.gain("squared-error")}

    labels = [wrapped(entry_text(entry) + " (id)" * bool(entry.left_out), 44, 2) for entry in entries]
    picture.set_size_inches(7.5, (0.46 if any("\n" in label for label in labels) else 0.36) * len(entries) + 0.1)
    grid = picture.subplots(1, len(panels), sharey=True, squeeze=False, gridspec_kw={"bottom": 0, "top": 1})[0]
    for axes, (name, measure) in zip(grid, panels.items(), strict=True):
        _draw_bars(axes, table, entries, [measure(entry.division) if entry.division else 0 for entry in entries])
        axes.set_title(name, loc="left", fontsize=10, weight="bold")
    grid[0].set_yticks(range(len(entries)), labels)
    grid[0].set_ylim(len(entries) - 0.45, -0.55)
    for label, entry in zip(grid[0].get_yticklabels(), entries, strict=True):
        label.set(color=MUTED if entry.left_out else INK, weight="bold" if table.is_chosen(entry) else "normal")
    add_title(grid[0], title(table), *remarks, lift=30)


def _draw_bars(axes: Axes, table: GainTable, entries: list[Entry], values: list[float]) -> None:
    colours = [FAINT if own.left_out else BLUE if table.is_chosen(own) else tint(BLUE, 0.35) for own in entries]
    bars = axes.barh(range(len(entries)), values, 0.66, color=colours, linewidth=0)
    for bar, entry in zip(bars, entries, strict=True):
        if entry.left_out:
            bar.set(hatch="///", edgecolor=LINE)
    axes.bar_label(bars, [figure(value) for value in values], padding=4, fontsize=9)
    axes.set(xlim=(0, 1.35 * (max(values) or 1)), xticks=[])
    axes.spines["bottom"].set_visible(False)
    axes.tick_params(length=0)


def draw_impurities(picture: Figure, shares: Floats, entropy: Floats, gini: Floats, error: Floats, unit: str) -> None:
    picture.set_size_inches(7, 4.6)
    axes, log = picture.add_subplot(), "log₂" if unit == "bits" else "ln"
    axes.plot(shares, entropy, color=BLUE, linewidth=2.4, label=f"Entropy: −p {log} p − (1 − p) {log}(1 − p)")
    axes.plot(shares, entropy / entropy.max() / 2, ":", color=BLUE, label="Entropy, scaled to 0.5")
    axes.plot(shares, gini, color=ORANGE, linewidth=2.4, label="Gini index: 2p(1 − p)")
    axes.plot(shares, error, "--", color=GREEN, linewidth=2, label="Error rate: min(p, 1 − p)")
    axes.set(xlim=(0, 1), ylim=(0, 1.05 * entropy.max()), xlabel="p, the share of one class", ylabel="Impurity")
    axes.grid()
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.14), ncols=2)
    add_title(axes, "The impurity of a node with two classes", f"Entropy is in {unit}.")
