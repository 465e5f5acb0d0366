"""Explanations as the plain data that `--format json` prints."""

import math
from dataclasses import asdict
from typing import Any

from dtree_cli.analysis.contest import Contest
from dtree_cli.analysis.evidence import Evidence, evidence_at
from dtree_cli.analysis.importances import Importance
from dtree_cli.analysis.outline import Outline
from dtree_cli.analysis.reasons import Prediction
from dtree_cli.analysis.rules import Rule, RuleSet
from dtree_cli.api.explaining import RowExplanation
from dtree_cli.model.conditions import describe, features_of, walk
from dtree_cli.model.model import Model
from dtree_cli.model.schema import Feature, Schema
from dtree_cli.model.tree import Split
from dtree_cli.render.overview import split_text
from dtree_cli.render.rules import rule_condition, rule_notes
from dtree_cli.render.scores import size_fields

Fields = dict[str, Any]


def model_fields(model: Model, outline: Outline, contest: Contest, importances: list[Importance]) -> Fields:
    schema, tree = model.schema, model.tree
    visits = walk(schema, tree, outline.root, lambda node: outline.children.get(node, ()))
    nodes = [
        _evidence(schema, evidence)
        | {
            "parent": int(tree.parent[visit.node]) if visit.node else None,
            "condition": visit.entry and describe(schema, visit.entry),
            "leaf": bool(tree.is_leaf[visit.node]),
        }
        for visit, evidence in zip(visits, evidence_at(model, outline.nodes), strict=True)
    ]
    return {
        "task": schema.task,
        "algorithm": model.settings.algorithm,
        "target": schema.target,
        "rows": model.rows,
        **size_fields(model),
        "importances": [asdict(importance) for importance in importances],
        "node": contest.node,
        "conditions": [describe(schema, condition) for condition in contest.conditions],
        "split": contest.chosen and _split(schema, contest.chosen, contest.gain),
        "runners_up": [_split(schema, rival.split, rival.gain) for rival in contest.runners_up],
        "tree": nodes,
    }


def rule_fields(model: Model, rules: RuleSet) -> Fields:
    def fields(rule: Rule) -> Fields:
        conditions = [rule_condition(model.schema, condition) for condition in rule.conditions]
        return {"conditions": conditions, "support": rule.support} | _evidence(model.schema, rule.evidence)

    return {
        "rules": [fields(rule) for rule in rules.rules],
        "unseen_rules": [fields(rule) for rule in rules.unseen],
        "notes": rule_notes(model, rules),
    }


def row_fields(model: Model, explanation: RowExplanation) -> Fields:
    schema, reasons = model.schema, explanation.reasons
    path = [
        {
            "from": step.parent,
            "node": step.evidence.node,
            "condition": describe(schema, step.condition),
            "values": _cells(schema, {feature: explanation.row[feature] for feature in features_of(step.condition)}),
            "share": step.share,
            "rows": step.evidence.rows,
        }
        for step in reasons.path
    ]
    flips = [
        {"changes": _cells(schema, flip.changes)}
        | _prediction(schema, flip.prediction)
        | {"distance": flip.distance if math.isfinite(flip.distance) else None}
        for flip in explanation.flips.found
    ]
    return _prediction(schema, reasons.prediction) | {
        "path": path,
        "steps_left_out": reasons.steps_left_out,
        "evidence": [_evidence(schema, ending.evidence) | {"share": ending.share} for ending in reasons.endings],
        "baseline": reasons.baseline,
        "contributions": {schema.features[feature].name: part for feature, part in reasons.contributions.items()},
        "flips": flips,
        "search_complete": explanation.flips.complete,
    }


def _split(schema: Schema, split: Split, gain: float | None) -> Fields:
    names = [schema.features[feature].name for feature in split.features]
    return {"features": names, "test": split_text(schema, split), "gain": gain}


def _evidence(schema: Schema, evidence: Evidence) -> Fields:
    fields = {"node": evidence.node, "prediction": evidence.prediction, "rows": evidence.rows}
    if evidence.label is None:
        return fields | {"deviation": evidence.deviation}
    return fields | {
        "confidence": evidence.confidence,
        "counts": dict(zip(schema.classes, evidence.counts, strict=True)),
    }


def _prediction(schema: Schema, prediction: Prediction) -> Fields:
    if prediction.label is None:
        return {"prediction": prediction.answer}
    return {"prediction": prediction.answer, "probabilities": dict(zip(schema.classes, prediction.values, strict=True))}


def _cells(schema: Schema, values: dict[int, float]) -> Fields:
    return {schema.features[index].name: _cell(schema.features[index], value) for index, value in values.items()}


def _cell(feature: Feature, value: float) -> str | float | None:
    if math.isnan(value):
        return None
    if feature.type != "numeric" or math.isinf(value):
        return feature.show(value)
    return int(value) if value.is_integer() and abs(value) < 1e15 else value
