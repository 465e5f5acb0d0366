"""What cells mean: numbers, dates, categories and gaps."""

import math
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest

from dtree_cli.errors import DataError, UsageError
from dtree_cli.model.schema import UNSEEN
from dtree_cli.table.cells import encode_cell
from dtree_cli.table.load import load_features
from dtree_cli.table.numbers import read_number
from dtree_cli.table.values import read_numbers


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1e-8", "1700000001", "1.7e308", "-inf"], [1e-8, 1700000001, 1.7e308, -math.inf]),
        (["007", "+8", ".5", "5."], [7, 8, 0.5, 5]),
        (["1", "?", "", " ", "na", "N/A", "NaN", "null", "NONE", "-", "#N/A"], [1] + [None] * 10),
        (["1,5", "2,345"], [1.5, 2.345]),
        (["1,5", "2.345"], [1.5, 2345]),
        (["1.5", "2,345"], [1.5, 2345]),
        (["1.234", "2.34"], [1.234, 2.34]),
        (["1.234", "0.345"], [1.234, 0.345]),
        (["$1.234", "$2.5"], [1.234, 2.5]),
        (["0,123", "1,234"], [0.123, 1.234]),
        (["1,234,567", "1,234", "12,34,567"], [1234567, 1234, 1234567]),
        (["1\u00a0234,5", "1'234", "１２"], [1234.5, 1234, 12]),
        (["-$5", "$-6", "(7)", "8-", "−9", "10 USD"], [-5, -6, -7, -8, -9, 10]),
        (["12%", "0.5 %"], [12, 0.5]),
    ],
)
def test_numbers(column, cells, values):
    feature, read, notices = column(cells)
    assert (feature.type, read, notices) == ("numeric", values, "")


@pytest.mark.parametrize("mark", ".,")
@pytest.mark.parametrize("unit", [None, "%", "m2", "万元"])
def test_numbers_read_together_equal_those_read_one_by_one(mark, unit):
    rng = np.random.default_rng(0)
    pieces = ["0", "1", "7", "48", "905", "260", *".,.,-+() '$€−%eE", "m2", "万元", "EUR", "２", "inf", "3" * 20]
    cells = ["".join(rng.choice(pieces, rng.integers(0, 7))).strip() for _ in range(4000)]
    expected = np.array([read_number(cell, mark, unit) for cell in cells], float)
    assert np.isfinite(expected).sum() > 400
    np.testing.assert_array_equal(read_numbers(cells, mark, unit), expected)
    np.testing.assert_array_equal(read_numbers([*cells, "1\n2"], mark, unit)[:-1], expected)


def test_an_ambiguous_number_needs_a_sign_from_the_file_or_the_user(column, load):
    with pytest.raises(DataError, match=r"'1,234'.*--decimal"):
        column(["1,234", "999"])
    assert column(["1,234", "999"], decimal=",")[1] == [1.234, 999]
    assert column(["1,234", "999"], decimal=".")[1] == [1234, 999]
    assert load("p;q;y / 1.234;0,5;a / 999;2;b").features[0].tolist() == [1234, 999]
    assert load('p,q,y / 1.234,"1,2",a / 2.345,"1,3",b').features[0].tolist() == [1.234, 2.345]
    assert load("p;q;y / 1,234;u;a / 999;v;b", ignore=("p",)).n_rows == 2


def test_a_slip_among_numbers_is_missing_and_named(column):
    feature, values, notices = column(["1", "2", "about 3", "4", "5"])
    assert (feature.type, values) == ("numeric", [1, 2, None, 4, 5])
    assert "'about 3' on line 4" in notices


def test_levels_among_numbers_are_categories_unless_forced(column):
    cells = ["0", "1", "2"] * 20 + ["3+"] * 2
    assert column(cells)[0].categories == ("0", "1", "2", "3+")
    assert column(cells, numeric=("x",))[1][-3:] == [2, None, None]
    assert "--numeric" in column([*map(str, range(12)), "low", "high", "low"])[2]
    with pytest.raises(DataError, match="no numbers"):
        column(["u", "v"], numeric=("x",))


def test_one_unit_is_dropped_and_another_is_not_confused_with_it(column, load, write_csv):
    feature, values, notices = column(["5 kg", "6kg", "7 kg", "300 g"])
    assert (feature.unit, values) == ("kg", [5, 6, 7, None])
    assert "in kg" in notices
    shares = load("x,y / 0.1,a / 0.7,b").schema
    assert load_features(write_csv("x / 0.2 / 20%"), shares).unreadable[0].tolist() == [1]


