"""Queries and modules are run, and must answer as the model does."""

import math
from dataclasses import replace
from datetime import date
from decimal import Decimal

import numpy as np
import pytest
from exporting import around, assert_agrees, built, columns_of, ladder
from trees import DAY, FEATURES, random_features, random_model

from dtree_cli.export.dialects import DIALECTS
from dtree_cli.export.sql import to_sql
from dtree_cli.model.schema import UNSEEN, Feature
from dtree_cli.model.tree import LEAF, SPREAD, Kind, Split

NAN, INF = math.nan, math.inf
ROWS = random_features(np.random.default_rng(1), 150)
both_routings = pytest.mark.parametrize("missing", [0, SPREAD], ids=["one route", "spread"])


@pytest.fixture(params=["usual", "table"])
def any_form(request, monkeypatch):
    """Also give small trees the form that large ones get."""
    if request.param == "table":
        for module in ("sql", "python"):
            monkeypatch.setattr(f"dtree_cli.export.{module}.suits_outline", lambda *_: False)


@pytest.mark.parametrize("regression", [False, True])
@pytest.mark.parametrize("spread", [False, True])
def test_random_trees(engine, any_form, spread, regression):
    for seed in range(1 if getattr(engine, "dialect", "") == "spark" else 4):
        model = random_model(seed, spread=spread, regression=regression, oblique=not spread, n_splits=25)
        assert_agrees(engine, model, ROWS)


@pytest.mark.parametrize("spread", [False, True])
def test_chained_form_with_nan_cells(engine, spread, monkeypatch):
    monkeypatch.setattr("dtree_cli.export.outline._DEEPEST_NESTED", 0)
    for seed in range(2):
        model = random_model(seed, spread=spread, regression=True, oblique=not spread, n_splits=40)
        columns = columns_of(model, ROWS) | {"size": ("DOUBLE PRECISION", ROWS[0].tolist())}
        assert_agrees(engine, model, ROWS, columns)


@pytest.mark.parametrize("spread", [False, True])
def test_costs_and_shrinkage(engine, spread):
    model = random_model(0, spread=spread, n_splits=12)
    costs = np.array([[0, 10, 9], [12, 0, 10], [9, 10, 0.0]])
    costly = replace(model, tree=replace(model.tree, shrinkage=20.0), costs=costs)
    assert (costly.labels != replace(costly, costs=None).labels).any()
    assert_agrees(engine, costly, ROWS)


def test_empty_branches_unseen_categories_and_ties(engine):
    splits = [Split(Kind.MULTIWAY, 0, n_children=4), *[LEAF] * 4]
    # `b` leads by less than a tie at the root and in the first leaf, and by more in the last.
    stats = [[1, 1 + 1e-10], [0, 0], [1000, 1000], [1e-3, 1e-3 + 1e-10]]
    model = built([FEATURES[2]], splits, stats)
    assert model.labels.tolist() == [0, 0, 0, 0, 1]
    assert_agrees(engine, model, [[0, 1, 2, 3, UNSEEN, NAN]])


@pytest.mark.parametrize(("classes", "stats"), [(("only",), [[3]]), ((), [2.5])])
def test_single_leaf(engine, classes, stats):
    assert_agrees(engine, built(FEATURES, [LEAF], stats, classes), ROWS)


@both_routings
def test_thresholds_compare_as_the_same_float(engine, missing):
    rng = np.random.default_rng(0)
    awkward = [0.0, 5e-324, 2.5e-308, 0.1, 0.00025, -2.45, 1700000002.5, 2.0**53, 1e22, 1e23, 1.65e308, -1.65e308]
    thresholds = np.unique([*awkward, *rng.normal(size=30), *rng.random(40) * 10.0 ** rng.integers(-320, 308, 40)])
    assert_agrees(engine, ladder(thresholds, missing, classes=()), [[*around(thresholds), NAN, INF, -INF]])


