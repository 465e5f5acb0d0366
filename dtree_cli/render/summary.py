"""What `dtree train` prints: the held-out score first, then the tree, on one screen."""

from typing import Any

import numpy as np
from rich.text import Text

from dtree_cli.api.training import Trained
from dtree_cli.choices import ALGORITHM_NAMES
from dtree_cli.learn.objective import Objective
from dtree_cli.model.model import Model
from dtree_cli.render.console import console
from dtree_cli.render.layout import print_wrapped
from dtree_cli.render.scores import METRIC_NAMES, score_text, size_fields
from dtree_cli.render.tree import print_tree
from dtree_cli.text import counted, printable, rounded_number

_TREE_LINES = 15
_MOST_COSTS = 6


def summary_fields(trained: Trained, path: str) -> dict[str, Any]:
    model, settings = trained.model, trained.model.settings
    return {
        "task": model.schema.task,
        "algorithm": settings.algorithm,
        "criterion": settings.criterion,
        "prune": settings.prune,
        "alpha": settings.alpha,
        "target": model.schema.target,
        "rows": model.rows,
        "features": [feature.name for feature in model.schema.features],
        **size_fields(model),
        "validation_score": trained.validation_score,
        "cautions": list(trained.cautions),
        "model": path,
    }


def print_summary(trained: Trained, path: str, too_small: bool) -> None:
    out, model, tree = console(), trained.model, trained.model.tree
    lines = _score_lines(model, too_small)
    if trained.validation_score is not None:
        metric = Objective.of_model(model).metric
        score = f"{METRIC_NAMES[metric]} {score_text(metric, trained.validation_score)}"
        lines.append(Text(f"Validation {score}, on the rows that guided the pruning"))
    for line in (*lines, *map(Text, _recipe(model) + _costs_in_words(model))):
        print_wrapped(out, line)
    out.print()
    print_tree(model, most_lines=_TREE_LINES if tree.n_nodes > 2 * _TREE_LINES else None, model_name=path)
    out.print()
    for caution in trained.cautions:
        out.print(Text(printable(caution), "yellow"), soft_wrap=not out.is_terminal)
    out.print(f"Saved {printable(path)}", soft_wrap=True)


def _score_lines(model: Model, too_small: bool) -> list[Text]:
    estimate = model.estimate
    if estimate is None:
        reason = "is too small to judge by held-out rows" if too_small else "was not scored on held-out rows"
        return [Text(f"This table of {counted(model.rows, 'row')} {reason}.", "dim")]
    metric = estimate.metric
    answer = "the mean" if estimate.baseline_class is None else printable(estimate.baseline_class)
    return [
        Text.assemble(
            (f"Held-out {METRIC_NAMES[metric]} {score_text(metric, estimate.score)}", "bold"),
            f" ± {score_text(metric, estimate.standard_error)} ({printable(estimate.method)})",
        ),
        Text(f"Baseline {score_text(metric, estimate.baseline)} (always answering {answer})"),
    ]


def _recipe(model: Model) -> list[str]:
    settings, tree = model.settings, model.tree
    size = f"{counted(tree.n_leaves, 'leaf', 'leaves')}, depth {tree.depth}"
    data = f"{counted(model.rows, 'row')} and {counted(len(model.schema.features), 'feature')}"
    how = f"{ALGORITHM_NAMES[settings.algorithm]}: split by {settings.criterion}"
    how += " with oblique tests, " if settings.oblique else ", "
    how += "unpruned" if settings.prune == "none" else f"{settings.prune} pruning"
    if settings.alpha is not None:
        how += f" at α {settings.alpha:.2g}"
    return [f"{size}, from {data}", f"{how}, shrinkage {tree.shrinkage:g}" if tree.shrinkage else how]


def _costs_in_words(model: Model) -> list[str]:
    """Say which way round each cost goes, so that a transposed one is noticed."""
    if model.costs is None:
        return []
    names, lines = [printable(name) for name in model.schema.classes], []
    for true, row in enumerate(model.costs):
        others = np.flatnonzero(np.arange(len(row)) != true)
        if len(others) > 1 and (row[others] == row[others[0]]).all():
            lines.append(f"Missing a true '{names[true]}' costs {rounded_number(row[others[0]])}.")
        else:
            lines += [
                f"Predicting '{names[other]}' for a true '{names[true]}' costs {rounded_number(row[other])}."
                for other in others
                if len(others) == 1 or row[other] != 1
            ]
    return lines[:_MOST_COSTS] + ([f"… and {len(lines) - _MOST_COSTS:,} more costs."] if lines[_MOST_COSTS:] else [])
