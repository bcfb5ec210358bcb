"""Reading numbers: time beside RapidOCR, and with FOLDERs of labelled pictures, accuracy under abuse.

A folder is a group of sets, each with a labels.jsonl. In one named `fields`, a picture holds one number.
"""

import argparse
import statistics
import sys
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path

import cv2
import numpy as np

from benchmarks.labels import labelled, score, vouched
from benchmarks.timing import cpu_ms, print_table
from camera.demo import DemoScene
from camera.pictures import load_picture
from edge import Reader


def speed() -> None:
    from rapidocr import RapidOCR

    threads = {f"EngineConfig.onnxruntime.{kind}_op_num_threads": 1 for kind in ("intra", "inter")}
    # Its default would enlarge every picture to 736 px, and turn lines over.
    peer = RapidOCR(params={"Global.log_level": "critical", "Det.limit_side_len": 320} | threads)
    calls = {method: Reader(method).read for method in ("auto", "edge", "pixel", "pca", "cnn")}
    calls["auto, any angle"] = Reader(angles=(-180, 180)).read
    frames = [DemoScene(seed).picture(seed * 1.7) for seed in range(8)]
    inputs = {
        "one display, 300x130": [DemoScene().picture(0)[85:215, 170:470].copy()],
        "demo, 640x480": frames,
        "1920x1440, 27 numbers": [np.tile(frames[0], (3, 3, 1))],
        "4096x3072, 123 numbers": [np.tile(frames[0], (7, 7, 1))[:3072, :4096].copy()],
    }
    rows = []
    for name, pictures in inputs.items():
        times = [
            statistics.fmean(cpu_ms(partial(call, one), 5) for one in pictures) for call in calls.values()
        ]
        theirs = statistics.fmean(cpu_ms(partial(peer, one, use_cls=False), 1) for one in pictures)
        rows.append((name, *times, theirs, theirs / times[0], theirs / times[1]))
    print_table("Reader.read, ms", ("picture", *calls, "RapidOCR", "/ auto", "/ edge"), rows)


def turned(picture: np.ndarray, number: int) -> np.ndarray:
    height, width = picture.shape[:2]
    motion = cv2.getRotationMatrix2D((width / 2, height / 2), 30 * (-1) ** number, 1)
    size = np.ceil(np.abs(motion[:, :2]) @ (width, height)).astype(int)
    motion[:, 2] += (size - (width, height)) / 2
    return cv2.warpAffine(picture, motion, size.tolist(), borderMode=cv2.BORDER_REPLICATE)


def compressed(picture: np.ndarray, number: int) -> np.ndarray:
    return cv2.imdecode(
        cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 40])[1], cv2.IMREAD_UNCHANGED
    )


def scored(group: Path, read: Callable, change: Callable, outcomes: list[tuple[float, bool]]) -> str:
    """Return the mean share right over a group's sets, and the wrong numbers a picture."""
    rights, extras = [], []
    for labels in sorted(group.glob("*/labels.jsonl")):
        wanted = right = 0
        for number, (path, label) in enumerate(labelled(labels.parent)):
            readings, kind = (
                read(change(load_picture(path), number), single=group.name == "fields"),
                label.get("match"),
            )
            asked, found, extra = score(label, [one.text for one in readings])
            wanted, right, truth = wanted + asked, right + found, vouched(label["readings"], kind)
            extras.append(extra)
            if label["complete"] and kind != "glyphs":
                outcomes += [(one.confidence, not vouched([one.text], kind) - truth) for one in readings]
        rights += [right / wanted] if wanted else []
    return (f"{statistics.fmean(rights):.3f} " if rights else "") + f"({statistics.fmean(extras):.3f})"


def accuracy(groups: Sequence[Path]) -> None:
    auto = Reader().read
    trials = {
        "auto": (auto, lambda picture, _: picture),
        "edge": (Reader("edge").read, lambda picture, _: picture),
        "auto, turned by 30 degrees": (auto, turned),
        "auto, half as bright": (auto, lambda picture, _: picture // 2),
        "auto, JPEG quality 40": (auto, compressed),
    }
    outcomes: dict[str, list[tuple[float, bool]]] = {name: [] for name in trials}
    rows = (
        (name, *(scored(group, *trial, outcomes[name]) for group in groups)) for name, trial in trials.items()
    )
    print_table("Right (wrong numbers a picture)", ("", *(group.name for group in groups)), rows)
    bands = {
        f"{low} to {high}": [right for sure, right in outcomes["auto"] if low < sure <= high]
        for low, high in pairwise((0.5, 0.8, 0.9, 0.97, 1))
    }
    rows = (
        (band, len(rights), f"{statistics.fmean(rights):.1%}") for band, rights in bands.items() if rights
    )
    print_table("auto's confidence", ("confidence", "readings", "right"), rows)


def main(words: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", type=Path, nargs="*", metavar="FOLDER")
    groups = parser.parse_args(words).groups
    cv2.setNumThreads(1)
    accuracy(groups) if groups else speed()


if __name__ == "__main__":
    main(sys.argv[1:])
