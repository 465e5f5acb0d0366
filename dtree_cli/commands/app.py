"""The `dtree` program: its commands, and the one place where errors become messages."""

import gc
import importlib
import os
import sys
from collections.abc import Iterable
from typing import Annotated

import typer

from dtree_cli.commands.groups import expand_groups
from dtree_cli.commands.help import Command, CommandGroup
from dtree_cli.errors import DtreeError
from dtree_cli.text import printable

# Each is the function, or the group of commands, of the same name in the module of the same name.
COMMANDS = (
    "train",
    "predict",
    "evaluate",
    "prune",
    "explain",
    "gain-table",
    "columns",
    "export",
    "plot",
    "report",
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from dtree_cli import __version__
        from dtree_cli.kernels import compiled

        print(f"dtree {__version__} ({'compiled' if compiled() else 'interpreted'} kernels)")
        raise typer.Exit


def _overview(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Train, prune, explain and apply decision trees on CSV files.

    Start with: dtree train data.csv
    """


def build_app(names: Iterable[str] = COMMANDS) -> typer.Typer:
    app = typer.Typer(
        name="dtree",
        cls=CommandGroup,
        callback=_overview,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name in names:
        identifier = name.replace("-", "_")
        command = getattr(importlib.import_module(f"dtree_cli.commands.{identifier}"), identifier)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name)
        else:
            app.command(name, cls=Command)(expand_groups(command))
    return app


def run(arguments: list[str]) -> int:
    """Run one command line and return its exit status."""
    # Building every command's options would cost more than a small job does.
    named = [name for name in arguments[:1] if name in COMMANDS]
    try:
        build_app(named or COMMANDS)(arguments, prog_name="dtree")
    except SystemExit as stop:
        # typer and rich both exit with 1 when the reader of a pipe leaves, though that is no failure.
        return 0 if isinstance(stop.__context__, BrokenPipeError) else int(stop.code or 0)
    except DtreeError as error:
        print(f"Error: {printable(str(error))}", file=sys.stderr)
        return error.exit_status
    except MemoryError:
        print(
            "Error: Out of memory. Use fewer rows or columns, or limit the tree with --max-depth.",
            file=sys.stderr,
        )
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def _tune_the_process() -> None:
    # Our matrices are tiny, and idle BLAS threads would spin on the cores that the grower needs.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(200_000)  # imports make many objects and no garbage
    # Having once freed a block this large, glibc keeps smaller ones for reuse. Fresh pages are slow to touch.
    bytes(31 * 2**20)


def main() -> None:
    _tune_the_process()
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    status = 0
    try:
        status = run(sys.argv[1:])
        sys.stdout.flush()
    except OSError as error:
        if not isinstance(error, BrokenPipeError):
            failed = f"use {error.filename}" if error.filename else "write the result"
            print(f"Error: Cannot {printable(failed)}: {error.strerror}.", file=sys.stderr)
            status = 1
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python would try again as it exits
    gc.freeze()  # a last search for garbage would take a tenth of a small job's time
    sys.exit(status)
