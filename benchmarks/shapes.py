"""Shape matching on generated scenes, beside corrmatch and one unrotated `cv2.matchTemplate`."""

import statistics
from functools import partial

import cv2
import numpy as np

from benchmarks.scenes import Part, Pose
from benchmarks.timing import cpu_ms, print_table
from edge import ShapeModel

# The frame, the template's side, the parts, the clutter, and the scales.
CASES = {
    "one part": ((640, 480), 120, 1, 0, None),
    "in clutter": ((640, 480), 120, 1, 120, None),
    "at any scale of 0.75:1.3": ((640, 480), 120, 1, 30, (0.75, 1.3)),
    "twelve parts": ((640, 480), 80, 12, 30, None),
    "small parts": ((640, 480), 40, 3, 30, None),
    "1920x1080": ((1920, 1080), 120, 1, 200, None),
    "4096x3072": ((4096, 3072), 120, 1, 1200, None),
    "4096x3072, a 2000 px part": ((4096, 3072), 2000, 1, 1200, None),
}
PEER_PIXELS = 1920 * 1080  # beyond this it takes minutes


def corrmatch_ms(template: np.ndarray, picture: np.ndarray, count: int) -> float:
    import corrmatch

    compiled = corrmatch.Template(template).compile(corrmatch.CompileConfig())
    matcher = compiled.matcher(corrmatch.MatchConfig(rotation="enabled", parallel=False))
    return cpu_ms(partial(matcher.match_topk, picture, count), 1)


def main() -> None:
    cv2.setNumThreads(1)
    dice, rows = np.random.default_rng(7), []
    for seed, (name, (size, side, count, clutter, scales)) in enumerate(CASES.items()):
        part, times, errors, found = Part(side, seed), [], [], 0
        template = part.template()
        model = ShapeModel.from_picture(template)
        for _ in range(5 if size[0] < 2000 else 1):
            places = [
                ((n % 4 + 0.5) / 4, (n // 4 + 0.5) / 3) if count > 1 else (0.5, 0.5) for n in range(count)
            ]
            poses = [
                Pose(
                    *(np.multiply(place, size) + dice.uniform(-25, 25, 2)),
                    dice.uniform(-180, 180),
                    dice.uniform(*scales or (1, 1)),
                )
                for place in places
            ]
            picture = part.scene(poses, size, clutter, seed=seed)
            times.append(cpu_ms(partial(model.find, picture, scales=scales)))
            matches = model.find(picture, scales=scales)
            errors += [
                min((np.hypot(one.x - pose.x, one.y - pose.y) for one in matches), default=np.inf)
                for pose in poses
            ]
            found += len(matches)
        peer = corrmatch_ms(template, picture, count) if picture.size <= PEER_PIXELS and not scales else "-"
        yardstick = cpu_ms(partial(cv2.matchTemplate, picture, template, cv2.TM_CCOEFF_NORMED), 3)
        teaching = cpu_ms(partial(ShapeModel.from_picture, template), 3)
        rows.append(
            (
                name,
                f"{found}/{len(errors)}",
                float(statistics.median(errors)),
                statistics.median(times),
                teaching,
                peer,
                yardstick,
            )
        )
    header = "scene", "matches/parts", "error, px", "find", "teach", "corrmatch", "matchTemplate"
    print_table("ShapeModel over 360 degrees, ms", header, rows)


if __name__ == "__main__":
    main()
