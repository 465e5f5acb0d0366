"""Files as people published them."""

import json

import pytest

from dtree_cli.api.tables import describe_columns
from dtree_cli.table.load import load_dataset
from dtree_cli.table.options import ReadOptions, Roles
from dtree_cli.table.whole import read_table

pytestmark = pytest.mark.reference

TYPES = {"numeric": {"numeric"}, "text": {"categorical", "date"}, "empty": {"categorical"}}


def test_raw_files(reference):
    files = json.loads((reference / "raw/expected.json").read_bytes())
    assert len(files) == 13
    for name, expected in files.items():
        reading = ReadOptions(encoding=None if expected["encoding"].startswith("utf-8") else expected["encoding"])
        summary = describe_columns(reference / "raw" / name, Roles(target=expected["target"]), reading)
        layout = (summary.rows, summary.delimiter, summary.header)
        assert layout == (expected["rows"], expected["delimiter"], expected["header"]), name
        for column, facts in zip(summary.columns, expected["columns"], strict=True):
            assert (column.name, column.missing, column.distinct) == (
                facts["name"],
                facts["missing"],
                facts["distinct"],
            )
            assert column.type in TYPES[facts["type"]]
            # Dates are features, and nothing tells a nameless id with repeats from a measurement.
            is_id = column.name in expected["not_features"] and column.type != "date" and summary.header
            assert (column.role == "ignored") == (is_id or facts["type"] == "empty"), (name, column.name)


def test_real_sets_keep_every_column_and_class(reference):
    sets = json.loads((reference / "real/datasets.json").read_bytes())
    assert len(sets) == 18
    for name, expected in sets.items():
        dataset = load_dataset(reference / f"real/{name}.csv", Roles(task=expected["task"]))
        types = {name: kind for name, kind in expected["types"].items() if name != expected["target"]}
        assert {feature.name: feature.type for feature in dataset.schema.features} == types, name
        assert (dataset.n_rows, len(dataset.schema.classes)) == (expected["rows"], expected["classes"] or 0)


def test_csv_spectrum(reference):
    paths = sorted((reference / "csv-spectrum/csvs").glob("*.csv"))
    assert len(paths) == 11
    for path in paths:
        table = read_table(path, ReadOptions()).table
        columns = dict(zip(table.names, table.all_texts(), strict=True))
        rows = [{name: texts.typed[texts.codes[row]] for name, texts in columns.items()} for row in range(len(table))]
        assert rows == json.loads((reference / f"csv-spectrum/json/{path.stem}.json").read_bytes()), path.name
