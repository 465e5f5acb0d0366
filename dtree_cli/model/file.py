"""The model file: strict JSON with one node per line. It holds no paths or times, so equal runs give equal bytes."""

import gc
import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from dtree_cli.arrays import Floats
from dtree_cli.errors import DataError
from dtree_cli.files import atomic_write, holds_mark
from dtree_cli.limits import MAX_CLASSES, MAX_MODEL_BYTES
from dtree_cli.model.model import Estimate, Model, PathStep, Rival
from dtree_cli.model.nodes import SplitReader, node_lines, read_tree, split_to_json
from dtree_cli.model.records import Damaged, checked, from_json, require, to_json
from dtree_cli.model.schema import Feature, ReadingRules, Schema
from dtree_cli.model.settings import Settings

FORMAT = 1
_MARK = "dtree_format"
_REMEDY = "Train it again with: dtree train DATA"


def save_model(model: Model, path: str | os.PathLike[str]) -> None:
    content = model_text(model).encode(errors="backslashreplace")  # for half a surrogate pair, that is JSON's escape
    if len(content) > MAX_MODEL_BYTES:
        raise DataError(f"The model is over the limit of {MAX_MODEL_BYTES >> 20:,} MB. Limit it with --max-leaves.")
    with atomic_write(path) as stream:
        stream.write(content)


def load_model(path: str | os.PathLike[str]) -> Model:
    try:
        with Path(path).open("rb") as stream:
            content = b"" if os.fstat(stream.fileno()).st_size > MAX_MODEL_BYTES else stream.read(MAX_MODEL_BYTES + 1)
            if len(content) > MAX_MODEL_BYTES or stream.read(1):
                raise DataError(f"{path} is over the limit of {MAX_MODEL_BYTES >> 20:,} MB for a model. {_REMEDY}")
    except OSError as error:
        raise DataError(f"Cannot read the model {path}: {error.strerror}. Make one with: dtree train DATA") from error
    return parse_model(content, str(path))


def is_model_file(path: Path) -> bool:
    """Whether a file starts as ours do."""
    return holds_mark(path, f'"{_MARK}"'.encode(), 64)


def model_text(model: Model) -> str:
    schema = model.schema
    rivals = (
        {"node": node, "gain": rival.gain} | split_to_json(schema, rival.split)
        for node, at_node in sorted(model.rivals.items())
        for rival in at_node
    )
    sections = {
        _MARK: _compact(FORMAT),
        "target": _compact(schema.target),
        "classes": _compact(schema.classes),
        "features": _listed(_compact(to_json(feature)) for feature in schema.features),
        "reading": _compact(to_json(schema.reading)),
        "settings": _compact({"algorithm": model.settings.algorithm} | to_json(model.settings)),
        "rows": _compact(model.rows),
        "costs": _compact(None if model.costs is None else model.costs.tolist()),
        "shrinkage": _compact(float(model.tree.shrinkage)),
        "estimate": _compact(model.estimate and to_json(model.estimate)),
        "path": _listed(_compact(to_json(step)) for step in model.path),
        "runners_up": _listed(map(_compact, rivals)),
        "nodes": _listed(node_lines(schema, model.tree)),
    }
    parts = [part for key, text in sections.items() for part in (",\n", f' "{key}": ', text)]
    return "".join(["{\n", *parts[1:], "\n}\n"])  # one copy of the long node list


def _compact(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False)


def _listed(lines: Iterable[str]) -> str:
    body = ",\n  ".join(lines)
    return f"[\n  {body}\n ]" if body else "[]"


def parse_model(content: bytes, name: str) -> Model:
    collecting = gc.isenabled()
    gc.disable()  # looking for cycles among a big model's many small objects would double the time
    try:
        return _read_model(_parse_document(content, name))
    except Damaged as problem:
        raise DataError(f"The model {name} is damaged: {problem}. {_REMEDY}") from None
    except (KeyError, TypeError, AttributeError, OverflowError) as problem:
        raise DataError(f"The model {name} is damaged: an entry is missing or wrong ({problem}). {_REMEDY}") from None
    finally:
        if collecting:
            gc.enable()


def _parse_document(content: bytes, name: str) -> dict[str, Any]:
    try:
        document = json.loads(content)
    except (ValueError, RecursionError):
        require(_MARK.encode() not in content[:64], "it is not complete JSON")
        document = None
    if not isinstance(document, dict) or _MARK not in document:
        raise DataError(
            f"{name} is not a dtree model. Give the .dtree.json file that dtree train saved, before any data."
        )
    if document[_MARK] != FORMAT:
        raise DataError(
            f"{name} has format {document[_MARK]!s:.20}, and this dtree reads format {FORMAT}. Upgrade dtree."
        )
    return document


def _read_model(document: dict[str, Any]) -> Model:
    schema = _read_schema(document)
    shrinkage = checked(float, document["shrinkage"], "shrinkage")
    require(shrinkage >= 0 and isinstance(document["nodes"], list), "its tree is malformed")
    tree = read_tree(schema, document["nodes"], shrinkage)
    estimate = checked(Estimate | None, document["estimate"], "estimate")
    if estimate and estimate.confusion:
        _require_square(estimate.confusion, len(schema.classes), "the confusion matrix")
    rivals: dict[int, tuple[Rival, ...]] = {}
    reader = SplitReader(schema)
    for fields in document["runners_up"]:
        node = checked(int, fields["node"], "runners_up.node")
        require(0 <= node < tree.n_nodes, "a runner-up belongs to no node")
        rivals[node] = (
            *rivals.get(node, ()),
            Rival(reader.split(fields), checked(float, fields["gain"], "gain")),
        )
    rows, path = checked(int, document["rows"], "rows"), checked(tuple[PathStep, ...], document["path"], "path")
    require(all(0 <= count < 2**53 for count in (rows, *(step.leaves for step in path))), "a count is out of range")
    return Model(
        schema=schema,
        tree=tree,
        settings=from_json(Settings, document["settings"], "settings"),
        rows=rows,
        costs=_read_costs(document["costs"], len(schema.classes)),
        estimate=estimate,
        path=path,
        rivals=rivals,
    )


def _read_schema(document: dict[str, Any]) -> Schema:
    schema = Schema(
        features=checked(tuple[Feature, ...], document["features"], "features"),
        target=checked(str, document["target"], "target"),
        classes=checked(tuple[str, ...], document["classes"], "classes"),
        reading=from_json(ReadingRules, document["reading"], "reading"),
    )
    require(len(schema.classes) <= MAX_CLASSES, f"it has over {MAX_CLASSES:,} classes")
    names = tuple(feature.name for feature in schema.features)
    for listed in (names, schema.classes, *(feature.categories for feature in schema.features)):
        require(len(set(listed)) == len(listed), "a name is listed twice")
    require(all(0 <= (feature.decimals or 0) <= 17 for feature in schema.features), "a precision is out of range")
    return schema


def _read_costs(value: Any, n_classes: int) -> Floats | None:
    rows = checked(tuple[tuple[float, ...], ...] | None, value, "costs")
    if rows is None:
        return None
    _require_square(rows, n_classes, "the table of costs")
    costs = np.array(rows)
    require(costs.size and costs.min() >= 0 and costs.max() > 0, "the costs are negative or all zero")
    return costs


def _require_square(rows: tuple[tuple[float, ...], ...], size: int, what: str) -> None:
    require([len(row) for row in rows] == [size] * size, f"{what} does not match the classes")
