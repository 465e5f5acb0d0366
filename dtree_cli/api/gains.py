"""Gain tables, and the worked steps of training."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from dtree_cli.analysis.cuts import Cuts, candidate_cuts
from dtree_cli.analysis.divisions import Counter, Unit
from dtree_cli.analysis.filters import FAIL, PASS, Filter, parse_filter
from dtree_cli.analysis.gains import GainTable, best_splits, gain_table, plain_problem, plain_rules
from dtree_cli.analysis.growth import Growth, retell
from dtree_cli.api.training import Job
from dtree_cli.arrays import Ints
from dtree_cli.choices import Algorithm, Criterion
from dtree_cli.errors import DataError, UsageError
from dtree_cli.learn.problem import Problem, Rows, prepare
from dtree_cli.learn.recipes import check_values, counting_rows, resolve, split_rules
from dtree_cli.learn.team import Team
from dtree_cli.model.model import Model
from dtree_cli.model.settings import Settings
from dtree_cli.model.tree import SPREAD
from dtree_cli.table.dataset import Dataset
from dtree_cli.table.load import Source, load_dataset
from dtree_cli.table.options import ReadOptions, Roles
from dtree_cli.text import counted


@dataclass(frozen=True, kw_only=True)
class GainRequest:
    roles: Roles = field(default_factory=Roles)
    reading: ReadOptions = field(default_factory=ReadOptions)
    algorithm: Algorithm = "auto"
    criterion: Criterion | None = None
    where: Sequence[str] = ()
    unit: Unit | None = None
    thresholds: str | None = None  # the feature whose candidate cuts are wanted
    most_cuts: int = 1_000


@dataclass(frozen=True)
class Gains:
    table: GainTable
    cuts: Cuts | None
    notices: tuple[str, ...]


def compute_gains(source: Source, request: GainRequest) -> Gains:
    """Each feature's best split among the rows that meet `request.where`."""
    whole = _load(source, request)
    filters = [parse_filter(whole.schema, text) for text in request.where]
    wanted = None if request.thresholds is None else whole.schema.feature_index(request.thresholds)
    is_id = np.array([feature.name in whole.left_out for feature in whole.schema.features])
    dataset = _columns(whole, np.flatnonzero(~is_id))
    settings, _ = resolve(Settings(algorithm=request.algorithm, criterion=request.criterion), dataset, False)
    binary, unit = dataset.regression or request.algorithm == "cart", request.unit or "bits"
    # The default shows a small table as the textbook would all the way down, although `auto` takes CART for it.
    spread = not binary and settings.algorithm != "auto"
    stand_in = not binary and settings.algorithm in ("auto", "cart")
    if stand_in:  # the default's two-way splits are not in this table, so ID3 chooses among those that are
        settings, _ = resolve(Settings(algorithm="id3", criterion=request.criterion), dataset, False)

    with Team() as team:
        rules = split_rules(settings, dataset)
        problem = prepare(dataset, replace(rules, entropy=not dataset.regression), team).with_rules(rules)
        rows, notices = _narrow(problem, whole, filters, spread, team)
        table = gain_table(problem, rows, settings, team, binary=binary, unit=unit)
        places = {dataset.schema: (plain_problem(problem, settings, binary), rows)}
        entries = list(table.entries)
        if is_id.any():  # searched apart, so that they sway no average and win nothing
            ids = prepare(_columns(whole, np.flatnonzero(is_id)), plain_rules(settings, binary), team)
            places[ids.dataset.schema] = ids, (rows := _narrow(ids, whole, filters, spread, team)[0])
            found = best_splits(ids, rows, Counter(ids, rows, unit), team)
            entries += [replace(entry, left_out=whole.left_out[entry.feature.name]) for entry in found]
    table = replace(table, entries=tuple(entries), where=tuple(own.text for own in filters), stand_in=stand_in)
    cuts = None
    if wanted is not None:
        entry = next(entry for entry in entries if entry.feature is whole.schema.features[wanted])
        cuts = candidate_cuts(*places[entry.schema], table, entry, request.most_cuts)
    return Gains(table, cuts, (*whole.notices, *notices))


def replay_growth(job: Job, model: Model) -> Growth:
    """Grow the tree of `job` again, and tell how it became `model`."""
    settings = model.settings  # with the criterion that held-out rows chose
    with Team(job.threads) as team:
        problem = prepare(job.dataset, split_rules(settings, job.dataset), team, job.fitter.objective.class_scale)
        return retell(problem, job.fitter, model, team)


def _load(source: Source, request: GainRequest) -> Dataset:
    check_values(Settings(algorithm=request.algorithm, criterion=request.criterion))
    classes_only = request.algorithm in ("id3", "c45")
    dataset = load_dataset(source, request.roles, request.reading, keep_ids=True, prefer_classes=classes_only)
    if dataset.regression and request.unit:
        raise UsageError("--unit is for entropy, and regression has none. Drop it, or use --task classification.")
    return counting_rows(dataset)[0]


def _columns(dataset: Dataset, kept: Ints) -> Dataset:
    if len(kept) == len(dataset.features):
        return dataset
    schema = replace(dataset.schema, features=tuple(dataset.schema.features[index] for index in kept))
    unlabelled = None if dataset.unlabelled is None else dataset.unlabelled[kept]
    return replace(dataset, schema=schema, features=dataset.features[kept], unlabelled=unlabelled)


def _narrow(
    problem: Problem, whole: Dataset, filters: list[Filter], spread: bool, team: Team
) -> tuple[Rows, list[str]]:
    """Divide the rows as the grower would at each condition in turn."""
    rows, notices = problem.rows, []
    for own in filters:
        branches = own.branches(whole.features, rows.numbers)
        if not (branches == PASS).any():
            others = " and the conditions before it" if own is not filters[0] else ""
            raise DataError(f"No row meets '{own.text}'{others}. Change --where.")
        gaps = branches == SPREAD
        if gaps.any():
            share = rows.weights[branches == PASS].sum() / rows.weights[~gaps].sum()
            fate = f"kept at {share:.4g} times the weight" if spread else "left out. To keep them, add 'or missing'"
            notices.append(f"{counted(int(gaps.sum()), 'row')} with a gap at '{own.text}': {fate}.")
        rows = rows.divide(branches if spread else np.where(gaps, FAIL, branches), 2, team)[PASS]
    return rows, notices
