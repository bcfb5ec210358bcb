"""`read VIDEO --csv` beside decoding alone, on 1080p H.264 of a display that changes every second or so."""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import av
import cv2
import numpy as np
import psutil

from benchmarks.running import ROOT
from benchmarks.scenes import texture
from benchmarks.timing import print_table
from benchmarks.troubled_display import SensorNoise
from camera.demo_props import draw_segments

FPS, SIZE, CLIP_SECONDS = 30, (1920, 1080), 10
BIT_RATE = 12_000_000  # a phone's is 10 to 17 Mbit/s
CONFIG = "[[camera]]\n[[camera.field]]\nname = 'mass'\nregion = [720, 450, 480, 170]"
DECODERS = {
    "decoding alone, to YUV (PyAV)": """
import av, sys
with av.open(sys.argv[1]) as video:
    video.streams.video[0].cctx.thread_type = "AUTO"
    for frame in video.decode(video=0): pass
""",
    "decoding alone, to BGR (OpenCV)": """
import cv2, sys
video = cv2.VideoCapture(sys.argv[1])
while video.read()[0]: pass
""",
}


def write_clip(path: Path, changes_a_second: float) -> None:
    dice, noise = random.Random(0), SensorNoise()
    desk = cv2.GaussianBlur(np.atleast_3d(texture(*SIZE)), (0, 0), 2)
    desk = cv2.cvtColor(desk, cv2.COLOR_GRAY2BGR) if desk.ndim == 2 else desk
    cv2.rectangle(desk, (690, 420, 540, 230), (58, 56, 54), cv2.FILLED)
    cv2.rectangle(desk, (710, 440, 500, 190), (160, 186, 172), cv2.FILLED)
    with av.open(str(path), "w") as clip:
        stream = clip.add_stream("libx264", FPS, {"preset": "veryfast", "g": str(2 * FPS)})
        stream.cctx.width, stream.cctx.height, stream.cctx.bit_rate = *SIZE, BIT_RATE
        for number in range(CLIP_SECONDS * FPS):
            if number % round(FPS / changes_a_second) == 0:
                picture = desk.copy()
                draw_segments(picture, f"{dice.uniform(10, 99):.2f}", (960, 535), 110, (38, 44, 40))
            clip.mux(stream.encode(av.VideoFrame.from_ndarray(noise(picture), format="bgr24")))
        clip.mux(stream.encode())


def write_repeated(path: Path, clip: Path, seconds: float) -> None:
    """Copy the clip's packets again and again, as encoding an hour would take one."""
    with av.open(str(clip)) as source, av.open(str(path), "w") as video:
        stream = video.add_stream_from_template(source.streams.video[0])
        for turn in range(round(seconds / CLIP_SECONDS)):
            with av.open(str(clip)) as again:
                for packet in (packet for packet in again.demux() if packet.size):
                    shift = round(turn * CLIP_SECONDS / float(packet.time_base))
                    packet.pts, packet.dts, packet.stream = packet.pts + shift, packet.dts + shift, stream
                    video.mux(packet)


def cost(*words: object) -> tuple[float, float, int]:
    """Return a command's CPU seconds, its peak memory in MB, and the lines that it printed."""
    command, peak = [sys.executable, *map(str, words)], 0
    with tempfile.TemporaryFile() as output:
        process = psutil.Popen(command, stdout=output, stderr=subprocess.DEVNULL)
        # The kernel's own peak would begin at this process's size.
        while process.status() != psutil.STATUS_ZOMBIE:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.05)
        seconds = sum(process.cpu_times()[:2])
        assert process.wait() == 0, command
        output.seek(0)
        return seconds, peak / 1e6, len(output.readlines())


def main(minutes: float = 2, changes_a_second: float = 1) -> None:
    with tempfile.TemporaryDirectory() as name:
        clip, video, config = (Path(name, file) for file in ("clip.mp4", "video.mp4", "mass.toml"))
        config.write_text(CONFIG)
        write_clip(clip, changes_a_second)
        write_repeated(video, clip, 60 * minutes)
        read = ROOT / "run.py", "read", "--csv"
        commands = {title: ("-c", program) for title, program in DECODERS.items()} | {
            "`--csv --config`": (*read, "--config", config),
            "`--csv --config --every 10`": (*read, "--config", config, "--every", 10),
            "`--csv`": read,
        }
        cost(*read, clip, "--end", 1)  # compiles
        rows, decoding = [], None
        for title, words in commands.items():
            (short, small, _), (long, large, lines) = cost(*words, clip), cost(*words, video)
            an_hour = short + (long - short) * (3600 - CLIP_SECONDS) / (60 * minutes - CLIP_SECONDS)
            decoding = decoding or an_hour
            rows.append((title, lines, long, an_hour, an_hour / decoding, small, large))
    header = "", "lines", "CPU s", "CPU s, scaled to an hour", "ratio", f"MB for {CLIP_SECONDS} s", "MB"
    print_table(f"{minutes:g} minutes of 1080p, with {changes_a_second:g} changes a second", header, rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=2)
    parser.add_argument("--changes-a-second", type=float, default=1)
    main(**vars(parser.parse_args()))
