"""Video files, through FFmpeg: frames with their true times, skipping ahead, and damage."""

import math
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import av

from camera.errors import SourceError
from camera.frames import INSTANT, Frame, View, check_size
from camera.video_pixels import Converter

FALLBACK_FPS = 30.0  # for raw streams, which state no rate
STATES_ITS_LENGTH = ("mov", "matroska", "avi")  # of other formats FFmpeg may only guess it
LENGTH_SLACK = 0.5  # seconds by which a whole file may fall short of the length that it states
MAX_PUT_OFF = 600  # packets; in a video with hardly any keyframes, more would fill the memory
LAST_DECODED_IN_FULL = 4  # frames before a skip's end, one of which is on show then
MOST_REORDERED = 16  # frames that may be stored after one that is shown later
MOST_FILLING = 1000  # bytes between two packets, beside a tenth of their size
REORDERED = 2  # frames that a decoder may still hold from before an error


class Decoded(NamedTuple):
    frame: av.VideoFrame
    seconds: float
    place: int


class Video:
    """An open video. Iterate over it once, for upright frames with media time, from frame `start` on.

    A damaged stretch is left out and told to `on_bad`, and the rest is still given.
    """

    def __init__(
        self, path: Path, on_bad: Callable[[SourceError], None], start: int = 0, view: View | None = None
    ) -> None:
        self._path, self._on_bad, self._converter = path, on_bad, Converter(view or View())
        self._container = _opened(path)
        try:
            self._stream = stream = self._main_stream()
            check_size(stream.cctx.width, stream.cctx.height, str(path))
        except SourceError:
            self._container.close()
            raise
        stream.cctx.thread_type = "AUTO"
        self.fps = float(stream.guessed_rate or stream.average_rate or FALLBACK_FPS)
        self.seconds = (self._container.duration or 0) / av.time_base or None  # its stated length
        self._tick, self._origin = float(stream.time_base or 1), stream.start_time or 0
        self._first_place, self._wanted = start, -math.inf
        self.end = 0.0  # of the last frame so far
        self._packets = 0
        self._stamps: deque[int] = deque(maxlen=2 * MAX_PUT_OFF)  # of the latest packets
        self._has_lost_count = False

    def skip_to(self, seconds: float) -> None:
        """Make the next frame the one that is on show then, and decode no more than that takes."""
        self._wanted = seconds

    def __iter__(self) -> Iterator[Frame]:
        """A frame is given once the next is known, since phones and screen recorders vary their rate."""
        last: Decoded | None = None
        is_damaged = False
        with self._container:
            for following in self._timed():
                if last:
                    yield from self._if_wanted(last, following.seconds if following else None)
                if following and is_damaged and following.seconds > (self.end or LENGTH_SLACK):
                    self._report(f"from {self.end:.2f} s to {following.seconds:.2f} s")
                last, is_damaged = following, following is None
            if last:
                yield from self._if_wanted(last, None)
            elif not self.end:
                raise _unreadable(self._path)
            else:
                self._report(f"or cut short from {self.end:.2f} s on")

    def _if_wanted(self, decoded: Decoded, end: float | None) -> Iterator[Frame]:
        frame, seconds, place = decoded
        self.end = end or seconds + (frame.duration * self._tick or 1 / self.fps)
        if self.end > self._wanted + INSTANT and place >= self._first_place:
            yield Frame(self._converter.picture(frame), seconds, place, self.end - seconds)

    def _timed(self) -> Iterator[Decoded | None]:
        """Yield the sound frames, and None for each that is not."""
        seconds, place = -math.inf, -1
        wait = None  # after damage: the frames that must pass before a keyframe mends it
        for frame in self._decoded():
            if frame is None or frame.is_corrupt:
                wait = REORDERED if frame is None and self._stream.cctx.has_b_frames else 0
                self._has_lost_count = True
                yield None
                continue
            if wait is not None and (wait or not frame.key_frame):
                wait = max(wait - 1, 0)  # it is built on a damaged frame, and may show an old number
                continue
            wait, place = None, place + 1
            if self._has_lost_count and frame.pts is not None:
                place = self._packets - sum(stamp >= frame.pts for stamp in self._stamps)
                self._has_lost_count = self._seconds_at(frame.pts) < self._wanted
            stamp = place / self.fps if frame.pts is None else self._seconds_at(frame.pts)
            seconds = max(stamp, 0.0) if stamp > seconds else seconds + 1 / self.fps
            yield Decoded(frame, seconds, place)

    def _decoded(self) -> Iterator[av.VideoFrame | None]:
        """Yield the frames, or None for an error. Unwanted packets wait, as a keyframe may spare them."""
        put_off: list[av.Packet] = []
        for packet in self._demuxed():
            if packet is None:
                yield from self._decode_put_off(put_off)
                yield from self._decode(None)
                self._stream.cctx.flush_buffers()
                yield None
                continue
            is_early = packet.pts is not None and (
                self._seconds_at(packet.pts) <= self._wanted
                or self._packets + MOST_REORDERED <= self._first_place
            )
            if is_early and packet.is_keyframe and put_off:
                put_off.clear()
                self._stream.cctx.flush_buffers()
                self._has_lost_count = True
            if is_early and len(put_off) < MAX_PUT_OFF:
                put_off.append(packet)
                continue
            yield from self._decode_put_off(put_off)
            yield from self._decode(packet)
        yield from self._decode_put_off(put_off)
        yield from self._decode(None)

    def _decode_put_off(self, packets: list[av.Packet]) -> Iterator[av.VideoFrame | None]:
        """Decode only those that later frames are built on, and empty the list."""
        latest = sorted(packet.pts or 0 for packet in packets)[-LAST_DECODED_IN_FULL:]
        for packet in packets:
            is_needless = (packet.pts or 0) < latest[0] and not self._first_place
            self._has_lost_count |= is_needless
            self._stream.cctx.skip_frame = "NONREF" if is_needless else "DEFAULT"
            yield from self._decode(packet)
        if packets:
            self._stream.cctx.skip_frame = "DEFAULT"
            packets.clear()

    def _decode(self, packet: av.Packet | None) -> list[av.VideoFrame] | list[None]:
        try:
            return self._stream.cctx.decode(packet)
        except av.FFmpegError:
            return [None]

    def _demuxed(self) -> Iterator[av.Packet | None]:
        """Yield the video's packets, and None where some are missing."""
        due, read_to = math.inf, 0.0  # the next packet's stamp and position
        reached = 0.0  # by any stream, as the sound may outlast the picture
        try:
            for packet in self._container.demux():
                if (stamp := packet.dts if packet.pts is None else packet.pts) is not None:
                    reached = max(reached, (stamp + (packet.duration or 0)) * float(packet.time_base))
                if packet.stream_index == self._stream.index and packet.size:
                    # A pause in time alone is a variable rate. With a hole in the bytes it is damage.
                    if packet.is_corrupt or ((packet.dts or 0) > due and (packet.pos or 0) > read_to):
                        yield None
                    due = packet.dts + 1.5 * packet.duration if packet.dts and packet.duration else math.inf
                    if not packet.is_discard:
                        self._packets += 1
                        self._stamps.append(packet.pts or 0)
                    yield packet
                read_to = max(read_to, (packet.pos or 0) + 1.1 * packet.size + MOST_FILLING)
        except av.FFmpegError:
            yield None
        is_stated = self._container.format.name.startswith(STATES_ITS_LENGTH)
        if is_stated and reached < (self.seconds or 0) - LENGTH_SLACK - 1 / self.fps:
            yield None

    def _main_stream(self) -> av.VideoStream:
        stream = self._container.streams.best("video")
        # FFmpeg would play a text file as a terminal's screen.
        if not isinstance(stream, av.VideoStream) or not stream.cctx or stream.cctx.name == "ansi":
            raise _unreadable(self._path)
        return stream

    def _seconds_at(self, stamp: int) -> float:
        return (stamp - self._origin) * self._tick

    def _report(self, stretch: str) -> None:
        self._on_bad(SourceError(f"{self._path} is damaged {stretch}, which is left out; copy it again"))


def _opened(path: Path) -> av.container.InputContainer:
    try:
        path.open("rb").close()
    except OSError as error:
        raise SourceError(f"cannot open {path}: {error.strerror}; check the path") from None
    try:
        # Without "file:", FFmpeg would take "a:b.mp4" for a protocol.
        return av.open(f"file:{path}")
    except av.FFmpegError:
        raise _unreadable(path) from None


def _unreadable(path: Path) -> SourceError:
    return SourceError(f"{path} is no picture or video that can be read; use JPEG, PNG or MP4")
