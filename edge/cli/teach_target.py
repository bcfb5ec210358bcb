"""What `teach shape` and `teach keypoints` share."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from edge.atomic import write_atomically
from edge.cli.options import add_region
from edge.errors import InputError

if TYPE_CHECKING:
    from edge.matching.taught import Target

PREVIEW_SIDE = 640  # a smaller template is enlarged to about this, so that single points show
KEPT_COLOUR, MARK_COLOUR = (60, 255, 60), (60, 60, 255)


def add_target_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("picture", type=Path, metavar="PICTURE", help="a picture that shows the target")
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="MODEL", help="such as logo.npz")
    add_region(parser, "the part of the picture that is the target (default: all of it)")
    parser.add_argument("--mask", type=Path, metavar="PICTURE", help="black where the picture is left out")


def teach_target(args: argparse.Namespace, teach: Callable[..., Target], kept: str) -> int:
    """Write the model that `teach(picture, region, mask)` gives, and a picture of the `kept` points."""
    import cv2
    import numpy as np

    from camera.pictures import is_picture, load_cutout, load_picture
    from edge import pixels

    if is_picture(args.output):
        raise InputError(f"{args.output} is a picture's name; call the model something like logo.npz")
    target = teach(load_cutout(args.picture), args.region, load_picture(args.mask) if args.mask else None)
    target.save(args.output)

    grey = pixels.as_grey(pixels.crop(load_picture(args.picture), target.taught_region)[0])
    zoom = max(PREVIEW_SIDE // max(grey.shape), 1)
    preview = cv2.cvtColor(cv2.resize(grey // 2 + 48, None, fx=zoom, fy=zoom), cv2.COLOR_GRAY2BGR)
    radius = max(preview.shape) // 1200 + (1 if kept == "edges" else 2)
    for points, colour in ((target.points, KEPT_COLOUR), (target.marks, MARK_COLOUR)):
        for x, y in np.rint((points + 0.5) * zoom - 0.5).astype(int).tolist():
            cv2.circle(preview, (x, y), radius + (colour == MARK_COLOUR), colour, cv2.FILLED)
    preview_path = args.output.with_suffix(f".{kept}.png")
    write_atomically(preview_path, cv2.imencode(".png", preview)[1].tobytes())
    print(f"Wrote {args.output}. {preview_path} shows the {kept} that it kept.")
    if advice := target.advice():
        print(advice + " The picture has the marks in red." * bool(len(target.marks)))
    return 0
