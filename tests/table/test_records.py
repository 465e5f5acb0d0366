"""The record scan, against Python's csv module and pandas."""

import csv
import io
import random

import numpy as np
import pytest

from dtree_cli.table.delimited import DelimitedTable
from dtree_cli.table.numbers import read_number
from dtree_cli.table.records import Position, scan

PIECES = [
    "a",
    "long stretch of plain text",
    "0123456789012345678",
    "é",
    " ",
    ",",
    ",",
    ";",
    '"',
    '""',
    "\n",
    "\r\n",
    "\r",
]


@pytest.mark.parametrize("delimiter", [",", ";"])
def test_any_text_splits_as_the_csv_module_and_pandas_split_it(delimiter):
    rng = random.Random(0)
    for _ in range(150):
        text = "".join(rng.choices(PIECES, k=rng.randint(1, 30)))
        records, rest = scan(text.encode(), delimiter, Position(), final=True)
        whole = text.encode()[: rest.offset].decode()
        reader = csv.reader(io.StringIO(whole, newline=""), delimiter=delimiter, skipinitialspace=True)
        expected = [(row or [""], reader.line_num) for row in reader]
        assert records.lines.tolist() == [1, *(line + 1 for _, line in expected)][:-1]
        if not records.reach.any() or (records.n_cells < 0).any():
            continue
        assert records.n_cells.tolist() == [len(row) for row, _ in expected]
        width = int(records.n_cells.max())
        columns = DelimitedTable(records, [""] * width).all_texts()
        cells = [[column.typed[column.codes[row]] for column in columns] for row in range(len(records))]
        assert cells == [row + [""] * (width - len(row)) for row, _ in expected]


def test_joining_pads_trims_and_appends():
    records, _ = scan(b'1,2\r\n3\n"4,",5, ,""\n', ",", Position(), final=True)
    assert bytes(records.joined(2, [b",a\n", b",b\n"], np.array([1, 0, 1]))) == b'1,2,b\n3,,a\n"4,",5,b\n'


def column_of(texts, decimal="."):
    table = DelimitedTable(scan("\n".join(texts).encode(), ";", Position(), final=True)[0], ["x"])
    table.fetch([0], decimal=decimal)
    return table.numbers(0)


@pytest.mark.parametrize("decimal", [".", ","])
def test_numbers_are_correctly_rounded_on_both_paths(decimal):
    rng = np.random.default_rng(0)
    values = (rng.normal(size=1000) * 10.0 ** rng.integers(-300, 300, 1000)).tolist()
    texts = [*map(repr, values), *(f"{value:.25f}" for value in rng.random(500))]
    texts += ["9007199254740993", "0.1000000000000000055511151231257827", "5e-324", "2.2250738585072011e-308"]
    written = [text.replace(".", decimal) for text in texts]
    assert column_of(written, decimal).tolist() == list(map(float, texts))
    assert [read_number(text, decimal) for text in written] == list(map(float, texts))


def test_whatever_pandas_takes_for_a_number_the_second_look_reads_alike():
    rng = random.Random(1)
    odd = ["inf", "-Infinity", "1e999", "True", "0x10", "1_0", "1d5", "18446744073709551615", "1e 5", "- 5", "1e"]
    cells = [*odd, *("".join(rng.choices("0012.e+- ", k=rng.randint(1, 5))) for _ in range(400))]
    rows = [";".join("1" * len(cells))] * 10 + [";".join(cells)]
    table = DelimitedTable(scan("\n".join(rows).encode(), ";", Position(), final=True)[0], cells)
    table.fetch(range(len(cells)))
    taken = {cell: table.numbers(at)[-1] for at, cell in enumerate(cells) if table.numbers(at) is not None}
    taken = {cell: value for cell, value in taken.items() if not np.isnan(value)}
    assert len(taken) > 30
    assert taken == {cell: read_number(cell.strip()) for cell in taken}
