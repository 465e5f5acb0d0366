"""Gain tables and lists of cuts, for the terminal and as Markdown."""

from dtree_cli.analysis.cuts import Cuts
from dtree_cli.analysis.divisions import Division
from dtree_cli.analysis.gains import Entry, GainTable
from dtree_cli.model.conditions import all_of
from dtree_cli.model.tree import Kind
from dtree_cli.render.arithmetic import print_arithmetic
from dtree_cli.render.page import Page, Row
from dtree_cli.render.verdict import entry_text, figure, node_sentences, split_text, verdict
from dtree_cli.render.words import percent
from dtree_cli.text import counted, weight_text


def print_gains(table: GainTable, cuts: Cuts | None, steps: bool, markdown: bool) -> None:
    page = Page(markdown)
    page.heading(title(table))
    page.say(*node_sentences(table))
    if steps:
        print_arithmetic(page, table, [cuts.entry] if cuts else table.entries)
        page.heading("The features compared")
    print_entries(page, table, table.entries)
    page.say(*verdict(table))
    page.say(*_footnotes(table), style="dim")
    if cuts:
        _print_cuts(page, table, cuts)


def title(table: GainTable) -> str:
    return table.schema.target + (f" where {all_of(table.where)}" if table.where else "")


def print_entries(page: Page, table: GainTable, entries: tuple[Entry, ...] | list[Entry]) -> None:
    header = _header(table) + ["Known"] * _has_gaps(table)

    def row(entry: Entry) -> Row:
        cells = ["-"] * len(header)
        if entry.division:
            cells = [*_cells(table, entry.division), percent(entry.division.known_share)][: len(header)]
        mark = "id" if entry.left_out else "taken" if table.is_chosen(entry) else "tie" * table.is_tied(entry)
        return Row(entry_text(entry), cells, mark)

    page.table("Split", header, [row(entry) for entry in entries])


def _header(table: GainTable) -> list[str]:
    return (
        ["Error left", "Reduction", "Per row"]
        if table.regression
        else ["H(D|A)", "Gain", "Split info", "Ratio", "Gini"]
    )


def _cells(table: GainTable, division: Division) -> list[str]:
    branches = division.branches
    if table.regression:
        gain = division.gain("squared-error")
        values = [branches.impurity("squared-error") * branches.weight, gain * branches.weight, gain]
    else:
        values = [branches.impurity("entropy"), division.gain("entropy"), division.split_info, division.gain_ratio]
        values.append(branches.impurity("gini"))
    return [figure(value) for value in values]


def _has_gaps(table: GainTable) -> bool:
    return any(entry.division and entry.division.spread for entry in table.entries)


def _footnotes(table: GainTable) -> list[str]:
    notes = [f"{entry.feature.name} is left out: {entry.left_out}." for entry in table.entries if entry.left_out]
    if table.impurity == "gini":
        notes.append("Each feature has the two-way split with its lowest Gini index.")
    if _has_gaps(table):
        notes.append("H(D|A) and Gini count the known rows; the gain is theirs times their share.")
    return notes


def _print_cuts(page: Page, table: GainTable, cuts: Cuts) -> None:
    schema, feature = cuts.entry.schema, cuts.entry.feature
    against = feature.type == "categorical"
    page.heading(f"Each category of {feature.name} against the rest" if against else f"The cuts of {feature.name}")
    if not cuts.listed:
        page.say("It does not separate these rows.")
        return
    kept = [0, 1] if table.regression else [0, 1, 4]
    rows = []
    for position, division in enumerate(cuts.listed):
        cells = _cells(table, division)
        sizes = " | ".join(map(weight_text, division.branches.weights[:: -1 if _is_apart(division) else 1].tolist()))
        mark = "best" if position == cuts.best[0] else "tie" * (position in cuts.best)
        rows.append(Row(split_text(schema, division.split), [sizes, *(cells[at] for at in kept)], mark))
    page.table("Cut", ["Rows in | out", *(_header(table)[at] for at in kept)], rows)
    if cuts.unlisted:
        sample = "the commonest" if against else "an even sample, with the best"
        total = counted(len(rows) + cuts.unlisted, "candidate")
        page.say(f"{len(rows)} of {total}: {sample}. --format csv lists up to 1,000.", style="dim")


def _is_apart(division: Division) -> bool:
    return division.split.kind == Kind.MISSING
