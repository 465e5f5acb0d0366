"""The one grower. The heavy nodes at the top are searched by all threads together; then each takes whole subtrees."""

import heapq
from concurrent.futures import Future
from dataclasses import replace
from functools import partial

import numpy as np

from dtree_cli.arrays import Floats, Ints
from dtree_cli.errors import DataError, UsageError
from dtree_cli.kernels.grow import Grower
from dtree_cli.learn.oblique import best_weighted_sum, worth_trying
from dtree_cli.learn.problem import SMALL_JOB, Problem, Rows
from dtree_cli.learn.survey import Proposal, Survey
from dtree_cli.learn.team import WORK_BETWEEN_CHECKS, Team
from dtree_cli.learn.thresholds import Thresholds
from dtree_cli.model.tree import LEAF, Kind, Split, Tree, breadth_first

_SUBTREES = 16  # at least, to keep the threads evenly busy. Fixed, so that their number cannot change a result.
_NO_LIMIT = 2**30

Subtree = tuple[Ints, Floats, Floats, Ints]  # as `Grower.result` gives it


def grow(problem: Problem, team: Team) -> Tree:
    if problem.rules.min_impurity:
        at_root = Survey(problem, problem.rows, team.alone()).impurity
        problem = replace(problem, min_impurity=problem.rules.min_impurity * at_root)
    return _Growth(problem, team).run()


class _Growth:
    def __init__(self, problem: Problem, team: Team) -> None:
        self.problem, self.rules, self.team = problem, problem.rules, team
        self.thresholds = Thresholds(problem)
        self.max_depth = _NO_LIMIT if self.rules.max_depth is None else min(self.rules.max_depth, _NO_LIMIT)
        self.splits: list[Split] = []
        self.stats: list[Floats] = []
        self.first_child: list[int] = []
        self.frontier: list[tuple[float, int, int, Rows, Proposal]] = []
        self.subtrees: dict[int, Future[Subtree]] = {}

    def run(self) -> Tree:
        self.add_node(self.problem.rows, depth=0)
        spare_leaves = (self.rules.max_leaves or _NO_LIMIT) - 1
        while self.frontier:
            _, node, depth, rows, proposal = heapq.heappop(self.frontier)
            n_children = proposal.split.n_children
            if n_children - 1 > spare_leaves:
                if depth == 0 and self.rules.root is not None:
                    raise UsageError(f"The first split, by --root, has {n_children:,} branches. Raise --max-leaves.")
                self.team.report(float(rows.weights.sum()))
                continue
            spare_leaves -= n_children - 1
            self.splits[node], self.first_child[node] = proposal.split, len(self.splits)
            last = depth + 1 == self.max_depth
            for child in rows.divide(proposal.branches, n_children, self.team, searchable=not last, for_good=depth > 0):
                self.add_node(child, depth + 1)
            self.team.report()
        return self.assemble()

    def add_node(self, rows: Rows, depth: int) -> None:
        node = len(self.splits)
        self.splits.append(LEAF)
        self.stats.append(np.zeros(self.problem.n_classes or 3))
        self.first_child.append(0)
        if not rows.size:
            return
        if self.suits_one_thread(rows, depth):
            self.subtrees[node] = self.team.submit(partial(self.grow_subtree, [rows], depth))
            return
        survey = Survey(self.problem, rows, self.team)
        self.stats[node] = survey.stats
        proposal = self.propose(survey, rows, depth) if depth < self.max_depth else None
        if proposal is None:
            self.team.report(float(rows.weights.sum()))
            return
        # Best first under a limit on leaves. Otherwise smallest first, which holds the fewest rows in memory.
        priority = -float(f"{proposal.worth:.12g}") if self.rules.max_leaves else rows.size
        heapq.heappush(self.frontier, (priority, node, depth, rows, proposal))

    def suits_one_thread(self, rows: Rows, depth: int) -> bool:
        if self.rules.max_leaves or (depth == 0 and self.rules.root is not None):
            return False
        if self.rules.oblique and worth_trying(rows, self.problem):
            return False
        small = rows.n_cells <= SMALL_JOB or rows.size * _SUBTREES <= self.problem.rows.size
        return small and depth < self.max_depth

    def propose(self, survey: Survey, rows: Rows, depth: int) -> Proposal | None:
        feature = survey.search()
        if depth == 0 and self.rules.root is not None:
            if survey.scores[self.rules.root] > -np.inf:
                return survey.proposal(self.rules.root, self.thresholds)
            if rows.size == self.problem.dataset.n_rows:  # a fold that cannot obey chooses for itself
                name = self.problem.dataset.schema.features[self.rules.root].name
                raise DataError(f"No allowed split of {name} separates these rows. Choose another column for --root.")
        if feature is None:
            return None
        plain = survey.proposal(feature, self.thresholds)
        if self.rules.oblique and worth_trying(rows, self.problem):
            return best_weighted_sum(self.problem, rows, plain, self.team)
        return plain

    def grow_subtree(self, holder: list[Rows], depth: int) -> Subtree:
        rows = holder.pop()  # so that the parent's block is freed once it has been copied from
        grower = Grower(self.problem, rows.block, rows.start, rows.size)
        del rows
        while not grower.finished:
            self.team.report(grower.advance(self.max_depth - depth, WORK_BETWEEN_CHECKS))
        return grower.result()

    def assemble(self) -> Tree:
        """Append the subtrees' nodes to the top's, put each root in its place, and renumber."""
        top = Tree.from_splits(self.splits, np.array(self.stats), self.problem.dataset.regression)
        fields = (top.kind, top.feature, top.missing, top.n_children, self.first_child, top.item_start, top.item_count)
        parts: list[Subtree] = [
            (np.column_stack(fields).astype(np.int32), np.zeros((top.n_nodes, 2)), top.stats, top.items)
        ]
        n_nodes, n_items = top.n_nodes, len(top.items)
        places = {}
        for node, future in self.subtrees.items():
            links, _, _, items = subtree = future.result()
            links[:, 4] += n_nodes
            links[:, 5] += n_items
            places[node] = n_nodes
            parts.append(subtree)
            n_nodes, n_items = n_nodes + len(links), n_items + len(items)
        links, bounds, stats, items = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
        source = np.arange(n_nodes)
        source[list(places)] = list(places.values())
        order = source[breadth_first(links[source, 4], links[source, 3])]

        kind, feature, missing, n_children, _, item_start, item_count = links.T
        threshold = np.concatenate([top.threshold, np.zeros(n_nodes - top.n_nodes)])
        cuts = top.n_nodes + np.flatnonzero(kind[top.n_nodes :] == Kind.THRESHOLD)
        threshold[cuts] = self.thresholds.between(feature[cuts], bounds[cuts, 0], bounds[cuts, 1])
        unordered = replace(
            top,
            kind=kind,
            feature=feature,
            threshold=threshold,
            missing=missing,
            n_children=n_children,
            item_start=item_start,
            item_count=item_count,
            items=items,
            coefficients=np.concatenate([top.coefficients, np.zeros(n_items - len(top.items))]),
            stats=stats,
        )
        return unordered.rearranged(order, unordered.is_leaf)