def test_sqlite_reads_every_literal_exactly(sqlite):
    rng = np.random.default_rng(0)
    short = [round(value, 7) for value in rng.uniform(0, 1000, 30_000).tolist()]
    values = [*short, *(rng.normal(size=5000) * 10.0 ** rng.integers(-323, 307, 5000)).tolist()]
    _, rows = sqlite.query("VALUES " + ", ".join(f"({DIALECTS['sqlite'].literal(value)})" for value in values))
    assert [value for (value,) in rows] == values


@both_routings
def test_other_column_types(database, missing):
    def check(model, kind, values, encoded=float):
        assert_agrees(database, model, [[encoded(value) for value in values]], {"x": (kind, values)})

    model = ladder([-0.5, 0.1, 2.45, 3, 2.0**53], missing, classes=())
    check(model, "BIGINT", [-1, 0, 2, 3, 4, 2**53, 2**53 + 1, 2**53 + 2])
    check(model, "REAL", np.array([0.1, 2.45, 3], np.float32).tolist())
    decimals = ["0.10", "0.11", "2.44", "2.45", "2.46", "10.00"]
    if database.dialect == "sqlite":
        check(model, "TEXT", decimals)
    else:
        check(model, "DECIMAL(9, 2)", [Decimal(text) for text in decimals])
    days = [date(1970, 1, day) for day in (1, 2, 3)]
    dated = ladder([DAY, 1.5 * DAY], missing, feature=Feature("x", "date"), classes=())
    check(dated, "TEXT", [str(day) for day in days], lambda text: (int(text[-2:]) - 1) * DAY)
    if database.dialect != "sqlite":
        check(dated, "DATE", days, lambda day: (day.day - 1) * DAY)


@both_routings
def test_times_of_day(engine, missing):
    thresholds = np.array([-1e9, -0.5, 19_000 * DAY, 1_700_000_000.5, 1_700_000_100.0007])
    moments = [round(threshold + step, 3) for threshold in thresholds for step in (-1, -0.001, 0, 0.001, 1)]
    model = ladder(thresholds, missing, feature=Feature("when", "date", has_time=True), classes=())
    assert_agrees(engine, model, [[*moments, NAN]])


ODD = [
    'size "in"',
    "R&D's",
    "back\\",
    "\\u0041\\n",
    "a\n-- b\r; DROP TABLE data",
    "`%s` ? :x {0} */",
    "\x1b[31m\u2028x",
    "颜色 🌳",
    "''' + 1/0 \"\"\"",
]
ALIASES = ["t", "walk", "node", "branch", "leaf", "mixed", "answer", "part", "winning", "value", "share", "p0", "label"]


@both_routings
@pytest.mark.parametrize("names", [ODD, ALIASES], ids=["odd", "aliases"])
def test_names_stay_names(engine, names, missing):
    texts = (*ODD, "${env:HOME}")
    features = [Feature(name, "categorical", texts) for name in names]
    splits = [part for at in range(len(names)) for part in (Split(Kind.SUBSET, at, 0, missing, 2, (at % 10,)), LEAF)]
    classes = texts[:-1]
    stats = np.eye(len(classes))[np.arange(len(names) + 1) % len(classes)]
    model = built(features, [*splits, LEAF], stats, classes, target="a\nb ${env:HOME}\\")
    rows = np.random.default_rng(0).choice([*range(len(texts)), UNSEEN, NAN], (len(names), 200))
    assert_agrees(engine, model, rows)


def test_a_label_is_not_a_spark_variable(database):
    model = built(FEATURES, [LEAF], [[1]], classes=("${env:HOME}",))
    database.load({"x": ("BIGINT", [1])})
    assert database.query(to_sql(model, database.dialect))[1] == [(1, "${env:HOME}")]


@pytest.mark.parametrize("table", ["dtree_leaves", "walk", "my table"])
def test_table_names(database, table):
    assert_agrees(database, random_model(0, spread=True, n_splits=2), ROWS[:, :20], table=table)


@both_routings
def test_a_table_that_has_a_prediction_keeps_it(database, missing):
    model = ladder([1.5], missing)
    database.load({"x": ("BIGINT", [2]), "prediction": ("TEXT", ["old"])})
    assert database.query(to_sql(model, database.dialect, proba=True))[1] == [(2, "old", "b", 0, 1)]
    names, rows = database.query(to_sql(model, database.dialect, suffix="_2"))
    assert dict(zip(names, rows[0], strict=True)) == {"x": 2, "prediction": "old", "prediction_2": "b"}


