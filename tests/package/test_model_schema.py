import json
from dataclasses import fields
from functools import reduce
from importlib.resources import files
from operator import getitem
from typing import get_args

import numpy as np
import pandas as pd
import pytest
from jsonschema import Draft202012Validator

import dtree_cli
from dtree_cli import choices
from dtree_cli.model.file import model_text, parse_model
from dtree_cli.model.model import Estimate, PathStep
from dtree_cli.model.schema import Feature, ReadingRules
from dtree_cli.model.settings import Settings

SCHEMA = json.loads(files("dtree_cli.model").joinpath("model.schema.json").read_bytes())
VALIDATOR = Draft202012Validator(SCHEMA)
ABSENT = object()


@pytest.fixture(scope="module")
def saved(samples):
    """The text of trained models, each named for the split at its root or for its options."""
    penguins, rng = samples / "penguins.csv", np.random.default_rng(0)
    plane = pd.DataFrame(rng.normal(size=(100, 2)), columns=["a", "b"]).eval("y = a + b > 0")
    dated = pd.DataFrame({"when": ["2024-01-05", "2024-03-01 10:00"], "share": ["5%", "n.a."], "y": ["p", "q"]})
    models = {
        "multiway": dtree_cli.train(samples / "playtennis.csv"),
        "threshold": dtree_cli.train(penguins, max_depth=2, cost={"Gentoo": 2}),
        "subset": dtree_cli.train(penguins, algorithm="cart", features="island"),
        "missing": dtree_cli.train(pd.DataFrame({"x": [None, None, 5, 6], "y": [-1.5, -1.5, 2.5, 2.5]})),
        "oblique": dtree_cli.train(plane, oblique=True, cv=2),
        "c45": dtree_cli.train(penguins, algorithm="c45", class_weight="balanced", group="year"),
        "regression": dtree_cli.train(samples / "diabetes.csv", max_depth=2, cv=2),
        "dates": dtree_cli.train(dated, na="n.a."),
        "one leaf": dtree_cli.train(penguins, max_depth=0),
    }
    models["pruned"] = dtree_cli.prune(models["c45"], max_leaves=2)
    return {name: model_text(model) for name, model in models.items()}


def test_every_kind_of_saved_model_is_valid(saved):
    Draft202012Validator.check_schema(SCHEMA)
    for text in saved.values():
        VALIDATOR.validate(json.loads(text))
    for kind in (choice["properties"]["split"]["const"] for choice in SCHEMA["$defs"]["split"]["oneOf"]):
        assert json.loads(saved[kind])["nodes"][0]["split"] == kind


@pytest.mark.parametrize(
    ("name", "place", "value"),
    [
        ("threshold", ["dtree_format"], 2),
        ("threshold", ["target"], ABSENT),
        ("threshold", ["classes", 0], "Gentoo"),
        ("threshold", ["features", 0, "type"], "text"),
        ("threshold", ["settings", "depth"], 2),
        ("threshold", ["settings", "max_depth"], 1.5),
        ("threshold", ["costs", 0, 1], -1),
        ("threshold", ["estimate", "score"], ABSENT),
        ("threshold", ["path", 0, "alpha"], "0"),
        ("threshold", ["runners_up", 0, "node"], -1),
        ("threshold", ["nodes"], []),
        ("threshold", ["nodes", 0, "threshold"], ABSENT),
        ("threshold", ["nodes", 0, "split"], "other"),
        ("threshold", ["nodes", 0, "missing"], 2),
        ("threshold", ["nodes", 0, "children"], [0, 1]),
        ("threshold", ["nodes", 0, "children"], [1, 2, 3]),
        ("threshold", ["nodes", -1, "children"], [1, 2]),
        ("threshold", ["nodes", -1, "stats", 0], -1),
        ("multiway", ["nodes", 0, "children"], ABSENT),
        ("subset", ["nodes", 0, "categories"], []),
        ("missing", ["nodes", 0, "missing"], None),
        ("oblique", ["nodes", 0, "terms", "a"], "1"),
        ("oblique", ["nodes", 0, "missing"], None),
        ("regression", ["nodes", 0, "stats"], [1, 2]),
    ],
)
def test_the_schema_and_the_loader_both_refuse_damage(saved, name, place, value):
    document = json.loads(saved[name])
    holder = reduce(getitem, place[:-1], document)
    if value is ABSENT:
        del holder[place[-1]]
    else:
        holder[place[-1]] = value
    assert not VALIDATOR.is_valid(document)
    with pytest.raises(dtree_cli.DataError):
        parse_model(json.dumps(document).encode(), "m.json")


def test_the_schema_lists_every_field_and_choice():
    records = {
        "feature": Feature,
        "reading": ReadingRules,
        "settings": Settings,
        "estimate": Estimate,
        "path_step": PathStep,
    }
    for name, record in records.items():
        assert set(SCHEMA["$defs"][name]["properties"]) == {field.name for field in fields(record)}
    words = {
        "algorithm": choices.Algorithm,
        "criterion": choices.Criterion,
        "prune": choices.Pruning,
        "prune_for": choices.PruningGoal,
    }
    for name, literal in words.items():
        assert set(SCHEMA["$defs"]["settings"]["properties"][name]["enum"]) == set(get_args(literal))
