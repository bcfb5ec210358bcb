"""The glyph classifiers: time, and with a FOLDER of MNIST files, accuracy on its test set."""

import argparse
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from benchmarks.scenes import digit_picture
from benchmarks.timing import cpu_ms, print_table
from camera.labelled import load_labelled
from edge.digits.glyphs.choice import NAMES, load_classifier
from edge.digits.glyphs.isolate import glyph_of
from edge.digits.glyphs.pixel_templates import PixelTemplates, build_pixel_model


def plain_loop(glyph: np.ndarray, templates: list[np.ndarray]) -> int:
    """The usual way: convert and subtract one template at a time."""
    differences = [
        np.abs(glyph.astype(np.float32) - template.astype(np.float32)).sum() for template in templates
    ]
    return int(np.argmin(differences))


def speed() -> None:
    glyphs = np.array([glyph_of(digit_picture(number)) for number in range(0, 1000, 9)][:100])
    classifiers = {name: load_classifier(name) for name in NAMES}
    arrays = build_pixel_model([(glyphs, np.arange(0, 900, 9) % 10, 10)])
    classifiers["pixel, 10 templates a digit"] = PixelTemplates(arrays)

    def one_a_call(call: object) -> float:
        return cpu_ms(lambda: [call(glyph[None]) for glyph in glyphs]) * 10

    loop = one_a_call(partial(plain_loop, templates=list(arrays["pixel_templates"])))
    rows = []
    for name, classifier in classifiers.items():
        alone = one_a_call(classifier.classify)
        rows.append((name, alone, cpu_ms(partial(classifier.classify, glyphs)) * 10, loop / alone))
    rows.append(("NumPy loop over 10 templates a digit", loop, "-", 1.0))
    print_table(
        "A normalised glyph, microseconds", ("method", "one a call", "100 a call", "loop / this"), rows
    )


def accuracy(folder: Path, others: Path | None) -> None:
    def glyphs_of(pictures: Sequence[np.ndarray]) -> np.ndarray:
        return np.array([glyph_of(picture) for picture in pictures])

    def share(classifier: object, glyphs: np.ndarray, labels: np.ndarray, angle: float = 0) -> str:
        answers = np.array([verdict.digit for verdict in classifier.classify(glyphs, (-angle, angle))])
        return f"{((answers == labels) | ((angle == 180) & (answers * labels == 54))).mean():.2%}"

    (pictures, labels, _), (taught, taught_labels, _) = (
        load_labelled(folder, part) for part in ("t10k", "train")
    )
    sets = [(glyphs_of(pictures), labels)]
    if others:
        with np.load(others) as arrays:
            sets.append((glyphs_of(arrays["images"]), arrays["labels"]))
    classifiers, lesson = {name: load_classifier(name) for name in NAMES}, glyphs_of(taught)
    for count in (1, 5, 10):
        classifiers[f"pixel, {count} a digit"] = PixelTemplates(
            build_pixel_model([(lesson, taught_labels, count)])
        )
    rows = [(name, *(share(classifier, *one) for one in sets)) for name, classifier in classifiers.items()]
    for angle in (45, 180):
        turns = np.random.default_rng(0).uniform(-angle, angle, len(labels))
        motions = (cv2.getRotationMatrix2D((19.5, 19.5), turn, 1) for turn in turns)
        turned = [
            cv2.warpAffine(np.pad(one, 6), motion, (40, 40))
            for one, motion in zip(pictures, motions, strict=True)
        ]
        rows.append(
            (f"edge, turned within {angle}", share(classifiers["edge"], glyphs_of(turned), labels, angle))
        )
    print_table("Accuracy, none refused", ("method", "MNIST", *([others.stem] if others else [])), rows)


def main(words: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("others", type=Path, nargs="?", help="an .npz of further `images` and `labels`")
    args = parser.parse_args(words)
    cv2.setNumThreads(1)
    accuracy(args.folder, args.others) if args.folder else speed()


if __name__ == "__main__":
    main(sys.argv[1:])
