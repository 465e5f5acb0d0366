import sqlite3
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from exporting import Database, assert_agrees, built, ladder, run_python
from trees import random_model

from dtree_cli.errors import DataError
from dtree_cli.export.sql import to_sql
from dtree_cli.model.file import load_model, save_model
from dtree_cli.model.schema import Feature
from dtree_cli.model.tree import LEAF, SPREAD, Kind, Split


@pytest.fixture
def export(dtree):
    def run(model, *arguments):
        save_model(model, "m.json")
        return dtree("export", "m.json", *arguments)

    return run


def stump_on(names, classes=("a", "b")):
    """One split that reads all the features."""
    split = Split(Kind.OBLIQUE, 0, 0.0, 0, 2, tuple(range(len(names))), (1.0,) * len(names))
    return built([Feature(name, "numeric") for name in names], [split, LEAF, LEAF], np.eye(2), classes)


def test_a_small_query_reads_as_the_tree(export):
    result = export(ladder([2.45, 5.0], missing=1), "--to", "sql", "--dialect", "duckdb", "--table", 'main."a.b"')
    assert (result.status, result.err) == (0, "")
    assert "clean, typed columns" in result.out
    assert result.out.endswith(
        """SELECT
  t.*,
  CASE
    WHEN t."x" <= 5.0e0 THEN CASE
      WHEN t."x" <= 2.45e0 THEN 'a'
      ELSE 'b'
    END
    ELSE 'a'
  END AS "prediction"
FROM "main"."a.b" AS t
"""
    )


@pytest.mark.parametrize("language", ["sql", "python", "dot", "mermaid"])
def test_a_file_gets_what_standard_output_would(export, tmp_path, language):
    model = random_model(0, spread=True)
    assert export(model, "--to", language, "-o", "out").out == ""
    assert (tmp_path / "out").read_text(encoding="utf-8") == export(model, "--to", language).out != ""


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--to", "python", "--proba"], "--proba applies only to --to sql"),
        (["--to", "dot", "--table", ""], "--table applies only"),
        (["--to", "mermaid", "--dialect", "spark"], "--dialect applies only"),
        (["--to", "sql", "--proba"], "needs a classification tree"),
        (["--to", "sql", "--table", "a..b"], "not a table name"),
        (["--to", "sql", "-o", "m.json"], "is an input"),
    ],
)
def test_refused_options(export, arguments, message):
    result = export(random_model(0, regression=True), *arguments)
    assert (result.status, result.out) == (2, "")
    assert message in result.err


def test_a_feature_named_prediction(export, sqlite):
    result = export(ladder([1.5], feature=Feature("Prediction", "numeric")), "--to", "sql")
    assert "SQLite" in result.err
    assert "--suffix" in result.err
    sqlite.load({"Prediction": ("BIGINT", [2])})
    assert sqlite.query(result.out) == (["Prediction", "prediction_2"], [(2, "b")])


def test_an_absent_column_is_an_error_in_sqlite(sqlite):
    sqlite.load({"other": ("BIGINT", [2])})
    with pytest.raises(sqlite.connection.OperationalError, match="no such column"):
        sqlite.query(to_sql(ladder([1.5])))


def test_a_control_character_never_reaches_a_terminal(export, monkeypatch):
    monkeypatch.setattr(type(sys.stdout), "isatty", lambda _: True, raising=False)
    assert "\x1b" not in export(stump_on(["x"], ("\x1b[0m", "b")), "--to", "sql").out != ""
    result = export(stump_on(["\x1b[0m"]), "--to", "sql")
    assert (result.status, result.out) == (2, "")


@pytest.mark.parametrize(
    ("model", "dialect", "message"),
    [
        (stump_on(["a", "A"]), "duckdb", "ignores case"),
        (stump_on(["x"], ("AA", "aa")), "sqlite", "ignores case"),
        (stump_on(["é" * 32 + "a", "é" * 32 + "b"]), "postgres", "63 bytes"),
        (stump_on(["${x}"]), "spark", "cannot quote"),
        (stump_on(["x"], ("\0", "b")), "sqlite", "cannot hold"),
        (stump_on([f"x{n}" for n in range(201)]), "duckdb", "limit in SQL is 200"),
        (stump_on([f"x{n}" for n in range(1600)]), "postgres", "1,600 columns"),
        (ladder(range(2000), classes=[str(n) for n in range(1000)]), "spark", "limit in SQL is 2,000,000"),
        (replace(ladder([1], SPREAD, classes=[str(n) for n in range(51)]), costs=1 - np.eye(51)), "spark", "costs"),
    ],
)
def test_what_an_engine_cannot_load_is_named(model, dialect, message):
    with pytest.raises(DataError, match=message):
        to_sql(model, dialect, proba=True)


def test_pandas_is_not_imported(tmp_path):
    save_model(random_model(0), tmp_path / "m.json")
    script = (
        "import sys; from dtree_cli.commands.app import run\n"
        "print([run(['export', 'm.json', '--to', to, '-o', 'out']) for to in ('sql', 'python', 'dot', 'mermaid')],"
        " 'pandas' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True) == "[0, 0, 0, 0] False\n"


def test_a_dash_is_standard_output(export, tmp_path):
    assert export(ladder([1.5]), "--to", "dot", "-o", "-").out.startswith("digraph")
    assert not (tmp_path / "-").exists()


@pytest.mark.parametrize("label", ["a", "b"])
@pytest.mark.parametrize("column", [("BIGINT", [1, 2, None, 8, 9]), ("TEXT", ["1", "2", "", "8", "9"])])
def test_a_gap_in_sql_is_answered_as_predict_answers_it(dtree, write_csv, sqlite, label, column):
    data = write_csv(f"x,y / 1,a / 2,a / ,{label} / 8,b / 9,b")
    dtree("train", data, "-a", "cart", "--prune", "none", "-o", "m.json")
    sqlite.load({"x": column})
    answers = [row[-1] for row in sqlite.query(dtree("export", "m.json", "--to", "sql").out)[1]]
    assert answers == dtree("predict", "m.json", data, "--only").out.split()[1:] == ["a", "a", label, "b", "b"]


@pytest.mark.parametrize("language", ["sql", "python", "dot", "mermaid"])
def test_long_lists_of_categories_stay_whole(dtree, write_csv, language):
    levels = [f"k{level:03}x" for level in range(200)]
    rows = [f"{level},{'abcde'[at % 5]}" for at, level in enumerate(levels)] * 5
    dtree("train", write_csv(" / ".join(["k,y", *rows])), "-a", "cart", "--prune", "none", "--cv", 0, "-o", "m.json")
    model, text = load_model("m.json"), dtree("export", "m.json", "--to", language).out
    assert "…" not in text
    assert sum(level in text for level in levels) >= 160  # one class may be "all others"
    if language in ("sql", "python"):
        engine = run_python if language == "python" else Database("sqlite", sqlite3.connect(":memory:"))
        assert_agrees(engine, model, [range(200)])
