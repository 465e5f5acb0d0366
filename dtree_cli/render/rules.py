"""If-then rules as text, CSV or Markdown. Lists of categories are never shortened here: the rules are exact."""

from functools import cache, partial

from rich.color import ColorSystem
from rich.style import Style
from rich.text import Text

from dtree_cli.analysis.rules import Rule, RuleSet
from dtree_cli.model.conditions import Condition, Levels, all_of, describe
from dtree_cli.model.model import Model
from dtree_cli.model.schema import Schema
from dtree_cli.render.console import console, notify
from dtree_cli.render.grid import Grid, markdown_text, print_grid
from dtree_cli.render.layout import print_wrapped
from dtree_cli.render.words import answer_text, class_style, percent
from dtree_cli.text import counted, exact_number, printable, rounded_number, weight_text

UNSEEN_HEADING = "For a category that training never saw"


def rule_condition(schema: Schema, condition: Condition) -> str:
    return describe(schema, condition, all_gaps=True, unseen=True)


def rule_text(schema: Schema, rule: Rule) -> str:
    """The conditions on one line."""
    return all_of([rule_condition(schema, condition) for condition in rule.conditions]) or "always"


def rule_notes(model: Model, rules: RuleSet) -> list[str]:
    """Where missing values and unseen categories go."""
    conditions = [condition for rule in rules.rules for condition in rule.conditions]
    notes = []
    if rules.spreads:
        notes.append(
            "A row with a missing value goes down every branch of that test, in proportion to the training rows, "
            "and gets a blend of the rules that it reaches."
        )
    elif conditions:
        notes.append('A missing value passes only the conditions that say "missing".')
    if any(isinstance(condition, Levels) and condition.negated for condition in conditions):
        notes.append('A category that training never saw passes only "unseen", "!=", "not in" and "is known".')
    if model.costs is not None:
        notes.append("Each rule gives the class of least expected cost, which need not be the commonest.")
    return notes


def print_rules(model: Model, rules: RuleSet, output_format: str = "text") -> None:
    notes = rule_notes(model, rules)
    if output_format == "text":
        _print_text(model, rules, notes)
    elif output_format == "csv":
        print_grid(_exact_grid(model, rules.rules), "csv")
        if rules.unseen:
            notes.append("The rules for unseen categories are in the other formats.")
        notify(notes)
    else:
        print_grid(rule_grid(model, rules.rules), "markdown")
        if rules.unseen:
            print(f"\n{UNSEEN_HEADING}:\n")
            print_grid(rule_grid(model, rules.unseen), "markdown")
        for note in notes:
            print(f"\n{markdown_text(note)}")


def rule_grid(model: Model, rules: list[Rule]) -> Grid:
    header = ["If", "Then", "Rows", "Support", "± sd" if model.tree.regression else "Confidence", "Node"]
    rows = [
        [
            rule_text(model.schema, rule),
            answer_text(rule.evidence.prediction, rule.evidence.digits),
            weight_text(rule.evidence.rows),
            percent(rule.support),
            certainty_text(rule),
            str(rule.evidence.node),
        ]
        for rule in rules
    ]
    return Grid(header, rows, frozenset(range(2, 6)))


def certainty_text(rule: Rule) -> str:
    evidence = rule.evidence
    if evidence.deviation is not None:
        return rounded_number(evidence.deviation, 3)
    return "" if evidence.confidence is None else percent(evidence.confidence)


def _exact_grid(model: Model, rules: list[Rule]) -> Grid:
    def cell(value: str | float | None) -> str:
        return exact_number(value) if isinstance(value, int | float) else value or ""

    regression = model.tree.regression
    rows = []
    for rule in rules:
        own = rule.evidence
        figures = own.prediction, own.rows, rule.support, own.deviation if regression else own.confidence, own.node
        rows.append([rule_text(model.schema, rule), *map(cell, figures)])
    return Grid(["rule", "prediction", "rows", "support", "deviation" if regression else "confidence", "node"], rows)


def _print_text(model: Model, rules: RuleSet, notes: list[str]) -> None:
    out = console()
    # A tree may have 100,000 rules, which rich would take minutes to lay out.
    colours = ColorSystem.STANDARD if out.color_system and not out.no_color else None
    written = cache(lambda condition: printable(rule_condition(model.schema, condition)))

    def paint(style: str, text: str) -> str:
        return Style.parse(style).render(text, color_system=colours)

    dim, target = partial(paint, "dim"), printable(model.schema.target)
    if not rules.rules:
        print("No leaf here predicts that class.\n")
    for heading, listed in ((None, rules.rules), (UNSEEN_HEADING, rules.unseen)):
        if heading and listed:
            print(paint("bold", f"{heading}:"), end="\n\n")
        for rule in listed:
            lines = [f"{dim(' AND' if at else 'IF  ')} {written(own)}" for at, own in enumerate(rule.conditions)]
            answer = paint(
                f"bold {class_style(rule.evidence.label)}", answer_text(rule.evidence.prediction, rule.evidence.digits)
            )
            lines.append(f"{dim('THEN' if lines else 'ALWAYS')} {target} = {answer}")
            print("\n".join([*lines, dim(f"     {_figures(rule)}")]), end="\n\n")
    for note in notes:
        print_wrapped(out, Text(note, "dim"))


def _figures(rule: Rule) -> str:
    own = rule.evidence
    if not own.rows:
        return f"no training rows, so it answers as its parent does; node {own.node}"
    measure = "confidence" if own.deviation is None else "standard deviation"
    support = f"{counted(own.rows, 'row')} ({percent(rule.support)})"
    return f"support {support}, {measure} {certainty_text(rule)}, node {own.node}"
