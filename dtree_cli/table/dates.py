"""Dates as people write them. A date's value is in seconds since 1970, in UTC if it names its zone."""

import functools
import math
import re
from collections.abc import Sequence
from datetime import UTC, datetime

import numpy as np
from numpy.typing import NDArray

from dtree_cli.arrays import Floats
from dtree_cli.model.schema import EPOCH

ISO = "%Y-%m-%d"  # stands for all of ISO 8601, with any time of day and zone

_ISO_SHAPE = re.compile(r"\d{4}-\d\d?-\d\d?(?:$|[T ]\d)")
_TIMES = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p")
_EPOCH_IN_UTC = EPOCH.replace(tzinfo=UTC)
_EXAMPLE = datetime(2001, 2, 3, tzinfo=UTC)
_FEW = 200  # cells, below which strptime is quicker than pandas

# Each shape of text, and the formats that it may be in. `_` is the character between its parts.
_SHAPES = {
    r"\d{4}([-/.])\d\d?\1\d\d?": ("%Y_%m_%d",),
    r"\d\d?([-/.])\d\d?\1\d{4}": ("%d_%m_%Y", "%m_%d_%Y"),
    r"(?:\d\d?(?=/)|\d\d(?=.\d\d))([-/.])\d\d?\1\d\d": ("%d_%m_%y", "%m_%d_%y"),
    r"\d\d?([-/ ])[A-Za-z]{3,9}\1\d{4}": ("%d_%b_%Y", "%d_%B_%Y"),
    r"\d\d?([-/ ])[A-Za-z]{3}\1\d\d": ("%d_%b_%y",),
    r"[A-Za-z]{3,9} \d\d?(,? )\d{4}": ("%b %d_%Y", "%B %d_%Y"),
    r"\d{4}(年)\d\d?月\d\d?日": ("%Y_%m月%d日",),
    r"(?:19|20)\d\d(-)\d\d": ("%Y_%m",),
}


def possible_formats(text: str) -> list[str]:
    """The formats that the shape of `text` suggests."""
    for shape, formats in _SHAPES.items() if len(text) > 5 and re.search(r"\d\d", text) else ():
        if match := re.match(rf"{shape}(?:$|[T ]\d)", text):
            return [pattern.replace("_", match[1]) for pattern in formats]
    return []


def fits(text: str, pattern: str) -> bool:
    """Whether `pattern` itself reads `text`, without the fallback to ISO."""
    if pattern == ISO:
        return not math.isnan(_read_iso(text))
    return any(not math.isnan(_read_exactly(text, whole)) for whole in _with_times(pattern))


def looks_numeric(pattern: str) -> bool:
    """Whether dates in this format pass for plain numbers."""
    return _EXAMPLE.strftime(pattern).replace(".", "", 1).isdecimal()


def read_date(text: str, pattern: str | None) -> float:
    """A date in ISO form or in `pattern`, which a time of day may follow. NaN if it is neither."""
    for whole in _with_times(pattern):
        if not math.isnan(value := _read_exactly(text, whole)):
            return value
    return _read_iso(text)


def read_dates(texts: Sequence[str], pattern: str | None) -> Floats:
    """`read_date` for many."""
    if len(texts) <= _FEW:
        return np.array([read_date(text, pattern) for text in texts], np.float64)
    import pandas as pd

    cells, values = np.array(texts, object), np.full(len(texts), np.nan)
    if formats := _with_times(pattern):
        left = np.flatnonzero([text not in ("now", "today") for text in texts])  # which pandas would take as dates
        if pattern and _digits(pattern):
            cells[:] = [_in_full(text, pattern) for text in texts]
        formats.sort(key=lambda whole: math.isnan(_read_exactly(texts[len(texts) // 2], whole)))
    else:
        left = np.flatnonzero([text[4:5] == text[7:8] == "-" for text in texts])
    for whole in formats or ["ISO8601"]:
        moments = pd.to_datetime(cells[left], format=whole, errors="coerce", utc=True, cache=False)
        values[left] = seconds(moments.tz_localize(None).to_numpy())
        left = left[np.isnan(values[left])]
    left = np.flatnonzero(np.isnan(values))
    values[left] = [_read_iso(text) for text in cells[left]]
    return values


def seconds(moments: NDArray[np.datetime64]) -> Floats:
    microseconds = moments.astype("datetime64[us]").view(np.int64)
    return np.where(np.isnat(moments), np.nan, microseconds / 1e6)


def _with_times(pattern: str | None) -> list[str]:
    if pattern is None or pattern == ISO:
        return []
    return [pattern] if re.search("%[HIMSfpcXT]", pattern) else [pattern + time for time in _TIMES]


def _read_exactly(text: str, pattern: str) -> float:
    try:
        return _seconds(datetime.strptime(_in_full(text, pattern), pattern))
    except ValueError:
        return np.nan


@functools.lru_cache
def _digits(pattern: str) -> int:
    """How many a format has, if it is nothing but digits."""
    example = _EXAMPLE.strftime(pattern)
    return len(example) if example.isdecimal() else 0


def _in_full(text: str, pattern: str) -> str:
    """Restore the zero that 01032024 loses as a number. strptime would cut a shorter run of digits anywhere."""
    if not text.isdecimal() or not (width := _digits(pattern)):
        return text
    return text.zfill(width) if len(text) >= width - (not pattern.startswith("%Y")) else ""


def _read_iso(text: str) -> float:
    if not _ISO_SHAPE.match(text):
        return np.nan
    try:
        return _seconds(datetime.fromisoformat(text))
    except ValueError:  # 2024-1-5 9:30, or a zone written as UTC
        padded = re.sub(r"(?<![\d.])\d(?!\d)", r"0\g<0>", text.removesuffix(" UTC"))
    try:
        return _seconds(datetime.fromisoformat(padded))
    except ValueError:
        return np.nan


def _seconds(moment: datetime) -> float:
    return (moment - (EPOCH if moment.tzinfo is None else _EPOCH_IN_UTC)).total_seconds()
