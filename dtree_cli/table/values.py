"""Turn one column into numbers, dates or category codes."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from dtree_cli.arrays import Floats, Ints
from dtree_cli.table.categories import all_differ, spelling_groups
from dtree_cli.table.cells import Gaps
from dtree_cli.table.dates import read_dates
from dtree_cli.table.numbers import is_missing_word, read_number
from dtree_cli.table.table import Texts


@dataclass(frozen=True, eq=False)
class Parsed:
    values: Floats  # NaN where a cell is missing or unreadable
    unreadable: Ints = field(default_factory=lambda: np.zeros(0, np.int64))  # those rows


def plain_numbers(values: Floats, gaps: Gaps) -> Parsed:
    return Parsed(np.where(np.isin(values, gaps.numbers), np.nan, values) if gaps.numbers else values)


def parse_numbers(texts: Texts, gaps: Gaps, mark: str, unit: str | None) -> Parsed:
    distinct = np.array([read_number(text, mark, unit) for text in texts.tidy], np.float64)
    parsed = _by_row(texts, distinct, gaps)
    return Parsed(plain_numbers(parsed.values, gaps).values, parsed.unreadable)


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
