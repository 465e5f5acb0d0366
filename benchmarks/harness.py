"""Time whole processes, and print them side by side."""

import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

PYTHON = shlex.quote(sys.executable)
DTREE = shlex.quote(str(Path(sys.executable).with_name("dtree")))
PEERS = f"{PYTHON} {shlex.quote(str(Path(__file__).resolve().with_name('peers.py')))}"
SCRATCH = tempfile.TemporaryDirectory()
_BUDGET = 12  # seconds of repeats for one command


@dataclass(frozen=True)
class Timing:
    seconds: float
    megabytes: float
    note: str = ""

    def __str__(self):
        return f"{self.seconds:7.3f} s {self.megabytes:5.0f} MB {self.note}"


def once(command, timed_inside=False):
    start = time.perf_counter()
    with tempfile.TemporaryFile("w+") as printed:
        process = subprocess.Popen(command, shell=True, cwd=SCRATCH.name, stdout=printed, stderr=printed)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        printed.seek(0)
        if status:
            sys.exit(f"{command} failed:\n{printed.read()}")
        if not timed_inside:
            return Timing(seconds, usage.ru_maxrss / 1024)
        seconds, leaves = printed.read().split()[-2:]
        return Timing(float(seconds), usage.ru_maxrss / 1024, f"{int(leaves):,} leaves")


def timed(command, timed_inside=False):
    """The median of up to 15 runs. A command that takes long is run once."""
    start, runs = time.perf_counter(), []
    while len(runs) < 15 and time.perf_counter() - start < _BUDGET:
        runs.append(once(command, timed_inside))
    return Timing(statistics.median(run.seconds for run in runs), max(run.megabytes for run in runs), runs[0].note)


def compare(title, ours, timed_inside=False, **theirs):
    """Print dtree's time, then each other command's with its ratio to dtree's."""
    own = timed(ours, timed_inside)
    print(f"{title}\n  {'dtree':24} {own}", flush=True)
    for name, command in theirs.items():
        other = timed(command, timed_inside)
        print(f"  {name.replace('_', ' '):24} {other}  = {other.seconds / own.seconds:.2f} x dtree's time", flush=True)
    return own
