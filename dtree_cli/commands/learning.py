"""The options of `train` that `prune` shares, and where both save their model."""

from pathlib import Path
from typing import Annotated

import typer

from dtree_cli.choices import PruningGoal
from dtree_cli.commands.groups import Group
from dtree_cli.commands.options import option
from dtree_cli.errors import DataError, UsageError
from dtree_cli.files import refuse_overwriting
from dtree_cli.model.settings import Settings

PRUNING = "Pruning"
SCORING = "Held-out rows"
MODEL_SUFFIX = ".dtree.json"

Output = Annotated[Path | None, typer.Option("-o", "--output", metavar="MODEL", help="Where to save the model.")]
Threads = Annotated[int | None, typer.Option(metavar="N", help="Default: all cores. Never changes the result.")]
Validation = Annotated[str | None, option(SCORING, "FILE", "Other rows, to prune by or else to score on.")]


def _pruning(
    alpha: Annotated[float | None, option(PRUNING, "A", "The price of a leaf. Default: by held-out rows.")] = None,
    one_se: Annotated[
        bool, option(PRUNING, None, "Take the smallest tree within one standard error.", "--one-se")
    ] = False,
    prune_for: Annotated[
        PruningGoal | None, option(PRUNING, None, "Choose alpha for classes (error) or probabilities (brier).")
    ] = None,
    prune_ties: Annotated[bool, option(PRUNING, None, "reduced-error: prune on a tie too.", "--prune-ties")] = False,
    confidence: Annotated[float | None, option(PRUNING, "CF", "error-based: lower prunes more. Default: 0.25.")] = None,
    cv: Annotated[int | None, option(SCORING, "K", "Folds of cross-validation; 0 for no estimate.")] = None,
    seed: Annotated[int, option(SCORING, "N", "Decides which rows are held out. Default: 0.")] = 0,
) -> Settings:
    return Settings(
        alpha=alpha, one_se=one_se, prune_for=prune_for, prune_ties=prune_ties, confidence=confidence, cv=cv, seed=seed
    )


PruningOptions = Annotated[Settings, Group(_pruning)]


def model_path(chosen: Path | None, stem: str, *inputs: str | Path | None) -> Path:
    """Settle where the model goes before any long work. A default name replaces nothing but a model."""
    from dtree_cli.model.file import is_model_file

    if str(chosen) == "-":
        raise UsageError("Standard output is for the summary. Give -o a file name for the model.")
    path = chosen or Path(stem + MODEL_SUFFIX)
    refuse_overwriting(path, *inputs)
    if path.is_dir() or not path.parent.is_dir():
        raise DataError(f"Cannot write {path}: {'it is a' if path.is_dir() else 'there is no such'} folder. Change -o.")
    if chosen is None and path.exists() and not is_model_file(path):
        raise DataError(f"{path} exists and is not a model. Choose another name with -o.")
    return path
