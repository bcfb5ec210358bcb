"""Keypoint targets: time beside mahotas's SURF, and with FOLDER, accuracy on the Oxford sequences in it."""

import argparse
import sys
from collections.abc import Sequence
from itertools import permutations, product
from pathlib import Path

import cv2
import numpy as np

from benchmarks.scenes import texture
from benchmarks.timing import cpu_ms, print_table
from edge import KeypointModel
from edge.matching.keypoints.detectors import LENGTHS, detect
from edge.matching.keypoints.pairs import consistent, paired, without_noise
from edge.matching.keypoints.surf import surf
from edge.matching.pyramid import Pyramid
from edge.matching.taught import template_corners

LOOSE = ("graf", 3)  # its reference homography is itself some pixels off
FILTERS = {
    "neither": (False, False),
    "k-means": (True, False),
    "Mahalanobis": (False, True),
    "both": (True, True),
}


def speed(pictures: dict[str, np.ndarray]) -> None:
    from mahotas.features import surf as peer

    rows = []
    for name, picture in pictures.items():
        count = len(surf(picture, 1024)[0])
        ours = cpu_ms(lambda picture=picture: surf(picture, 1024), 3)
        theirs = cpu_ms(lambda picture=picture: peer.surf(picture, max_points=1024), 1)
        rows.append((name, count, ours, len(peer.surf(picture, max_points=1024)), theirs, theirs / ours))
    print_table("SURF", ("picture", "points", "ms", "mahotas's points", "mahotas's ms", "ratio"), rows)
    rows = []
    for (name, picture), detector in product(list(pictures.items())[:2], LENGTHS):
        model = KeypointModel.from_picture(picture, (100, 100, 320, 240), detector=detector)
        rows.append((name, detector, cpu_ms(lambda model=model, picture=picture: model.find(picture), 3)))
    print_table("KeypointModel.find", ("picture", "detector", "ms"), rows)


def accuracy(folder: Path) -> None:
    sequences = {
        path.name: [cv2.imread(str(path / f"img{n}.jpg"), cv2.IMREAD_GRAYSCALE) for n in (1, 2, 3)]
        for path in sorted(folder.iterdir())
        if path.is_dir()
    }
    rows, summary = [], []
    for detector in LENGTHS:
        models = {
            name: KeypointModel.from_picture(views[0], detector=detector) for name, views in sequences.items()
        }
        counts: dict[str, list[tuple[int, float]]] = {name: [] for name in FILTERS}
        for name, views in sequences.items():
            taught = detect(Pyramid(views[0]), detector)
            for number in (number for number in (2, 3) if (name, number) != LOOSE):
                truth, seen = (
                    np.loadtxt(folder / name / f"H1to{number}p"),
                    detect(Pyramid(views[number - 1]), detector),
                )
                for filters, (k_means, mahalanobis) in FILTERS.items():
                    pairs = paired(*(without_noise(one) if k_means else one for one in (taught, seen)))
                    pairs = consistent(pairs) if mahalanobis else pairs
                    errors = np.linalg.norm(
                        cv2.perspectiveTransform(pairs[None, :, 0], truth)[0] - pairs[:, 1], axis=1
                    )
                    counts[filters].append((len(pairs), float((errors < 3).mean())))
                corners = cv2.perspectiveTransform(template_corners(*views[0].shape[::-1])[None], truth)[0]
                found = models[name].find(views[number - 1])
                error = float(np.linalg.norm(found[0].quad - corners, axis=1).mean()) if found else "none"
                rows.append((detector, f"{name} 1 to {number}", *counts["both"][-1], len(found), error))
        false = sum(len(models[one].find(sequences[other][1])) for one, other in permutations(sequences, 2))
        for filters, results in counts.items():
            kept, right = np.array(results).T
            summary.append(
                (detector, filters, round(kept.mean()), f"{right.mean():.1%}", f"{right.min():.1%}", false)
            )
    print_table("Each pair", ("detector", "pictures", "pairs", "right", "matches", "corner error, px"), rows)
    print_table(
        "Filters",
        ("detector", "filters", "mean pairs", "mean right", "least right", "false matches"),
        summary,
    )


def main(words: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--no-speed", action="store_true")
    args = parser.parse_args(words)
    cv2.setNumThreads(1)
    if args.folder:
        accuracy(args.folder)
        paths = sorted(args.folder.glob("*/img1.jpg"))
        pictures = {path.parent.name: cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in paths}
    else:
        pictures = {
            f"{width}x{height}": texture(width, height) for width, height in ((640, 480), (1920, 1080))
        }
    if not args.no_speed:
        speed(pictures)


if __name__ == "__main__":
    main(sys.argv[1:])
