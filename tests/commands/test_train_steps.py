import json
from pathlib import Path

import pytest
from rich.cells import cell_len


@pytest.fixture
def steps(dtree):
    return lambda *arguments: dtree("train", *arguments, "--steps", "--format", "json").json


def test_playtennis_in_the_terminal_and_as_markdown(dtree, samples):
    out = dtree("train", samples / "playtennis.csv", "--steps").out
    assert out.index("ID3 splits on Outlook") < out.index("2. Outlook = Sunny") < out.index("ID3 splits on Wind")
    assert out.count("every row has the same class") == 5
    markdown = dtree("train", samples / "playtennis.csv", "--steps", "--format", "markdown").out
    assert "| Humidity | 0.0000 | 0.9710 |" in markdown
    assert markdown.endswith("    - Wind = Strong → No\n")
    assert dtree("train", samples / "playtennis.csv", "--format", "markdown").status == 2


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart"])
def test_gain_table_gives_each_step_back(dtree, steps, samples, algorithm):
    arguments = (samples / "penguins.csv", "-a", algorithm)
    for step in [step for step in steps(*arguments, "--cv", 0)["steps"] if step["rows"]][:7]:
        where = [word for condition in step["where"] for word in ("--where", condition)]
        table = dtree("gain-table", *arguments, *where, "--format", "json").json
        assert (table["counts"], table["chosen_split"]) == (pytest.approx(step["counts"]), step["chosen_split"])


@pytest.mark.parametrize(
    ("text", "options", "stop"),
    [
        ("x,y / 1,a / 1,b", (), "inseparable"),
        ("x,y / 1,a / 2,b", ("--min-leaf", 2), "light"),
        ("x,y / 1,a / 1,a / 1,a / 2,b", ("--min-leaf", 2), "disallowed"),
        ("x,y / 1,a / 2,b", ("--min-gain", 0.9), "weak"),
        ("x,y / 1,a / 2,b", ("--max-depth", 0), "depth"),
        ("x,y / 1,a / 2,b", ("--max-leaves", 1), "leaves"),
        ("p,q,y / u,r,a / u,s,b / v,t,c / v,r,c / v,s,c", ("-a", "id3"), "empty"),
    ],
)
def test_why_a_leaf_stopped(dtree, steps, write_csv, text, options, stop):
    assert stop in [step["stop"] for step in steps(write_csv(text), *options)["steps"]]
    assert "Leaf → a: " in dtree("train", write_csv(text), *options, "--steps").out


@pytest.mark.parametrize("method", ["cost-complexity", "reduced-error", "pre", "pessimistic"])
def test_the_removals_account_for_the_lost_leaves(steps, samples, method):
    result = steps(samples / "penguins.csv", "-a", "cart", "--prune", method, "--cv", 3)
    assert result["grown_leaves"] - sum(cut["leaves"] - 1 for cut in result["pruned"]) == result["leaves"]


@pytest.mark.parametrize("name", ["penguins", "iris", "diabetes"])
@pytest.mark.parametrize("options", [(), ("--oblique",)])
def test_the_replay_of_the_default_grows_the_saved_tree(steps, samples, name, options):
    result = steps(samples / f"{name}.csv", "--cv", 3, *options)
    assert not any(cut["raised"] for cut in result["pruned"])
    assert result["grown_leaves"] - sum(cut["leaves"] - 1 for cut in result["pruned"]) == result["leaves"]


def test_a_node_with_next_to_nothing_to_gain_says_so(steps, write_csv):
    rows = [f"{x},{1e6 * (x > 39) + x / 8}" for x in range(80)]
    stops = [step["stop"] for step in steps(write_csv(" / ".join(["x,y", *rows])), "--features", "x")["steps"]]
    assert stops == [None, "negligible", "negligible"]


def test_a_forced_root_is_explained(steps, samples):
    first = steps(samples / "playtennis.csv", "--root", "Wind")["steps"][0]
    assert (first["chosen"], first["verdict"]) == ("Wind", "ID3 splits on Wind, as --root asks.")


def test_a_big_tree_is_cut_short_with_a_note(dtree, samples):
    out = dtree("train", samples / "diabetes.csv", "-a", "cart", "--cv", 2, "--steps").out
    assert "These are the top 40 of" in out and "Cost-complexity pruning" in out
    assert max(map(cell_len, out[: out.index("The tree\n")].splitlines())) <= 80


@pytest.mark.reference
@pytest.mark.parametrize("name", ["watermelon-2.0", "watermelon-3.0"])
def test_the_textbook_ties(steps, reference, name):
    result = steps(reference / f"textbook/{name}.csv", "-a", "id3")
    by_node = {"/".join(["root", *step["where"]]).replace(" = ", "="): step for step in result["steps"]}
    for tie in json.loads((reference / "textbook/expected.json").read_bytes())[name]["ties"]:
        best = [row for row in by_node[tie["node"]]["features"] if row["tied"] or row["chosen"]]
        assert [row["name"] for row in best] == tie["best_attributes"]
        assert (best[0]["chosen"], best[0]["gain"]) == (True, pytest.approx(tie["gain"]))


@pytest.mark.parametrize("method", ["pre", "reduced-error"])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("penguins", ("-a", "cart", "--class-weight", "balanced")),
        ("iris", ("-a", "c45", "--features", "sepal_width", "--features", "sepal_length")),
        ("iris", ("-a", "id3", "--cost", "virginica=3")),
        ("diabetes", ("--shrinkage", 5)),
    ],
)
def test_the_running_validation_score_ends_at_the_saved_trees(steps, samples, name, options, method):
    header, *rows = (samples / f"{name}.csv").read_text().splitlines()
    for part, own in (("a.csv", rows[::2]), ("b.csv", rows[1::2])):
        Path(part).write_text("\n".join([header, *own]))
    result = steps("a.csv", *options, "--prune", method, "--validation", "b.csv", "--cv", 0)
    checks = result["checks"]
    scores = [check["after" if check["leaf"] != (method == "pre") else "before"] for check in checks]
    assert scores == pytest.approx([check["before"] for check in checks[1:]] + [result["validation_score"]])
    assert method != "pre" or len(result["steps"]) == result["nodes"]


@pytest.mark.reference
@pytest.mark.parametrize(
    ("method", "correct", "line"),
    [
        ("pre", [(3, 5, False), (5, 4, True), (5, 5, True)], "with the split: 42.9% → 71.4%."),
        (
            "reduced-error",
            [(3, 4, True), (4, 4, False), (4, 5, True), (5, 5, False), (5, 3, False)],
            "- 脐部 = 凹陷: 57.1% → 71.4%, pruned to 是",
        ),
    ],
)
def test_the_textbooks_pruning_decisions(dtree, steps, reference, method, correct, line):
    data, validation = (reference / f"textbook/watermelon-2.0-{part}.csv" for part in ("train", "validation"))
    arguments = (data, "-a", "id3", "--root", "脐部", "--prune", method, "--validation", validation)
    checks = steps(*arguments)["checks"]
    assert [(round(7 * own["before"]), round(7 * own["after"]), own["leaf"]) for own in checks] == correct
    assert line in dtree("train", *arguments, "--steps").out
