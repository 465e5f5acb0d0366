"""Show how a table is read."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from dtree_cli.errors import DtreeError
from dtree_cli.model.schema import ColumnType
from dtree_cli.table.infer import Column
from dtree_cli.table.options import ReadOptions, Roles
from dtree_cli.table.pasted import one_column_advice
from dtree_cli.table.roles import EMPTY, Cast, assign_roles
from dtree_cli.table.spelling import Ambiguous, Spelling
from dtree_cli.table.target import read_target
from dtree_cli.table.whole import Source, read_table
from dtree_cli.text import counted

N_EXAMPLES = 3

Role = Literal["feature", "target", "ignored"]


@dataclass(frozen=True)
class ColumnSummary:
    name: str
    type: ColumnType
    role: Role
    why: str  # empty for an ordinary feature
    missing: int  # unreadable cells included
    distinct: int
    examples: tuple[str, ...]  # the first distinct values, as they were understood


@dataclass(frozen=True)
class TableSummary:
    rows: int  # those without a target too
    delimiter: str | None  # None for a DataFrame or Parquet
    header: bool
    columns: tuple[ColumnSummary, ...]
    notices: tuple[str, ...]


def describe_columns(source: Source, roles: Roles = Roles(), reading: ReadOptions = ReadOptions()) -> TableSummary:
    """Every column's type and role as training would see them. A doubtful target is a notice here, not an error."""
    opened = read_table(source, reading)
    table = opened.table
    cast = assign_roles(table, Spelling(table, reading), roles, opened.has_header, read_all=True)
    notices = [*opened.notices, *([f"{cast.doubt} Name the target with -t."] if cast.doubt else [])]
    parts: dict[int, tuple[Role, str]] = dict.fromkeys(cast.features, ("feature", ""))
    parts |= {column: ("ignored", why) for column, why in (cast.ids | dict.fromkeys(cast.empty, EMPTY)).items()}
    parts |= {column: ("ignored", f"by {option}") for column, option in cast.declined.items()}
    parts |= {column: ("ignored", f"it is the rows' {role}") for role, column in cast.special.items()}
    if cast.target is not None:
        why = "the last column" if roles.target is None else "by -t"
        try:
            target = read_target(cast.typist, cast.target, roles.task, prefer_classes=False)
            why += f"; {counted(len(target.classes), 'class', 'classes')}" if target.classes else "; regression"
            notices += target.notices
        except DtreeError as error:
            notices.append(str(error))
        parts[cast.target] = ("target", why)
    columns = [_typed(cast, position) for position in range(len(table.names))]
    notices += [notice for at, column in enumerate(columns) if parts[at][0] != "ignored" for notice in column.notices]
    notices += [*cast.id_notices, *cast.typist.notices]
    if advice := one_column_advice(table):
        notices.append(f"The table has one column. {advice}")
    summaries = tuple(_summary(column, *parts[position]) for position, column in enumerate(columns))
    return TableSummary(len(table), table.delimiter, opened.has_header, summaries, tuple(dict.fromkeys(notices)))


def _typed(cast: Cast, position: int) -> Column:
    try:
        return cast.typist[position]
    except Ambiguous:  # training would have stopped by now, had it needed the column
        return cast.typist.categories(position)


def _summary(column: Column, role: Role, why: str) -> ColumnSummary:
    known = column.values[~np.isnan(column.values)]
    examples = tuple(map(column.feature.show, pd.unique(known[:10_000])[:N_EXAMPLES]))
    missing = len(column.values) - len(known)
    kind = column.feature.type if len(known) else "categorical"
    return ColumnSummary(column.name, kind, role, why, missing, len(np.unique(known)), examples)
