"""`evaluate`: accuracy, time and confusion matrix of a method on labelled digits."""

import argparse
import json
import logging
from pathlib import Path
from typing import TYPE_CHECKING, Any, get_args

from edge.atomic import write_atomically
from edge.cli.batch import use_one_thread_a_frame
from edge.cli.options import range_option
from edge.cli.shots import PROGRESS_DELAY
from edge.digits.text import MethodName

if TYPE_CHECKING:
    from edge.digits.glyphs.evaluation import Evaluation


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data", type=Path, metavar="DATA", help="a folder of MNIST files, or with one sub-folder a digit")
    add(
        "--method",
        choices=get_args(MethodName),
        default="auto",
        metavar="M",
        help="%(choices)s (default: auto)",
    )
    add("--digits", type=Path, metavar="MODEL", help="a model made by `teach glyphs` or `teach digits`")
    add("--angles", type=range_option, default=(0, 0), metavar="LOW:HIGH", help="the tilt that edge tries")
    add("--mistakes", type=Path, metavar="PNG", help="save a sheet of the mistakes")
    add("--json", action="store_true", help="print one JSON object")


def run(args: argparse.Namespace) -> int:
    use_one_thread_a_frame()
    import cv2
    from tqdm import tqdm

    from camera.labelled import load_labelled
    from edge.digits.glyphs.choice import load_classifier
    from edge.digits.glyphs.evaluation import evaluate

    # `auto` is the most accurate method, which for a lone digit is the cnn, or what the user has taught.
    method = args.method if args.method != "auto" else "edge" if args.digits else "cnn"
    classifier = load_classifier(method, args.digits)
    pictures, labels, failures = load_labelled(args.data, "t10k")
    for failure in failures:
        logging.error("%s", failure)
    with tqdm(total=len(labels), unit="digit", delay=PROGRESS_DELAY, leave=False, disable=None) as bar:
        evaluation = evaluate(classifier, pictures, labels, args.angles, bar.update)
    report = _report(method, evaluation)
    print(json.dumps(report) if args.json else _as_text(report))
    if args.mistakes:
        sheet = evaluation.sheet_of_mistakes(pictures)
        write_atomically(args.mistakes, cv2.imencode(".png", sheet)[1].tobytes())
    return 2 if failures else 0


def _report(method: str, evaluation: Evaluation) -> dict[str, Any]:
    confusion, kept = evaluation.confusion.tolist(), ~evaluation.refused
    right = evaluation.answers == evaluation.labels
    return {
        "method": method,
        "digits": len(right),
        "accuracy": evaluation.accuracy,
        "accuracy_by_digit": [
            row[digit] / sum(row) if any(row) else None for digit, row in enumerate(confusion)
        ],
        "would_refuse": float((~kept).mean()),
        "accuracy_of_the_rest": float(right[kept].mean()) if kept.any() else None,
        "ms": round(evaluation.ms, 4),
        "confusion": confusion,
    }


def _as_text(report: dict[str, Any]) -> str:
    def share(part: float | None) -> str:
        return "-" if part is None else f"{part:.2%}"

    lines = [
        f"{report['method']}: {share(report['accuracy'])} of {report['digits']} digits right,"
        f" none refused, {report['ms']:.3f} ms a digit",
        f"In use it would refuse {share(report['would_refuse'])},"
        f" and get {share(report['accuracy_of_the_rest'])} of the rest right.",
        "",
        "true \\ read" + "".join(f"{digit:>6}" for digit in range(10)) + "     right",
    ]
    for digit, (row, right) in enumerate(zip(report["confusion"], report["accuracy_by_digit"], strict=True)):
        lines.append(f"{digit:<11}" + "".join(f"{count or '.':>6}" for count in row) + f"{share(right):>10}")
    return "\n".join(lines)
