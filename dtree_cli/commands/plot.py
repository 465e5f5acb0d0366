"""`dtree plot`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from dtree_cli.commands.config import Config
from dtree_cli.commands.gain_table import NodeOptions, Unit
from dtree_cli.commands.groups import expand_groups
from dtree_cli.commands.help import Command, CommandGroup
from dtree_cli.commands.learning import MODEL_SUFFIX
from dtree_cli.commands.options import Columns, Data, ModelPath, Reading, option
from dtree_cli.errors import UsageError, require_extra
from dtree_cli.files import refuse_overwriting
from dtree_cli.table.options import ReadOptions
from dtree_cli.text import printable

if TYPE_CHECKING:
    from dtree_cli.render.plots.canvas import Drawing

_PICTURE = "The picture"

Picture = Annotated[
    Path | None,
    typer.Option("-o", "--output", metavar="FILE", help="A .png, .svg or .pdf. Default: a PNG named after the input."),
]

plot = typer.Typer(
    cls=CommandGroup,
    help="Draw a tree, its regions, its pruning curve, the gains or the entropy curve.",
    no_args_is_help=True,
    add_completion=False,
)


@plot.command(cls=Command)
def tree(
    model: ModelPath,
    node: Annotated[int, option(_PICTURE, "N", "Start at this node. dtree explain shows the numbers.")] = 0,
    depth: Annotated[int | None, option(_PICTURE, "N", "Draw this many levels.")] = None,
    output: Picture = None,
) -> None:
    """Draw a tree, with each node's class shares.

    dtree plot tree penguins.dtree.json -o penguins.svg
    """
    path = _destination(output, "tree", model)
    from dtree_cli.api.plotting import tree_outline
    from dtree_cli.model.file import load_model
    from dtree_cli.render.plots.tree import draw_tree

    loaded = load_model(model)
    outline = tree_outline(loaded, node, depth)
    _save(lambda figure: draw_tree(figure, loaded, outline), path)


@plot.command(cls=Command)
@expand_groups
def regions(
    model: ModelPath,
    data: Data,
    reading: Reading,
    x: Annotated[str | None, option(_PICTURE, "COL", "Across. Default: the most important feature.", "-x")] = None,
    y: Annotated[str | None, option(_PICTURE, "COL", "Upwards. Default: the next most important.", "-y")] = None,
    assignments: Annotated[
        list[str] | None, option(_PICTURE, "COL=VALUE", "Hold another feature at this value. Repeatable.", "--set")
    ] = None,
    output: Picture = None,
    config: Config = None,
) -> None:
    """Draw the regions into which a tree cuts two features, with the rows of DATA.

    The picture says which other features it averages over, and which it holds at one value.

    dtree plot regions iris.dtree.json iris.csv -x petal_length -y petal_width
    """
    path = _destination(output, "regions", model, data, config)
    from dtree_cli.api.explaining import parse_assignments
    from dtree_cli.api.plotting import map_regions
    from dtree_cli.model.file import load_model
    from dtree_cli.render.console import notify
    from dtree_cli.render.plots.regions import draw_regions

    loaded = load_model(model)
    held = parse_assignments(loaded.schema, assignments or ())
    found, notices = map_regions(loaded, data, x=x, y=y, held=held, reading=reading)
    notify(notices)
    _save(lambda figure: draw_regions(figure, loaded, found), path)


@plot.command(cls=Command)
@expand_groups
def pruning(
    model: ModelPath,
    reading: Reading,
    data: Annotated[
        str | None, typer.Argument(metavar="DATA", help="The training rows, to cross-validate the subtrees.")
    ] = None,
    validation: Annotated[str | None, option(_PICTURE, "FILE", "Other rows to score the subtrees on.")] = None,
    output: Picture = None,
    config: Config = None,
) -> None:
    """Draw the training and held-out scores against the number of leaves.

    Without rows, this is the curve by which training chose the tree's size.

    dtree plot pruning diabetes.dtree.json
    """
    if reading != ReadOptions() and data is None and validation is None:
        raise UsageError("The reading options apply to DATA and --validation. Give one of those, or drop them.")
    if data is not None and validation is not None:
        raise UsageError("DATA and --validation each give the held-out score. Keep one.")
    path = _destination(output, "pruning", model, data, validation, config)
    from dtree_cli.api.plotting import pruning_curve
    from dtree_cli.api.pruning import PruneRequest, metric_of
    from dtree_cli.model.file import load_model
    from dtree_cli.render.console import notify
    from dtree_cli.render.plots.charts import draw_pruning
    from dtree_cli.render.progress import progress_bar

    loaded = load_model(model)
    with progress_bar("Scoring") as progress:
        steps = pruning_curve(loaded, PruneRequest(data=data, validation=validation, reading=reading), progress)
    if all(step.score is None for step in steps):
        notify(["This model has no held-out curve. Give its training rows as DATA to add one."])
    _save(lambda figure: draw_pruning(figure, loaded, steps, metric_of(loaded)), path)


@plot.command(cls=Command)
@expand_groups
def gains(
    data: Data, roles: Columns, node: NodeOptions, reading: Reading, output: Picture = None, config: Config = None
) -> None:
    """Draw the gain table of one node as bars.

    dtree plot gains playtennis.csv --where Outlook=Sunny
    """
    path = _destination(output, "gains", data, config)
    from dataclasses import replace

    from dtree_cli.api.gains import compute_gains
    from dtree_cli.render.console import notify
    from dtree_cli.render.plots.charts import draw_gains

    found = compute_gains(data, replace(node, roles=roles, reading=reading))
    notify(found.notices)
    _save(lambda figure: draw_gains(figure, found.table), path)


@plot.command(cls=Command)
def entropy(unit: Unit = None, output: Picture = None) -> None:
    """Draw the entropy, Gini index and error rate of a node with two classes.

    dtree plot entropy -o entropy.pdf
    """
    path = _destination(output, "entropy", "-")
    from dtree_cli.api.plotting import impurity_curves
    from dtree_cli.render.plots.charts import draw_impurities

    curves = impurity_curves(unit or "bits")
    _save(lambda figure: draw_impurities(figure, *curves, unit or "bits"), path)


def _destination(chosen: Path | None, kind: str, source: str | Path, *others: str | Path | None) -> Path:
    """Settle where the picture goes before any long work."""
    stem = Path(str(source).removesuffix(".gz").replace(MODEL_SUFFIX, ".json")).stem
    path = chosen or Path(f"{'dtree' if source == '-' else stem}.{kind}.png")
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise UsageError(f"Cannot tell the kind of picture from the name {path}. End it in .png, .svg or .pdf.")
    refuse_overwriting(path, source, *others)
    require_extra("matplotlib", "plot", "dtree plot")
    return path


def _save(draw: "Drawing", path: Path) -> None:
    from dtree_cli.render.console import notify
    from dtree_cli.render.plots.canvas import save_picture

    notify(save_picture(draw, path))
    print(f"Saved {printable(str(path))}")
