"""The usual scores of predictions against known answers."""

from dataclasses import dataclass

import numpy as np

from dtree_cli.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class ClassScore:
    name: str
    precision: float
    recall: float
    f1: float
    support: float


@dataclass(frozen=True)
class ClassificationScores:
    rows: int
    accuracy: float
    baseline: float  # the share of the commonest class
    balanced_accuracy: float
    auc: float | None  # each class against the rest, averaged; None if only one class occurs
    log_loss: float
    cost: float | None  # per row, for a model that was trained with costs
    classes: tuple[ClassScore, ...]
    confusion: tuple[tuple[float, ...], ...]  # by true class, then predicted class


@dataclass(frozen=True)
class RegressionScores:
    rows: int
    r2: float
    rmse: float
    mae: float


def confusion_matrix(truth: Ints, labels: Ints, weights: Floats, n_classes: int) -> Floats:
    return np.bincount(truth * n_classes + labels, weights, n_classes**2).astype(float).reshape(n_classes, n_classes)


def classification_scores(
    names: tuple[str, ...], truth: Ints, labels: Ints, probabilities: Floats, weights: Floats, cost: float | None
) -> ClassificationScores:
    """`names` may go on beyond the columns of `probabilities`, with classes that the model does not know."""
    confusion = confusion_matrix(truth, labels, weights, len(names))
    hits, support, claimed = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
    precision, recall, f1 = (_ratio(hits, total) for total in (claimed, support, (claimed + support) / 2))
    probabilities = np.pad(probabilities, ((0, 0), (0, len(names) - probabilities.shape[1])))
    present = np.flatnonzero(support)
    ranked = present[1:] if len(present) == probabilities.shape[1] == 2 else present  # two classes have one curve
    areas = [_area_under_roc(truth == label, probabilities[:, label], weights) for label in ranked if len(present) > 1]
    of_truth = probabilities[np.arange(len(truth)), truth].clip(np.finfo(float).eps, 1)
    return ClassificationScores(
        rows=len(truth),
        accuracy=float(hits.sum() / support.sum()),
        baseline=float(support.max() / support.sum()),
        balanced_accuracy=float(recall[present].mean()),
        auc=float(np.mean(areas)) if areas else None,
        log_loss=float(np.average(-np.log(of_truth), weights=weights)) + 0.0,
        cost=cost,
        classes=tuple(map(ClassScore, names, precision.tolist(), recall.tolist(), f1.tolist(), support.tolist())),
        confusion=tuple(map(tuple, confusion.tolist())),
    )


def regression_scores(truth: Floats, predicted: Floats, weights: Floats) -> RegressionScores:
    squared_error = float(np.average((truth - predicted) ** 2, weights=weights))
    shifted = truth - truth[0]
    variance = float(np.average((shifted - np.average(shifted, weights=weights)) ** 2, weights=weights))
    return RegressionScores(
        rows=len(truth),
        r2=1 - squared_error / variance if variance else float(squared_error == 0),
        rmse=squared_error**0.5,
        mae=float(np.average(np.abs(truth - predicted), weights=weights)),
    )


def _ratio(part: Floats, whole: Floats) -> Floats:
    return np.divide(part, whole, out=np.zeros(len(part)), where=whole > 0)


def _area_under_roc(positive: Bools, score: Floats, weights: Floats) -> float:
    """The chance that a positive row outranks a negative one, a tie counting half."""
    rank = np.searchsorted(np.unique(score), score)
    positives, negatives = np.bincount(rank, weights * positive), np.bincount(rank, weights * ~positive)
    return float(positives @ (negatives.cumsum() - negatives / 2) / (positives.sum() * negatives.sum()))
