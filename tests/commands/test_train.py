import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from dtree_cli.model.file import load_model

UNPRUNED = ("-a", "cart", "--prune", "none")
RARE = "g,y / " + " / ".join(["u,neg"] * 98 + ["u,pos"] * 2 + ["v,neg"] * 60 + ["v,pos"] * 40)


def root_of(path="data.dtree.json"):
    return json.loads(Path(path).read_text(), parse_constant=pytest.fail)["nodes"][0]


def test_playtennis_gives_the_textbook_tree(dtree, samples):
    outcome = dtree("train", samples / "playtennis.csv")
    branches = [line.strip("│├└─ ").split("  ")[0] for line in outcome.out.splitlines() if "─ " in line]
    assert branches == [
        "Outlook = Sunny",
        "Humidity = High → No",
        "Humidity = Normal → Yes",
        "Outlook = Overcast → Yes",
        "Outlook = Rain",
        "Wind = Weak → Yes",
        "Wind = Strong → No",
    ]
    assert "too small to judge" in outcome.out
    assert "Day" in outcome.err
    assert load_model("playtennis.dtree.json").tree.n_leaves == 5


def test_the_summary_leads_with_the_held_out_score_and_fits_a_screen(dtree, samples):
    lines = dtree("train", samples / "diabetes.csv", *UNPRUNED).out.splitlines()
    assert lines[0].startswith("Held-out R²")
    assert lines[1].startswith("Baseline")
    assert len(lines) <= 30


def test_json_has_the_fixed_keys(dtree, samples):
    result = dtree("train", samples / "iris.csv", "--format", "json").json
    assert (result["task"], result["algorithm"], result["target"]) == ("classification", "auto", "species")
    assert (result["rows"], len(result["features"]), result["nodes"]) == (150, 4, 2 * result["leaves"] - 1)
    assert result["estimate"]["baseline"] == pytest.approx(1 / 3)
    assert 0.9 < result["estimate"]["score"] < 0.99
    assert dtree("train", samples / "iris.csv", "--cv", 0, "--format", "json").json["estimate"] is None


@pytest.mark.parametrize(
    ("values", "threshold"),
    [
        (["1e-8", "2e-8", "3e-8", "4e-8"], 2.5e-8),
        (["1700000001", "1700000002", "1700000003", "1700000004"], 1700000002.5),
        (["0.0001", "0.0002", "0.0003", "0.0004"], 0.00025),
        (["1.6e308", "1.6e308", "1.7e308", "1.7e308"], 1.65e308),
        (["-inf", "-inf", "1", "1"], 0),
    ],
)
def test_close_and_extreme_values_are_split_at_a_short_finite_threshold(dtree, write_csv, values, threshold):
    data = write_csv("x,y / " + " / ".join(f"{value},{label}" for value, label in zip(values, "aabb", strict=True)))
    assert f"x <= {threshold} → a" in dtree("train", data, *UNPRUNED).out
    assert root_of()["threshold"] == threshold
    assert dtree("train", data, "-a", "c45", "--prune", "none", "--format", "json").json["leaves"] == 2
    assert dtree("predict", "data.dtree.json", data, "--only").out.split() == ["prediction", *"aabb"]


def test_ties_go_to_the_first_column_under_any_hash_seed(write_csv, tmp_path):
    data = write_csv("p,q,y / 0,0,a / 0,0,a / 1,1,b / 1,1,b")
    for seed in "12":
        command = [sys.executable, "-m", "dtree_cli", "train", data, *UNPRUNED, "-o", tmp_path / seed]
        subprocess.run(command, check=True, capture_output=True, env=os.environ | {"PYTHONHASHSEED": seed})
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()
    assert root_of(tmp_path / "1")["feature"] == "p"


@pytest.mark.parametrize("algorithm", ["auto", "cart"])
def test_a_rare_class_keeps_its_probabilities_and_is_pointed_out(dtree, write_csv, algorithm):
    summary = dtree("train", write_csv(RARE), "-a", algorithm).out
    assert "never predicts 'pos'" in summary
    assert "--class-weight balanced" in summary
    rows = dtree("predict", "data.dtree.json", "--proba", stdin="g\nu\nv\n").out.splitlines()[1:]
    assert [float(row.split(",")[-1]) for row in rows] == pytest.approx([0.02, 0.4], abs=0.006)


