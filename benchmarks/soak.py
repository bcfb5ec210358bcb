"""Runs the service faster than real time, with a target, fields and subscribers that come and go."""

import argparse
import tempfile
import time
from pathlib import Path

import cv2

from benchmarks.running import Service
from benchmarks.timing import print_table
from camera.demo import DemoScene
from edge import ShapeModel
from edge.stream.subscriber import subscribe

CONFIG = """
[[camera]]
source = "demo.avi"
loop = true
every_frame = true
fps = {fps}
crops = "crops"
crops_megabytes = 1
target = [{{ model = "logo.npz" }}]
field = [{{ name = "weight", region = [190, 95, 270, 110], anchor = "logo", max_rate = 10 }}]
"""
FPS, SAMPLES = 30, 10
MOST_GROWTH = 1.05  # of memory, from the second sample on


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--speed", type=float, default=20, help="the most times real time")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, scene, rows = Path(name), DemoScene(), []
        video = cv2.VideoWriter(f"{folder}/demo.avi", cv2.VideoWriter.fourcc(*"MJPG"), FPS, (640, 480))
        for frame in range(20 * FPS):
            video.write(scene.picture(frame / FPS))
        video.release()
        ShapeModel.from_picture(scene.picture(0), (105, 105, 80, 80)).save(folder / "logo.npz")
        (folder / "soak.toml").write_text(CONFIG.format(fps=FPS * args.speed))
        with Service("--config", folder / "soak.toml") as service:
            results = service.messages("result/")
            next(results)
            start = time.monotonic()
            for sample in range(1, SAMPLES + 1):
                with subscribe(service.endpoint):  # never read, so its queue fills
                    due = start + args.minutes * 60 * sample / SAMPLES
                    result = next(one for one in results if time.monotonic() >= due)
                    # Not PSS, which moves whenever another program maps the same libraries.
                    memory = (
                        sum(one.memory_info().rss for one in (service.process, *service.children())) / 1e6
                    )
                    descriptors = service.usage()[1]
                rows.append(
                    ((due - start) / 60, result["frame"], result["frame"] / FPS / 60, memory, descriptors)
                )
    print_table("Soak", ("minutes", "frames", "minutes of video", "MB RSS", "descriptors"), rows)
    is_flat = rows[-1][3] < MOST_GROWTH * rows[1][3] and rows[-1][4] <= rows[1][4] + 1
    print("\nflat" if is_flat else "\nGROWING")
    return not is_flat


if __name__ == "__main__":
    raise SystemExit(main())
