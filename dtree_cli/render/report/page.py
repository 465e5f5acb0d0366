"""Put the report together: its markup, style, script and model, under a policy that lets nothing else load or run."""

import base64
import hashlib
import json
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import Any

from dtree_cli.api.reporting import Findings
from dtree_cli.files import holds_mark
from dtree_cli.model.conditions import walk
from dtree_cli.model.model import CLASS_TIE, Model
from dtree_cli.model.schema import Feature
from dtree_cli.render.report import sections
from dtree_cli.render.report.sections import text
from dtree_cli.render.words import condition_text, estimate_text, model_text
from dtree_cli.text import printable

_SCRIPTS = ("model.js", "tree.js", "form.js")
_ARRAYS = ("kind", "feature", "threshold", "missing", "n_children", "item_start", "item_count", "items", "coefficients")


def report_html(findings: Findings) -> str:
    model = findings.model
    style, script = _asset("report.css"), "\n".join(map(_asset, _SCRIPTS))
    policy = (
        f"default-src 'none'; style-src {_digest(style)}; script-src {_digest(script)}; img-src data:; "
        "base-uri 'none'; form-action 'none'"
    )
    # With no "<" in it, nothing in the JSON can end its element.
    data = json.dumps(_model_data(model), ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    return Template(_asset("report.html")).substitute(
        policy=policy,
        style=style,
        script=script,
        data=data.replace("<", "\\u003c"),
        target=text(model.schema.target),
        description=text(model_text(model)),
        estimate=text(estimate_text(model.estimate) if model.estimate else "It has no score on held-out rows."),
        figures=sections.figures(model),
        legend=sections.legend(model),
        importances=sections.importances(model, findings.importances),
        assessment=sections.assessment(model, findings.assessment),
        rules=sections.rules(model, findings.rules),
    )


def is_report(path: Path) -> bool:
    """Whether a file starts as ours do."""
    return holds_mark(path, b'<meta name="generator" content="dtree">', 256)


def _asset(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")


def _digest(content: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(content.encode()).digest()).decode()}'"


def _model_data(model: Model) -> dict[str, Any]:
    """What the page's script needs to draw the tree and to predict."""
    schema, tree = model.schema, model.tree
    conditions = [""] * tree.n_nodes
    for visit in walk(schema, tree):
        conditions[visit.node] = condition_text(schema, visit.entry) if visit.entry else "All rows"
    return {name: _compact(getattr(tree, name).tolist()) for name in _ARRAYS} | {
        "stats": _compact(tree.stats.ravel().tolist()),
        "values": tree.values.tolist() if tree.shrinkage or not tree.weight.all() else None,
        "digits": tree.digits.tolist() if tree.regression else None,
        "labels": None if tree.regression else model.labels.tolist(),
        "costs": None if model.costs is None else (model.costs / model.costs.max()).tolist(),
        "tie": CLASS_TIE,
        "classes": [printable(name) for name in schema.classes],
        "fields": [_field(index, schema.features[index]) for index in tree.used_features],
        "conditions": conditions,
    }


def _compact(numbers: list[float]) -> list[float]:
    return [int(number) if number % 1 == 0 and abs(number) < 1e15 else number for number in numbers]


def _field(index: int, feature: Feature) -> dict[str, Any]:
    return {
        "index": index,
        "name": printable(feature.name),
        "type": feature.type,
        "hasTime": feature.has_time,
        "categories": [printable(category) for category in feature.categories],
    }
