"""How each SQL engine spells names, values and types. sqlglot quotes; the rest is what exactness needs."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

from sqlglot import exp

from dtree_cli.errors import DataError
from dtree_cli.export import DialectName
from dtree_cli.text import printable

_UNWRITABLE = re.compile(r"[\x00\ud800-\udfff]")
_SUBSTITUTION = "${"  # Spark fills in ${name} before it parses, even inside quotes and comments
_LONGEST_POSTGRES_NAME = 63
_GROUP = 30


@dataclass(frozen=True)
class Dialect:
    """In the templates, {} is an expression or a literal."""

    name: DialectName
    title: str
    double: Callable[[float], str]  # a finite float64, exactly
    infinity: str
    number: str  # a numeric column, as a comparison with a float64 needs it
    text: str  # a column of any type, as text
    is_nan: str | None  # SQLite has no NaN. The others sort it above every number.
    nan: str | None
    moment: str  # a date column
    moment_literal: str
    ticks_per_second: int  # how finely moments compare
    seconds: str  # a `moment` as seconds since 1970
    character: str  # by code point
    greatest: str
    most_case_leaves: int  # a larger CASE takes the engine longer to prepare than a table of branches does
    most_columns: float = math.inf

    def identifier(self, name: str) -> str:
        if _UNWRITABLE.search(name) or not name or (self.name == "spark" and _SUBSTITUTION in name):
            raise DataError(f"{self.title} cannot quote the name '{name}'. Rename it, or use --to python.")
        return exp.to_identifier(name, quoted=True).sql(self.name)

    def folded(self, name: str) -> str:
        """What is left of a quoted name when the engine compares it with another."""
        if self.name == "postgres":
            return name.encode(errors="replace")[:_LONGEST_POSTGRES_NAME].decode(errors="ignore")
        return name.lower() if self.name == "spark" else re.sub("[A-Z]", lambda letter: letter[0].lower(), name)

    def string(self, text: str) -> str:
        """Control characters are spelled by their codes, so that the query is inert on a terminal."""
        if _UNWRITABLE.search(text):
            raise DataError(f"SQL text cannot hold the value '{text}'. Clean the data, or use --to python.")
        pieces, start = [], 0
        for at, letter in enumerate(text):
            if printable(letter) != letter or text.startswith(_SUBSTITUTION, at):
                pieces += [exp.Literal.string(text[start:at]).sql(self.name), self.character.format(ord(letter))]
                start = at + 1
        return joined([*pieces, exp.Literal.string(text[start:]).sql(self.name)], " || ")

    def literal(self, value: float) -> str:
        if math.isinf(value):
            return self.infinity if value > 0 else f"-{self.infinity}"
        return self.double(float(value))


def comment(text: str) -> str:
    """A comment that nothing in `text` can end or extend. In Spark a final backslash would take in the next line."""
    line = printable(text).replace(_SUBSTITUTION, "$ {")
    return f"-- {line}." if line.endswith("\\") else f"-- {line}"


def joined(items: list[str], separator: str, function: str = "") -> str:
    """Join in groups, since engines limit both an expression's depth and a function's arguments."""
    while len(items) > _GROUP:
        items = [_group(items[at : at + _GROUP], separator, function) for at in range(0, len(items), _GROUP)]
    return _group(items, separator, function) if function else separator.join(items)


def _group(items: list[str], separator: str, function: str) -> str:
    return items[0] if len(items) == 1 else f"{function}({separator.join(items)})"


def _sqlite_double(value: float) -> str:
    """SQLite's own reading of decimals is off by one bit for some, so those are written so as to leave no doubt."""
    if value == 0:
        return "0.0"
    if 1e-100 < abs(value) < 1e100:
        spacing = abs(value - math.nextafter(value, 0))
        near_halfway = abs(float(Decimal(repr(value)) - Decimal(value))) > 0.48 * spacing
        return f"{value:.18g}" if near_halfway else repr(value)
    # At the extremes no decimal is safe, but a whole number times powers of two is.
    fraction, exponent = math.frexp(value)
    whole, rest = divmod(abs(exponent - 53), 62)
    factors = [f"CAST({int(fraction * 2**53)} AS DOUBLE PRECISION)", *[str(2**62)] * whole, str(2**rest)]
    return f"({(' * ' if exponent > 0 else ' / ').join(factors)})"


DIALECTS: dict[DialectName, Dialect] = {
    "sqlite": Dialect(
        name="sqlite",
        title="SQLite",
        double=_sqlite_double,
        infinity="9e999",
        number="CAST(NULLIF({}, '') AS REAL)",  # or a column of text would compare as text, and its empty cells as 0
        text="{}",
        is_nan=None,
        nan=None,
        moment="julianday({})",
        moment_literal="julianday('{}')",
        ticks_per_second=1000,
        seconds="round(({} - 2440587.5) * 86400000) / 1000",
        character="char({})",
        greatest="max",
        most_case_leaves=4000,
        most_columns=2000,
    ),
    "duckdb": Dialect(
        name="duckdb",
        title="DuckDB",
        double=lambda value: repr(value) if "e" in repr(value) else f"{value!r}e0",  # or it would be a DECIMAL
        infinity="'Infinity'::DOUBLE",
        number="{}",
        text="CAST({} AS TEXT)",
        is_nan="isnan({})",
        nan="'NaN'::DOUBLE",
        moment="CAST({} AS TIMESTAMP)",
        moment_literal="TIMESTAMP '{}'",
        ticks_per_second=10**6,
        seconds="epoch_us({}) / 1e6",
        character="chr({})",
        greatest="greatest",
        most_case_leaves=1000,
    ),
    "postgres": Dialect(
        name="postgres",
        title="PostgreSQL",
        double=lambda value: f"{value!r}::float8",
        infinity="'Infinity'::float8",
        number="{}",
        text="CAST({} AS TEXT)",
        is_nan="({} = 'NaN'::float8)",
        nan="'NaN'::float8",
        moment="CAST({} AS TIMESTAMP)",
        moment_literal="TIMESTAMP '{}'",
        ticks_per_second=10**6,
        seconds="CAST(EXTRACT(EPOCH FROM {}) AS float8)",
        character="chr({})",
        greatest="greatest",
        most_case_leaves=1000,
        most_columns=1600,
    ),
    "spark": Dialect(
        name="spark",
        title="Spark SQL",
        double=lambda value: f"{value!r}D",
        infinity="double('Infinity')",
        number="{}",
        text="CAST({} AS STRING)",
        is_nan="isnan({})",
        nan="double('NaN')",
        moment="CAST({} AS TIMESTAMP_NTZ)",
        moment_literal="TIMESTAMP_NTZ '{}'",
        ticks_per_second=10**6,
        seconds="timestampdiff(MICROSECOND, TIMESTAMP_NTZ '1970-01-01', {}) / 1e6",
        character="'\\u{:04x}'",
        greatest="greatest",
        most_case_leaves=200,  # its generated Java must fit in 64 KB a method
    ),
}
