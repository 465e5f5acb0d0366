"""Tables of delimited text. pandas parses the cells, a block of records at a time."""

import codecs
import io
import os
import re
from collections.abc import Collection
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import pandas as pd

from dtree_cli.arrays import Floats, Ints
from dtree_cli.table.records import Records
from dtree_cli.table.table import Table, Texts

BLOCK_BYTES = 2**22
THREADS = min(os.cpu_count() or 1, 4)  # beyond a few, the parts that hold the GIL set the pace
_FEWEST_ROWS = 2_000  # in a block, since pandas pays for every column of every block
_GLANCE = 8  # the rows that say whether a column is worth parsing as numbers

# The commonest spellings of a gap. Any other gets its column a second look, with the same result.
_GAPS = ["", "?", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "None", "-", "#N/A", "\\N"]
_PLAIN = re.compile(r"[-+]?[\d.,]+(?:[eE][-+]?\d+)?")
_COMMA_IN_NUMBER = re.compile(rb"\d,\d")
_QUOTED_COMMA_IN_NUMBER = re.compile(rb'"[^",\n]{0,24}\d,\d')


class DelimitedTable(Table):
    def __init__(self, records: Records, names: list[str]) -> None:
        self.records, self.names, self.delimiter = records, names, records.delimiter
        self._numbers: dict[int, Floats] = {}
        self._texts: dict[int, Texts] = {}

    def __len__(self) -> int:
        return len(self.records)

    def take(self, rows: slice | Ints) -> "DelimitedTable":
        return DelimitedTable(self.records[rows], self.names)

    def place(self, row: int) -> str:
        return f"line {self.records.lines[row]:,}"

    def numbers(self, column: int) -> Floats | None:
        return self._numbers.get(column)

    def texts(self, column: int) -> Texts:
        if column not in self._texts:
            self._parse([], [column], ".")
        return self._texts[column]

    def holds(self, pattern: re.Pattern[bytes]) -> bool:
        if not len(self):
            return False
        end = self.records.starts[-1] + self.records[-1:].sizes[0]
        return bool(pattern.search(self.records.data, self.records.starts[0], end))

    @property
    def may_have_commas_in_numbers(self) -> bool:
        text = bytes(self.records.joined(len(self.names)))
        if self.delimiter == ",":
            return b'"' in text and bool(_QUOTED_COMMA_IN_NUMBER.search(text))
        return b"," in text and bool(_COMMA_IN_NUMBER.search(text))

    def fetch(self, columns: Collection[int], as_text: Collection[int] = (), decimal: str = ".") -> None:
        as_text = set(as_text)
        new = [column for column in columns if column not in self._texts]
        hopeful = self._starting_with_numbers([c for c in new if c not in as_text and c not in self._numbers])
        wordy = [c for c in new if c not in hopeful and (c in as_text or c not in self._numbers)]
        self._parse(sorted(hopeful), wordy, decimal)
        self._parse([], [column for column in hopeful if column not in self._numbers], decimal)

    def _starting_with_numbers(self, columns: list[int]) -> set[int]:
        for row in range(min(_GLANCE, len(self)) if columns else 0):
            cells = self.records.cells(row)
            columns = [c for c in columns if c >= len(cells) or _PLAIN.fullmatch(cells[c]) or cells[c] in _GAPS]
        return set(columns)

    def _parse(self, numeric: list[int], wordy: list[int], decimal: str) -> None:
        """Keep the `wordy` columns as text, and those of `numeric` that turn out to hold only plain numbers."""
        if not len(self):
            self._texts |= dict.fromkeys(numeric + wordy, Texts(np.zeros(0, np.int64), []))
        if not len(self) or not (numeric or wordy):
            return
        matrix, failed = np.empty((len(numeric), len(self))), set[int]()

        def parse_block(rows: slice) -> list[tuple[Ints, Any]]:
            frame = self._read(self.records[rows], numeric, wordy, decimal)
            arrays = {column: np.asarray(values) for column, values in frame.items()}
            for position, column in enumerate(numeric):
                if arrays[column].dtype.kind in "iuf":
                    np.add(arrays[column], 0.0, out=matrix[position, rows])  # -0.0 becomes 0.0
                else:
                    failed.add(column)
            return [pd.factorize(arrays[column]) for column in wordy]

        step = max(_FEWEST_ROWS, len(self) * BLOCK_BYTES // max(int(self.records.sizes.sum()), 1))
        blocks = [slice(start, start + step) for start in range(0, len(self), step)]
        if len(blocks) <= 2:
            parts = [parse_block(slice(None))]
        else:
            with ThreadPoolExecutor(THREADS) as pool:
                parts = list(pool.map(parse_block, blocks))
        self._numbers |= {column: row for column, row in zip(numeric, matrix, strict=True) if column not in failed}
        self._texts |= {column: _merged([part[position] for part in parts]) for position, column in enumerate(wordy)}

    def _read(self, records: Records, numeric: list[int], wordy: list[int], decimal: str) -> pd.DataFrame:
        width = len(self.names)
        gaps: Any = dict.fromkeys(numeric, _GAPS) if wordy else _GAPS
        frame = pd.read_csv(
            io.BytesIO(codecs.BOM_UTF8 + records.joined(width)),  # pandas drops one, so it must not be a cell's
            sep=records.delimiter,
            header=None,
            names=range(width),
            usecols=sorted(numeric + wordy),
            dtype=dict.fromkeys(wordy, object),
            na_values=gaps,
            keep_default_na=False,
            decimal=decimal,
            skipinitialspace=records.delimiter != " ",
            skip_blank_lines=False,
            low_memory=False,
            engine="c",
        )
        assert len(frame) == len(records), "pandas and the scan disagree on where records end"
        return frame


def _merged(parts: list[tuple[Ints, Any]]) -> Texts:
    """Join blocks' codes and distinct cells."""
    if len(parts) == 1:
        return Texts(parts[0][0], parts[0][1].tolist())
    renumbered, distinct = pd.factorize(np.concatenate([own for _, own in parts]))
    by_part = np.split(renumbered.astype(np.int32), np.cumsum([len(own) for _, own in parts[:-1]]))
    return Texts(
        np.concatenate([new[codes] for new, (codes, _) in zip(by_part, parts, strict=True)]), distinct.tolist()
    )
