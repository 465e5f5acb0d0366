"""The column to predict, and the columns that say how rows count."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from dtree_cli import limits
from dtree_cli.arrays import Bools, Floats, Ints
from dtree_cli.choices import Task
from dtree_cli.errors import DataError, UsageError
from dtree_cli.model.schema import Feature, Schema
from dtree_cli.table.categories import Vocabulary
from dtree_cli.table.encode import read_amounts
from dtree_cli.table.infer import Column, Typist, decimal_places, shortened
from dtree_cli.table.numbers import common_unit, read_number
from dtree_cli.table.spelling import probe
from dtree_cli.table.table import Table
from dtree_cli.table.values import is_gap, parse_numbers

MOST_NUMBERED_CLASSES = 10
_REPEATED = 0.75  # the share of distinct values up to which they count as repeated


@dataclass(frozen=True, eq=False)
class Target:
    values: Floats  # NaN where a row has none
    classes: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()

    def among(self, rows: Bools | slice, n_known: int) -> "Target":
        """Some rows' targets. Beyond the first `n_known`, only the classes that those rows have remain."""
        if not self.classes or isinstance(rows, slice):
            return Target(self.values[rows], self.classes)
        codes, present = pd.factorize(np.concatenate([np.arange(n_known), self.values[rows]]))
        return Target(codes[n_known:].astype(np.float64), tuple(self.classes[int(code)] for code in present))


def read_target(typist: Typist, position: int, task: Task | None, prefer_classes: bool) -> Target:
    column = typist[position]
    if column.is_empty:
        raise DataError(f"The target '{column.name}' has no values. Choose another column with -t.")
    notices: tuple[str, ...] = ()
    if task is None and column.feature.type == "numeric":
        task, notices = _guess_task(column, prefer_classes)
    if task == "regression":
        return _amounts(typist, position)
    if task is None and column.feature.type == "date":
        raise UsageError(f"The target '{column.name}' holds dates. Pass --task classification to take each as a class.")
    labels = column if column.feature.type == "categorical" else _labels(typist, position)
    if len(labels.feature.categories) > limits.MAX_CLASSES:
        remedy = "Pass --task regression" if column.feature.type == "numeric" else "Group the rare ones"
        raise DataError(
            f"The target '{column.name}' has {len(labels.feature.categories):,} classes, and the limit is "
            f"{limits.MAX_CLASSES:,}. {remedy}, or choose another column with -t."
        )
    doubts = column.notices if column.feature.type == "categorical" else ()
    return Target(labels.values, labels.feature.categories, doubts + notices)


def _guess_task(column: Column, prefer_classes: bool) -> tuple[Task, tuple[str, ...]]:
    known = column.values[~np.isnan(column.values)]
    whole = decimal_places(known, 0) is not None
    if not whole and not prefer_classes:
        return "regression", ()
    distinct = pd.unique(known)
    few = len(distinct) <= MOST_NUMBERED_CLASSES
    repeated = len(distinct) <= _REPEATED * len(known) or (few and set(distinct) <= {0, 1})
    if prefer_classes:
        if (whole and few) or (repeated and few) or (whole and len(distinct) ** 2 <= 4 * len(known)):
            return "classification", ()
        raise UsageError(
            f"ID3 and C4.5 predict classes, but '{column.name}' is continuous ({len(distinct):,} values). "
            "Use -a cart, or pass --task classification to take each value as a class."
        )
    if not (few and repeated):
        return "regression", ()
    if len(distinct) <= 2:
        return "classification", ()
    notice = f"Took the {len(distinct)} whole numbers of '{column.name}' as classes; --task regression changes that."
    return "classification", (notice,)


def _labels(typist: Typist, position: int) -> Column:
    """A column of numbers or dates as classes, which keep their text."""
    column, labels = typist[position], typist.categories(position)
    lost = np.isnan(column.values) & ~np.isnan(labels.values)
    if not lost.any():
        return labels
    names = labels.feature.categories
    gaps = [code for code in np.unique(labels.values[lost]) if _is_no_label(names[int(code)], typist)]
    return Column(labels.feature, np.where(np.isin(labels.values, gaps), np.nan, labels.values))


