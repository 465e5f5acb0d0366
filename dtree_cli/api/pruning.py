"""Prune a trained model, and list the subtrees that pruning can reach."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np

from dtree_cli.choices import Pruning
from dtree_cli.errors import DataError, UsageError
from dtree_cli.learn.fitting import Fitter
from dtree_cli.learn.folds import wants_estimate
from dtree_cli.learn.objective import Objective
from dtree_cli.learn.problem import Problem, prepare
from dtree_cli.learn.recipes import BY_PATH, check_pruning, check_values, counting_rows, split_rules
from dtree_cli.learn.repruning import limit_leaves, list_path, prune_by_method, rescored
from dtree_cli.learn.tally import HeldOut
from dtree_cli.learn.team import Progress, Team
from dtree_cli.model.model import Model, PathStep
from dtree_cli.model.settings import Settings
from dtree_cli.table.dataset import Dataset
from dtree_cli.table.options import ReadOptions

if TYPE_CHECKING:
    from dtree_cli.table.load import Source

_PRUNING_FIELDS = ("alpha", "one_se", "prune_for", "prune_ties", "confidence", "validation_share", "cv", "seed")


@dataclass(frozen=True, kw_only=True)
class PruneRequest:
    """Nodes are cut first, then the method runs, then the limit on leaves applies."""

    settings: Settings = field(default_factory=Settings)  # the method, its options and `max_leaves`
    nodes: Sequence[int] = ()
    data: "Source | None" = None  # the training rows
    validation: "Source | None" = None
    reading: ReadOptions = field(default_factory=ReadOptions)
    threads: int | None = None


@dataclass(frozen=True)
class Standing:
    """A tree's size and scores, in the model's metric."""

    leaves: int
    nodes: int
    depth: int
    training_score: float
    validation_score: float | None
    estimate: float | None


@dataclass(frozen=True)
class Pruned:
    model: Model
    method: Pruning
    metric: str
    before: Standing
    after: Standing
    notices: tuple[str, ...]


def run_pruning(model: Model, request: PruneRequest, progress: Progress | None = None) -> Pruned:
    """With no method, use the best that the given rows allow."""
    method = request.settings.prune or _default_method(model, request)
    notices = [] if request.settings.prune or method == "none" else [f"Using {method} pruning. Choose with --method."]
    fitter = _fitter(model, request, method)
    _check_method(model, request, method)
    for node in request.nodes:
        model.check_node(node)
        if model.tree.is_leaf[node]:
            raise UsageError(f"Node {node} is a leaf already. dtree explain shows the numbers of the others.")
    if method == "error-based" and request.data is None:
        notices.append("Without the training rows no subtree is raised. Give them with --data.")

    pruned = model.pruned(np.isin(np.arange(model.tree.n_nodes), request.nodes)) if request.nodes else model
    with Team(request.threads, progress) as team:
        problem = _training_problem(model, request, fitter, team)
        if method != "none":
            pruned = prune_by_method(pruned, fitter, problem, team)
        settled = fitter.with_settings(replace(fitter.settings, alpha=pruned.settings.alpha))
        pruned = limit_leaves(pruned, request.settings.max_leaves, fitter)
        if pruned.estimate is None and pruned.tree.n_nodes == model.tree.n_nodes:
            pruned = model
        if pruned.estimate is None and problem and _can_rescore(request, model):
            pruned = rescored(pruned, settled, request.settings.max_leaves, problem, team)
    return Pruned(
        pruned, method, fitter.objective.metric, _standing(model, fitter), _standing(pruned, fitter), (*notices,)
    )


def pruning_path(
    model: Model, request: PruneRequest | None = None, brief: bool = False, progress: Progress | None = None
) -> tuple[PathStep, ...]:
    """The cost-complexity sequence from the whole tree to its root. `brief` fits it on a screen."""
    request = request or PruneRequest()
    asked = request.settings
    choosing = asked.alpha is not None or asked.one_se or asked.prune_for or asked.max_leaves or request.nodes
    if asked.prune not in (None, *BY_PATH) or choosing:
        raise UsageError("--path lists every alpha of cost-complexity or entropy-loss. Drop the options that prune.")
    fitter = _fitter(model, request, asked.prune or "cost-complexity")
    with Team(request.threads, progress) as team:
        return list_path(model, fitter, _training_problem(model, request, fitter, team), team, brief)


def metric_of(model: Model) -> str:
    """What the scores of pruning and of its path measure."""
    return Objective.of_model(model).metric


def _default_method(model: Model, request: PruneRequest) -> Pruning:
    asked = request.settings
    if asked.alpha is not None or asked.one_se or asked.prune_for:
        return "cost-complexity"
    if asked.prune_ties or asked.confidence is not None:
        return "reduced-error" if asked.prune_ties else "error-based"
    if asked.max_leaves or request.nodes:
        return "none"
    if request.validation is not None:
        return "reduced-error"
    return "cost-complexity" if request.data is not None or model.tree.regression else "error-based"


def _check_method(model: Model, request: PruneRequest, method: Pruning) -> None:
    asked, has_rows = request.settings, request.data is not None or request.validation is not None
    choosing = method in BY_PATH and asked.alpha is None
    if method == "pre":
        raise UsageError("pre stops a tree while it grows. Use: dtree train --prune pre")
    if method == "reduced-error" and request.validation is None:
        raise UsageError("reduced-error needs rows that the tree has not seen. Give them with --validation FILE.")
    if choosing and not has_rows and (not model.tree.regression or asked.one_se):
        raise UsageError(f"{method} needs --alpha, or rows to choose it by: --data FILE or --validation FILE.")
    if request.nodes and not choosing and asked.cv:
        raise UsageError("Folds cannot repeat a cut by --node. Drop --cv, and score the result with --validation FILE.")


def _can_rescore(request: PruneRequest, model: Model) -> bool:
    return wants_estimate(request.settings.cv, model.rows) and request.validation is None and not request.nodes


def _fitter(model: Model, request: PruneRequest, method: Pruning) -> Fitter:
    check_values(request.settings)
    if request.settings.cv is not None and (request.data is None or request.validation is not None):
        raise UsageError("--cv divides the rows of --data into folds, where there is no --validation. Drop it.")
    asked = {name: getattr(request.settings, name) for name in _PRUNING_FIELDS}
    settings = replace(model.settings, prune=method, **asked)
    check_pruning(settings, model.tree.regression, request.validation is not None)
    validation = None
    if request.validation is not None:
        validation = HeldOut.whole(_load(model, request.validation, request.reading, training=False))
    objective = Objective.of_model(model)
    return Fitter(settings, objective, validation, earlier=Fitter(model.settings, objective))


def _training_problem(model: Model, request: PruneRequest, fitter: Fitter, team: Team) -> Problem | None:
    if request.data is None:
        return None
    from dtree_cli.api.scoring import are_training_rows

    dataset, _ = counting_rows(_load(model, request.data, request.reading, training=True))
    if not are_training_rows(model, dataset) or (dataset.features[_categorical(model)] < 0).any():
        name = request.data if isinstance(request.data, str | os.PathLike) else "--data"
        raise DataError(f"{name} is not the table that this model was trained on. Give other rows with --validation.")
    return prepare(dataset, split_rules(model.settings, dataset), team, fitter.objective.class_scale)


def _categorical(model: Model) -> list[int]:
    return [index for index, feature in enumerate(model.schema.features) if feature.type == "categorical"]


def _load(model: Model, source: "Source", reading: ReadOptions, training: bool) -> Dataset:
    from dtree_cli.table.load import load_for_model  # pruning by the model's own counts does without pandas

    roles = model.settings
    if training:
        return load_for_model(source, model.schema, reading, weight=roles.weight, group=roles.group, order=roles.order)
    return load_for_model(source, model.schema, reading, needed=model.tree.used_features, weight=roles.weight)


def _standing(model: Model, fitter: Fitter) -> Standing:
    tree, objective = model.tree, fitter.objective
    validation = fitter.validation_score(tree)
    held_out = model.estimate.score if model.estimate else None
    return Standing(tree.n_leaves, tree.n_nodes, tree.depth, objective.training_score(tree), validation, held_out)
