"""Turn one column into numbers, dates or category codes."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import compress

import numpy as np
import pandas as pd

from dtree_cli.arrays import Floats, Ints
from dtree_cli.table.categories import all_differ, spelling_groups
from dtree_cli.table.cells import Gaps
from dtree_cli.table.dates import read_dates
from dtree_cli.table.numbers import MARKS, is_missing_word, parse_number, read_number
from dtree_cli.table.table import Texts

_FEW_CELLS = 100
_TO_SHAPE = bytes.maketrans(b"23456789", b"11111111")
_TO_POINT = bytes.maketrans(b",", b".")
_ALL_BUT_DIGITS = {mark: bytes(set(range(256)) - set(f"0123456789\n{mark}".encode())) for mark in MARKS}
_BEYOND_DIGITS = re.compile(r"[eE][-+]?\d|[^\x00-\x7f€£¥₹₩₽°’−\xa0\u202f\u4e00-\u9fff]")  # exponents, wide digits


@dataclass(frozen=True, eq=False)
class Parsed:
    values: Floats  # NaN where a cell is missing or unreadable
    unreadable: Ints = field(default_factory=lambda: np.zeros(0, np.int64))  # those rows


def plain_numbers(values: Floats, gaps: Gaps) -> Parsed:
    return Parsed(np.where(np.isin(values, gaps.numbers), np.nan, values) if gaps.numbers else values)


def parse_numbers(texts: Texts, gaps: Gaps, mark: str, unit: str | None) -> Parsed:
    parsed = _by_row(texts, read_numbers(texts.tidy, mark, unit), gaps)
    return Parsed(plain_numbers(parsed.values, gaps).values, parsed.unreadable)


def read_numbers(cells: Sequence[str], mark: str, unit: str | None) -> Floats:
    """`read_number` for many cells, with NaN for None. Cells such as $1,234.50 and $9,876.50 share one parse."""
    values, joined = np.full(len(cells), np.nan), "\n".join(cells).encode(errors="replace")
    if len(cells) > _FEW_CELLS and joined.count(b"\n") == len(cells) - 1:
        shape_of, shapes = pd.factorize(np.array(joined.translate(_TO_SHAPE).split(b"\n"), object))
        signs = np.array([_sign_of_digits(shape.decode(), mark, unit) for shape in shapes])[shape_of]
        simple = ~np.isnan(signs)
        digits = compress(_bare_digits(joined, mark).split(b"\n"), simple.tolist())
        values[simple] = signs[simple] * np.fromiter(map(float, digits), np.float64)
    others = np.flatnonzero(np.isnan(values))
    values[others] = np.array([read_number(cells[index], mark, unit) for index in others.tolist()], np.float64)
    return values


def _sign_of_digits(shape: str, mark: str, unit: str | None) -> float:
    """1 or -1 if cells of this shape are worth their bare digits times that, and otherwise NaN."""
    if _BEYOND_DIGITS.search(shape) or (number := parse_number(shape, mark, unit)) is None:
        return math.nan
    digits = _bare_digits(shape.encode(), mark)
    return math.copysign(1, number) if digits and float(digits) == abs(number) else math.nan


def _bare_digits(text: bytes, mark: str) -> bytes:
    return text.translate(_TO_POINT, _ALL_BUT_DIGITS[mark])


def parse_dates(texts: Texts, gaps: Gaps, pattern: str | None) -> Parsed:
    return _by_row(texts, read_dates(texts.tidy, pattern), gaps)


def _by_row(texts: Texts, distinct: Floats, gaps: Gaps) -> Parsed:
    cells = texts.tidy
    bad = [code for code in np.flatnonzero(np.isnan(distinct)).tolist() if not is_gap(cells[code], gaps)]
    if gaps.words:
        distinct[[text in gaps for text in cells]] = np.nan
    values = distinct[texts.codes]
    return Parsed(values, np.flatnonzero(np.isin(texts.codes, bad))) if bad else Parsed(values)


def is_gap(text: str, gaps: Gaps) -> bool:
    """Whether a cell of a numeric or date column is missing."""
    return text in gaps or is_missing_word(text)


def parse_categories(texts: Texts, gaps: Gaps) -> tuple[Floats, tuple[str, ...]]:
    """Each row's code, and the categories in their commonest spellings."""
    present = [code for code, text in enumerate(texts.tidy) if text not in gaps]
    cells = [texts.tidy[code] for code in present]
    recoded = np.full(len(texts.tidy), np.nan)
    if all_differ(cells):
        recoded[present] = np.arange(len(cells))
        return recoded[texts.codes], tuple(cells)
    groups, counts = spelling_groups(cells), texts.counts[present].tolist()
    recoded[[present[member] for group in groups for member in group]] = np.repeat(
        np.arange(len(groups)), list(map(len, groups))
    )
    return recoded[texts.codes], tuple(_commonest(group, cells, counts) for group in groups)


def _commonest(members: Sequence[int], cells: Sequence[str], counts: Sequence[int]) -> str:
    totals: dict[str, int] = {}
    for member in members:
        totals[cells[member]] = totals.get(cells[member], 0) + counts[member]
    return max(totals, key=totals.__getitem__)
