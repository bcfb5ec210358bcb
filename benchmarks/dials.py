"""Pointer dials: their accuracy on labelled crops, and what four of them add to the time of a meter."""

import argparse
import json
import math
import time
from pathlib import Path

import cv2
import numpy as np
from msgspec import structs

from benchmarks.drawn_meter import DrawnMeter
from edge.geometry import Box
from edge.meters.dials import LEAST_CONFIDENCE, LEAST_PRESENCE
from edge.meters.pointers import PointerFinder
from edge.pipeline.frame import Pipeline
from edge.settings import CameraSettings


def accuracy(folder: Path) -> dict[str, float]:
    """Each picture is one upright dial, and its name begins with the position, as in 4.3_meter.jpg."""
    finder, errors, refused = PointerFinder(), [], []
    for path in sorted(folder.glob("*.jpg")):
        picture = cv2.imread(str(path))
        height, width = picture.shape[:2]
        [pointer] = finder.find(picture, [Box((width - 1) / 2, (height - 1) / 2, width, height)])
        position = pointer.position(0.0, clockwise=True)
        errors.append(abs(math.remainder(position - float(path.name[:3]), 10)))
        refused.append(pointer.presence < LEAST_PRESENCE or pointer.confidence < LEAST_CONFIDENCE)
    error, is_read = np.array(errors), ~np.array(refused)
    return {
        "dials": len(error),
        "within_0.3": round(np.mean(is_read & (error <= 0.3)), 4),
        "refused": round(np.mean(~is_read), 4),
        "off_by_over_0.5": round(np.mean(is_read & (error > 0.5)), 4),
        "median_error": round(np.median(error), 3),
    }


def cost() -> dict[str, float]:
    """Time the whole pipeline on a drawn meter, by turns with its four dials and without."""
    meter = DrawnMeter(tilt=-20)
    fields = {"wheels": structs.replace(meter.field(), dial=()), "with_dials": meter.field()}
    pipelines = {name: Pipeline(CameraSettings(field=(field,))) for name, field in fields.items()}
    times: dict[str, list[float]] = {name: [] for name in fields}
    for count in range(40):
        picture = meter.picture(530.0707 + 1.2345 * count, seed=count)
        for name, pipeline in pipelines.items():
            start = time.thread_time()
            pipeline.process(picture)
            times[name].append(1000 * (time.thread_time() - start))
    wheels, both = (float(np.median(spent)) for spent in times.values())
    return {
        "wheels_ms": round(wheels, 2),
        "with_four_dials_ms": round(both, 2),
        "ratio": round(both / wheels, 2),
    }


def main() -> None:
    cv2.setNumThreads(1)
    print(json.dumps(cost()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--crops", type=Path, help="data_raw_all of jomjol/neural-network-analog-needle-readout"
    )
    args = parser.parse_args()
    print(json.dumps(accuracy(args.crops))) if args.crops else main()
