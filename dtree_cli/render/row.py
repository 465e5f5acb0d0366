"""The reasons for one row's answer, in the terminal."""

import math
from dataclasses import replace

from rich.console import Console
from rich.text import Text

from dtree_cli.analysis.flips import Flip, Goal
from dtree_cli.analysis.reasons import Prediction, Reasons, Step
from dtree_cli.api.explaining import RowExplanation
from dtree_cli.model.conditions import Interval, features_of
from dtree_cli.model.model import Model
from dtree_cli.model.schema import UNSEEN, Feature, Schema
from dtree_cli.render.console import console
from dtree_cli.render.layout import Column, Line, bar, print_heading, print_lines, print_table, print_wrapped
from dtree_cli.render.words import answer_text, class_style, commonest, condition_text, evidence_text, percent
from dtree_cli.text import and_more, counted, exact_number, printable, weight_text

_MOST_ENDINGS = 5


def print_row(model: Model, explanation: RowExplanation) -> None:
    out, reasons = console(), explanation.reasons
    _print_answer(out, model, reasons.prediction)
    if reasons.path:
        _print_path(out, model.schema, explanation.row, reasons)
    _print_evidence(out, model, reasons)
    if reasons.contributions:
        _print_contributions(out, model, explanation.row, reasons)
    _print_flips(out, model.schema, explanation)


def _answer(prediction: Prediction) -> Text:
    text = Text.assemble((answer_text(prediction.answer, prediction.digits), f"bold {class_style(prediction.label)}"))
    return text if prediction.label is None else text.append(f" ({percent(prediction.amount)})")


def _print_answer(out: Console, model: Model, prediction: Prediction) -> None:
    text = Text.assemble((f"{printable(model.schema.target)} = ", "bold"), _answer(prediction))
    others = [label for label in commonest(prediction.values, 4) if label != prediction.label][:3]
    if prediction.label is not None and others:
        rivals = (f"{printable(model.schema.classes[label])} ({percent(prediction.values[label])})" for label in others)
        text.append(f", against {', '.join(rivals)}", "dim")
    print_wrapped(out, text)
    if prediction.label is not None and model.costs is not None:
        print_wrapped(out, Text("This is the class of least expected cost, which need not be the likeliest.", "dim"))


def _fact(schema: Schema, row: list[float], feature: int) -> str:
    return printable(f"{schema.features[feature].name} is {schema.features[feature].show(row[feature])}")


def _step_text(schema: Schema, row: list[float], step: Step) -> Text:
    features = features_of(step.condition)
    unknown = [own for own in features if math.isnan(row[own]) or _is_unseen(schema, row, own)]
    facts = " and ".join(_fact(schema, row, feature) for feature in unknown or features)
    condition = replace(step.condition, missing=False)
    if step.spread:
        return Text.assemble(
            f"{facts}: ", (percent(step.share), "bold"), f" goes to {condition_text(schema, condition)}"
        )
    link = ", so it goes to " if unknown else ", so "
    branch = condition_text(schema, condition)
    if isinstance(condition, Interval) and not unknown:
        link, branch = ", which is ", _comparison(schema.features[condition.feature], condition)
    plain = branch.replace(" = ", " is ") == facts
    return Text(facts) if plain else Text.assemble(facts, (link, "dim"), branch)


def _is_unseen(schema: Schema, row: list[float], feature: int) -> bool:
    return schema.features[feature].type == "categorical" and row[feature] == UNSEEN


def _comparison(feature: Feature, branch: Interval) -> str:
    low, high = ("after", "no later than") if feature.type == "date" else ("above", "at most")
    if branch.above is not None:
        return f"{low} {feature.show(branch.above)}"
    return "not missing" if branch.at_most is None else f"{high} {feature.show(branch.at_most)}"


def _print_path(out: Console, schema: Schema, row: list[float], reasons: Reasons) -> None:
    print_heading(out, "Path")
    lines = []
    for position, step in enumerate(reasons.path):
        indent = "  " * min(1 + step.nesting - step.spread, 8)
        lines.append(Line(_step_text(schema, row, step), position, indent, indent + "  "))
    if reasons.steps_left_out:
        lines.append(Line(Text(f"… and {counted(reasons.steps_left_out, 'smaller step')}", "dim"), None))
    columns = [
        Column("rows", [weight_text(step.evidence.rows) for step in reasons.path]),
        Column("node", [Text(str(step.evidence.node), "dim") for step in reasons.path]),
    ]
    print_lines(out, lines, columns)


