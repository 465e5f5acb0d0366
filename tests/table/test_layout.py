"""One table, saved in each ordinary way, is one table to train on and to predict."""

import gzip
import re

import numpy as np
import pytest

from dtree_cli import limits
from dtree_cli.errors import DataError, UsageError
from dtree_cli.model.file import load_model
from dtree_cli.table import delimited
from dtree_cli.table.load import load_dataset, load_features
from dtree_cli.table.options import ReadOptions, Roles
from dtree_cli.table.source import open_input
from dtree_cli.table.stream import Stream

CLEAN = """day,price,kind,y
2024-01-15,1234.5,red,a
2024-02-20,99.25,blé,b
2024-03-05,15000,red,a
2024-04-28,-12.5,green,b
2024-05-13,2500,blé,b
2024-06-01,,red,a
"""
HEADER, *ROWS = CLEAN.splitlines()
BODY = "\n".join(ROWS) + "\n"
SEMICOLONS = CLEAN.replace(",", ";")


def dates(spelling):
    return re.sub(r"(\d{4})-(\d\d)-(\d\d)", spelling, CLEAN)


SILENT = {
    "semicolons": SEMICOLONS,
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "quoted": re.sub(r"[^,\n]+", r'"\g<0>"', CLEAN),
    "bom before a quote": '\ufeff"day"' + CLEAN[3:],
    "spaces": CLEAN.replace(",", " , "),
    "spaces before quotes": re.sub(r",([^,\n]+)", r', "\1"', CLEAN),
    "empty rows": "\n" + CLEAN.replace("a\n", "a\n\n  \n") + ",,,\n,,,\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators below the header": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "sep line": "sep=;\r\n" + SEMICOLONS,
    "decimal commas": SEMICOLONS.replace(".", ","),
    "thousands points": SEMICOLONS.replace(".", ",").replace("1234", "1.234").replace("15000", "15.000"),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"').replace("15000", '"15,000"'),
    "quoted decimal commas": re.sub(r"(-?\d+)\.(\d+)", r'"\1,\2"', CLEAN),
    "currency": CLEAN.replace("99.25", "€99.25").replace("-12.5", "(EUR 12.5)").replace("2500", "2 500 €"),
    "letter case": CLEAN.replace("15000,red", "15000, RED"),
    "decomposed accent": CLEAN.replace("2500,blé", "2500,ble\u0301"),
    "missing word": CLEAN.replace(",,", ",#DIV/0!,"),
    "day first": dates(r"\3/\2/\1"),
    "month first": dates(r"\2/\3/\1"),
    "dotted dates": dates(r"\3.\2.\1"),
    "chinese dates": dates(r"\1年\2月\3日"),
}
ANNOUNCED = {
    "title": "Sales report\n\n" + CLEAN,
    "padded title": "Sales report,,,\n,,,\n" + CLEAN,
    "title with another separator": "Sales, by day\n" + SEMICOLONS.replace(".", ","),
    "export details": "Exported,2024-07-01\nBy,Accounts\n\n" + CLEAN,
    "group names": "When,Item,,Result\n" + CLEAN,
    "units": f"{HEADER}\n,EUR,,\n{BODY}",
    "totals": CLEAN + "Total,18821.25,,\n",
    "totals under a longer name": CLEAN + "Total sales,18821.25,,\n",
    "a mean below the total": CLEAN + ",18821.25,All,\nAverage,3764.25,,\n",
    "footnote": CLEAN + "\nSource: the shop's books, 2024\nPrices include tax\n",
    "code fence": f"```csv\n{CLEAN}```\n",
    "joined files": "\n".join([HEADER, *ROWS[:3], HEADER, "\ufeff" + HEADER, *ROWS[3:]]),
}
VARIANTS = SILENT | ANNOUNCED


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "table.csv"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def clean(saved):
    return load_dataset(saved(CLEAN), Roles(target="y"))


def assert_same(dataset, clean):
    def described(schema):
        return [(feature.name, feature.type, feature.categories) for feature in schema.features], schema.classes

    assert described(dataset.schema) == described(clean.schema)
    np.testing.assert_array_equal(dataset.features, clean.features)
    np.testing.assert_array_equal(dataset.target, clean.target)


