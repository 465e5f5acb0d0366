import pandas as pd
import pytest

from dtree_cli.model.file import load_model

METHODS = ["reduced-error", "entropy-loss", "cost-complexity", "pessimistic", "error-based"]


@pytest.fixture
def grown(dtree, samples):
    """Train an unpruned tree on a noisy table, with a third of its rows kept in validation.csv."""

    def train(algorithm="cart", target="sex"):
        table = pd.read_csv(samples / "penguins.csv").dropna(subset=["sex"])
        table[table.index % 3 > 0].to_csv("train.csv", index=False)
        table[table.index % 3 == 0].to_csv("validation.csv", index=False)
        options = ("train.csv", "-t", target, "-a", algorithm, "--cv", 0)
        assert dtree("train", *options, "--prune", "none", "-o", "m.dtree.json").status == 0
        return options

    return train


def nodes_of(path):
    tree = load_model(path).tree
    return [(tree.split(node), tree.stats[node].round(9).tolist()) for node in range(tree.n_nodes)]


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart"])
def test_pruning_later_equals_pruning_while_training(dtree, grown, algorithm, method):
    options = grown(algorithm)
    validation = ["--validation", "validation.csv"] if method == "reduced-error" else []
    assert dtree("train", *options, "--prune", method, *validation).status == 0
    result = dtree("prune", "m.dtree.json", "--method", method, "--data", "train.csv", *validation, "--format", "json")
    assert nodes_of("m.pruned.dtree.json") == nodes_of("train.dtree.json")
    assert result.json["leaves_before"] == load_model("m.dtree.json").tree.n_leaves
    assert result.json["leaves"] == load_model("train.dtree.json").tree.n_leaves


@pytest.mark.parametrize(
    ("target", "given", "method"),
    [
        ("sex", [], "error-based"),
        ("sex", ["--data", "train.csv"], "cost-complexity"),
        ("sex", ["--validation", "validation.csv"], "reduced-error"),
        ("body_mass_g", [], "cost-complexity"),
    ],
)
def test_without_a_method_the_given_rows_decide(dtree, grown, target, given, method):
    grown(target=target)
    result = dtree("prune", "m.dtree.json", *given, "--format", "json").json
    assert result["method"] == method
    assert 1 < result["leaves"] < result["leaves_before"]


def test_scores_before_and_after_are_those_of_evaluate(dtree, grown):
    grown()
    result = dtree(
        "prune", "m.dtree.json", "--max-leaves", 4, "--validation", "validation.csv", "--format", "json"
    ).json
    for side, model in (("before", "m.dtree.json"), ("after", "m.pruned.dtree.json")):
        for score, data in (("training_score", "train.csv"), ("validation_score", "validation.csv")):
            assert result[side][score] == pytest.approx(
                dtree("evaluate", model, data, "--format", "json").json["accuracy"]
            )
    assert "validation accuracy" in dtree("prune", "m.dtree.json", "--validation", "validation.csv").out


def test_a_chosen_branch_is_cut(dtree, samples):
    dtree("train", samples / "playtennis.csv")
    assert dtree("prune", "playtennis.dtree.json", "--node", 1, "--format", "json").json["leaves"] == 4
    assert "a leaf already" in dtree("prune", "playtennis.dtree.json", "--node", 2).err
    assert "no node 99" in dtree("prune", "playtennis.dtree.json", "--node", 99).err


def test_the_path_of_a_pruned_model_is_scored_at_its_own_size(dtree, samples):
    trained = dtree("train", samples / "diabetes.csv", "-a", "cart", "--format", "json").json
    for rows in ([], ["--data", samples / "diabetes.csv"]):
        path = dtree("prune", "diabetes.dtree.json", "--path", *rows, "--format", "json").json["path"]
        assert (path[0]["leaves"], path[-1]["leaves"]) == (trained["leaves"], 1)
        assert path[0]["score"] == pytest.approx(trained["estimate"]["score"], abs=0.05)
    assert "best" in dtree("prune", "diabetes.dtree.json", "--path").out


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--method", "pre"], "dtree train --prune pre"),
        (["--method", "reduced-error"], "--validation FILE"),
        (["--method", "entropy-loss"], "needs --alpha"),
        (["--method", "pessimistic", "--alpha", "1"], "--alpha applies to"),
        (["--data", "validation.csv"], "not the table that this model was trained on"),
        (["--path", "--max-leaves", "3"], "--path lists"),
        (["--cv", "3"], "--cv divides"),
        (["-o", "m.dtree.json"], "an input of this command"),
    ],
)
def test_what_cannot_work_is_refused(dtree, grown, options, message):
    grown()
    outcome = dtree("prune", "m.dtree.json", *options)
    assert outcome.status
    assert message in outcome.err
