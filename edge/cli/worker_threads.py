"""Works on several frames at once, and gives the results in order."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial

from edge.cli.findings import Findings
from edge.cli.shots import Shot, Shots

FRAMES_WORTH_A_THREAD = 32  # each thread loads its own models first
MOST_BYTES_AT_ONCE = 80_000_000  # of pixels: two 12-megapixel photos

Worker = Callable[[Shot], Findings]


class WorkerThreads:
    """Each thread has its own worker. The first is made at once, so that its errors come first."""

    def __init__(self, make_worker: Callable[[], Worker], most: int) -> None:
        self._make_worker, self._most = make_worker, most
        self._idle = [make_worker()]
        self._loading = threading.Lock()

    def work_on(self, shots: Shots) -> Iterator[tuple[Shot, Findings]]:
        for shot, result in self._started(shots):
            found = None
            with shots.excusing(shot):
                found = result()
            if found:
                yield shot, found
            shot.release()

    def _started(self, shots: Shots) -> Iterator[tuple[Shot, Callable[[], Findings]]]:
        pending: deque[tuple[Shot, Callable[[], Findings]]] = deque()
        with ThreadPoolExecutor(self._most) as pool:
            for shot in shots:
                threads = min(self._most, shots.expected / FRAMES_WORTH_A_THREAD)
                threads = min(threads, MOST_BYTES_AT_ONCE // shot.picture.nbytes)
                # Handing a frame to another thread takes as long as finding a shape in it.
                work = pool.submit(self._timed, shot).result if threads > 1 else partial(self._timed, shot)
                pending.append((shot, work))
                while pending and len(pending) >= threads:
                    yield pending.popleft()
            yield from pending

    def _timed(self, shot: Shot) -> Findings:
        with self._loading:
            worker = self._idle.pop() if self._idle else self._make_worker()
        try:
            start = time.perf_counter()
            return replace(worker(shot), ms=(time.perf_counter() - start) * 1000)
        finally:
            self._idle.append(worker)
