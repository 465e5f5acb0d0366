"""`--config FILE`: options kept in a YAML file.

Values reach the command as text, just as flags do, so they are checked alike and `no` or `007` stay what they are.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from dtree_cli.commands.app import COMMANDS, build_app
from dtree_cli.commands.help import plain_message
from dtree_cli.errors import UsageError, suggest
from dtree_cli.limits import MAX_CONFIG_BYTES
from dtree_cli.table.options import ReadOptions

if TYPE_CHECKING:
    from yaml import MappingNode, ScalarNode, SequenceNode

    Node = MappingNode | ScalarNode | SequenceNode

_TAGS = {
    f"tag:yaml.org,2002:{name}" for name in ("str", "int", "float", "bool", "null", "timestamp", "seq", "map", "value")
}
_SWITCH = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_READING = {field.name for field in fields(ReadOptions)}
_TABLE_IS_OPTIONAL = ("prune", "explain", "report", "pruning")
_FORMATS = ("text", "json", "csv", "markdown", "jsonl")
# Other commands take every format but jsonl.
_ALWAYS_SUITS = {"train": ("text", "json"), "explain": ("text", "json"), "predict": ("jsonl",)}


def _apply(context: typer.Context, path: Path | None) -> Path | None:
    """Make the file's values the command's defaults, so that flags win."""
    if path is None or context.resilient_parsing:
        return path
    command, own = context.find_root().invoked_subcommand or "", _options(context.command)
    defaults: dict[str, Any] = {}
    places: dict[str, tuple[str, str]] = {}
    for key, node, where in _chosen(path, command, own):
        for name, value in _default(own[key], key, node, where).items():
            try:
                own[key].process_value(context, value)
            except typer.BadParameter as error:
                raise UsageError(f"{where}: bad value for --{key}: {plain_message(error)}") from None
            defaults[name], places[name] = value, (key, where)
    if context.command.name in _TABLE_IS_OPTIONAL:
        for name in _READING & defaults.keys():
            defaults[name] = partial(_if_a_table_is_read, context, defaults[name])
    context.default_map = defaults
    context.with_resource(_naming_places(context, places))
    return path


def _chosen(path: Path, command: str, own: dict[str, Any]) -> list[tuple[str, "Node", str]]:
    """The entries that `command` takes: first those of the top level, then its section's."""
    shared: list[tuple[str, Node, str]] = []
    section: list[tuple[str, Node, str]] = []
    for key, node, where in _entries(_parse(path), path):
        if key in COMMANDS and node.id == "mapping":
            if key == command:
                section += _entries(node, path)
            elif not _configurable(key):
                raise UsageError(f"{where}: {key} takes no --config. Remove its section, and pass those as flags.")
        elif key in ("node", "set"):  # prune would cut the node that explain shows
            raise UsageError(f"{where}: '{key}' differs in meaning between commands. Put it in the section of one.")
        elif key in own:
            if _is_shared(key, node, command, own):
                shared.append((key, node, where))
        elif key not in (known := _configurable(*COMMANDS)):
            raise UsageError(f"{where}: there is no option '{key}'. {suggest(key, [*own, *known])}")
    for key, _, where in section:
        if key not in own and key not in _configurable(command):
            raise UsageError(f"{where}: {command} has no option '{key}'. {suggest(key, own)}")
    return shared + [entry for entry in section if entry[0] in own]


def _is_shared(key: str, node: "Node", command: str, own: dict[str, Any]) -> bool:
    """Whether a top-level key that `command` has is meant for it."""
    if key == "format" and node.id == "scalar" and node.value in _FORMATS:
        return node.value in _ALWAYS_SUITS.get(command, _FORMATS[:-1])
    if key == "output":  # otherwise every command would write over the model
        return command == "train"
    # What train was told is in the model. To a command that reads one, the same key would ask for something else.
    reads_a_model = "target" not in own
    return (
        not reads_a_model
        or own[key].name in _READING
        or key in ("format", "threads")
        or key not in _configurable("train")
    )


def _if_a_table_is_read(context: typer.Context, value: Any) -> Any:
    """Defaults are asked for after the command line is parsed, so by then it is known."""
    sources = (context.params, context.default_map or {})
    return (
        value if any(isinstance(each.get(name), str) for each in sources for name in ("data", "validation")) else None
    )


@contextmanager
def _naming_places(context: typer.Context, places: dict[str, tuple[str, str]]) -> Iterator[None]:
    """Add the file and the line to an error about an option that the user never typed."""
    try:
        yield
    except UsageError as error:
        for name, (key, where) in places.items():
            source, value = context.get_parameter_source(name), context.params.get(name)
            signs = [f"--{key}", *(f"'{item}'" for item in (value if isinstance(value, list | tuple) else [value]))]
            if source and source.name == "DEFAULT_MAP" and any(sign in str(error) for sign in signs):
                raise UsageError(f"{error} '{key}' is set in {where}.") from None
        raise


def _options(command: Any) -> dict[str, Any]:
    """A command's options by their long names."""
    return {
        flag.removeprefix("--"): parameter
        for parameter in command.params
        for flag in (*parameter.opts, *parameter.secondary_opts)
        if flag.startswith("--") and flag != "--config"
    }


@cache
def _configurable(*names: str) -> list[str]:
    """The options of those of the commands, and of their subcommands, that take --config."""
    program: Any = typer.main.get_command(build_app(names))
    commands = [each for top in program.commands.values() for each in getattr(top, "commands", {"": top}).values()]
    return [key for each in commands if any("--config" in p.opts for p in each.params) for key in _options(each)]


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
