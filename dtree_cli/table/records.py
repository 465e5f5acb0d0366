"""The records of delimited text: where each lies in the bytes, and how many cells it has."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from dtree_cli import limits
from dtree_cli.arrays import Bools, Ints
from dtree_cli.errors import DataError
from dtree_cli.kernels.records import Text
from dtree_cli.table.source import Bytes

_BATCH = 2**16
_START, _END, _LINE, _CELLS, _FILLED = range(5)

csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_RECORD_BYTES))


@dataclass(frozen=True, eq=False)
class Records:
    data: Bytes
    delimiter: str
    facts: Ints  # (5, records)

    def __len__(self) -> int:
        return self.facts.shape[1]

    def __getitem__(self, chosen: slice | Ints | Bools) -> "Records":
        return replace(self, facts=self.facts[:, chosen])

    @property
    def starts(self) -> Ints:
        return self.facts[_START]

    @property
    def sizes(self) -> Ints:
        """In bytes, without the line break."""
        return self.facts[_END] - self.facts[_START]

    @property
    def lines(self) -> Ints:
        """The line of the file on which each starts, from 1."""
        return self.facts[_LINE]

    @property
    def n_cells(self) -> Ints:
        """-1 where a quote was left open and has swallowed lines."""
        return self.facts[_CELLS]

    @property
    def reach(self) -> Ints:
        """The cells up to the last that is not empty."""
        return self.facts[_FILLED]

    def raw(self, index: int) -> bytes:
        return self.data[self.facts[_START, index] : self.facts[_END, index]]

    def equal_to(self, text: bytes) -> Ints:
        """The positions of the records that are exactly `text`."""
        data, alike = np.frombuffer(self.data, np.uint8), np.flatnonzero(self.sizes == len(text))
        for offset, byte in enumerate(text):
            if not len(alike):
                break
            alike = alike[data[self.starts[alike] + offset] == byte]
        return alike

    def cells(self, index: int) -> list[str]:
        """One record's cells, without their outer spaces."""
        text = self.raw(index).decode()
        reader = csv.reader([text], delimiter=self.delimiter, skipinitialspace=self.delimiter != " ")
        return [cell.strip() for cell in next(reader)] or [""]

    def joined(self, width: int, endings: Sequence[bytes] = (b"\n",), chosen: Ints | None = None) -> memoryview:
        """The records as typed, brought to `width` cells, each followed by its chosen one of `endings`."""
        chosen = np.zeros(len(self), np.int64) if chosen is None else chosen.astype(np.int64, copy=False)
        lengths = np.fromiter(map(len, endings), np.int64, len(endings))
        bounds = np.concatenate([[0], np.cumsum(lengths)])
        lacking = width - self.n_cells
        output: Any = np.empty(int((self.sizes + np.maximum(lacking, 0) + lengths[chosen]).sum()), np.uint8)
        text = Text(self.data, ord(self.delimiter))
        written = text.join(self.starts, self.facts[_END], lacking, b"".join(endings), bounds, chosen, output)
        return memoryview(output)[:written]


@dataclass(frozen=True)
class Position:
    offset: int = 0
    line: int = 1


def scan(
    data: Bytes, delimiter: str, start: Position, *, final: bool, most: int | None = None
) -> tuple[Records, Position]:
    """The whole records from `start` on, and where the rest begins. `final` says that no more text will come."""
    text, offset, line = Text(data, ord(delimiter)), start.offset, start.line
    batches: list[Ints] = []
    while not batches or (most is None and batches[-1].shape[1] == _BATCH):
        batch, offset, line = text.scan(offset, line, most or _BATCH, final)
        batches.append(batch)
    return Records(data, delimiter, np.concatenate(batches, axis=1)), Position(offset, line)


def check_whole(records: Records, rest: Position, *, final: bool) -> None:
    """Stop at a quote that never closes, or at a record past the limit. `rest` follows the last record."""
    left = len(records.data) - rest.offset
    open_quotes = [*records.lines[records.n_cells < 0], *([rest.line] if final and left else [])]
    if open_quotes:
        raise DataError(f"The quote that opens on line {open_quotes[0]:,} is not closed. Close it, or remove it.")
    most = limits.MAX_RECORD_BYTES
    if too_long := [*records.lines[records.sizes > most], *([rest.line] if left > most else [])]:
        raise DataError(
            f"The row on line {too_long[0]:,} is longer than the limit of {most / 2**20:g} MB. "
            "Shorten it, or look for a quote that is not closed."
        )
