"""Where the table is in a file: its separator, its header, and what stands above them."""

import codecs
import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

import numpy as np

from dtree_cli import limits
from dtree_cli.errors import DataError
from dtree_cli.model.schema import Schema, match_name
from dtree_cli.table.cells import Gaps, tidy
from dtree_cli.table.dates import possible_formats
from dtree_cli.table.numbers import CURRENCY, UNITS, is_missing_word, is_number
from dtree_cli.table.options import ReadOptions
from dtree_cli.table.records import Position, Records, check_whole, scan
from dtree_cli.table.source import Bytes
from dtree_cli.text import counted

DELIMITERS = ("\t", ";", ",", "|")  # the first wins a tie, since numbers and names often hold commas
HEAD = 60  # the records that are looked at
_WIDEST_LOOK = 200  # the columns that are looked at

_LINE = re.compile(rb"[^\r\n]*(?:\r\n|\r(?=[^\n])|\n)")
_SEP_LINE = re.compile(rb'"?sep=([ -~\t])"?[ ,;]*(?:\r\n|\r(?=[^\n])|\n)', re.IGNORECASE)
_UNIT = re.compile(rf"\(.*\)|\[.*\]|{CURRENCY}|:?--+:?")
_COMMENTS = ("# ", "//", "```")
_NO_VALUE = Gaps()


@dataclass(frozen=True)
class Expected:
    """What a model knows of a table, which spares waiting for many rows of a stream."""

    schema: Schema
    needed: tuple[str, ...]


@dataclass(frozen=True)
class Layout:
    delimiter: str
    names: list[str]
    header: bytes | None  # as typed
    body: Position
    n_named: int  # the columns before the nameless ones that trailing separators make
    labels: frozenset[str] = frozenset()  # cells known to be data, though they may read as "Total"
    notices: tuple[str, ...] = ()
    features_only: bool = False  # whether a model reads every column, so that a row of gaps is still a row


def find_layout(data: Bytes, options: ReadOptions, expected: Expected | None, *, final: bool) -> Layout | None:
    """Read the start of a file. None if it takes more text to tell, or, when `final`, if there is no table."""
    start, declared = _opening(data, options)
    if start is None:
        return None
    given = options.separator or declared
    heads = [scan(data, delimiter, start, final=final, most=HEAD)[0] for delimiter in given or DELIMITERS]
    filled = [head[head.reach > 0] for head in heads]
    recognised = _recognise(filled, options, expected) if expected else None
    if recognised is None:
        if not final and min(map(len, heads)) < HEAD and len(data) <= limits.MAX_RECORD_BYTES:
            return None
        records = filled[0] if given else _most_regular(filled)
        if not len(records):
            check_whole(*scan(data, records.delimiter, start, final=final), final=final)
            return None
        check_whole(records, Position(len(data)), final=False)
        rows = [records.cells(index)[:_WIDEST_LOOK] for index in range(len(records))]
        top = 0 if options.skip_rows is not None else _count_titles(records, rows)
        has_header = not _is_data(rows[top], rows[top + 1 :]) if options.header is None else options.header
        recognised = records, top, has_header
    records, top, has_header = recognised
    if has_header and top + 1 == len(records) and not final and len(data) <= limits.MAX_RECORD_BYTES:
        return None  # the next row may hold units
    layout = _with_header(records, top, expected) if has_header else _without_header(records[top:], options, expected)
    if len(layout.names) > limits.MAX_COLUMNS:
        raise DataError(f"The table has {len(layout.names):,} columns. The limit is {limits.MAX_COLUMNS:,}.")
    if top:
        notice = f"Skipped {counted(int(records.lines[top]) - 1, 'line')} above the table; --skip-rows N changes that."
        layout = replace(layout, notices=(notice, *layout.notices))
    features = {feature.name.casefold() for feature in expected.schema.features} if expected else set()
    features_only = all(name.casefold() in features for name in layout.names)
    return replace(layout, labels=_labels(records[top + has_header :], expected), features_only=features_only)


def unique_names(cells: list[str]) -> tuple[list[str], tuple[str, ...]]:
    """Column names, with `#position` for an empty one and a number after a repeated one, and any notice of that."""
    names = [tidy(cell) or f"#{position}" for position, cell in enumerate(cells, 1)]
    taken, seen, renamed = set(names), Counter[str](), []
    for position, name in enumerate(names):
        seen[name] += 1
        if seen[name] > 1:
            while f"{name} ({seen[name]})" in taken:
                seen[name] += 1
            names[position] = f"{name} ({seen[name]})"
            renamed.append(position)
    notice = [f"Some column names repeat, so column {at + 1} is called '{names[at]}'." for at in renamed[:1]]
    return names, tuple(notice)


