"""Decide the type of each column of a training table."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from dtree_cli.arrays import Floats, Ints
from dtree_cli.errors import DataError
from dtree_cli.model.schema import SECONDS_PER_DAY, ColumnType, Feature
from dtree_cli.table.cells import Gaps
from dtree_cli.table.dates import ISO, fits, looks_numeric, possible_formats
from dtree_cli.table.numbers import common_unit, currencies, read_number
from dtree_cli.table.spelling import SAMPLE_ROWS, Spelling, probe
from dtree_cli.table.table import Table, Texts
from dtree_cli.table.values import Parsed, parse_categories, parse_dates, parse_numbers, plain_numbers
from dtree_cli.text import counted

MOST_DECIMALS = 6
_FEW_LEVELS = 10
_YEAR_2000 = 946_684_800
_CACHED = 2**15  # values that fit the processor's cache


@dataclass(frozen=True, eq=False)
class Column:
    feature: Feature
    values: Floats
    notices: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.feature.name

    def noting(self, notice: str) -> "Column":
        return replace(self, notices=(*self.notices, notice))

    @property
    def is_empty(self) -> bool:
        return bool(np.isnan(self.values[:1]).all() and np.isnan(self.values).all())


class Typist:
    """Types the columns of one table, each when it is first asked for."""

    def __init__(self, table: Table, spelling: Spelling, forced: dict[int, ColumnType] | None = None) -> None:
        self.table, self.spelling, self.forced = table, spelling, forced or {}
        self.gaps = spelling.gaps
        self._columns: dict[int, Column] = {}

    def prepare(self, columns: Collection[int], as_text: Collection[int] = ()) -> None:
        """Parse the columns in one pass, and learn whether NA is missing among text."""
        categorical = [column for column, kind in self.forced.items() if kind == "categorical"]
        self.spelling.fetch(self.table, columns, {*as_text, *categorical})
        wordy = (column for column in columns if column in categorical or not self._is_stored(column))
        if "NA" not in self.gaps and any("NA" in self.table.texts(c).tidy for c in wordy) and self._numbers_use_na():
            self.gaps = Gaps((*self.gaps.words, "NA"))

    def __getitem__(self, column: int) -> Column:
        if column not in self._columns:
            self._columns[column] = self._typed(column)
        return self._columns[column]

    def categories(self, column: int) -> Column:
        """A column as categories, whatever its type."""
        values, categories = parse_categories(self.table.texts(column), self.gaps)
        return Column(Feature(self.table.names[column], "categorical", categories), values)

    @property
    def notices(self) -> list[str]:
        """About the table as a whole, once its columns are typed."""
        if (given := self.spelling.options.date_format) and not self.spelling.date_format_fits:
            return [f"--date-format {given} fits none of the columns in use. dtree columns shows how they are read."]
        return []

    def _is_stored(self, column: int) -> bool:
        return self.table.numbers(column) is not None or self.table.dates(column) is not None

    def _numbers_use_na(self) -> bool:
        """R writes NA for a gap in any column, so one among numbers shows that NA is no region or sodium."""
        table, columns = self.table, range(len(self.table.names))
        self.spelling.fetch(table, columns)
        gap_rows: dict[int, Ints] = {}
        for column in columns:
            if not self._is_stored(column):
                cells = table.texts(column).tidy
                if "NA" in cells and self._looks_numeric(cells, share=0.9):
                    return True
            elif table.delimiter and (numbers := table.numbers(column)) is not None:
                gaps = np.flatnonzero(np.isnan(numbers))
                if 0 < len(gaps) < len(table):
                    gap_rows[column] = gaps[:SAMPLE_ROWS]
        looked_at = table.take(np.unique(np.concatenate([np.zeros(0, np.int64), *gap_rows.values()])))
        return any("NA" in texts.tidy for texts in looked_at.all_texts(list(gap_rows)))

    def _looks_numeric(self, cells: list[str], share: float) -> bool:
        few = [text for text in probe(cells) if text not in self.gaps]
        unit = common_unit(few)
        return sum(read_number(text, unit=unit) is not None for text in few) >= max(share * len(few), 1)

    def _typed(self, column: int) -> Column:
        table, name, forced = self.table, self.table.names[column], self.forced.get(column)
        if forced == "categorical" or (forced is None and table.is_categorical(column)):
            return self.categories(column)
        if (numbers := table.numbers(column)) is not None:
            dated = self._dated(column, table.texts(column)) if not forced and self._spells_dates(column) else None
            return dated or Column(Feature(name, "numeric"), plain_numbers(numbers, self.gaps).values)
        if (moments := table.dates(column)) is not None:
            return Column(Feature(name, "date", date_format=ISO), moments)
        texts = table.texts(column)
        if forced == "numeric":
            return self._numeric(column, texts, forced=True)
        if (dated := self._dated(column, texts)) is not None:
            return dated
        if self._looks_numeric(texts.tidy, share=0.3):
            return self._numeric(column, texts, forced=False)
        return self.categories(column)

    def _spells_dates(self, column: int) -> bool:
        """Whether a column of plain numbers is in the user's date format, as 20240131 is in %Y%m%d."""
        given = self.spelling.options.date_format
        if not (given and looks_numeric(given)):
            return False
        few = probe(self.spelling.sample.texts(column).tidy)
        return 2 * sum(fits(text, given) for text in few) >= len(few)

    def _dated(self, column: int, texts: Texts) -> Column | None:
        few = [text for text in probe(texts.tidy) if text not in self.gaps]
        if not self.spelling.options.date_format and 2 * sum(bool(possible_formats(t)) for t in few) < max(len(few), 1):
            return None
        pattern = self.spelling.date_format(column, texts.tidy)
        if pattern is None:
            return None
        parsed = parse_dates(texts, self.gaps, pattern)
        if not _are_few(parsed):
            return None
        name = self.table.names[column]
        typed = self._noting_unreadable(column, Feature(name, "date", date_format=pattern), parsed)
        if "%y" in pattern and np.nanmin(parsed.values) < _YEAR_2000 <= np.nanmax(parsed.values):
            return typed.noting(
                f"Read the years 69 to 99 in '{name}' as 1969 to 1999, and 00 to 68 as 2000 to 2068. "
                "If that is wrong, write them with four digits."
            )
        return typed

    def _numeric(self, column: int, texts: Texts, forced: bool) -> Column:
        name, unit = self.table.names[column], common_unit(probe(texts.tidy))
        # Either mark reads the same cells, so the type can be settled before the mark is asked for.
        mark = "," if "," in "".join(texts.tidy[:20]) and "." not in "".join(texts.tidy[:20]) else "."
        parsed = parse_numbers(texts, self.gaps, mark, unit)
        if not forced and (not _are_few(parsed) or _are_levels(texts, parsed)):
            return replace(self.categories(column), notices=self._mostly_numbers(column, parsed))
        if np.isnan(parsed.values).all() and len(parsed.unreadable):
            raise DataError(f"Column '{name}' holds no numbers: {self._example(column, parsed)}. Leave out --numeric.")
        if (settled := self.spelling.mark(column, texts.tidy, unit, whole=True)) != mark:
            parsed = parse_numbers(texts, self.gaps, settled, unit)
        typed = self._noting_unreadable(column, Feature(name, "numeric", unit=unit), parsed)
        if unit and unit != "%" and not forced:
            typed = typed.noting(f"Read '{name}' as numbers in {unit}; --categorical changes that.")
        if len(signs := currencies(texts.tidy)) > 1:
            typed = typed.noting(
                f"'{name}' mixes currencies ({', '.join(signs)}), and its amounts are compared as written. "
                "Convert them, or leave it out with --ignore."
            )
        bare = (text for text in texts.tidy if "%" not in text and text not in self.gaps and read_number(text, settled))
        if unit == "%" and (example := next(bare, None)):
            typed = typed.noting(
                f"Read '{example}' in '{name}' as {example}%, like the cells around it. Check its scale."
            )
        return typed

    def _example(self, column: int, parsed: Parsed) -> str:
        texts, row = self.table.texts(column), int(parsed.unreadable[0])
        return f"'{shortened(texts.tidy[texts.codes[row]])}' on {self.table.place(row)}"

    def _noting_unreadable(self, column: int, feature: Feature, parsed: Parsed) -> Column:
        count = len(parsed.unreadable)
        if not count:
            return Column(feature, parsed.values)
        noun, remedy = ("date", "--date-format") if feature.type == "date" else ("number", "--na")
        notice = (
            f"'{feature.name}' has {counted(count, f'cell that is no {noun}', f'cells that are no {noun}s')}, read as "
            f"missing: first {self._example(column, parsed)}. See --categorical and {remedy}."
        )
        return Column(feature, parsed.values, (notice,))

    def _mostly_numbers(self, column: int, parsed: Parsed) -> tuple[str, ...]:
        numbers = parsed.values[~np.isnan(parsed.values)]
        if len(numbers) < len(parsed.unreadable) or len(np.unique(numbers)) <= min(_FEW_LEVELS, len(numbers) / 2):
            return ()
        return (
            f"Read '{self.table.names[column]}' as categories, since it mixes numbers with text such as "
            f"{self._example(column, parsed)}; --numeric or --na changes that.",
        )


