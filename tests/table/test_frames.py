"""DataFrames and Parquet files."""

import numpy as np
import pandas as pd
import pytest

from dtree_cli import train
from dtree_cli.errors import DataError, DtreeError, UsageError
from dtree_cli.model.file import model_text
from dtree_cli.table.load import load_dataset, load_features
from dtree_cli.table.options import ReadOptions, Roles


@pytest.mark.parametrize("name", ["penguins", "playtennis", "diabetes"])
def test_a_frame_and_parquet_read_as_the_csv_does(name, samples, tmp_path):
    from_text, frame = load_dataset(samples / f"{name}.csv"), pd.read_csv(samples / f"{name}.csv")
    frame.set_axis(frame.index[::-1] ** 2).to_parquet(tmp_path / "table.parquet")
    for source in (frame, frame.convert_dtypes(), frame.astype(object), tmp_path / "table.parquet"):
        dataset = load_dataset(source)
        assert dataset.schema == from_text.schema
        np.testing.assert_array_equal(dataset.features, from_text.features)
        np.testing.assert_array_equal(dataset.target, from_text.target)


def test_stored_types():
    frame = pd.DataFrame(
        {
            0: pd.array([1, None, 3], "Int64"),
            "flag": [True, False, True],
            "grade": pd.Categorical([3, 1, None]),
            "when": pd.to_datetime(["1970-01-01 01:00", None, "1970-01-02 01:00"]).tz_localize("Etc/GMT-1"),
            "wait": pd.to_timedelta([1, 2, None], unit="min"),
            "price": ["1,5", "2", None],
            "tags": [[1], [2], [1]],
            "y": [1.0, 0.0, 1.0],
        }
    )
    before, dataset = frame.copy(), load_dataset(frame)
    kinds = "".join(feature.type[0] for feature in dataset.schema.features)
    assert (kinds, dataset.schema.features[2].categories, dataset.schema.classes) == ("nccdnnc", ("3", "1"), ("1", "0"))
    gap = np.nan
    expected = [[1, gap, 3], [0, 1, 0], [0, 1, gap], [0, gap, 86_400], [60, 120, gap], [1.5, 2, gap], [0, 1, 0]]
    np.testing.assert_array_equal(dataset.features, expected)
    np.testing.assert_array_equal(load_features(frame, dataset.schema).features, expected)
    pd.testing.assert_frame_equal(frame, before)


def test_a_frames_rows_are_named_by_position():
    with pytest.raises(DataError, match="on row 2"):
        load_dataset(pd.DataFrame({"x": [1, 2], "w": [1, -1], "y": ["a", "b"]}, index=[7, 9]), Roles(weight="w"))


def test_parquet_refusals(tmp_path, monkeypatch):
    path = tmp_path / "table.parquet"
    pd.DataFrame({"x": [1, 2], "y": ["a", "b"]}).to_parquet(path)
    with pytest.raises(UsageError, match="--delimiter applies to text"):
        load_dataset(path, reading=ReadOptions(delimiter=";"))
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(DataError, match="as Parquet"):
        load_dataset(path)
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    with pytest.raises(DtreeError, match=r"pip install.*parquet"):
        load_dataset(path)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("ignore", [(), ("0",), ("1",)])
def test_features_are_right_however_a_frame_lies_in_memory(order, ignore):
    values = np.asarray(np.random.default_rng(0).normal(size=(30, 4)), order=order)
    frame = pd.DataFrame(values, copy=False).rename(columns=str)
    for part in (frame, frame[5:], frame[::2]):
        dataset = load_dataset(part, Roles(ignore=ignore))
        np.testing.assert_array_equal(dataset.features, part.drop(columns=["3", *ignore]).to_numpy().T)


def test_negative_zero_is_zero():
    frame = pd.DataFrame({"x": [-0.0, 0.0, -0.0, 0.0, 1.0], "y": list("ababb")})
    for algorithm in ("cart", "c45", "id3"):
        signed, plain = (
            model_text(train(rows, algorithm=algorithm, prune="none", min_leaf=1))
            for rows in (frame, frame.assign(x=frame.x.abs()))
        )
        assert signed == plain
