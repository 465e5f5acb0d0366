"""Lines of a label and some figures, fitted to the terminal. A long label goes on below; nothing is cut off."""

import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field

from rich.console import Console
from rich.text import Text

from dtree_cli.text import printable

GAP = 2  # between columns
_LEAST_LABEL = 20  # the room that a label keeps, however far in it starts


@dataclass(frozen=True)
class Column:
    header: Text | str
    cells: Sequence[Text | str]
    right: bool = True

    @property
    def width(self) -> int:
        return max(_text(cell).cell_len for cell in (self.header, *self.cells))


@dataclass(frozen=True)
class Line:
    label: Text
    position: int | None  # of its cells in the columns, if it has any
    start: str = "  "
    later: str = "    "  # in place of `start` on the lines that continue the label
    tail: Text = field(default_factory=Text)  # ends the label, and is broken only if it is longer than a line

    @property
    def width(self) -> int:
        return len(self.start) + self.label.cell_len + self.tail.cell_len


def print_table(out: Console, labels: Sequence[Text | str], columns: Sequence[Column]) -> None:
    print_lines(out, [Line(_text(label), position) for position, label in enumerate(labels)], columns)


def print_lines(out: Console, lines: Sequence[Line], columns: Sequence[Column]) -> None:
    widths = [column.width for column in columns]
    room = min(out.width - sum(widths) - GAP * len(widths), max(line.width for line in lines))
    room = max(room, *(min(line.width, len(line.start) + _LEAST_LABEL) for line in lines))

    def row(start: str, label: Text, cells: Sequence[Text | str] = ()) -> Text:
        text = Text.assemble((start, "dim"), label, " " * (room - len(start) - label.cell_len))
        for column, width, cell in zip(columns, widths, cells, strict=False):
            padding = " " * (width - _text(cell).cell_len)
            text.append(Text.assemble(" " * GAP, *((padding, cell) if column.right else (cell, padding))))
        text.rstrip()
        return text

    headers = [Text(column.header, "dim") if isinstance(column.header, str) else column.header for column in columns]
    rows = [row("", Text(), headers)] if any(headers) else []
    for line in lines:
        first, *later = [line.label + line.tail] if line.width <= room else _broken(out, line, room)
        rows.append(row(line.start, first, [] if line.position is None else [c.cells[line.position] for c in columns]))
        rows += [row(line.later, part) for part in later]
    for start in range(0, len(rows), 100):  # rich slows down on one text of very many styles
        out.print(Text("\n").join(rows[start : start + 100]), soft_wrap=True)


def print_wrapped(out: Console, text: Text | str, indent: int = 0) -> None:
    for part in _wrap(out, _text(text), out.width - indent):
        out.print(Text(" " * indent) + part, soft_wrap=True)


def print_heading(out: Console, title: str, remark: str = "") -> None:
    out.print()
    print_wrapped(out, Text.assemble((title, "bold"), (f" ({remark})" if remark else "", "dim")))


def print_command(out: Console, *arguments: str, indent: int = 2) -> None:
    """One unbroken line, so that it can be copied."""
    quoted = (word if word.replace(".", "").isalnum() else shlex.quote(word) for word in arguments)
    out.print(" " * indent + printable(" ".join(["dtree", *quoted])), style="dim", soft_wrap=True)


def bar(share: float, style: str, width: int = 20) -> Text:
    """In eighths of a character."""
    whole, eighths = divmod(round(share * width * 8), 8)
    return Text("█" * whole + " ▏▎▍▌▋▊▉"[eighths].strip(), style)


def _text(text: Text | str) -> Text:
    return Text(text) if isinstance(text, str) else text


def _broken(out: Console, line: Line, room: int) -> list[Text]:
    fits = len(line.start) + line.label.cell_len <= room
    parts = [line.label] if fits else _wrap(out, line.label, room - len(line.later))
    if not fits and len(line.later) + parts[-1].cell_len + line.tail.cell_len <= room:
        return [*parts[:-1], parts[-1] + line.tail]
    return parts + (_wrap(out, line.tail[1:], room - len(line.later)) if line.tail else [])


def _wrap(out: Console, text: Text, room: int) -> list[Text]:
    parts = list(text.wrap(out, max(room, 8), overflow="fold"))
    for part in parts:
        part.rstrip()
    return parts
