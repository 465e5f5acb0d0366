import csv
import io
import json
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from trees import FEATURES, branch_of, expected_values, random_features, random_model

from dtree_cli.api.predicting import predict
from dtree_cli.errors import DataError
from dtree_cli.model.file import save_model
from dtree_cli.model.tree import SPREAD
from dtree_cli.table import delimited, spelling

NUMBERS = "x,y / 1,a / 2,a / 9,b"
KINDS = [{}, {"spread": True}, {"regression": True, "oblique": True}, {"regression": True, "spread": True}]


def lines(text):
    return text.replace(" / ", "\n") + "\n"


@pytest.fixture
def trained(dtree, write_csv):
    """Train on a table, and return a function that predicts another from standard input."""

    def train(text, *options):
        outcome = dtree("train", write_csv(text), "-a", "cart", "--prune", "none", "--cv", 0, "-o", "m.json", *options)
        assert outcome.status == 0, outcome.err
        return lambda rows, *options: dtree("predict", "m.json", *options, stdin=lines(rows))

    return train


@pytest.mark.parametrize(
    ("training", "rows", "expected"),
    [
        ("k,y / u,0 / u,0 / v,1 / v,1", "k / v / u", "k,prediction / v,1 / u,0"),
        ("p,q,y / 1,5,a / 9,5,b", "q,p / 9,1", "q,p,prediction / 9,1,a"),
        ("p,q,y / 1,5,a / 9,5,b", " P  / 9", " P ,prediction / 9,b"),
        ("x,X,y / 1,9,a / 9,1,b", "X,x / 9,1", "X,x,prediction / 9,1,a"),
        ("k,y / a,p / b,q", "k / b / a", "k,prediction / b,q / a,p"),
        (NUMBERS, "id,x / r1,1 / r2, / r3,9", "id,x,prediction / r1,1,a / r2,,a / r3,9,b"),
        (NUMBERS, "x,id / 9,r1 / ,r2", "x,id,prediction / 9,r1,b / ,r2,a"),
        (NUMBERS, "flag,price,x / 0,1.50,3 / 00017,1e5,4", "flag,price,x,prediction / 0,1.50,3,a / 00017,1e5,4,a"),
        (NUMBERS, '\ufeff"x","z" / 9,1', '"x","z",prediction / 9,1,b'),
        (NUMBERS, "x;z / 5,6;1 / 5,4;2", "x;z;prediction / 5,6;1;b / 5,4;2;a"),
        (NUMBERS, "x,z / 1,p, / 9,q,", "x,z,prediction / 1,p,a / 9,q,b"),
        (NUMBERS, 'x / 9 / "" / 9', 'x,prediction / 9,b / "",a / 9,b'),
        (NUMBERS, "id,x\r\r / r1,9\r\r / r2,\r\r", "id,x,prediction / r1,9,b / r2,,a"),
        (NUMBERS, "x", "x,prediction"),
        (
            "note,y / dark red,p / pale blue,q",
            'note / "dark red" / "pale blue"',
            'note,prediction / "dark red",p / "pale blue",q',
        ),
        ('k,y / "red, dark","a,""1""" / blue,b', 'k / "red, dark"', 'k,prediction / "red, dark","a,""1"""'),
        ("region,y / NA,None / EU,Mild", "region / NA / EU", "region,prediction / NA,None / EU,Mild"),
        ("x,y / 1e-8,a / 2e-8,a / 3e-8,b / 4e-8,b", "x / 2e-8 / 3e-8", "x,prediction / 2e-8,a / 3e-8,b"),
        ("x,y / -inf,a / 1,b", "x / -inf / 1", "x,prediction / -inf,a / 1,b"),
        ("x,y / 1,a / 2,a / 3,a", "other / 5", "other,prediction / 5,a"),
        ("x,y / 1,0.5 / 2,1e-7", "x / 1 / 2", "x,prediction / 1,0.5 / 2,1e-07"),
        ("x;y / 1,5;a / 9,5;b", "x;z / 1,234;u", "x;z;prediction / 1,234;u;a"),
        ("x;y / 1,5;a / 9,5;b", "x,z / 1.234,u", "x,z,prediction / 1.234,u,a"),
    ],
)
def test_rows_come_out_as_typed_with_their_answer(trained, training, rows, expected):
    outcome = trained(training)(rows)
    assert (outcome.status, outcome.out, outcome.err) == (0, lines(expected), "")


def test_leading_zeros(trained):
    run = trained("code,y / 007,01 / 7,02", "--categorical", "code", "--task", "classification")
    assert run("code / 7 / 007", "--only").out == lines("prediction / 02 / 01")


def test_files_without_a_header(trained):
    run = trained("a,1,7 / a,2,7 / b,9,7", "-t", "#1")
    assert run("b,9,7 / a,1,7").out == lines("#1,#2,#3,prediction / b,9,7,b / a,1,7,a")
    assert run("9,7 / 1,7").out == lines("#2,#3,prediction / 9,7,b / 1,7,a")
    run = trained(NUMBERS)
    assert run("9 / 1", "--no-header").out == lines("x,prediction / 9,b / 1,a")
    assert "no header" in run("9,1 / 1,9").err


