"""Scores in words and tables: the estimate, an evaluation, and the effect of pruning."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from dtree_cli.model.model import Model, PathStep
from dtree_cli.render.grid import Grid, print_grid
from dtree_cli.text import counted, exact_number, rounded_number, weight_text

if TYPE_CHECKING:
    from dtree_cli.api.pruning import Pruned
    from dtree_cli.learn.metrics import ClassificationScores, RegressionScores

METRIC_NAMES = {"accuracy": "accuracy", "balanced_accuracy": "balanced accuracy", "cost": "cost per row", "r2": "R²"}
_MOST_CLASSES_IN_MATRIX = 10


def score_text(metric: str, score: float | None) -> str:
    if score is None:
        return ""
    if metric == "cost":
        return rounded_number(score, 3)
    return f"{score:z.3f}" if metric == "r2" else f"{score:.1%}"


def size_fields(model: Model) -> dict[str, Any]:
    tree, estimate = model.tree, model.estimate
    held_out = estimate and {key: value for key, value in asdict(estimate).items() if key != "confusion"}
    return {"leaves": tree.n_leaves, "nodes": tree.n_nodes, "depth": tree.depth, "estimate": held_out}


def pruning_fields(result: "Pruned") -> dict[str, Any]:
    return {
        "method": result.method,
        "alpha": None if result.method == "none" else result.model.settings.alpha,
        "metric": result.metric,
        "leaves_before": result.before.leaves,
        **size_fields(result.model),
        "before": asdict(result.before),
        "after": asdict(result.after),
    }


def print_pruning(result: "Pruned", output_format: str) -> None:
    metric, sides = METRIC_NAMES[result.metric], (result.before, result.after)
    rows = [["leaves", *(f"{side.leaves:,}" for side in sides)], ["depth", *(str(side.depth) for side in sides)]]
    for label, name in (("training", "training_score"), ("validation", "validation_score"), ("held-out", "estimate")):
        if any(getattr(side, name) is not None for side in sides):
            rows.append(
                [f"{label} {metric}", *(score_text(result.metric, getattr(side, name)) or "-" for side in sides)]
            )
    print_grid(Grid(["", "before", "after"], rows, frozenset({1, 2})), output_format)


def print_path(steps: tuple[PathStep, ...], metric: str, output_format: str) -> None:
    if output_format == "csv":
        cells = [["" if value is None else str(value) for value in asdict(step).values()] for step in steps]
        print_grid(Grid(list(asdict(steps[0])), cells), "csv")
        return
    sign = 1 if metric == "cost" else -1
    scored = [(sign * step.score, step.leaves) for step in steps if step.score is not None]
    header = ["alpha", "leaves", f"training {METRIC_NAMES[metric]}", "held-out", "± error", ""][: 6 if scored else 3]
    rows = []
    for step in steps:
        scores = [score_text(metric, score) for score in (step.training_score, step.score, step.standard_error)]
        mark = "best" if scored and step.leaves == min(scored)[1] else ""
        rows.append([exact_number(step.alpha), f"{step.leaves:,}", *scores, mark][: len(header)])
    styles = {number: "bold" for number, row in enumerate(rows) if row[-1] == "best"}
    print_grid(Grid(header, rows, frozenset(range(5)), styles), output_format)


def print_evaluation(scores: "ClassificationScores | RegressionScores", output_format: str) -> None:
    from dtree_cli.learn.metrics import RegressionScores

    if output_format == "csv":
        cells = [[name, str(value)] for name, value in asdict(scores).items() if isinstance(value, int | float)]
        print_grid(Grid(["metric", "value"], cells), "csv")
        return
    if isinstance(scores, RegressionScores):
        rows = [["R²", score_text("r2", scores.r2)], ["RMSE", rounded_number(scores.rmse)]]
        rows.append(["MAE", rounded_number(scores.mae)])
        print_grid(Grid([f"On {counted(scores.rows, 'row')}", "score"], rows, frozenset({1})), output_format)
        return
    rows = [
        ["accuracy", f"{scores.accuracy:.1%}"],
        ["baseline (commonest class)", f"{scores.baseline:.1%}"],
        ["balanced accuracy", f"{scores.balanced_accuracy:.1%}"],
        ["AUC", "-" if scores.auc is None else f"{scores.auc:.3f}"],
        ["log-loss", f"{scores.log_loss:.3f}"],
        *([] if scores.cost is None else [["cost per row", score_text("cost", scores.cost)]]),
    ]
    print_grid(Grid([f"On {counted(scores.rows, 'row')}", "score"], rows, frozenset({1})), output_format)
    print()
    by_class = [
        [each.name, *(f"{share:.1%}" for share in (each.precision, each.recall, each.f1)), weight_text(each.support)]
        for each in scores.classes
    ]
    print_grid(Grid(["class", "precision", "recall", "F1", "rows"], by_class, frozenset(range(1, 5))), output_format)
    print()
    _print_confusion(scores, output_format)


def _print_confusion(scores: "ClassificationScores", output_format: str) -> None:
    names = [each.name for each in scores.classes]
    if output_format == "text" and (len(names) > _MOST_CLASSES_IN_MATRIX or sum(len(n) + 2 for n in names) > 56):
        mistakes = [(weight, t, p) for t, row in enumerate(scores.confusion) for p, weight in enumerate(row) if t != p]
        worst = sorted((cell for cell in mistakes if cell[0]), key=lambda cell: -cell[0])[:10]
        rows = [[names[true], names[predicted], weight_text(weight)] for weight, true, predicted in worst]
        print_grid(Grid(["true", "predicted", "rows"], rows, frozenset({2})))
        print("The commonest mistakes. --format markdown or json gives the whole matrix.")
        return
    rows = [[name, *map(weight_text, row)] for name, row in zip(names, scores.confusion, strict=True)]
    print_grid(Grid(["true ↓ predicted →", *names], rows, frozenset(range(1, len(names) + 1))), output_format)
