"""Numbers and users' text, written for people."""

import re

# Control characters, line separators and bidirectional overrides would act on a terminal, not show in it.
_BEYOND_ASCII = r"\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff"
_INVISIBLE = re.compile(rf"[\x00-\x1f{_BEYOND_ASCII}]")
_INVISIBLE_IN_JSON = re.compile(f"[{_BEYOND_ASCII}]")


def printable(text: str) -> str:
    """Spell out control characters as escapes, so that the text is one inert line."""
    return _INVISIBLE.sub(lambda match: ascii(match.group())[1:-1], text)


def inert_json(text: str) -> str:
    """Escape the control characters that JSON allows as they are."""
    return _INVISIBLE_IN_JSON.sub(lambda match: f"\\u{ord(match.group()):04x}", text)


def exact_number(value: float) -> str:
    """The shortest decimal that reads back as `value`."""
    return repr(float(value)).removesuffix(".0")


def rounded_number(value: float, digits: int = 4) -> str:
    """About `digits` significant digits, without an exponent at everyday sizes."""
    return f"{value:,.0f}" if 10 ** (digits - 1) <= abs(value) < 1e15 else f"{value:,.{digits}g}"


def weight_text(weight: float) -> str:
    """A count of rows, which gaps and row weights can make fractional."""
    return f"{weight:,.2f}".rstrip("0").rstrip(".") if weight >= 0.01 or not weight else f"{weight:.2g}"


def counted(count: float, noun: str, plural: str | None = None) -> str:
    """'1 leaf', '1,200 leaves'."""
    return f"{weight_text(count)} {noun if count == 1 else plural or noun + 's'}"


def and_more(count: int, noun: str = "", plural: str | None = None) -> str:
    """' and 3 more', or ' and 3 more leaves', to end a list that was cut short. Empty if `count` is not above 0."""
    if count <= 0:
        return ""
    return f" and {counted(count, f'more {noun}', plural and f'more {plural}')}" if noun else f" and {count:,} more"
