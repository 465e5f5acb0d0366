"""Weighted sums that may separate a node's rows, suggested by least squares and rounded to be readable."""

from collections.abc import Iterator

import numpy as np

from dtree_cli.arrays import Floats, Ints
from dtree_cli.learn.problem import Problem, Rows
from dtree_cli.learn.survey import Proposal
from dtree_cli.model.tree import Kind

MOST_TERMS = 4
_MOST_FEATURES = 64  # in one regression: those that go best with the response
_MOST_ROWS = 20_000
_MOST_CLASSES_ALONE = 3
_RIDGE = 0.02
_BAND_WIDTHS = (0.5, 1.2, 9.0)  # in standard deviations from a boundary

Terms = tuple[tuple[int, ...], tuple[float, ...]]  # features and their coefficients


class Directions:
    def __init__(self, problem: Problem, rows: Rows) -> None:
        self._problem = problem
        self._sample = slice(None, None, -(-rows.size // _MOST_ROWS))
        self._rows, self._weights = rows.numbers[self._sample], rows.weights[self._sample]
        self._target = problem.target[self._rows]
        if problem.n_classes:
            self._labels = self._target.astype(np.intp)
            self._weights = self._weights * problem.class_scale[self._labels]
        numeric = np.flatnonzero([feature.type == "numeric" for feature in problem.dataset.schema.features])
        usable, self._standard, self._scales = _standardised(problem.features[np.ix_(numeric, self._rows)])
        self._features = numeric[usable]

    def towards_the_target(self, plain: Proposal) -> Iterator[Terms]:
        """Follow a numeric target, or set the commonest classes against others in a few ways."""
        if not self._problem.n_classes:
            yield from self._regress(self._target - self._target.mean(), self._weights)
            return
        left, right = self._class_masses(plain)
        ranked = np.argsort(-(left + right), kind="stable")[: np.count_nonzero(left + right)]
        for label in ranked[: _MOST_CLASSES_ALONE if len(ranked) > 2 else 1]:
            yield from self._regress((self._labels == label) * 1.0, self._weights)
        if len(ranked) > 2:
            yield from self._regress((right > left)[self._labels] * 1.0, self._weights)
            top_two = np.isin(self._labels, ranked[:2])
            yield from self._regress((self._labels == ranked[0]) * 1.0, self._weights * top_two)

    def near(self, best: Proposal) -> Iterator[Terms]:
        """Tilt a boundary between classes: the rows close to it count most, each pulling to its class's side."""
        split = best.split
        if not self._problem.n_classes or split.kind not in (Kind.THRESHOLD, Kind.OBLIQUE):
            return
        with np.errstate(all="ignore"):
            values = self._problem.features[np.ix_(np.array(split.features), self._rows)]
            margins = np.array(split.coefficients or [1.0]) @ values - split.threshold
        margins = np.nan_to_num(margins, posinf=0, neginf=0).clip(-1e100, 1e100)
        margins /= margins.std() or abs(margins[0]) or 1
        left, right = (masses + 0.5 for masses in self._class_masses(best))
        pull = np.log(right / left)[self._labels]
        for width in _BAND_WIDTHS:
            yield from self._regress(pull - pull.mean(), self._weights / (1 + (margins / width) ** 2) ** 2)

    def _class_masses(self, proposal: Proposal) -> Floats:
        """By branch, then class."""
        n_classes = self._problem.n_classes
        cells = proposal.branches[self._sample] * n_classes + self._labels
        return np.bincount(cells, self._weights, 2 * n_classes).astype(float).reshape(2, n_classes)

    def _regress(self, response: Floats, emphasis: Floats) -> Iterator[Terms]:
        shares = emphasis / emphasis.sum()
        centred = self._standard - (self._standard @ shares)[:, None]
        with_response = centred @ (shares * response)
        short = np.sort(np.argsort(-np.abs(with_response), kind="stable")[:_MOST_FEATURES])
        covariance = (centred[short] * shares) @ centred[short].T
        covariance += np.diag(_RIDGE * covariance.diagonal() + 1e-9)
        for chosen, slopes in _forward_selection(covariance, with_response[short]):
            yield _readable(self._features[short[chosen]], slopes, self._scales[short[chosen]])


def _standardised(values: Floats) -> tuple[Ints, Floats, Floats]:
    """The features that vary, their standard scores with gaps at 0, and their standard deviations."""
    known = ~np.isnan(values)
    counts = np.maximum(known.sum(axis=1, keepdims=True), 1)
    with np.errstate(all="ignore"):
        means = np.where(known, values, 0).sum(axis=1, keepdims=True) / counts
        centred = np.where(known, values - means, 0)
        scales = np.sqrt((centred**2).sum(axis=1) / counts[:, 0])
        usable = np.flatnonzero((scales > 1e-9 * np.abs(means[:, 0]) + 1e-100) & (scales < 1e100))
    return usable, centred[usable] / scales[usable, None], scales[usable]


def _forward_selection(covariance: Floats, with_response: Floats) -> Iterator[tuple[list[int], Floats]]:
    """Add the feature that explains most of what is left, and give the least-squares slopes at each size from two."""
    chosen: list[int] = []
    left, unexplained = covariance.copy(), with_response.copy()
    for _ in range(min(MOST_TERMS, len(left))):
        merit = unexplained**2 / np.maximum(left.diagonal(), 1e-12)
        merit[chosen] = 0
        best = int(merit.argmax())
        if not merit[best] > 0:
            return
        chosen.append(best)
        through = left[best] / left[best, best]
        unexplained, left = unexplained - through * unexplained[best], left - np.outer(through, left[best])
        if len(chosen) > 1:
            slopes = np.linalg.solve(covariance[np.ix_(chosen, chosen)], with_response[chosen])
            yield chosen.copy(), slopes.astype(np.float64)


def _readable(features: Ints, slopes: Floats, scales: Floats) -> Terms:
    """The most influential feature first, with a coefficient of 1, and the others to two digits."""
    order = np.argsort(-np.abs(slopes).round(9), kind="stable")
    coefficients = slopes[order] / scales[order]
    return tuple(features[order].tolist()), tuple(float(f"{each:.2g}") for each in coefficients / coefficients[0])
