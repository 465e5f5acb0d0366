"""The smallest changes to a row that give another answer: the fewest columns, then the least scaled distance.

A best-first search goes down the tree, carrying the cheapest row that satisfies the branches taken so far.
Going down only adds conditions, so the cost never falls, and the first arrival at a wanted answer is the best.
"""

import heapq
import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import combinations, count

import numpy as np

from dtree_cli.analysis.natural import ruler_for
from dtree_cli.analysis.reasons import Prediction, predict_row
from dtree_cli.analysis.sums import Lever, satisfy
from dtree_cli.arrays import Bools, Floats
from dtree_cli.model.conditions import (
    Condition,
    Interval,
    Levels,
    WeightedSum,
    both,
    branch_condition,
    features_of,
    passes,
    unseen_condition,
)
from dtree_cli.model.model import Model, decide
from dtree_cli.model.schema import UNSEEN
from dtree_cli.model.tree import SPREAD, Kind, Split

_MOST_FLIPS = 5
_EFFORT = 150_000  # in branches tried: bounds a search that gaps or weighted sums make exponential
_EFFORT_FOR_OTHERS = 10_000  # once the best flip is known
_SUM_EFFORT = 20  # what solving for one column of a weighted sum counts as

# The parts of a spread row that have still to go down, as a chain of (node, share, the rest).
_Pending = tuple[int, float, "_Pending"] | None


@dataclass(frozen=True)
class Goal:
    """A class; or, with none, any class but the present one; or a number to reach from the present one."""

    present: Prediction
    label: int | None = None
    number: float | None = None

    def met(self, model: Model, values: Floats) -> Bools:
        if self.number is not None:
            return values[:, 0] >= self.number if self.number >= self.present.amount else values[:, 0] <= self.number
        labels = decide(values, model.costs)
        return labels != self.present.label if self.label is None else labels == self.label


@dataclass(frozen=True)
class Flip:
    changes: dict[int, float]  # encoded values by feature
    distance: float
    prediction: Prediction


@dataclass(frozen=True)
class Flips:
    found: list[Flip]  # each changes the fewest columns that will do; the nearest first
    complete: bool  # False: the search was cut short, so a smaller change may exist


@dataclass(frozen=True, slots=True)
class _Trial:
    pending: _Pending
    row: list[float]  # the cheapest that satisfies `limits` and, if `solved`, `sums`
    limits: dict[int, Condition]
    sums: tuple[WeightedSum, ...] = ()
    solved: bool = True
    cost: tuple[int, float] = (0, 0.0)  # columns changed, and distance; a lower bound unless `solved`
    gathered: Floats | float = 0.0  # the answers of the parts that have arrived, times their shares


def find_flips(model: Model, row: list[float], goal: Goal, held: Collection[int] = ()) -> Flips:
    """A value is never changed to a gap or to an unseen category, and the `held` features are not changed at all."""
    gaps = any(math.isnan(row[feature]) for feature in model.tree.used_features)
    blending = gaps and model.tree.spreads
    flips = _Search(model, row, goal, held, blending).run()
    if blending and not flips.complete and not flips.found:
        return replace(_Search(model, row, goal, held, blending=False).run(), complete=False)
    return flips


