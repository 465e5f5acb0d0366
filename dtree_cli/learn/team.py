"""The threads that share one job, with its progress and its cancellation."""

import copy
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Self, TypeVar

from dtree_cli.errors import UsageError

Item = TypeVar("Item")
Result = TypeVar("Result")
Progress = Callable[[float], None]  # told the share of the work that is done, from any thread

WORK_BETWEEN_CHECKS = 2**22  # list entries: a few hundredths of a second


@dataclass
class _Meter:
    before: float = 0.0  # the share of the job that earlier parts did
    share: float = 1.0
    expected: float = 0.0  # in the present part, as the weight of rows that must come to rest in leaves
    done: float = 0.0


class Team:
    """Leaving the `with` block, as Ctrl-C does, stops every thread at its next `report`."""

    def __init__(self, threads: int | None = None, progress: Progress | None = None) -> None:
        if threads is not None and not 1 <= threads <= 1024:
            raise UsageError("--threads must be from 1 to 1,024.")
        available = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self.size = threads or available
        self._pool = ThreadPoolExecutor(self.size) if self.size > 1 else None
        self._stop = threading.Event()
        self._progress = progress
        self._meter = _Meter()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def alone(self) -> Self:
        """The same job on the calling thread only, for work that already runs on one of the team's threads."""
        single = copy.copy(self)
        single.size, single._pool = 1, None
        return single

    def submit(self, function: Callable[[], Result]) -> Future[Result]:
        if self._pool:
            return self._pool.submit(function)
        future: Future[Result] = Future()
        future.set_result(function())
        return future

    def map(self, function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
        items = list(items)
        return list(self._pool.map(function, items) if self._pool and len(items) > 1 else map(function, items))

    def shares(self, first: int, stop: int) -> list[range]:
        """Divide a range among the threads."""
        count = max(min(self.size, stop - first), 1)
        bounds = [first + (stop - first) * share // count for share in range(count + 1)]
        return [range(bounds[share], bounds[share + 1]) for share in range(count)]

    @contextmanager
    def part(self, share: float) -> Iterator[None]:
        """Count the work within the block as `share` of the whole job."""
        self._meter.share = share
        yield
        self._meter.before += share

    def expect(self, work: float) -> None:
        self._meter.expected, self._meter.done = work, 0.0

    def report(self, work: float = 0.0) -> None:
        if self._stop.is_set():
            raise CancelledError
        meter = self._meter
        meter.done += work
        if self._progress and meter.expected:
            self._progress(min(meter.before + meter.share * meter.done / meter.expected, 1.0))
