"""The splits that came second and third at the top nodes, kept so that a model can explain itself without data."""

from dataclasses import replace

import numpy as np

from dtree_cli.learn.problem import Problem
from dtree_cli.learn.survey import Survey, replay
from dtree_cli.learn.team import Team
from dtree_cli.learn.thresholds import Thresholds
from dtree_cli.model.model import Model, Rival

_PER_NODE = 2
_MOST_NODES = 31
_MOST_CELLS = 1_000_000  # searched in all, unless the root alone has more


def with_rivals(model: Model, problem: Problem, team: Team) -> Model:
    tree, thresholds = model.tree, Thresholds(problem)
    rivals: dict[int, tuple[Rival, ...]] = {}
    cells = 0
    for node, rows in replay(problem, tree, team):
        if tree.is_leaf[node]:
            continue
        survey = Survey(problem, rows, team)
        survey.search()
        ranked = np.argsort(-survey.scores.round(12), kind="stable")[: _PER_NODE + 1].tolist()
        others = [f for f in ranked if (f,) != tree.split(node).features and survey.scores[f] > -np.inf]
        rivals[node] = tuple(
            Rival(survey.proposal(feature, thresholds).split, float(f"{survey.gains[feature]:.10g}"))
            for feature in others[:_PER_NODE]
        )
        cells += rows.n_cells
        if len(rivals) == _MOST_NODES or cells > _MOST_CELLS:
            break
    return replace(model, rivals={node: found for node, found in rivals.items() if found})
