"""The textbook's figures for a split, from the sums of its branches.

A row of *sums* holds the weight of each class; or for regression the weight, and the weighted sums of the
deviations from the node's mean and of their squares.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from dtree_cli.arrays import Floats, Ints
from dtree_cli.choices import Impurity
from dtree_cli.learn.problem import Problem, Rows
from dtree_cli.model.tree import Split, class_impurity

Unit = Literal["bits", "nats"]

TIE = 1e-12  # relative to the node's impurity
PER_BIT = {"bits": 1.0, "nats": math.log(2)}


@dataclass(frozen=True, eq=False)
class Groups:
    """Sets of rows, such as the branches of a split. Each property has one entry for each."""

    sums: Floats
    centre: float | None  # the node's mean; None for classification
    unit: Unit

    @cached_property
    def weights(self) -> Floats:
        return self.sums.sum(axis=1) if self.centre is None else self.sums[:, 0]

    @property
    def means(self) -> Floats:
        return (self.centre or 0.0) + self._offsets

    @cached_property
    def _offsets(self) -> Floats:
        return self.sums[:, 1] / np.where(self.weights > 0, self.weights, 1)

    def impurities(self, impurity: Impurity) -> Floats:
        """Per unit of weight."""
        if impurity != "squared-error":
            return class_impurity(self.sums, impurity) * (PER_BIT[self.unit] if impurity == "entropy" else 1)
        errors = self.sums[:, 2] - self.sums[:, 1] * self._offsets
        return np.where(errors > TIE * self.sums[:, 2], errors, 0) / np.where(self.weights > 0, self.weights, 1)

    def impurity(self, impurity: Impurity) -> float:
        """The weighted mean over the sets."""
        return float(self.weights @ self.impurities(impurity) / self.weight)

    @property
    def weight(self) -> float:
        return float(self.weights.sum())

    @cached_property
    def together(self) -> "Groups":
        return Groups(self.sums.sum(axis=0, keepdims=True), self.centre, self.unit)


@dataclass(frozen=True, eq=False)
class Division:
    split: Split
    branches: Groups
    spread: float  # the weight of the rows whose value is missing and that are in no branch

    @property
    def known_share(self) -> float:
        return self.branches.weight / (self.branches.weight + self.spread)

    def gain(self, impurity: Impurity) -> float:
        """The drop in impurity among the known rows, times their share."""
        before = self.branches.together.impurity(impurity)
        drop = before - self.branches.impurity(impurity)
        return self.known_share * drop if drop > TIE * before else 0.0

    @cached_property
    def split_info(self) -> float:
        """The entropy of the branch sizes. Spread rows count as one more branch."""
        bits = class_impurity(np.append(self.branches.weights, self.spread), "entropy")
        return float(bits) * PER_BIT[self.branches.unit]

    @property
    def gain_ratio(self) -> float:
        return self.gain("entropy") / self.split_info if self.split_info else 0.0


class Counter:
    """Adds up the rows of one node by any grouping."""

    def __init__(self, problem: Problem, rows: Rows, unit: Unit) -> None:
        self.unit, self.centre, self._class_scale = unit, None, problem.class_scale
        target, weights = problem.target[rows.numbers], rows.weights
        self._weights = None if (weights == 1).all() else weights
        if problem.dataset.regression:
            self.centre = float(target[0] + np.average(target - target[0], weights=weights))
            deviations = target - self.centre
            self._amounts = (self._weights, weights * deviations, weights * deviations**2)
        else:
            self._labels = target.astype(np.intp)
        self.node = self.groups(self.sums(np.zeros(rows.size, np.intp), 1)[1:])

    def sums(self, groups: Ints, count: int) -> Floats:
        """First the sums of the rows that are marked SPREAD, then those of each group."""
        slots = np.add(groups, 1, dtype=np.intp)
        if self.centre is not None:
            return np.column_stack([np.bincount(slots, amounts, count + 1) for amounts in self._amounts])
        width = len(self._class_scale)
        slots *= width
        slots += self._labels
        return np.bincount(slots, self._weights, (count + 1) * width).reshape(-1, width) * self._class_scale

    def groups(self, sums: Floats) -> Groups:
        return Groups(sums, self.centre, self.unit)

    def division(self, split: Split, sums: Floats) -> Division:
        """`sums` is laid out as the method of that name returns it."""
        return Division(split, self.groups(sums[1:]), self.groups(sums[:1]).weight)
