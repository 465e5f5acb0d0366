"""What a user can say about a table. None, or an empty tuple, leaves the choice to the reader."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime

from dtree_cli.choices import Task
from dtree_cli.errors import UsageError

_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";", "pipe": "|"}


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

    def __post_init__(self) -> None:
        separator = self.separator
        if separator is not None and (len(separator.encode(errors="replace")) != 1 or separator in '"\r\n\0?'):
            raise UsageError(f"--delimiter takes one ASCII character, 'tab' or 'space', not '{self.delimiter}'.")
        if self.decimal not in (None, ".", ","):
            raise UsageError(f"--decimal takes . or , and not '{self.decimal}'.")
        if self.skip_rows is not None and self.skip_rows < 0:
            raise UsageError("--skip-rows takes a number of lines, from 0 up.")
        if self.encoding is not None and not _is_encoding(self.encoding):
            raise UsageError(f"There is no encoding '{self.encoding}'. Usual ones are gbk, cp1252 and utf-16.")
        if self.date_format is not None and not _is_date_format(self.date_format):
            raise UsageError(f"--date-format takes a pattern such as %d/%m/%Y, not '{self.date_format}'.")

    @property
    def separator(self) -> str | None:
        """The character that `delimiter` is or names."""
        return None if self.delimiter is None else _SEPARATOR_NAMES.get(self.delimiter.lower(), self.delimiter)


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


def _is_encoding(name: str) -> bool:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        return False
    return True


def _is_date_format(pattern: str) -> bool:
    try:
        datetime.strptime(datetime(2001, 2, 3, tzinfo=UTC).strftime(pattern), pattern)
    except (ValueError, re.error):
        return False
    return "%" in pattern
