"""Runs the service as a real process, for benchmarks and tests."""

import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Self

import psutil

from edge.stream.messages import Message
from edge.stream.subscriber import subscribe

ROOT = Path(__file__).parent.parent
PATIENCE_SECONDS = float(os.environ.get("PATIENCE_SECONDS", 120))  # enough to compile on a busy machine
# `serve`, with a stand-in for the pipeline or for the console.
LAUNCHER = f"""
import sys
sys.path.append({str(ROOT)!r})
from functools import partial
from edge.cli import main, serve
pipeline, console = sys.argv[1:3]
serve.Options = partial(serve.Options, pipeline=pipeline or serve.Options.pipeline)
if console:
    serve.CONSOLE_ENTRY, serve.CONSOLE_MODULES = console, ()
sys.exit(main.main(sys.argv[3:]))
"""


class Service:
    """`serve` on a free port of loopback, stopped when the `with` ends."""

    def __init__(
        self,
        *words: object,
        pipeline: str = "",
        console: str = "",
        folder: Path | None = None,
        **environment: object,
    ) -> None:
        self._log = tempfile.NamedTemporaryFile("r")  # noqa: SIM115
        self._scratch = tempfile.TemporaryDirectory()  # the checkout may hold its user's edge-digits.toml
        start = ["-c", LAUNCHER, pipeline, console] if pipeline or console else [str(ROOT / "run.py")]
        with Path(self._log.name).open("a") as log:
            self.process = psutil.Popen(
                [sys.executable, *start, "serve", "--bind", "tcp://127.0.0.1:*", *map(str, words)],
                cwd=folder or self._scratch.name,
                stderr=log,
                env=os.environ | {name: str(setting) for name, setting in environment.items()},
            )

    @property
    def log(self) -> str:
        return Path(self._log.name).read_text()

    @property
    def endpoint(self) -> str:
        return self.logged(r"publishing on (\S+)")[1]

    @property
    def console(self) -> str:
        return self.logged(r"console at (\S+)")[1]

    def logged(self, pattern: str) -> re.Match[str]:
        def look() -> re.Match[str] | None:
            has_ended = self.process.poll() is not None
            if not (found := re.search(pattern, self.log)) and has_ended:
                raise RuntimeError(f"the service ended:\n{self.log}")
            return found

        return wait_for(look)

    def messages(self, topic: str | list[str] = "") -> Iterator[Message]:
        """Yield messages until the service has stopped."""
        with subscribe(self.endpoint, topic) as subscription:
            heard = time.monotonic()
            while (message := subscription.receive(0.3)) or self.process.poll() is None:
                if message:
                    heard = time.monotonic()
                    yield message
                elif time.monotonic() - heard > PATIENCE_SECONDS:
                    raise TimeoutError(self.log)

    def children(self, role: str | None = None) -> list[psutil.Process]:
        found = []
        for child in self.process.children(recursive=role is None):
            with suppress(psutil.Error):
                if role is None or child.cmdline()[-2:-1] == [role]:
                    found.append(child)
        return found

    def usage(self) -> tuple[float, int]:
        """Return all the processes' proportional memory in MB, and their open descriptors."""
        everyone = [self.process, *self.children()]
        return sum(one.memory_full_info().pss for one in everyone) / 1e6, sum(
            one.num_fds() for one in everyone
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self.process.poll() is None:
            self.process.send_signal(signal.SIGTERM)
            try:
                self.process.wait(20)
            except psutil.TimeoutExpired, subprocess.TimeoutExpired:
                self.process.kill()
                raise
        self._log.close()
        self._scratch.cleanup()


def wait_for[T](look: Callable[[], T | None], seconds: float = PATIENCE_SECONDS) -> T:
    """Return the first thing that `look` finds."""
    deadline = time.monotonic() + seconds
    while not (found := look()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"nothing in {seconds:g} s")
        time.sleep(0.02)
    return found
