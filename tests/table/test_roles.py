"""The target, the task, ids, and the columns that say how rows count."""

import numpy as np
import pytest

from dtree_cli.errors import DataError, UsageError
from dtree_cli.model.schema import UNSEEN
from dtree_cli.table.load import load_dataset, load_for_model


def table(**columns):
    return " / ".join(",".join(map(str, row)) for row in [columns, *zip(*columns.values(), strict=True)])


def names(dataset):
    return [feature.name for feature in dataset.schema.features]


SCATTERED = [503, 17, 88, 940, 231, 64, 712, 355, 9, 120, 47, 801]
WORDS = [f"w{number}" for number in SCATTERED]
LABELS = list("ab" * 6)


@pytest.mark.parametrize(
    ("target", "classes"),
    [
        (["0", "0", "1", "1"], ("0", "1")),
        (["2", "1.0", "1", "1", "NA"], ("2", "1")),
        (["0", "1", "10", "11"], ()),
        (["0.5", "0.5", "1.5", "1.5"], ()),
        ([*range(11)] * 2, ()),
        ([*range(10)] * 2, tuple("0123456789")),
        (["1", "1", "2", "2", "other"], ("1", "2", "other")),
    ],
)
def test_the_task_follows_the_target(load, target, classes):
    assert load(table(k=["u"] * len(target), y=target)).schema.classes == classes


def test_guesses_name_their_override(load):
    notices = load(table(k="uuvvww", y=[1, 1, 2, 2, 3, 3])).notices
    assert "-t" in notices[0]
    assert "--task regression" in notices[1]


def test_id3_and_c45_take_whole_numbers_as_classes_and_refuse_amounts(load):
    assert len(load(table(k="u" * 48, y=[*range(12)] * 4), prefer_classes=True).schema.classes) == 12
    with pytest.raises(UsageError, match="-a cart"):
        load(table(k="uvw", y=[0.5, 1.7, 2.2]), prefer_classes=True)


@pytest.mark.parametrize(
    "last", [{"id": SCATTERED}, {"name": WORDS}, {"day": ["2024-01-15"] * 12}, {"notes": [""] * 12}]
)
def test_an_unlikely_last_column_is_not_taken_for_the_target(load, last):
    with pytest.raises(UsageError, match="-t, such as: label, x"):
        load(table(x=SCATTERED, label=LABELS, **last))


def test_the_last_column_without_another_role_is_the_target(load):
    assert load(table(x=SCATTERED, y=LABELS, w=SCATTERED, z=WORDS), weight="w", ignore=("z",)).schema.target == "y"


@pytest.mark.parametrize(
    ("name", "values", "is_id"),
    [
        ("code", WORDS, True),
        ("n", range(1, 13), True),
        *((name, SCATTERED, True) for name in ("ID", "customerID", "order_no", "Passenger Id", "userid", "学号")),
        *((name, SCATTERED, False) for name in ("paid", "lipid", "num_visits", "price index", "income")),
        ("year", range(1990, 2002), False),
        ("store_id", [1, 2, 3] * 4, False),
        ("NO", [number + 0.5 for number in SCATTERED], False),
    ],
)
def test_ids(load, name, values, is_id):
    assert (name in load(table(**{name: values}, k="uv" * 6, y=LABELS)).left_out) == is_id


def test_ids_stay_when_asked_for_alone_or_too_few(load, samples):
    text = table(id=WORDS, k="uv" * 6, y=LABELS)
    assert names(load(text, features=("id,k",))) == ["id", "k"]
    assert load(text, target="id").schema.target == "id"
    assert names(load(table(id=WORDS, y=LABELS))) == ["id"]
    assert names(load(table(id=WORDS[:9], k="u" * 9, y=LABELS[:9]))) == ["id", "k"]
    shown = load_dataset(samples / "playtennis.csv", keep_ids=True)
    assert (names(shown)[0], list(shown.left_out)) == ("Day", ["Day"])


def test_constant_columns_stay_and_empty_ones_go(load):
    dataset = load("c,e,y / 1,,a / 1,?,b")
    assert (names(dataset), dataset.left_out) == (["c"], {"e": "it is empty"})


