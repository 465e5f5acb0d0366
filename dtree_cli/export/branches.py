"""A tree as a table of branches: the flat form, which has no depth and can spread a row over several leaves."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from dtree_cli.errors import DataError
from dtree_cli.model.conditions import branch_condition, describe
from dtree_cli.model.model import Model
from dtree_cli.model.schema import UNSEEN, Schema
from dtree_cli.model.tree import SPREAD, Kind, Split

Terms = tuple[tuple[int, float], ...]
Question = int | Terms  # a feature, encoded as `model.schema` describes, or a weighted sum

_MOST_LEVELS_IN_NOTES = 8
_NUMBERS_PER_RANGE = 6


class Branch(NamedTuple):
    node: int
    child: int
    low: float  # a row takes the branch if low <= the value of the node's question <= high
    high: float
    gap_share: float  # how much of a row takes it if that value is missing
    note: str  # its condition in words


@dataclass(frozen=True)
class BranchTable:
    """Beside the tree's own nodes, there is one more leaf for the unseen categories of each multiway node."""

    questions: list[Question]
    asks: dict[int, int]  # inner node: its position in `questions`
    branches: list[Branch]  # by node
    answers: dict[int, int]  # leaf: the node of the tree whose answer it gives


def branch_table(model: Model, language: str, most_numbers: int) -> BranchTable:
    schema, tree = model.schema, model.tree
    n_ranges = tree.n_nodes + int(tree.item_count.sum())
    if (numbers := _NUMBERS_PER_RANGE * n_ranges + tree.n_leaves * tree.values.shape[1]) > most_numbers:
        raise DataError(
            f"This tree takes about {numbers:,} numbers to write, and the limit in {language} is {most_numbers:,}. "
            "Shrink it with dtree prune --max-leaves, or use dtree predict."
        )
    questions: dict[Question, int] = {}
    asks: dict[int, int] = {}
    branches: list[Branch] = []
    answers = {leaf: leaf for leaf in tree.is_leaf.nonzero()[0].tolist()}
    for node in (~tree.is_leaf).nonzero()[0].tolist():
        split = tree.split(node)
        terms = tuple(zip(split.items, split.coefficients, strict=True)) if split.kind == Kind.OBLIQUE else None
        asks[node] = questions.setdefault(terms or split.feature, len(questions))
        for branch, child in enumerate(tree.children(node)):
            share = float(tree.share[child] if split.missing == SPREAD else split.missing == branch)
            note = describe(schema, branch_condition(schema, split, branch), _MOST_LEVELS_IN_NOTES)
            for low, high in _ranges(schema, split, branch):
                branches.append(Branch(node, child, float(low), float(high), share, note))
                share = 0.0  # a gap takes the branch once, however many ranges it has
        if split.kind == Kind.MULTIWAY:
            extra = tree.n_nodes + len(asks) - 1
            answers[extra] = node
            branches.append(
                Branch(node, extra, UNSEEN, UNSEEN, 0.0, f"{schema.features[split.feature].name} is unseen")
            )
    return BranchTable(list(questions), asks, branches, answers)


def _ranges(schema: Schema, split: Split, branch: int) -> Iterator[tuple[float, float]]:
    """The known values that take a branch. There is always a range, though it may hold nothing."""
    if split.kind == Kind.MISSING:
        yield (math.inf, -math.inf) if branch else (-math.inf, math.inf)
    elif split.kind == Kind.MULTIWAY:
        yield branch, branch
    elif split.kind != Kind.SUBSET:
        yield (math.nextafter(split.threshold, math.inf), math.inf) if branch else (-math.inf, split.threshold)
    elif branch == 0:
        yield from ((code, code) for code in split.items)
    else:
        edges = (UNSEEN - 1, *split.items, len(schema.features[split.feature].categories))
        yield from ((below + 1, above - 1) for below, above in pairwise(edges) if above - below > 1)
