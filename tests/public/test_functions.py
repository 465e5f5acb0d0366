import inspect
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import typer

import dtree_cli
from dtree_cli import DataError, UsageError
from dtree_cli.commands.app import build_app
from dtree_cli.public.options import PruningKeywords, TrainingKeywords


@pytest.fixture(scope="module")
def penguins(samples):
    return pd.read_csv(samples / "penguins.csv")


@pytest.fixture(scope="module")
def tennis(samples):
    return dtree_cli.train(samples / "playtennis.csv")


@pytest.mark.parametrize(
    ("flags", "options"),
    [
        ("", {}),
        ("-a c45 --ignore island --min-leaf 5", {"algorithm": "c45", "ignore": "island", "min_leaf": 5}),
        ("-t sex --cost male=3 --max-depth 2", {"target": "sex", "cost": {"male": 3}, "max_depth": np.int64(2)}),
        ("--class-weight balanced --group year", {"class_weight": "balanced", "group": "year"}),
        ("--features sex --features year --na 2007", {"features": pd.Index(["sex", "year"]), "na": "2007"}),
    ],
)
def test_training_saves_the_bytes_of_the_command(dtree, samples, flags, options):
    assert dtree("train", samples / "penguins.csv", *flags.split(), "-o", "command.json").status == 0
    dtree_cli.save(dtree_cli.train(samples / "penguins.csv", **options), "function.json")
    assert Path("function.json").read_bytes() == Path("command.json").read_bytes()


def test_pruning_saves_the_bytes_of_the_command(dtree, penguins):
    dtree_cli.save(dtree_cli.train(penguins, algorithm="cart", prune="none"), "full.json")
    assert dtree("prune", "full.json", "--max-leaves", 3, "--node", 2, "-o", "command.json").status == 0
    dtree_cli.save(dtree_cli.prune(dtree_cli.load("full.json"), max_leaves=3, node=2), "function.json")
    assert Path("function.json").read_bytes() == Path("command.json").read_bytes()


@pytest.mark.parametrize(("name", "keywords"), [("train", TrainingKeywords), ("prune", PruningKeywords)])
def test_the_keywords_are_the_options_of_the_command(name, keywords):
    command = typer.main.get_command(build_app()).commands[name]
    flags = {flag[2:].replace("-", "_") for each in command.params for flag in each.opts if flag.startswith("--")}
    own = {*inspect.signature(getattr(dtree_cli, name)).parameters, *keywords.__annotations__}
    about_printing = {"output", "format", "config", "path", "steps", "unit"}
    assert own - {"source", "model", "options"} == flags - about_printing


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"maxdepth": 2}, "no option 'maxdepth'. Did you mean 'max_depth'"),
        ({"max_depth": 2.5}, "max_depth=2.5 is not of type int"),
        ({"algorithm": "c50"}, "not one of auto, id3, c45, cart"),
        ({"class_weight": {"Adelie": 2}}, "not one of balanced"),
        ({"features": []}, "features is empty"),
        ({"cost": "Adelie=2"}, "takes a mapping"),
    ],
)
def test_a_wrong_keyword_is_explained(penguins, options, message):
    with pytest.raises(UsageError, match=message):
        dtree_cli.train(penguins, **options)


def test_what_cannot_be_used_is_refused(tennis):
    with pytest.raises(UsageError, match="not a value of type ndarray"):
        dtree_cli.predict(tennis, np.zeros((2, 4)))
    with pytest.raises(UsageError, match="reading options apply"):
        dtree_cli.prune(tennis, encoding="gbk")


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model, rows: dtree_cli.print_tree(model, node=99), "no node 99"),
        (lambda model, rows: dtree_cli.print_tree(model, depth=-1), "0 or more"),
        (lambda model, rows: dtree_cli.rules(model, node="1"), "not of type int"),
        (lambda model, rows: dtree_cli.train(rows, validation=rows.to_numpy()), "type ndarray"),
        (lambda model, rows: dtree_cli.prune(model, data=rows.to_numpy()), "type ndarray"),
        (lambda model, rows: dtree_cli.prune(model, validation=rows.to_numpy()), "type ndarray"),
        (lambda model, rows: dtree_cli.train(rows, rows["species"]), "name of a column"),
        (lambda model, rows: dtree_cli.gain_table(rows, rows["species"].to_numpy()), "name of a column"),
        (lambda model, rows: dtree_cli.explain(model, ["Sunny"]), "dict by feature"),
        (lambda model, rows: dtree_cli.explain(model, {"Wind": np.zeros(2)}), "takes one value"),
        (lambda model, rows: dtree_cli.load(model), "by its path"),
    ],
)
def test_a_wrong_argument_is_a_usage_error(tennis, penguins, call, message):
    with pytest.raises(UsageError, match=message):
        call(tennis, penguins)


