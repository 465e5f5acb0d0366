"""`--config FILE`: options kept in a YAML file."""

from pathlib import Path
from typing import Annotated

import typer


def _apply(context: typer.Context, path: Path | None) -> Path | None:
    if path is not None:
        import yaml

        context.default_map = {key.replace("-", "_"): value for key, value in yaml.safe_load(path.read_bytes()).items()}
    return path


Config = Annotated[
    Path | None,
    typer.Option("--config", metavar="FILE", callback=_apply, is_eager=True, help="Options in YAML. Flags win."),
]