def _opening(data: Bytes, options: ReadOptions) -> tuple[Position | None, str | None]:
    """The position after any byte-order mark, skipped lines and `sep=` line, and the separator that this names."""
    offset, line = 3 if data[:3] == codecs.BOM_UTF8 else 0, 1
    while line <= (options.skip_rows or 0):
        if (skipped := _LINE.match(data, offset)) is None:
            return None, None
        offset, line = skipped.end(), line + 1
    while (empty := _LINE.match(data, offset)) and not empty[0].strip(b" \t\r\n,;"):
        offset, line = empty.end(), line + 1
    if declared := _SEP_LINE.match(data, offset):
        return Position(declared.end(), line + 1), declared[1].decode()
    return Position(offset, line), None


def _most_regular(candidates: list[Records]) -> Records:
    """The reading with the longest run of records of one width. One that splits few records splits none."""

    def longest_run(records: Records) -> int:
        if 2 * (records.n_cells > 1).sum() < len(records) - 4 or (records.n_cells > 1).sum() < min(2, len(records)):
            return 0
        widths = (records.n_cells.tolist(), records.reach.tolist())
        return max((len(list(run)) for each in widths for width, run in groupby(each) if width > 1), default=0)

    best = max(candidates, key=longest_run)
    return best if longest_run(best) else candidates[DELIMITERS.index(",")]


def _recognise(candidates: list[Records], options: ReadOptions, expected: Expected) -> tuple[Records, int, bool] | None:
    """The first record that names all the needed columns, or that is as wide as a training file without names."""
    schema = expected.schema
    known = {name.casefold() for name in (schema.target, *(feature.name for feature in schema.features))}
    width = schema.reading.headerless_width
    found = []
    for records in candidates:
        for index in range(min(len(records), HEAD if options.skip_rows is None else 1)):
            if records.n_cells[index] < 0:
                break
            cells = records.cells(index)
            names = {name.casefold() for name in unique_names(cells)[0]}
            n_known = len(known.intersection(tidy(cell).casefold() for cell in cells))
            # A title may mention a column, but is then mostly empty.
            whole = (
                n_known and 2 * sum(map(bool, cells)) >= len(cells) and names >= set(map(str.casefold, expected.needed))
            )
            is_header = bool(whole) and options.header is not False
            if is_header or (
                width and not options.header and width - 1 <= len(cells) and records.reach[index] <= width
            ):
                rank = (records.lines[index], -n_known, -len(cells), records.delimiter != ",")
                found.append((rank, (records, index, is_header)))
                break
    return min(found, key=lambda item: item[0])[1] if found else None


def _is_value(cell: str) -> bool:
    """Whether a cell is a number or a date."""
    return is_number(cell) or bool(possible_formats(cell))


def _value_columns(rows: list[list[str]]) -> list[int]:
    """The columns that mostly hold numbers or dates."""
    columns = []
    for column in range(max(map(len, rows), default=0)):
        cells = [row[column] for row in rows[:12] if column < len(row) and not _is_gap(row[column])]
        if cells and 4 * sum(map(_is_value, cells)) >= 3 * len(cells):
            columns.append(column)
    return columns


def _is_gap(cell: str) -> bool:
    return cell in _NO_VALUE or is_missing_word(cell)


def _count_titles(records: Records, rows: list[list[str]]) -> int:
    """How many records stand above the header: titles, export details, a row of group names."""
    width = max(Counter(records.reach.tolist()).items(), key=lambda item: (item[1] * (item[0] > 1), item[0]))[0]
    width = min(width, _WIDEST_LOOK)
    sizes = [sum(map(bool, row)) for row in rows]
    for top in range(len(rows) - 1):
        row, before_gap = rows[top], bool((np.diff(records.lines[top : top + 8]) > 1).any())
        sparse = 2 * sizes[top] <= width and not (len(row) == width == 2 and row[1])
        narrow = len(row) < width and (len(row) < width - 1 or before_gap)
        comment = row[0].startswith(_COMMENTS) and records.n_cells[top] != records.n_cells[-1]
        if not (sparse or narrow or comment or _names_groups(rows[top:])):
            # With data right below it, a row of several cells is sparse data, or a header that the data outgrows.
            if top and _is_data(row, rows[top + 1 :]) and not rows[top - 1][0].startswith(_COMMENTS):
                while top and sizes[top - 1] > 1 and records.lines[top] == records.lines[top - 1] + 1:
                    top -= 1
            return top
    return len(rows) - 1 if len(rows) > 1 and sizes[-1] > 1 and max(sizes[:-1]) == 1 else 0


def _names_groups(rows: list[list[str]]) -> bool:
    """Whether the first row has gaps or repeats where the second has a name for every column."""
    first, second = rows[0], [cell for cell in rows[1] if cell]
    distinct = len(set(first) - {""})
    indexed = not first[0] and distinct == len(first) - 1  # the header that pandas and R write
    if indexed or distinct >= len(second) or len(set(second)) < len(second) or any(map(_is_value, first + second)):
        return False
    return any(column < len(rows[1]) and not _is_gap(rows[1][column]) for column in _value_columns(rows[2:]))


