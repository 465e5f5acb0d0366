"""scikit-learn estimators that take text columns and gaps as they are."""

import copy
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from dtree_cli.analysis.importances import importances
from dtree_cli.api.training import Job, plan_training, run_training
from dtree_cli.arrays import Floats
from dtree_cli.choices import Algorithm, Criterion, Pruning, PruningGoal
from dtree_cli.errors import UsageError, require_extra
from dtree_cli.learn.objective import Objective
from dtree_cli.model.routing import Answers, answer
from dtree_cli.public.functions import tell
from dtree_cli.public.options import training_request
from dtree_cli.table.layout import unique_names
from dtree_cli.table.load import load_features

require_extra("sklearn", "sklearn", "dtree_cli.estimators")

from joblib import effective_n_jobs  # noqa: E402
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin  # noqa: E402
from sklearn.utils import multiclass, validation  # noqa: E402

__all__ = ["TreeClassifier", "TreeRegressor"]

_ABOUT_WEIGHTS = re.compile(r"^The weights average|of weight 0\.$")


@dataclass(kw_only=True, eq=False, repr=False)
class _TreeEstimator(BaseEstimator):  # type: ignore[misc]
    algorithm: Algorithm = "auto"
    max_depth: int | None = None
    max_leaves: int | None = None
    min_leaf: float | None = None
    min_gain: float = 0.0
    oblique: bool = False
    categorical: str | int | Iterable[str | int] | None = None
    prune: Pruning | None = None
    alpha: float | None = None
    one_se: bool = False
    prune_ties: bool = False
    validation_share: float | None = None
    shrinkage: float | None = None
    folds: int | None = None  # --cv; under that name scikit-learn would expect it to take a splitter
    random_state: int | np.random.RandomState | None = 0
    n_jobs: int | None = None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(copy.deepcopy(state))  # joblib may map arrays read-only, which the kernels refuse

    @property
    def feature_importances_(self) -> Floats:
        """Each column's share of the drop in impurity, in the order of X."""
        validation.check_is_fitted(self)
        shares = {each.name: each.importance for each in importances(self.model_)}
        return np.array([shares.get(name, 0.0) for name in self._columns])

    def _frame(self, X: Any, *, reset: bool) -> pd.DataFrame:
        if isinstance(X, pd.DataFrame):
            return validation.validate_data(self, X, reset=reset, skip_check_array=True).infer_objects()
        dtype = object if isinstance(X, list) else None  # or one cell of text would turn every number and gap to text
        cells = validation.validate_data(self, X, reset=reset, dtype=dtype, ensure_all_finite=False)
        return pd.DataFrame(cells, copy=False).infer_objects()

    def _plan(self, X: Any, target: NDArray[Any], name: object, sample_weight: Any, **options: Any) -> Job:
        frame = self._frame(X, reset=True)
        validation.check_consistent_length(frame, target, sample_weight)
        given = getattr(self, "feature_names_in_", [f"x{position}" for position in range(frame.shape[1])])
        *self._columns, target_name, weight_name = unique_names([*given, str(name or "target"), "sample_weight"])[0]
        frame = frame.set_axis(self._columns, axis=1)
        frame[target_name] = target
        if sample_weight is not None:
            frame[weight_name], options["weight"] = _weights(sample_weight), weight_name
        options |= {
            "target": target_name,
            "features": self._columns,  # naming them keeps any from being left out as an id
            "categorical": self._categorical_names(),
            "cv": self.folds or 0,
            "seed": self._seed(),
            "threads": None if self.n_jobs is None else effective_n_jobs(self.n_jobs),
        }
        return plan_training(frame, training_request(self.get_params() | options))

    def _categorical_names(self) -> list[str]:
        if self.categorical is None:
            return []
        by_position = dict(enumerate(self._columns))
        return [by_position.get(column, str(column)) for column in np.array(self.categorical, object, ndmin=1)]

    def _seed(self) -> int:
        if isinstance(self.random_state, int | np.integer):
            return int(self.random_state)
        return int(validation.check_random_state(self.random_state).randint(2**31 - 1))

    def _train(self, job: Job) -> Self:
        # Ensembles reweight the rows for every tree, so only what was guessed about the cells is worth a warning.
        tell(notice for notice in job.dataset.notices if not _ABOUT_WEIGHTS.search(notice))
        trained = run_training(job)
        self.model_, self.notices_, self.cautions_ = trained.model, job.notices, trained.cautions
        return self

    def _answer(self, X: Any) -> Answers:
        validation.check_is_fitted(self)
        frame = self._frame(X, reset=False).set_axis(self._columns, axis=1)
        rows = load_features(frame, self.model_.schema, needed=self.model_.tree.used_features)
        tell(rows.notices)
        return answer(self.model_, rows.features)