def streamed(path, schema):
    with open_input(path) as file:
        blocks = Stream(file, schema, ReadOptions(), range(len(schema.features)))
        return np.hstack([block.encode().features for block in blocks if block])


def test_the_clean_table(clean):
    assert [feature.type for feature in clean.schema.features] == ["date", "numeric", "categorical"]
    assert clean.features[0, 0] == np.datetime64("2024-01-15", "s").astype(int)
    np.testing.assert_array_equal(clean.features[1:], [[1234.5, 99.25, 15000, -12.5, 2500, np.nan], [0, 1, 0, 2, 1, 0]])
    assert clean.notices == ()


@pytest.mark.parametrize("name", VARIANTS)
def test_training_reads_every_variant_alike(name, saved, clean):
    dataset = load_dataset(saved(VARIANTS[name]), Roles(target="y"))
    assert_same(dataset, clean)
    assert bool(dataset.notices) == (name in ANNOUNCED)


@pytest.mark.parametrize("name", VARIANTS)
def test_a_model_reads_every_variant_alike_wherever_blocks_fall(name, saved, clean, monkeypatch):
    path = saved(VARIANTS[name])
    np.testing.assert_array_equal(load_features(path, clean.schema).features, clean.features)
    for size in (1, 37, 10_000):
        monkeypatch.setattr(delimited, "BLOCK_BYTES", size)
        np.testing.assert_array_equal(streamed(path, clean.schema), clean.features)


def test_gzip_and_named_encodings(saved, clean):
    assert_same(load_dataset(saved(gzip.compress(CLEAN.encode()))), clean)
    np.testing.assert_array_equal(streamed(saved(gzip.compress(CLEAN.encode())), clean.schema), clean.features)
    for encoding in ("cp1252", "utf-16", "gbk"):
        path = saved(CLEAN.encode(encoding))
        assert_same(load_dataset(path, reading=ReadOptions(encoding=encoding)), clean)
        with pytest.raises(DataError, match=r"--encoding.*gbk.*cp1252.*utf-16"):
            load_dataset(path)


def test_a_markdown_table(saved, clean):
    lines = [HEADER, "---,---:,---,---", *ROWS]
    assert_same(load_dataset(saved("".join(f"| {line.replace(',', ' | ')} |\n" for line in lines))), clean)


def test_a_file_of_many_blocks_is_read_like_a_small_one(saved, monkeypatch):
    rows = [f"{row / 8},{'oops' if row == 90 else row % 7},k{row // 9},{row % 2}\n" for row in range(100)]
    path = saved("a,b,c,y\n" + "".join(rows))
    small = load_dataset(path)
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 100)
    monkeypatch.setattr(delimited, "_FEWEST_ROWS", 1)
    monkeypatch.setattr("dtree_cli.table.source._WORTH_MAPPING", 100)
    assert_same(load_dataset(path), small)
    with pytest.raises(DataError, match="--encoding"):
        load_dataset(saved(path.read_bytes() + b"1,2,\xe9,0\n"))


@pytest.mark.parametrize(
    ("text", "names", "n_rows"),
    [
        ("5.1,3.5,a / 4.9,3.0,a / 6.3,3.3,b", ["#1", "#2"], 3),
        ("low,big,no / low,small,yes / high,big,no", ["#1", "#2"], 3),
        ("0,0,0 / 0,1,1 / 1,0,1 / 1,1,0", ["#1", "#2"], 4),
        ("0,1,2,y / 0.5,1,3,a / 0.2,7,1,b", ["0", "1", "2"], 2),
        ("land,2019,2020 / Peru,5,6 / Chad,7,8", ["land", "2019"], 2),
        ("a,b,y / a,b,y / b,a,n", ["a", "b"], 2),
        (",y / 5,a / 6,b", ["#1"], 2),
        ("x,x,y / 1,2,a / 3,4,b", ["x", "x (2)"], 2),
        ("p,q,y / 1,,a / 3,4,b / 5,6,a", ["p", "q"], 3),
        ("k,x,y / Total,1,2 / Total,2,3 / part,3,4 / part,4,5 / Total,5,6", ["k", "x"], 5),
        ("name,tags,y / p,a;b,u / q,c;d,v / r,e;f,u", ["name", "tags"], 3),
    ],
)
def test_what_is_header_and_what_is_data(load, text, names, n_rows):
    dataset = load(text)
    assert ([feature.name for feature in dataset.schema.features], dataset.n_rows) == (names, n_rows)


