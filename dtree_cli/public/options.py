"""The command line's options as keywords, and the requests that they make."""

import functools
import os
import reprlib
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, ParamSpec, TypedDict, TypeVar, get_args, get_origin, get_type_hints

import numpy as np
import pandas as pd
from pandas.api.types import is_scalar

from dtree_cli.api.training import Request
from dtree_cli.choices import Algorithm, Criterion, Pruning, PruningGoal, Task
from dtree_cli.errors import UsageError, suggest
from dtree_cli.model.model import Model
from dtree_cli.model.records import Damaged, checked
from dtree_cli.model.settings import Settings
from dtree_cli.table.load import Source
from dtree_cli.table.options import ReadOptions, Roles

Record = TypeVar("Record")
Arguments = ParamSpec("Arguments")
Names = str | Iterable[str]


class ReadingKeywords(TypedDict, total=False):
    delimiter: str | None
    decimal: str | None
    encoding: str | None
    na: Names | None
    header: bool | None
    skip_rows: int | None
    date_format: str | None


class TableKeywords(ReadingKeywords, total=False):
    task: Task | None
    features: Names | None
    ignore: Names | None
    categorical: Names | None
    numeric: Names | None
    weight: str | None


class PruningKeywords(ReadingKeywords, total=False):
    max_leaves: int | None
    alpha: float | None
    one_se: bool
    prune_for: PruningGoal | None
    prune_ties: bool
    confidence: float | None
    validation: Source | None
    cv: int | None
    seed: int
    threads: int | None


class TrainingKeywords(TableKeywords, PruningKeywords, total=False):
    algorithm: Algorithm
    criterion: Criterion | None
    max_depth: int | None
    min_leaf: float | None
    min_gain: float
    root: str | None
    oblique: bool
    prune: Pruning | None
    shrinkage: float | None
    validation_share: float | None
    group: str | None
    order: str | None
    class_weight: Literal["balanced"] | None
    cost: Mapping[Any, float] | None


def refuse_unknown(options: Mapping[str, object], allowed: Any, *named: str) -> None:
    """`allowed` is one of the classes above, and `named` are the function's other keywords."""
    known = [*named, *allowed.__annotations__]
    for name in options:
        if name not in known:
            raise UsageError(f"There is no option '{name}'. {suggest(name, known)}")


def check_source(source: object) -> None:
    if not isinstance(source, str | os.PathLike | pd.DataFrame):
        raise UsageError(f"A table is a DataFrame or the path of a file, not {_kind_of(source)}.")


def optional_source(source: Source | None) -> Source | None:
    if source is not None:
        check_source(source)
    return source


def check_path(path: object) -> None:
    if not isinstance(path, str | os.PathLike):
        raise UsageError(f"A model file is named by its path, not by {_kind_of(path)}.")


def takes_model(function: Callable[Arguments, Record]) -> Callable[Arguments, Record]:
    """Check the first argument, `model`."""

    @functools.wraps(function)
    def guarded(*given: Arguments.args, **named: Arguments.kwargs) -> Record:
        model = given[0] if given else named.get("model")
        if not isinstance(model, Model):
            raise UsageError(f"This needs a Model, from train() or load(path), not {_kind_of(model)}.")
        return function(*given, **named)

    return guarded


def roles_of(options: Mapping[str, Any]) -> Roles:
    if not is_scalar(target := options.get("target")):
        raise UsageError(
            f"The target is the name of a column, not {_kind_of(target)}. For X and y, write train(X.assign(y=y), 'y')."
        )
    return build(Roles, options)


def cells_of(row: object) -> dict[str, object]:
    """A mapping from features to values, with None for any of pandas's missing values."""
    if not isinstance(row, Mapping):
        raise UsageError(f"A row is a row of a DataFrame, or a dict by feature, not {_kind_of(row)}.")
    for name, value in row.items():
        if not is_scalar(value):
            raise UsageError(f"'{name}' takes one value, not {_kind_of(value)}.")
    return {str(name): None if pd.isna(value) else value for name, value in row.items()}


def _kind_of(value: object) -> str:
    return f"a value of type {type(value).__name__}"


def build(kind: type[Record], options: Mapping[str, Any]) -> Record:
    """A dataclass from those of the options that are its fields."""
    given = {name: hint for name, hint in get_type_hints(kind).items() if options.get(name) is not None}
    return kind(**{name: typed(name, options[name], hint) for name, hint in given.items()})


def typed(name: str, value: Any, hint: Any) -> Any:
    """Check a value by the model file's own rules, so that whatever trains can also be saved and loaded."""
    value = value.item() if isinstance(value, np.generic) else value
    if get_origin(hint) is tuple:
        texts = as_texts(value)
        if name == "features" and not texts:  # to the reader, that would mean all of them
            raise UsageError("features is empty. Name at least one column, or leave it out.")
        return texts
    if str in get_args(hint) and type(value) is int:  # a DataFrame may have numbers for column names
        return str(value)
    try:
        return checked(hint, value, f"{name}={reprlib.repr(value)}")
    except Damaged as problem:
        raise UsageError(f"{problem}.") from None


def as_texts(value: object) -> tuple[str, ...]:
    """A lone value stands for a list of one."""
    if isinstance(value, str) or not isinstance(value, Iterable):
        return (str(value),)
    return tuple(map(str, value))


def training_request(options: Mapping[str, Any]) -> Request:
    balanced = typed("class_weight", options.get("class_weight"), Literal["balanced"] | None) is not None
    costs = options.get("cost") or {}
    if not isinstance(costs, Mapping):
        raise UsageError("cost takes a mapping from classes to numbers, as in cost={'yes': 10}.")
    return Request(
        roles=roles_of(options),
        reading=build(ReadOptions, options),
        settings=build(Settings, {**options, "balanced": balanced}),
        costs={str(label): typed("cost", cost, float) for label, cost in costs.items()},
        validation=optional_source(options.get("validation")),
        threads=typed("threads", options.get("threads"), int | None),
    )
