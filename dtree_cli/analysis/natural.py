"""The values that a column could plausibly take, and what a change between two of them costs."""

import math
from dataclasses import dataclass

import numpy as np

from dtree_cli.arrays import ranges
from dtree_cli.model.conditions import Interval
from dtree_cli.model.model import Model
from dtree_cli.model.schema import SECONDS_PER_DAY
from dtree_cli.model.tree import Kind


@dataclass(frozen=True)
class Ruler:
    """The natural values of a number or a date are the multiples of `unit / parts`."""

    unit: int
    parts: int
    scale: float  # a change of this size costs 1, as a change of category does
    typical: float  # fills a gap where any value will do
    finer: bool  # whether more digits are natural too, as training found no fixed number of them

    def cost(self, old: float, new: float) -> float:
        return 1.0 if old != old else abs(new - old) / self.scale

    def nearest(self, value: float, interval: Interval) -> float | None:
        """The natural value within `interval` that is nearest to one outside it, if there is any."""
        low = -math.inf if interval.above is None else interval.above
        high = math.inf if interval.at_most is None else interval.at_most
        if not interval.known or low >= high:
            return None
        start = self.typical if value != value else value
        for digits in range(18 if self.finer else 1):
            parts = self.parts * 10**digits
            top, bottom = min(max(start, math.nextafter(low, math.inf)), high).as_integer_ratio()
            tick = top * parts // (bottom * self.unit)  # in whole numbers, as floats would round
            inside = [near for step in range(3) if low < (near := (tick + step) * self.unit / parts) <= high]
            if inside:
                return min(inside, key=lambda near: abs(near - start)) if start <= high else inside[-1]
        return None


def ruler_for(model: Model, index: int) -> Ruler:
    """A model holds no data, so a column's scale is the span of the tree's thresholds on it."""
    feature = model.schema.features[index]
    cuts = _thresholds(model, index)
    low, high = (float(cuts.min()), float(cuts.max())) if len(cuts) else (0.0, 0.0)
    middle = low / 2 + high / 2
    if feature.type == "date":
        return Ruler(1 if feature.has_time else SECONDS_PER_DAY, 1, high - low or 365 * SECONDS_PER_DAY, middle, False)
    scale = min(high - low, 1e308) or abs(high) or 1.0
    if feature.decimals is None:
        return Ruler(1, 10 ** min(max(3 - math.floor(math.log10(scale)), 0), 300), scale, middle, True)
    return Ruler(1, 10**feature.decimals, scale, middle, False)


def _thresholds(model: Model, index: int) -> np.ndarray:
    """Failing tests of its own, the values at which the feature alone would tip each weighted sum that it is in."""
    tree = model.tree
    cuts = tree.threshold[(tree.feature == index) & (tree.kind == Kind.THRESHOLD)]
    if len(cuts):
        return cuts
    oblique = np.flatnonzero(tree.kind == Kind.OBLIQUE)
    terms = ranges(tree.item_start[oblique], tree.item_count[oblique])
    own = (tree.items[terms] == index) & (tree.coefficients[terms] != 0)
    return np.repeat(tree.threshold[oblique], tree.item_count[oblique])[own] / tree.coefficients[terms][own]
