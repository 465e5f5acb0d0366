"""The words that options accept. They live here so that `--help` can list them without importing numpy."""

from typing import Literal

Task = Literal["classification", "regression"]
Algorithm = Literal["auto", "id3", "c45", "cart"]
Criterion = Literal["gain", "gain-ratio", "gini", "squared-error"]
Impurity = Literal["entropy", "gini", "squared-error"]
Pruning = Literal["none", "pre", "reduced-error", "entropy-loss", "cost-complexity", "pessimistic", "error-based"]
PruningGoal = Literal["error", "brier"]

ALGORITHM_NAMES = {"auto": "auto", "id3": "ID3", "c45": "C4.5", "cart": "CART"}
