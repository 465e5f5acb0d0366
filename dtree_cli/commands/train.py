from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

import typer

from dtree_cli.choices import Algorithm, Criterion, Pruning
from dtree_cli.commands.config import Config
from dtree_cli.commands.groups import Group
from dtree_cli.commands.learning import PRUNING, SCORING, Output, PruningOptions, Threads, Validation, model_path
from dtree_cli.commands.options import Columns, Data, Reading, option
from dtree_cli.errors import UsageError
from dtree_cli.model.settings import Settings

GROWING = "Growing"
COSTS = "Rare classes and costs"


def _growth(
    algorithm: Annotated[
        Algorithm, option(GROWING, None, "Default: auto, a small and accurate tree.", "-a", "--algorithm")
    ] = "auto",
    criterion: Annotated[Criterion | None, option(GROWING, None, "Default: the algorithm's own.")] = None,
    max_depth: Annotated[int | None, option(GROWING, "N", "The most tests on any path.")] = None,
    max_leaves: Annotated[int | None, option(GROWING, "N", "The most leaves; the best splits go first.")] = None,
    min_leaf: Annotated[float | None, option(GROWING, "N", "The fewest rows, by weight, in a leaf.")] = None,
    min_gain: Annotated[float, option(GROWING, "G", "The least gain that a split needs.")] = 0.0,
    root: Annotated[str | None, option(GROWING, "COL", "Make the first split on this column.")] = None,
    oblique: Annotated[bool, option(GROWING, None, "Also test weighted sums of features.", "--oblique")] = False,
    shrinkage: Annotated[
        float | None,
        option(PRUNING, "M", "Count a parent's answer as M more rows in each child. Default: 0, or auto's."),
    ] = None,
    prune: Annotated[Pruning | None, option(PRUNING, None, "Default: the algorithm's own.")] = None,
    validation_share: Annotated[
        float | None, option(SCORING, "SHARE", "pre, reduced-error: rows to set aside. Default: 0.25.")
    ] = None,
    class_weight: Annotated[
        Literal["balanced"] | None, option(COSTS, None, "Make every class matter equally, however rare.")
    ] = None,
) -> Settings:
    return Settings(
        algorithm=algorithm,
        criterion=criterion,
        max_depth=max_depth,
        max_leaves=max_leaves,
        min_leaf=min_leaf,
        min_gain=min_gain,
        root=root,
        oblique=oblique,
        shrinkage=shrinkage,
        prune=prune,
        validation_share=validation_share,
        balanced=class_weight is not None,
    )


def train(
    data: Data,
    roles: Columns,
    growth: Annotated[Settings, Group(_growth)],
    pruning: PruningOptions,
    reading: Reading,
    validation: Validation = None,
    group: Annotated[str | None, option(SCORING, "COL", "Keep rows with the same value in one fold.")] = None,
    order: Annotated[str | None, option(SCORING, "COL", "Hold out the rows that are latest by this column.")] = None,
    cost: Annotated[
        list[str] | None,
        option(COSTS, "CLASS=N", "What missing a class costs, or 'TRUE as PREDICTED=N'. Others cost 1. Repeatable."),
    ] = None,
    output: Output = None,
    steps: Annotated[bool, option(GROWING, None, "Replay the growth, with each node's gains.", "--steps")] = False,
    output_format: Annotated[
        Literal["text", "json", "markdown"], typer.Option("--format", help="How to print it. markdown needs --steps.")
    ] = "text",
    threads: Threads = None,
    config: Config = None,
) -> None:
    """Grow a tree, prune it, score it on held-out rows and save it.

    dtree train playtennis.csv

    dtree train customers.csv -t churn --cost yes=5 --max-leaves 8
    """
    from dtree_cli.api.training import Request, plan_training, run_training
    from dtree_cli.model.file import save_model
    from dtree_cli.model.records import to_json
    from dtree_cli.render.console import notify, print_json
    from dtree_cli.render.progress import progress_bar
    from dtree_cli.render.summary import print_summary, summary_fields

    if output_format == "markdown" and not steps:
        raise UsageError("--format markdown is for the worked steps. Add --steps.")
    stem = "model" if data == "-" else Path(data.removesuffix(".gz")).stem
    path = model_path(output, stem, data, validation, config)
    request = Request(
        roles=replace(roles, group=group, order=order),
        reading=reading,
        settings=replace(growth, **to_json(pruning)),
        costs=dict(map(_parse_cost, cost or ())),
        validation=validation,
        threads=threads,
    )
    with progress_bar("Reading"):
        job = plan_training(data, request)
    notify(job.notices)
    with progress_bar("Training") as progress:
        trained = run_training(job, progress)
        save_model(trained.model, path)
    worked = {}
    if steps:
        from dtree_cli.api.gains import replay_growth
        from dtree_cli.render.growth import growth_fields, print_growth

        with progress_bar("Replaying"):
            replayed = replay_growth(job, trained.model)
        if output_format == "json":
            worked = growth_fields(replayed)
        else:
            print_growth(replayed, output_format == "markdown")
    if output_format == "json":
        notify(trained.cautions)
        print_json(summary_fields(trained, str(path)) | worked)
    elif output_format == "markdown":
        notify([*trained.cautions, f"Saved {path}"])
    else:
        print_summary(trained, str(path), too_small=pruning.cv != 0)


def _parse_cost(text: str) -> tuple[str, float]:
    name, equals, number = text.rpartition("=")
    try:
        return name.strip(), float(number if equals else "")
    except ValueError:
        raise UsageError(f"Cannot read --cost '{text}'. Write CLASS=NUMBER, as in --cost yes=10.") from None
