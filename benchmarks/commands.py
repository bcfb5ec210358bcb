"""Every command as a user runs it, start-up included, once the kernels are compiled."""

import resource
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
from tests.camera.recordings import write_video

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
    "read 300-frames.mp4",
    "read 300-frames.mp4 --csv",
    "read 300-frames.mp4 --csv --every 1 --plot plot.png",
    "read 300-pictures --csv",
    "teach shape part.png -o part.npz",
    "find part.npz scene.png",
    "find part.npz 300-pictures",
    "find part.npz 300-frames.mp4",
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
    write_video(folder / "300-frames.mp4", [scene.picture(number / 30) for number in range(300)], 30)
    (folder / "empty.toml").touch()


def seconds_of(folder: Path, *words: object) -> tuple[float, float]:
    """Return a command's wall time and CPU time."""
    start, used = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([sys.executable, *words], cwd=folder, capture_output=True, check=True)
    return time.perf_counter() - start, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - used


def first_result_seconds() -> float:
    start = time.perf_counter()
    with Service("demo", "--wait-for-subscriber") as service:
        next(service.messages("result/"))
        return time.perf_counter() - start


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        write_inputs(folder := Path(name))
        imports = min(seconds_of(folder, "-c", "import cv2, numba, zmq") for _ in range(3))
        rows: list[tuple[object, ...]] = [("`python -c 'import cv2, numba, zmq'`", *imports)]
        rows.append(("`serve demo`, to the first result", min(first_result_seconds() for _ in range(3)), ""))
        for command in COMMANDS:
            lines = [command.format(run=f"pair{run}", text=DemoScene().truth(0)[0].text) for run in range(2)]
            best = min(seconds_of(folder, ROOT / "run.py", *line.split()) for line in lines)
            rows.append((f"`{lines[0]}`", *best))
    print_table("Commands", ("command", "wall time, s", "CPU time, s"), rows)


if __name__ == "__main__":
    main()
