from dataclasses import asdict
from typing import Annotated

import typer

from dtree_cli.commands.config import Config
from dtree_cli.commands.options import Data, ModelPath, Reading, TableFormat


def evaluate(
    model: ModelPath,
    data: Data,
    reading: Reading,
    weight: Annotated[str | None, typer.Option(metavar="COL", help="How many rows each row counts as.")] = None,
    output_format: TableFormat = "text",
    config: Config = None,
) -> None:
    """Score a model on rows whose target is known.

    dtree evaluate iris.dtree.json new_flowers.csv
    """
    from dtree_cli.api import scoring
    from dtree_cli.model.file import load_model
    from dtree_cli.render.console import notify, print_json
    from dtree_cli.render.scores import print_evaluation

    evaluation = scoring.evaluate(load_model(model), data, reading, weight=weight)
    notify(evaluation.notices)
    if output_format == "json":
        print_json(asdict(evaluation.scores))
    else:
        print_evaluation(evaluation.scores, output_format)