def test_a_path_in_place_of_a_model_is_refused():
    functions = [getattr(dtree_cli, name) for name in dtree_cli.__all__ if name.islower()]
    for function in (each for each in functions if "model" in inspect.signature(each).parameters):
        with pytest.raises(UsageError, match="needs a Model"):
            function("m.json")


def test_none_is_the_default_and_pandas_gaps_are_missing(tennis, samples):
    assert dtree_cli.gain_table(samples / "playtennis.csv", algorithm=None).attrs["chosen"] == "Outlook"
    for gap in (None, np.nan, pd.NA, pd.NaT):
        assert dtree_cli.explain(tennis, {"Outlook": gap})["path"][0]["values"] == {"Outlook": None}


def test_the_version_is_the_commands(dtree):
    assert dtree("--version").out.startswith(f"dtree {dtree_cli.__version__} (")


def test_columns_may_be_numbered():
    model = dtree_cli.train(pd.DataFrame([["a", 1, 1], ["b", 2, 2]]), 0, ignore=1)
    assert (model.schema.target, [feature.name for feature in model.schema.features]) == ("0", ["2"])


def test_notices_and_cautions_are_logged_and_not_printed(samples, caplog, capsys):
    dtree_cli.train(samples / "playtennis.csv")
    dtree_cli.train(pd.DataFrame({"x": np.arange(200) % 2, "y": ["rare"] * 10 + ["usual"] * 190}))
    logged = [(record.name, record.getMessage()) for record in caplog.records]
    assert any(name == "dtree_cli.notices" and "Left out 'Day'" in text for name, text in logged)
    assert any(name == "dtree_cli.cautions" and "rare" in text for name, text in logged)
    assert capsys.readouterr().out == ""


def test_predictions_keep_the_index_and_agree_with_evaluate_explain_and_sql(penguins):
    model, rows = dtree_cli.train(penguins, max_leaves=3), penguins.iloc[::-7]
    predicted = dtree_cli.predict(model, rows)["prediction"]
    assert dtree_cli.evaluate(model, rows).accuracy == pytest.approx((predicted == rows["species"]).mean())
    assert [dtree_cli.explain(model, row)["prediction"] for _, row in rows.iterrows()] == predicted.tolist()
    with closing(sqlite3.connect(":memory:")) as database:
        rows.to_sql("birds", database)
        queried = pd.read_sql(dtree_cli.to_sql(model, table="birds"), database, index_col="index")
    assert queried["prediction"].to_dict() == predicted.to_dict()


def test_an_unseen_category_is_logged_or_refused(tennis, caplog):
    rows = pd.DataFrame({"Outlook": ["Fog"], "Humidity": ["High"], "Wind": ["Weak"]})
    assert dtree_cli.predict(tennis, rows, proba=True)["proba_Yes"].tolist() == pytest.approx([9 / 14])
    assert "unseen category" in caplog.text
    with pytest.raises(DataError, match="Fog"):
        dtree_cli.predict(tennis, rows, strict=True)


def test_the_gain_table_has_the_textbooks_numbers(samples):
    table = dtree_cli.gain_table(samples / "playtennis.csv")
    assert (table.attrs["entropy"], table.loc["Outlook", "gain"]) == pytest.approx((0.9403, 0.2467), abs=1e-4)
    sunny = dtree_cli.gain_table(samples / "playtennis.csv", where="Outlook=Sunny")
    assert sunny.loc["Humidity", "gain"] == pytest.approx(0.971, abs=1e-3)


def test_rules_importances_and_flips_are_the_textbooks(tennis):
    assert set(dtree_cli.rules(tennis, only_class="No")["rule"]) == {
        "Outlook = Sunny and Humidity = High",
        "Outlook = Rain and Wind = Strong",
    }
    assert dtree_cli.importances(tennis).loc["Outlook", "importance"] == pytest.approx(0.2467 / 0.9403, abs=1e-3)
    explained = dtree_cli.explain(tennis, {"Outlook": "Sunny", "Humidity": "High"}, hold="Outlook")
    assert [flip["changes"] for flip in explained["flips"]] == [{"Humidity": "Normal"}]


def test_a_model_describes_itself_in_one_line(tennis):
    assert repr(tennis) == "<Model of 'PlayTennis': id3 classification, 5 leaves, depth 2, 14 rows>"


def test_every_public_name_exists():
    assert all(callable(getattr(dtree_cli, name)) for name in dtree_cli.__all__)
    assert not hasattr(dtree_cli, "tell")
