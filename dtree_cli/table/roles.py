"""What each column of a training table is for, and why."""

from dataclasses import dataclass, field

from dtree_cli.errors import DataError, UsageError
from dtree_cli.model.schema import ColumnType, find_name, match_name
from dtree_cli.table.ids import id_evidence, repeated_id_notice
from dtree_cli.table.infer import Typist
from dtree_cli.table.options import Roles
from dtree_cli.table.spelling import Spelling
from dtree_cli.table.table import Table

EMPTY = "it is empty"


@dataclass
class Cast:
    """The columns' roles, by position."""

    typist: Typist
    target: int | None = None  # None if no column will do
    doubt: str | None = None  # why the last column is no target
    special: dict[str, int] = field(default_factory=dict)  # "weight", "group" and "order"
    features: list[int] = field(default_factory=list)
    ids: dict[int, str] = field(default_factory=dict)  # position: why
    empty: list[int] = field(default_factory=list)
    declined: dict[int, str] = field(default_factory=dict)  # position: the option that left it out
    id_notices: list[str] = field(default_factory=list)  # of ids that repeat, and so stay features


def assign_roles(table: Table, spelling: Spelling, roles: Roles, has_header: bool, *, read_all: bool = False) -> Cast:
    names = table.names
    chosen, ignored = _positions(roles.features, names), _positions(roles.ignore, names)
    special = special_positions(names, roles.weight, roles.group, roles.order)
    target = None if roles.target is None else find_name(roles.target, names, "column")
    forced = _forced_types(roles, names)
    claims = {"--features": chosen, "--ignore": ignored, "-t": set() if target is None else {target}}
    _refuse_two_roles(names, claims | {f"--{role}": {position} for role, position in special.items()})

    cast = Cast(Typist(table, spelling, forced), target, special=special)
    free = [column for column in range(len(names)) if column not in ignored and column not in special.values()]
    open_to_target = [column for column in free if column not in chosen]
    wanted = [column for column in free if column in chosen or column == target or not chosen or target is None]
    likely_target = open_to_target[-1:] if target is None else [target]
    as_text = [column for column in likely_target if roles.task != "regression" and _has_few_values(spelling, column)]
    as_text += [special["group"]] if "group" in special else []
    cast.typist.prepare(range(len(names)) if read_all else sorted({*wanted, *special.values()}), as_text)
    if target is None:
        _choose_target(cast, open_to_target, has_header)

    cast.declined = dict.fromkeys(ignored, "--ignore")
    for column in free:
        if column == cast.target:
            continue
        if chosen and column not in chosen:
            cast.declined[column] = "--features"
        elif cast.typist[column].is_empty:
            cast.empty.append(column)
        elif not chosen and column not in forced and (why := _id_evidence(cast, column, has_header)):
            cast.ids[column] = why
        else:
            cast.features.append(column)
            if not chosen and column not in forced and (notice := repeated_id_notice(cast.typist[column])):
                cast.id_notices.append(notice)
    if not cast.features:
        cast.features, cast.ids = list(cast.ids), {}
    return cast


def special_positions(names: list[str], weight: str | None, group: str | None, order: str | None) -> dict[str, int]:
    given = {"weight": weight, "group": group, "order": order}
    return {role: find_name(name, names, "column") for role, name in given.items() if name is not None}


def require_target(cast: Cast, has_header: bool) -> int:
    """The target, or an error that lists the columns which could be it."""
    if cast.target is not None:
        return cast.target
    if cast.doubt is None:
        raise DataError("No column is left to be the target. Name one with -t.")
    columns = [cast.typist[column] for column in reversed(cast.features) if not _objection(cast, column, has_header)]
    columns.sort(key=lambda column: len(column.feature.categories) or float("inf"))
    listed = ", ".join(column.name for column in columns[:8])
    raise UsageError(f"{cast.doubt} Name the target with -t" + (f", such as: {listed}." if listed else "."))


def _positions(given: tuple[str, ...], names: list[str]) -> set[int]:
    """Find columns. `a,b` is a list, unless a column has that very name."""
    lists = ([name] if match_name(name, names) is not None else name.split(",") for name in given)
    return {find_name(name, names, "column") for listed in lists for name in listed}


def _forced_types(roles: Roles, names: list[str]) -> dict[int, ColumnType]:
    categorical, numeric = _positions(roles.categorical, names), _positions(roles.numeric, names)
    _refuse_two_roles(names, {"--categorical": categorical, "--numeric": numeric})
    forced: dict[int, ColumnType] = dict.fromkeys(categorical, "categorical")
    for column in numeric:
        forced[column] = "numeric"
    return forced


def _refuse_two_roles(names: list[str], claims: dict[str, set[int]]) -> None:
    owners: dict[int, str] = {}
    for option, columns in claims.items():
        for column in sorted(columns):
            owner = owners.setdefault(column, option)
            # Naming a group or an order keeps it from the features, which --ignore only repeats.
            harmless = owner in ("--ignore", "--group") and option in ("--group", "--order")
            if owner != option and not harmless:
                raise UsageError(f"Column '{names[column]}' is given to both {owner} and {option}. Drop one of them.")


def _has_few_values(spelling: Spelling, column: int) -> bool:
    """Whether a column may hold class labels, whose text would otherwise take a second pass to get."""
    if len(spelling.sample) < 20 or spelling.sample.delimiter is None:
        return True
    cells = spelling.sample.take(slice(100)).texts(column)
    return 2 * len(cells.typed) <= len(cells.codes)


def _id_evidence(cast: Cast, column: int, has_header: bool) -> str | None:
    typed = cast.typist[column]
    return id_evidence(typed, column, nameless=has_header and typed.name == f"#{column + 1}")


def _objection(cast: Cast, column: int, has_header: bool) -> str | None:
    return "it holds dates" if cast.typist[column].feature.type == "date" else _id_evidence(cast, column, has_header)


def _choose_target(cast: Cast, candidates: list[int], has_header: bool) -> None:
    for column in reversed(candidates):
        name = cast.typist.table.names[column]
        if cast.typist[column].is_empty and name == f"#{column + 1}":  # made by trailing separators
            continue
        objection = EMPTY if cast.typist[column].is_empty else _objection(cast, column, has_header)
        if objection:
            cast.doubt = f"The last column, '{name}', is unlikely to be the target: {objection}."
        else:
            cast.target = column
        return
