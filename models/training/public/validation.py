"""Build the validation set, by which checkpoints are chosen and confidence is calibrated.

    python -m models.training.public.validation CLONES OUT

The clone of `owner/name` is the folder `CLONES/owner+name`. Nothing is downloaded. Each kind of picture
becomes a folder with a `labels.jsonl`. These pictures are only measured on: many have no open licence.
"""

import argparse
import json
from pathlib import Path

import cv2

from models.training.public.line_sets import JPEG, replacing
from models.training.public.origins import LABELS, read_labels, read_picture

LONGEST_SIDE = 960  # px; a label's `crop` is in the shrunk picture, and its `regions` are in the crop


def write_kind(labels: Path, clones: Path, folder: Path) -> int:
    rows = read_labels(labels)
    with replacing(folder) as draft:
        for row in rows:
            pixels = read_picture(clones, row["origin"])
            scale = min(1, LONGEST_SIDE / max(pixels.shape))
            pixels = cv2.resize(pixels, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
            x, y, width, height = row.get("crop", (0, 0, LONGEST_SIDE, LONGEST_SIDE))
            cv2.imwrite(draft / row["image"], pixels[y : y + height, x : x + width], JPEG)
        (draft / "labels.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return len(rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clones", type=Path)
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    for labels in sorted(LABELS.glob("validation/*.jsonl")):
        print(labels.stem, write_kind(labels, arguments.clones, arguments.out / labels.stem))


if __name__ == "__main__":
    main()
