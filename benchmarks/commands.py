"""Every command as a user runs it, start-up included, once the kernels are compiled."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2

from benchmarks.running import ROOT, Service
from benchmarks.scenes import Part, Pose, digit_picture, texture
from benchmarks.timing import print_table
from camera.demo import DemoScene

COMMANDS = (
    "--help",
    "watch --help",
    "keys {run}",
    "reset --config empty.toml",
    "read demo.jpg",
    "read demo.jpg --method edge",
    "read 4096x3072.jpg",
    "read 300-pictures --threads 1",
    "read 300-pictures",
    "teach shape part.png -o part.npz",
    "find part.npz scene.png",
    "find part.npz 300-pictures",
    "teach keypoints texture.png -o texture.npz",
    "find texture.npz texture.png",
    "teach digits demo.jpg --text {text} -o digits.npz",
    "teach glyphs 1000-digits -o glyphs.npz",
    "evaluate 1000-digits",
    "doctor",
)


def write_inputs(folder: Path) -> None:
    scene, part = DemoScene(), Part()
    pictures = {
        "demo.jpg": scene.picture(0),
        "4096x3072.jpg": cv2.resize(scene.picture(0), (4096, 3072)),
        "part.png": part.template(),
        "scene.png": part.scene([Pose(300, 200, 40)], clutter=30),
        "texture.png": texture(640, 480),
    }
    pictures |= {f"300-pictures/{number}.jpg": scene.picture(number / 3) for number in range(300)}
    pictures |= {f"1000-digits/{number % 10}/{number}.png": digit_picture(number) for number in range(1000)}
    for name, picture in pictures.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        cv2.imwrite(str(folder / name), picture)
    (folder / "empty.toml").touch()


def seconds_of(folder: Path, *words: object) -> float:
    start = time.perf_counter()
    subprocess.run([sys.executable, *words], cwd=folder, capture_output=True, check=True)
    return time.perf_counter() - start


def first_result_seconds() -> float:
    start = time.perf_counter()
    with Service("demo", "--wait-for-subscriber") as service:
        next(service.messages("result/"))
        return time.perf_counter() - start


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        write_inputs(folder := Path(name))
        rows = [
            (
                "`python -c 'import cv2, numba, zmq'`",
                min(seconds_of(folder, "-c", "import cv2, numba, zmq") for _ in range(3)),
            )
        ]
        rows.append(("`serve demo`, to the first result", min(first_result_seconds() for _ in range(3))))
        for command in COMMANDS:
            lines = [command.format(run=f"pair{run}", text=DemoScene().truth(0)[0].text) for run in range(2)]
            rows.append(
                (f"`{lines[0]}`", min(seconds_of(folder, ROOT / "run.py", *line.split()) for line in lines))
            )
    print_table("Commands", ("command", "wall time, s"), rows)


if __name__ == "__main__":
    main()