def _is_no_label(text: str, typist: Typist) -> bool:
    return is_gap(text, typist.gaps) or read_number(text) in typist.gaps.numbers


def _amounts(typist: Typist, position: int) -> Target:
    column = typist[position]
    if column.feature.type != "numeric":
        words = (text for text in typist.table.texts(position).tidy if not is_gap(text, typist.gaps))
        example = next((text for text in words if read_number(text) is None), None)
        cause = f"holds text such as '{shortened(example)}'" if example else "is read as categories"
        raise DataError(
            f"Regression needs numbers, but the target '{column.name}' {cause}. "
            "Pass --task classification, or --numeric to drop the rows without a number."
        )
    return Target(_finite(column.values, column.name, typist.table), (), column.notices)


def known_target(typist: Typist, position: int, schema: Schema) -> Target:
    """The target of a table for a trained model. Labels that it never saw become further classes."""
    table = typist.table
    if not schema.classes:
        unit = None if table.numbers(position) is not None else common_unit(probe(table.texts(position).tidy))
        parsed = read_amounts(
            table, typist.spelling, position, Feature(schema.target, "numeric", unit=unit), whole=True
        )
        return Target(_finite(parsed.values, schema.target, table))
    labels, classes, known = typist.categories(position), list(schema.classes), Vocabulary(schema.classes)
    numbers = [read_number(label) for label in classes]
    codes: list[float] = []
    for label in labels.feature.categories:
        code, number = known.find(label), read_number(label)
        if code is None and number is not None and numbers.count(number) == 1:  # a spreadsheet turns 01 into 1
            code = numbers.index(number)
        if code is None and (None in numbers or not _is_no_label(label, typist)):
            code = len(classes)
            classes.append(label)
        codes.append(np.nan if code is None else code)
    if len(classes) > limits.MAX_CLASSES:
        raise DataError(
            f"The target '{schema.target}' has more than {limits.MAX_CLASSES:,} classes, which is the limit."
        )
    positions = np.nan_to_num(labels.values, nan=-1).astype(np.int64)
    return Target(np.array([*codes, np.nan])[positions], tuple(classes))


def _finite(values: Floats, name: str, table: Table) -> Floats:
    if len(infinite := np.flatnonzero(np.isinf(values))):
        raise DataError(
            f"The target '{name}' is infinite on {table.place(int(infinite[0]))}. Correct or empty that cell."
        )
    return values


def read_weights(typist: Typist, position: int, labelled: Bools) -> Floats:
    column = typist[position]
    values = column.values
    if column.feature.type != "numeric":  # so that the error names a cell that is at fault
        values = parse_numbers(typist.table.texts(position), typist.gaps, ".", None).values
    usable: Bools = np.isfinite(values) & (values >= 0)
    _require(typist, position, labelled & ~usable, "weight", "a number from 0 up")
    with np.errstate(over="ignore"):
        if not np.isfinite(values[labelled].sum()):
            raise DataError(f"The weights in '{column.name}' are too large to add up. Scale them down.")
    return values


def read_order(typist: Typist, position: int, kept: Bools) -> Floats:
    column = typist[position]
    values = column.values if column.feature.type != "categorical" else np.full(len(kept), np.nan)
    _require(typist, position, kept & np.isnan(values), "order", "a number or a date")
    return values


def read_groups(typist: Typist, position: int) -> Ints:
    """A row without a group is a group of its own."""
    column = typist.categories(position)
    alone = np.isnan(column.values)
    return np.where(alone, len(column.feature.categories) + np.cumsum(alone) - 1, column.values).astype(np.int64)


def _require(typist: Typist, position: int, faulty: Bools, role: str, wanted: str) -> None:
    if faulty.any():
        table, row = typist.table, int(faulty.argmax())
        texts = table.texts(position)
        raise DataError(
            f"The {role} column '{table.names[position]}' has '{shortened(texts.tidy[texts.codes[row]])}' on "
            f"{table.place(row)}. Every row needs {wanted} there."
        )
