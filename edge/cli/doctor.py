"""`doctor`: lists the cameras, compiles the kernels and measures this machine."""

import argparse
import os
import platform
import statistics
import sys
import time
from collections.abc import Iterator
from importlib.metadata import version

from camera import v4l2
from camera.errors import SourceError
from edge.digits.text import MethodName
from edge.settings import CameraSettings

LIBRARIES = ("numpy", "numba", "pyzmq")
MEASURED_METHODS: tuple[MethodName, ...] = ("auto", "edge")
MEASURED_FRAMES = 30


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run(args: argparse.Namespace) -> int:
    print("Machine", *_indented(_machine()), sep="\n")
    print("Cameras", *_indented(camera_lines()), sep="\n")
    print("Kernels (the first time, compiling takes a while)", flush=True)
    print(*_indented(_kernels()), sep="\n")
    print("Speed (one worker, the demo's changing 640x480 frames)", flush=True)
    results = [_measure(method) for method in MEASURED_METHODS]
    print(*_indented(line for line, _ in results), sep="\n")
    return 0 if all(reads for _, reads in results) else 1


def _indented(lines: Iterator[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def _machine() -> Iterator[str]:
    import cv2

    system = f"{platform.system()} {platform.machine()}"
    yield f"{system}, {os.cpu_count()} cores, Python {platform.python_version()}"
    yield ", ".join([f"OpenCV {cv2.__version__}", *(f"{name} {version(name)}" for name in LIBRARIES)])


def camera_lines() -> Iterator[str]:
    from camera.picam_modes import list_picams

    webcams, picams = v4l2.list_webcams(), list_picams()
    for path in webcams:
        try:
            yield f"{path}: {v4l2.camera_name(path)}"
            yield from (f"  also {alias}" for alias in v4l2.lasting_names(path))
            yield from (f"  {mode}" for mode in v4l2.list_modes(path))
            v4l2.check_free(path)
        except SourceError as error:
            yield str(error)
    if picams:
        yield "picam:N, with N from this list:"
        yield from (f"  {line}" for line in picams.splitlines())
    if sys.platform != "linux":
        yield "only Linux lists its cameras; try 0 or 1 as the source"
    elif not webcams and not picams:
        yield "none; check the cable, and for a Pi camera that rpicam-apps is installed"


def _kernels() -> Iterator[str]:
    from edge.matching.targets import compile_kernels
    from edge.pipeline.frame import Pipeline

    start = time.monotonic()
    for method in MEASURED_METHODS:
        Pipeline(CameraSettings(method=method)).warm_up()
    compile_kernels()
    yield f"ready in {time.monotonic() - start:.1f} s"


def _measure(method: MethodName) -> tuple[str, bool]:
    """Return a line on the method's speed, and whether it reads the demo at all."""
    import cv2

    from camera.demo import DemoScene
    from edge.pipeline.frame import Pipeline

    cv2.setNumThreads(1)
    scene, pipeline = DemoScene(), Pipeline(CameraSettings(method=method))
    times, right = [], 0
    for seconds in range(MEASURED_FRAMES):
        outcome = pipeline.process(scene.picture(seconds))
        times.append(outcome.ms)
        right += scene.truth(seconds)[0].text in [reading.text for reading in outcome.readings]
    ms = statistics.median(times)
    line = f"{method}: {ms:.1f} ms a frame, {1000 / ms:.0f} fps;"
    line += f" read the scale in {right} of {MEASURED_FRAMES} frames"
    return line, right > 0
