"""What the text of one cell means. Nothing here imports pandas."""

import math
import unicodedata
from collections.abc import Iterable

from dtree_cli.errors import UsageError
from dtree_cli.model.schema import UNSEEN, Schema
from dtree_cli.table.categories import Vocabulary
from dtree_cli.table.dates import read_date
from dtree_cli.table.numbers import first_ambiguous, is_missing_word, read_number


def tidy(text: str) -> str:
    """A cell or a name without outer spaces or padding, and with its accents composed."""
    text = text.strip().strip("\0\ufeff\u200b").strip()
    return text if text.isascii() else unicodedata.normalize("NFC", text)


class Gaps:
    """The cells that are missing in every column: empty, `?`, and the user's words."""

    def __init__(self, words: Iterable[str] = ()) -> None:
        self.words = tuple(dict.fromkeys(map(tidy, words)))
        self.numbers = [number for word in self.words if (number := read_number(word)) is not None]
        self.exact = {"", "?", "？", *self.words}
        self.folded = {word.casefold() for word in self.words if len(word) > 2}  # NA is not sodium

    def __contains__(self, text: str) -> bool:
        return text in self.exact or (bool(self.folded) and text.casefold() in self.folded)


def encode_cell(schema: Schema, feature_index: int, text: str) -> float:
    """Encode a value that the user typed: NaN if it is missing, UNSEEN for a new category."""
    feature, text, gaps = schema.features[feature_index], tidy(text), Gaps(schema.reading.missing_words)
    if text in gaps:
        return math.nan
    if feature.type == "categorical":
        code = Vocabulary(feature.categories).find(text)
        return UNSEEN if code is None else float(code)
    if is_missing_word(text):
        return math.nan
    if feature.type == "date":
        if math.isnan(moment := read_date(text, feature.date_format)):
            raise UsageError(f"'{feature.name}' takes a date such as 2024-01-31, not '{text}'.")
        return moment
    # Thresholds are printed with a point, so a typed point is always the decimal mark.
    mark = schema.reading.decimal if "," in text else "."
    if mark is None and first_ambiguous([text], feature.unit):
        raise UsageError(f"'{text}' could have a decimal comma or a thousands comma. Write it without the comma.")
    number = read_number(text, mark or ".", feature.unit)
    if number is None:
        raise UsageError(f"'{feature.name}' takes a number, not '{text}'.")
    return math.nan if number in gaps.numbers else number
