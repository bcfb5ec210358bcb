"""The worker process: frame and carryover in, outcome out. Nothing is lost when it dies."""

import logging
from collections.abc import Callable, Iterable
from pkgutil import resolve_name
from typing import Any

import cv2
import numpy as np

from camera.errors import SourceError
from camera.slots import Slots
from edge.errors import InputError
from edge.kernels import when_compiling
from edge.pipeline.outcome import Carryover
from edge.service.link import Link
from edge.service.memory import shed_start_up
from edge.service.protocol import Compiling, Configure, Done, Failed, Findings, Forecast, Ready
from edge.settings import CameraSettings

PREVIEW_QUALITY = 75


def run_frames(link: Link, pipeline_entry: str, cameras: tuple[CameraSettings, ...]) -> None:
    when_compiling(lambda: link.send(Compiling()))
    slots, forecasts = Slots(), dict[str, Carryover]()
    loaded = _attempt(load_pipelines, pipeline_entry, cameras)
    shed_start_up()
    link.send(loaded if isinstance(loaded, Failed) else Ready())
    while True:
        task = link.receive()
        if isinstance(task, Configure):
            del loaded  # or two sets of models would be in memory at once
            loaded = _attempt(load_pipelines, pipeline_entry, task.cameras)
            shed_start_up()
            continue
        if isinstance(task, Forecast):
            forecasts[task.camera] = task.carryover
            continue
        carryover = task.carryover or forecasts[task.camera]._replace(seconds=task.seconds)
        picture = slots.view(task.slot, task.shape)
        if isinstance(loaded, Done):
            reply = _attempt(loaded.outcome[task.camera].process, picture, carryover)
        else:
            reply = loaded
        if isinstance(reply, Done) and not reply.outcome.matches:
            link.send(Findings.of(reply.outcome))
        if isinstance(reply, Done) and task.wants_preview:
            reply = Done(reply.outcome, _jpeg(picture))
        link.send(reply)


def run_jobs(link: Link) -> None:
    while True:
        job = link.receive()
        link.send(_attempt(lambda job: resolve_name(job.entry)(*job.arguments), job))


def load_pipelines(pipeline_entry: str, cameras: Iterable[CameraSettings]) -> dict[str, Any]:
    pipelines = {camera.name: resolve_name(pipeline_entry)(camera) for camera in cameras}
    for pipeline in pipelines.values():
        pipeline.warm_up()
    return pipelines


def try_pipelines(pipeline_entry: str, cameras: Iterable[CameraSettings]) -> None:
    """Raise what a worker would with these settings, and leave their kernels in the cache for it."""
    load_pipelines(pipeline_entry, cameras)


_reported: set[type] = set()


def _attempt(work: Callable[..., Any], *arguments: Any) -> Done | Failed:
    try:
        return Done(work(*arguments))
    except (InputError, SourceError) as error:
        return Failed(str(error))
    except Exception as error:  # a fault that one frame sets off must not cost the frames after it
        if type(error) not in _reported:
            _reported.add(type(error))
            logging.exception("this is a fault in edge-digits; please report it")
        return Failed(" ".join(f"{type(error).__name__}: {error}".split()))


def _jpeg(picture: np.ndarray) -> bytes:
    return cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, PREVIEW_QUALITY])[1].tobytes()
