import csv
import io
import math
import re
import shlex
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from rich.cells import cell_len
from trees import FEATURES, random_features, random_model

from dtree_cli.model.file import load_model, save_model
from dtree_cli.model.routing import answer

UNPRUNED = ("-a", "cart", "--prune", "none", "--cv", 0)


@pytest.fixture
def train(dtree):
    def run(path, *options):
        outcome = dtree("train", path, *options, "-o", "m.json")
        assert outcome.status == 0, outcome.err
        return "m.json"

    return run


@pytest.fixture
def tennis(train, samples):
    return train(samples / "playtennis.csv")


def holds(text, cells):
    """Read one printed condition as a person would. A missing cell is None."""
    text, gaps = text.removesuffix(" or missing"), text.endswith(" or missing")
    text, new = text.removesuffix(" or unseen"), text.endswith(" or unseen")
    named = [cells[name] for name in cells if re.search(rf"\b{name}\b", text)]
    if None in named:
        return gaps or text.endswith("is missing")
    if " is " in text:
        return text.endswith(("is known", f"is {named[0]}"))
    if listed := re.fullmatch(r"\w+ (=|!=|in|not in) \{?(.*?)\}?", text):
        return (named[0] in listed[2].split(", ")) == (listed[1] in ("=", "in")) or (new and named[0] == "unseen")
    return eval(re.sub(r"\d{4}-\d\d-\d\d", r"'\g<0>'", text), {}, cells)


def cells_of(row):
    return {
        feature.name: None if math.isnan(value) else value if feature.type == "numeric" else feature.show(value)
        for feature, value in zip(FEATURES, row, strict=True)
    }


@pytest.mark.parametrize("flags", [{}, {"oblique": True}, {"regression": True}, {"spread": True}])
def test_the_printed_rules_answer_as_predict_does(dtree, flags):
    for seed in range(8):
        model = random_model(seed, n_splits=16, **flags)
        if seed % 2:
            model = replace(model, tree=replace(model.tree, shrinkage=25.0))
        save_model(model, "m.json")
        printed = re.findall(r"^IF   (.*?)\nTHEN y = (\S+)$", dtree("explain", "m.json", "--rules").out, re.M | re.S)
        features = random_features(np.random.default_rng(seed), 40, gaps=0 if "spread" in flags else 0.2, unseen=0.2)
        answers = answer(model, features)
        for position, cells in enumerate(map(cells_of, features.T.tolist())):
            [given] = [then for when, then in printed if all(holds(part, cells) for part in when.split("\n AND "))]
            if answers.labels is None:
                assert float(given) == pytest.approx(answers.values[position, 0], rel=1e-3)
            else:
                assert given == model.schema.classes[answers.labels[position]]


def test_the_textbook_tree(dtree, tennis):
    assert (
        """\
                               rows    No   Yes  node
PlayTennis                       14   36%   64%     0
├─ Outlook = Sunny                5   60%   40%     1
│  ├─ Humidity = High → No        3  100%     ·     4
│  └─ Humidity = Normal → Yes     2     ·  100%     5
├─ Outlook = Overcast → Yes       4     ·  100%     2
└─ Outlook = Rain                 5   40%   60%     3
   ├─ Wind = Weak → Yes           3     ·  100%     6
   └─ Wind = Strong → No          2  100%     ·     7
"""
        in dtree("explain", tennis).out
    )
    cut = dtree("explain", tennis, "--depth", 1).out
    assert "Outlook = Sunny → No (+2)" in cut
    assert "dtree explain m.json --node 1" in cut


def test_a_node_shows_its_runners_up(dtree, tennis):
    shown = dtree("explain", tennis, "--node", 1).out
    assert re.findall(r"(\w+) \(one branch each\) +([\d.]+)", shown) == [
        ("Humidity", "0.9710"),
        ("Temperature", "0.5710"),
        ("Wind", "0.0200"),
    ]
    fields = dtree("explain", tennis, "--node", 1, "--format", "json").json
    assert [node["node"] for node in fields["tree"]] == [1, 4, 5]
    assert [rival["features"] for rival in fields["runners_up"]] == [["Temperature"], ["Wind"]]


def test_a_node_without_runners_up_gives_a_command_that_finds_its_rows(dtree, train, samples):
    data = samples / "penguins.csv"
    model = replace(load_model(train(data, *UNPRUNED)), rivals={})
    save_model(model, "m.json")
    for node in np.flatnonzero(~model.tree.is_leaf)[1:6]:
        command = shlex.split(dtree("explain", "m.json", "--node", node).out.splitlines()[-1])
        gains = dtree(command[1], data, *command[3:], "--format", "json").json
        assert gains["entropy"] == pytest.approx(model.tree.total_impurity("entropy")[node] / model.tree.weight[node])
        assert gains["chosen"] == model.schema.features[model.tree.feature[node]].name


