"""Tell a last row that sums up the table from one that belongs to it."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dtree_cli.table.delimited import DelimitedTable
from dtree_cli.table.numbers import MARKS, common_unit, is_missing_word, is_number, read_number
from dtree_cli.table.records import Records
from dtree_cli.table.table import Texts
from dtree_cli.table.values import read_numbers

_TOTAL = re.compile(r"(grand )?(totals?|totale|sum|summe|gesamt|合计|总计|合計|總計|итого):?", re.IGNORECASE)
_MEAN = re.compile(r"\b(average|avg|mean|mittelwert|durchschnitt|moyenne)\b|平均|均值", re.IGNORECASE)
_SUMMARY = re.compile(
    rf"\b{_TOTAL.pattern}(?!\w)|^(all|overall|subtotal)\b|^(全部|小计)$|{_MEAN.pattern}", re.IGNORECASE
)

_GLANCE = 20  # rows that show what a data row looks like
_NEAR = 200  # rows whose sums rule out nearly every data row, so that a clean table is never added up
_ROUNDED_TERMS = 0.015  # shares of 33, 33 and 33 have a total of 100
_MOST_COLUMNS = 12  # that are added up
# The additions that must come out right to rule out chance. 1, 2, 3 is one, and 1, 2, 3, 6 beside its double is four.
_ADDITIONS_WITH_A_HINT, _ADDITIONS_ALONE = 2, 6


@dataclass(frozen=True)
class Summary:
    """A row that may be one. `labels` are known to be data, whatever they say."""

    cells: list[str]
    width: int
    labels: frozenset[str]

    @cached_property
    def _filled(self) -> dict[int, str]:
        return {at: cell for at, cell in enumerate(self.cells[: self.width]) if cell and not is_missing_word(cell)}

    @cached_property
    def _words(self) -> dict[int, str]:
        return {at: cell for at, cell in self._filled.items() if not is_number(cell)}

    @cached_property
    def is_named(self) -> bool:
        """Whether it has numbers, and no other text than such as Total sales, All or Average."""
        named = all(_SUMMARY.search(word) and word not in self.labels for word in self._words.values())
        return named and 0 < len(self._words) < len(self._filled)

    @property
    def is_named_total(self) -> bool:
        return self.is_named and any(map(_TOTAL.fullmatch, self._words.values()))

    def sums_up(self, above: Records) -> bool:
        """Judge by all the rows above."""
        few = _glance(above)
        gapped = self._has_gap(few)
        if self.is_named_total and gapped:
            return True
        if not self.is_named:
            recurs = any(row[at : at + 1] == [word] for row in few for at, word in self._words.items())
            if recurs or len(self._words) > 1:
                return False
        hinted = self.is_named or (gapped and not self._words)
        if len(above) > _NEAR:
            may = self._agrees(above[-_NEAR:], hinted, complete=False)
            if may == self.is_named:  # a name and numbers that large are enough; with neither it is data
                return may
        return self._agrees(above, hinted, complete=True)

    def sums_up_stream(self, first: Records, *, complete: bool) -> bool:
        """Judge a named row by the first rows of a stream, which are all of them if it is `complete`."""
        roughly = self.is_named_total and self._has_gap(_glance(first))
        return self._agrees(first, True, complete=complete) or (roughly and self._agrees(first, True, complete=False))

    def _has_gap(self, rows: list[list[str]]) -> bool:
        """Whether it leaves a cell empty that most of `rows` fill."""
        empty = (at for at in range(self.width) if not any(self.cells[at : at + 1]))
        return any(2 * sum(any(row[at : at + 1]) for row in rows) > len(rows) for at in empty)

    def _agrees(self, rows: Records, hinted: bool, *, complete: bool) -> bool:
        """Whether its numbers are the sums of `rows`, or if those are not `complete`, large enough to be sums."""
        columns = [at for at in self._filled if at not in self._words][:_MOST_COLUMNS]
        table = DelimitedTable(rows[(rows.reach > 0) & (rows.reach <= self.width)], [""] * self.width)
        mean = self.is_named and any(map(_MEAN.search, self._words.values()))
        if not len(table) or (mean and not complete):
            return False
        terms = [
            (self.cells[at], _terms(self.cells[at], texts, mean, complete, self.is_named_total))
            for at, texts in zip(columns, table.all_texts(columns), strict=True)
        ]
        right = {cell: count for cell, count in terms if count}  # twin columns are no more evidence than one
        n_right, n_wrong = sum(bool(count) for _, count in terms), sum(count is None for _, count in terms)
        if self.is_named_total:  # its other numbers may be rates and prices
            return 3 * n_right >= max(n_wrong, 1)
        additions = sum(right.values()) - len(right)
        enough = _ADDITIONS_WITH_A_HINT if hinted else _ADDITIONS_ALONE
        return additions >= enough and n_right >= (1 if self.is_named else 2) * n_wrong


def _glance(rows: Records) -> list[list[str]]:
    return [rows.cells(index) for index in range(max(len(rows) - _GLANCE, 0), len(rows))]


def _terms(cell: str, column: Texts, mean: bool, complete: bool, lenient: bool) -> int | None:
    """How many numbers of the column add up to `cell`, by either decimal mark.

    None if they do not, and 0 if that they do proves nothing.
    """
    unit, written = common_unit([cell]), "".join([cell, *column.tidy])
    for mark in MARKS if "," in written or re.search(r"\.\d{3}(?!\d)", cell) else MARKS[:1]:
        values = read_numbers(column.tidy, mark, unit)[column.codes]
        values, claimed = values[np.isfinite(values)], read_number(cell, mark, unit) or 0.0
        if not values.any():
            return None if claimed and complete else 0
        with np.errstate(over="ignore", invalid="ignore"):
            total, largest = float(values.mean() if mean else values.sum()), float(np.abs(values).max())
        if complete:
            decimals = re.search(rf"[{mark}](\d+)", cell)
            rounding = 0.5 * 10.0 ** -len(decimals[1]) if decimals else 0.5
            right = abs(claimed - total) <= max(rounding, (_ROUNDED_TERMS if lenient else 1e-9) * abs(claimed)) < np.inf
            stands_out = mean or abs(claimed) > largest or lenient
        else:
            one_sign = values.min() >= 0 or values.max() <= 0
            right = claimed / total >= 1 if one_sign else abs(claimed) > largest
            stands_out = True
        if right:
            return int(np.count_nonzero(values)) if stands_out and claimed else 0
    return None
