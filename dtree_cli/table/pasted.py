"""What to do about a pasted table whose separators are not read."""

import re

from dtree_cli.table.delimited import DelimitedTable
from dtree_cli.table.table import Table


def separator_advice(lines: list[str]) -> str | None:
    """A remedy for lines that were each read as one cell, if they seem to hold several. The first is the header."""
    if "，" in lines[0]:
        return "Its cells are separated by full-width commas. Replace them with plain ones: sed 's/，/,/g'"
    if " " not in lines[0]:
        return None
    if len(lines) > 1 and not any("  " in f" {line.rstrip()}" for line in lines):
        return "If spaces separate its cells, pass --delimiter space."
    widths = {len(re.split(" {2,}", line.strip())) for line in lines}
    return alignment_advice(cells_hold_spaces=len(widths) == 1 and min(widths) > 1)


def alignment_advice(cells_hold_spaces: bool = False) -> str:
    gap = " {2,}" if cells_hold_spaces else " +"
    return f"Spaces cannot show an empty cell, so write ? in any, and put in commas: sed -E 's/^ +| +$//g; s/{gap}/,/g'"


def one_column_advice(table: Table) -> str | None:
    if not isinstance(table, DelimitedTable) or len(table.names) > 1:
        return None
    return separator_advice([*table.names, *(table.records.raw(row).decode() for row in range(min(len(table), 1000)))])
