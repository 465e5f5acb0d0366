"""Tell the columns that name rows from those that describe them."""

import re

import numpy as np

from dtree_cli.table.infer import Column, decimal_places

FEWEST_ROWS = 10
DISTINCT_SHARE = 0.9

# "index", "order" and "num" name an id only alone or in these places: "price index" and "num visits" are measures.
_ID_NAME = re.compile(
    r"(.* )?(id|no|nr|number|num|key|uid|uuid|serial)|id .*|(row )?(index|idx)|order|rows?(names?)?|unnamed \d+"
    r"|(p|u|row|user|cust|customer|client|patient|passenger|student|employee|account|order|item|record|case|sample)id"
    r"|.*(编号|序号|学号|工号|单号|編號|序號|學號|番号)"
)
_CODE = re.compile(r"[A-Za-z]{1,5}[-_]?\d{3,}|[0-9a-fA-F-]{32,36}")
_MANY_CODES = 50


def has_id_name(name: str) -> bool:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name).strip().casefold()
    return name in ("#", "№") or bool(_ID_NAME.fullmatch(words))


def id_evidence(column: Column, position: int, nameless: bool) -> str | None:
    """Why a column looks like an id, if it does. `nameless`: the header left its name empty."""
    feature, values = column.feature, column.values
    if len(values) < FEWEST_ROWS or feature.type == "date":
        return None
    if feature.type == "categorical":
        n_distinct = len(feature.categories)
        if n_distinct < DISTINCT_SHARE * FEWEST_ROWS:
            return None
    else:
        if position == 0 and values[0] in (0, 1) and values[1] == values[0] + 1 and (np.diff(values) == 1).all():
            return "it counts the rows"
        if not (has_id_name(feature.name) or (nameless and position == 0)) or decimal_places(values, 0) is None:
            return None
        n_distinct = len(np.unique(values[~np.isnan(values)]))
    n_filled = np.count_nonzero(~np.isnan(values))
    share = DISTINCT_SHARE if feature.type == "categorical" else 0.75
    if n_filled < FEWEST_ROWS or n_distinct < share * n_filled:
        return None
    return f"it looks like an id ({n_distinct:,} values in {n_filled:,} rows)"


def repeated_id_notice(column: Column) -> str | None:
    """For a feature that seems to name customers or patients with several rows each, whom a tree would memorise."""
    feature, values = column.feature, column.values
    if feature.type == "categorical":
        n_distinct = len(feature.categories)
        if not (has_id_name(feature.name) or all(map(_CODE.fullmatch, feature.categories[:_MANY_CODES]))):
            return None
    elif has_id_name(feature.name) and feature.name.casefold().endswith("id") and decimal_places(values, 0) == 0:
        n_distinct = len(np.unique(values))
    else:
        return None
    if n_distinct < max(min(_MANY_CODES, len(values) / 5), FEWEST_ROWS) or n_distinct >= DISTINCT_SHARE * len(values):
        return None
    return (
        f"'{feature.name}' looks like an id that repeats ({n_distinct:,} values in {len(values):,} rows); "
        "--group keeps its rows in one fold, and --ignore leaves it out."
    )
