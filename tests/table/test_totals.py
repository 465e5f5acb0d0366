"""Arithmetic tells a totals row from a row that only looks like one."""

import pytest

from dtree_cli.table import delimited, spelling

SALES = "region,units,sales / N,1,10 / S,2,20 / E,3,30 / W,4,40"
FIRMS = "name,a / Shell,1 / BP,9 / Esso,7"
LONG = "k,a,b / " + " / ".join(f"k{row % 3},{row},{row % 7 - 2.5}" for row in range(350))


@pytest.mark.parametrize(
    ("rows", "last"),
    [
        *((SALES, f"{label},10,100") for label in ("", "Total", "Total sales", "All", "Our firm", "合计")),
        (SALES, "Average,2.5,25"),
        (SALES, " / ,10,100 /  / Source: the books"),
        (SALES, "Total,10,100 / Mean,2.5,25"),
        ("n,k,sales / 1,N,10 / 2,S,20 / 3,E,30", "6,Total,60"),
        ("year,k,sales / 2024,N,10 / 2024,S,20 / 2024,E,30", "2024,Total,60"),
        ("k;a;b / u;1.000,5;1 € / v;2,25;2 € / w;3;4 €", ";1.005,75;7 €"),
        ("k,share / u,33% / v,33% / w,33%", "Total,100%"),
        (LONG, ",61075,175"),
        (LONG, "Total,61075,175"),
        (LONG, "Average,174.5,0.5"),
    ],
)
def test_a_row_that_sums_up_is_skipped(load, rows, last):
    dataset = load(f"{rows} / {last}")
    assert dataset.n_rows == rows.count(" / ")
    assert "totals" in dataset.notices[0]


@pytest.mark.parametrize(
    "text",
    [
        f"{FIRMS} / Total,3",
        f"{FIRMS} / Total,30",
        f"{FIRMS} / All Saints,12",
        f"{FIRMS} / Aral,17",
        f"{SALES} / N,10,100",
        f"{SALES} / ,10,50",
        f"{LONG} / Total,3,1",
        "x,y / 1,2 / 2,4 / 3,6 / 6,12",
        "x,y / 0,0 / 0,1 / 1,0 / 1,1",
        "grade,x / Good,3 / Poor,1 / Average,2",
    ],
)
def test_a_row_that_does_not_is_data(load, text):
    assert load(text).n_rows == text.count(" / ")


@pytest.mark.parametrize("sample", [2, 1000])
@pytest.mark.parametrize(
    ("last", "n_answers"),
    [
        ("Total,3", 4),
        ("Total,17", 3),
        ("Total,3 / Total,20", 4),
        ("All Saints,2", 4),
        (",17", 4),
        ("Total,17 / * a", 3),
    ],
)
def test_a_stream_drops_only_a_named_row_that_can_be_a_sum(dtree, write_csv, monkeypatch, last, n_answers, sample):
    dtree("train", write_csv("a,y / 1,p / 9,q"), "-o", "m.json")
    monkeypatch.setattr(spelling, "SAMPLE_ROWS", sample)
    for size in (1, 7, 1000):
        monkeypatch.setattr(delimited, "BLOCK_BYTES", size)
        assert len(dtree("predict", "m.json", write_csv(f"{FIRMS} / {last}"), "--only").out.split()) == 1 + n_answers
