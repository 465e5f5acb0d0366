"""Run exports in real engines, and compare what they answer with the model's own routing."""

import math
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from dtree_cli.export.python import to_python
from dtree_cli.export.sql import to_sql
from dtree_cli.model.model import Model
from dtree_cli.model.routing import answer
from dtree_cli.model.schema import EPOCH, UNSEEN, Feature, Schema
from dtree_cli.model.settings import Settings
from dtree_cli.model.tree import LEAF, Kind, Split, Tree

SQL_TYPES = {"numeric": "DOUBLE PRECISION", "categorical": "TEXT", "date": "TIMESTAMP"}
ARROW_TYPES = {"DOUBLE PRECISION": pa.float64(), "TEXT": pa.string(), "TIMESTAMP": pa.timestamp("us")}
ARROW_TYPES |= {"BOOLEAN": pa.bool_()}
ARROW_TYPES |= {"BIGINT": pa.int64(), "DATE": pa.date32(), "DECIMAL(9, 2)": pa.decimal128(9, 2), "REAL": pa.float32()}


def cells(feature, values):
    def cell(value):
        if math.isnan(value):
            return None
        if feature.type == "categorical":
            return "never seen" if value == UNSEEN else feature.categories[int(value)]
        return EPOCH + timedelta(seconds=value) if feature.type == "date" else value

    return [cell(value) for value in values.tolist()]


def columns_of(model, features):
    """{name: (SQL type, cells)}"""
    pairs = zip(model.schema.features, features, strict=True)
    return {feature.name: (SQL_TYPES[feature.type], cells(feature, values)) for feature, values in pairs}


def arrow_table(columns):
    return pa.table({name: pa.array(values, ARROW_TYPES[kind]) for name, (kind, values) in columns.items()})


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


@dataclass
class Database:
    dialect: str
    connection: object

    def load(self, columns, table="data"):
        name, rows = quoted(table), zip(*(values for _, values in columns.values()), strict=True)
        if self.dialect == "duckdb":
            self.connection.register("incoming", arrow_table(columns))
            self.connection.execute(f"CREATE OR REPLACE TABLE {name} AS SELECT * FROM incoming")
            return
        self.connection.execute(f"DROP TABLE IF EXISTS {name}")
        types = ", ".join(f"{quoted(column)} {kind}" for column, (kind, _) in columns.items())
        self.connection.execute(f"CREATE TEMPORARY TABLE {name} ({types})")
        if self.dialect == "sqlite":
            self.connection.executemany(f"INSERT INTO {name} VALUES ({', '.join('?' * len(columns))})", rows)
            return
        with self.connection.cursor().copy(f"COPY {name} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)

    def query(self, text):
        cursor = self.connection.execute(text)
        return [column[0] for column in cursor.description], cursor.fetchall()

    def __call__(self, model, columns, n_rows, table="data"):
        """The predictions and probabilities of the plain query, and of the one with --proba."""
        columns = {"row number": ("BIGINT", list(range(n_rows))), **columns}
        self.load(columns, table)
        for proba in [False] if model.tree.regression else [False, True]:
            names, rows = self.query(to_sql(model, self.dialect, quoted(table), proba=proba))
            assert names == [*columns, "prediction", *(f"proba_{label}" for label in model.schema.classes if proba)]
            rows = sorted(rows, key=lambda row: row[0])
            assert [row[0] for row in rows] == list(range(n_rows))
            yield [row[len(columns)] for row in rows], [row[len(columns) + 1 :] for row in rows] if proba else None


@dataclass
class Spark(Database):
    folder: Path

    def load(self, columns, table="data"):
        path = self.folder / f"{len(list(self.folder.iterdir()))}.parquet"
        pq.write_table(arrow_table({f"c{at}": column for at, column in enumerate(columns.values())}), path)
        self.connection.read.parquet(str(path)).toDF(*columns).createOrReplaceTempView(f"`{table}`")

    def query(self, text):
        frame = self.connection.sql(text)
        return frame.columns, [tuple(row) for row in frame.collect()]


def load_module(model):
    module = {}
    exec(compile(to_python(model).encode(), "tree.py", "exec"), module)
    return module


def run_python(model, columns, n_rows):
    module = load_module(model)
    rows = [{name: values[row] for name, (_, values) in columns.items()} for row in range(n_rows)]
    probabilities = None if model.tree.regression else [list(module["predict_proba"](row).values()) for row in rows]
    yield [module["predict"](row) for row in rows], probabilities


def assert_agrees(engine, model, features, columns=None, **options):
    """Classes must be equal. So must numbers, to the last bit, except for the order in which a mixture is added up."""
    features = np.array(features, np.float64)
    truth = answer(model, features)
    whole = model.tree.is_leaf[truth.nodes]
    for predictions, probabilities in engine(
        model, columns or columns_of(model, features), features.shape[1], **options
    ):
        if truth.labels is None:
            numbers = np.array(predictions, np.float64)[:, None]
            np.testing.assert_array_equal(numbers[whole], truth.values[whole])
            np.testing.assert_allclose(numbers, truth.values, rtol=1e-12, atol=1e-14)
        else:
            assert predictions == [model.schema.classes[label] for label in truth.labels]
        if probabilities is not None:
            np.testing.assert_allclose(np.array(probabilities, np.float64), truth.values, rtol=1e-12)


def built(features, splits, leaf_stats, classes=("a", "b"), target="y"):
    """A model from its splits in breadth-first order, and its leaves' class weights or else their means."""
    tree = Tree.from_splits(splits, np.zeros((len(splits), 1)), regression=False)
    stats = np.zeros((tree.n_nodes, len(classes) or 3))
    if classes:
        stats[tree.is_leaf] = leaf_stats
        stats = tree.sum_over_leaves(stats)
    else:
        stats[:, 0] = tree.sum_over_leaves(np.ones(tree.n_nodes))
        stats[tree.is_leaf, 1] = leaf_stats
    schema = Schema(tuple(features), target, tuple(classes))
    return Model(schema, Tree.from_splits(splits, stats, not classes), Settings(algorithm="cart"), rows=len(leaf_stats))


def ladder(thresholds, missing=0, deep=False, feature=None, classes=("a", "b")):
    """A tree with a leaf between each two thresholds of one feature: balanced, or as deep as can be.

    Neighbouring leaves answer differently.
    """
    splits, places, queue = [], [], [(0, len(thresholds))]
    for low, high in queue:
        if low == high:
            splits.append(LEAF)
            places.append(low)
        else:
            cut = (low if len(queue) % 4 == 1 else high - 1) if deep else (low + high) // 2
            splits.append(Split(Kind.THRESHOLD, 0, float(thresholds[cut]), missing))
            queue += [(low, cut), (cut + 1, high)]
    stats = np.eye(len(classes))[np.array(places) % len(classes)] if classes else np.array(places) / 7
    return built([feature or Feature("x", "numeric")], splits, stats, classes)


def around(values):
    """Each value, and the float on either side of it."""
    values = np.asarray(values, np.float64)
    return np.concatenate([np.nextafter(values, -np.inf), values, np.nextafter(values, np.inf)])
