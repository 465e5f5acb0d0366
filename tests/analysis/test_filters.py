import contextlib
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from trees import random_features, random_model

from dtree_cli.analysis.filters import FAIL, PASS, parse_filter
from dtree_cli.errors import UsageError
from dtree_cli.model.conditions import describe, passes, walk
from dtree_cli.model.schema import Feature, Schema
from dtree_cli.model.tree import SPREAD

SCHEMA = Schema(
    (
        Feature("a", "numeric"),
        Feature("a<b", "categorical", ("<5", "red, dark", "=1", "x or missing", 'say "hi"', "1")),
        Feature("a = b c", "numeric"),
        Feature("day", "date", date_format="%d/%m/%Y"),
    ),
    "y",
)
FEATURES = np.array([[1, 2, 3, 4, 5, np.nan], range(6), range(6), np.arange(6) * 86_400], float)


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("a<3", [0, 1]),
        ("a <= 3", [0, 1, 2]),
        ("A>=4", [3, 4]),
        ("a>4 or missing", [4, 5]),
        ("a=2", [1]),
        ("a==2", [1]),
        ("a!=2", [0, 2, 3, 4]),
        ("1 < a <= 3", [1, 2]),
        ("a in {1, 5}", [0, 4]),
        ("a is missing", [5]),
        ("a is known", [0, 1, 2, 3, 4]),
        ("a<b=<5", [0]),
        ("a<b = red, dark", [1]),
        ("a<b==1", [2]),
        ("a<b=x or missing", [3]),
        ('a<b in {"red, dark", "say ""hi"""}', [1, 4]),
        ("a<b not in {<5, 1}", [1, 2, 3, 4]),
        ("a = b c >= 4", [4, 5]),
        ("day <= 1970-01-02", [0, 1]),
        ("day > 04/01/1970", [4, 5]),
        ("2 * a - a = b c > 4.5", [3, 4]),
    ],
)
def test_a_condition_picks_its_rows(text, rows):
    branches = parse_filter(SCHEMA, text).branches(FEATURES, np.arange(6))
    assert np.flatnonzero(branches == PASS).tolist() == rows


def test_a_gap_is_left_open_unless_the_condition_speaks_of_it():
    fates = [parse_filter(SCHEMA, text).branches(FEATURES, np.arange(6))[5] for text in ("a<3", "a is known")]
    assert fates == [SPREAD, FAIL]


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        ("dya=3", "Did you mean 'day'"),
        ("a<b=red dark", "Did you mean 'red, dark'"),
        ("a<b>1", "no order"),
        ("a=tall", "takes a number"),
        ("a=", "a is missing"),
        ("a", "Write COL=VALUE"),
    ],
)
def test_a_bad_condition_names_the_remedy(text, remedy):
    with pytest.raises(UsageError, match=remedy):
        parse_filter(SCHEMA, text)


@pytest.mark.parametrize("seed", range(12))
def test_every_printed_condition_reads_back(seed):
    model = random_model(seed, spread=seed % 3 == 0, oblique=seed % 3 == 1, n_splits=15)
    schema = replace(model.schema, features=tuple(replace(own, has_gaps=True) for own in model.schema.features))
    features = random_features(np.random.default_rng(seed), 60, unseen=0)
    for condition in {own for visit in walk(schema, model.tree) for own in visit.conditions}:
        branches = parse_filter(schema, describe(schema, condition)).branches(features, np.arange(60))
        assert (branches == PASS).tolist() == [passes(condition, row) for row in features.T.tolist()]


PIECES = ["a", "a<b", "day", " in ", "{", "}", '"', ",", " or missing", " is known", "1e999", "*", *"<>=!-+ 1.\n\0"]


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=8).map("".join))
def test_any_text_is_read_or_refused(text):
    with contextlib.suppress(UsageError):
        assert set(parse_filter(SCHEMA, text).branches(FEATURES, np.arange(6))) <= {PASS, FAIL, SPREAD}
