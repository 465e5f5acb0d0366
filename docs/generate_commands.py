"""Write commands.md from the program's own help. Run: python docs/generate_commands.py"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import typer

from dtree_cli.commands.app import build_app

INTRODUCTION = """\
# Commands

<!-- Generated from the program by: python docs/generate_commands.py -->

Results go to standard output, and notices to standard error. The exit status is 0 for success, 1 for bad data and
2 for bad usage. `dtree COMMAND --help` prints what this page says about a command.

`dtree --version` says whether the kernels are `compiled` or `interpreted`. `dtree --install-completion` sets up tab
completion of commands, options and choices for the current shell, and `dtree --show-completion bash` prints its script.
"""


def reference() -> str:
    commands = dict(_commands("dtree", typer.main.get_command(build_app())))
    contents = [
        f"| [`{name}`](#{name.replace(' ', '-')}) | {_text(command.help.splitlines()[0])} |"
        for name, command in commands.items()
    ]
    parts = [INTRODUCTION.rstrip(), _table("Command", contents)]
    for name, command in commands.items():
        parts += [f"## {name}", *_description(command.help), *_parameters(name, command)]
    return "\n\n".join(parts) + "\n"


def _commands(name: str, command: Any) -> Iterator[tuple[str, Any]]:
    if not hasattr(command, "commands"):
        yield name, command
    for word, member in getattr(command, "commands", {}).items():
        yield from _commands(f"{name} {word}", member)


def _description(help_text: str) -> list[str]:
    """The prose, then the examples in one block."""
    paragraphs = [paragraph.strip("\b\n") for paragraph in help_text.split("\n\n") if paragraph != "Examples:"]
    examples = [paragraph for paragraph in paragraphs if re.match(r"(.*\| )?dtree ", paragraph)]
    prose = [_text(paragraph) for paragraph in paragraphs if paragraph not in examples]
    return [*prose, "\n".join(["```sh", *examples, "```"])] if examples else prose


def _parameters(name: str, command: Any) -> list[str]:
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    panels: dict[str, list[str]] = {"Arguments": [], "Options": []}
    for each in command.params:
        panel = "Arguments" if each in arguments else each.rich_help_panel or "Options"
        form = _argument(each) if each in arguments else _form(each)
        panels.setdefault(panel, []).append(f"| `{form}` | {_meaning(each)} |")
    usage = " ".join([name, *map(_argument, arguments), "[OPTIONS]"])
    return [f"Usage: `{usage}`", *(_table(panel, rows) for panel, rows in panels.items() if rows)]


def _argument(argument: Any) -> str:
    name: str = argument.metavar.strip("[]")
    return name if argument.required else f"[{name}]"


def _form(option: Any) -> str:
    flags = " / ".join([", ".join(option.opts), *option.secondary_opts])
    value = option.metavar or "\\|".join(option.type_descriptor.choices or ())
    return f"{flags} {value}".rstrip()


def _meaning(parameter: Any) -> str:
    required = " Required." if parameter.required and parameter.param_type_name == "option" else ""
    default = f" Default: {parameter.default}." if parameter.show_default and parameter.default else ""
    return _text(f"{parameter.help}{required}{default}")


def _table(heading: str, rows: list[str]) -> str:
    return "\n".join([f"| {heading} | |", "| --- | --- |", *rows])


def _text(words: str) -> str:
    return re.sub(r"([|<*\\])", r"\\\1", " ".join(words.split()))


if __name__ == "__main__":
    Path(__file__).with_name("commands.md").write_text(reference(), "utf-8", newline="\n")
