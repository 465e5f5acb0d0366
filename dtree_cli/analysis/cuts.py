"""The candidate splits of one feature at a node: its thresholds, or each category against the rest."""

from dataclasses import dataclass, replace

import numpy as np

from dtree_cli.analysis.divisions import TIE, Counter, Division
from dtree_cli.analysis.gains import Entry, GainTable
from dtree_cli.arrays import Floats, Ints
from dtree_cli.learn.problem import Problem, Rows
from dtree_cli.learn.thresholds import Thresholds
from dtree_cli.model.tree import SPREAD, Kind, Split


@dataclass(frozen=True)
class Cuts:
    entry: Entry
    listed: tuple[Division, ...]
    best: tuple[int, ...]  # positions in `listed`; of several that tie, first the one in the gain table
    unlisted: int


def candidate_cuts(problem: Problem, rows: Rows, table: GainTable, entry: Entry, most: int) -> Cuts:
    """Of more than `most`, list an even sample with the best, or the commonest categories."""
    counter, values = Counter(problem, rows, table.node.unit), problem.features[entry.index, rows.numbers]
    gaps = np.isnan(values)
    if entry.feature.type == "categorical":
        sums = counter.sums(np.where(gaps, SPREAD, values).astype(np.intp), len(entry.feature.categories))
        present = np.flatnonzero(counter.groups(sums[1:]).weights)
        total = len(present) if len(present) > 1 else 0
        codes = np.sort(present[np.argsort(-counter.groups(sums[1:]).weights[present], kind="stable")][:most])[:total]
        splits = [Split(Kind.SUBSET, entry.index, items=(code,)) for code in codes.tolist()]
        sides = [(left, (sums[1:].sum(axis=0) - left)) for left in sums[1:][codes]]
    else:
        thresholds, total = _thresholds(problem, entry, np.unique(values[~gaps]), most)
        sums = counter.sums(np.where(gaps, SPREAD, np.searchsorted(thresholds, values)), len(thresholds) + 1)
        splits = [Split(Kind.THRESHOLD, entry.index, threshold) for threshold in thresholds.tolist()]
        sides = list(zip(sums[1:-1].cumsum(axis=0), sums[:1:-1].cumsum(axis=0)[::-1], strict=True))

    listed = [_division(counter, table, split, sums[0], *pair) for split, pair in zip(splits, sides, strict=True)]
    if table.binary and gaps.any() and not gaps.all():
        apart = np.array([0 * sums[0], sums[1:].sum(axis=0), sums[0]])
        listed.append(counter.division(Split(Kind.MISSING, entry.index, missing=1), apart))
    taken = _place_of(entry, listed)
    gains = np.array([division.gain(table.impurity) for division in listed])
    best = np.flatnonzero(gains >= gains.max(initial=0) - TIE * table.node.impurity(table.impurity)).tolist()
    return Cuts(entry, tuple(listed), tuple(sorted(best, key=lambda at: at != taken)), total - len(splits))


def _place_of(entry: Entry, listed: list[Division]) -> int | None:
    """Put the gain table's own two-way split in the list, where a group of categories would otherwise be lacking."""
    if entry.division is None or entry.division.split.kind == Kind.MULTIWAY:
        return None
    tests = [replace(division.split, missing=SPREAD) for division in (*listed, entry.division)]
    place = tests.index(tests[-1])
    listed[place : place + 1] = [entry.division]
    return place


def _thresholds(problem: Problem, entry: Entry, distinct: Floats, most: int) -> tuple[Floats, int]:
    total = max(len(distinct) - 1, 0)
    places: Ints = np.arange(total)
    if total > most:
        places = np.linspace(0, total - 1, most - 3).round().astype(np.intp)
        if entry.division and entry.division.split.kind == Kind.THRESHOLD:
            best = np.searchsorted(distinct, entry.division.split.threshold, "right") - 1
            places = np.union1d(places, (best + np.arange(-1, 2)).clip(0, total - 1))
    features = np.full(len(places), entry.index)
    return Thresholds(problem).between(features, distinct[places], distinct[places + 1]), total


def _division(counter: Counter, table: GainTable, split: Split, gaps: Floats, left: Floats, right: Floats) -> Division:
    """CART sends the gaps to the side where they do the most good, the right on a tie."""
    if not (table.binary and gaps.any()):
        return counter.division(split, np.array([gaps, left, right]))
    to_left, to_right = (
        counter.division(
            Split(split.kind, split.feature, split.threshold, side, items=split.items),
            np.array([0 * gaps, left + gaps * (side == 0), right + gaps * (side == 1)]),
        )
        for side in (0, 1)
    )
    return to_left if to_left.gain(table.impurity) > to_right.gain(table.impurity) * (1 + TIE) else to_right
