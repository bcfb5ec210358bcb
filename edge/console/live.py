"""What the page shows of a camera. The page asks for each frame, so none is encoded while nobody looks."""

import secrets
import time
from collections import defaultdict, deque
from typing import Any

import numpy as np
from aiohttp import web
from msgspec import Struct

from edge.console.encoding import as_jpeg_url
from edge.console.guard import body_of
from edge.console.hints import hints_for
from edge.errors import InputError
from edge.service.console_client import Channel
from edge.stream.messages import Message

PAST_POINTS = 240  # of a field: four minutes of a steady value
MOST_HELD = 4


class Hold(Struct, forbid_unknown_fields=True):
    camera: str


class Live:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._status: dict[str, Message] = {}
        self._values: dict[tuple[str, str], Message] = {}
        self._pasts: dict[tuple[str, str], deque[tuple[float, float | None]]] = defaultdict(
            lambda: deque(maxlen=PAST_POINTS)
        )
        self._held: dict[str, np.ndarray] = {}
        channel.on_message = self._note

    async def look(self, request: web.Request) -> web.Response:
        """Answer with the frame after the one named, or without a frame if none comes in a second."""
        camera, after = request.query.get("camera", ""), request.query.get("after", "")
        frame = await self._channel.frame(camera, int(after) if after.isdecimal() else None)
        now, fields = time.monotonic(), []
        for field in self._channel.config.camera_named(camera).fields:
            if value := self._values.get((camera, field.name)):
                past = [(round(then - now, 2), number) for then, number in self._pasts[camera, field.name]]
                fields.append(value | {"past": past})
        return web.json_response(
            {"status": self._status.get(camera), "fields": fields, "frame": frame and _shown(*frame)}
        )

    async def hold(self, request: web.Request) -> web.Response:
        """Keep the latest frame, so that what is taught is the very picture that the user marks."""
        frame = await self._channel.frame((await body_of(request, Hold)).camera)
        if frame is None:
            raise InputError("the camera has given no picture yet; check its state")
        self._held[name := secrets.token_hex(8)] = frame[0]
        if len(self._held) > MOST_HELD:
            del self._held[next(iter(self._held))]
        return web.json_response(_shown(*frame) | {"held": name})

    def held(self, name: str) -> np.ndarray:
        if name not in self._held:
            raise InputError("that picture is no longer held; cancel, and start again")
        return self._held[name]

    def _note(self, message: Message) -> None:
        if "field" in message:
            key = message["camera"], message["field"]
            self._values[key] = message
            self._pasts[key].append((time.monotonic(), message["value"]))
        else:
            self._status[message["camera"]] = message


def _shown(picture: np.ndarray, result: Message) -> dict[str, Any]:
    hints = hints_for(picture, [reading["quad"] for reading in result["readings"]])
    return {"picture": as_jpeg_url(picture), "result": result, "hints": hints}