@pytest.mark.parametrize("algorithm", ["auto", "cart", "c45", "id3"])
@pytest.mark.parametrize("cost", ["pos=10", "pos as neg=10"])
def test_costs_go_by_name_into_labels_pruning_and_the_estimate(dtree, write_csv, algorithm, cost):
    summary = dtree("train", write_csv(RARE), "-a", algorithm, "--cost", cost).out
    assert "Predicting 'neg' for a true 'pos' costs 10." in summary
    assert dtree("predict", "data.dtree.json", "--only", stdin="g\nu\nv\n").out.split()[1:] == ["neg", "pos"]
    estimate = load_model("data.dtree.json").estimate
    assert estimate.metric == "cost"
    assert (estimate.score, estimate.baseline) == pytest.approx(((2 * 10 + 60) / 200, 158 / 200))


def test_balanced_classes_are_scored_by_balanced_accuracy(dtree, write_csv):
    estimate = dtree("train", write_csv(RARE), "--class-weight", "balanced", "--format", "json").json["estimate"]
    assert estimate["metric"] == "balanced_accuracy"
    assert (estimate["score"], estimate["baseline"]) == pytest.approx(((98 / 158 + 40 / 42) / 2, 0.5))


@pytest.mark.parametrize("table", ["x,y / 1,a / 2,a / 3,a", "x,y / 1,a"])
def test_one_class_gives_one_leaf_and_says_why(dtree, write_csv, table):
    outcome = dtree("train", write_csv(table), "--format", "json")
    assert outcome.json["leaves"] == 1
    assert "Every row has the same y" in outcome.err


def test_gaps_can_be_the_split(dtree, write_csv):
    data = write_csv("x,y / ,10 / ,10 / 5,20 / 6,20")
    assert "x is missing → 10" in dtree("train", data, "--task", "regression", *UNPRUNED).out


def test_many_levels_are_shortened_on_screen_only(dtree, write_csv):
    data = write_csv("k,y / " + " / ".join(f"level{row % 200},c{row % 5}" for row in range(10_000)))
    assert "more}" in dtree("train", data, *UNPRUNED).out
    assert len(root_of()["categories"]) >= 40
    assert dtree("evaluate", "data.dtree.json", data, "--format", "json").json["accuracy"] == 1


def test_a_very_deep_tree_needs_no_recursion(dtree, write_csv):
    data = write_csv("x,y / " + " / ".join(f"{row / 2},{'ab'[row % 2]}" for row in range(2400)))
    assert dtree("train", data, *UNPRUNED, "--cv", 0).status == 0
    assert load_model("data.dtree.json").tree.depth == 2399
    assert dtree("evaluate", "data.dtree.json", data, "--format", "json").json["accuracy"] == 1
    for how in (["--max-leaves", 50], ["--alpha", 0.01], ["--method", "pessimistic"], ["--method", "error-based"]):
        assert dtree("prune", "data.dtree.json", *how, "--format", "json").json["leaves"] < 2400


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart", "auto"])
def test_weights_that_add_up_to_one_count_as_rows(dtree, samples, algorithm):
    pd.read_csv(samples / "iris.csv").assign(share=1 / 150).to_csv("light.csv", index=False)
    plain = dtree("train", samples / "iris.csv", "-a", algorithm, "--format", "json").json
    light = dtree("train", "light.csv", "-t", "species", "--weight", "share", "-a", algorithm, "--format", "json").json
    assert light["leaves"] == plain["leaves"] > 2


def test_a_leak_is_flagged_and_stays(dtree, samples):
    iris = pd.read_csv(samples / "iris.csv")
    iris.assign(code=iris.species.str[:3]).drop(columns=["petal_length", "petal_width"]).to_csv("d.csv", index=False)
    result = dtree("train", "d.csv", "-t", "species", "--format", "json").json
    assert "code" in result["features"]
    assert ["'code' predicts species" in caution for caution in result["cautions"]] == [True]
    clean = dtree("train", samples / "iris.csv", "-t", "species", "--format", "json")
    assert (clean.json["cautions"], clean.err) == ([], "")


