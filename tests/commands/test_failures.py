"""What the real process does when its disk, its pipe or its user gives out."""

import os
import signal
import subprocess
import sys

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


def test_ctrl_c_ends_a_long_training_quietly(tmp_path):
    # Alternating labels make a chain of 200,000 nodes, which would take minutes.
    pd.DataFrame({"x": np.arange(200_000) / 2, "y": ["a", "b"] * 100_000}).to_csv(tmp_path / "d.csv", index=False)
    with subprocess.Popen(program("train", "d.csv", "-a", "cart"), cwd=tmp_path, stderr=subprocess.PIPE) as process:
        assert process.stderr.readline().startswith(b"Note: The target")
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(0.3)
        process.send_signal(signal.SIGINT)
        assert (process.wait(30), process.stderr.read().strip()) == (130, b"")
    assert [path.name for path in tmp_path.iterdir()] == ["d.csv"]


@pytest.mark.parametrize("command", [["explain"], ["explain", "--format", "json"], ["export", "--to", "dot"]])
def test_a_closed_pipe_is_no_failure_and_a_full_one_is(earlier, command):
    reader, writer = os.pipe()
    os.close(reader)
    for output, expected in ((writer, (0, b"")), (os.open("/dev/full", os.O_WRONLY), (1, b"Error: Cannot write"))):
        done = subprocess.run(program(*command, "m.json"), stdout=output, stderr=subprocess.PIPE)
        os.close(output)
        assert (done.returncode, done.stderr[:19]) == expected
