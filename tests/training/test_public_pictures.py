import json
from collections import Counter

import cv2
import numpy as np
import pytest

from models.training.lines.public_sets import inked_part, water_meters
from models.training.public.line_sets import TALLEST_TEXT, Line, Photo, upright, write_set
from models.training.public.origins import LABELS, read_labels
from models.training.public.validation import write_kind


def labels_of(part):
    return [row for path in (LABELS / part).glob("*.jsonl") for row in read_labels(path)]


def large_bar():
    pixels = np.full((600, 800), 255, np.uint8)
    pixels[200:392, 100:700] = 0
    return Photo(pixels, "bar", [Line(upright(100, 200, 700, 392), "1")])


def test_a_quad_still_fits_its_text_in_the_shrunk_picture(tmp_path):
    write_set([large_bar()], tmp_path / "bars")
    (row,) = read_labels(tmp_path / "bars/lines.jsonl")
    ink = cv2.imread(tmp_path / "bars" / row["image"], cv2.IMREAD_GRAYSCALE) < 128
    x, y, width, height = cv2.boundingRect(ink.astype(np.uint8))
    assert height == TALLEST_TEXT
    assert row["lines"][0]["quad"] == upright(x, y, x + width, y + height).tolist()


def test_a_missing_clone_leaves_the_old_set(tmp_path):
    write_set([large_bar()], tmp_path / "water")
    with pytest.raises(FileNotFoundError, match="water"):
        write_set(water_meters(tmp_path / "clones"), tmp_path / "water")
    assert [path.name for path in tmp_path.iterdir()] == ["water"]
    assert len(read_labels(tmp_path / "water/lines.jsonl")) == 1


def test_a_loose_box_shrinks_to_its_own_row():
    grey = np.full((40, 100), 255, np.uint8)
    grey[10:30, 20:80:2] = 0
    grey[30:36, 20:22] = 0  # a descender
    grey[:3, ::2] = 0  # the foot of the row above
    assert inked_part(grey, 0, 0, 100, 40).tolist() == upright(20, 10, 79, 30).tolist()


def test_a_validation_picture_is_shrunk_before_it_is_cropped(tmp_path):
    pixels = np.zeros((1000, 1920), np.uint8)
    pixels[200:400, 600:1000] = 255
    (tmp_path / "owner+name").mkdir()
    cv2.imwrite(tmp_path / "owner+name/a.png", pixels)
    row = {"image": "a.jpg", "crop": [300, 100, 200, 100], "origin": {"repo": "owner/name", "path": "a.png"}}
    (tmp_path / "lcd.jsonl").write_text(json.dumps(row))
    write_kind(tmp_path / "lcd.jsonl", tmp_path, tmp_path / "lcd")
    cut = cv2.imread(tmp_path / "lcd/a.jpg")
    assert cut.shape[:2] == (100, 200)
    assert cut.min() > 250


def test_validation_is_varied_and_apart_from_training():
    rows = labels_of("validation")
    assert max(Counter(row["device"] for row in rows).values()) <= 5
    assert all(len(row.get("regions", [])) == len(row["readings"]) for row in rows)
    trained = {row["origin"]["repo"] for row in labels_of("lines")}
    assert trained.isdisjoint(row["origin"]["repo"] for row in rows)
