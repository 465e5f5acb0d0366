"""The arithmetic behind a gain table, with the numbers filled in as a textbook would."""

from collections.abc import Sequence

from dtree_cli.analysis.divisions import Division, Groups
from dtree_cli.analysis.gains import Entry, GainTable
from dtree_cli.arrays import Floats
from dtree_cli.choices import Impurity
from dtree_cli.render.page import Page
from dtree_cli.render.verdict import branch_text, entry_text, figure, rows_text
from dtree_cli.text import and_more, counted, weight_text

_MOST_FEATURES = 12
_MOST_TERMS = 8


def print_arithmetic(page: Page, table: GainTable, entries: Sequence[Entry]) -> None:
    if not table.regression:
        page.formulas(
            [f"H(D) = {_impurity(table.node, 0, 'entropy')}", f"Gini(D) = {_impurity(table.node, 0, 'gini')}"]
        )
    worked = [
        (entry, entry.division) for entry in entries if entry.division and (not entry.left_out or not entries[1:])
    ]
    for entry, division in sorted(worked[:_MOST_FEATURES], key=lambda pair: pair[0].index):
        page.heading(entry_text(entry))
        totals = _errors(table.node, division) if table.regression else _totals(division)
        page.formulas(_branches(entry, division, table.regression) + totals)
    if rest := len(worked[_MOST_FEATURES:]):
        page.say(f"{counted(rest, 'more feature')} with less gain: --features COL works one out.", style="dim")


def _branches(entry: Entry, division: Division, regression: bool) -> list[str]:
    branches, lines = division.branches, []
    filled = branches.weights.nonzero()[0].tolist()
    for branch in filled[:_MOST_TERMS]:
        lines.append(
            f"{branch_text(entry.schema, division.split, branch)}: {rows_text(entry.schema, branches, branch)}"
        )
        if regression:
            error = branches.impurities("squared-error")[branch] * branches.weights[branch]
            lines.append(f"  Σ (y − {figure(branches.means[branch])})² = {figure(error)}".replace("− -", "+ "))
        else:
            lines += [
                f"  H = {_impurity(branches, branch, 'entropy')}",
                f"  Gini = {_impurity(branches, branch, 'gini')}",
            ]
    if rest := len(filled[_MOST_TERMS:]):
        lines.append(f"…{and_more(rest, 'branch', 'branches')}")
    if division.spread:
        lines.append(f"{entry.feature.name} is known: {rows_text(entry.schema, branches.together)}")
        lines.append(f"  H = {_impurity(branches.together, 0, 'entropy')}")
    return lines


def _totals(division: Division) -> list[str]:
    branches, gain, info = division.branches, figure(division.gain("entropy")), figure(division.split_info)
    drop = f"{figure(branches.together.impurity('entropy'))} − {figure(branches.impurity('entropy'))}"
    whole = branches.weight + division.spread
    if division.spread:
        drop = f"{weight_text(branches.weight)}/{weight_text(whole)} × ({drop})"
    sizes = _fractions([*branches.weights.tolist(), division.spread], whole)
    return [
        f"H(D|A) = {_mean(branches, 'entropy')}",
        f"Gain = {drop} = {gain}",
        f"Split info = {_entropy_terms(sizes, branches.unit)} = {info}",
        f"Gain ratio = {gain} / {info} = {figure(division.gain_ratio)}",
        f"Gini index = {_mean(branches, 'gini')}",
    ]


def _errors(node: Groups, division: Division) -> list[str]:
    branches, gain = division.branches, division.gain("squared-error")
    errors: Floats = branches.impurities("squared-error") * branches.weights
    left, reduction = figure(errors.sum()), figure(gain * node.weight)
    return [
        f"Error left = {' + '.join(map(figure, errors.tolist()))} = {left}",
        f"Reduction = {figure(node.impurity('squared-error') * node.weight)} − {left} = {reduction}",
        f"Per row = {reduction} / {weight_text(node.weight)} = {figure(gain)}",
    ]


def _impurity(groups: Groups, position: int, impurity: Impurity) -> str:
    shares = _fractions(groups.sums[position].tolist(), float(groups.weights[position]))
    if len(shares) == 1:
        return "0"
    if impurity == "entropy":
        terms = _entropy_terms(shares, groups.unit)
    else:
        terms = "1 − " + _joined(" − ", [f"({share})²" for share in shares])
    return f"{terms} = {figure(groups.impurities(impurity)[position])}"


def _mean(branches: Groups, impurity: Impurity) -> str:
    values = branches.impurities(impurity)[branches.weights > 0][: _MOST_TERMS + 1].tolist()
    shares = _fractions(branches.weights.tolist(), branches.weight)
    terms = [f"{share} × {figure(value) if value else 0}" for share, value in zip(shares, values, strict=True)]
    return f"{_joined(' + ', terms)} = {figure(branches.impurity(impurity))}"


def _entropy_terms(shares: list[str], unit: str) -> str:
    return "−" + _joined(" − ", [f"{share} {'log₂' if unit == 'bits' else 'ln'}({share})" for share in shares])


def _fractions(parts: list[float], whole: float) -> list[str]:
    """One more than is ever shown, so that `_joined` can tell when there are too many."""
    return [f"{weight_text(part)}/{weight_text(whole)}" for part in list(filter(None, parts))[: _MOST_TERMS + 1]]


def _joined(sign: str, terms: list[str]) -> str:
    return sign.join(terms[:_MOST_TERMS] + ["…"] * (len(terms) > _MOST_TERMS))