def test_groups_expose_a_tree_that_only_recognises_them(dtree):
    rng = np.random.default_rng(0)
    patients = pd.DataFrame({"patient": range(60), "x": rng.normal(size=60), "y": rng.choice(["a", "b"], 60)})
    patients.loc[patients.index.repeat(5)].to_csv("d.csv", index=False)
    fooled = dtree("train", "d.csv", "--ignore", "patient", "--format", "json").json
    honest = dtree("train", "d.csv", "--group", "patient", "--format", "json").json
    assert fooled["estimate"]["score"] > 0.9
    assert honest["features"] == ["x"]
    assert not honest["estimate"]["beats_baseline"]


def test_order_holds_out_the_latest_rows(dtree):
    time = np.random.default_rng(0).permutation(200)
    x = time % 2
    pd.DataFrame({"time": time, "x": x, "y": np.where((x == 1) == (time < 160), "a", "b")}).to_csv("d.csv", index=False)
    estimate = dtree("train", "d.csv", "--order", "time", *UNPRUNED, "--format", "json").json["estimate"]
    assert (estimate["score"], estimate["method"]) == (0, "the latest 40 rows, held out")


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        (["-t", "speces"], 2, "Did you mean 'species'?"),
        (["-a", "c45", "--criterion", "gini"], 2, "-a id3"),
        (["-a", "id3", "--task", "regression"], 2, "-a cart"),
        (["-a", "c45", "--oblique"], 2, "binary tree"),
        (["--criterion", "squared-error"], 2, "numeric target"),
        (["--prune", "none", "--alpha", "0.1"], 2, "--alpha applies to"),
        (["--prune-ties"], 2, "--prune-ties applies to"),
        (["-t", "petal_width", "--prune", "error-based"], 2, "needs classes"),
        (["-t", "petal_width", "--cost", "a=2"], 2, "need classes"),
        (["--cost", "setosa"], 2, "CLASS=NUMBER"),
        (["--cost", "setsa=2"], 2, "Did you mean 'setosa'?"),
        (["--cv", "1"], 2, "2 or more folds"),
        (["--cv", "151"], 2, "Lower it"),
        (["--min-leaf", "nan"], 2, "--min-leaf"),
        (["--threads", "0"], 2, "--threads"),
        (["-o", "absent/m.json"], 1, "no such folder"),
    ],
)
def test_a_wrong_option_gets_one_line_and_no_file(dtree, samples, tmp_path, options, status, message):
    outcome = dtree("train", samples / "iris.csv", "-t", "species", *options)
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (status, "", 1)
    assert message in outcome.err
    assert not list(tmp_path.iterdir())


def test_nothing_but_a_model_is_overwritten_by_default(dtree, write_csv):
    data = write_csv("x,y / 1,a / 2,b")
    assert dtree("train", data, "-o", data).status == 2
    Path("data.dtree.json").write_text("notes")
    assert "is not a model" in dtree("train", data).err
    assert (data.read_text(), Path("data.dtree.json").read_text()) == ("x,y\n1,a\n2,b\n", "notes")
    assert dtree("train", "-", stdin=data.read_bytes()).status == dtree("train", "-", stdin="x,y\n1,a\n").status == 0
    assert load_model("model.dtree.json").rows == 1


@pytest.mark.parametrize("algorithm", ["auto", "id3", "c45", "cart"])
def test_every_algorithm_obeys_the_depth_flag(dtree, samples, algorithm):
    outcome = dtree("train", samples / "iris.csv", "-a", algorithm, "--max-depth", 1, "--format", "json")
    assert outcome.json["depth"] == 1


def test_a_model_over_the_limit_is_neither_written_nor_read(dtree, samples, monkeypatch):
    dtree("train", samples / "playtennis.csv", "-o", "a.json")
    monkeypatch.setattr("dtree_cli.model.file.MAX_MODEL_BYTES", 100)
    assert "over the limit" in dtree("train", samples / "playtennis.csv", "-o", "b.json").err
    assert not Path("b.json").exists()
    assert "over the limit" in dtree("explain", "a.json").err


def test_a_forced_root_needs_room_for_its_branches(dtree, samples):
    assert "3 branches" in dtree("train", samples / "playtennis.csv", "--root", "Outlook", "--max-leaves", 2).err
