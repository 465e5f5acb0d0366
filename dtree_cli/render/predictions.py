"""Write predictions after their rows, as CSV or JSON Lines."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from dtree_cli.api.predicting import NO_ANSWER, Predictions, Predictor
from dtree_cli.arrays import Ints
from dtree_cli.table.delimited import DelimitedTable
from dtree_cli.table.stream import Stream
from dtree_cli.table.table import Table
from dtree_cli.text import exact_number, inert_json

_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))
_MOST_KEPT = 2**25  # bytes of line endings
_CELLS_AT_ONCE = 2**16  # as Python strings, cells take ten times their size


class Writer(ABC):
    """Several threads may each call `block` at once. With `only`, the input's cells are left out."""

    def __init__(self, predictor: Predictor, stream: Stream, only: bool) -> None:
        self.predictor, self.stream, self.only = predictor, stream, only
        self.added, self.notices = predictor.names([] if only else stream.names)
        self._endings: dict[int, bytes] = {}
        self._n_kept = 0

    @abstractmethod
    def header(self) -> bytes: ...

    @abstractmethod
    def _ending(self, values: tuple[Any, ...]) -> str:
        """The end of a line: the added cells, of which None is empty, and the line break."""

    @abstractmethod
    def _with_cells(self, table: Table, endings: list[bytes], chosen: Ints) -> bytes | memoryview: ...

    def block(self, predictions: Predictions) -> bytes | memoryview:
        chosen, keys = pd.factorize(self.predictor.keys(predictions))
        endings = [self._endings.get(key, b"") for key in keys.tolist()]
        example = np.empty(len(keys), np.int64)
        example[chosen] = np.arange(len(chosen))
        new = [position for position, ending in enumerate(endings) if not ending]
        columns = [column.tolist() for column in self.predictor.columns(predictions, example[new])]
        for position, key, values in zip(new, keys[new].tolist(), zip(*columns, strict=True), strict=True):
            endings[position] = self._ending(values if key != NO_ANSWER else (None,) * len(values)).encode(
                errors="replace"
            )
            if key >= 0 and self._n_kept < _MOST_KEPT:
                self._endings[key] = endings[position]
                self._n_kept += len(endings[position]) + 100
        if self.only:
            return b"".join(np.array(endings, object)[chosen].tolist())
        return self._with_cells(predictions.rows.table, endings, chosen)


class CsvWriter(Writer):
    def __init__(self, predictor: Predictor, stream: Stream, only: bool) -> None:
        super().__init__(predictor, stream, only)
        self.delimiter = stream.layout.delimiter if stream.layout else ","
        self.decimal = stream.options.decimal or "."

    def header(self) -> bytes:
        typed = self.stream.layout.header if self.stream.layout else None
        names = self.delimiter.join(map(self._cell, self.stream.names)).encode() if typed is None else typed
        return (b"" if self.only else names) + self._ending(tuple(self.added)).encode(errors="replace")

    def _cell(self, value: Any) -> str:
        if isinstance(value, float):
            value = exact_number(value).replace(".", self.decimal)
        text = "" if value is None else str(value)
        if self.delimiter in text or '"' in text or "\n" in text or "\r" in text:
            return '"' + text.replace('"', '""') + '"'
        return text

    def _ending(self, values: tuple[Any, ...]) -> str:
        cells = self.delimiter.join(map(self._cell, values))
        if self.only:
            return (cells or '""') + "\n"  # readers skip an empty line
        return f"{self.delimiter}{cells}\n"

    def _with_cells(self, table: Table, endings: list[bytes], chosen: Ints) -> bytes | memoryview:
        if isinstance(table, DelimitedTable):
            return table.records.joined(len(table.names), endings, chosen)

        def cells(column: int, texts: list[str]) -> list[str]:
            before = self.delimiter if column else ""
            return [before + self._cell(text) for text in texts]

        return _lines(table, cells, endings, chosen)


class JsonLinesWriter(Writer):
    """The input's cells are strings, as typed."""

    def __init__(self, predictor: Predictor, stream: Stream, only: bool) -> None:
        super().__init__(predictor, stream, only)
        self._keys = [f"{',' if column else '{'}{_json(name)}:" for column, name in enumerate(stream.names)]

    def header(self) -> bytes:
        return b""

    def _ending(self, values: tuple[Any, ...]) -> str:
        members = _json(dict(zip(self.added, values, strict=True)))
        return f"{members}\n" if self.only else f",{members[1:]}\n"

    def _with_cells(self, table: Table, endings: list[bytes], chosen: Ints) -> bytes:
        def members(column: int, texts: list[str]) -> list[str]:
            key, joined = self._keys[column], "".join(texts)
            if joined.isprintable() and '"' not in joined and "\\" not in joined:
                return [f'{key}"{text}"' for text in texts]
            return [key + _json(text) for text in texts]

        return _lines(table, members, endings, chosen)


def _json(value: Any) -> str:
    return inert_json(_ENCODER.encode(value))


def _lines(table: Table, write: Callable[[int, list[str]], list[str]], endings: list[bytes], chosen: Ints) -> bytes:
    """Build lines cell by cell. `write` gets a column's position and its distinct cells."""
    tails, parts = np.array([ending.decode() for ending in endings], object), []
    step = max(_CELLS_AT_ONCE // len(table.names), 100)
    for start in range(0, len(table), step):
        rows = table.take(slice(start, start + step))
        pieces = np.empty((len(rows), len(rows.names) + 1), object)
        for column, texts in enumerate(rows.all_texts()):
            pieces[:, column] = np.array(write(column, texts.typed), object)[texts.codes]
        pieces[:, -1] = tails[chosen[start : start + step]]
        parts.append("".join(pieces.ravel().tolist()).encode(errors="replace"))
    return b"".join(parts)
