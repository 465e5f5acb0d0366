import json
from dataclasses import replace

import numpy as np
import pytest
from trees import random_features, random_model

from dtree_cli.errors import DataError
from dtree_cli.model.file import load_model, model_text, parse_model, save_model
from dtree_cli.model.routing import answer


@pytest.mark.parametrize("kind", [{}, {"spread": True}, {"oblique": True}, {"regression": True}])
def test_a_saved_model_loads_whole(tmp_path, kind):
    model = random_model(1, n_splits=30, **kind)
    save_model(model, tmp_path / "m.json")
    loaded = load_model(tmp_path / "m.json")
    features = random_features(np.random.default_rng(0), 300)
    assert model_text(loaded) == model_text(model)
    assert loaded.schema == model.schema
    np.testing.assert_array_equal(answer(loaded, features).values, answer(model, features).values)


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("children", [0, 1]),
        ("children", [1, 999]),
        ("children", [1]),
        ("feature", "absent"),
        ("missing", 7),
        ("split", "other"),
        ("stats", [1, 2]),
        ("stats", [-1, 2, 3]),
        ("stats", ["1", 2, 3]),
        ("stats", [float("nan"), 2, 3]),
        ("stats", [0, 0, 0]),
    ],
)
def test_a_damaged_node_is_refused(key, value):
    document = json.loads(model_text(random_model(0)))
    document["nodes"][0][key] = value
    with pytest.raises(DataError, match=r"damaged.*Train it again"):
        parse_model(json.dumps(document).encode(), "m.json")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a,b\n1,2\n", "not a dtree model"),
        (b"[" * 100_000, "not a dtree model"),
        (b'{"dtree_format": 2}', "Upgrade dtree"),
        (b'{"dtree_format": 1, "target": "y', "not complete JSON"),
    ],
    ids=["csv", "nested", "newer", "cut"],
)
def test_other_files_are_named_for_what_they_are(content, message):
    with pytest.raises(DataError, match=message):
        parse_model(content, "m.json")


def test_a_name_that_utf8_cannot_hold_survives_saving(tmp_path):
    model = random_model(0)
    save_model(replace(model, schema=replace(model.schema, target="half \ud800")), tmp_path / "m.json")
    assert load_model(tmp_path / "m.json").schema.target == "half \ud800"


@pytest.mark.parametrize("rows", [-1, 10**400], ids=["negative", "huge"])
def test_an_impossible_number_of_rows_is_damage(rows):
    with pytest.raises(DataError, match="a count is out of range"):
        parse_model(model_text(replace(random_model(0), rows=rows)).encode(), "m")
