"""Tell the data rows of a file from the rest, however its text arrives."""

import codecs
import re
from dataclasses import dataclass, field

import numpy as np

from dtree_cli.arrays import Bools, Ints
from dtree_cli.errors import DataError
from dtree_cli.table.layout import Layout
from dtree_cli.table.numbers import is_number
from dtree_cli.table.pasted import alignment_advice
from dtree_cli.table.records import Position, Records, check_whole, scan
from dtree_cli.table.source import Bytes
from dtree_cli.table.spelling import sample_size
from dtree_cli.table.totals import Summary
from dtree_cli.text import counted

_LONGEST_FOOTER = 30  # records
_SHORTEST_HEADER = 12  # bytes; data may well spell a shorter one, as in a,b,y
_NOTE = re.compile(r"(source|notes?|注|备注|(数据)?来源)\s*[:：]|[*#©] |```|\(\d+ rows?", re.IGNORECASE)

_REMARKS = {
    "short": "Read the absent cells of {rows} as missing; the first is on line {line:,}.",
    "header": "Skipped {rows} repeating the header; the first is on line {line:,}.",
    "footer": "Skipped {rows} of totals or notes below the table, from line {line:,}.",
    "kept": "Kept {rows} named as a total, on line {line:,}: the numbers are not the sums of the rows above.",
    "empty": "Skipped {rows} in which every cell is empty; the first is on line {line:,}.",
}


