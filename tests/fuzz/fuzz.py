"""Fuzz one of our parsers: pip install atheris; python tests/fuzz/fuzz.py TARGET -max_total_time=60

Any input must give a result or a DtreeError. Turn each finding into an ordinary test.
"""

import contextlib
import io
import json
import sys
import tempfile
from pathlib import Path

import atheris
import numpy as np
import pandas  # noqa: F401  (imported first, so that it is not instrumented)

with atheris.instrument_imports(include=["dtree_cli", "yaml"]):
    import yaml  # noqa: F401

    from dtree_cli.analysis.filters import parse_filter
    from dtree_cli.commands.app import run
    from dtree_cli.errors import DtreeError
    from dtree_cli.model.file import load_model, parse_model
    from dtree_cli.model.routing import answer
    from dtree_cli.table import delimited
    from dtree_cli.table.load import load_dataset

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "tests" / "model" / "format-1"
MODELS = sorted(FIXTURES.glob("*.json"))
SCHEMA = load_model(FIXTURES / "subsets-dates-gaps.json").schema
FOLDER = tempfile.TemporaryDirectory()
INPUT = Path(FOLDER.name, "input")
ODD_VALUES = [None, True, -1, 0, 1, 2, 7, 2**31, 10**400, 0.5, 1e308, -1e308, 1e-320, "", "\ud800", [], [0], [[]], {}]


def command(*arguments):
    printed = io.TextIOWrapper(io.BytesIO(), errors="backslashreplace")
    with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(io.StringIO()) as messages:
        status = run(list(map(str, arguments)))
    return status, printed.flush() or printed.buffer.getvalue(), messages.getvalue()


def model(data):
    """Random bytes are never JSON, so these choose places in a real model and what to put there."""
    source = atheris.FuzzedDataProvider(data)
    document = json.loads(source.PickValueInList(MODELS).read_bytes())
    places, pending = [], [document]
    for holder in pending:
        for key in list(holder) if isinstance(holder, dict) else range(len(holder)):
            places.append((holder, key))
            pending += [holder[key]] if isinstance(holder[key], dict | list) else []
    for _ in range(source.ConsumeIntInRange(1, 3)):
        (holder, key), (other, other_key) = source.PickValueInList(places), source.PickValueInList(places)
        value = source.PickValueInList(ODD_VALUES) if source.ConsumeBool() else other[other_key]
        holder[key] = json.loads(json.dumps(value))
    INPUT.write_text(json.dumps(document))
    loaded = parse_model(INPUT.read_bytes(), "model")
    values = np.random.default_rng(0).choice([np.nan, -1, 0, 1, 2, 1e9], (len(loaded.schema.features), 20))
    answer(loaded, values)
    uses = [["explain"], ["explain", "--rules"], ["explain", "--node", 0, "--format", "json"], ["prune", "--path"]]
    uses += [["export", "--to", form] for form in ("sql", "python", "dot")]
    uses += [[name, "-o", INPUT.with_name("output.html")] for name in ("prune", "report")]
    command(*source.PickValueInList(uses), INPUT)


def where(data):
    parse_filter(SCHEMA, data.decode(errors="replace"))


def config(data):
    INPUT.write_bytes(data)
    command("columns", ROOT / "sample_data" / "playtennis.csv", "--config", INPUT)


def table(data):
    INPUT.write_bytes(data)
    load_dataset(INPUT)


def stream(data):
    """Where the blocks fall must not matter."""
    INPUT.write_bytes(b"signed_up,plan,monthly_fee,support_calls\n" + data)
    outcomes = []
    for delimited.BLOCK_BYTES in (2**20, 7):
        outcomes.append(command("predict", FIXTURES / "subsets-dates-gaps.json", INPUT))
    (status, rows, messages), (other_status, other_rows, other_messages) = outcomes
    # A run that stops at a broken row may or may not have written the rows before it.
    stopped = status == other_status == 1 and "got no prediction" not in messages + other_messages
    assert (status, rows) == (other_status, other_rows) or stopped or "Later rows show" in other_messages, outcomes


SEEDS = {
    where: ["plan in {Monthly, Yearly}", "1 < monthly_fee <= 2 or missing", "signed_up > 2024-01-01", "plan is known"],
    config: [path.read_text() for path in (ROOT / "configs").glob("*.yaml")],
    table: [path.read_text()[:400] for path in (ROOT / "sample_data").glob("*.csv")],
    stream: ['2024-01-05,Monthly,"1,5",3\r\n05.02.2021,"a\nb",,x\n,,,\nTotal,,4,5\n'],
    model: [],
}

if __name__ == "__main__":
    target = {function.__name__: function for function in SEEDS}[sys.argv.pop(1)]
    corpus = Path(FOLDER.name, "corpus")
    corpus.mkdir()
    for number, seed in enumerate(SEEDS[target]):
        (corpus / str(number)).write_text(seed)

    def attempt(data):
        with contextlib.suppress(DtreeError):
            target(data)

    atheris.Setup([*sys.argv, "-timeout=10", "-max_len=600", str(corpus)], attempt)
    atheris.Fuzz()