def test_the_users_missing_words(column):
    assert column(["1", "-999", "-999.0"], na=("-999",))[1] == [1, None, None]
    assert column(["u", "Unknown", "v"], na=("unknown",))[1] == [0, None, 1]


def test_words_that_look_missing_are_categories_unless_r_wrote_them(load):
    schema = load("region,y / NA,None / EU,Mild").schema
    assert (schema.features[0].categories, schema.classes) == (("NA", "EU"), ("None", "Mild"))
    assert load("k,x,y / NA,,a / EU,2,b").schema.features[0].categories == ("NA", "EU")
    for ignore in ((), ("x",)):
        schema = load("k,x,y / NA,1,a / Na,NA,b / EU,2,b", ignore=ignore).schema
        assert (schema.features[0].categories, schema.reading.missing_words) == (("Na", "EU"), ("NA",))


@pytest.mark.parametrize(
    ("cells", "categories"),
    [
        ([" yes", "Yes", "YES", "Yes ", "no", "No", "No"], ("Yes", "No")),
        (["AA", "Aa", "aa"], ("AA", "Aa", "aa")),
        (["AaBb", "AABB", "aabb"], ("AaBb", "AABB", "aabb")),
        (["Y", "y", "N", "Y"], ("Y", "N")),
        (["café", "cafe\u0301", "ｃａｆé", "cafe"], ("café", "cafe")),
        ([">50K", ">50K.", ">50K", "<=50K"], (">50K", "<=50K")),
        (["true", "False", "TRUE"], ("true", "False")),
        (["1.2.10", "1.3.11"], ("1.2.10", "1.3.11")),
        (['"red; dark"', "blue"], ("red; dark", "blue")),
    ],
)
def test_spellings_of_categories(column, cells, categories):
    assert column(cells)[0].categories == categories


def test_leading_zeros_survive_in_categories_and_labels(load):
    schema = load("code,y / 007,01 / 7,02", categorical=("code",), task="classification").schema
    assert (schema.features[0].categories, schema.classes) == (("007", "7"), ("01", "02"))


@pytest.mark.parametrize("n_rows", [30, 300])
@pytest.mark.parametrize(
    "pattern",
    ["%Y-%m-%d", "%Y-%m-%dT%H:%M:%S%z", "%Y/%m/%d %H:%M", "%d/%m/%y", "%m/%d/%Y %I:%M %p", "%d-%b-%Y", "%B %d, %Y"],
)
def test_dates(column, pattern, n_rows):
    step = timedelta(days=3, minutes=61 if "%M" in pattern else 0)
    moments = [datetime(2021, 1, 1, tzinfo=UTC) + step * row for row in range(n_rows)]
    feature, values, notices = column([*(moment.strftime(pattern) for moment in moments), "n/a"])
    assert values == [*(moment.timestamp() for moment in moments), None]
    assert (feature.type, feature.has_time, feature.has_gaps, notices) == ("date", "%M" in pattern, True, "")


def test_a_zone_is_brought_to_utc(column):
    assert column(["1970-01-01T02:00:00+02:00", "1970-01-01 00:01:00Z", "1970-1-2"])[1] == [0, 60, 86_400]


def test_the_last_instant_of_the_calendar_can_be_shown(column):
    feature, values, _ = column(["2024-01-15", "9999-12-31 23:59:59.999999"])
    assert list(map(feature.show, values)) == ["2024-01-15", "9999-12-31 23:59:59"]


def test_day_and_month_that_could_swap_need_a_format(column, load, write_csv):
    with pytest.raises(DataError, match="--date-format %d/%m/%Y or --date-format %m/%d/%Y"):
        column(["02/01/1970", "03/01/1970"])
    assert column(["02/01/1970", "03/01/1970"], date_format="%d/%m/%Y")[1] == [86_400, 172_800]
    schema = load("x,y / 25/01/1970,a / 03/01/1970,b").schema
    assert load_features(write_csv("x / 02/01/1970"), schema).features.tolist() == [[86_400]]
    assert load_features(write_csv("x / 01/02/1970 / 01/13/1970"), schema).features[0, 0] == 86_400


@pytest.mark.parametrize(
    ("cells", "decimals"),
    [(["1", "2", ""], 0), (["0.1"] * 70 + ["0.25"], 2), (["1e-8", "1"], None), (["inf", "0.5"], 1)],
)
def test_decimal_places(column, cells, decimals):
    assert column(cells)[0].decimals == decimals


