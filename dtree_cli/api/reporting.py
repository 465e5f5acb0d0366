"""Gather all that a report says about a model."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from dtree_cli.analysis.assessment import Confusion, Errors, assess_without_data
from dtree_cli.analysis.importances import Importance, importances
from dtree_cli.analysis.rules import RuleSet, rules_of
from dtree_cli.model.model import Model
from dtree_cli.table.options import ReadOptions

if TYPE_CHECKING:
    from dtree_cli.table.load import Source

_MOST_RULES = 1_000  # shared equally among the classes, if the tree has more


@dataclass(frozen=True)
class Findings:
    model: Model
    importances: list[Importance]
    rules: RuleSet
    assessment: Confusion | Errors
    notices: tuple[str, ...]


def gather_report(model: Model, source: "Source | None" = None, reading: ReadOptions | None = None) -> Findings:
    """The model is assessed on `source` if there is one, and otherwise by the counts that it holds."""
    assessment, notices = (assess_without_data(model), ()) if source is None else _assess(model, source, reading)
    most = None if model.tree.n_leaves <= _MOST_RULES else _MOST_RULES // max(len(model.schema.classes), 1)
    return Findings(model, importances(model), rules_of(model, most_per_answer=most), assessment, notices)


def _assess(model: Model, source: "Source", reading: ReadOptions | None) -> tuple[Confusion | Errors, tuple[str, ...]]:
    from dtree_cli.api.scoring import evaluate
    from dtree_cli.learn.metrics import RegressionScores

    evaluation = evaluate(model, source, reading)
    scores = evaluation.scores
    if isinstance(scores, RegressionScores):
        return Errors("data", scores.r2, scores.rmse, scores.mae), evaluation.notices
    return Confusion("data", tuple(own.name for own in scores.classes), np.array(scores.confusion)), evaluation.notices
