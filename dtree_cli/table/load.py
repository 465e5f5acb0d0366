"""Read a table into arrays: to train a model, or encoded as a model expects."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import as_strided

from dtree_cli import limits
from dtree_cli.arrays import Bools, Floats, Ints
from dtree_cli.errors import DataError
from dtree_cli.model.schema import Feature, ReadingRules, Schema, match_name
from dtree_cli.table.dataset import Dataset
from dtree_cli.table.delimited import THREADS
from dtree_cli.table.encode import Cell, Encoder, Rows, absent_columns
from dtree_cli.table.infer import Typist, described, shortened
from dtree_cli.table.layout import Expected
from dtree_cli.table.options import ReadOptions, Roles
from dtree_cli.table.pasted import one_column_advice
from dtree_cli.table.roles import EMPTY, Cast, assign_roles, require_target, special_positions
from dtree_cli.table.spelling import Spelling
from dtree_cli.table.table import Table
from dtree_cli.table.target import Target, known_target, read_groups, read_order, read_target, read_weights
from dtree_cli.table.whole import Opened, Source, read_table
from dtree_cli.text import and_more, counted

__all__ = ["Cell", "Rows", "Source", "load_dataset", "load_features", "load_for_model"]


def load_dataset(
    source: Source,
    roles: Roles = Roles(),
    reading: ReadOptions = ReadOptions(),
    *,
    keep_ids: bool = False,
    prefer_classes: bool = False,
) -> Dataset:
    """Read a table to train on.

    `keep_ids` encodes id-like columns as features too, though they are still listed in `left_out`.
    `prefer_classes` is for the algorithms that only classify.
    """
    opened = _with_rows(read_table(source, reading))
    table = opened.table
    _require_two_columns(table)
    cast = assign_roles(table, Spelling(table, reading), roles, opened.has_header)
    position = require_target(cast, opened.has_header)
    target = read_target(cast.typist, position, roles.task, prefer_classes)
    columns = [cast.typist[column] for column in sorted([*cast.features, *(cast.ids if keep_ids else ())])]
    _check_features([column.feature for column in columns], table.names[position])

    labelled = _labelled(
        cast.typist, table.names[position], target, [column.values for column in columns], cast.special
    )
    features = tuple(described(column.feature, row) for column, row in zip(columns, labelled.features, strict=True))
    left_out = dict(sorted((cast.ids | dict.fromkeys(cast.empty, EMPTY)).items()))
    notices = (
        *opened.notices,
        *([] if roles.target else [f"The target is '{table.names[position]}', the last column; -t chooses another."]),
        *_left_out_notices(cast, ids=not keep_ids),
        *cast.typist.notices,
        *(notice for column in columns for notice in column.notices),
        *labelled.notices,
    )
    return replace(
        labelled,
        schema=replace(labelled.schema, features=features, reading=_learned(cast, opened, position)),
        left_out={table.names[column]: why for column, why in left_out.items() if not _is_padding(cast, column)},
        notices=notices,
    )


def load_features(
    source: Source,
    schema: Schema,
    reading: ReadOptions = ReadOptions(),
    *,
    needed: Sequence[int] | None = None,
    only_needed: bool = False,
) -> Rows:
    """Encode every data row by a model's schema.

    Features outside `needed` may be absent, and are then NaN. `only_needed` saves reading them at all, and
    leaves it to the caller to tell of `unreadable` cells.
    """
    opened = read_table(source, reading, _expected(schema, needed), as_stream=True)
    encoder = Encoder(schema, opened.table.names, needed, only_needed=only_needed)
    rows = encoder.encode(opened.table, Spelling(opened.table, reading, schema.reading))
    return replace(rows, notices=(*opened.notices, *(() if only_needed else rows.unreadable_notices())))


def load_for_model(
    source: Source,
    schema: Schema,
    reading: ReadOptions = ReadOptions(),
    *,
    needed: Sequence[int] | None = None,
    weight: str | None = None,
    group: str | None = None,
    order: str | None = None,
) -> Dataset:
    """Like `load_features`, for the rows that have a target. New classes are added to the schema's."""
    opened = _with_rows(read_table(source, reading, _expected(schema, needed)))
    table = opened.table
    encoder = Encoder(schema, table.names, needed, only_needed=False)
    position = match_name(schema.target, table.names)
    if position is None:
        raise absent_columns([schema.target], table.names)
    special = special_positions(table.names, weight, group, order)
    spelling = Spelling(table, reading, schema.reading)
    encoder.fetch(table, spelling, also=[position, *special.values()], as_text=[position] if schema.classes else [])
    rows, typist = encoder.encode(table, spelling), Typist(table, spelling)
    target = known_target(typist, position, schema)
    labelled = _labelled(typist, schema.target, target, rows.features, special, n_known=len(schema.classes))
    return replace(
        labelled,
        schema=replace(schema, classes=labelled.schema.classes),
        notices=(*opened.notices, *rows.unreadable_notices(), *labelled.notices),
    )


