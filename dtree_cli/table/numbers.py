"""Numbers as people write them: with either decimal mark, thousands marks, currency signs and units."""

import functools
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import islice

MARKS = (".", ",")
OTHER_MARK = {".": ",", ",": "."}
_UNIT_WORDS = """% ‰ ° °C °F μg mg g kg t lb lbs oz μm mm cm m km in ft mi m2 m3 km2 sqft ml mL l L ms s sec min h hr
hrs hours days weeks months yr yrs years km/h m/s mph mpg rpm bpm hp W kW kWh V Hz Pa hPa kPa mmHg mg/dL mg/L ppm
kcal KB MB GB TB pcs 元 万元 岁 年 天 米 厘米 克 千克 公斤"""
UNITS = frozenset(_UNIT_WORDS.split())
CURRENCY = r"(?:(?:US|R|A|C|HK)?\$|[€£¥₹₩₽]|USD|EUR|GBP|CHF|CNY|JPY)"

# Spreadsheet errors count too. In a column of text, all of these are categories.
_MISSING_WORDS = (
    *("NA", "N/A", "NaN", "NULL", "None", "-", "--", "–", "—", ".", "N.A.", "<NA>", "NaT", "\\N"),
    *("#N/A", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!"),
)
_MISSING = frozenset(word.casefold() for word in _MISSING_WORDS)
_THREE_DIGITS = re.compile(r"[.,]\d\d\d(?![\d.,]|[eE][-+\d])")
_CURRENCY = re.compile(CURRENCY)
_SIGNS = {"USD": "$", "US$": "$", "EUR": "€", "GBP": "£", "CNY": "¥", "JPY": "¥"}
_ENOUGH = 2_000  # distinct cells in which to look for the decimal mark


@functools.cache
def _pattern(mark: str) -> re.Pattern[str]:
    point, other = re.escape(mark), OTHER_MARK[mark]
    grouped = rf"[1-9]\d{{0,2}}(?:[{other} '’]\d{{3}})+|[1-9]\d?(?:[{other}]\d\d)+[{other}]\d{{3}}"  # 12,34,567 too
    return re.compile(
        rf"(\()?([-+])?(?:{CURRENCY} ?)?([-+])?(?={point}?\d)(\d*|{grouped})(?:{point}(\d*))?([eE][-+]?\d+)?"
        rf" ?(?:{CURRENCY}|([^\d\s.,'’()+-][^\s()]*))?(-)?(?(1)\))",
        re.ASCII,
    )


def is_missing_word(text: str) -> bool:
    """Whether a cell of a numeric or date column says that it has no value."""
    return text.casefold() in _MISSING


def _match(text: str, mark: str) -> re.Match[str] | None:
    if not text.isascii():
        # Superscripts would turn into digits: 10² is not 102.
        if re.search(r"\d[²³¹⁰-⁹]", text):
            return None
        text = unicodedata.normalize("NFKC", text).replace("−", "-").replace("–", "-")
    return _pattern(mark).fullmatch(text)


def parse_number(text: str, mark: str, unit: str | None = None) -> float | None:
    """The number that `text` is with this decimal mark, correctly rounded. It may be followed by `unit`."""
    match = _match(text, mark)
    if match is None:
        return float(text) if text.lower().lstrip("+-") in ("inf", "infinity") and text[1] not in "+-" else None
    bracket, sign, inner_sign, whole, fraction, exponent, suffix, last_sign = match.groups("")
    signs = bracket + sign + inner_sign + last_sign
    if len(signs) > 1 or (suffix and suffix != unit):
        return None
    if not whole.isdigit():
        whole = whole.replace(OTHER_MARK[mark], "").replace(" ", "").replace("'", "").replace("’", "")
    value = float(f"{whole}.{fraction}{exponent}")
    return -value if signs and signs != "+" else value


def read_number(text: str, mark: str = ".", unit: str | None = None) -> float | None:
    """Like `parse_number`, but the other mark is taken where only it makes sense of the text."""
    if mark == "." and "_" not in text and "," not in text:
        try:
            return None if math.isnan(value := float(text)) else value
        except ValueError:
            pass
    number = parse_number(text, mark, unit)
    return parse_number(text, OTHER_MARK[mark], unit) if number is None else number


def is_number(text: str) -> bool:
    """Whether `text` is a number, with or without a unit."""
    return read_number(text) is not None or read_number(text, unit=common_unit([text])) is not None


def common_unit(texts: Sequence[str]) -> str | None:
    """The unit that most of the numbers among `texts` carry."""
    matches = (_match(text, ".") or _match(text, ",") for text in texts)
    suffixes = Counter(match[7] for match in matches if match)
    return next((unit for unit, _ in suffixes.most_common(1) if unit in UNITS), None)


def shown_marks(texts: Sequence[str], unit: str | None) -> set[str]:
    """The decimal marks that some of `texts` can only be read by."""
    shown = set()
    for text in islice((text for text in texts if "," in text or "." in text), _ENOUGH):
        fitting = [mark for mark in MARKS if parse_number(text, mark, unit) is not None]
        if len(fitting) == 1:
            shown.add(fitting[0])
    return shown


def first_ambiguous(texts: Sequence[str], unit: str | None) -> str | None:
    """A number such as 1,234, whose value depends on the decimal mark. One with a comma comes first."""
    if not _THREE_DIGITS.search("\n".join(texts)):
        return None
    for sign in (",", "."):
        for text in texts:
            if (
                sign in text
                and _THREE_DIGITS.search(text)
                and all(parse_number(text, m, unit) is not None for m in MARKS)
            ):
                return text
    return None


def first_ambiguous_price(texts: Sequence[str], unit: str | None) -> str | None:
    """Like `first_ambiguous`, among the cells with a currency. Money seldom has three decimals."""
    joined = "\n".join(texts)
    if not (_THREE_DIGITS.search(joined) and _CURRENCY.search(joined)):
        return None
    return first_ambiguous(list(filter(_CURRENCY.search, texts)), unit)


def currencies(texts: Sequence[str]) -> list[str]:
    """The different currencies that `texts` name, in order."""
    shapes = "\n".join(texts).encode(errors="replace").translate(None, b"0123456789.,").split(b"\n")
    found = _CURRENCY.findall(unicodedata.normalize("NFKC", b"\n".join(dict.fromkeys(shapes)).decode()))
    return list(dict.fromkeys(_SIGNS.get(sign, sign) for sign in found))
