import io

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics


def scored(dtree, samples, target, weighted):
    table = pd.read_csv(samples / "penguins.csv").dropna(subset=[target])
    table[::2].to_csv("train.csv", index=False)
    table[1::2].assign(w=1 + weighted * np.arange(len(table) // 2) % 3).to_csv("test.csv", index=False)
    dtree("train", "train.csv", "-t", target, "--max-depth", 2, "-o", "m.json")
    proba = [] if target == "body_mass_g" else ["--proba"]
    rows = pd.read_csv(io.StringIO(dtree("predict", "m.json", "test.csv", *proba).out))
    return dtree("evaluate", "m.json", "test.csv", "--weight", "w", "--format", "json").json, rows


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("target", ["sex", "island"])
def test_class_scores_equal_those_of_scikit_learn(dtree, samples, target, weighted):
    ours, rows = scored(dtree, samples, target, weighted)
    names, weights = [each["name"] for each in ours["classes"]], {"sample_weight": rows.w}
    pair, proba = (rows[target], rows.prediction), rows[[f"proba_{name}" for name in sorted(names)]].to_numpy()
    proba = proba / proba.sum(axis=1, keepdims=True)
    assert ours["accuracy"] == pytest.approx(metrics.accuracy_score(*pair, **weights))
    assert ours["balanced_accuracy"] == pytest.approx(metrics.balanced_accuracy_score(*pair, **weights))
    assert ours["confusion"] == metrics.confusion_matrix(*pair, labels=names, **weights).tolist()
    assert ours["log_loss"] == pytest.approx(metrics.log_loss(pair[0], proba, **weights), rel=1e-3)
    ranking = proba[:, 1] if len(names) == 2 else proba
    assert ours["auc"] == pytest.approx(metrics.roc_auc_score(pair[0], ranking, multi_class="ovr", **weights))
    theirs = metrics.precision_recall_fscore_support(*pair, labels=names, average=None, zero_division=0, **weights)
    for key, values in zip(("precision", "recall", "f1", "support"), theirs, strict=True):
        assert [each[key] for each in ours["classes"]] == pytest.approx(values.tolist())


@pytest.mark.parametrize("weighted", [False, True])
def test_regression_scores_equal_those_of_scikit_learn(dtree, samples, weighted):
    ours, rows = scored(dtree, samples, "body_mass_g", weighted)
    theirs = (metrics.r2_score, metrics.root_mean_squared_error, metrics.mean_absolute_error)
    expected = [score(rows.body_mass_g, rows.prediction, sample_weight=rows.w) for score in theirs]
    assert [ours["r2"], ours["rmse"], ours["mae"]] == pytest.approx(expected)


def test_a_class_that_the_model_does_not_know_counts_as_wrong(dtree, write_csv):
    dtree("train", write_csv("k,y / a,p / b,q"))
    outcome = dtree("evaluate", "data.dtree.json", write_csv("k,y / a,p / b,r", "new.csv"), "--format", "json")
    assert outcome.json["accuracy"] == 0.5
    assert "'r'" in outcome.err


@pytest.mark.parametrize("output_format", ["text", "markdown", "csv"])
def test_a_score_on_the_training_rows_is_called_that(dtree, samples, output_format):
    dtree("train", samples / "playtennis.csv")
    outcome = dtree("evaluate", "playtennis.dtree.json", samples / "playtennis.csv", "--format", output_format)
    assert "training rows" in outcome.err
    assert ("accuracy,1.0" if output_format == "csv" else "100.0%") in outcome.out
