"""`--config FILE`: options kept in a YAML file.

Values reach the command as text, just as flags do, so they are checked alike and `no` or `007` stay what they are.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from dtree_cli.commands.app import COMMANDS, build_app
from dtree_cli.errors import UsageError, suggest
from dtree_cli.limits import MAX_CONFIG_BYTES

if TYPE_CHECKING:
    from yaml import MappingNode, ScalarNode, SequenceNode

    Node = MappingNode | ScalarNode | SequenceNode

_TAGS = {
    f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "bool", "null", "timestamp", "seq", "map", "value")
}
_SWITCH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def _apply(context: typer.Context, path: Path | None) -> Path | None:
    """Make the file's values the command's defaults, so that flags win."""
    if path is None or context.resilient_parsing:
        return path
    command, own = context.command.name, _options(context.command)
    defaults: dict[str, Any] = {}
    section: list[tuple[str, Node, str]] = []
    for key, node, where in _entries(_parse(path), path):
        if key in COMMANDS and node.id == "mapping":
            section += _entries(node, path) if key == command else ()
        elif key in own:
            if key != "output" or command == "train":  # otherwise every command would write over the model
                defaults |= _default(own[key], key, node, where)
        elif key not in (known := _all_options()):
            raise UsageError(f"{where}: there is no option '{key}'. {suggest(key, [*own, *known])}")
    for key, node, where in section:
        if key not in own:
            raise UsageError(f"{where}: {command} has no option '{key}'. {suggest(key, own)}")
        defaults |= _default(own[key], key, node, where)
    context.default_map = defaults
    return path


def _options(command: Any) -> dict[str, Any]:
    """A command's options by their long names."""
    return {
        flag.removeprefix("--"): parameter
        for parameter in command.params
        for flag in (*parameter.opts, *parameter.secondary_opts)
        if flag.startswith("--") and flag != "--config"
    }


def _all_options() -> list[str]:
    commands: Any = typer.main.get_command(build_app())
    return [key for command in commands.commands.values() for key in _options(command)]


def _parse(path: Path) -> Any:
    """The file's top node, or None if it has only comments."""
    import yaml

    try:
        with path.open("rb") as file:
            text = file.read(MAX_CONFIG_BYTES + 1)
        if len(text) > MAX_CONFIG_BYTES:
            raise UsageError(f"{path} is larger than the {MAX_CONFIG_BYTES / 2**20:g} MB that --config takes.")
        return yaml.compose(text, yaml.SafeLoader)  # builds no objects at all
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Check the path after --config.") from None
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise UsageError(f"{path}{line}: {error.problem}. Quote values that start with a sign, such as '%d'.") from None
    except (yaml.YAMLError, RecursionError):
        raise UsageError(f"{path} is not YAML in UTF-8. Write one 'option: value' on each line.") from None


def _entries(mapping: "Node | None", path: Path) -> Iterator[tuple[str, "Node", str]]:
    """Each key, with its value and its place for messages."""
    if mapping is None:
        return
    if mapping.id != "mapping" or mapping.tag not in _TAGS:
        raise UsageError(f"{path} must hold one 'option: value' on each line.")
    seen = set()
    for name, node in mapping.value:
        where = f"{path}, line {name.start_mark.line + 1}"
        key = _text(name, where).removeprefix("--").replace("_", "-")
        if key in seen:
            raise UsageError(f"{where}: '{key}' is set twice. Keep one, or give a list such as [a, b].")
        seen.add(key)
        yield key, node, where


def _text(node: "Node", where: str) -> str:
    if node.id != "scalar" or node.tag not in _TAGS:
        raise UsageError(f"{where}: expected a plain word or number.")
    return str(node.value)


def _default(option: Any, key: str, node: "Node", where: str) -> dict[str, Any]:
    """An option's entry in the map of defaults."""
    if node.tag.endswith(":null") and not (key == "na" and node.value):
        return {}
    if option.multiple:
        if node.id == "mapping" and node.tag in _TAGS:
            return {option.name: [f"{_text(name, where)}={_text(item, where)}" for name, item in node.value]}
        items = node.value if node.id == "sequence" and node.tag in _TAGS else [node]
        return {option.name: [_text(item, where) for item in items]}
    text = _text(node, where)
    if not option.is_flag:
        return {option.name: text}
    if text.lower() not in _SWITCH:
        raise UsageError(f"{where}: '{key}' is true or false, not '{text}'.")
    return {option.name: _SWITCH[text.lower()] != (f"--{key}" in option.secondary_opts)}


Config = Annotated[
    Path | None,
    typer.Option(
        "--config",
        metavar="FILE",
        callback=_apply,
        is_eager=True,
        help="Take options from a YAML file. Flags win over it.",
        show_default=False,
    ),
]