def test_added_columns(trained):
    run = trained(NUMBERS)
    expected = "prediction,proba_a,proba_b,leaf,rule / a,1,0,1,x <= 5.5 / b,0,1,2,x > 5.5 / a,1,0,1,x <= 5.5 or missing"
    assert run("x / 1 / 9 / ?", "--only", "--proba", "--leaf", "--rule").out == lines(expected)
    record = json.loads(run('x,"a ""b""" / 09,"c\\\n\x1b"', "--format", "jsonl", "--proba").out)
    assert record == {"x": "09", 'a "b"': "c\\\n\x1b", "prediction": "b", "proba_a": 0, "proba_b": 1}


def test_an_existing_column_is_never_overwritten(trained):
    outcome = trained(NUMBERS)("x,Prediction,prediction_2 / 9,u,v")
    assert outcome.out == lines("x,Prediction,prediction_2,prediction_3 / 9,u,v,b")
    assert "'prediction_3'" in outcome.err


def test_an_unseen_category_gets_an_answer_and_one_notice(trained):
    run = trained("k,y / a,p / b,q / b,q")
    outcome = run("k / a / z / w", "--only")
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (0, lines("prediction / p / q / q"), 1)
    assert "2 rows" in outcome.err
    assert "'z' in column 'k' on line 3" in outcome.err
    before = set(Path().iterdir())
    assert run("k / a / z", "--strict", "-o", "out.csv").status == 1
    assert set(Path().iterdir()) == before


def test_an_unreadable_cell_matters_only_on_its_rows_path(trained):
    run = trained("p,q,y / 1,1,a / 1,9,a / 1,5,a / 9,1,b / 9,9,c")
    outcome = run("p,q / 1,oops / 9,oops / 9,9", "--leaf", "-o", "out.csv")
    assert Path("out.csv").read_text() == lines("p,q,prediction,leaf / 1,oops,a,1 / 9,oops,, / 9,9,c,4")
    assert outcome.status == 1
    assert "1 row got no prediction: 'oops' in column 'q' on line 3" in outcome.err
    assert run("p,q / 9,", "--only", "--rule").out.count("(") == 1
    assert run("p,q / 9,oops", "--only").out == lines('prediction / ""')
    assert run("p,q / 9,oops", "--only", "--format", "jsonl").out == '{"prediction":null}\n'


def test_a_first_row_is_not_mistaken_for_units(trained):
    outcome = trained(NUMBERS)("id,x / r1,(none) / r2,9")
    assert (outcome.status, outcome.out) == (1, lines("id,x,prediction / r1,(none), / r2,9,b"))


def test_a_dash_alone_below_the_header_is_a_unit_unless_it_could_be_a_row_of_gaps(trained):
    run = trained("p,q,y / 1,5,a / 2,5,a / 9,5,b")
    assert run("id,p / ,- / r1,9", "--only").out == lines("prediction / b")
    assert run("q,p / ,- / 5,9", "--only").out == lines("prediction / a / b")


def test_refusals(trained, write_csv):
    run = trained("width,y / 1,0.5 / 9,0.7")
    for outcome, status, message in [
        (run("widht / 1"), 1, "lacks the column 'width', which the model needs. Did you mean 'widht'?"),
        (run("width / 1", "--proba"), 2, "--proba needs a classification tree"),
        (run("width;z / 1,234;u"), 1, "--decimal"),
        (run("width,z / 1,2,3"), 1, "Line 2 has 3 cells"),
        (run("", write_csv("width / 1"), "-o", "data.csv"), 2, "is an input"),
    ]:
        assert (outcome.status, outcome.out) == (status, "")
        assert message in outcome.err


def as_frame(features):
    cells = {feature.name: list(map(feature.show, row)) for feature, row in zip(FEATURES, features, strict=True)}
    return pd.DataFrame(cells).replace("missing", "")


def features_on_path(tree, row):
    tested, nodes = set(), [0]
    for node in nodes:
        if not tree.is_leaf[node]:
            tested |= set(tree.split(node).features)
            branch, children = branch_of(tree.split(node), row), tree.children(node)
            if branch is not None:
                nodes += [child for child in children if tree.weight[child]] if branch == SPREAD else [children[branch]]
    return tested


