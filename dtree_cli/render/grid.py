"""A table of results, as aligned text, Markdown or CSV."""

import csv
import re
import sys
from dataclasses import dataclass, field

from dtree_cli.render.console import console
from dtree_cli.text import printable


@dataclass(frozen=True)
class Grid:
    header: list[str]
    rows: list[list[str]]
    numeric: frozenset[int] = frozenset()  # the columns that are aligned to the right
    styles: dict[int, str] = field(default_factory=dict)  # a rich style by row


def print_grid(grid: Grid, output_format: str = "text") -> None:
    if output_format == "csv":
        lines = [[printable(cell) for cell in row] for row in (grid.header, *grid.rows)]
        csv.writer(sys.stdout, lineterminator="\n").writerows(lines)
    elif output_format == "markdown":
        rule = ["---:" if column in grid.numeric else "---" for column in range(len(grid.header))]
        header, *rows = ([markdown_text(cell) for cell in row] for row in (grid.header, *grid.rows))
        print("\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows)))
    else:
        _print_aligned(grid)


def markdown_text(text: str) -> str:
    """Escape what Markdown, or the HTML and formulas within it, would act on."""
    return re.sub(r"[\\`*_\[\]|$~&]|<(?=[A-Za-z/!?])", r"\\\g<0>", printable(text))


def _print_aligned(grid: Grid) -> None:
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for column, name in enumerate(grid.header):
        table.add_column(printable(name), justify="right" if column in grid.numeric else "left", overflow="fold")
    for number, row in enumerate(grid.rows):
        table.add_row(*map(printable, row), style=grid.styles.get(number))
    console().print(table)
