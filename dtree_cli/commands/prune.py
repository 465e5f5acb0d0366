from dataclasses import asdict, replace
from typing import Annotated

from dtree_cli.choices import Pruning
from dtree_cli.commands.config import Config
from dtree_cli.commands.learning import (
    MODEL_SUFFIX,
    PRUNING,
    SCORING,
    Output,
    PruningOptions,
    Threads,
    Validation,
    model_path,
)
from dtree_cli.commands.options import ModelPath, Reading, TableFormat, option
from dtree_cli.errors import UsageError
from dtree_cli.table.options import ReadOptions


def prune(
    model: ModelPath,
    pruning: PruningOptions,
    reading: Reading,
    method: Annotated[Pruning | None, option(PRUNING, None, "Default: the best that the given rows allow.")] = None,
    max_leaves: Annotated[int | None, option(PRUNING, "N", "Keep the best subtree with at most N leaves.")] = None,
    node: Annotated[list[int] | None, option(PRUNING, "N", "Make this node a leaf. Repeatable.")] = None,
    path: Annotated[bool, option(PRUNING, None, "List each alpha with its size and score.", "--path")] = False,
    data: Annotated[str | None, option(SCORING, "FILE", "The rows that the model was trained on.")] = None,
    validation: Validation = None,
    output: Output = None,
    output_format: TableFormat = "text",
    threads: Threads = None,
    config: Config = None,
) -> None:
    """Make a saved tree smaller, and save it as a new model.

    dtree prune iris.dtree.json --max-leaves 3

    dtree prune iris.dtree.json --path --data iris.csv
    """
    from dtree_cli.api.pruning import PruneRequest, metric_of, pruning_path, run_pruning
    from dtree_cli.model.file import load_model, save_model
    from dtree_cli.render.console import notify, print_json
    from dtree_cli.render.progress import progress_bar
    from dtree_cli.render.scores import print_path, print_pruning, pruning_fields
    from dtree_cli.text import printable

    if reading != ReadOptions() and data is None and validation is None:
        raise UsageError("The reading options apply to --data and --validation. Give one of those, or drop them.")
    loaded = load_model(model)
    settings = replace(pruning, prune=method, max_leaves=max_leaves)
    request = PruneRequest(
        settings=settings, nodes=node or (), data=data, validation=validation, reading=reading, threads=threads
    )
    if path:
        if output:
            raise UsageError("--path only lists the subtrees. Drop -o, or pick one with --alpha.")
        with progress_bar("Scoring") as progress:
            steps = pruning_path(loaded, request, output_format == "text", progress)
        if output_format == "json":
            print_json({"metric": metric_of(loaded), "leaves": steps[0].leaves, "path": list(map(asdict, steps))})
        else:
            print_path(steps, metric_of(loaded), output_format)
        return

    stem = model.name.removesuffix(MODEL_SUFFIX).removesuffix(".json")
    destination = model_path(output, f"{stem}.pruned", model, data, validation, config)
    with progress_bar("Pruning") as progress:
        result = run_pruning(loaded, request, progress)
        save_model(result.model, destination)
    notify(result.notices)
    if output_format == "json":
        print_json(pruning_fields(result) | {"model": str(destination)})
    else:
        print_pruning(result, output_format)
    if output_format == "text":
        print(f"\nSaved {printable(str(destination))}")
