"""Answers, shares and evidence in words and colours, the same in every explanation."""

from dtree_cli.analysis.evidence import Evidence
from dtree_cli.model.schema import Schema
from dtree_cli.text import counted, printable, rounded_number, weight_text

MOST_LEVELS = 8  # a longer list of categories is shortened on screen

# The terminal's own colours suit its background. Blue and yellow come first, as nearly everyone tells them apart.
_COLOURS = ("blue", "yellow", "magenta", "cyan", "green", "red")
_CLASS_STYLES = (*_COLOURS, *(f"bright_{colour}" for colour in _COLOURS))


def class_style(label: int | None) -> str:
    return "cyan" if label is None else _CLASS_STYLES[label % len(_CLASS_STYLES)]


def percent(share: float) -> str:
    """Never rounded to none or all."""
    if 0 < share < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 - 1e-12 else f"{share:.0%}"


def answer_text(prediction: str | float) -> str:
    return printable(prediction) if isinstance(prediction, str) else rounded_number(prediction)


def commonest(amounts: tuple[float, ...], most: int) -> list[int]:
    """The classes that have any amount, the largest first."""
    present = [label for label, amount in enumerate(amounts) if amount > 0]
    return sorted(present, key=lambda label: -amounts[label])[:most]


def evidence_text(schema: Schema, evidence: Evidence) -> str:
    """'14 training rows: Yes 9 (64%), No 5 (36%)'."""
    if not evidence.rows:
        return "no training rows, so it answers as its parent does"
    rows = counted(evidence.rows, "training row")
    if evidence.deviation is not None:
        return f"{rows}, with a standard deviation of {rounded_number(evidence.deviation)}"
    present = commonest(evidence.counts, len(evidence.counts))
    parts = [
        f"{printable(schema.classes[label])} {weight_text(evidence.counts[label])} ({percent(evidence.shares[label])})"
        for label in present[:5]
    ]
    rest = f" and {counted(len(present) - 5, 'more class', 'more classes')}" if len(present) > 5 else ""
    return f"{rows}: {', '.join(parts)}{rest}"
