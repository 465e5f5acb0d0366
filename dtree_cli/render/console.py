"""The terminal. Results go to standard output and notices to standard error."""

import json
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from dtree_cli.text import inert_json, printable

if TYPE_CHECKING:
    from rich.console import Console


def console(stderr: bool = False) -> "Console":
    """A console that reads no markup or emoji codes, so that users' text stays text once it is `printable`."""
    from rich.console import Console

    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def notify(notices: Iterable[str]) -> None:
    """In a log or a pipe each notice stays one line."""
    for notice in notices:
        if sys.stderr.isatty():
            console(stderr=True).print(f"Note: {printable(notice)}", overflow="fold")
        else:
            print(f"Note: {printable(notice)}", file=sys.stderr)


def print_json(result: Any) -> None:
    print(inert_json(json.dumps(result, ensure_ascii=False, allow_nan=False, indent=2)))
