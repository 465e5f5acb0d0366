"""Tidy what `--help` shows in its column of types, and what a bad value is told."""

import re
from typing import Any

from typer import BadParameter
from typer.core import TyperCommand, TyperGroup, TyperOption

_WIDEST_CHOICES = 12  # more would squeeze the descriptions, or break a word


def plain_message(error: BadParameter) -> str:
    return error.message.removeprefix("Value error, ")  # pydantic's


class _TidyHelp:
    def format_help(self: Any, context: Any, formatter: Any) -> None:
        for parameter in self.get_params(context):
            if isinstance(parameter, TyperOption) and parameter.metavar is None:
                _tidy(parameter, parameter.display_type_rich(context) or "")
        super().format_help(context, formatter)  # type: ignore[misc]


class Command(_TidyHelp, TyperCommand):
    def parse_args(self, context: Any, arguments: list[str]) -> list[str]:
        try:
            return super().parse_args(context, arguments)
        except BadParameter as error:
            error.message = plain_message(error)
            raise


class CommandGroup(_TidyHelp, TyperGroup):
    pass


def _tidy(option: TyperOption, shown: str) -> None:
    """A flag takes no value, and a long list of choices moves into the description."""
    option.metavar = "" if shown == "<bool>" else shown.strip("<>")
    if "|" in shown and len(option.metavar) > _WIDEST_CHOICES:
        choices = re.sub(r", (?=\S+$)", " or ", option.metavar.replace("|", ", "))
        option.metavar, option.help = "NAME", f"{option.help} One of {choices}."
