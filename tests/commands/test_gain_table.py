import csv
import json
import math
import re
from pathlib import Path

import pytest
from rich.cells import cell_len


def column(result, key):
    return {row["name"]: row[key] for row in result["features"] if not row["id"]}


@pytest.fixture
def table(dtree):
    return lambda *arguments: dtree("gain-table", *arguments, "--format", "json").json


def test_playtennis(dtree, table, samples):
    path = samples / "playtennis.csv"
    out = dtree("gain-table", path).out
    assert "Entropy 0.9403 bits" in out
    assert re.search(r"\* Outlook +0.6935 +0.2467", out)
    assert "Day (id)" in out and "Day is left out: it looks like an id" in out
    result = table(path)
    assert result["chosen"] == "Outlook"
    assert [row["name"] for row in result["features"] if row["id"]] == ["Day"]
    sunny = {"Humidity": 0.9710, "Temperature": 0.5710, "Wind": 0.0200, "Outlook": 0}
    assert column(table(path, "--where", "Outlook=Sunny"), "gain") == pytest.approx(sunny, abs=5e-5)


def test_nats_scale_entropies_and_leave_ratios(table, samples):
    bits, nats = (table(samples / "iris.csv", "--unit", unit) for unit in ("bits", "nats"))
    assert nats["entropy"] == pytest.approx(math.log(3))
    assert column(nats, "gain_ratio") == pytest.approx(column(bits, "gain_ratio"))
    assert nats["features"][0]["gain"] == pytest.approx(bits["features"][0]["gain"] * math.log(2))


def test_steps_fill_in_the_numbers(dtree, table, samples):
    out = dtree("gain-table", samples / "playtennis.csv", "--steps").out
    assert "H(D) = −5/14 log₂(5/14) − 9/14 log₂(9/14) = 0.9403" in out
    assert "H(D|A) = 5/14 × 0.9710 + 4/14 × 0 + 5/14 × 0.9710 = 0.6935" in out
    branch = table(samples / "playtennis.csv", "--steps")["features"][0]["branches"][0]
    assert (branch["condition"], branch["counts"]) == ("Outlook = Sunny", {"No": 3, "Yes": 2})


@pytest.mark.parametrize("name", ["penguins", "diabetes"])
@pytest.mark.parametrize("options", [("--steps",), ("-a", "cart")])
def test_views_fit_80_columns(dtree, samples, name, options):
    feature = "bmi" if name == "diabetes" else "flipper_length_mm"
    out = dtree("gain-table", samples / f"{name}.csv", "--thresholds", feature, *options).out
    assert max(map(cell_len, out.splitlines())) <= 80
    assert "an even sample, with the best" in out


def test_a_tie_is_shown(dtree, table, write_csv):
    path = write_csv("p,q,y / 0,0,a / 0,0,a / 1,1,b / 1,1,b")
    assert "It ties with q; the earliest column wins." in dtree("gain-table", path).out
    assert (table(path)["chosen"], column(table(path), "tied")) == ("p", {"p": True, "q": True})


def test_it_says_why_the_top_row_is_not_taken(dtree, write_csv):
    rows = [f"{'mnop'[row // 4]},{'uv'[row > 6]},{'st'[row % 2]},{'ab'[row > 7]}" for row in range(16)]
    out = dtree("gain-table", write_csv(" / ".join(["wide,near,noise,y", *rows])), "-a", "c45").out
    assert "C4.5 splits on near." in out
    assert "Not wide: it scores 0.5000 against 0.7" in out


def test_a_split_on_gaps_is_named_in_words(dtree, table, write_csv):
    arguments = (write_csv("x,y / ,10 / ,10 / 5,20 / 6,20"), "--task", "regression")
    assert "* x is missing" in dtree("gain-table", *arguments).out
    result = table(*arguments)
    assert (result["entropy"], result["features"][0]["threshold"]) == (None, None)
    assert result["features"][0]["error_reduction"] == 100


