"""A progress bar that appears only on a terminal, and only once a run has proved long."""

import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_PATIENCE = 0.7  # seconds


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float], None] | None]:
    """Yield a function that takes the share of the work that is done."""
    if not sys.stderr.isatty():
        yield None
        return
    finished = threading.Event()
    done: float | None = None

    def update(share: float) -> None:
        nonlocal done
        done = max(share, done or 0)

    def draw() -> None:
        if finished.wait(_PATIENCE):
            return
        from rich.console import Console
        from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

        columns = (label, BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
        with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            task = bar.add_task(label, total=None)
            while not finished.wait(0.1):
                bar.update(task, total=None if done is None else 1, completed=done)

    painter = threading.Thread(target=draw, daemon=True)
    painter.start()
    try:
        yield update
    finally:
        finished.set()
        painter.join()