def test_options_override_the_layout(load):
    assert load("1,2 / 3,4 / 5,4", header=True).schema.target == "2"
    assert load("x,y / u,v", header=False).n_rows == 2
    assert load('a "title,b / x y / 1 a / 2 b', skip_rows=1, delimiter="space").schema.classes == ("a", "b")


def test_columns_aligned_with_spaces_are_refused_rather_than_shifted(load):
    with pytest.raises(DataError, match="Line 2 is padded"):
        load("a b c y / 1  2 p / 10 2 3 q", delimiter="space")


def test_short_rows_are_padded_and_counted(load):
    dataset = load("y,a,b / p,1,2 / q,3 / p,5,6", target="y")
    assert np.isnan(dataset.features[1, 1])
    assert "line 3" in dataset.notices[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("k,x,y / a,1,p / red, dark,2,q / b,3,p", "Line 3 has 4 cells"),
        ("p,q,y / 1,5,2,5,a / 3,5,4,5,b / 5,5,6,5,a", "Line 2 has 5 cells"),
        ("a,y / r1,1,p / r2,2,q", "Line 2 has 3 cells"),
        ('k,y / a,p / "b,q / c,p', "line 3 is not closed"),
        ('k,y / "a,p / b,q / "c",p', "line 2 is not closed"),
        ("", "empty"),
        ("x,y", "no rows"),
        ("x y / 1 a / 2 b", "--delimiter"),
        ("x y / 1  a / 22 b", re.escape("s/ +/,/g")),
        ("leaf size  y / 1          a / 22         b", re.escape("s/ {2,}/,/g")),
        ("颜色，y / 红，甜", "full-width"),
        ("PK\x03\x04", "workbook"),
        ("x\0,\0y\0", "--encoding"),
    ],
)
def test_a_broken_table_is_refused_with_its_cause(load, text, message):
    with pytest.raises(DataError, match=message):
        load(text)


def test_unreadable_files(saved, tmp_path):
    for path in (tmp_path / "absent.csv", tmp_path, saved(gzip.compress(CLEAN.encode())[:-9])):
        with pytest.raises(DataError, match="Cannot read"):
            load_dataset(path)


@pytest.mark.parametrize(
    "option",
    [{"delimiter": ";;"}, {"decimal": ";"}, {"encoding": "hex"}, {"skip_rows": -1}, {"date_format": "dd/mm/yyyy"}],
)
def test_bad_options_are_refused(option):
    with pytest.raises(UsageError):
        ReadOptions(**option)


@pytest.mark.parametrize("limit", ["MAX_COLUMNS", "MAX_CLASSES", "MAX_CATEGORIES", "MAX_ROWS", "MAX_RECORD_BYTES"])
def test_each_limit_is_stated(limit, saved, monkeypatch):
    monkeypatch.setattr(limits, limit, 1)
    with pytest.raises(DataError, match="limit"):
        load_dataset(saved(CLEAN))


def test_a_pipe_with_a_byte_order_mark_before_a_quote(dtree):
    assert dtree("train", "-", "--format", "json", stdin=b'\xef\xbb\xbf"x","y"\n1,a\n2,b\n').status == 0
    assert load_model("model.dtree.json").schema.features[0].name == "x"


def test_unread_separators_are_named_before_any_column_is_looked_for(dtree):
    assert "full-width" in dtree("train", "-", "-t", "y", stdin="x，y\n1，a\n").err
    assert "full-width" in dtree("columns", "-", stdin="x，y\n1，a\n").err
    dtree("train", "-", stdin="x,y\n1,a\n2,b\n")
    assert "full-width" in dtree("predict", "model.dtree.json", stdin="x，y\n1，a\n").err
