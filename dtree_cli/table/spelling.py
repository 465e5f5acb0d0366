"""How one file writes its numbers and dates, as its first rows show."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np

from dtree_cli.errors import DataError
from dtree_cli.model.schema import ReadingRules
from dtree_cli.table.cells import Gaps
from dtree_cli.table.dates import ISO, fits, possible_formats, read_dates
from dtree_cli.table.numbers import (
    common_unit,
    currencies,
    first_ambiguous,
    first_ambiguous_price,
    is_missing_word,
    is_number,
    shown_marks,
)
from dtree_cli.table.options import ReadOptions
from dtree_cli.table.table import Table

SAMPLE_ROWS = 1_000
_SAMPLE_CELLS = 100_000
_PROBE = 60  # the distinct cells by which a column is first judged

# Cells between semicolons: one that ends as 1.234 does, and one that can only have a decimal point.
_THREE_PLACES = re.compile(rb'\.\d\d\d[ "]*(?![^;\r\n])')
_DECIMAL_POINT = re.compile(rb'(?<![^;\r\n])[ "]*-?(?:(?:0?|\d{4,})\.\d+|\d+\.(?:\d\d?|\d{4,}))[ "]*(?![^;\r\n])')


class Ambiguous(DataError):
    """A cell has two readings, and nothing in the rows seen so far chooses one."""


def sample_size(n_columns: int) -> int:
    return min(SAMPLE_ROWS, max(_SAMPLE_CELLS // max(n_columns, 1), 20))


def probe(texts: Sequence[str]) -> list[str]:
    """A few cells from all over a column."""
    return [text for text in texts[:: len(texts) // _PROBE + 1] if text and not is_missing_word(text)]


class Spelling:
    """`unfinished` says that the table is the start of a stream, and too short a one to be the last word."""

    def __init__(
        self, table: Table, options: ReadOptions, learned: ReadingRules = ReadingRules(), *, unfinished: bool = False
    ) -> None:
        self.sample = table.take(slice(sample_size(len(table.names))))
        self.options, self.unfinished = options, unfinished
        self.gaps = Gaps((*learned.missing_words, *options.na))
        self.inherited = learned.decimal if learned.delimiter == table.delimiter else None
        self.marks_used: set[str] = set()  # where a new file's numbers may leave the mark open
        self.date_format_fits = False  # whether the user's has read any cell

    @cached_property
    def _shown(self) -> list[set[str]]:
        """The decimal marks that each column's first rows prove."""
        shown: list[set[str]] = []
        for column, texts in enumerate(self.sample.all_texts()):
            cells = probe(texts.tidy)
            stored = self.sample.delimiter is None and self.sample.numbers(column) is not None
            numeric = not stored and 2 * sum(map(is_number, cells)) > len(cells)
            shown.append(shown_marks(texts.tidy, common_unit(cells)) if numeric else set())
        return shown

    @cached_property
    def _shown_anywhere(self) -> set[str]:
        return set[str]().union(*self._shown)

    @cached_property
    def _only_points(self) -> bool:
        """Whether nothing suggests a decimal comma, which spares most files any closer look."""
        waiting = self.unfinished and self.sample.delimiter == ";"
        return not (waiting or self.inherited == "," or self.sample.may_have_commas_in_numbers)

    @cached_property
    def _doubts_points(self) -> bool:
        """Where semicolons separate the cells, 1.234 is as likely to have a thousands point."""
        return self.sample.delimiter == ";" and not (self.options.decimal or self.sample.holds(_DECIMAL_POINT))

    def _mark(self, column: int, sign: str, doubted: bool, own: set[str] | None = None) -> str | None:
        """The decimal mark of a column in which `sign` could be either mark. A `doubted` point needs proof."""
        trusted = sign == "." and not doubted
        if self.options.decimal:
            return self.options.decimal
        if trusted and not own and self._only_points:
            return "."
        own = own or self._shown[column]
        if own:
            return min(own) if len(own) == 1 else None
        in_file = self._shown_anywhere
        if trusted and self.sample.delimiter == "," and in_file:
            return "."  # a quoted 1,2 in another column may as well be a list
        if in_file:
            return min(in_file) if len(in_file) == 1 else None
        if self.unfinished and self.sample.delimiter == ";":
            return self.inherited
        return self.inherited or ("." if trusted else None)

    def mark(self, column: int, texts: Sequence[str], unit: str | None, *, whole: bool) -> str:
        """The decimal mark by which to read `texts`. `whole` says that they are all of the column."""
        joined = "".join(texts)
        has_commas = "," in joined
        price = None if self.options.decimal else first_ambiguous_price(texts, unit)
        doubted = self._doubts_points or price is not None
        if not (has_commas or doubted or self.options.decimal) and self._only_points:
            mark = "."
        elif self.options.decimal or (ambiguous := price or first_ambiguous(texts, unit)) is None:
            mark = self.options.decimal or ("," if shown_marks(texts[:_PROBE], unit) == {","} else ".")
        else:
            own = shown_marks(texts, unit) if whole else None
            mark = self._mark(column, "," if "," in ambiguous else ".", doubted, own) or ""
        if not mark:
            raise Ambiguous(
                f"'{ambiguous}' in column '{self.sample.names[column]}' could have a decimal mark or a thousands "
                "mark. Name the decimal mark with --decimal . or --decimal ,"
            )
        if mark == "," or has_commas or ("." in joined and (doubted or currencies(texts[:_PROBE]))):
            self.marks_used.add(mark)
        return mark

    def fetch(self, table: Table, columns: Collection[int], as_text: Collection[int] = ()) -> None:
        """Have columns parsed by the mark that most of them use, so that only the others take a second look."""
        as_text = set(as_text)
        doubted = self._doubts_points and table.holds(_THREE_PLACES)
        if table.delimiter is None or (self._only_points and self.options.decimal != "," and not doubted):
            if table.delimiter == ";" and not self._doubts_points:
                self.marks_used.add(".")
            return table.fetch(columns, as_text)
        plain = [column for column in columns if column not in as_text]
        fitting = {mark: {c for c in plain if self._mark(c, mark, doubted) == mark} for mark in ".,"}
        decimal = max(fitting, key=lambda mark: len(fitting[mark]))
        if decimal == "," and (self.options.decimal or any("," in self._shown[c] for c in fitting[","])):
            self.marks_used.add(",")
        return table.fetch(columns, set(columns) - fitting[decimal], decimal)

    def date_format(self, column: int, texts: Sequence[str], learned: str | None = None) -> str | None:
        """The format that reads most of `texts`, if any reads some. `learned` is the training file's."""
        few = probe(texts)
        given = self.options.date_format
        if given and not self.date_format_fits:
            self.date_format_fits = any(fits(text, given) for text in few)
        suggested = Counter(pattern for text in few for pattern in possible_formats(text))
        candidates = dict.fromkeys(
            filter(None, [given, learned, *(pattern for pattern, _ in suggested.most_common(4))])
        )
        scores = {pattern: np.isfinite(read_dates(few, pattern)).sum() for pattern in candidates}
        best = [pattern for pattern, score in scores.items() if 0 < score == max(scores.values())]
        if given and 2 * scores[given] >= max(scores.values()) > 0:
            return ISO if ISO in best and not np.isfinite(read_dates(few, ISO)).sum() < scores[given] else given
        if len(best) < 2:
            return best[0] if best else None
        readings = {pattern: read_dates(texts, pattern) for pattern in best}
        counts = {pattern: np.isfinite(values).sum() for pattern, values in readings.items()}
        first, *rivals = [pattern for pattern, count in counts.items() if count == max(counts.values())]
        for rival in rivals if first != learned else ():
            if len(differing := np.flatnonzero(np.abs(readings[first] - readings[rival]) > 0)):
                example = texts[int(differing[0])]
                raise Ambiguous(
                    f"In '{example}' of column '{self.sample.names[column]}', day and month could swap. "
                    f"Pass --date-format {first} or --date-format {rival}"
                )
        return first
