import io
import json
import os
import signal
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from dtree_cli.commands.app import run

# A shell ignores Ctrl-C in background jobs, and the programs that tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

SAMPLES = Path(__file__).parent.parent / "sample_data"


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def dtree(tmp_path, monkeypatch, capfd):
    """Run a command line in this process, in an empty folder, 80 columns wide."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")

    def invoke(*arguments, stdin=b""):
        data = stdin.encode() if isinstance(stdin, str) else stdin
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(data))))
        capfd.readouterr()
        status = run([str(argument) for argument in arguments])
        return Outcome(status, *capfd.readouterr())

    return invoke


@pytest.fixture
def write_csv(tmp_path):
    """Write a table whose lines are separated by ' / ', and return its path."""

    def write(text, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(text.replace(" / ", "\n").encode() + b"\n")
        return path

    return write


@pytest.fixture(scope="session")
def samples():
    return SAMPLES


@pytest.fixture(scope="session")
def reference():
    """The folder of public data sets. Tests that use it carry the marker `reference`."""
    if "DTREE_REFERENCE_DATA" not in os.environ:
        pytest.skip("DTREE_REFERENCE_DATA is not set")
    return Path(os.environ["DTREE_REFERENCE_DATA"]).resolve()
