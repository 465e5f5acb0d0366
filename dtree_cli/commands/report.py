"""`dtree report`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from dtree_cli.commands.config import Config
from dtree_cli.commands.options import ModelPath, Reading
from dtree_cli.errors import UsageError
from dtree_cli.files import atomic_write, refuse_overwriting
from dtree_cli.table.options import ReadOptions
from dtree_cli.text import printable


def report(
    model_path: ModelPath,
    reading: Reading,
    data: Annotated[
        str | None, typer.Argument(metavar="DATA", help="Rows with known answers to score the model on.")
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "-o",
            "--output",
            metavar="FILE",
            help="An .html, or - for standard output. Default: <model name>.report.html here.",
        ),
    ] = None,
    config: Config = None,
) -> None:
    """Write one HTML page about a model, which works offline and holds no data rows.

    It has the summary, a tree to explore, a form that predicts, the importances, the confusion matrix and the rules.

    \b
    dtree report penguins.dtree.json
    dtree report penguins.dtree.json test.csv -o penguins.html
    """
    if data is None and reading != ReadOptions():
        raise UsageError("A reading option needs DATA after MODEL.")
    path = output or Path(f"{model_path.name.removesuffix('.json').removesuffix('.dtree')}.report.html")
    piped = str(path) == "-"
    if not piped:
        if path.suffix.lower() not in (".html", ".htm"):
            raise UsageError(f"A report is a web page, so it cannot be {path}. End the name in .html.")
        refuse_overwriting(path, model_path, data, config)

    from dtree_cli.api.reporting import gather_report
    from dtree_cli.model.file import load_model
    from dtree_cli.render.console import notify
    from dtree_cli.render.report.page import is_report, report_html

    if output is None and path.exists() and not is_report(path):
        raise UsageError(f"{path} exists and is not a dtree report. Choose a name with -o.")
    findings = gather_report(load_model(model_path), data, reading)
    notify(findings.notices)
    page = report_html(findings).encode()
    if piped:
        sys.stdout.buffer.write(page)
        return
    with atomic_write(path) as stream:
        stream.write(page)
    print(f"Saved {printable(str(path))}")
