"""A decoded frame as an upright BGR picture. Converting all of one costs about as much as decoding it."""

import av
import numpy as np
from av.video.reformatter import VideoReformatter

from camera.frames import View, upright

ALIGNMENT = 64  # pixels; FFmpeg's vector code wants it, and colour is shared between neighbours


class Converter:
    """Where the view has an `area`, every picture is the same array, which is black far from that."""

    def __init__(self, view: View) -> None:
        self._view, self._reformatter = view, VideoReformatter()
        self._size, self._turn = (0, 0), 0
        self._canvas = self._window = np.zeros((0, 0, 3), np.uint8)
        self._margins: tuple[int, int, int, int] | None = None

    def picture(self, frame: av.VideoFrame) -> np.ndarray:
        if (frame.width, frame.height) != self._size:
            self._lay_out(frame)
        if self._margins is None:
            return upright(np.ascontiguousarray(self._bgr(frame)), self._turn, self._view.mirror)
        frame.crop_left, frame.crop_top, frame.crop_right, frame.crop_bottom = self._margins
        frame.apply_cropping(unaligned=True)
        self._window[...] = self._bgr(frame)
        return self._canvas

    def _bgr(self, frame: av.VideoFrame) -> np.ndarray:
        return self._reformatter.reformat(frame, format="bgr24", threads=1).to_ndarray()

    def _lay_out(self, frame: av.VideoFrame) -> None:
        self._size = width, height = frame.width, frame.height
        own_turn = round(frame.rotation / 90) * 90  # it comes before the mirror, which reverses it
        self._turn = (self._view.rotate + (-own_turn if self._view.mirror else own_turn)) % 360
        self._margins = None
        if self._view.area is None:
            return
        x, y, area_width, area_height = self._view.area
        wanted = np.zeros((width, height) if self._turn % 180 else (height, width), bool)
        wanted[max(y, 0) : max(y + area_height, 0), max(x, 0) : max(x + area_width, 0)] = True
        rows, columns = (np.flatnonzero(self._as_stored(wanted).any(axis)) for axis in (1, 0))
        if rows.size:
            left, top = int(columns[0]) // ALIGNMENT * ALIGNMENT, int(rows[0]) // 4 * 4
            right = min((int(columns[-1]) // ALIGNMENT + 1) * ALIGNMENT, width)
            bottom = min((int(rows[-1]) // 4 + 1) * 4, height)
            self._margins = left, top, width - right, height - bottom
            self._canvas = np.zeros((*wanted.shape, 3), np.uint8)
            self._window = self._as_stored(self._canvas)[top:bottom, left:right]

    def _as_stored(self, picture: np.ndarray) -> np.ndarray:
        """Return a view of an upright picture that lies as the file's frames do."""
        turned = np.rot90(picture, -self._turn // 90)
        return turned[:, ::-1] if self._view.mirror else turned
