"""The columns that a model knows, and how their cells become numbers.

Every feature is encoded as float64: a number as itself, a date as seconds since 1970 (UTC), a category as its
position in `Feature.categories`. A missing cell is NaN.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

from dtree_cli.choices import Task
from dtree_cli.errors import UsageError, suggest
from dtree_cli.text import exact_number

ColumnType = Literal["numeric", "categorical", "date"]

UNSEEN = -1.0  # the code of a category that training never saw
SECONDS_PER_DAY = 86_400
EPOCH = datetime(1970, 1, 1)
# Databases write the calendar's last instant for "never", which a float rounds up to the year 10000.
EARLIEST, LATEST = ((end.replace(microsecond=0) - EPOCH).total_seconds() for end in (datetime.min, datetime.max))


@dataclass(frozen=True)
class Feature:
    name: str
    type: ColumnType
    categories: tuple[str, ...] = ()  # in order of first appearance
    date_format: str | None = None  # how the training file wrote its dates
    has_time: bool = False  # whether any training date had a time of day
    has_gaps: bool = False  # whether any training cell was missing
    decimals: int | None = None  # decimal places that write every training number, if a few do
    unit: str | None = None  # what the training file wrote after its numbers, such as %

    def show(self, value: float) -> str:
        """Write an encoded value as the user would."""
        if value != value:
            return "missing"
        if self.type == "categorical":
            return "unseen" if value == UNSEEN else self.categories[int(value)]
        if self.type == "date":
            moment = EPOCH + timedelta(seconds=min(max(float(value), EARLIEST), LATEST))
            return moment.isoformat(sep=" ").removesuffix(" 00:00:00")
        return exact_number(value)


@dataclass(frozen=True)
class ReadingRules:
    """What training learned or was told about its file, and new files are read by too."""

    missing_words: tuple[str, ...] = ()  # missing in every column, beside the empty cell and `?`
    headerless_width: int | None = None  # the number of columns, if the training file had no header
    target_position: int | None = None  # among those columns, from 0
    decimal: str | None = None  # the decimal mark, if the training file had commas in its numbers
    delimiter: str | None = None  # of that file: only files with the same separator inherit its decimal mark


@dataclass(frozen=True)
class Schema:
    features: tuple[Feature, ...]
    target: str
    classes: tuple[str, ...] = ()  # in order of first appearance; none for regression
    reading: ReadingRules = ReadingRules()

    @property
    def task(self) -> Task:
        return "classification" if self.classes else "regression"

    def feature_index(self, name: str) -> int:
        return find_name(name, [feature.name for feature in self.features], "feature")

    def class_index(self, name: str) -> int:
        return find_name(name, list(self.classes), "class")


def match_name(name: str, names: list[str]) -> int | None:
    """An exact name wins; otherwise case and outer spaces are ignored, if that leaves one match."""
    if name in names:
        return names.index(name)
    wanted = name.strip().casefold()
    loose = [index for index, other in enumerate(names) if other.strip().casefold() == wanted]
    return loose[0] if len(loose) == 1 else None


def find_name(name: str, names: list[str], noun: str) -> int:
    """Like `match_name`, for a name that the user typed."""
    index = match_name(name, names)
    if index is None:
        raise UsageError(f"There is no {noun} '{name}'. {suggest(name, names)}")
    return index