@dataclass(kw_only=True, eq=False, repr=False)
class TreeClassifier(ClassifierMixin, _TreeEstimator):  # type: ignore[misc]
    """A classification tree. The parameters are the options of `dtree train`, and `model_` is the trained model."""

    criterion: Criterion | None = None
    prune_for: PruningGoal | None = None
    confidence: float | None = None
    class_weight: Literal["balanced"] | Mapping[Any, float] | None = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        labels = _target(y, dtype=None)
        multiclass.check_classification_targets(labels)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        # The reader would join 'Yes' with 'yes' and take '?' for a gap, so it is given the labels' positions.
        word = None if isinstance(self.class_weight, Mapping) else self.class_weight
        job = self._plan(X, codes, getattr(y, "name", None), sample_weight, task="classification", class_weight=word)
        return self._train(self._with_own_classes(job))

    def predict(self, X: Any) -> NDArray[Any]:
        labels = self._answer(X).labels
        return self.classes_[labels]

    def predict_proba(self, X: Any) -> Floats:
        return self._answer(X).values

    def _with_own_classes(self, job: Job) -> Job:
        """Give the job every class of `classes_`, in that order, so that ties fall as scikit-learn expects."""
        dataset, names = job.dataset, {label: str(label) for label in self.classes_.tolist()}
        target = np.array(dataset.schema.classes, float)[dataset.target.astype(np.intp)]
        dataset = replace(dataset, schema=replace(dataset.schema, classes=tuple(names.values())), target=target)
        weights = self.class_weight if isinstance(self.class_weight, Mapping) else {}
        costs = {names.get(label, str(label)): weight for label, weight in weights.items()}
        objective = Objective.for_training(dataset, job.fitter.settings.balanced, costs)
        return replace(job, dataset=dataset, fitter=replace(job.fitter, objective=objective))


@dataclass(kw_only=True, eq=False, repr=False)
class TreeRegressor(RegressorMixin, _TreeEstimator):  # type: ignore[misc]
    """A regression tree. The parameters are the options of `dtree train`, and `model_` is the trained model."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        target = _target(y, dtype=np.float64)
        return self._train(self._plan(X, target, getattr(y, "name", None), sample_weight, task="regression"))

    def predict(self, X: Any) -> Floats:
        return self._answer(X).values[:, 0]


def _target(y: Any, dtype: type | None) -> NDArray[Any]:
    if y is None:
        raise UsageError("A tree requires y to be passed, but the target y is None.")
    values = np.asarray(y)  # check_array would turn pandas' nullable integers and booleans into floats
    values = validation.check_array(values, ensure_2d=False, dtype=dtype, input_name="y")
    return validation.column_or_1d(values, warn=True)


def _weights(sample_weight: Any) -> Floats:
    weights = validation.check_array(sample_weight, ensure_2d=False, dtype=np.float64, input_name="sample_weight")
    if not weights.any():
        raise UsageError("Every sample weight is zero. Give at least one row a weight above zero.")
    return validation.column_or_1d(weights)
