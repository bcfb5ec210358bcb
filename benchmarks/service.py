"""The service as real processes: latency, memory, workers, restarts, and the cost of a viewer."""

import signal
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from urllib.parse import urlsplit

import cv2

from benchmarks.running import Service, wait_for
from benchmarks.timing import print_table
from camera.demo import DemoScene
from edge.stream.messages import Message

FIXED_DELAY = "benchmarks.stages:FixedDelay"
VIEWER = """
import json, sys, time, urllib.request
after = ""
while True:
    frame = json.load(urllib.request.urlopen(f"{sys.argv[1]}api/frame?camera=cam0&after={after}"))
    after = frame["result"]["frame"] if frame else after
    time.sleep(0.06)
"""


def age_ms(result: Message) -> float:
    return (time.time_ns() - result["captured_ns"]) / 1e6


def latency() -> Iterator[tuple[str, float]]:
    for method in ("auto", "edge"):
        with Service("demo", "--method", method) as service:
            timed = [(age_ms(one), one["ms"]) for one in islice(service.messages("result/"), 30, 270)]
            yield f"{method}: capture to subscriber, ms", statistics.median(age for age, _ in timed)
            yield f"{method}: of which the service adds, ms", statistics.median(age - ms for age, ms in timed)
            yield f"{method}: all processes, MB PSS", service.usage()[0]
    with Service("demo", pipeline=FIXED_DELAY, STAGE_MS=100) as service:
        ages = [age_ms(one) / one["ms"] for one in islice(service.messages("result/"), 5, 55)]
        yield "a 100 ms worker at 30 fps: worst latency, in processing times", max(ages)


def frame_rate(folder: str, workers: int, **stage: object) -> float:
    with Service(folder, "--loop", "--every-frame", "--workers", workers, **stage) as service:
        results = service.messages("result/")
        begin = next(results)["published_ns"]
        first = next(
            one for one in results if one["published_ns"] > begin + 3e9
        )  # all workers are up by then
        last = next(one for one in results if one["published_ns"] > begin + 7e9)
    return (last["seq"] - first["seq"]) / (last["published_ns"] - first["published_ns"]) * 1e9


def scaling() -> Iterator[tuple[str, float]]:
    with tempfile.TemporaryDirectory() as folder:
        for number in range(30):
            cv2.imwrite(f"{folder}/{number}.bmp", DemoScene().picture(number / 2))
        one, three = (frame_rate(folder, workers, pipeline=FIXED_DELAY, STAGE_MS=20) for workers in (1, 3))
        yield "a 20 ms stage: frame rate of three workers / one", three / one
        for workers in (1, 2):
            yield f"auto, unpaced, {workers} worker{'s' * (workers > 1)}, fps", frame_rate(folder, workers)


def recovery() -> Iterator[tuple[str, float]]:
    with Service("demo") as service:
        results = service.messages("result/")
        for role in ("capture", "worker"):
            for blow in (signal.SIGKILL, signal.SIGSTOP):
                next(islice(results, 10, None))
                wait_for(lambda role=role: service.children(role))[0].send_signal(blow)
                start = time.time_ns()
                next(one for one in results if one["captured_ns"] > start + 5e7)
                yield f"results resume after {blow.name} of {role}, s", (time.time_ns() - start) / 1e9
        start = time.time_ns()
    yield "SIGTERM to exit, s", (time.time_ns() - start) / 1e9


@contextmanager
def viewer(kind: str, address: str) -> Iterator[None]:
    if kind == "one viewer":
        with subprocess.Popen([sys.executable, "-c", VIEWER, address]) as process:
            yield
            process.kill()
        return
    place = urlsplit(address)
    with socket.create_connection((place.hostname, place.port)) as connection:
        if kind == "a stalled viewer":  # asks again and again, and reads nothing
            connection.sendall(
                f"GET /api/frame?camera=cam0 HTTP/1.1\r\nHost: {place.netloc}\r\n\r\n".encode() * 200
            )
        yield


def console() -> Iterator[tuple[str, float]]:
    ages: dict[str, list[float]] = {"no viewer": [], "one viewer": [], "a stalled viewer": []}
    with Service("demo", "--web", "127.0.0.1:0") as service:
        address, results = service.console, service.messages("result/")
        for kind in list(ages) * 4:
            with viewer(kind, address):
                ages[kind] += [age_ms(one) for one in islice(results, 25, 85)]
    for kind, measured in ages.items():
        yield f"console, {kind}: capture to subscriber, ms", statistics.median(measured)


def main() -> None:
    rows = (row for part in (latency, scaling, recovery, console) for row in part())
    print_table("The service, on the demo at 640x480 and 30 fps", ("what", "measured"), rows)


if __name__ == "__main__":
    main()
