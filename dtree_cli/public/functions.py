"""One function for each job of the command line. Notices and cautions go to the logger `dtree_cli`."""

import logging
import os
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any, Unpack

import pandas as pd

from dtree_cli.analysis import importances as ranking
from dtree_cli.analysis.divisions import Unit
from dtree_cli.api import explaining, predicting, scoring
from dtree_cli.api.gains import GainRequest, compute_gains
from dtree_cli.api.pruning import PruneRequest, run_pruning
from dtree_cli.api.training import plan_training, run_training
from dtree_cli.choices import Algorithm, Criterion, Pruning
from dtree_cli.errors import UsageError
from dtree_cli.export import DialectName, diagrams, python
from dtree_cli.learn.metrics import ClassificationScores, RegressionScores
from dtree_cli.model.file import load_model, save_model
from dtree_cli.model.model import Model
from dtree_cli.model.settings import Settings
from dtree_cli.public.options import (
    Names,
    PruningKeywords,
    ReadingKeywords,
    TableKeywords,
    TrainingKeywords,
    as_texts,
    build,
    cells_of,
    check_path,
    check_source,
    optional_source,
    refuse_unknown,
    roles_of,
    takes_model,
    training_request,
    typed,
)
from dtree_cli.render import tree as tree_view
from dtree_cli.render.explained import row_fields, rule_fields
from dtree_cli.render.gain_fields import gain_fields
from dtree_cli.render.rules import rule_text
from dtree_cli.table.load import Source
from dtree_cli.table.options import ReadOptions
from dtree_cli.text import printable

to_dot = takes_model(diagrams.to_dot)
to_mermaid = takes_model(diagrams.to_mermaid)
to_python = takes_model(python.to_python)


def tell(messages: Iterable[str], topic: str = "notices") -> None:
    """Log as warnings, which Python shows even where logging is not set up."""
    for message in messages:
        logging.getLogger(f"dtree_cli.{topic}").warning("%s", printable(message))


def train(source: Source, target: str | None = None, **options: Unpack[TrainingKeywords]) -> Model:
    """Grow, prune and score a tree on a DataFrame or a file. The default target is the last column."""
    check_source(source)
    refuse_unknown(options, TrainingKeywords, "target")
    job = plan_training(source, training_request({**options, "target": target}))
    tell(job.notices)
    trained = run_training(job)
    tell(trained.cautions, "cautions")
    return trained.model


@takes_model
def prune(
    model: Model,
    method: Pruning | None = None,
    *,
    node: int | Iterable[int] = (),
    data: Source | None = None,
    **options: Unpack[PruningKeywords],
) -> Model:
    """A smaller model. `data` is the table that it was trained on, and `node` names nodes to make leaves."""
    refuse_unknown(options, PruningKeywords, "method", "node", "data")
    request = PruneRequest(
        settings=build(Settings, {**options, "prune": typed("method", method, Pruning | None)}),
        nodes=[typed("node", each, int) for each in (node if isinstance(node, Iterable) else [node])],
        data=optional_source(data),
        validation=optional_source(options.get("validation")),
        reading=build(ReadOptions, options),
        threads=typed("threads", options.get("threads"), int | None),
    )
    if request.reading != ReadOptions() and data is None and request.validation is None:
        raise UsageError("The reading options apply to data and validation. Give one of those, or drop them.")
    pruned = run_pruning(model, request)
    tell(pruned.notices)
    return pruned.model


@takes_model
def save(model: Model, path: str | os.PathLike[str]) -> None:
    """Write the model file that the commands read. A failure leaves any earlier file whole."""
    check_path(path)
    save_model(model, path)


def load(path: str | os.PathLike[str]) -> Model:
    """Read and validate a model file."""
    check_path(path)
    return load_model(path)


@takes_model
def predict(
    model: Model,
    source: Source,
    *,
    proba: bool = False,
    leaf: bool = False,
    rule: bool = False,
    strict: bool = False,
    **options: Unpack[ReadingKeywords],
) -> pd.DataFrame:
    """The column `prediction`, then any of `proba_<label>`, `leaf` and `rule`, with a DataFrame's own index.

    Classes are text. A row whose path needs an unreadable cell gets missing values; `strict` makes that an error,
    and an unseen category too.
    """
    check_source(source)
    refuse_unknown(options, ReadingKeywords, "proba", "leaf", "rule", "strict")
    reading = build(ReadOptions, options)
    answers = predicting.predict(model, source, reading, proba=proba, leaf=leaf, rule=rule, strict=strict)
    tell(answers.attrs["notices"])
    return answers