@pytest.mark.parametrize("options", [("--task", "regression"), ("--task", "classification"), ("-a", "id3")])
def test_that_command_keeps_the_task_and_the_kind_of_split(dtree, train, samples, options):
    data = samples / "penguins.csv"
    model = load_model(train(data, "-t", "year", "--prune", "none", "--max-depth", 1, *options))
    save_model(replace(model, rivals={}), "m.json")
    command = shlex.split(dtree("explain", "m.json", "--node", 0).out.splitlines()[-1])
    gains = dtree(command[1], data, *command[3:], "--format", "json").json
    assert (gains["task"], gains["algorithm"]) == (model.schema.task, "id3" if "id3" in options else "cart")


def test_class_names_are_cut_only_where_that_helps(dtree, train, samples):
    out = dtree("explain", train(samples / "penguins.csv"), "--depth", 1).out
    assert re.search("rows +Adelie +Gentoo +Chinstrap", out)


@pytest.mark.parametrize("view", [(), ("--node", 1)])
def test_the_penguins_fit_80_columns_with_whole_names(dtree, train, samples, view):
    out = dtree("explain", train(samples / "penguins.csv"), *view).out
    assert "…" not in out
    assert max(map(cell_len, out.splitlines())) <= 80


def test_rules_in_every_format(dtree, tennis):
    options = ("explain", tennis, "--rules", "--class", "no", "--format")
    rules = dtree(*options, "json").json["rules"]
    assert [(rule["conditions"], rule["rows"], rule["confidence"]) for rule in rules] == [
        (["Outlook = Sunny", "Humidity = High"], 3, 1),
        (["Outlook = Rain", "Wind = Strong"], 2, 1),
    ]
    rows = list(csv.DictReader(io.StringIO(dtree(*options, "csv").out)))
    assert [(row["prediction"], float(row["support"])) for row in rows] == [("No", 3 / 14), ("No", 2 / 14)]
    markdown = dtree(*options, "markdown").out
    assert "| Outlook = Sunny and Humidity = High | No | 3 | 21% | 100% | 4 |" in markdown
    assert "missing value goes down every branch" in markdown


def test_rules_list_only_the_levels_that_can_reach_them(dtree, train, write_csv):
    model = train(write_csv("k,y / s,1 / m,2 / l,10 / xl,100"), *UNPRUNED, "--task", "regression")
    rules = dtree("explain", model, "--rules", "--format", "json").json["rules"]
    found = {rule["prediction"]: [text.split(" or ")[0] for text in rule["conditions"]] for rule in rules}
    assert found == {1: ["k = s"], 2: ["k = m"], 10: ["k = l"], 100: ["k = xl"]}


def test_one_row(dtree, tennis, samples):
    row = ("explain", tennis, samples / "playtennis.csv", "--row", 1)
    fields = dtree(*row, "--format", "json").json
    assert fields["prediction"] == "No"
    assert [step["condition"] for step in fields["path"]] == ["Outlook = Sunny", "Humidity = High"]
    assert fields["contributions"] == pytest.approx({"Outlook": 3 / 5 - 5 / 14, "Humidity": 2 / 5})
    assert [(flip["changes"], flip["prediction"]) for flip in fields["flips"]] == [
        ({"Outlook": "Overcast"}, "Yes"),
        ({"Humidity": "Normal"}, "Yes"),
    ]
    assert "Humidity from High to Normal → Yes (100%)" in dtree(*row, "--hold", "Outlook").out
    assert "No values of the other columns" in dtree(*row, "--hold", "Outlook", "--hold", "Humidity").out
    assert "as it is" in dtree(*row, "--reach", "No").out
    assert dtree(*row, "--set", "Humidity=Normal").out.startswith("PlayTennis = Yes")


def test_a_typed_row_with_a_gap_and_a_typo(dtree, tennis):
    outcome = dtree("explain", tennis, "--set", "humidity=High", "--set", "Wind=Week")
    assert "Did you mean 'Weak'?" in outcome.err
    assert "taken as missing: Outlook" in outcome.err
    assert "Outlook is missing: 29% goes to Outlook = Overcast" in outcome.out
    assert "no branch for this Wind" in " ".join(outcome.out.split())


