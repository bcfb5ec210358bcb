"""Combines the frames of a multiplexed LED display, each of which shows only some of its digits.

The brightest of each pixel is the whole number once it has stopped growing. It is one number, and not
two on top of each other, once every stroke in it has been seen lit again: that is a lap.
"""

import cv2
import numpy as np

from edge.pipeline.appearance import strongest_channel
from edge.pipeline.outcome import LongExposure
from edge.pixels import crop
from edge.results import Region

MOST_ROWS = 96
MOST_GAP = 0.3  # seconds between frames, beyond which too much may have been shown in between
QUIET = 0.3  # seconds without growth
LONGEST_LAP = 1.5  # seconds, at a slow beat between the display and the camera
# In shares of the strokes' contrast.
GROWTH, RELIT, DIMMED = 0.2, 0.5, 0.2
# A number that counts too fast to read has steady digits too, and a multiplexed one has none.
FLICKERING_SHARE = 0.85
STEADY_FRAMES = 3
LEAST_CONTRAST = 30


def expose(
    picture: np.ndarray, area: Region, old: LongExposure | None, seconds: float
) -> LongExposure | None:
    """Add a frame. Return None for a display that does not glow, or that single frames show whole."""
    frame = _small(crop(picture, old.area if old else area)[0])
    if old is None or not 0 <= seconds - old.seconds <= MOST_GAP or len(old.brightest) != frame.size:
        return _begin(frame, area, seconds) if _strokes(frame).max() > np.median(frame) else None
    brightest, dimmest, lap = (
        np.frombuffer(one, np.uint8).reshape(frame.shape)
        for one in (old.brightest, old.dimmest, old.this_lap)
    )
    strokes = _strokes(brightest)
    contrast = max(int(strokes.max()), LEAST_CONTRAST)

    def outshines(one: np.ndarray, other: np.ndarray, share: float) -> bool:
        return bool(cv2.blur(cv2.subtract(one, other), (3, 3)).max() > share * contrast)

    dimmest = np.minimum(dimmest, cv2.dilate(frame, np.ones((3, 3), np.uint8)))
    new = old._replace(dimmest=dimmest.tobytes(), seconds=seconds, whole_frames=0)
    if outshines(frame, brightest, GROWTH):
        if old.is_complete:
            return _begin(frame, old.area, seconds)._replace(flickers=True, longest_lap=old.longest_lap)
        grown = cv2.max(brightest, frame).tobytes()
        return new._replace(brightest=grown, this_lap=frame.tobytes(), grown_at=seconds, lap_began=seconds)
    if not outshines(brightest, frame, DIMMED):
        new = new._replace(whole_frames=old.whole_frames + 1)
        if new.whole_frames >= STEADY_FRAMES and (not old.flickers or seconds - old.grown_at > QUIET):
            return None
    lap, took = np.maximum(lap, frame), seconds - old.lap_began
    if outshines(brightest, lap, RELIT):
        if took <= (min(2 * old.longest_lap + QUIET, LONGEST_LAP) if old.is_complete else LONGEST_LAP):
            return new._replace(this_lap=lap.tobytes())
        # A stroke has gone out for good.
        return _begin(frame, old.area, seconds)._replace(flickers=old.flickers)
    if seconds - old.grown_at < QUIET:
        return new._replace(this_lap=lap.tobytes(), lap_began=seconds)
    is_complete = old.is_complete or _flickers(strokes, cv2.subtract(brightest, dimmest), contrast)
    return new._replace(
        this_lap=frame.tobytes(),
        lap_began=seconds,
        longest_lap=max(old.longest_lap, took),
        flickers=old.flickers or is_complete,
        is_complete=is_complete,
    )


def developed(exposure: LongExposure, picture: np.ndarray) -> np.ndarray:
    """Return a copy of a frame with the combined frames in their place."""
    picture = picture.copy()
    part = crop(picture, exposure.area)[0]
    small = np.frombuffer(exposure.brightest, np.uint8).reshape(min(len(part), MOST_ROWS), -1)
    grey = cv2.resize(small, (part.shape[1], part.shape[0]))
    part[:] = grey[..., None] if part.ndim == 3 else grey
    return picture


def _begin(frame: np.ndarray, area: Region, seconds: float) -> LongExposure:
    pixels = frame.tobytes()
    return LongExposure(area, pixels, pixels, pixels, seconds, seconds, seconds)


def _small(part: np.ndarray) -> np.ndarray:
    rows = min(len(part), MOST_ROWS)
    size = max(1, part.shape[1] * rows // len(part)), rows
    return cv2.GaussianBlur(cv2.resize(strongest_channel(part), size), (3, 3), 0.7)


def _strokes(frame: np.ndarray) -> np.ndarray:
    side = len(frame) // 4 + 1
    return cv2.morphologyEx(frame, cv2.MORPH_TOPHAT, np.ones((side, side), np.uint8))


def _flickers(strokes: np.ndarray, swing: np.ndarray, contrast: int) -> bool:
    has_dimmed = swing > DIMMED * contrast
    lit = (strokes > RELIT * contrast) & has_dimmed.any(axis=1, keepdims=True)
    return bool(lit.any() and has_dimmed[lit].mean() >= FLICKERING_SHARE)
