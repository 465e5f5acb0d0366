"""Turn JSON values into the dataclasses that they were written from, checking every type."""

import dataclasses
import functools
import math
import types
import typing
from typing import Any, Literal, TypeVar

Record = TypeVar("Record")

_hints: typing.Callable[..., dict[str, Any]] = functools.cache(typing.get_type_hints)


class Damaged(Exception):
    """A model file breaks the format. The message says how."""


def require(holds: object, complaint: str) -> None:
    if not holds:
        raise Damaged(complaint)


def to_json(record: Any) -> dict[str, Any]:
    """A dataclass's fields, without those that have their default."""
    return {
        field.name: value
        for field in dataclasses.fields(record)
        if (value := getattr(record, field.name)) != field.default
    }


def from_json(kind: type[Record], value: Any, where: str) -> Record:
    require(isinstance(value, dict), f"{where} is not an object")
    hints = _hints(kind)
    require(value.keys() <= hints.keys(), f"{where} has an unknown key")
    try:
        return kind(**{key: checked(hints[key], item, f"{where}.{key}") for key, item in value.items()})
    except TypeError:
        raise Damaged(f"{where} lacks a key") from None


def checked(hint: Any, value: Any, where: str) -> Any:
    """Return `value` as the type `hint`."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin in (types.UnionType, typing.Union):
        return None if value is None else checked(arguments[0], value, where)
    if origin is Literal:
        require(value in arguments, f"{where} is not one of {', '.join(arguments)}")
        return value
    if origin is tuple:
        require(isinstance(value, list), f"{where} is not a list")
        if arguments[0] is str and set(map(type, value)) <= {str}:  # categories can be very many
            return tuple(value)
        return tuple(checked(arguments[0], item, where) for item in value)
    if isinstance(hint, type) and dataclasses.is_dataclass(hint):
        return from_json(hint, value, where)
    if hint is float:
        require(type(value) in (int, float) and math.isfinite(value), f"{where} is not a finite number")
        return float(value)
    require(type(value) is hint, f"{where} is not of type {hint.__name__}")
    return value