def test_flips_use_whole_days_and_reach_a_number(dtree, train, write_csv):
    model = train(write_csv("a=b,y / 2024-01-01,1.5 / 2024-01-04,1.5 / 2024-01-09,8.5"), *UNPRUNED)
    row = ("explain", model, "--set", "a=b=2024-01-02")
    assert "add --reach" in dtree(*row).out
    [flip] = dtree(*row, "--reach", 5, "--format", "json").json["flips"]
    assert (flip["changes"], flip["prediction"]) == ({"a=b": "2024-01-07"}, 8.5)
    assert "No values of the columns" in dtree(*row, "--reach", 9).out
    assert [dtree(*row, *extra).status for extra in (("--reach", "high"), ("--hold", "a=b"))] == [2, 2]


def test_an_unreadable_cell_on_the_path_is_an_error(dtree, train, write_csv):
    model, data = train(write_csv("x,y / 1,a / 9,b"), *UNPRUNED), write_csv("x / 2 / oops", "new.csv")
    assert dtree("explain", model, data, "--row", 1).status == 0
    outcome = dtree("explain", model, data, "--row", 2)
    assert outcome.status == 1
    assert "'oops' in column 'x' on line 3" in outcome.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--node 99", "nodes 0 to 7"),
        ("--depth -1", "0 or more"),
        ("--row 1", "needs DATA"),
        ("--delimiter ;", "needs DATA"),
        ("DATA", "Choose one with --row"),
        ("DATA --row 0", "counts from 1"),
        ("DATA --row 15", "14 rows"),
        ("--set Outlok=Sunny", "Did you mean 'Outlook'?"),
        ("--set Outlook", "COL=VALUE"),
        ("--set Wind=Weak --set wind=Strong", "twice"),
        ("--set Wind=Weak --rules", "for the whole model"),
        ("--hold Wind", "for one row"),
        ("--class Yes", "needs --rules"),
        ("--format csv", "needs --rules"),
        ("--rules --depth 1", "does not apply"),
        ("--rules --class Yess", "Did you mean 'Yes'?"),
    ],
)
def test_bad_usage(dtree, tennis, samples, arguments, message):
    outcome = dtree("explain", tennis, *(samples / "playtennis.csv" if a == "DATA" else a for a in arguments.split()))
    assert (outcome.status, outcome.out) == (2, "")
    assert message in outcome.err


def test_odd_names_stay_text(dtree, train, write_csv):
    model = train(write_csv("[bold]x,y / :smile:,\x1b[31mred / </script>,R&D's"), *UNPRUNED)
    for view in ([], ["--node", 0], ["--rules"], ["--set", "[bold]x=:smile:"]):
        shown = dtree("explain", model, *view).out
        assert "\x1b" not in shown
        assert all(name in shown for name in ("[bold]x", ":smile:", r"\x1b[31mred", "R&D's"))


def test_wide_characters_and_many_classes_fit_80_columns(dtree, train, write_csv):
    rng = np.random.default_rng(0)
    rows = [f"{'很长的颜色名称'[rng.integers(7) :]},{rng.integers(99)},类别{rng.integers(26)}" for _ in range(300)]
    model = train(write_csv(" / ".join(["颜色和其他的东西,含糖率,y", *rows])), *UNPRUNED)
    shown = dtree("explain", model).out
    assert max(map(cell_len, shown.splitlines())) <= 80
    assert len({cell_len(line) for line in shown.splitlines() if re.search(r"[├└] .*  \d+$", line)}) == 1
    assert re.search(r"\d+ of \d+ nodes shown", shown)


def test_one_leaf_and_a_very_deep_tree(dtree, train, write_csv):
    model = train(write_csv("x,y / 1,a / 2,a"))
    assert "y → a" in dtree("explain", model).out
    assert "ALWAYS y = a" in dtree("explain", model, "--rules").out
    assert dtree("explain", model, "--set", "x=1", "--format", "json").json["flips"] == []
    model = train(write_csv(" / ".join(["x,y", *(f"{x},{'ab'[x % 2]}" for x in range(1200))])), *UNPRUNED)
    assert len(dtree("explain", model).out.splitlines()) < 70
    assert len(dtree("explain", model, "--rules", "--format", "json").json["rules"]) == 1200
    assert dtree("explain", model, "--set", "x=1199", "--format", "json").json["flips"][0]["changes"] == {"x": 1198}


