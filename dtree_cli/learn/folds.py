"""Which rows to hold out: seeded, stratified, and never splitting a group or looking into the future."""

from dataclasses import dataclass

import numpy as np

from dtree_cli.arrays import Bools, Ints
from dtree_cli.errors import DataError, UsageError
from dtree_cli.learn.problem import SMALL_JOB
from dtree_cli.table.dataset import Dataset

FEWEST_ROWS = 30  # below this, a held-out score is mostly luck
_FEWER_FOLDS_FROM = 10_000  # rows
_HOLD_OUT_FROM = 100_000  # rows
_HOLD_OUT_SHARE = 0.2


@dataclass(frozen=True)
class Folds:
    held_out: list[Bools]  # for each tree to grow, the rows to keep from it
    description: str


def wants_estimate(n_folds: int | None, n_rows: int) -> bool:
    """With no number of folds given, any table that is large enough gets one."""
    return n_rows >= FEWEST_ROWS if n_folds is None else n_folds > 0


def plan_folds(dataset: Dataset, n_folds: int | None, seed: int) -> Folds:
    """With no number of folds given, the larger the table, the fewer."""
    rows = np.arange(dataset.n_rows)
    by_group = "" if dataset.groups is None else ", by group"
    if dataset.order is not None:
        latest = hold_out(dataset, rows, _HOLD_OUT_SHARE, seed)
        return Folds([latest], f"the latest {latest.sum():,} rows, held out")
    if not n_folds and dataset.n_rows >= _HOLD_OUT_FROM:
        share = hold_out(dataset, rows, _HOLD_OUT_SHARE, seed)
        return Folds([share], f"{share.sum():,} rows held out{by_group}")
    units, places = _shuffled_units(dataset, rows, seed)
    if n_folds and n_folds > len(places):
        noun = "rows" if dataset.groups is None else "groups"
        raise UsageError(f"--cv {n_folds} needs at least that many {noun}, and there are {len(places):,}. Lower it.")
    small = dataset.n_rows < _FEWER_FOLDS_FROM and dataset.features.size < SMALL_JOB
    n_folds = n_folds or min(10 if small else 5, len(places))
    fold = places[units] % n_folds
    return Folds([fold == each for each in range(n_folds)], f"{n_folds}-fold cross-validation{by_group}")


def hold_out(dataset: Dataset, rows: Ints, share: float, seed: int) -> Bools:
    """Mark about `share` of `rows`: at least one, and never all."""
    if dataset.order is not None:
        order = dataset.order[rows]
        if order.min() == order.max():
            raise DataError("The --order column has only one value, so no rows are the latest. Choose another.")
        start = np.sort(order)[min(int(len(rows) * (1 - share)), len(rows) - 1)]
        return order >= start if start > order.min() else order > start
    units, places = _shuffled_units(dataset, rows, seed)
    count = min(max(round(len(places) * share), 1), len(places) - 1)
    chosen = np.zeros(len(places), bool)
    chosen[((np.arange(count) + 0.5) * len(places) / count).astype(int)] = True
    return chosen[places[units]]


def _shuffled_units(dataset: Dataset, rows: Ints, seed: int) -> tuple[Ints, Ints]:
    """Each row's unit (itself, or its group), and each unit's place in an order that keeps like with like."""
    units, target = np.arange(len(rows)), dataset.target[rows]
    sizes = None
    if dataset.groups is not None:
        units = np.unique(dataset.groups[rows], return_inverse=True)[1]
        sizes = np.bincount(units)
        target = np.bincount(units, target) / sizes
    if len(target) < 2:
        remedy = "Add rows" if sizes is None else "Choose a --group column with several values"
        raise DataError(f"No rows can be held out. {remedy}, or use --prune none --cv 0.")
    if dataset.regression or sizes is not None:  # deciles stand in for classes
        target = np.searchsorted(np.quantile(target, np.linspace(0.1, 0.9, 9)), target).astype(float)
    strata = target.astype(np.int16)
    if sizes is not None:
        strata += 10 * np.log2(sizes).astype(np.int16)
    order = np.random.default_rng(seed).permutation(len(strata))
    places = np.empty(len(order), np.intp)
    places[order[np.argsort(strata[order], kind="stable")]] = np.arange(len(order))
    return units, places
