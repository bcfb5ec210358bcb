"""Fits the weights of `auto`'s confidence, on fonts, writers and photos that the networks never saw."""

import argparse
from itertools import islice, pairwise
from pathlib import Path

import cv2
import numpy as np
from sklearn.linear_model import LogisticRegression

from edge.digits.lines.alphabet import SMUDGE
from edge.digits.lines.inputs import STRIP_HEIGHT
from edge.digits.lines.method import AutoMethod
from edge.digits.lines.pyramid import Pyramid
from edge.digits.text import NumberFormat
from models.training.lines.card import numbers
from models.training.lines.dice import Dice
from models.training.lines.stock import load_stock
from models.training.lines.strips import PLAIN, strips


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder with mnist/ and glyphs-swiss.npz")
    parser.add_argument("--work", type=Path, default=Path("build/training"))
    parser.add_argument("--pictures", type=int, default=8000)
    args = parser.parse_args()
    cv2.setNumThreads(1)
    dice, method = Dice(1), AutoMethod((-45, 45), None, explain=False)
    evidence, right = [], []
    for strip in islice(strips(dice, load_stock(args.data, args.work, held_out=True), PLAIN), args.pictures):
        if strip.is_wrongly_cut:
            continue
        texts = ("".join(mark.label for mark in marks) for marks in numbers(strip.marks))
        truth = {_plain(text) for text in texts if SMUDGE not in text}
        zoom = dice.uniform(1, 2)
        pyramid = Pyramid(cv2.resize(strip.picture, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC))
        for candidate in method.candidates(pyramid, False, NumberFormat()):
            is_on_the_line = abs(candidate.best.box.y / zoom - STRIP_HEIGHT / 2) < STRIP_HEIGHT / 4
            if candidate.probability and is_on_the_line:
                evidence.append(candidate.evidence)
                right.append(_plain(candidate.best.spelling.text) in truth)
    model = LogisticRegression(fit_intercept=False).fit(evidence, right)
    print("CALIBRATION =", tuple(model.coef_[0].round(2).tolist()))
    confidence = model.predict_proba(evidence)[:, 1]
    for low, high in pairwise((0, 0.3, 0.5, 0.7, 0.8, 0.9, 0.97, 1)):
        chosen = (confidence > low) & (confidence <= high)
        print(f"{low} to {high}: {chosen.sum()} readings, {np.array(right)[chosen].mean():.1%} right")


def _plain(text: str) -> str:
    return text.replace(",", ".").rstrip(".-:")


if __name__ == "__main__":
    main()