@dataclass
class Body:
    """The text below a header. Feed it in pieces: where they fall changes nothing."""

    layout: Layout
    mention_empty_rows: bool = False
    whole: bool = False  # whether it is fed in one piece, so that any last row can be checked against the sums
    _first_rows: bytes = b""  # all that a stream remembers to check a total by
    _n_rows: int = 0
    _kept: bytes = b""
    _line: int = 0
    _remarks: dict[str, tuple[int, int]] = field(default_factory=dict)  # kind: how many, and the first line

    def feed(self, text: Bytes, *, final: bool) -> Records:
        """The data rows that are now certain. The first piece is the file from its start."""
        start = Position(0, self._line) if self._line else self.layout.body
        records, rest = scan(self._kept + text[:] if self._kept else text, self.layout.delimiter, start, final=final)
        check_whole(records, rest, final=final)
        empty = records.reach == 0
        if len(self.layout.names) == 1:
            empty &= records.sizes != 2  # "" is how a lone missing cell is written
        end = self._checked_footer_start(records, empty) if final else self._footer_start(records, empty)
        if not self.whole:
            self._first_rows, self._n_rows = self._with_first_rows(records[:end], empty[:end])
        if end < len(records):
            if final:
                self._remark("footer", records.lines[end:][~empty[end:]])
            rest = Position(int(records.starts[end]), int(records.lines[end]))
        self._kept, self._line = records.data[rest.offset :], rest.line
        return self._data_rows(records[:end], empty[:end])

    @property
    def notices(self) -> list[str]:
        remarks = sorted(self._remarks.items(), key=lambda item: item[1][1])
        return [_REMARKS[kind].format(rows=counted(count, "row"), line=line) for kind, (count, line) in remarks]

    def _remark(self, kind: str, lines: Ints) -> None:
        if len(lines):
            count, first = self._remarks.get(kind, (0, int(lines[0])))
            self._remarks[kind] = (count + len(lines), first)

    def _data_rows(self, records: Records, empty: Bools) -> Records:
        width = len(self.layout.names)
        if self.layout.features_only:  # dropping such a row would shift all later answers against their rows
            empty = empty & (records.n_cells != width)
        repeated = self._repeats_header(records)
        self._remark("header", records.lines[repeated])
        if self.mention_empty_rows:
            self._remark("empty", records.lines[empty & (records.n_cells == width)])
        if empty.any() or len(repeated):
            keep = ~empty
            keep[repeated] = False
            records = records[keep]
        if records.delimiter == " ":
            _refuse_aligned(records)
        if len(long := np.flatnonzero(records.reach > width)):
            raise DataError(
                f"Line {records.lines[long[0]]:,} has {records.reach[long[0]]:,} cells, but the table has "
                f"{counted(width, 'column')}. Quote any cell that holds '{records.delimiter}', "
                "or say where the table is with --delimiter or --skip-rows."
            )
        self._remark("short", records.lines[records.n_cells < self.layout.n_named])
        return records

    def _repeats_header(self, records: Records) -> Ints:
        """Files that were joined end to end bring their headers with them."""
        header = self.layout.header or b""
        if len(header) < _SHORTEST_HEADER:
            return np.zeros(0, np.int64)
        return np.union1d(records.equal_to(header), records.equal_to(codecs.BOM_UTF8 + header)).astype(np.int64)

    def _with_first_rows(self, records: Records, empty: Bools) -> tuple[bytes, int]:
        """The text and the number of the first rows, once `records` have come. One more than a sample, if there are."""
        width = len(self.layout.names)
        room = sample_size(width) + 1 - self._n_rows
        if not room:
            return self._first_rows, self._n_rows
        rows = records[np.flatnonzero(~empty & (records.reach <= width))[:room]]
        return self._first_rows + rows.joined(width), self._n_rows + len(rows)

    def _checked_footer_start(self, records: Records, empty: Bools) -> int:
        """`_footer_start` at the end of the text, where arithmetic tells a total from a firm of that name."""
        end = self._footer_start(records, empty)
        for index in (end + np.flatnonzero(~empty[end:])).tolist():
            if (row := self._summary(records.cells(index))).is_named:
                if self._adds_up(row, records[:index], empty[:index]):
                    return end
                end = self._footer_start(records, empty, index + 1)
                if self.whole and row.is_named_total:
                    self._remark("kept", records.lines[index : index + 1])
        if self.whole and end and not empty[end - 1]:
            row = self._summary(records.cells(end - 1))
            if not row.is_named and self._adds_up(row, records[: end - 1], empty[: end - 1]):
                while (end := end - 1) and empty[end - 1]:
                    pass
        return end

    def _summary(self, cells: list[str]) -> Summary:
        return Summary(cells, len(self.layout.names), self.layout.labels)

    def _adds_up(self, row: Summary, above: Records, empty: Bools) -> bool:
        if self.whole:
            return row.sums_up(above)
        text, n_rows = self._with_first_rows(above, empty)
        first = scan(text, above.delimiter, Position(), final=True)[0]
        return row.sums_up_stream(first, complete=n_rows <= sample_size(len(self.layout.names)))

    def _footer_start(self, records: Records, empty: Bools, n_data: int = 0) -> int:
        """The first of the records at the end that are totals, notes or empty, should no data follow them.

        The first `n_data` records are known to be none of those.
        """
        filled = np.flatnonzero(~empty)
        start = int(filled[-1]) + 1 if len(filled) else 0
        for place in range(len(filled) - 1, max(len(filled) - _LONGEST_FOOTER, 0) - 1, -1):
            index, gap_start = int(filled[place]), int(filled[place - 1]) + 1 if place else 0
            if index < n_data:
                break
            cells = records.cells(index)
            if self._summary(cells).is_named or self._is_note(cells, after_gap=gap_start < index):
                start = gap_start
            elif not self._may_be_note(cells):
                break
        return start

    def _may_be_note(self, cells: list[str]) -> bool:
        n_named = self.layout.n_named
        return (
            len(cells) < n_named or (n_named > 1 and not any(cells[1:])) or bool(_NOTE.match(cells[0]) and n_named == 1)
        )

    def _is_note(self, cells: list[str], after_gap: bool) -> bool:
        if not self._may_be_note(cells) or cells[0] in self.layout.labels or is_number(cells[0]):
            return False
        n_words = len(cells[0].split()) if cells[0].isascii() else len(cells[0]) // 3
        short = len(cells) < self.layout.n_named
        return (
            bool(_NOTE.match(cells[0])) or (after_gap and (short or n_words > 1)) or (len(cells) == 1 and n_words > 2)
        )


def _refuse_aligned(records: Records) -> None:
    """A run of spaces could be padding or an empty cell, and the wrong guess would shift columns."""
    for index in range(len(records)):
        if b"  " in b" " + re.sub(rb'"[^"]*"', b"_", records.raw(index).rstrip()):
            raise DataError(
                f"Line {records.lines[index]:,} is padded with spaces, but --delimiter space takes exactly one "
                f"between cells. Leave out --delimiter. {alignment_advice()}"
            )