def test_no_view_of_a_model_alone_imports_pandas(tennis):
    views = [["explain"], ["explain", "--rules"], ["explain", "--set", "Wind=Weak"], ["report"]]
    script = f"""
import sys
from dtree_cli.commands.app import run
assert not any(run([view[0], {tennis!r}, *view[1:]]) for view in {views!r})
assert "pandas" not in sys.modules
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0


def test_colour_adds_bars_and_changes_no_word(dtree, tennis, monkeypatch):
    plain = [dtree("explain", tennis, *view).out for view in ([], ["--rules"])]
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    coloured = [dtree("explain", tennis, *view).out for view in ([], ["--rules"])]
    assert "■" in coloured[0]
    for with_colour, without in zip(coloured, plain, strict=True):
        assert "\x1b[1;34mNo" in with_colour
        assert re.sub(r"\x1b\[[\d;]*m|■", "", with_colour).split() == without.split()


def test_predict_gives_an_unseen_category_the_rule_that_explain_lists(dtree, train, write_csv):
    model = train(write_csv("k,y / a,p / b,q / b,q"), "-a", "cart")
    listed = csv.DictReader(io.StringIO(dtree("explain", model, "--rules", "--format", "csv").out))
    assert next(listed)["rule"] == "k = b or unseen or missing"
    given = dtree("predict", model, "--only", "--rule", stdin="k\nb\nz\na\n").out.splitlines()
    assert given[1:] == ["q,k = b", "q,k = b or unseen or missing", "p,k = a"]


def test_a_category_with_a_comma_survives_the_rules(dtree, train, write_csv):
    model = train(write_csv('k,y / "red, dark",p / red,p / dark,q / dark,q / dark,q'), "-a", "cart")
    rules = ("explain", model, "--rules", "--class", "p", "--format")
    expected = 'k in {"red, dark", red}'
    assert dtree(*rules, "json").json["rules"][0]["conditions"] == [expected]
    assert next(csv.DictReader(io.StringIO(dtree(*rules, "csv").out)))["rule"] == expected
    assert dtree("gain-table", "data.csv", "--where", expected, "--format", "json").json["counts"] == {"p": 2, "q": 0}


def test_rules_on_200_categories_stay_whole(dtree, train, write_csv):
    rows = [f"v{level},{'pq'[level >= 90]}" for level in range(200)] * 3
    rules = ("explain", train(write_csv(" / ".join(["k,y", *rows])), *UNPRUNED), "--rules", "--format")
    levels = ", ".join(f"v{level}" for level in range(90))
    expected = [f"k not in {{{levels}}} or missing", f"k in {{{levels}}}"]
    assert [rule["conditions"][0] for rule in dtree(*rules, "json").json["rules"]] == expected
    assert [row["rule"] for row in csv.DictReader(io.StringIO(dtree(*rules, "csv").out))] == expected


@pytest.mark.parametrize("costs", [("--cost", "Chinstrap=20"), ("--class-weight", "balanced")])
def test_drops_and_importances_weigh_classes_as_training_did(dtree, train, samples, costs):
    table, options = pd.read_csv(samples / "penguins.csv"), (*UNPRUNED, "--max-depth", 2)
    balancing = 500 / table.groupby("species")["species"].transform("size")
    table.insert(0, "w", np.where(table["species"] == "Chinstrap", 20, 1) if "--cost" in costs else balancing)
    table.to_csv("w.csv", index=False)
    costed = dtree("explain", train(samples / "penguins.csv", *options, *costs), "--format", "json").json
    weighted = dtree("explain", train("w.csv", *options, "--weight", "w"), "--format", "json").json
    assert costed["split"]["gain"] == pytest.approx(weighted["split"]["gain"])
    assert costed["split"]["gain"] > costed["runners_up"][0]["gain"]
    assert costed["importances"] == [pytest.approx(own) for own in weighted["importances"]]


@pytest.mark.parametrize(
    ("targets", "printed"),
    [
        ("45.101 45.104 1000.1 1000.4", "45.101 45.104 1,000.1 1,000.4"),
        ("-1700000000.25 -1700000000.5 0 0.123456", "-1,700,000,000.2 -1,700,000,000.5 0 0.1235"),
        ("1.23456 2.34567 3.45678 12345.678", "1.235 2.346 3.457 12,346"),
    ],
)
def test_answers_that_differ_print_differently(dtree, train, write_csv, targets, printed):
    rows = [f"{name},{target}" for name, target in zip("abcd", targets.split(), strict=True)]
    model, expected = train(write_csv(" / ".join(["k,y", *rows])), *UNPRUNED), sorted(printed.split())
    assert sorted(re.findall(r"→ (\S+)", dtree("explain", model).out)) == expected
    assert sorted(re.findall(r"THEN y = (\S+)", dtree("explain", model, "--rules").out)) == expected
    assert dtree("explain", model, "--set", "k=a").out.startswith(f"y = {printed.split()[0]}\n")
    dtree("report", model)
    dtree("plot", "tree", model, "-o", "m.svg")
    for name in ("m.report.html", "m.svg"):
        assert all(f">{answer}<" in Path(name).read_text("utf-8") for answer in expected)