def _left_out_notices(cast: Cast, ids: bool) -> list[str]:
    names = cast.typist.table.names
    notices = [
        f"Left out '{names[column]}': {why}; --{cast.typist[column].feature.type} keeps it."
        for column, why in cast.ids.items()
    ]
    notices = [*notices, *cast.id_notices] if ids else []
    if empty := [f"'{names[column]}'" for column in cast.empty if not _is_padding(cast, column)]:
        notices.append(f"Left out {', '.join(empty[:5])}{and_more(len(empty) - 5)}: no values.")
    return notices


def _is_padding(cast: Cast, column: int) -> bool:
    """Whether only trailing separators made a column."""
    return column in cast.empty and cast.typist.table.names[column] == f"#{column + 1}"


def _expected(schema: Schema, needed: Sequence[int] | None) -> Expected:
    indices = range(len(schema.features)) if needed is None else needed
    return Expected(schema, tuple(schema.features[index].name for index in indices))


def _with_rows(opened: Opened) -> Opened:
    if not len(opened.table):
        raise DataError("The table has column names but no rows. If its only line is data, pass --no-header.")
    return opened


def _require_two_columns(table: Table) -> None:
    if len(table.names) == 1 and table.delimiter:
        raise DataError(
            f"The table has one column, '{shortened(table.names[0])}', and a tree needs a feature and a target. "
            + (one_column_advice(table) or "If its separator is none of , ; | and tab, pass --delimiter.")
        )


def _check_features(features: list[Feature], target: str) -> None:
    if not features:
        raise DataError(f"No column is left to predict '{target}' from. Check --ignore and --features.")
    for feature in features:
        if len(feature.categories) > limits.MAX_CATEGORIES:
            raise DataError(
                f"Column '{feature.name}' has {len(feature.categories):,} categories, and the limit is "
                f"{limits.MAX_CATEGORIES:,}. Leave it out with --ignore."
            )


def _learned(cast: Cast, opened: Opened, target: int) -> ReadingRules:
    rules, marks = ReadingRules(cast.typist.gaps.words), cast.typist.spelling.marks_used
    if len(marks) == 1:
        rules = replace(rules, decimal=min(marks), delimiter=opened.table.delimiter)
    if not opened.has_header:
        last = max(column for column in range(len(opened.table.names)) if column not in cast.empty)
        rules = replace(rules, headerless_width=last + 1, target_position=target)
    return rules


def _labelled(
    typist: Typist,
    name: str,
    target: Target,
    columns: Sequence[Floats] | Floats,
    special: dict[str, int],
    n_known: int = 0,
) -> Dataset:
    """The rows that count, with a schema that has only the target. The first `n_known` classes keep their codes."""
    notices = list(target.notices)
    unlabelled = np.isnan(target.values)
    kept = ~unlabelled
    if not kept.any():
        raise DataError(f"No row has a value for the target '{name}'.")
    if unlabelled.any():
        first = typist.table.place(int(unlabelled.argmax()))
        notices.append(f"Dropped {counted(int(unlabelled.sum()), 'row')} without a target; the first is on {first}.")
    weights = read_weights(typist, special["weight"], kept) if "weight" in special else None
    if weights is not None and (weightless := kept & (weights == 0)).any():
        notices.append(f"Dropped {counted(int(weightless.sum()), 'row')} of weight 0.")
        kept &= ~weightless
        if not kept.any():
            raise DataError("Every row has the weight 0. Choose another column with --weight.")
    rows = slice(None) if kept.all() else kept
    target = target.among(rows, n_known)
    ready = None
    if kept.all():
        ready = columns if isinstance(columns, np.ndarray) else _adjoining(columns)
    return Dataset(
        Schema((), name, target.classes),
        _matrix(columns, rows, len(target.values)) if ready is None else ready,
        np.array(target.values),
        weights=None if weights is None else np.array(weights[rows]),
        groups=read_groups(typist, special["group"])[rows] if "group" in special else None,
        order=np.array(read_order(typist, special["order"], kept)[rows]) if "order" in special else None,
        unlabelled=_matrix(columns, unlabelled, int(unlabelled.sum())) if unlabelled.any() else None,
        notices=tuple(notices),
    )


def _adjoining(columns: Sequence[Floats]) -> Floats | None:
    """The columns as one read-only matrix without a copy, if they lie side by side in one array."""
    first = columns[0]
    for index, column in enumerate(columns):
        in_place = column.ctypes.data == first.ctypes.data + index * first.nbytes
        if not (in_place and column.flags.c_contiguous and column.base is first.base is not None):
            return None
    return as_strided(first, (len(columns), len(first)), (first.nbytes, first.itemsize), writeable=False)


def _matrix(columns: Sequence[Floats] | Floats, rows: Bools | slice, n_rows: int) -> Floats:
    matrix = np.empty((len(columns), n_rows))

    def copy(share: Ints) -> None:
        for index in share:
            matrix[index] = columns[index][rows]

    with ThreadPoolExecutor(THREADS) as pool:
        list(pool.map(copy, np.array_split(np.arange(len(columns)), THREADS)))
    return matrix