@both_routings
def test_2400_levels(engine, missing):
    model = ladder(np.arange(2400) + 0.5, missing, deep=True)
    assert model.tree.depth == 2400
    assert_agrees(engine, model, [[0, 1, 2, 1199, 1200, 1200.5, 1201, 2400, NAN]])


def test_the_most_nested_case_loads_inside_a_query(sqlite):
    thresholds = np.arange(DIALECTS["sqlite"].most_case_leaves - 1) * DAY
    model = ladder(thresholds, feature=Feature("x", "date"))
    sqlite.load({"x": ("TEXT", ["1970-01-02"])})
    assert sqlite.query(f"SELECT prediction FROM ({to_sql(model, proba=True)})")[1] == [("b",)]


@both_routings
def test_more_classes_than_a_function_takes_arguments(engine, missing):
    model = ladder(np.arange(139) + 0.5, missing, classes=[f"c{label}" for label in range(140)])
    assert_agrees(engine, model, [[0, 70, 139, NAN]])


def test_a_table_of_several_blocks(engine, any_form, monkeypatch):
    monkeypatch.setattr("dtree_cli.export.sql_walk._ROWS_PER_VALUES", 7)
    assert_agrees(engine, ladder(np.arange(20) + 0.5), [[*range(21), NAN]])


def test_sqlite_searches_a_long_table_by_index(sqlite):
    sqlite.load({"x": ("BIGINT", [1])})
    _, plan = sqlite.query("EXPLAIN QUERY PLAN " + to_sql(ladder(np.arange(17_000))))
    assert [step.split()[0] for *_, step in plan if {"branch", "leaf"} & {*step.split()}] == ["SEARCH", "SEARCH"]


@both_routings
def test_thousands_of_categories(engine, missing):
    feature = Feature("k", "categorical", tuple(f"k{code}" for code in range(2000)))
    split = Split(Kind.MULTIWAY, 0, n_children=2000)
    if missing != SPREAD:
        split = Split(Kind.SUBSET, 0, missing=missing, items=tuple(range(0, 2000, 2)))
    model = built([feature], [split, *[LEAF] * split.n_children], np.arange(split.n_children), classes=())
    assert_agrees(engine, model, [[0, 1, 1998, 1999, UNSEEN, NAN]])


@pytest.mark.parametrize("spread", [False, True])
def test_empty_text_is_missing(database, any_form, spread):
    for seed in range(1 if database.dialect == "spark" else 4):
        model = random_model(seed, spread=spread, oblique=not spread, n_splits=25)
        columns = {
            name: (kind, ["" if cell is None else cell for cell in cells])
            if kind == "TEXT" or database.dialect == "sqlite"
            else (kind, cells)
            for name, (kind, cells) in columns_of(model, ROWS).items()
        }
        assert_agrees(database, model, ROWS, columns)


@both_routings
@pytest.mark.parametrize("spellings", [("TRUE", "FALSE"), ("True", "False", "unknown")])
def test_true_and_false_match_a_boolean_column(engine, any_form, missing, spellings):
    splits = [Split(Kind.SUBSET, 0, 0, missing, 2, (0,)), LEAF, LEAF]
    model = built([Feature("k", "categorical", spellings)], splits, [[1, 0], [0, 3]])
    for column in (("BOOLEAN", [True, False, None]), ("TEXT", ["true", "False", ""])):
        assert_agrees(engine, model, [[0, 1, NAN]], {"k": column})


def test_categories_match_a_column_of_numbers(database):
    splits = [Split(Kind.SUBSET, 0, 0, 0, 2, (0,)), LEAF, LEAF]
    model = built([Feature("k", "categorical", ("1", "2"))], splits, [[1, 0], [0, 3]])
    assert_agrees(database, model, [[0, 1, NAN]], {"k": ("BIGINT", [1, 2, None])})
