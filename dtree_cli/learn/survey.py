"""One node's split search, with every feature's result kept. The grower, gain tables and replays all use it."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from dtree_cli.arrays import Floats, Ints
from dtree_cli.kernels.findings import Findings
from dtree_cli.kernels.outcome import Outcome
from dtree_cli.kernels.route import Router
from dtree_cli.kernels.search import Search
from dtree_cli.learn.problem import SMALL_JOB, Problem, Rows
from dtree_cli.learn.team import Team
from dtree_cli.learn.thresholds import Thresholds
from dtree_cli.model.tree import Kind, Split, Tree


@dataclass(frozen=True)
class Proposal:
    split: Split
    branches: Ints  # by position in the node's rows; SPREAD for a row that goes down every branch
    worth: float  # the drop in total impurity, less any charge


class Survey:
    """After `search`, these arrays hold each feature's best split, per unit of weight.

    `scores` is what features compete by, -inf where there is no allowed split (the others then mean nothing).
    `gains` is the drop in impurity, and `costs` what the algorithm charges against it.
    """

    def __init__(self, problem: Problem, rows: Rows, team: Team) -> None:
        self._problem, self._rows = problem, rows
        self._team = team if rows.n_cells > SMALL_JOB else team.alone()
        self._findings = Findings(problem)
        self._shares = self._team.shares(0, len(problem.features))
        self._searches = [Search(problem, rows.block, rows.size, self._findings) for _ in self._shares]
        self.can_split: bool = self._team.map(lambda search: search.open(rows.start, rows.size), self._searches)[0]
        node = self._searches[0].node
        self.stats: Floats = node.stats_array  # as in `Tree.stats`
        self.pure: bool = node.pure
        self.mass: float = node.weight if problem.dataset.regression else float(self.stats @ problem.class_scale)
        self.impurity: float = node.impurity  # in total, not per unit of weight
        self.tolerance: float = node.tolerance / self.mass  # scores this close tie
        self.bit: float = node.bit  # the drop in total impurity that is one bit of evidence
        self.scores, self.gains, self.costs, _ = self._findings.table
        self.scores[:] = -np.inf

    def search(self) -> int | None:
        """Search every feature, and return the one that the algorithm takes."""
        if not self.can_split:
            return None
        jobs = zip(self._searches, self._shares, strict=True)
        self._team.map(lambda job: job[0].search(job[1].start, job[1].stop), jobs)
        feature = self._searches[0].chosen()
        return feature if feature >= 0 else None

    def required_gain(self) -> float:
        """The gain, less its cost, that C4.5 asks of a feature before it compares ratios: about the average."""
        return self._findings.required_gain()

    def proposal(self, feature: int, thresholds: Thresholds) -> Proposal:
        """The best split of a feature that has one."""
        outcome = Outcome(self._problem, self._searches[0].node, self._findings)
        branches = np.empty(self._rows.size, np.int32)
        outcome.settle(feature, branches)
        threshold = 0.0
        if outcome.kind == Kind.THRESHOLD:
            threshold = float(thresholds.between(*np.atleast_1d(feature, outcome.low, outcome.high))[0])
        items = tuple(outcome.item_array[: outcome.n_items].tolist())
        split = Split(Kind(outcome.kind), feature, threshold, outcome.missing, outcome.n_children, items)
        return Proposal(split, branches, (self.gains[feature] - self.costs[feature]) * self.mass)


def replay(problem: Problem, tree: Tree, team: Team) -> Iterator[tuple[int, Rows]]:
    """Each node that has rows, with those rows, breadth first."""
    router = Router(tree, problem.features)
    queue = deque([(0, problem.rows)])
    while queue:
        node, rows = queue.popleft()
        yield node, rows
        if not tree.is_leaf[node]:
            parts = rows.divide(router.branches(node, rows.numbers), int(tree.n_children[node]), team)
            queue.extend((child, part) for child, part in zip(tree.children(node), parts, strict=True) if part.size)