def _is_data(first: list[str], below: list[list[str]]) -> bool:
    """Whether the first row of a table is like the rows below it, and so no header."""
    valued = [column for column in _value_columns(below) if column < len(first) and not _is_gap(first[column])]
    if not all(_is_value(first[column]) for column in valued):
        return False
    words = [column for column, cell in enumerate(first) if column not in valued and not _is_gap(cell)]
    under = {column: [row[column] for row in below if column < len(row)] for column in words}
    recurring = sum(first[column] in cells for column, cells in under.items())
    if valued:
        repetitive = sum(len(set(cells)) < len(cells) for cells in under.values())
        named = repetitive > len(valued) or _are_headings([first[column] for column in valued], bool(words))
        return recurring > 0 or not named
    if not below:
        return all(map(_is_value, first))
    letters = len(set(first)) == len(first) and max(map(len, first)) == 1
    return recurring >= 2 and 3 * recurring >= 2 * len(words) and not letters


def _are_headings(cells: list[str], among_words: bool) -> bool:
    """Whether numbers name columns, as years, wavelengths and pandas' 0, 1, 2 do."""
    if not all(cell.isdecimal() and len(cell) < 10 for cell in cells):
        return False
    numbers = list(map(int, cells))
    steps = {after - before for before, after in pairwise(numbers)}
    if all(1900 <= number <= 2100 for number in numbers):
        return min(steps, default=1) > 0 and (among_words or len(numbers) > 2)
    return len(steps) == 1 and min(steps) > 0 and len(numbers) >= (3 if numbers[0] == 0 else 5)


def _after(records: Records, index: int) -> Position:
    start = Position(int(records.starts[index]), int(records.lines[index]))
    return scan(records.data, records.delimiter, start, final=True, most=1)[1]


def _with_header(records: Records, top: int, expected: Expected | None) -> Layout:
    names, notices = unique_names(records.cells(top))
    last = top
    if top + 1 < len(records) and _holds_units(records[top + 1 :], names, expected):
        last += 1
        notices += (f"Skipped line {records.lines[last]}, which holds units or labels, not data.",)
    body = _after(records, last)
    return Layout(records.delimiter, names, records.raw(top), body, int(records.reach[top]), notices=notices)


def _holds_units(records: Records, names: list[str], expected: Expected | None) -> bool:
    """Whether the first of the records below a header describes the columns."""
    row = records.cells(0)[:_WIDEST_LOOK]
    if any(map(_is_value, row)):
        return False
    if all(re.fullmatch(":?---+:?|", cell) for cell in row):  # the rule of a Markdown table
        return True
    filled = {column: cell for column, cell in enumerate(row) if not _is_gap(cell)}
    units = {column for column, cell in filled.items() if cell in UNITS or _UNIT.fullmatch(cell)}
    if expected:  # a stream's later rows may be long in coming, so only a row that is plainly units will do
        features = {feature.name.casefold() for feature in expected.schema.features}
        if set(row) == {"", "-"} and any(name.casefold() not in features for name in names):
            return True  # a dash is the unit of a count, and a data row would have its id or its target
        amounts = (feature.name for feature in expected.schema.features if not feature.categories)
        return 2 * len(units) > len(filled) and any(match_name(name, names) in units for name in amounts)
    below = [records.cells(index)[:_WIDEST_LOOK] for index in range(1, len(records))]
    over_values = filled.keys() & _value_columns(below)
    recurs = any(other[column : column + 1] == [cell] for other in below for column, cell in filled.items())
    return not recurs and (len(over_values) > 1 or bool(over_values & units))


def _without_header(records: Records, options: ReadOptions, expected: Expected | None) -> Layout:
    width = int(records.n_cells[0]) if expected else int(np.bincount(records.n_cells.clip(0)).argmax())
    names = [f"#{position}" for position in range(1, width + 1)]
    if expected:
        names = _names_by_position(names, expected.schema, options)
    notices = (
        ()
        if options.header is False
        else ("The first row looks like data, so the columns are called #1, #2 …; --header changes that.",)
    )
    body = Position(int(records.starts[0]), int(records.lines[0]))
    return Layout(records.delimiter, names, None, body, int(records.reach[0]), notices=notices)


def _names_by_position(names: list[str], schema: Schema, options: ReadOptions) -> list[str]:
    rules = schema.reading
    if rules.headerless_width is None:
        if options.header is False and len(names) == len(schema.features):
            return [feature.name for feature in schema.features]
        raise DataError(
            "The table has no header, so its columns cannot be matched with the model's. Add a header, or pass "
            f"--no-header with exactly the model's {counted(len(schema.features), 'feature')}, in order."
        )
    if len(names) == rules.headerless_width - 1:  # all but the target
        return [f"#{position + 1}" for position in range(len(names) + 1) if position != rules.target_position]
    if len(names) < rules.headerless_width:
        raise DataError(
            f"The table has no header and {counted(len(names), 'column')}, but the model's had "
            f"{rules.headerless_width}. Give the same columns, with or without the target."
        )
    return names


def _labels(records: Records, expected: Expected | None) -> frozenset[str]:
    if expected:
        lists = (expected.schema.classes, *(feature.categories for feature in expected.schema.features))
        return frozenset(category for categories in lists for category in categories)
    return frozenset(cell for index in range(len(records) - 3) for cell in records.cells(index)[:3])