def test_rows_without_a_target_or_a_weight_are_dropped_and_counted(load):
    text = "x,w,g,t,y / 1,0,u,5,c / 2,2,v,4,b / 3,,v,, / 4,0.5,,3,a / 5,1,v,2,b"
    dataset = load(text, target="y", weight="w", group="g", order="t")
    assert (dataset.features.tolist(), dataset.unlabelled.tolist()) == ([[2, 4, 5]], [[3]])
    assert (dataset.schema.classes, dataset.target.tolist()) == (("b", "a"), [0, 1, 0])
    assert (dataset.weights.tolist(), dataset.order.tolist()) == ([2, 0.5, 1], [4, 3, 2])
    assert dataset.groups[0] == dataset.groups[2] != dataset.groups[1]
    assert dataset.notices == ("Dropped 1 row without a target; the first is on line 4.", "Dropped 1 row of weight 0.")


@pytest.mark.parametrize("weight", ["-1", "", "inf", "heavy"])
def test_a_bad_weight_is_an_error_on_its_line(load, weight):
    with pytest.raises(DataError, match=f"'{weight}' on line 3"):
        load(f"x,w,y / 1,1,a / 2,{weight},b", weight="w")


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"target": "colr"}, UsageError, "Did you mean 'colour'"),
        ({"target": "y", "ignore": ("Y",)}, UsageError, "both --ignore and -t"),
        ({"categorical": ("x",), "numeric": ("x",)}, UsageError, "both"),
        ({"target": "colour", "task": "regression"}, DataError, "such as 'red'"),
        ({"ignore": ("x", "colour"), "task": "classification"}, DataError, "No column is left"),
        ({"order": "colour", "task": "classification"}, DataError, "a number or a date"),
        ({"task": "regression"}, DataError, "infinite on line 3"),
    ],
)
def test_roles_that_cannot_be_met(load, options, error, message):
    with pytest.raises(error, match=message):
        load("x,colour,y / 1,red,1 / 2,blue,inf", **options)


def test_labelled_rows_are_encoded_by_the_models_schema(load, write_csv):
    schema = load("x,k,y / 1,red,01 / 2,blue,02", task="classification").schema
    path = write_csv(" Y ;K;w / 2.0;BLUE;3 / 7;pink;1 / NA;red;1 / 01;red;2")
    dataset = load_for_model(path, schema, needed=[1], weight="w")
    np.testing.assert_array_equal(dataset.features, [[np.nan] * 3, [1, UNSEEN, 0]])
    assert (dataset.schema.classes, dataset.target.tolist()) == (("01", "02", "7"), [1, 2, 0])
    assert dataset.weights.tolist() == [3, 1, 2]
    with pytest.raises(DataError, match="lacks the column 'x'"):
        load_for_model(path, schema)
    with pytest.raises(DataError, match="lacks the column 'y'"):
        load_for_model(write_csv("x,k / 1,red"), schema)


def test_an_unreadable_amount_to_score_against_is_dropped(load, write_csv):
    schema = load("x,y / 1,0.5 / 2,0.7").schema
    dataset = load_for_model(write_csv("x;y / 1;2,5 / 2;much"), schema)
    assert dataset.target.tolist() == [2.5]
    assert "line 3" in dataset.notices[0]


@pytest.mark.parametrize(("cell", "option"), [("r{}", "categorical"), ("{}", "numeric")])
def test_the_option_that_the_id_notice_names_keeps_the_other_columns(load, cell, option):
    text = "id,x,y / " + " / ".join(f"{cell.format(row)},{row % 3},{row % 2}" for row in range(12))
    assert f"--{option} keeps it" in load(text, target="y").notices[0]
    assert len(load(text, **{option: ("id",)}).schema.features) == 2


@pytest.mark.parametrize(
    ("name", "cell", "n_values", "noted"),
    [
        ("customer", "C{:04}", 60, True),
        ("patient_id", "p{}x", 60, True),
        ("storeID", "{}", 60, True),
        ("store_id", "s{}", 8, False),
        ("town", "town {}", 60, False),
    ],
)
def test_an_id_that_repeats_is_pointed_out(load, name, cell, n_values, noted):
    text = f"x,{name},y / " + " / ".join(f"{row % 7},{cell.format(row % n_values)},{row % 2}" for row in range(300))
    assert ("--group" in " ".join(load(text).notices)) == noted
    assert load(text, target="y", group=name).notices == ()