def test_a_typed_value_is_encoded_as_the_file_was(load):
    schema = load("x;k;day;y / 1,5;Red;25/01/1970;a / 2;blue;26/01/1970;b").schema
    cells = [(0, "1,234"), (0, "1.234"), (1, " red"), (1, "pink"), (2, "02/01/1970"), (2, "1970-01-02")]
    assert [encode_cell(schema, *cell) for cell in cells] == [1.234, 1.234, 0, UNSEEN, 86_400, 86_400]
    assert np.isnan([encode_cell(schema, 0, "NA"), encode_cell(schema, 1, "?")]).all()
    for feature in (0, 2):
        with pytest.raises(UsageError, match="not 'soon'"):
            encode_cell(schema, feature, "soon")


def test_encoding_a_typed_value_needs_no_pandas():
    code = "import sys, dtree_cli.table.cells; sys.exit('pandas' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(
    ("cells", "delimiter"),
    [
        (["550 €", "1.200 €"], ";"),
        (["550", "1.200"], ";"),
        (["€550", "€1.200"], ","),
        (["550 EUR", "1.200 EUR"], "\t"),
        (["550"] * 1100 + ["1.200"], ";"),
    ],
)
def test_a_likely_thousands_point_needs_the_option(column, cells, delimiter):
    with pytest.raises(DataError, match=r"1\.200.*--decimal"):
        column(cells, delimiter)
    assert column(cells, delimiter, decimal=",")[1][-1] == 1200
    assert column(cells, delimiter, decimal=".")[1][-1] == 1.2


def test_a_point_that_nothing_doubts_or_something_proves(column, load, write_csv):
    assert column(["1.234", "2.345"], ",")[1] == [1.234, 2.345]
    assert column(["550"] * 1100 + ["1.200", "1.25"])[1][-2] == 1.2
    assert load("p;q;y / 1.234;0.5;a / 999;2;b").features[0, 0] == 1.234
    for training, rows in [("x;y / 0.5;a / 2;b", "x;z / 1.234;u"), ("x,y / $0.5,a / $2,b", "x,z / $1.234,u")]:
        schema = load(training).schema
        assert load_features(write_csv(rows), schema).features[0, 0] == 1.234
    schema = load("x,y / 550,a / 2000,b").schema
    with pytest.raises(DataError, match="--decimal"):
        load_features(write_csv("x;z / 1.234;u"), schema)


@pytest.mark.parametrize("n_rows", [40, 300])
@pytest.mark.parametrize("pattern", ["%d%m%Y", "%Y%m%d", "%y%m%d", "%d%m%Y%H%M"])
def test_dates_of_digits_alone(column, load, write_csv, pattern, n_rows):
    moments = [datetime(2004, 1, 1, tzinfo=UTC) + timedelta(days=row) for row in range(n_rows)]
    cells, seconds = [moment.strftime(pattern) for moment in moments], [moment.timestamp() for moment in moments]
    for written in (cells, [cell.removeprefix("0") for cell in cells]):
        assert column(written, date_format=pattern)[1:] == (seconds, "")
    assert column(cells)[0].type == column(cells, date_format=pattern, numeric=("x",))[0].type == "numeric"
    schema = load(f"x,n,y / {cells[0]},1111,a / {cells[1]},2111,b", date_format=pattern).schema
    assert [feature.type for feature in schema.features] == ["date", "numeric"]
    assert load_features(write_csv(" / ".join(["x", *cells])), schema, needed=[0]).features[0].tolist() == seconds


def test_a_date_format_that_fits_nothing_is_pointed_out(column):
    for cells in (["1", "2"], ["2024-01-15", "2024-01-16"], ["15/01/2024", "16/01/2024"]):
        assert "--date-format %d.%m.%Y fits none" in column(cells, date_format="%d.%m.%Y")[2]
    assert column(["2024-01-15", "2024-01-16"], date_format="%Y-%m-%d")[2] == ""


@pytest.mark.parametrize(
    ("cells", "notice"),
    [
        (["13/02/65", "13/02/70"], "00 to 68 as 2000 to 2068"),
        (["$10", "€12", "¥1500"], "mixes currencies ($, €, ¥)"),
        (["10%", "0.2", "30%"], "'0.2' in 'x' as 0.2%"),
        (["13/02/71", "13/02/70"], None),
        (["10%", "0", "?", "30%"], None),
    ],
)
def test_cells_that_may_be_on_another_scale(column, cells, notice):
    notices = column(cells)[2]
    assert notice in notices if notice else not notices
