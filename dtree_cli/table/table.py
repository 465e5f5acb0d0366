"""A table whose columns have names but no types yet, whether it came as text or as a DataFrame."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from dtree_cli.arrays import Floats, Ints
from dtree_cli.table.cells import tidy


@dataclass(frozen=True, eq=False)
class Texts:
    """A column's distinct cells, so that each is looked at once."""

    codes: Ints  # each row's position in `typed`
    typed: list[str]  # in order of first appearance

    @classmethod
    def of(cls, values: Any) -> "Texts":
        """From an array of anything. A missing value is the empty cell."""
        codes, distinct = pd.factorize(values)
        typed = list(map(str, distinct.tolist()))
        if len(codes) and codes.min() < 0:
            codes[codes < 0] = len(typed)
            typed.append("")
        return cls(codes, typed)

    @cached_property
    def tidy(self) -> list[str]:
        joined = "".join(self.typed)
        return list(map(str.strip if joined.isascii() and "\0" not in joined else tidy, self.typed))

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.codes, minlength=len(self.typed))


class Table(ABC):
    names: list[str]
    delimiter: str | None = None  # None unless it was text

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def take(self, rows: slice | Ints) -> "Table": ...

    @abstractmethod
    def place(self, row: int) -> str:
        """Where a user finds a row, as in 'line 5'."""

    @abstractmethod
    def fetch(self, columns: Collection[int], as_text: Collection[int] = (), decimal: str = ".") -> None:
        """Get columns ready in one pass: as numbers where all their cells are plain ones, and otherwise as text."""

    @abstractmethod
    def numbers(self, column: int) -> Floats | None:
        """A fetched column's values, if they need no second look. They must not be changed."""

    @abstractmethod
    def texts(self, column: int) -> Texts: ...

    def all_texts(self, columns: Sequence[int] | None = None) -> list[Texts]:
        columns = range(len(self.names)) if columns is None else columns
        self.fetch(columns, as_text=columns)
        return [self.texts(column) for column in columns]

    def dates(self, column: int) -> Floats | None:
        """A column's values, if it is stored as dates."""
        return None

    def is_categorical(self, column: int) -> bool:
        """Whether a column is stored as categories."""
        return False

    def holds(self, pattern: re.Pattern[bytes]) -> bool:
        """Whether a table that was text has `pattern` anywhere in its rows."""
        return False

    @property
    def may_have_commas_in_numbers(self) -> bool:
        return True
