"""Gain tables as JSON and CSV, at full precision."""

from typing import Any

from dtree_cli.analysis.cuts import Cuts
from dtree_cli.analysis.divisions import Division, Groups
from dtree_cli.analysis.gains import Entry, GainTable
from dtree_cli.model.conditions import branch_condition, describe, describe_split
from dtree_cli.model.schema import Schema
from dtree_cli.model.tree import Kind, Split
from dtree_cli.render.console import notify
from dtree_cli.render.grid import Grid, print_grid
from dtree_cli.render.verdict import verdict

_MOST_BRANCHES = 1_000
_FIGURES = ("gain", "conditional_entropy", "split_info", "gain_ratio", "gini", "squared_error", "error_reduction")


def gain_fields(table: GainTable, cuts: Cuts | None = None, steps: bool = False) -> dict[str, Any]:
    split = table.choice.split
    fields = {
        "target": table.schema.target,
        "task": table.schema.task,
        "algorithm": table.settings.algorithm,
        "where": list(table.where),
        "unit": None if table.regression else table.node.unit,
        **_group_fields(table.schema, table.node, 0),
        "features": [
            _entry_fields(table, entry) | ({"branches": _branch_fields(entry)} if steps else {})
            for entry in table.entries
        ],
        "chosen": next((entry.feature.name for entry in table.entries if table.is_chosen(entry)), None),
        "chosen_split": None if split is None else _test(table.schema, split),
        "stop": table.choice.stop,
        "verdict": " ".join(verdict(table)),
    }
    return fields | ({"thresholds": _cut_fields(table, cuts), "unlisted_thresholds": cuts.unlisted} if cuts else {})


def print_gain_csv(table: GainTable, cuts: Cuts | None) -> None:
    """One table: the cuts if they were asked for, and otherwise the features."""
    blank = _division_fields(table, table.schema, None)
    if cuts:
        records, names = _cut_fields(table, cuts), [*blank, "best"]
        notify([f"Listed a sample of the cuts, and left out {cuts.unlisted:,}."] if cuts.unlisted else [])
    else:
        records = [_entry_fields(table, entry) for entry in table.entries]
        names = list(records[0])
    unused = _FIGURES[1:5] if table.regression else _FIGURES[5:]
    header = [name for name in names if name not in unused]
    print_grid(Grid(header, [[_cell(record[name]) for name in header] for record in records]), "csv")


def _cell(value: object) -> str:
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def _entry_fields(table: GainTable, entry: Entry) -> dict[str, Any]:
    return {
        "name": entry.feature.name,
        "type": entry.feature.type,
        **_division_fields(table, entry.schema, entry.division),
        "chosen": table.is_chosen(entry),
        "tied": table.is_tied(entry),
        "id": entry.left_out is not None,
        "left_out": entry.left_out,
    }


def _cut_fields(table: GainTable, cuts: Cuts) -> list[dict[str, Any]]:
    return [
        _division_fields(table, cuts.entry.schema, division) | {"best": position in cuts.best}
        for position, division in enumerate(cuts.listed)
    ]


def _division_fields(table: GainTable, schema: Schema, division: Division | None) -> dict[str, Any]:
    fields: dict[str, Any] = dict.fromkeys(("split", "threshold", *_FIGURES, "known")) | {"gain": 0.0}
    if division is None:
        return fields
    split, branches, feature = division.split, division.branches, schema.features[division.split.feature]
    fields |= {"split": _test(schema, split), "known": division.known_share}
    if split.kind == Kind.THRESHOLD:
        fields["threshold"] = feature.show(split.threshold) if feature.type == "date" else split.threshold
    if table.regression:
        gain, error = division.gain("squared-error"), branches.impurity("squared-error")
        return fields | {
            "gain": gain,
            "squared_error": error * branches.weight,
            "error_reduction": gain * branches.weight,
        }
    return fields | {
        "gain": division.gain("entropy"),
        "conditional_entropy": branches.impurity("entropy"),
        "split_info": division.split_info,
        "gain_ratio": division.gain_ratio,
        "gini": branches.impurity("gini"),
    }


def _test(schema: Schema, split: Split) -> str | None:
    """Of a two-way split."""
    return None if split.kind == Kind.MULTIWAY else describe_split(schema, split)


def _branch_fields(entry: Entry) -> list[dict[str, Any]]:
    if entry.division is None:
        return []
    split, branches = entry.division.split, entry.division.branches
    return [
        {"condition": describe(entry.schema, branch_condition(entry.schema, split, branch))}
        | _group_fields(entry.schema, branches, branch)
        for branch in branches.weights.nonzero()[0][:_MOST_BRANCHES].tolist()
    ]


def _group_fields(schema: Schema, groups: Groups, position: int) -> dict[str, Any]:
    own = Groups(groups.sums[[position]], groups.centre, groups.unit)
    fields = {"rows": own.weight} | dict.fromkeys(("counts", "entropy", "gini", "mean", "squared_error"))
    if not schema.classes:
        return fields | {"mean": float(own.means[0]), "squared_error": own.impurity("squared-error") * own.weight}
    counts = dict(zip(schema.classes, own.sums[0].tolist(), strict=True))
    return fields | {"counts": counts, "entropy": own.impurity("entropy"), "gini": own.impurity("gini")}
