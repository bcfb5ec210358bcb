"""Slow work for the console and for reloads. It has a worker of its own, so that results never wait."""

import math
import time
from collections import deque
from collections.abc import Callable
from typing import Any

from edge.service.process import Child, Poller
from edge.service.protocol import Done, Failed, Job

Answer = Callable[[Done | Failed], None]

MAX_WAITING = 16
JOB_SECONDS = 600.0  # a Pi may have to compile the teaching kernels first
IDLE_SECONDS = 4.0  # enough for the next stroke or the reload after a lesson; then its memory is given back


class JobWorker(Child):
    def __init__(self, poller: Poller) -> None:
        super().__init__("jobs", poller)
        self._queue: deque[tuple[Job, Answer]] = deque()
        self._is_busy = False
        self._idle_since = math.inf

    def submit(self, job: Job, answer: Answer) -> None:
        if len(self._queue) >= MAX_WAITING:
            return answer(Failed("too much work is waiting; try again in a moment"))
        self._queue.append((job, answer))
        self.tick(time.monotonic())

    def tick(self, now: float) -> None:
        if self.may_start and self._queue:  # in this order, as asking also reaps the last one
            self.start("edge.service.worker_main:run_jobs", ())
        if self._queue and self.is_running and not self._is_busy:
            self._is_busy, self.deadline = True, now + JOB_SECONDS
            self.send(self._queue[0][0])
        if not self._queue and now - self._idle_since > IDLE_SECONDS:
            self.stop()
        self.check(now)

    def on_message(self, message: Any) -> None:
        self.failures = 0
        self._finish(message)
        self.tick(time.monotonic())

    def on_death(self, cause: str) -> None:
        if self._is_busy:
            self._finish(Failed(f"the worker {cause}; try again, perhaps with a smaller picture"))

    def _finish(self, reply: Done | Failed) -> None:
        self._is_busy, self.deadline, self._idle_since = False, math.inf, time.monotonic()
        self._queue.popleft()[1](reply)
