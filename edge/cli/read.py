"""`read`: the numbers in pictures, folders or videos, with the worker's own code."""

import argparse
import time
from pathlib import Path

from edge.cli.batch import Findings, Shot, Worker, add_batch_arguments, run_batch, use_one_thread_a_frame
from edge.cli.options import add_reading_options, add_region, positive_float, with_reading_options
from edge.config import load_config
from edge.errors import InputError
from edge.pipeline.camera_state import CameraState
from edge.settings import CameraSettings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_batch_arguments(parser)
    add_region(parser, "read only this part of each picture")
    parser.add_argument("--single", action="store_true", help="the picture or region holds one number")
    add_reading_options(parser)
    parser.add_argument("--camera", metavar="NAME", help="which camera of the configuration to read as")
    parser.add_argument(
        "--fps",
        type=positive_float,
        metavar="N",
        help="the rate at which the pictures were taken (default: 1)",
    )


def run(args: argparse.Namespace) -> int:
    camera = with_reading_options(load_config(args.config).camera_named(args.camera), args)
    if (args.region or args.single) and any(field.region for field in camera.field):
        raise InputError("the configuration's fields say where to read; leave out --region and --single")
    use_one_thread_a_frame()
    # Only values and videos need one frame to follow another.
    in_order = bool(args.config) or any(map(_is_video, args.paths))
    fps = args.fps or (1 / camera.interval if camera.interval else camera.fps)
    return run_batch(args, lambda: _worker(camera, args), in_order=in_order, fps=fps, rotate=camera.rotate)


def _is_video(path: Path) -> bool:
    from camera.pictures import is_picture

    return path.is_file() and not is_picture(path)


def _worker(camera: CameraSettings, args: argparse.Namespace) -> Worker:
    from edge.pipeline.frame import Pipeline

    pipeline = Pipeline(camera, region=args.region, single=args.single)
    pipeline.warm_up()
    state: CameraState | None = None

    def read(shot: Shot) -> Findings:
        nonlocal state
        if not args.config and not shot.in_video:
            return Findings(pipeline.read(shot.picture))
        state = state or CameraState(camera, shot.period)
        outcome = pipeline.process(shot.picture, state.carryover(shot.seconds))
        values = state.take(outcome, shot.seconds, time.time_ns()).values
        return Findings(
            outcome.readings,
            outcome.matches,
            values if args.config else None,
            outcome.regions(),
            pipeline.outline,
        )

    return read
