"""Conditions that users type to pick the rows of a node. All that `conditions.describe` prints can be read back."""

import csv
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from dtree_cli.arrays import Floats, Ints
from dtree_cli.errors import UsageError, suggest
from dtree_cli.model.schema import UNSEEN, Schema
from dtree_cli.model.tree import SPREAD
from dtree_cli.table.cells import encode_cell, tidy

PASS, FAIL = 0, 1

_ORDERINGS = {"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal}
_SIGNS = {"<=": "<=", "≤": "<=", ">=": ">=", "≥": ">=", "<": "<", ">": ">"}
_SIGNS |= {"!=": "not in", "≠": "not in", "=": "in", "==": "in"}
_ENDING = re.compile(r"(.*?)( or unseen)?( or missing)?", re.DOTALL | re.IGNORECASE)
_LOWER_BOUND = re.compile(r"([^<≤]+)(<=|<|≤)(.+)", re.DOTALL)
_LIST = re.compile(r"(in|not in)\s*\{(.*)\}", re.DOTALL | re.IGNORECASE)
_FACTOR = re.compile(r"([+-]?)\s*(?:(\d+\.?\d*(?:e[+-]?\d+)?)\s*\*\s*)?")

Test = tuple[str, tuple[float, ...]]  # an ordering and its bound, or "in" or "not in" and their values
Terms = tuple[tuple[int, float], ...]  # (feature, coefficient); a single one unless it is a weighted sum


@dataclass(frozen=True)
class Filter:
    text: str
    terms: Terms
    tests: tuple[Test, ...]  # a known value must pass them all
    gaps: int | None = None  # PASS or FAIL, where the text says what becomes of a missing value

    def branches(self, features: Floats, rows: Ints) -> Ints:
        """PASS or FAIL for each row, or SPREAD for a gap that the text leaves open."""
        with np.errstate(all="ignore"):
            values = sum((factor * features[feature, rows] for feature, factor in self.terms), np.zeros(len(rows)))
        passing = np.ones(len(rows), bool)
        for sign, operands in self.tests:
            if sign in _ORDERINGS:
                passing &= _ORDERINGS[sign](values, operands[0])
            else:
                passing &= np.isin(values, operands, invert=sign == "not in")
        gaps = SPREAD if self.gaps is None else self.gaps
        return np.where(np.isnan(values), gaps, np.where(passing, PASS, FAIL)).astype(np.int32)


def parse_filter(schema: Schema, text: str) -> Filter:
    """Names and categories can hold any sign, so each way to read the text is tried against the real ones."""
    text, complaint = tidy(text), None
    ending = _ENDING.fullmatch(text)
    assert ending
    readings = [(text, None), (ending[1] + (ending[2] or ""), PASS), (ending[1], PASS if ending[3] else None)]
    for body, gaps in readings if ending[3] else readings[::2]:
        for terms, lower, rest in _subjects(schema, body):
            try:
                for found in _predicates(schema, Filter(text, terms, (), gaps), rest):
                    bounds = [(sign, (_value(schema, terms, sign, bound),)) for sign, bound in lower]
                    return replace(found, tests=(*bounds, *found.tests))
            except UsageError as error:
                complaint = complaint or error
    raise complaint or UsageError(_unreadable(schema, text))


def _subjects(schema: Schema, text: str) -> Iterator[tuple[Terms, list[tuple[str, str]], str]]:
    """What the text may be about, any lower bound that stands before it, and the text that follows it."""
    for feature, rest in _leading_names(schema, text):
        yield ((feature, 1.0),), [], rest
    if bounded := _LOWER_BOUND.fullmatch(text):
        for feature, rest in _leading_names(schema, bounded[3].strip()):
            yield ((feature, 1.0),), [(">" if bounded[2] == "<" else ">=", bounded[1].strip())], rest
    terms: list[tuple[int, float]] = []
    while (factor := _FACTOR.match(text)) and (factor[1] or not terms):
        names = _leading_names(schema, text[factor.end() :])
        if not names or schema.features[names[0][0]].type != "numeric":
            return
        feature, text = names[0]
        terms.append((feature, float(factor[1] + (factor[2] or "1"))))
    yield tuple(terms), [], text


def _leading_names(schema: Schema, text: str) -> list[tuple[int, str]]:
    """The features whose name starts the text, with what follows: the longest first, then the exact."""
    found = [
        (-len(name), not text.startswith(name), index)
        for index, name in enumerate(feature.name for feature in schema.features)
        if text[: len(name)].casefold() == name.casefold()
    ]
    return [(index, text[-length:].strip()) for length, _, index in sorted(found)]


def _predicates(schema: Schema, subject: Filter, text: str) -> Iterator[Filter]:
    words = " ".join(text.casefold().split())
    if words in ("is missing", "is unseen"):
        yield replace(subject, tests=(("in", ()),), gaps=PASS if words == "is missing" else subject.gaps)
    elif words in ("is known", "is not missing"):
        yield replace(subject, gaps=FAIL if subject.gaps is None else PASS)
    elif listed := _LIST.fullmatch(text):
        values = tuple(_value(schema, subject.terms, "in", item) for item in _items(listed[2]))
        yield replace(subject, tests=((listed[1].lower(), values),))
    elif signs := [sign for sign in _SIGNS if text.startswith(sign)]:
        sign = max(signs, key=len)
        if text[1:] in schema.features[subject.terms[0][0]].categories:  # one that starts with =
            sign = min(signs, key=len)
        value = _value(schema, subject.terms, _SIGNS[sign], text[len(sign) :].strip())
        yield replace(subject, tests=((_SIGNS[sign], (value,)),))


def _items(text: str) -> list[str]:
    try:
        return next(csv.reader([text], skipinitialspace=True))
    except csv.Error:
        raise UsageError(f"Cannot read the list {{{text}}}. Put a category that has a line break in quotes.") from None


def _value(schema: Schema, terms: Terms, sign: str, text: str) -> float:
    feature = schema.features[terms[0][0]]
    if feature.type == "categorical" and sign in _ORDERINGS:
        raise UsageError(f"'{feature.name}' holds categories, which have no order. Use =, != or in {{a, b}}.")
    if text in feature.categories:
        return float(feature.categories.index(text))
    value = encode_cell(schema, terms[0][0], text)
    if math.isnan(value):
        raise UsageError(f"'{text}' is not a value of '{feature.name}'. For its gaps, write: {feature.name} is missing")
    if feature.type == "categorical" and value == UNSEEN:
        raise UsageError(f"'{feature.name}' has no category '{text}'. {suggest(text, feature.categories)}")
    return value


def _unreadable(schema: Schema, text: str) -> str:
    names = [feature.name for feature in schema.features]
    subject, *rest = re.split(r"\s*[=<>!≤≥≠]| is | not in| in ?\{", text, maxsplit=1)
    if rest and subject.casefold() not in map(str.casefold, names):
        return f"There is no feature '{subject}'. {suggest(subject, names)}"
    return f"Cannot read the condition '{text}'. Write COL=VALUE, 'COL<=5', 'COL in {{a, b}}' or 'COL is missing'."
