"""The current values and their recent past. No value outlives the service's word for it."""

import asyncio
import math
import time
from collections import defaultdict, deque
from contextlib import suppress
from typing import Any, NamedTuple

from aiohttp import web

from edge.service.console_client import Channel
from edge.stream.messages import REPEAT_SECONDS, Message

# One repeat may go missing. With a beat's delay, a page knows of a silence within three seconds.
SILENT_SECONDS, BEAT_SECONDS = 2.2 * REPEAT_SECONDS, 0.5
LEAST_GAP_SECONDS = 0.03  # between two pushes to a page; a clock in tenths misses none
PING_SECONDS = 30.0
PAST_CHANGES = 300
VALUE_KEYS = ("state", "text", "value", "unit", "confidence", "reason", "shown", "change", "captured_ns")
COUNTER_KEYS = ("total", "rate", "rate_unit")
STATUS_KEYS = ("state", "fps", "latency_ms", "error")
NO_VALUES = {  # the camera's states in which every field is lost
    "silent": "the service does not answer",
    "stopped": "the service has stopped",
    "ended": "the video has ended",
}


class Change(NamedTuple):
    at: float
    value: float | None
    text: str | None


def age_of(message: Message) -> float | None:
    """Return the seconds since a message's frame. A phone's clock may differ from the service's."""
    captured = message["captured_ns"]
    return round(max(time.time_ns() - captured, 0) / 1e9, 2) if captured else None


class Board:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._status: dict[str, Message] = {}
        self._values: dict[tuple[str, str], Message] = {}
        self._pasts: dict[tuple[str, str], deque[Change]] = defaultdict(lambda: deque(maxlen=PAST_CHANGES))
        self._heard_at = time.monotonic()
        self._pages: dict[web.WebSocketResponse, asyncio.Event] = {}  # set when there is news for it
        channel.on_message = self._note

    async def values(self, request: web.Request) -> web.Response:
        return web.json_response({camera: self._values_of(camera) for camera in self._cameras()})

    async def past(self, request: web.Request) -> web.Response:
        """Answer with each field's changes, as [seconds ago, value, text]."""
        now, camera = time.monotonic(), request.query.get("camera")
        return web.json_response(
            {
                field: [(round(now - at, 2), value, text) for at, value, text in changes]
                for (owner, field), changes in self._pasts.items()
                if owner == camera
            }
        )

    async def push(self, request: web.Request) -> web.WebSocketResponse:
        """Send a page the whole board at each change, and as a heartbeat."""
        page = web.WebSocketResponse(heartbeat=PING_SECONDS, compress=False, max_msg_size=1024)
        await page.prepare(request)
        self._pages[page] = asyncio.Event()
        sending = asyncio.create_task(self._keep_sending(page))
        try:
            async for _ in page:
                pass
        finally:
            sending.cancel()
            del self._pages[page]
        return page

    async def send_last_word(self) -> None:
        await asyncio.gather(*(page.send_json(self._whole()) for page in self._pages), return_exceptions=True)

    async def _keep_sending(self, page: web.WebSocketResponse) -> None:
        news = self._pages[page]
        with suppress(ConnectionError):
            while True:
                news.clear()
                await page.send_json(self._whole())
                await asyncio.sleep(LEAST_GAP_SECONDS)
                with suppress(TimeoutError):
                    await asyncio.wait_for(news.wait(), BEAT_SECONDS - LEAST_GAP_SECONDS)

    def _cameras(self) -> list[str]:
        return [camera.name for camera in self._channel.config.camera]

    def _whole(self) -> dict[str, Any]:
        cameras = [
            {"name": name, "status": self._status_of(name), "values": list(self._values_of(name).items())}
            for name in self._cameras()
        ]
        return {"revision": self._channel.revision, "cameras": cameras}

    def _status_of(self, camera: str) -> Message:
        status = self._status.get(camera, {"state": "starting"})
        if status.get("has_ended"):
            return {"state": "ended"}
        if time.monotonic() - self._heard_at > SILENT_SECONDS:
            return {"state": "silent"}
        return {key: status.get(key) for key in STATUS_KEYS}

    def _values_of(self, camera: str) -> dict[str, Message]:
        values, trouble = {}, NO_VALUES.get(self._status_of(camera)["state"])
        for field in self._channel.config.camera_named(camera).fields:
            message = self._values.get((camera, field.name), {})
            value = {key: message.get(key) for key in VALUE_KEYS + COUNTER_KEYS * ("total" in message)}
            if trouble or not message:
                value |= dict.fromkeys(value.keys() & {"text", "value", "shown", "total", "rate"})
                value |= {"state": "lost", "confidence": 0.0, "reason": trouble or "nothing is read yet"}
            values[field.name] = value | {"age": age_of(value)}
        return values

    def _note(self, message: Message) -> None:
        self._heard_at, camera = time.monotonic(), message["camera"]
        if "field" not in message:
            self._status[camera] = message
            return self._forget_removed(camera)
        key = camera, message["field"]
        before, self._values[key] = self._values.get(key, {}), message
        if message["change"] != before.get("change", math.nan):
            if message["unit"] and before.get("unit") not in (None, message["unit"]):
                self._pasts[key].clear()  # one axis cannot show two units
            self._pasts[key].append(Change(self._heard_at, message["value"], message["text"]))
            for news in self._pages.values():
                news.set()

    def _forget_removed(self, camera: str) -> None:
        names = {field.name for field in self._channel.config.camera_named(camera).fields}
        for key in [key for key in self._values if key[0] == camera and key[1] not in names]:
            del self._values[key]
            self._pasts.pop(key, None)
