import pickle

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeRegressor
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, parametrize_with_checks

import dtree_cli
from dtree_cli.estimators import TreeClassifier, TreeRegressor

UNPRUNED = {"algorithm": "cart", "prune": "none"}


@pytest.fixture
def penguins(samples):
    table = pd.read_csv(samples / "penguins.csv")
    return table.drop(columns="species"), table["species"]


@parametrize_with_checks([TreeClassifier(), TreeRegressor()])
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", [TreeClassifier(), TreeRegressor()])
def test_column_names_are_checked(estimator):
    check_dataframe_column_names_consistency(type(estimator).__name__, estimator)


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart"])
@pytest.mark.parametrize("form", [lambda X: X, pd.DataFrame.to_numpy, lambda X: X.to_numpy().tolist()])
def test_text_and_gaps_give_the_tree_of_train(penguins, algorithm, form):
    X, y = penguins
    fitted = TreeClassifier(algorithm=algorithm, prune="none").fit(form(X), y)
    model = dtree_cli.train(X.assign(species=y), algorithm=algorithm, prune="none", cv=0)
    expected = dtree_cli.predict(model, X, proba=True)[[f"proba_{label}" for label in fitted.classes_]]
    np.testing.assert_allclose(fitted.predict_proba(form(X)), expected)


@pytest.mark.parametrize(
    "labels", [[7, -1, 3], [True, False], [2.0, 1.0], ["yes", "Yes", "?", "", "NA"], ["1", "01", "1.0"]]
)
def test_labels_come_back_as_they_were_given(labels):
    X, y = np.arange(len(labels))[:, None], np.array(labels)
    fitted = TreeClassifier().fit(X, y)
    assert fitted.classes_.tolist() == sorted(labels)
    np.testing.assert_array_equal(fitted.predict(X), y, strict=True)


@pytest.mark.parametrize(("dtype", "kind"), [("Int64", "i"), ("boolean", "b"), ("category", "i")])
def test_pandas_own_label_types_do_not_become_floats(dtype, kind):
    assert TreeClassifier().fit([[0], [1]], pd.Series([1, 0], dtype=dtype)).classes_.dtype.kind == kind


def test_an_unreadable_cell_is_logged_and_reweighting_is_not(caplog):
    X, y = pd.DataFrame({"x": ["oops", *map(str, range(99))]}), np.arange(100) > 50
    TreeClassifier(n_jobs=-2).fit(X, y, sample_weight=np.linspace(0, 1, 100))
    (message,) = caplog.messages
    assert "'oops'" in message


def test_a_tie_goes_to_the_first_sorted_class_in_the_saved_model_too(tmp_path):
    X = pd.DataFrame({"x": [1, 1]})
    fitted = TreeClassifier().fit(X, ["b", "a"])
    dtree_cli.save(fitted.model_, tmp_path / "m.json")
    saved = dtree_cli.predict(dtree_cli.load(tmp_path / "m.json"), X)["prediction"]
    assert fitted.predict(X).tolist() == saved.tolist() == ["a", "a"]


@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_a_class_without_weight_keeps_its_column(class_weight):
    X = [[0], [1], [2]]
    fitted = TreeClassifier(class_weight=class_weight).fit(X, ["c", "a", "b"], sample_weight=[2, 0, 2])
    assert fitted.predict_proba([[0], [2]]).tolist() == [[0, 0, 1], [0, 1, 0]]


def test_class_weights_go_by_label():
    X, y = np.zeros((10, 1)), [0.0] * 8 + [1.0] * 2
    assert TreeClassifier(class_weight={1: 5}).fit(X, y).predict(X[:1]) == [1]
    assert TreeClassifier(class_weight={1: 3}).fit(X, y).predict(X[:1]) == [0]


def test_no_column_is_left_out_as_an_id_or_mistaken_for_the_target():
    X = pd.DataFrame({"id": range(40), "empty": np.nan, "target": 1, "sample_weight": 0})
    fitted = TreeClassifier(**UNPRUNED).fit(X, (X["id"] > 20).to_numpy(), sample_weight=np.ones(40))
    assert fitted.feature_importances_.tolist() == [1, 0, 0, 0]
    assert list(X.columns) == ["id", "empty", "target", "sample_weight"]


@pytest.mark.parametrize("column", ["code", 0, [0]])
def test_numbers_can_be_categories(column):
    X = pd.DataFrame({"code": [1, 2, 3, 4]})
    assert TreeClassifier(categorical=column, max_depth=1).fit(X, [0, 1, 0, 1]).predict(X).tolist() == [0, 1, 0, 1]


def test_weighted_regression_matches_scikit_learn():
    rng = np.random.default_rng(0)
    X, weights = rng.normal(size=(300, 4)).astype(np.float32), rng.uniform(1, 3, 300)
    y = X[:, 0] + X[:, 2] ** 2 + rng.normal(size=300)
    ours = TreeRegressor(max_depth=2, **UNPRUNED).fit(X, y, sample_weight=weights)
    theirs = DecisionTreeRegressor(max_depth=2, random_state=0).fit(X, y, sample_weight=weights)
    np.testing.assert_allclose(ours.predict(X), theirs.predict(X))
    np.testing.assert_allclose(ours.feature_importances_, theirs.feature_importances_)


def test_a_grid_search_over_a_pipeline_survives_pickling(penguins):
    X, y = penguins
    chooser = make_column_transformer(("drop", ["year"]), remainder="passthrough")
    grid = {"treeclassifier__max_depth": np.array([0, 3]), "treeclassifier__algorithm": ["auto", "c45"]}
    search = GridSearchCV(make_pipeline(chooser, TreeClassifier()), grid, cv=3, error_score="raise").fit(X, y)
    assert search.best_params_["treeclassifier__max_depth"] == 3
    assert search.best_score_ > 0.9
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(search)).predict_proba(X), search.predict_proba(X))


def test_an_estimator_that_joblib_maps_from_disk_still_predicts(tmp_path):
    X, y = np.arange(40.0)[:, None], np.arange(40) > 24
    joblib.dump(TreeClassifier().fit(X, y), tmp_path / "fitted")
    assert (joblib.load(tmp_path / "fitted", mmap_mode="r").predict(X) == y).all()
