"""Models that a release saved must load and predict the same for ever. Never regenerate these files; add new ones."""

import io
from pathlib import Path

import pandas as pd
import pytest

from dtree_cli.model.file import load_model
from dtree_cli.model.tree import Kind

MODELS = sorted(Path(__file__).parent.glob("format-*/*.json"))


@pytest.mark.parametrize("path", MODELS, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_a_released_model_predicts_as_it_did(dtree, path):
    expected = pd.read_csv(path.with_suffix(".csv"))
    expected.loc[:, :"prediction"].iloc[:, :-1].to_csv("rows.csv", index=False)
    outcome = dtree("predict", path, "rows.csv", *["--proba"] * (expected.columns[-1] != "prediction"))
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(outcome.out)), expected, rtol=1e-12)


def test_they_cover_every_kind_of_split():
    assert {kind for path in MODELS for kind in load_model(path).tree.kind.tolist()} == set(Kind)
