"""Which spellings are one category."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property

_SHORT_WORDS = frozenset(["no", "ok", "on", "up", "ja", "si", "yes", "true"])
_FLAGS = ({"y", "n"}, {"t", "f"}, {"m", "f"})  # single letters that are words, not codes
_WHOLE_WITH_POINT = re.compile(r"(-?\d+)\.0+")


def fold(text: str) -> str:
    """What is left of a cell without its letter case, its Unicode form, a full stop, and the `.0` of a whole number."""
    if text.endswith(".") and text[-2:-1].isalpha():
        text = text[:-1]
    if not text.isascii():
        return unicodedata.normalize("NFKC", text).casefold()
    if text.endswith("0") and (match := _WHOLE_WITH_POINT.fullmatch(text)):
        return match[1]
    return text.lower()


def all_differ(texts: Sequence[str]) -> bool:
    """Whether no two texts are even alike, as in any tidy column."""
    joined = "".join(texts)
    return len(set(map(str.lower if joined.isascii() and "." not in joined else fold, texts))) == len(texts)


def spelling_groups(texts: Sequence[str]) -> list[list[int]]:
    """The positions of the texts that make up each category, in order of first appearance."""
    by_key: dict[str, list[int]] = {}
    for position, text in enumerate(texts):
        by_key.setdefault(fold(text), []).append(position)
    groups: list[list[int]] = []
    flags = _are_flags(by_key)
    for key, members in by_key.items():
        if len(members) > 1 and not flags and _are_codes(key, [texts[member] for member in members]):
            by_text: dict[str, list[int]] = {}
            for member in members:
                by_text.setdefault(texts[member].rstrip("."), []).append(member)
            groups += by_text.values()
        else:
            groups.append(members)
    return sorted(groups)


def _are_flags(by_key: dict[str, list[int]]) -> bool:
    return len(by_key) == 2 and set(by_key) in _FLAGS


def _are_codes(key: str, spellings: list[str]) -> bool:
    """Whether case tells these spellings apart, as it does genotypes (Aa, AaBb) and ratings (Aaa)."""
    if key in _SHORT_WORDS or len(key) > 4 or not (key.isalpha() and all(map(str.isascii, spellings))):
        return False
    cased = {text.rstrip(".") for text in spellings}
    irregular = cased - {key, key.upper(), key.title()}
    return len(cased) > 1 and (len(key) <= 2 or len(set(key)) == 1 or bool(irregular))


class Vocabulary:
    """Finds cells among the categories of a model, as training would have joined them."""

    def __init__(self, categories: Sequence[str]) -> None:
        self.categories = categories
        self.codes = {category: code for code, category in enumerate(categories)}

    @cached_property
    def _by_key(self) -> dict[str, list[int]]:
        by_key: dict[str, list[int]] = {}
        for code, category in enumerate(self.categories):
            by_key.setdefault(fold(category), []).append(code)
        return by_key

    def find(self, text: str) -> int | None:
        if text in self.codes:
            return self.codes[text]
        key = fold(text)
        alike = self._by_key.get(key, [])
        if len(alike) == 1 and (_are_flags(self._by_key) or not _are_codes(key, [text, self.categories[alike[0]]])):
            return alike[0]
        return None
