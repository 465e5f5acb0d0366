"""Train a model from a table."""

from dataclasses import dataclass, field, replace

import numpy as np

from dtree_cli import kernels
from dtree_cli.analysis.cautions import cautions
from dtree_cli.errors import DataError, UsageError
from dtree_cli.learn.fitting import Fitter
from dtree_cli.learn.objective import Costs, Objective
from dtree_cli.learn.problem import prepare
from dtree_cli.learn.recipes import BY_VALIDATION, check_values, counting_rows, resolve, split_rules
from dtree_cli.learn.rivals import with_rivals
from dtree_cli.learn.tally import HeldOut
from dtree_cli.learn.team import Progress, Team
from dtree_cli.learn.training import train_model
from dtree_cli.model.model import Model
from dtree_cli.model.settings import Settings
from dtree_cli.table.dataset import Dataset
from dtree_cli.table.load import Source, load_dataset, load_for_model
from dtree_cli.table.options import ReadOptions, Roles

_SLOW_WHEN_INTERPRETED = 50_000  # cells


@dataclass(frozen=True, kw_only=True)
class Request:
    """Everything that can be said about a training run, apart from its table."""

    roles: Roles = field(default_factory=Roles)
    reading: ReadOptions = field(default_factory=ReadOptions)
    settings: Settings = field(default_factory=Settings)
    costs: Costs = field(default_factory=dict)
    validation: Source | None = None
    threads: int | None = None


@dataclass(frozen=True)
class Job:
    """A table that has been read, with every choice made. `notices` tell of the guesses among them."""

    dataset: Dataset
    fitter: Fitter
    threads: int | None
    notices: tuple[str, ...]


@dataclass(frozen=True)
class Trained:
    model: Model
    cautions: tuple[str, ...]  # reasons to doubt the model, each with what to try
    validation_score: float | None  # on the validation rows, where pruning has used them up


def plan_training(source: Source, request: Request) -> Job:
    roles = request.roles
    settings = replace(request.settings, weight=roles.weight, group=roles.group, order=roles.order)
    check_values(settings)
    classes_only = settings.algorithm in ("id3", "c45")
    if classes_only and roles.task == "regression":
        raise UsageError(f"{settings.algorithm} only classifies. For regression, use -a cart.")
    dataset, factor = counting_rows(load_dataset(source, roles, request.reading, prefer_classes=classes_only))
    settings = replace(settings, min_leaf=settings.min_leaf and settings.min_leaf * factor)
    settings, guesses = resolve(settings, dataset, request.validation is not None)
    notices = [*dataset.notices, *guesses]
    validation = None
    if request.validation is not None:
        rows = load_for_model(request.validation, dataset.schema, request.reading, weight=roles.weight)
        if np.array_equal(rows.features, dataset.features, equal_nan=True) and (rows.target == dataset.target).all():
            raise DataError("The validation rows are the training rows, so they can judge nothing. Give other rows.")
        validation = HeldOut.whole(rows)
        notices += [f"In the validation rows: {notice}" for notice in rows.notices]
    if dataset.features.size > _SLOW_WHEN_INTERPRETED and not kernels.compiled():
        notices.append(kernels.SLOW_NOTICE)
    objective = Objective.for_training(dataset, settings.balanced, request.costs)
    return Job(dataset, Fitter(settings, objective, validation), request.threads, tuple(notices))


def run_training(job: Job, progress: Progress | None = None) -> Trained:
    with Team(job.threads, progress) as team:
        rules = split_rules(job.fitter.settings, job.dataset)
        problem = prepare(job.dataset, rules, team, job.fitter.objective.class_scale)
        model = train_model(problem, job.fitter, team)
        model = with_rivals(model, problem.with_rules(split_rules(model.settings, job.dataset)), team)
        score = job.fitter.validation_score(model.tree) if model.settings.prune in BY_VALIDATION else None
        return Trained(model, tuple(cautions(model, job.dataset, team)), score)