def _print_evidence(out: Console, model: Model, reasons: Reasons) -> None:
    schema, several = model.schema, reasons.n_endings > 1
    print_heading(out, "Evidence", f"a blend of {reasons.n_endings:,} answers" if several else "")
    lines = []
    for ending in reasons.endings[:_MOST_ENDINGS]:
        own = ending.evidence
        text = f"{'Leaf' if ending.unseen is None else 'Node'} {own.node} has {evidence_text(schema, own)}."
        if ending.unseen is not None:
            text += f" It answers because it has no branch for this {printable(schema.features[ending.unseen].name)}."
        lines.append(Line(Text(f"{percent(ending.share)} of the row: {text}" if several else text), None))
    if reasons.n_endings > _MOST_ENDINGS:
        lines.append(Line(Text(f"…{and_more(reasons.n_endings - _MOST_ENDINGS)}", "dim"), None))
    print_lines(out, lines, [])
    if model.tree.shrinkage:
        print_wrapped(out, Text("The answer is smoothed towards those of the larger groups above it.", "dim"), 2)


def _print_contributions(out: Console, model: Model, row: list[float], reasons: Reasons) -> None:
    prediction, parts = reasons.prediction, reasons.contributions
    largest = max(map(abs, parts.values()))
    if prediction.label is None:
        size = max(abs(prediction.amount), abs(reasons.baseline), largest)
        digits = max(3 - math.floor(math.log10(largest if largest > 1e-9 * size else size or 1)), 0)
        aim, form = model.schema.target, f"z,.{digits}f"
    else:
        aim, form = f"the probability of {prediction.answer}", "z.1%"
    print_heading(out, "Contributions", f"to {printable(aim)}")
    labels: list[Text | str] = [
        Text("All training rows", "dim"),
        *(_fact(model.schema, row, own) for own in parts),
        Text("This row", "bold"),
    ]
    amounts: list[Text | str] = [
        format(reasons.baseline, form),
        *(format(part, f"+{form}") for part in parts.values()),
        Text(format(prediction.amount, form), "bold"),
    ]
    bars = [
        bar(abs(part) / max(largest, 1e-9 * abs(reasons.baseline), 1e-300), "blue" if part > 0 else "yellow", 16)
        for part in parts.values()
    ]
    print_table(out, labels, [Column("", amounts), Column("", ["", *bars, ""], right=False)])


def _goal_text(schema: Schema, goal: Goal) -> str:
    if goal.number is not None:
        return f"{exact_number(goal.number)} or {'more' if goal.number >= goal.present.amount else 'less'}"
    return "another class" if goal.label is None else printable(schema.classes[goal.label])


def _flip_text(schema: Schema, row: list[float], flip: Flip) -> Text:
    changes = []
    for index, value in flip.changes.items():
        feature = schema.features[index]
        start = printable(f"{feature.name} from {feature.show(row[index])} to ")
        changes.append(Text.assemble(start, (printable(feature.show(value)), "bold")))
    return Text.assemble(Text(" and ").join(changes), (" → ", "dim"), _answer(flip.prediction))


def _print_flips(out: Console, schema: Schema, explanation: RowExplanation) -> None:
    goal, flips = explanation.goal, explanation.flips
    if goal is None:
        out.print()
        print_wrapped(out, Text("To see what would change the prediction, add --reach VALUE.", "dim"))
        return
    held = printable(", ".join(schema.features[feature].name for feature in explanation.held))
    title = f"{'Smallest changes' if flips.complete else 'Changes'} that give {_goal_text(schema, goal)}"
    print_heading(out, title, f"holding {held}" if held else "")
    if flips.found and not flips.found[0].changes:
        print_wrapped(out, "The row gets that answer as it is.", 2)
    elif flips.found:
        print_lines(out, [Line(_flip_text(schema, explanation.row, flip), None) for flip in flips.found], [])
    elif flips.complete:
        print_wrapped(out, f"No values of the {'other ' if held else ''}columns give that answer.", 2)
    if not flips.complete:
        outcome = "a smaller change may exist" if flips.found else "it found none"
        advice = f"The search stopped at its limit, and {outcome}. Fill gaps with --set, or narrow it with --hold."
        print_wrapped(out, Text(advice, "dim"), 2)
