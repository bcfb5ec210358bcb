"""A stand-in for `rpicam-vid`: its flags, defaults, choice of mode, messages and padded rows.

It shows the brightness in the file `scene` beside it, and hangs for as long as that file says "hang".
It finds its camera in use when the file says "busy".
"""

import argparse
import json
import os
import sys
import time
from pathlib import Path

HERE = Path(sys.argv[0]).parent
MODES = [  # of a Camera Module 2: width, height, fps, and the part of the sensor that is used
    (640, 480, 206.65, "(1000, 752)/1280x960"),
    (1640, 1232, 41.85, "(0, 0)/3280x2464"),
    (1920, 1080, 47.57, "(680, 692)/1920x1080"),
    (3280, 2464, 21.19, "(0, 0)/3280x2464"),
]
LINES = f"\n{' ' * 29}".join(f"{w}x{h} [{fps} fps - {crop} crop]" for w, h, fps, crop in MODES)
LISTING = f"""Available cameras
-----------------
0 : imx219 [3280x2464 10-bit RGGB] (/base/soc/i2c0mux/i2c@1/imx219@10)
    Modes: 'SRGGB10_CSI2P' : {LINES}
           'SRGGB8' : {LINES}
"""


def install(folder, monkeypatch, scene="100"):
    """Put the stand-in on the PATH, and return its scene file."""
    program = folder / "rpicam-vid"
    program.write_text(f"#!{sys.executable}\n{Path(__file__).read_text()}")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    (folder / "scene").write_text(scene)
    return folder / "scene"


def sensor_mode(args):
    """Even with --mode, the real program takes the nearest mode, and a rate that is too low counts most."""
    width, height = map(int, args.mode.split(":")[:2]) if args.mode else (args.width, args.height)

    def distance(mode):
        return abs(mode[0] - width) + abs(mode[1] - height) + 2000 * max((args.framerate or 30) - mode[2], 0)

    return min(MODES, key=distance)


def main():
    parser = argparse.ArgumentParser(allow_abbrev=False)
    for flag in ("--nopreview", "--flush", "--list-cameras"):
        parser.add_argument(flag, action="store_true")
    for flag, default in {"camera": 0, "width": 640, "height": 480, "timeout": 5000, "verbose": 1}.items():
        parser.add_argument(f"--{flag}", type=int, default=default)
    for flag in ("--framerate", "--gain", "--shutter", "--lens-position"):
        parser.add_argument(flag, type=float)
    parser.add_argument("--autofocus-mode", choices=("default", "manual", "auto", "continuous"))
    parser.add_argument("--codec", default="h264")
    parser.add_argument("--output")
    parser.add_argument("--mode")
    args = parser.parse_args()
    if args.list_cameras:
        return print(LISTING)
    with (HERE / "starts").open("a") as starts:
        print(json.dumps(vars(args) | {"pid": os.getpid(), "crop": sensor_mode(args)[3]}), file=starts)
    if args.camera:
        sys.exit("ERROR: *** selected camera is not available ***")
    if (HERE / "scene").read_text() == "busy":
        if args.verbose:
            cause = "Camera camera.cpp:1008 Pipeline handler in use by another process"
            print("[0:01:02.3] [7]  INFO Camera camera_manager.cpp:326 libcamera v0.5.0", file=sys.stderr)
            print(f"[0:01:02.4] [7]  INFO {cause}", file=sys.stderr)
        sys.exit("ERROR: *** failed to acquire camera /base/soc/i2c0mux/i2c@1/imx219@10 ***")
    assert (args.codec, args.output, args.timeout, args.flush, args.height % 2) == ("yuv420", "-", 0, True, 0)
    stride = -(-args.width // 128) * 128

    def plane(left, right, shrink):
        half = args.width // shrink // 2
        return bytes([left] * half + [right] * half).ljust(stride // shrink, b"\0") * (args.height // shrink)

    while (scene := (HERE / "scene").read_text()) != "hang":
        # Grey on the left, pure red on the right.
        sys.stdout.buffer.write(plane(int(scene or 0), 76, 1) + plane(128, 85, 2) + plane(128, 255, 2))
        sys.stdout.buffer.flush()
        if args.verbose:
            print("#1 (30.00 fps) exp 33251.00 ag 8.00 dg 1.00", file=sys.stderr)
        time.sleep(1 / (args.framerate or 30))
    while True:
        print("ERROR: Device timeout detected, attempting a restart!!!", file=sys.stderr, flush=True)
        time.sleep(0.5)


if __name__ == "__main__":
    main()
