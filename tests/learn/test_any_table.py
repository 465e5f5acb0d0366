"""Any small table trains, saves, loads and predicts, or gets a clear error."""

from typing import get_args

import numpy as np
import pytest

from dtree_cli.choices import Algorithm, Pruning

CELLS = [
    ["0", "1"],
    ["1.5", "-2", "3e9", "1e-9", "", "inf", "-inf", "0"],
    ["red", "green", "blue", "?", "a b"],
    ["2024-01-05", "2024-02-29", "1999-12-31", ""],
    ["7"],
    [""],
    [str(number / 8) for number in range(50)],
]
EXTRAS = [[], [], ["--max-leaves", 3], ["--min-leaf", 4], ["--cv", 2], ["--class-weight", "balanced"], ["--oblique"]]
EXTRAS += [["--root", "c0"], ["--group", "c0"], ["--order", "c0"], ["--weight", "c0"], ["--validation", "data.csv"]]


@pytest.mark.parametrize("method", get_args(Pruning))
@pytest.mark.parametrize("algorithm", get_args(Algorithm))
def test_any_small_table(dtree, write_csv, algorithm, method):
    rng = np.random.default_rng([get_args(Algorithm).index(algorithm), get_args(Pruning).index(method)])
    trained = 0
    for _ in range(12):
        n_rows = rng.choice([1, 2, 3, 8, 35])
        kinds = [*rng.integers(len(CELLS), size=rng.integers(1, 4)), rng.choice([0, 0, 2, 2, 4, 6])]
        rows = [[f"c{index}" for index in range(len(kinds))]]
        rows += [[rng.choice(CELLS[kind]) for kind in kinds] for _ in range(n_rows)]
        data = write_csv(" / ".join(map(",".join, rows)))
        outcome = dtree("train", data, "-a", algorithm, "--prune", method, *EXTRAS[rng.integers(len(EXTRAS))])
        if outcome.status:
            assert outcome.err.splitlines()[-1].startswith("Error: "), data.read_text()
            continue
        trained += 1
        predicted = dtree("predict", "data.dtree.json", data, "--only")
        assert predicted.status == 0, data.read_text()
        assert len(predicted.out.splitlines()) == sum(any(row) for row in rows), data.read_text()
        assert dtree("prune", "data.dtree.json").status == 0, data.read_text()
    assert trained
