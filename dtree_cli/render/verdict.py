"""The words of a gain table: its node, its splits, and why an algorithm chooses as it does."""

from collections.abc import Sequence

from dtree_cli.analysis.divisions import Groups
from dtree_cli.analysis.gains import Bid, Entry, GainTable, Loss
from dtree_cli.choices import ALGORITHM_NAMES
from dtree_cli.model.conditions import branch_condition, describe, describe_split
from dtree_cli.model.schema import Schema
from dtree_cli.model.tree import Split
from dtree_cli.render.words import commonest
from dtree_cli.text import and_more, counted, rounded_number, weight_text

_ALGORITHMS = ALGORITHM_NAMES | {"auto": "The default algorithm"}
_MEASURES = {
    "gain": "gain",
    "gain-ratio": "gain ratio",
    "gini": "drop in Gini",
    "squared-error": "drop in error per row",
}
_STOPS = {
    "pure": "every row has the same target",
    "light": "there are too few rows to fill two leaves",
    "inseparable": "no feature separates the rows",
    "disallowed": "every split would leave too few rows in a branch",
    "weak": "no split gains enough",
    "depth": "the tree has reached --max-depth",
    "leaves": "a split would exceed --max-leaves",
    "negligible": "what is left to gain is negligible beside the root's impurity",
    "empty": "no row comes here, so it answers as its parent does",
}
_STAND_IN = (
    "To grow that tree, train with -a id3.",
    "By default this table gets two-way splits, which gain-table -a cart compares.",
)
_MOST_NAMED = 6
_MOST_LEVELS = 4


def figure(value: float) -> str:
    """Four decimals, as textbooks print them, unless that would hide the value."""
    if 1e3 <= abs(value) < 1e9:
        return f"{value:,.2f}"
    return f"{value:.4f}" if not value or 5e-5 <= abs(value) < 1e3 else rounded_number(value, 3)


def listing(names: Sequence[str]) -> str:
    if len(names) > _MOST_NAMED:
        return ", ".join(names[: _MOST_NAMED - 1]) + and_more(len(names) - _MOST_NAMED + 1)
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def branch_text(schema: Schema, split: Split, branch: int) -> str:
    return describe(schema, branch_condition(schema, split, branch), _MOST_LEVELS)


def split_text(schema: Schema, split: Split) -> str:
    return describe_split(schema, split, _MOST_LEVELS)


def entry_text(entry: Entry) -> str:
    return split_text(entry.schema, entry.division.split) if entry.division else entry.feature.name


def rows_text(schema: Schema, groups: Groups, position: int = 0) -> str:
    """'14 rows (No 5, Yes 9)', or with their mean."""
    rows = counted(float(groups.weights[position]), "row")
    if not schema.classes:
        return f"{rows} with mean {figure(groups.means[position])}"
    counts = tuple(groups.sums[position].tolist())
    shown = sorted(commonest(counts, _MOST_NAMED))
    parts = [f"{schema.classes[label]} {weight_text(counts[label])}" for label in shown]
    return f"{rows} ({', '.join(parts + ['…'] * (sum(map(bool, counts)) > len(shown)))})" if shown else rows


def node_sentences(table: GainTable) -> list[str]:
    node = table.node
    if table.regression:
        error = node.impurity("squared-error")
        impurity = f"Squared error {figure(error * node.weight)}, or {figure(error)} per row."
    else:
        impurity = f"Entropy {figure(node.impurity('entropy'))} {node.unit}, Gini {figure(node.impurity('gini'))}."
    return [f"{rows_text(table.schema, node)}.", impurity]


def stop_text(table: GainTable | None) -> str:
    if table is None or table.choice.stop is None:
        return _STOPS["empty"]
    if table.choice.stop == "pure" and not table.regression:
        return "every row has the same class"
    if table.choice.stop == "disallowed" and table.settings.algorithm == "c45":
        return f"{_STOPS['disallowed']}, or gain less than its threshold costs"
    return _STOPS[table.choice.stop]


def verdict(table: GainTable, verb: str = "splits") -> list[str]:
    """What the algorithm does at this node, and why, where the table alone does not show it."""
    return _decision(table, verb) + [*_STAND_IN] * table.stand_in


def _decision(table: GainTable, verb: str) -> list[str]:
    choice, algorithm = table.choice, _ALGORITHMS[table.settings.algorithm]
    if choice.split is None:
        return [f"{algorithm} makes a leaf here: {stop_text(table)}."]
    taken = f"{algorithm} {verb} on {split_text(table.schema, choice.split)}"
    if choice.winner is None:
        return [f"{taken}, {'as --root asks' if choice.forced else 'which beats every single feature'}."]
    shown = next(entry.division for entry in table.entries if table.is_chosen(entry))
    lowered = table.settings.algorithm == "c45" and shown and choice.split.threshold < shown.split.threshold
    sentences = [f"{taken}{', a value from the data and not a midpoint' if lowered else ''}."]
    if choice.ties:
        tied = listing([table.schema.features[feature].name for feature in choice.ties])
        tied += "" if choice.winner.feature in table.level else f" by {_measure(table)}"
        sentences.append(f"It ties with {tied}; the earliest column wins.")
    if set(table.level) - {choice.winner.feature, *choice.ties}:
        sentences.append(f"{listing([table.schema.features[own].name for own in table.level])} tie in this table.")
    return sentences + [_why_not(table, choice.winner, *beaten) for beaten in choice.passed_over]


def _measure(table: GainTable) -> str:
    return _MEASURES[table.settings.criterion or "gain"]


def _why_not(table: GainTable, winner: Bid, loser: Bid, loss: Loss) -> str:
    name, winning = (table.schema.features[bid.feature].name for bid in (loser, winner))
    c45 = table.settings.algorithm == "c45"
    if loss == "disallowed":
        cheap = c45 and table.schema.features[loser.feature].type != "categorical"
        reason = "its splits leave too few rows in a branch" + ", or gain less than the threshold costs" * cheap
    elif loss == "below-average":
        gain = figure(loser.gain) + (f", less {figure(loser.cost)} for its threshold," if loser.cost else "")
        reason = f"its gain of {gain} is below the {figure(table.choice.required_gain or 0)} (about the average) needed"
    else:
        measure = _measure(table)
        if winner.cost or loser.cost:
            measure += f", after a charge for the number of {'thresholds' if c45 else 'splits'} on offer"
        reason = f"it scores {figure(loser.score)} against {figure(winner.score)} for {winning}, by {measure}"
    return f"Not {name}: {reason}."
