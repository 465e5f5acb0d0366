import ast
import math
import subprocess
import sys
from dataclasses import replace
from datetime import UTC, date, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from exporting import built, ladder, load_module
from trees import DAY, random_model

from dtree_cli.export.python import to_python
from dtree_cli.model.routing import answer
from dtree_cli.model.schema import Feature, ReadingRules
from dtree_cli.model.tree import LEAF, SPREAD, Kind, Split
from dtree_cli.table.cells import encode_cell

GAPS = [None, math.nan, "", " ", "?", pd.NA, pd.NaT, np.float32("nan")]


def test_it_runs_on_the_standard_library_alone(tmp_path):
    (tmp_path / "tree.py").write_text(to_python(random_model(0, spread=True)), encoding="utf-8")
    script = "import tree; print(list(tree.predict_proba(dict.fromkeys(tree.FEATURES)).values()))"
    printed = subprocess.check_output([sys.executable, "-S", "-c", script], cwd=tmp_path, text=True)
    assert ast.literal_eval(printed) == pytest.approx(random_model(0, spread=True).tree.values[0])


def test_numbers():
    module = load_module(ladder([1.5], SPREAD))
    for value in (2, 2.0, "2", " 2e0 ", Decimal(2), np.int8(2), "inf"):
        assert module["predict"]({"x": value}) == "b"
    for gap in (*GAPS, "NA", "null", "#N/A"):
        assert module["predict_proba"]({"x": gap}) == {"a": 0.5, "b": 0.5}
    with pytest.raises(ValueError, match="x is numeric, and cannot be 'two'"):
        module["predict"]({"x": "two"})
    with pytest.raises(KeyError, match="x"):
        module["predict"]({"z": 2})


def test_dates():
    predict = load_module(ladder([DAY], 1, feature=Feature("x", "date")))["predict"]
    at_most = [date(1970, 1, 2), "1970-01-02", "1970-01-02T01:00+01:00", pd.Timestamp(DAY, unit="s")]
    later = [date(1970, 1, 3), "1970-01-02 00:00:01", datetime(1970, 1, 2, 1, tzinfo=UTC), np.datetime64("1971-01-01")]
    assert {predict({"x": value}) for value in at_most} == {"a"}
    assert {predict({"x": value}) for value in later + GAPS} == {"b"}


def test_categories():
    names = ("Yes", "AA", "aa", "café", "NA", "7")
    splits = [Split(Kind.MULTIWAY, 0, missing=6, n_children=7), *[LEAF] * 7]
    classes = (*names, "gap")
    predict = load_module(built([Feature("x", "categorical", (*names, "z"))], splits, np.eye(7), classes))["predict"]
    values = [" yes", "AA", "aa", "CAFE\u0301", "NA", 7, 7.0]
    assert [predict({"x": value}) for value in values] == [*names, "7"]
    assert {predict({"x": gap}) for gap in GAPS} == {"gap"}


def test_untidy_cells_read_as_in_predict():
    features = [Feature("k", "categorical", ("Yes", "aa", "café", "NA", "7")), Feature("x", "numeric")]
    splits = [Split(Kind.MULTIWAY, 0, n_children=5), Split(Kind.THRESHOLD, 1), *[LEAF] * 6]
    model = built(features, splits, 2.0 ** np.arange(6), classes=())
    model = replace(model, schema=replace(model.schema, reading=ReadingRules(("-999", "Unknown"))))
    predict = load_module(model)["predict"]
    for k in ("YES", "yes.", "AA", "aa", "Café", "NA", "7.0", "UNKNOWN", "？", "new"):
        for x in ("1", "-999.0", "unknown", "--", "-1"):
            row = np.array([[encode_cell(model.schema, 0, k)], [encode_cell(model.schema, 1, x)]])
            assert predict({"k": k, "x": x}) == pytest.approx(answer(model, row).values[0, 0])


def test_a_target_name_cannot_declare_an_encoding():
    assert load_module(built([], [LEAF], [[1]], ["é"], target="coding: utf-7\n1/0"))["predict"]({}) == "é"
