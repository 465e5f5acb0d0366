"""Encode a table as a model expects it: the types are the model's, the spelling is the file's."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from dtree_cli.arrays import Floats, Ints
from dtree_cli.errors import DataError, suggest
from dtree_cli.model.schema import UNSEEN, Feature, Schema, match_name
from dtree_cli.table.categories import Vocabulary
from dtree_cli.table.infer import shortened
from dtree_cli.table.pasted import separator_advice
from dtree_cli.table.spelling import Ambiguous, Spelling
from dtree_cli.table.table import Table
from dtree_cli.table.values import Parsed, parse_dates, parse_numbers, plain_numbers
from dtree_cli.text import and_more, counted


@dataclass(frozen=True)
class Cell:
    """A cell to tell the user about."""

    place: str  # such as "line 5"
    column: str
    text: str

    def __str__(self) -> str:
        return f"'{shortened(self.text)}' in column '{self.column}' on {self.place}"


@dataclass(frozen=True, eq=False)
class Rows:
    """Every data row of a table, encoded."""

    features: Floats  # (features, rows); NaN where a cell is missing or unreadable, or its column absent
    table: Table
    columns: dict[int, int]  # feature: its position in the table
    unreadable: dict[int, Ints] = field(default_factory=dict)  # feature: the rows whose cell is no number or date
    notices: tuple[str, ...] = ()

    def cell(self, feature: int, row: int) -> Cell:
        column = self.columns[feature]
        texts = self.table.take(slice(row, row + 1)).texts(column)
        return Cell(self.table.place(row), self.table.names[column], texts.tidy[0])

    def unreadable_notices(self) -> list[str]:
        return [
            f"Read {counted(len(rows), 'unreadable cell')} as missing: first {self.cell(feature, int(rows[0]))}."
            for feature, rows in self.unreadable.items()
        ]


class Encoder:
    """Matches a table's columns with a schema's features. With `only_needed`, the others are not even read."""

    def __init__(self, schema: Schema, names: list[str], needed: Sequence[int] | None, *, only_needed: bool) -> None:
        self.schema = schema
        self.needed = set(range(len(schema.features)) if needed is None else needed)
        exact = {name: position for position, name in enumerate(names)}
        claimed = {feature.name for feature in schema.features} | {schema.target}
        self.columns: dict[int, int] = {}
        for index, feature in enumerate(schema.features):
            if only_needed and index not in self.needed:
                continue
            position = exact[feature.name] if feature.name in exact else match_name(feature.name, names)
            if position is not None and (feature.name in exact or names[position] not in claimed):
                self.columns[index] = position
        if absent := [schema.features[index].name for index in sorted(self.needed - self.columns.keys())]:
            raise absent_columns(absent, [name for name in names if name not in claimed] or names)
        self.vocabularies = {
            index: Vocabulary(schema.features[index].categories)
            for index in self.columns
            if schema.features[index].type == "categorical"
        }

    def fetch(self, table: Table, spelling: Spelling, also: Sequence[int] = (), as_text: Sequence[int] = ()) -> None:
        wordy = [column for index, column in self.columns.items() if self.schema.features[index].type != "numeric"]
        spelling.fetch(table, {*self.columns.values(), *also}, [*wordy, *as_text])

    def encode(self, table: Table, spelling: Spelling, *, whole: bool = True) -> Rows:
        """`whole` is false for a block of a stream, whose spelling only the stream's first rows may decide."""
        self.fetch(table, spelling)
        features, unreadable = np.empty((len(self.schema.features), len(table))), {}
        for index, feature in enumerate(self.schema.features):
            if index not in self.columns:
                features[index] = np.nan
            elif index in self.vocabularies:
                features[index] = self._codes(table, spelling, index)
            else:
                try:
                    parsed = read_amounts(table, spelling, self.columns[index], feature, whole=whole)
                except Ambiguous:
                    if index in self.needed:
                        raise
                    parsed = Parsed(np.full(len(table), np.nan))
                features[index] = parsed.values
                if len(parsed.unreadable):
                    unreadable[index] = parsed.unreadable
        return Rows(features, table, self.columns, unreadable)

    def _codes(self, table: Table, spelling: Spelling, index: int) -> Floats:
        texts, find = table.texts(self.columns[index]), self.vocabularies[index].find
        codes = [
            np.nan if text in spelling.gaps else UNSEEN if (code := find(text)) is None else code for text in texts.tidy
        ]
        return np.array(codes, np.float64)[texts.codes]


def read_amounts(table: Table, spelling: Spelling, column: int, feature: Feature, *, whole: bool) -> Parsed:
    """A column that the model knows as numbers or as dates."""
    if feature.type == "date":
        if (moments := table.dates(column)) is not None:
            return Parsed(moments)
        shown = (table if whole else spelling.sample).texts(column).tidy
        pattern = spelling.date_format(column, shown, feature.date_format)
        return parse_dates(
            table.texts(column), spelling.gaps, pattern or spelling.options.date_format or feature.date_format
        )
    if (numbers := table.numbers(column)) is not None:
        return plain_numbers(numbers, spelling.gaps)
    texts = table.texts(column)
    return parse_numbers(
        texts, spelling.gaps, spelling.mark(column, texts.tidy, feature.unit, whole=whole), feature.unit
    )


def absent_columns(absent: list[str], names: list[str]) -> DataError:
    listed = ", ".join(f"'{name}'" for name in absent[:5]) + and_more(len(absent) - 5)
    advice = suggest(absent[0], names).replace("Choose from:", "It has:")
    if len(names) == 1 and absent[0] in names[0]:
        advice = separator_advice(names) or advice
    return DataError(
        f"The table lacks the {'columns' if absent[1:] else 'column'} {listed}, which the model needs. {advice}"
    )