class _Search:
    def __init__(self, model: Model, row: list[float], goal: Goal, held: Collection[int], blending: bool) -> None:
        self.model, self.row, self.goal, self.held = model, row, goal, held
        self.blending = blending  # whether a gap may stay, and spread the row
        self.ruler = cache(partial(ruler_for, model))
        self.effort = _EFFORT  # what is left
        tree = model.tree
        ends = tree.is_leaf | (tree.kind == Kind.MULTIWAY)
        # A blend can favour a class that none of its leaves does, so no branch is hopeless then.
        self.promising = tree.sum_upwards((ends if blending else ends & goal.met(model, tree.values)) * 1.0) > 0

    def run(self) -> Flips:
        found: dict[object, Flip] = {}
        order = count(0, -1)  # among equals the latest goes first, which finishes one trial before starting another
        queue = [((0, 0.0), 0, _Trial((0, 1.0, None), self.row, {}))] if self.promising[0] else []
        fewest = len(self.row)
        while queue and queue[0][0][0] <= fewest and len(found) < _MOST_FLIPS:
            if self.effort < 0:
                return Flips(list(found.values()), complete=bool(found))
            trial = heapq.heappop(queue)[2]
            if trial.solved and trial.pending is None:
                if flip := self._checked(trial):
                    fewest, self.effort = len(flip.changes), min(self.effort, _EFFORT_FOR_OTHERS)
                    found.setdefault((frozenset(flip.changes), flip.prediction.label), flip)
                continue
            for successor in self._advance(trial) if trial.solved else self._solve(trial):
                heapq.heappush(queue, (successor.cost, next(order) - 1, successor))
        flips = sorted(found.values(), key=lambda flip: (round(flip.distance, 9), list(flip.changes)))
        return Flips(flips, complete=True)

    def _checked(self, trial: _Trial) -> Flip | None:
        if not self.goal.met(self.model, np.array([trial.gathered]))[0]:
            return None
        prediction = predict_row(self.model, trial.row)
        if not self.goal.met(self.model, np.array([prediction.values]))[0]:
            return None
        changed = self._changed(trial.row, self._tested(trial))
        return Flip({feature: trial.row[feature] for feature in changed}, trial.cost[1], prediction)

    def _advance(self, trial: _Trial) -> Iterator[_Trial]:
        """Every way in which the next part of the row can leave its node."""
        assert trial.pending is not None
        node, share, rest = trial.pending
        schema, tree = self.model.schema, self.model.tree
        self.effort -= 1 + int(tree.n_children[node])
        if tree.is_leaf[node]:
            yield replace(trial, pending=rest, gathered=trial.gathered + share * tree.values[node])
            return
        split, children = tree.split(node), tree.children(node)
        for branch in reversed(range(len(children))):
            if self.promising[children[branch]]:
                yield from self._narrow(trial, branch_condition(schema, split, branch), (children[branch], share, rest))
        if split.kind == Kind.MULTIWAY and trial.row[split.feature] == UNSEEN:
            stopped = replace(trial, gathered=trial.gathered + share * tree.values[node])
            yield from self._narrow(stopped, unseen_condition(schema, split.feature), rest)
        if self.blending and split.missing == SPREAD:
            yield from self._spread(trial, split)

    def _spread(self, trial: _Trial, split: Split) -> Iterator[_Trial]:
        assert trial.pending is not None
        node, share, pending = trial.pending
        tree = self.model.tree
        for feature in split.features:
            if math.isnan(trial.row[feature]):
                for child in tree.children(node):
                    pending = (child, share * float(tree.share[child]), pending) if tree.share[child] else pending
                gap = branch_condition(self.model.schema, Split(Kind.MISSING, feature, missing=1), 1)
                yield from self._narrow(trial, gap, pending)
                return

    def _narrow(self, trial: _Trial, condition: Condition, pending: _Pending) -> Iterator[_Trial]:
        """The trial with one more condition, unless no allowed value satisfies it."""
        row, limits, sums, cost = trial.row, trial.limits, trial.sums, trial.cost
        solved = passes(condition, row)
        if isinstance(condition, WeightedSum):
            sums = (*sums, condition)
        else:
            feature = condition.feature
            limits = limits | {feature: both(limits[feature], condition) if feature in limits else condition}
            if not solved:
                value = self._nearest(limits[feature])
                if value is None:
                    return
                if not any(feature in features_of(own) for own in sums):
                    row, solved = [*row[:feature], value, *row[feature + 1 :]], True
                    cost = self._cost(row, self._tested(_Trial(None, row, limits, sums)))
        yield _Trial(pending, row, limits, sums, solved, cost, trial.gathered)

    def _nearest(self, limit: Condition) -> float | None:
        assert not isinstance(limit, WeightedSum)
        if passes(limit, self.row):
            return self.row[limit.feature]
        if limit.feature in self.held:
            return None
        if isinstance(limit, Levels):
            return next(map(float, limit.passing(self.model.schema)), None)
        return self.ruler(limit.feature).nearest(self.row[limit.feature], limit)

    def _solve(self, trial: _Trial) -> Iterator[_Trial]:
        """Satisfy the weighted sums with as many changes as the trial's bound allows, or else raise the bound."""
        row = list(self.row)
        for feature, limit in trial.limits.items():
            value = self._nearest(limit)
            assert value is not None
            row[feature] = value
        tested = self._tested(trial)
        forced = self._changed(row, tested)
        levers = self._levers(trial, row)
        optional = [feature for feature in levers if feature not in forced]
        spare = trial.cost[0] - len(forced)
        rows = []
        if spare == 0 and all(passes(own, row) for own in trial.sums):
            rows.append(row)
        elif spare >= 0:
            for extra in combinations(optional, spare):
                moving = {feature: lever for feature, lever in levers.items() if feature in (*forced, *extra)}
                self.effort -= _SUM_EFFORT * len(moving) ** 2
                if self.effort < 0:
                    yield trial
                    return
                if changes := satisfy(trial.sums, row, moving):
                    rows.append([changes.get(feature, value) for feature, value in enumerate(row)])
        if rows:
            cost, best = min((self._cost(own, tested), position) for position, own in enumerate(rows))
            yield replace(trial, row=rows[best], solved=True, cost=cost)
        elif spare < len(optional):
            yield replace(trial, cost=(trial.cost[0] + 1, 0.0))

    def _levers(self, trial: _Trial, row: list[float]) -> dict[int, Lever]:
        levers = {}
        for feature in sorted({feature for own in trial.sums for feature in features_of(own)}.difference(self.held)):
            limit, ruler = trial.limits.get(feature, Interval(feature)), self.ruler(feature)
            assert isinstance(limit, Interval)
            start = row[feature] if math.isfinite(row[feature]) else ruler.nearest(math.nan, limit)
            if start is not None:
                levers[feature] = Lever(ruler, limit, self.row[feature], start)
        return levers

    def _tested(self, trial: _Trial) -> list[int]:
        return sorted({*trial.limits, *(feature for own in trial.sums for feature, _ in own.terms)})

    def _changed(self, row: list[float], tested: list[int]) -> list[int]:
        return [feature for feature in tested if row[feature] != self.row[feature] and not math.isnan(row[feature])]

    def _cost(self, row: list[float], tested: list[int]) -> tuple[int, float]:
        changed = self._changed(row, tested)
        features = self.model.schema.features
        return len(changed), sum(
            1.0 if features[index].type == "categorical" else self.ruler(index).cost(self.row[index], row[index])
            for index in changed
        )
