"""Option groups that several commands share, which typer has no way to say."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Group:
    """In `Annotated[T, Group(build)]`: the parameters of `build` become options, and the command gets its result."""

    build: Callable[..., Any]


def expand_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Give `command` the flat signature that typer reads."""
    parameters: list[inspect.Parameter] = []
    groups: dict[str, tuple[Group, list[str]]] = {}
    for parameter in inspect.signature(command).parameters.values():
        marks = [mark for mark in getattr(parameter.annotation, "__metadata__", ()) if isinstance(mark, Group)]
        if marks:
            members = inspect.signature(marks[0].build).parameters
            groups[parameter.name] = (marks[0], list(members))
            parameters += members.values()
        else:
            parameters.append(parameter)

    @functools.wraps(command)
    def run(**values: Any) -> None:
        built = {
            name: group.build(**{member: values.pop(member) for member in members})
            for name, (group, members) in groups.items()
        }
        command(**values, **built)

    flat = [parameter.replace(kind=inspect.Parameter.KEYWORD_ONLY) for parameter in parameters]
    run.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return run
