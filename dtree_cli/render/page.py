"""Headings, sentences, formulas and tables, written either for the terminal or as Markdown."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rich.cells import cell_len
from rich.text import Text

from dtree_cli.render.console import console
from dtree_cli.render.grid import Grid, markdown_text, print_grid
from dtree_cli.render.layout import Column, Line, print_lines, print_wrapped
from dtree_cli.text import printable

_FORMULA_WIDTH = 78
_SIGNS = {"best": "*", "taken": "*", "tie": "=", "id": " ", "": " "}
_STYLES = {"best": "bold green", "taken": "bold green", "id": "dim"}


@dataclass(frozen=True)
class Row:
    label: str
    cells: Sequence[str]
    mark: str = ""  # a key of _SIGNS


class Page:
    """Takes users' text as it is, and escapes it. Blocks are set apart by an empty line."""

    def __init__(self, markdown: bool) -> None:
        self.markdown, self._out, self._started = markdown, console(), False

    def heading(self, text: str) -> None:
        self._begin()
        if self.markdown:
            print(f"### {markdown_text(text)}")
        else:
            print_wrapped(self._out, Text(printable(text), "bold"))
            self._started = False

    def say(self, *sentences: str, style: str = "") -> None:
        """One paragraph, which in the terminal has a line for each sentence."""
        if sentences:
            self._begin()
        for sentence in sentences:
            if self.markdown:
                print(_markdown_line(sentence))
            else:
                print_wrapped(self._out, Text(printable(sentence), style))

    def items(self, texts: Sequence[str], depths: Sequence[int] = ()) -> None:
        """A list, nested by `depths`."""
        self._begin()
        starts = ["  " * depth + "- " for depth in depths or [0] * len(texts)]
        pairs = list(zip(starts, texts, strict=True))
        if self.markdown:
            print("\n".join(start + _markdown_line(text) for start, text in pairs))
        else:
            lines = [Line(Text(printable(text)), None, start, " " * len(start)) for start, text in pairs]
            print_lines(self._out, lines, [])

    def formulas(self, lines: Sequence[str]) -> None:
        """A long line goes on below, from one of its signs."""
        self._begin()
        indent = "    " if self.markdown else "  "
        width = _FORMULA_WIDTH if self.markdown else self._out.width
        for line in lines:
            first, *terms = re.split(r"(?= [=+−] )", printable(line))
            parts = [indent + first]
            for term in terms:
                if cell_len(parts[-1] + term) > width:
                    parts.append(indent + "   ")
                parts[-1] += term
            for part in parts:
                if self.markdown:
                    print(part)
                else:
                    self._out.print(part, overflow="fold")

    def table(self, corner: str, header: Sequence[str], rows: Sequence[Row]) -> None:
        self._begin()
        if self.markdown:
            marks = any(row.mark for row in rows)
            cells = [[row.label, *row.cells, *[row.mark] * marks] for row in rows]
            grid = Grid([corner, *header, *["Note"] * marks], cells, frozenset(range(1, len(header) + 1)))
            print_grid(grid, "markdown")
            return
        styles = [_STYLES.get(row.mark, "") for row in rows]
        columns = [
            Column(printable(name), [Text(row.cells[at], style) for row, style in zip(rows, styles, strict=True)])
            for at, name in enumerate(header)
        ]
        labels = [Text(printable(row.label) + " (id)" * (row.mark == "id"), _STYLES.get(row.mark, "")) for row in rows]
        lines = [Line(labels[at], at, f"{_SIGNS[row.mark]} ") for at, row in enumerate(rows)]
        print_lines(self._out, lines, columns)

    def _begin(self) -> None:
        if self._started:
            print()
        self._started = True


def _markdown_line(text: str) -> str:
    """A line that started with a user's # or - would become a heading or a list."""
    return re.sub(r"^(\d+(?=[.)] )|(?=[#>+=-]))", r"\g<0>\\", markdown_text(text))
