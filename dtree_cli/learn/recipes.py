"""The algorithms, as choices of settings and of the grower's rules."""

import math
from dataclasses import replace
from typing import get_args

from dtree_cli.choices import Algorithm, Criterion, Pruning, PruningGoal
from dtree_cli.errors import UsageError, suggest
from dtree_cli.learn import auto
from dtree_cli.learn.folds import FEWEST_ROWS
from dtree_cli.learn.problem import SplitRules
from dtree_cli.model.settings import Settings
from dtree_cli.table.dataset import Dataset

BY_PATH = ("cost-complexity", "entropy-loss")
BY_VALIDATION = ("pre", "reduced-error")
_FOR_CLASSES = ("entropy-loss", "pessimistic", "error-based")
_CRITERIA: dict[Algorithm, Criterion] = {"auto": "gain", "id3": "gain", "c45": "gain-ratio", "cart": "gini"}
_MOST_ROWS_FOR_ID3 = 50
J48_CONFIDENCE = 0.25


def resolve(settings: Settings, dataset: Dataset, has_validation: bool) -> tuple[Settings, list[str]]:
    """Fill in every choice that was left open, and say which were guesses."""
    check_values(settings)
    notices = []
    judgeable = dataset.n_rows >= FEWEST_ROWS or bool(settings.cv) or has_validation
    tuning = settings.alpha is not None or settings.one_se or settings.prune_for is not None
    if settings.algorithm == "auto" and _suits_id3(settings, dataset) and not tuning:
        settings = replace(settings, algorithm="id3")
        notices.append("A small table of categories: using ID3. Choose another algorithm with -a.")
    elif settings.algorithm == "auto" and not judgeable:
        settings = replace(settings, algorithm="cart")
        notices.append("A small table: using CART. Choose another algorithm with -a.")

    prune = settings.prune
    if prune is None and (tuning or settings.algorithm in ("auto", "cart")):
        prune = "cost-complexity" if judgeable or tuning else "none"
    prune = prune or ("error-based" if settings.algorithm == "c45" else "none")
    settings = replace(settings, prune=prune)
    if dataset.regression or not auto.experiments(settings):
        criterion = "squared-error" if dataset.regression else _CRITERIA[settings.algorithm]
        settings = replace(settings, criterion=settings.criterion or criterion)
    _check_growth(settings, dataset)
    check_pruning(settings, dataset.regression, has_validation)
    if has_validation and prune not in BY_VALIDATION and (settings.group or settings.order):
        raise UsageError("--validation takes the place of --group and --order. Leave their column out with --ignore.")
    return settings, notices


def counting_rows(dataset: Dataset) -> tuple[Dataset, float]:
    """Weights count as evidence, so shares that add up to 1 would make one leaf. Scale them up, and say by what."""
    if dataset.weights is None or dataset.weights.mean() >= 1 - 1e-9:
        return dataset, 1.0
    factor = 1 / float(dataset.weights.mean())
    notice = f"The weights average less than one row, so they are all multiplied by {factor:.4g}."
    return replace(dataset, weights=dataset.weights * factor, notices=(*dataset.notices, notice)), factor


def _suits_id3(settings: Settings, dataset: Dataset) -> bool:
    plain = all(feature.type == "categorical" and not feature.has_gaps for feature in dataset.schema.features)
    return plain and dataset.n_rows <= _MOST_ROWS_FOR_ID3 and not dataset.regression and not settings.oblique


def split_rules(settings: Settings, dataset: Dataset) -> SplitRules:
    j48 = settings.algorithm == "c45"
    lightest = 1.0 if dataset.weights is None else min(1.0, float(dataset.weights.min()))
    rules = SplitRules(
        entropy=settings.impurity == "entropy",
        ratio=settings.criterion == "gain-ratio",
        spread=settings.algorithm in ("id3", "c45"),
        j48=j48,
        min_leaf=settings.min_leaf or (2 if j48 else lightest),
        min_branch=0 if j48 else settings.min_leaf or 0,
        min_gain=settings.min_gain,
        max_depth=settings.max_depth,
        max_leaves=settings.max_leaves,
        root=None if settings.root is None else dataset.schema.feature_index(settings.root),
        oblique=settings.oblique,
    )
    return auto.adjust_rules(rules, settings, dataset) if settings.algorithm == "auto" else rules


