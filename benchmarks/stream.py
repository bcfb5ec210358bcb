"""What a message costs at each end of the stream, and in each of `watch`'s forms."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

from benchmarks.running import ROOT
from benchmarks.timing import print_table
from tests.stream.publishing import await_subscriber, publishing, value

MESSAGES, BURST = 2000, 100
SUBSCRIBER = "import edge, sys; [None for _ in edge.subscribe(sys.argv[1], 'value/')]"
LISTENERS = {
    "`subscribe`": ("-c", SUBSCRIBER),
    "`watch`": (ROOT / "run.py", "watch"),
    "`watch --json`": (ROOT / "run.py", "watch", "--json"),
    "`watch --csv`, to a log of a million rows": (ROOT / "run.py", "watch", "--csv", "--output", "log.csv"),
    "`watch --text-files`": (ROOT / "run.py", "watch", "--text-files", "texts"),
}


def await_rest(process: psutil.Process) -> float:
    """Return a process's CPU seconds, once it has nothing more to do."""
    before, used = -1.0, 0.0
    while used != before or process.status() != psutil.STATUS_SLEEPING:
        time.sleep(0.1)
        before, used = used, sum(process.cpu_times()[:2])
    return used


def microseconds(folder: Path, words: tuple[object, ...], fields: int) -> float:
    (folder / "log.csv").write_text("time,cam0/0\n" + "2026-01-01T00:00:00.000+00:00,1\n" * 1_000_000)
    with publishing() as publisher:
        command = [sys.executable, *map(str, words), publisher.endpoint]
        process = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
        try:
            await_subscriber(publisher, "value/")
            for _ in range(3):  # for the columns to be settled
                for field in range(fields):
                    publisher.publish("value", "cam0", value("0", str(field)))
                time.sleep(0.7)
            start = used = await_rest(process)
            for number in range(1, MESSAGES + 1):
                publisher.publish("value", "cam0", value(str(number), str(number % fields)))
                if number % BURST == 0:
                    used = await_rest(process)
        finally:
            process.kill()
    return (used - start) / MESSAGES * 1e6


def rows() -> Iterator[tuple[str, float, float]]:
    with tempfile.TemporaryDirectory() as folder:
        for name, words in LISTENERS.items():
            yield name, microseconds(Path(folder), words, 1), microseconds(Path(folder), words, 50)


def main() -> None:
    print_table("CPU microseconds a changed value", ("listener", "one field", "50 fields"), rows())


if __name__ == "__main__":
    main()