@pytest.mark.parametrize(
    ("text", "threshold"),
    [
        ("x,y / 0.0001,a / 0.0002,a / 0.0003,b / 0.0004,b", 0.00025),
        ("x,y / 1.6e308,a / 1.7e308,b", 1.65e308),
        ("x,y / -inf,a / 1,b", 0),
        ("x,y / 2024-01-01,a / 2024-01-05,b", "2024-01-03"),
        ("x,y / 1,a / 1,b", None),
        ("x,y / 1,a / 2,a", None),
    ],
)
def test_thresholds_are_strict_json(table, write_csv, text, threshold):
    assert table(write_csv(text), "--thresholds", "x", "--steps")["features"][0]["threshold"] == threshold


def test_csv_holds_the_same_numbers(dtree, table, samples):
    rows = csv.DictReader(dtree("gain-table", samples / "iris.csv", "--format", "csv").out.splitlines())
    assert {row["name"]: float(row["gain"]) for row in rows} == column(table(samples / "iris.csv"), "gain")


def test_odd_names_stay_text(dtree, write_csv):
    path = write_csv('[bold]|\x1b[31m,# </script> / "red, dark",$x$ / blue,b / "red, dark",b')
    where = ("--where", "[bold]|\x1b[31m != blue")
    assert "2 rows ($x$ 1, b 1)" in dtree("gain-table", path, *where).out
    text, markdown = (dtree("gain-table", path, "--steps", "--format", kind).out for kind in ("text", "markdown"))
    assert "[bold]|\\x1b[31m" in text and "\x1b" not in text + markdown
    assert "| \\[bold\\]\\|" in markdown and "\\</script>" in markdown


@pytest.mark.parametrize(
    ("name", "options", "status", "remedy"),
    [
        ("iris", ("--where", "petal_width>9"), 1, "No row meets"),
        ("iris", ("--thresholds", "petal"), 2, "There is no feature"),
        ("iris", ("--steps", "--format", "csv"), 2, "--format markdown"),
        ("diabetes", ("--unit", "nats"), 2, "regression has none"),
    ],
)
def test_refusals(dtree, samples, name, options, status, remedy):
    result = dtree("gain-table", samples / f"{name}.csv", *options)
    assert (result.status, result.out) == (status, "")
    assert remedy in result.err


@pytest.fixture
def book(reference):
    return json.loads((reference / "textbook/expected.json").read_bytes())


def values(figures):
    return pytest.approx({name: figure["value"] for name, figure in figures.items()}, abs=1e-12)


@pytest.mark.reference
@pytest.mark.parametrize(
    ("name", "where", "below"),
    [
        ("playtennis", "Outlook=Sunny", "gain_given_Sunny"),
        ("lihang-loan", "有自己的房子=否", "gain_given_no_house"),
        ("watermelon-2.0", "纹理=清晰", "gain_given_纹理=清晰"),
    ],
)
def test_textbook_categories(table, reference, book, name, where, below):
    path, expected = reference / f"textbook/{name}.csv", book[name]
    result = table(path)
    assert {key: result[key] for key in ("entropy", "gini")} == values({k: expected[k] for k in ("entropy", "gini")})
    for key in ("gain", "split_info", "gain_ratio"):
        assert column(result, key) == values(expected[key])
    assert column(result, "gini") == values(expected["gini_index_multiway"])
    gains = column(table(path, "--where", where), "gain")
    assert {feature: gains[feature] for feature in expected[below]} == values(expected[below])


@pytest.mark.reference
def test_textbook_ids_and_categories_against_the_rest(table, reference, book):
    day = table(reference / "textbook/playtennis.csv")["features"][-1]
    assert day["gain_ratio"] == pytest.approx(book["playtennis"]["Day"]["gain_ratio"]["value"])
    rows = table(reference / "textbook/watermelon-2.0.csv", "--categorical", "编号")["features"]
    number = next(row for row in rows if row["name"] == "编号")
    assert {key: number[key] for key in ("gain", "split_info")} == values(book["watermelon-2.0"]["编号_as_category"])
    for test, figure in book["lihang-loan"]["gini_index_one_vs_rest"].items():
        cuts = table(reference / "textbook/lihang-loan.csv", "--thresholds", test.split("=")[0])["thresholds"]
        assert {cut["split"]: cut["gini"] for cut in cuts}[test.replace("=", " = ")] == pytest.approx(figure["value"])


