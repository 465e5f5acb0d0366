"""What the real process does when its disk, its pipe or its user gives out."""

import os
import signal
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's signals and devices")


def program(*arguments, first="pass"):
    """The command line, after some Python that sets up the failure."""
    return [sys.executable, "-c", f"{first}\nfrom dtree_cli.commands.app import main; main()", *map(str, arguments)]


@pytest.fixture
def earlier(dtree, samples, tmp_path):
    dtree("train", samples / "playtennis.csv", "-o", "m.json")
    return (tmp_path / "m.json").read_bytes()


def test_a_full_disk_leaves_the_earlier_model_whole(samples, tmp_path, earlier):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))"
    done = subprocess.run(program("train", samples / "iris.csv", "-o", "m.json", first=limit), capture_output=True)
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1].startswith(b"Error: Cannot write m.json")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [earlier]


def test_a_kill_during_a_save_leaves_the_earlier_model_whole(samples, tmp_path, earlier):
    kill = "import os; os.fsync = lambda _: os.kill(os.getpid(), 9)"
    done = subprocess.run(program("train", samples / "iris.csv", "-o", "m.json", first=kill), capture_output=True)
    assert done.returncode == -signal.SIGKILL
    assert (tmp_path / "m.json").read_bytes() == earlier


def test_an_unwritable_folder_leaves_the_earlier_model_whole(samples, tmp_path, earlier):
    # Root may write anywhere, so it gives up that right once the program is loaded and the table is read.
    as_nobody = (
        "import os, dtree_cli.model.file as file; save = file.save_model\n"
        "file.save_model = lambda *given: (os.getuid() or os.seteuid(65534), save(*given))"
    )
    tmp_path.chmod(0o555)
    done = subprocess.run(program("train", samples / "iris.csv", "-o", "m.json", first=as_nobody), capture_output=True)
    tmp_path.chmod(0o755)
    assert done.stderr.splitlines()[-1].startswith(b"Error: Cannot write m.json: Permission denied")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [earlier]


def test_ctrl_c_cuts_a_long_training_short_and_quietly(tmp_path):
    # Alternating labels make a chain of 200,000 nodes, which would take minutes.
    pd.DataFrame({"x": np.arange(200_000) / 2, "y": ["a", "b"] * 100_000}).to_csv(tmp_path / "d.csv", index=False)
    # The signal comes from within the growth. A tree that got finished all the same would be printed.
    interrupt = (
        "import os, signal, threading, dtree_cli.learn.fitting as fitting; from dtree_cli.learn.team import Team\n"
        "grow, report, growing, once = fitting.grow, Team.report, [], threading.Lock()\n"
        "fitting.grow = lambda *given: growing.append(1) or print(grow(*given))\n"
        "def interrupting(*given):\n"
        "    if growing and once.acquire(False): os.kill(os.getpid(), signal.SIGINT)\n"
        "    report(*given)\n"
        "Team.report = interrupting"
    )
    command = program("train", "d.csv", "-t", "y", "-a", "cart", first=interrupt)
    done = subprocess.run(command, cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stdout, done.stderr.strip()) == (130, b"", b"")
    assert [path.name for path in tmp_path.iterdir()] == ["d.csv"]


def errors_of(command, terminal):
    """All that a command writes to standard error, which is a pipe or else a terminal of 40 columns."""
    reader, writer = os.openpty() if terminal else os.pipe()
    environment, written = os.environ | {"COLUMNS": "40", "TERM": "xterm"}, b""
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=writer, env=environment):
        os.close(writer)
        with suppress(OSError):  # how a terminal ends
            while part := os.read(reader, 4096):
                written += part
    os.close(reader)
    return written.decode()


@pytest.mark.parametrize("terminal", [True, False])
def test_only_a_terminal_gets_a_progress_bar_and_wrapped_notes(samples, tmp_path, terminal):
    impatient = "import dtree_cli.render.progress as progress; progress._PATIENCE = 0"
    written = errors_of(program("train", samples / "iris.csv", "-o", tmp_path / "m.json", first=impatient), terminal)
    assert "Note: The target" in written
    assert ("Reading" in written or "Training" in written, "\x1b[" in written) == (terminal, terminal)
    assert ("the last column; -t chooses another." in written) != terminal


def test_a_wrong_choice_is_named_plainly(dtree):
    outcome = dtree("train", "d.csv", "-a", "c4.5")
    assert outcome.status == 2
    assert "'c4.5' is not one of" in outcome.err and "Value error" not in outcome.err


@pytest.mark.parametrize("command", [["explain"], ["explain", "--format", "json"], ["export", "--to", "dot"]])
def test_a_closed_pipe_is_no_failure_and_a_full_one_is(earlier, command):
    reader, writer = os.pipe()
    os.close(reader)
    for output, expected in ((writer, (0, b"")), (os.open("/dev/full", os.O_WRONLY), (1, b"Error: Cannot write"))):
        done = subprocess.run(program(*command, "m.json"), stdout=output, stderr=subprocess.PIPE)
        os.close(output)
        assert (done.returncode, done.stderr[:19]) == expected
