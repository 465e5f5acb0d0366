"""Explain a model, or its answer for one row. Only a function that is given a table imports pandas."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from dtree_cli.analysis.flips import Flips, Goal, find_flips
from dtree_cli.analysis.reasons import Prediction, Reasons, reasons_for
from dtree_cli.analysis.rules import RuleSet, rules_of
from dtree_cli.errors import DataError, UsageError, suggest
from dtree_cli.model.model import Model
from dtree_cli.model.schema import UNSEEN, Schema, match_name
from dtree_cli.table.cells import encode_cell
from dtree_cli.table.options import ReadOptions
from dtree_cli.text import counted

if TYPE_CHECKING:
    from dtree_cli.table.load import Source


@dataclass(frozen=True)
class RowExplanation:
    row: list[float]  # encoded by the model's schema
    reasons: Reasons
    goal: Goal | None  # None for regression with no value to reach
    held: tuple[int, ...]
    flips: Flips
    notices: tuple[str, ...]


def list_rules(model: Model, *, node: int = 0, only_class: str | None = None) -> RuleSet:
    """One if-then rule for each leaf below `node`."""
    model.check_node(node)
    if only_class is not None and model.tree.regression:
        raise UsageError("--class applies to classification, and this model predicts a number. Leave it out.")
    return rules_of(model, node, None if only_class is None else model.schema.class_index(only_class))


def explain_row(
    model: Model,
    source: "Source | None" = None,
    *,
    row: int | None = None,
    values: Mapping[str, object] | None = None,
    reach: str | float | None = None,
    hold: Iterable[str] = (),
    reading: ReadOptions | None = None,
) -> RowExplanation:
    """Explain row number `row` (from 1) of `source` with `values` put in, or else `values` alone.

    The flips aim at `reach`, a class or a number, and leave the columns in `hold` as they are.
    """
    schema = model.schema
    held = tuple(dict.fromkeys(schema.feature_index(name) for name in hold))
    typed, notices = _encode_values(schema, values or {})
    encoded, unreadable = [math.nan] * len(schema.features), dict[int, str]()
    if source is not None:
        encoded, unreadable, read_notices = _read_row(model, source, row, reading or ReadOptions(), typed)
        notices += read_notices
    elif row is not None:
        raise UsageError("A row number needs a table to count in. Give DATA, or type the row with --set.")
    encoded = [typed.get(feature, value) for feature, value in enumerate(encoded)]
    reasons = reasons_for(model, encoded)
    if needed := [unreadable[feature] for feature in reasons.contributions if feature in unreadable]:
        raise DataError(f"The path needs {needed[0]}, which cannot be read. Correct it, or replace it with --set.")
    if source is None and (unset := [schema.features[f].name for f in reasons.contributions if f not in typed]):
        notices.append(f"Not set, so taken as missing: {', '.join(unset)}. Add --set COL=VALUE for each.")
    goal = _goal(model, reasons.prediction, reach)
    if goal is None and held:
        raise UsageError("--hold needs a value to aim at, as this model predicts a number. Add --reach VALUE.")
    flips = Flips([], complete=True) if goal is None else find_flips(model, encoded, goal, held)
    return RowExplanation(encoded, reasons, goal, held, flips, tuple(notices))


def parse_assignments(schema: Schema, assignments: Iterable[str]) -> dict[str, str]:
    """Read COL=VALUE texts, in which either side may hold `=` too."""
    names, values = [feature.name for feature in schema.features], {}
    for text in assignments:
        cuts = [position for position, character in enumerate(text) if character == "="]
        if not cuts:
            raise UsageError(f"--set takes COL=VALUE, and '{text}' has no '='.")
        cut = next((cut for cut in reversed(cuts) if match_name(text[:cut], names) is not None), cuts[0])
        name = names[schema.feature_index(text[:cut])]
        if name in values:
            raise UsageError(f"--set gives '{name}' twice. Keep one.")
        values[name] = text[cut + 1 :]
    return values


def _encode_values(schema: Schema, values: Mapping[str, object]) -> tuple[dict[int, float], list[str]]:
    encoded, notices = {}, []
    for name, value in values.items():
        index = schema.feature_index(name)
        feature, text = schema.features[index], "" if value is None or value != value else str(value)
        encoded[index] = encode_cell(schema, index, text)
        if feature.type == "categorical" and encoded[index] == UNSEEN:
            notices.append(f"Training never saw '{text}' in {feature.name}. {suggest(text, feature.categories)}")
    return encoded, notices


def _read_row(
    model: Model, source: "Source", row: int | None, reading: ReadOptions, typed: Mapping[int, float]
) -> tuple[list[float], dict[int, str], tuple[str, ...]]:
    """The row's values, its unreadable cells by feature, and the reader's notices."""
    from dtree_cli.table.load import load_features

    needed = [feature for feature in model.tree.used_features if feature not in typed]
    table = load_features(source, model.schema, reading, needed=needed, only_needed=True)
    n_rows = table.features.shape[1]
    if row is None and n_rows != 1:
        raise UsageError(f"The data has {counted(n_rows, 'row')}. Choose one with --row N, counting from 1.")
    if row is not None and not 1 <= row <= n_rows:
        raise UsageError(f"There is no row {row}. The data has {counted(n_rows, 'row')}, and --row counts from 1.")
    at = (row or 1) - 1
    unreadable = {feature: str(table.cell(feature, at)) for feature, rows in table.unreadable.items() if at in rows}
    return table.features[:, at].tolist(), unreadable, table.notices


def _goal(model: Model, present: Prediction, reach: str | float | None) -> Goal | None:
    if not model.tree.regression:
        return Goal(present, None if reach is None else model.schema.class_index(str(reach)))
    if reach is None:
        return None
    try:
        number = float(reach)
    except (TypeError, ValueError):
        number = math.nan
    if not math.isfinite(number):
        raise UsageError(f"This model predicts a number, so --reach needs one too, not '{reach}'.")
    return Goal(present, number=number)
