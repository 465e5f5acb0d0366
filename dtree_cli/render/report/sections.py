"""The parts of the report that are plain markup. Every string of the user's goes through `text`."""

import html
import math

import numpy as np

from dtree_cli.analysis.assessment import Confusion, Errors
from dtree_cli.analysis.importances import Importance
from dtree_cli.analysis.rules import Rule, RuleSet
from dtree_cli.model.model import Model
from dtree_cli.render.rules import UNSEEN_HEADING, certainty_text, rule_condition, rule_notes
from dtree_cli.render.scores import score_text
from dtree_cli.render.words import IMPURITIES, answer_text, metric_name, percent
from dtree_cli.text import and_more, counted, printable, rounded_number, weight_text

_MOST_CLASSES = 30
_MOST_FEATURES = 30
_COLOURS = 12  # as many as report.css defines


def text(value: str) -> str:
    return html.escape(printable(value))


def figures(model: Model) -> str:
    tree, estimate = model.tree, model.estimate
    tiles = [
        (f"{model.rows:,}", "Training rows"),
        (f"{tree.n_leaves:,}", "Leaves"),
        (f"{tree.depth:,}", "Depth"),
        (f"{len(tree.used_features):,} of {len(model.schema.features):,}", "Columns used"),
    ]
    if estimate:
        tiles.insert(0, (score_text(estimate.metric, estimate.score), f"{metric_name(estimate.metric)}, held out"))
    return _tiles(tiles)


def legend(model: Model) -> str:
    classes = model.schema.classes
    rest = and_more(len(classes) - _MOST_CLASSES)
    return "".join(_chip(label, name) for label, name in enumerate(classes[:_MOST_CLASSES])) + rest


def importances(model: Model, ranked: list[Importance]) -> str:
    used = [own for own in ranked if own.splits]
    if not used:
        return _note("The tree is one leaf, so it uses no column.")
    rows = "".join(
        f'<tr><th scope="row">{text(own.name)}</th><td class="wide"><svg class="meter" aria-hidden="true">'
        f'<rect width="{own.importance / (used[0].importance or 1):.1%}" height="100%" rx="3"/></svg></td>'
        f"{_number(f'{own.importance:.1%}')}</tr>"
        for own in used[:_MOST_FEATURES]
    )
    markup = _note(f"Each column's share of the drop in {IMPURITIES[model.impurity]} on the training rows.")
    markup += f'<table class="plain">{rows}</table>'
    for start, others in (("Less important", used[_MOST_FEATURES:]), ("Not used", ranked[len(used) :])):
        rest = and_more(len(others) - _MOST_FEATURES)
        markup += _note(f"{start}: {', '.join(own.name for own in others[:_MOST_FEATURES])}{rest}.") if others else ""
    return markup


def assessment(model: Model, result: Confusion | Errors) -> str:
    origin = {
        "data": "On the table given to this report. If the tree was trained on it, expect worse on new rows.",
        "held-out": f"On held-out rows, by {model.estimate and model.estimate.method}.",
        "training": "On the training rows, from the counts in the leaves. Expect worse on new rows.",
    }[result.origin]
    if isinstance(result, Confusion):
        return f"<h2>Confusion matrix</h2>{_note(f'{result.accuracy:.1%} correct. {origin}')}{_confusion(result)}"
    tiles = [(score_text("r2", result.r2), "R²"), (rounded_number(result.rmse), "Root mean squared error")]
    if result.mae is not None:
        tiles.append((rounded_number(result.mae), "Mean absolute error"))
    return f"<h2>Errors</h2>{_note(origin)}{_tiles(tiles)}"


def _confusion(confusion: Confusion) -> str:
    totals = confusion.weights.sum(axis=1)
    shown = sorted(np.argsort(-totals, kind="stable")[:_MOST_CLASSES].tolist())
    precision, recall = (["" if rate is None else percent(rate) for rate in confusion.rates(axis)] for axis in (0, 1))
    header = "".join(f'<th scope="col">{text(confusion.classes[label])}</th>' for label in shown)
    rows = [f'<tr><th class="aside">True ↓ predicted →</th>{header}<th class="aside">Recall</th></tr>']
    for true in shown:
        cells = ""
        for predicted in shown:
            weight = float(confusion.weights[true, predicted])
            shade = f"{'hit' if true == predicted else 'miss'} heat{math.ceil(4 * weight / (totals[true] or 1))}"
            cells += f'<td class="{shade}">{weight_text(weight)}</td>'
        rows.append(f'<tr><th scope="row">{text(confusion.classes[true])}</th>{cells}{_aside(recall[true])}</tr>')
    rows.append(f'<tr><th class="aside">Precision</th>{"".join(_aside(precision[label]) for label in shown)}</tr>')
    cut = _note(f"The {len(shown)} commonest of {len(totals):,} classes.") if len(shown) < len(totals) else ""
    size = "dense" if len(shown) > 6 else "roomy"
    return f'<div class="scroll"><table id="confusion" class="{size}">{"".join(rows)}</table></div>{cut}'


def rules(model: Model, listed: RuleSet) -> str:
    shown, total = len(listed.rules), model.tree.n_leaves
    scope = f"{counted(total, 'rule')}, one for each leaf, the best supported first."
    if shown < total:
        scope = f"The {shown:,} best supported of {total:,} rules. For all of them, run: dtree explain MODEL --rules."
    markup = _note(" ".join([scope, *rule_notes(model, listed)])) + _rule_table(model, listed.rules)
    return markup + (f"<h3>{UNSEEN_HEADING}</h3>{_rule_table(model, listed.unseen)}" if listed.unseen else "")


def _rule_table(model: Model, listed: list[Rule]) -> str:
    numbers = ("Rows", "Support", "± sd" if model.tree.regression else "Confidence", "Node")
    header = "<th>If</th><th>Then</th>" + "".join(f'<th class="number">{name}</th>' for name in numbers)
    rows = "".join(_rule_row(model, rule) for rule in listed)
    return (
        f'<div class="scroll"><table class="rules"><thead><tr>{header}</tr></thead><tbody>{rows}</tbody></table></div>'
    )


def _rule_row(model: Model, rule: Rule) -> str:
    own = rule.evidence
    conditions = " <i>and</i> ".join(
        f"<code>{text(rule_condition(model.schema, condition))}</code>" for condition in rule.conditions
    )
    answer = answer_text(own.prediction, own.digits)
    return (
        f'<tr data-label="{own.label}"><td class="wide">{conditions or "always"}</td>'
        f"<td>{answer if own.label is None else _chip(own.label, answer)}</td>"
        f"{_number(weight_text(own.rows))}{_number(percent(rule.support))}{_number(certainty_text(rule))}"
        f'<td class="number"><a href="#tree" data-node="{own.node}">{own.node}</a></td></tr>'
    )


def _tiles(tiles: list[tuple[str, str]]) -> str:
    entries = "".join(f"<div><dt>{text(name)}</dt><dd>{text(value)}</dd></div>" for value, name in tiles)
    return f'<dl class="tiles">{entries}</dl>'


def _chip(label: int, name: str) -> str:
    return f'<span class="chip c{label % _COLOURS}">{text(name)}</span>'


def _note(note: str) -> str:
    return f'<p class="note">{text(note)}</p>'


def _number(figure: str) -> str:
    return f'<td class="number">{text(figure)}</td>'


def _aside(figure: str) -> str:
    return f'<td class="aside">{text(figure)}</td>'
