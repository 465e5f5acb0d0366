"""What the text of one cell means."""

import math
import unicodedata
from datetime import datetime

from dtree_cli.errors import UsageError
from dtree_cli.model.schema import EPOCH, UNSEEN, Schema


def fold(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip()).casefold()


def encode_cell(schema: Schema, feature_index: int, text: str) -> float:
    """Encode a value that the user typed: NaN if it is missing, UNSEEN for a new category."""
    feature, text = schema.features[feature_index], text.strip()
    if text in ("", "?", *schema.reading.missing_words):
        return math.nan
    if feature.type == "categorical":
        if text in feature.categories:
            return float(feature.categories.index(text))
        return next((float(code) for code, name in enumerate(feature.categories) if fold(name) == fold(text)), UNSEEN)
    try:
        return (datetime.fromisoformat(text) - EPOCH).total_seconds() if feature.type == "date" else float(text)
    except ValueError:
        raise UsageError(f"'{text}' is not a {'date' if feature.type == 'date' else 'number'}.") from None
