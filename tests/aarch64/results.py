"""What this machine reads and finds in some seeded pictures, to compare with another's."""

import json

from benchmarks.scenes import Part, Pose
from camera.demo import DemoScene
from edge import Reader, ShapeModel


def readings_by(*methods):
    pictures = [DemoScene(seed).picture(seed) for seed in range(4)]
    return [
        reading for reader in map(Reader, methods) for picture in pictures for reading in reader.read(picture)
    ]


def results():
    readings, part = readings_by("auto", "edge", "pixel", "pca", "cnn"), Part()
    matches = ShapeModel.from_picture(part.template()).find(part.scene([Pose(200.3, 150.6, 37)], clutter=60))
    return {
        "texts": [reading.text for reading in readings],
        "confidences": [reading.confidence for reading in readings],
        "poses": [number for match in matches for number in (match.x, match.y, match.angle)],
    }


if __name__ == "__main__":
    print(json.dumps(results()))