def check_values(settings: Settings) -> None:
    """Refuse a value that is wrong whatever the data."""
    for name, words in (
        ("algorithm", Algorithm),
        ("criterion", Criterion),
        ("prune", Pruning),
        ("prune_for", PruningGoal),
    ):
        if (word := getattr(settings, name)) not in (None, *get_args(words)):
            raise UsageError(f"There is no {name} '{word}'. {suggest(str(word), get_args(words))}")
    for name, least in (
        ("max_depth", 0),
        ("max_leaves", 1),
        ("min_gain", 0),
        ("alpha", 0),
        ("shrinkage", 0),
        ("cv", 0),
        ("seed", 0),
    ):
        value = getattr(settings, name)
        _require(value is None or least <= value < math.inf, f"--{name.replace('_', '-')} must be {least} or more.")
    _require(settings.min_leaf is None or 0 < settings.min_leaf < math.inf, "--min-leaf must be above 0.")
    _require(settings.cv != 1, "--cv takes 2 or more folds, or 0 for no estimate.")
    _require(settings.confidence is None or 0 < settings.confidence <= 0.5, "--confidence must be above 0, up to 0.5.")
    share = settings.validation_share
    _require(share is None or 0 < share < 1, "--validation-share must be between 0 and 1, such as 0.25.")
    _require(not (settings.order and settings.group), "--order and --group choose held-out rows differently. Use one.")
    _require(not (settings.order and settings.cv), "--order holds out the latest rows, not folds. Drop --cv.")


def _check_growth(settings: Settings, dataset: Dataset) -> None:
    multiway = settings.algorithm in ("id3", "c45")
    if dataset.regression:
        _require(not multiway, f"{settings.algorithm} only classifies. For a number, use -a cart.")
        _require(settings.criterion == "squared-error", "Regression splits by squared-error. Drop --criterion.")
    else:
        _require(settings.criterion != "squared-error", "squared-error needs a numeric target and --task regression.")
    if settings.algorithm == "c45":
        _require(settings.criterion == "gain-ratio", "c45 splits by gain ratio. For another --criterion, use -a id3.")
    if settings.oblique:
        _require(not multiway, "--oblique needs a binary tree. Use -a auto or -a cart.")
        numeric = [feature for feature in dataset.schema.features if feature.type == "numeric"]
        _require(len(numeric) >= 2, "--oblique needs at least two numeric features. Drop it.")
    if settings.root is not None:
        _require(
            settings.max_depth != 0 and settings.max_leaves != 1, "--root needs room for a split. Raise the limit."
        )


def check_pruning(settings: Settings, regression: bool, has_validation: bool) -> None:
    """Refuse an option that the pruning method would ignore."""
    method = settings.prune
    _require(not (regression and method in _FOR_CLASSES), f"{method} pruning needs classes. Use cost-complexity.")
    _require(not (regression and settings.prune_for), "--prune-for needs classes. Drop it.")
    applies_to = {
        "--alpha": (settings.alpha is not None, BY_PATH),
        "--one-se": (settings.one_se, BY_PATH),
        "--prune-for": (settings.prune_for is not None, BY_PATH),
        "--prune-ties": (settings.prune_ties, ("reduced-error",)),
        "--confidence": (settings.confidence is not None, ("error-based",)),
        "--validation-share": (settings.validation_share is not None, BY_VALIDATION),
    }
    for option, (given, methods) in applies_to.items():
        _require(not given or method in methods, f"{option} applies to {' or '.join(methods)} pruning, not {method}.")
    if settings.alpha is not None:
        _require(not (settings.one_se or settings.prune_for), "--alpha leaves nothing to choose. Drop it, or the rule.")
    by_folds = not has_validation or method in BY_VALIDATION
    _require(by_folds or not settings.cv, "--validation takes the place of folds. Drop it, or --cv.")
    _require(not (has_validation and settings.validation_share), "Give --validation or --validation-share, not both.")


def _require(holds: bool, message: str) -> None:
    if not holds:
        raise UsageError(message)
