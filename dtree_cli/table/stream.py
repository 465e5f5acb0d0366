"""Read a table a block at a time, as it arrives, for a model to answer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from dtree_cli.arrays import Floats
from dtree_cli.errors import DataError
from dtree_cli.model.schema import Schema
from dtree_cli.table import delimited
from dtree_cli.table.body import Body
from dtree_cli.table.delimited import DelimitedTable
from dtree_cli.table.encode import Encoder, Rows
from dtree_cli.table.frames import parquet_tables
from dtree_cli.table.layout import Expected, Layout
from dtree_cli.table.options import ReadOptions
from dtree_cli.table.records import Position, Records, scan
from dtree_cli.table.source import Input
from dtree_cli.table.spelling import Ambiguous, Spelling, sample_size
from dtree_cli.table.table import Table
from dtree_cli.table.whole import text_layout

_BLOCK_CELLS = 2**20  # bounds the arrays of a block, should its rows be short and the model wide


@dataclass(frozen=True)
class Block:
    table: Table
    encoder: Encoder
    spelling: Spelling

    def encode(self) -> Rows:
        """Parse the block. Several threads may each do so for one of their own."""
        return self.encoder.encode(self.table, self.spelling, whole=False)


class Stream:
    """Opening one reads as far as the column names."""

    def __init__(self, file: Input, schema: Schema, options: ReadOptions, needed: Sequence[int]) -> None:
        self.schema, self.options = schema, options
        self.layout: Layout | None = None
        self._body: Body | None = None
        if file.is_parquet:
            tables = parquet_tables(file, options, _BLOCK_CELLS)
            first = next(tables)
            self.names, self._notices = first.names, first.notices
            self._pieces = self._batches(first, tables)
        else:
            chunks = file.chunks(options.encoding, delimited.BLOCK_BYTES)
            expected = Expected(schema, tuple(schema.features[index].name for index in needed))
            data, final = b"", False
            while self.layout is None:
                chunk = next(chunks, None)
                data, final = data + (chunk[0] if chunk else b""), chunk is None
                self.layout = text_layout(file, data, options, expected, final=final)
            self.names, self._notices = self.layout.names, self.layout.notices
            self._body = Body(self.layout, mention_empty_rows=True)
            self._pieces = self._settled(self._records(self._body, data, chunks))
        self._encoder = Encoder(schema, self.names, needed, only_needed=True)

    @property
    def notices(self) -> list[str]:
        """Complete once the blocks are."""
        return [*self._notices, *(self._body.notices if self._body else ())]

    def __iter__(self) -> Iterator[Block | None]:
        """The blocks, and None whenever the next may be a while in coming."""
        step = max(_BLOCK_CELLS // max(len(self.schema.features), len(self.schema.classes), 16), 1)
        for table, spelling, idle in self._pieces:
            for start in range(0, len(table), step):
                yield Block(table.take(slice(start, start + step)), self._encoder, spelling)
            if idle:
                yield None

    def _batches(self, first: Table, rest: Iterator[Table]) -> Iterator[tuple[Table, Spelling, bool]]:
        spelling = Spelling(first, self.options, self.schema.reading)
        yield first, spelling, False
        for table in rest:
            yield table, spelling, False

    @staticmethod
    def _records(body: Body, data: bytes, chunks: Iterator[tuple[bytes, bool]]) -> Iterator[tuple[Records, bool]]:
        yield body.feed(data, final=False), True
        for chunk, idle in chunks:
            yield body.feed(chunk, final=False), idle
        yield body.feed(b"", final=True), True

    def _settled(self, pieces: Iterator[tuple[Records, bool]]) -> Iterator[tuple[Table, Spelling, bool]]:
        """Pair rows with the spelling that the stream's first rows show.

        Until enough of those have come, rows pass at once if they have one reading, and wait if they have two.
        """
        width, held, answered = len(self.names), list[Records](), np.zeros((len(self.schema.features), 0))
        for records, idle in pieces:
            if not len(records):
                continue
            held.append(records)
            if sum(map(len, held)) >= sample_size(width):
                break
            start = self._table(held)
            spelling = Spelling(start, self.options, self.schema.reading, unfinished=True)
            try:
                features = self._confirmed(start, spelling, answered)
            except Ambiguous:
                continue
            yield start.take(slice(answered.shape[1], None)), spelling, idle
            answered = features
        if held:
            start = self._table(held)
            spelling = Spelling(start, self.options, self.schema.reading)
            self._confirmed(start.take(slice(answered.shape[1])), spelling, answered)
            yield start.take(slice(answered.shape[1], None)), spelling, True
            for records, idle in pieces:
                yield DelimitedTable(records, self.names), spelling, idle

    def _table(self, parts: list[Records]) -> DelimitedTable:
        """Join `parts` into one, in place."""
        if len(parts) > 1:
            text = b"".join(part.joined(len(self.names)) for part in parts)
            joined = scan(text, parts[0].delimiter, Position(), final=True)[0]
            joined.lines[:] = np.concatenate([part.lines for part in parts])
            parts[:] = [joined]
        return DelimitedTable(parts[0], self.names)

    def _confirmed(self, start: Table, spelling: Spelling, answered: Floats) -> Floats:
        """Encode the start of the stream, and stop if later rows have changed the meaning of answered ones."""
        rows = self._encoder.encode(start, spelling, whole=False)
        again = rows.features[:, : answered.shape[1]]
        changed = np.argwhere((again != answered) & ~(np.isnan(again) & np.isnan(answered)))
        if len(changed):
            feature, row = changed[0].tolist()
            option = "--date-format" if self.schema.features[feature].type == "date" else "--decimal"
            raise DataError(f"Later rows show that {rows.cell(feature, row)} was misread. Run again with {option}.")
        return rows.features