@takes_model
def evaluate(
    model: Model, source: Source, *, weight: str | None = None, **options: Unpack[ReadingKeywords]
) -> ClassificationScores | RegressionScores:
    """Score a model on rows whose target is known."""
    check_source(source)
    refuse_unknown(options, ReadingKeywords, "weight")
    weight = typed("weight", weight, str | None)
    evaluation = scoring.evaluate(model, source, build(ReadOptions, options), weight=weight)
    tell(evaluation.notices)
    return evaluation.scores


def gain_table(
    source: Source,
    target: str | None = None,
    *,
    where: Names = (),
    algorithm: Algorithm | None = None,
    criterion: Criterion | None = None,
    unit: Unit | None = None,
    **options: Unpack[TableKeywords],
) -> pd.DataFrame:
    """Each feature's best split among the rows that meet `where`, best first. `attrs` has the node's own figures."""
    check_source(source)
    refuse_unknown(options, TableKeywords, "target", "where", "algorithm", "criterion", "unit")
    request = GainRequest(
        roles=roles_of({**options, "target": target}),
        reading=build(ReadOptions, options),
        algorithm=typed("algorithm", algorithm, Algorithm | None) or "auto",
        criterion=typed("criterion", criterion, Criterion | None),
        where=as_texts(where),
        unit=typed("unit", unit, Unit | None),
    )
    gains = compute_gains(source, request)
    tell(gains.notices)
    fields = gain_fields(gains.table)
    table = pd.DataFrame(fields.pop("features")).set_index("name")
    table.attrs.update(fields.items())
    return table


@takes_model
def rules(model: Model, *, node: int = 0, only_class: object = None) -> pd.DataFrame:
    """One if-then rule for each leaf below `node`, the best supported first. `attrs` says where gaps go."""
    node = typed("node", node, int)
    found = explaining.list_rules(model, node=node, only_class=None if only_class is None else str(only_class))
    fields = rule_fields(model, found)
    columns = ["prediction", "rows", "support", "deviation" if model.tree.regression else "confidence", "node"]
    table = pd.DataFrame(fields.pop("rules"), columns=columns)
    table.insert(0, "rule", [rule_text(model.schema, rule) for rule in found.rules])
    table.attrs.update(fields.items())
    return table


@takes_model
def importances(model: Model) -> pd.DataFrame:
    """Each feature's share of the drop in impurity and its number of splits, the most important first."""
    return pd.DataFrame(map(asdict, ranking.importances(model))).set_index("name")


@takes_model
def explain(
    model: Model,
    row: "Mapping[str, object] | pd.Series[Any] | pd.DataFrame",
    *,
    reach: str | float | None = None,
    hold: Names = (),
) -> dict[str, Any]:
    """Why one row gets its answer, and the smallest changes that give the class or number `reach`.

    `row` is a row of a DataFrame, or maps features to values. The result has the keys of `dtree explain --format json`.
    """
    held = as_texts(hold)
    if isinstance(row, pd.Series):
        row = pd.DataFrame([row.to_dict()])
    if isinstance(row, pd.DataFrame):  # read as `predict` reads it, so that other columns do no harm
        explanation = explaining.explain_row(model, row, reach=reach, hold=held)
    else:
        explanation = explaining.explain_row(model, values=cells_of(row), reach=reach, hold=held)
    tell(explanation.notices)
    return row_fields(model, explanation)


@takes_model
def print_tree(model: Model, *, node: int = 0, depth: int | None = None, most_lines: int | None = 60) -> None:
    """Print the tree from `node` down, in at most `most_lines` branches. None shows them all."""
    node = typed("node", node, int)
    depth, most_lines = typed("depth", depth, int | None), typed("most_lines", most_lines, int | None)
    model.check_node(node)
    if (depth or 0) < 0 or (most_lines or 0) < 0:
        raise UsageError("depth and most_lines must be 0 or more.")
    tree_view.print_tree(model, node=node, depth=depth, most_lines=most_lines)


@takes_model
def to_sql(
    model: Model,
    dialect: DialectName = "sqlite",
    *,
    table: str = "data",
    proba: bool = False,
    suffix: str | None = None,
) -> str:
    """One SELECT that adds `prediction` to `table`. `suffix` ends the new columns' names."""
    from dtree_cli.export import sql  # sqlglot is slow to import

    chosen = sql.free_suffix(model, proba) if suffix is None else typed("suffix", suffix, str)
    if chosen and suffix is None:
        tell([f"The data has a column named like a new one, so the answer is prediction{chosen}."])
    return sql.to_sql(
        model, typed("dialect", dialect, DialectName), typed("table", table, str), proba=proba, suffix=chosen
    )