def shortened(text: str, most: int = 40) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def _are_few(parsed: Parsed) -> bool:
    """Whether the unreadable cells are few enough to be slips."""
    bad, good = len(parsed.unreadable), int(np.count_nonzero(~np.isnan(parsed.values)))
    return good >= max(3 * bad, 1) and bad <= max(2, (good + bad) / 10)


def _are_levels(texts: Texts, parsed: Parsed) -> bool:
    """Whether a few repeated numbers stand beside a level such as 3+ or 5more, which is no slip."""
    if not len(parsed.unreadable) or len(texts.tidy) > min(_FEW_LEVELS + 2, len(texts.codes) / 2):
        return False
    odd = np.unique(texts.codes[parsed.unreadable])
    return any(texts.counts[code] > 1 and any(map(str.isdigit, texts.tidy[code])) for code in odd)


def described(feature: Feature, values: Floats) -> Feature:
    """A feature with what its training values show."""
    feature = replace(feature, has_gaps=bool(np.isnan(values.min(initial=0))))
    if feature.type == "date":
        return replace(
            feature, has_time=bool((np.abs(values - np.rint(values / SECONDS_PER_DAY) * SECONDS_PER_DAY) > 0).any())
        )
    return replace(feature, decimals=decimal_places(values)) if feature.type == "numeric" else feature


def decimal_places(values: Floats, most: int = MOST_DECIMALS) -> int | None:
    """The fewest decimal places that write every value, if `most` are enough."""
    places = 0
    with np.errstate(over="ignore", invalid="ignore"):
        for part in (values[:64], *(values[start : start + _CACHED] for start in range(0, len(values), _CACHED))):
            while True:
                rounded = np.rint(part * 10.0**places) / 10.0**places if places else np.rint(part)
                if not ((rounded < part) | (rounded > part)).any():  # false for NaN
                    break
                if (places := places + 1) > most:
                    return None
    return places
