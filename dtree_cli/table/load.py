"""Read a table into arrays: to train a model, or encoded as a model expects."""

import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from dtree_cli.arrays import Floats
from dtree_cli.errors import DataError
from dtree_cli.model.schema import Feature, Schema, find_name, match_name
from dtree_cli.table.cells import encode_cell
from dtree_cli.table.dataset import Dataset
from dtree_cli.table.options import ReadOptions, Roles

Source = str | os.PathLike[str] | pd.DataFrame


@dataclass(frozen=True, eq=False)
class Rows:
    """Every data row of a table, encoded by a model's schema."""

    features: Floats  # (features, rows)
    notices: tuple[str, ...] = ()


def _frame(source: Source, reading: ReadOptions) -> pd.DataFrame:
    if isinstance(source, pd.DataFrame):
        return source.rename(columns=str)
    return pd.read_csv(
        sys.stdin.buffer if source == "-" else source,
        sep=reading.delimiter or ",",
        encoding=reading.encoding,
        keep_default_na=False,
        na_values=["", "?", *reading.na],
    )


def _codes(column: pd.Series) -> tuple[Floats, tuple[str, ...]]:
    codes, levels = pd.factorize(column)
    return np.where(codes < 0, np.nan, codes), tuple(map(str, levels))


def load_dataset(
    source: Source,
    roles: Roles = Roles(),
    reading: ReadOptions = ReadOptions(),
    *,
    keep_ids: bool = False,
    prefer_classes: bool = False,
) -> Dataset:
    frame = _frame(source, reading)
    names = list(frame.columns)
    target = names[find_name(roles.target, names, "column")] if roles.target else names[-1]
    features, rows, left_out = [], [], {}
    for name in names:
        if name in (target, roles.weight, roles.group, roles.order, *roles.ignore):
            continue
        if roles.features and name not in roles.features:
            continue
        if frame[name].dtype.kind in "iuf" and name not in roles.categorical:
            values = frame[name].to_numpy(float)
            feature = Feature(name, "numeric")
        else:
            values, levels = _codes(frame[name])
            feature = Feature(name, "categorical", levels)
            if len(frame) >= 10 and len(levels) >= 0.9 * len(frame) and not roles.features:
                left_out[name] = "it looks like an id"
                if not keep_ids:
                    continue
        features.append(replace(feature, has_gaps=bool(np.isnan(values).any())))
        rows.append(values)
    many = frame[target].dtype.kind in "iuf" and frame[target].nunique() > 10 and not prefer_classes
    regression = roles.task == "regression" or (roles.task is None and many)
    y, classes = (frame[target].to_numpy(float), ()) if regression else _codes(frame[target])
    matrix, known = np.array(rows), ~np.isnan(y)
    return Dataset(
        Schema(tuple(features), target, classes),
        np.ascontiguousarray(matrix[:, known]),
        y[known],
        weights=frame[roles.weight].to_numpy(float)[known] if roles.weight else None,
        left_out=left_out,
    )


def _encoded(frame: pd.DataFrame, schema: Schema, needed: Sequence[int] | None) -> Floats:
    matrix = np.full((len(schema.features), len(frame)), np.nan)
    for index, feature in enumerate(schema.features):
        position = match_name(feature.name, list(frame.columns))
        if position is not None:
            codes, levels = pd.factorize(frame.iloc[:, position])
            matrix[index] = np.array([*(encode_cell(schema, index, str(text)) for text in levels), np.nan])[codes]
        elif needed is None or index in needed:
            raise DataError(f"The model needs the column '{feature.name}'.")
    return matrix


def load_features(
    source: Source, schema: Schema, reading: ReadOptions = ReadOptions(), *, needed: Sequence[int] | None = None
) -> Rows:
    return Rows(_encoded(_frame(source, reading), schema, needed))


def load_for_model(
    source: Source,
    schema: Schema,
    reading: ReadOptions = ReadOptions(),
    *,
    needed: Sequence[int] | None = None,
    weight: str | None = None,
    group: str | None = None,
    order: str | None = None,
) -> Dataset:
    frame = _frame(source, reading).dropna(subset=schema.target)
    if schema.classes:
        labels = list(map(str, frame[schema.target]))
        schema = replace(schema, classes=tuple(dict.fromkeys([*schema.classes, *labels])))
        target = np.array([schema.classes.index(label) for label in labels], float)
    else:
        target = frame[schema.target].to_numpy(float)
    return Dataset(schema, _encoded(frame, schema, needed), target, frame[weight].to_numpy(float) if weight else None)