@pytest.mark.parametrize("kind", KINDS)
def test_every_way_in_agrees_with_a_plain_walk(dtree, kind):
    model, features = random_model(1, n_splits=20, **kind), random_features(np.random.default_rng(0), 200)
    features[1, ::5] = np.nan
    frame = as_frame(features).set_axis(range(400, 0, -2))
    frame.iloc[::5, 1] = "oops"
    blocked = np.array([at % 5 == 0 and 1 in features_on_path(model.tree, row) for at, row in enumerate(features.T)])
    expected = np.array([expected_values(model.tree, row) for row in features.T])
    expected[blocked] = np.nan
    proba = not model.tree.regression
    columns = ["proba_a", "proba_b", "proba_c"] if proba else ["prediction"]

    answers = predict(model, frame, proba=proba, leaf=True, rule=True)
    assert answers.index.equals(frame.index)
    np.testing.assert_allclose(answers[columns], expected)
    with pytest.raises(DataError):
        predict(model, frame, strict=True)

    save_model(model, "m.json")
    frame.to_csv("rows.csv", index=False)
    frame.to_parquet("rows.parquet")
    options = ["--leaf", "--rule", *["--proba"] * proba]
    outcome = dtree("predict", "m.json", "rows.csv", *options)
    assert outcome.status == blocked.any()
    assert outcome.out == pd.concat([frame, as_written(answers)], axis=1).to_csv(index=False, lineterminator="\n")
    assert dtree("predict", "m.json", "rows.parquet", *options).out == outcome.out


def as_written(answers):
    return answers.astype(object).map(lambda value: str(value).removesuffix(".0"), na_action="ignore")


def test_results_do_not_depend_on_where_blocks_fall(trained, monkeypatch):
    run = trained(NUMBERS)
    rows = 'note;x\r\n"two\nlines";1.234\r\n"é;""\r\n";oops\r\n\r\nu;0,5\r\n'
    rows += "v\r\nw;2.000\r\nTotal;3234,5\r\n\r\nFrom the books"
    monkeypatch.setattr(spelling, "SAMPLE_ROWS", 4)
    whole = run(rows)
    answers = [row[2] for row in csv.reader(io.StringIO(whole.out, newline=""), delimiter=";")]
    assert answers == ["prediction", "b", "", "a", "a", "b"]
    for size in (1, 2, 3, 5, 8, 13, 21, 34):
        monkeypatch.setattr(delimited, "BLOCK_BYTES", size)
        assert run(rows) == whole


def test_an_early_answer_that_later_rows_contradict_is_an_error(trained, monkeypatch):
    run = trained(NUMBERS)
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 1)
    outcome = run('x,z / 1.234,u / "1,5",v')
    assert outcome.status == 1
    assert "--decimal" in outcome.err


def test_a_terminal_gets_no_control_characters(trained, monkeypatch):
    run = trained(NUMBERS)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert run("x\tz / 9\t\x1b[31m").out == lines("x\tz\tprediction / 9\t\\x1b[31m\tb")


def start(*arguments):
    command = [sys.executable, "-m", "dtree_cli", "predict", "m.json", *arguments]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_a_slow_producer_is_answered_row_by_row_and_ctrl_c_is_quiet(trained):
    trained(NUMBERS)
    with start() as process:
        for sent, expected in [(b"id,x\nr1,1.234\n", b"id,x,prediction\nr1,1.234,a\n"), (b"r2,9\n", b"r2,9,b\n")]:
            process.stdin.write(sent)
            process.stdin.flush()
            assert process.stdout.read(len(expected)) == expected
        process.send_signal(signal.SIGINT)
        assert (process.wait(), process.stderr.read()) == (130, b"")


def test_a_closed_pipe_is_quiet(trained):
    trained(NUMBERS)
    Path("many.csv").write_text("x\n" + "1\n" * 100_000)
    with start("many.csv") as process:
        assert process.stdout.readline() == b"x,prediction\n"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


@pytest.mark.parametrize(
    ("rows", "answers"),
    [("p,q\n,\n9,5\n\n,\n9,5\n,\n", "abab"), ("p\n\n9\n\n9\n\n", "abab"), ("id,p\n,\nr1,9\n,\nr2,\n", "ba")],
)
def test_a_row_of_gaps_is_answered_where_nothing_else_could_fill_it(dtree, write_csv, rows, answers):
    dtree("train", write_csv("p,q,y / 1,5,a / 2,5,a / 9,5,b"))
    assert dtree("predict", "data.dtree.json", "--only", stdin=rows).out.split() == ["prediction", *answers]


@pytest.mark.parametrize("compiled", [False, True])
def test_large_jobs_on_interpreted_kernels_say_how_to_get_fast_ones(dtree, write_csv, monkeypatch, compiled):
    monkeypatch.setattr("dtree_cli.kernels.compiled", lambda: compiled)
    monkeypatch.setattr("dtree_cli.api.training._SLOW_WHEN_INTERPRETED", 1)
    monkeypatch.setattr("dtree_cli.commands.predict._SLOW_WHEN_INTERPRETED", 1)
    data = write_csv("x,y / 1,a / 9,b")
    for result in (dtree("train", data, "-o", "m.json"), dtree("predict", "m.json", data)):
        assert result.err.count("--force-reinstall") == (not compiled)


def test_the_name_of_the_output_chooses_its_format(trained):
    run = trained(NUMBERS)
    assert run("x / 9", "-o", "out.jsonl").status == 0
    assert json.loads(Path("out.jsonl").read_text()) == {"x": "9", "prediction": "b"}
    for name in ("out.parquet", "out.csv.gz", "out.XLSX", "out.json"):
        assert (run("x / 9", "-o", name).status, Path(name).exists()) == (2, False)
