"""The errors that users are meant to read. Each message names the cause and the remedy."""

import difflib
import importlib.util
from collections.abc import Iterable

from dtree_cli.text import and_more


class DtreeError(ValueError):
    """A problem that the user can fix."""

    exit_status = 1


class DataError(DtreeError):
    """A table, model or other file cannot be used."""


class UsageError(DtreeError):
    """The options are wrong, or do not apply."""

    exit_status = 2


def suggest(name: str, choices: Iterable[str], most: int = 12) -> str:
    """Return a sentence that offers the closest of `choices`, or else lists them."""
    by_folded = {choice.casefold(): choice for choice in choices}
    if close := difflib.get_close_matches(name.casefold(), by_folded, n=1):
        return f"Did you mean '{by_folded[close[0]]}'?"
    listed = list(by_folded.values())
    return f"Choose from: {', '.join(listed[:most])}{and_more(len(listed) - most)}."


def require_extra(module: str, extra: str, purpose: str) -> None:
    """Stop with the install line if an optional dependency is absent."""
    if importlib.util.find_spec(module) is None:
        raise DtreeError(f'{purpose} needs {module}. In the dtree folder, run: pip install ".[{extra}]"')
