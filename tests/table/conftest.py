import pytest

from dtree_cli.table.load import load_dataset
from dtree_cli.table.options import ReadOptions, Roles


@pytest.fixture
def load(write_csv):
    """Load a table whose lines are separated by ' / ', with any roles and reading options."""

    def run(text, prefer_classes=False, keep_ids=False, **options):
        roles = {key: options.pop(key) for key in Roles.__dataclass_fields__ if key in options}
        path = write_csv(text)
        return load_dataset(
            path, Roles(**roles), ReadOptions(**options), prefer_classes=prefer_classes, keep_ids=keep_ids
        )

    return run


@pytest.fixture
def column(load):
    """Load cells as the feature `x`, and return that, its values and the notices."""

    def run(cells, delimiter=";", **options):
        rows = [f"{cell}{delimiter}{'ab'[row % 2]}" for row, cell in enumerate(cells)]
        dataset = load(" / ".join([f"x{delimiter}y", *rows]), target="y", **options)
        values = [None if value != value else value for value in dataset.features[0].tolist()]
        return dataset.schema.features[0], values, " ".join(dataset.notices)

    return run
