"""Answers, shares and evidence in words and colours, the same in every explanation."""

from dtree_cli.analysis.evidence import Evidence
from dtree_cli.model.conditions import Condition, describe
from dtree_cli.model.model import Estimate, Model
from dtree_cli.model.schema import Schema
from dtree_cli.render.scores import METRIC_NAMES, score_text
from dtree_cli.text import and_more, counted, printable, rounded_number, weight_text

MOST_LEVELS = 8  # a longer list of categories is shortened on screen
IMPURITIES = {"entropy": "entropy", "gini": "Gini impurity", "squared-error": "squared error"}


# The terminal's own colours suit its background. Blue and yellow come first, as nearly everyone tells them apart.
_COLOURS = ("blue", "yellow", "magenta", "cyan", "green", "red")
_CLASS_STYLES = (*_COLOURS, *(f"bright_{colour}" for colour in _COLOURS))


def class_style(label: int | None) -> str:
    return "cyan" if label is None else _CLASS_STYLES[label % len(_CLASS_STYLES)]


def percent(share: float) -> str:
    """Never rounded to none or all."""
    if 0 < share < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 - 1e-12 else f"{share:.0%}"


def answer_text(answer: str | float, digits: int) -> str:
    return printable(answer) if isinstance(answer, str) else rounded_number(answer, digits)


def commonest(amounts: tuple[float, ...], most: int) -> list[int]:
    """The classes that have any amount, the largest first."""
    present = [label for label, amount in enumerate(amounts) if amount > 0]
    return sorted(present, key=lambda label: -amounts[label])[:most]


def evidence_text(schema: Schema, evidence: Evidence) -> str:
    """'14 training rows: Yes 9 (64%), No 5 (36%)'."""
    if not evidence.rows:
        return "no training rows, so it answers as its parent does"
    rows = counted(evidence.rows, "training row")
    if evidence.deviation is not None:
        return f"{rows}, with a standard deviation of {rounded_number(evidence.deviation)}"
    present = commonest(evidence.counts, len(evidence.counts))
    parts = [
        f"{printable(schema.classes[label])} {weight_text(evidence.counts[label])} ({percent(evidence.shares[label])})"
        for label in present[:5]
    ]
    rest = and_more(len(present) - 5, "class", "classes")
    return f"{rows}: {', '.join(parts)}{rest}"


def condition_text(schema: Schema, condition: Condition) -> str:
    return printable(describe(schema, condition, MOST_LEVELS))


def model_text(model: Model) -> str:
    tree, kind = model.tree, "A" + model.kind[1:]
    size = f"{counted(tree.n_leaves, 'leaf', 'leaves')}, depth {tree.depth}"
    return f"{kind} for {printable(model.schema.target)}: {size}, trained on {counted(model.rows, 'row')}"


def metric_name(metric: str) -> str:
    return METRIC_NAMES.get(metric, metric).capitalize()


def estimate_text(estimate: Estimate) -> str:
    score, error, baseline = (
        score_text(estimate.metric, own) for own in (estimate.score, estimate.standard_error, estimate.baseline)
    )
    verdict = "" if estimate.beats_baseline else ", and the tree is not clearly better"
    return printable(
        f"{metric_name(estimate.metric)} {score} ± {error} by {estimate.method}. "
        f"Always giving the same answer scores {baseline}{verdict}."
    )