@pytest.mark.reference
def test_textbook_numbers_and_gaps(table, reference, book):
    result = table(reference / "textbook/watermelon-3.0.csv")
    for name in ("密度", "含糖率"):
        assert {key: column(result, key)[name] for key in ("gain", "threshold")} == values(book["watermelon-3.0"][name])
    path, expected = reference / "textbook/watermelon-2.0-alpha.csv", book["watermelon-2.0-alpha"]
    assert column(table(path), "gain") == values(expected["gain"])
    known = table(path, "--where", "色泽 is known")
    assert {"entropy": known["entropy"], "gain": column(known, "gain")["色泽"]} == values(expected["色泽_known_rows"])
    for level, share in expected["weights_of_rows_8_and_10"].items():
        assert table(path, "--where", f"纹理={level}")["rows"] == pytest.approx(17 * share["value"])


@pytest.mark.reference
@pytest.mark.parametrize("name", ["lihang-regression", "lihang-regression-8.2"])
def test_textbook_regression(table, reference, book, name):
    result, expected = table(reference / f"textbook/{name}.csv", "--thresholds", "x", "--steps"), book[name]
    errors = {str(cut["threshold"]): cut["squared_error"] for cut in result["thresholds"]}
    assert errors == values(expected["sse_by_threshold"])
    assert result["squared_error"] == pytest.approx(expected["root_sse"]["value"])
    assert result["features"][0]["threshold"] == expected["best_threshold"]
    means = [branch["mean"] for branch in result["features"][0]["branches"]]
    assert means == pytest.approx([mean["value"] for mean in expected["left_right_mean"]])


def test_light_weights_count_as_they_do_in_training(dtree, table, samples):
    header, *rows = (samples / "iris.csv").read_text().splitlines()
    Path("w.csv").write_text("\n".join([f"w,{header}", *(f"{1 / 150},{row}" for row in rows)]))
    arguments = ("w.csv", "-a", "c45", "--weight", "w")
    root = dtree("train", *arguments, "--steps", "--format", "json").json["steps"][0]
    assert table(*arguments)["chosen_split"] == root["chosen_split"] == "petal_width <= 0.6"
    assert "multiplied by 150" in dtree("gain-table", *arguments).err


def test_the_default_marks_follow_the_table_and_name_the_textbooks_algorithm(dtree, table, samples, write_csv):
    # CART's two-way splits of k and x tie, but a branch for each category of k gains more.
    path = write_csv("x,k,y / 0.5,u,a / 0.5,u,a / 1.5,v,b / 1.5,w,c")
    assert table(path, "-a", "cart")["chosen"] == "x"
    assert (table(path)["chosen"], column(table(path), "tied")) == ("k", {"k": False, "x": False})
    assert "ID3 splits on k.\nTo grow that tree, train with -a id3." in dtree("gain-table", path).out
    assert table(samples / "iris.csv")["chosen_split"] == "petal_length <= 2.45"
    assert "-a id3" not in dtree("gain-table", samples / "playtennis.csv").out


@pytest.mark.parametrize(
    ("text", "best"),
    [
        ("k,y / u,a / u,a / v,a / v,b / w,b / w,b", "k = w"),
        ("k,y / u,a / u,a / u,a / v,b", "k = v"),
        ("k,y / t,a / u,b / v,a / w,b / w,b", "k in {t, v}"),
    ],
)
def test_the_table_and_the_list_of_cuts_star_the_same_cut(dtree, write_csv, text, best):
    out = dtree("gain-table", write_csv(text), "-a", "cart", "--thresholds", "k").out
    assert re.findall(r"^\* (.*?)  ", out, re.M) == [best, best]
