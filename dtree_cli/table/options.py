"""What a user can say about a table. None, or an empty tuple, leaves the choice to the reader."""

from dataclasses import dataclass

from dtree_cli.choices import Task


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """How the text of a file is laid out."""

    delimiter: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    na: tuple[str, ...] = ()
    header: bool | None = None
    skip_rows: int | None = None
    date_format: str | None = None


@dataclass(frozen=True, kw_only=True)
class Roles:
    """What the columns of a training table are for."""

    target: str | None = None
    task: Task | None = None
    features: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()
    weight: str | None = None
    group: str | None = None
    order: str | None = None
