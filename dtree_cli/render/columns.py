"""The report of `dtree columns`."""

from dataclasses import asdict

from rich.cells import cell_len

from dtree_cli.api.tables import ColumnSummary, TableSummary
from dtree_cli.render.console import console, print_json
from dtree_cli.render.grid import Grid, print_grid
from dtree_cli.table.infer import shortened
from dtree_cli.text import counted, printable

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", " ": "spaces"}
_STYLES = {"target": "bold", "ignored": "dim"}
_FIXED_WIDTH = 43  # of all but the names and the examples


def print_columns(summary: TableSummary, output_format: str) -> None:
    if output_format == "json":
        print_json({key: value for key, value in asdict(summary).items() if key != "notices"})
    elif output_format == "text":
        _print_text(summary)
    else:
        header = ["name", "type", "role", "missing", "distinct", "examples", "why"]
        rows = [
            [each.name, each.type, each.role, str(each.missing), str(each.distinct), ", ".join(each.examples), each.why]
            for each in summary.columns
        ]
        print_grid(Grid(header, rows, frozenset([3, 4])), output_format)


def _print_text(summary: TableSummary) -> None:
    columns = summary.columns
    facts = [counted(summary.rows, "row"), counted(len(columns), "column")]
    if summary.delimiter and len(columns) > 1:
        facts.append(f"separated by {_SEPARATORS.get(summary.delimiter, summary.delimiter)}")
    print(printable(", ".join(facts + ["no header"] * (not summary.header))), end="\n\n")
    longest = max((cell_len(each.name) for each in columns), default=0)
    room = max(console().width - _FIXED_WIDTH - max(longest, 6), len("Examples"))
    rows = [
        [each.name, each.type, each.role, f"{each.missing:,}", f"{each.distinct:,}", _examples(each, room)]
        for each in columns
    ]
    styles = {row: _STYLES[each.role] for row, each in enumerate(columns) if each.role in _STYLES}
    print_grid(Grid(["Column", "Type", "Role", "Missing", "Distinct", "Examples"], rows, frozenset([3, 4]), styles))
    explained = sorted((each for each in columns if each.why), key=lambda each: each.role != "target")
    if explained:
        print()
    for each in explained:
        print(printable(f"{each.name} is {'the target' if each.role == 'target' else 'ignored'}: {each.why}."))


def _examples(column: ColumnSummary, room: int) -> str:
    """As many whole examples as fit."""
    shown = list(column.examples)
    while len(shown) > 1 and cell_len(", ".join(shown)) > room - 2:
        shown.pop()
    return shortened(", ".join(shown) + " …" * (len(shown) < column.distinct), room)
