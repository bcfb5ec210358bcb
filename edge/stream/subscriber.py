"""The subscriber's end of the stream. Imports neither OpenCV nor numba."""

import math
import time
from collections import deque
from collections.abc import Iterable
from pathlib import Path
from typing import Self

import msgpack
import zmq

from edge.errors import InputError
from edge.settings import DEFAULT_ENDPOINT
from edge.stream.messages import (
    REPEAT_SECONDS,
    VERSION,
    Message,
    full_endpoint,
    key_of,
    port_is_possible,
    tune,
)

SILENCE_SECONDS = 3 * REPEAT_SECONDS  # two repeats may go missing before a topic counts as lost
MAX_MESSAGE_BYTES = 64_000_000  # a preview of the largest frame is a third of this
CATCH_UP_SECONDS = 0.002  # how long `newest` waits for a backlog that is still in the network's buffers
MAX_CATCH_UP_SECONDS = 1.0
# When the whole process was stopped, ZeroMQ's thread needs a moment to bring in the backlog.
OVERSLEPT_SECONDS, WAKING_SECONDS = 0.5, 0.1


def subscribe(
    endpoints: str | Iterable[str] = DEFAULT_ENDPOINT,
    topic: str | Iterable[str] = "",
    *,
    timeout: float | None = None,
    newest: bool = False,
    server_key: str | Path | None = None,
    secret_key: str | Path | None = None,
) -> Subscription:
    """Connect to one or several services, and iterate over the messages whose topic starts with `topic`.

    Each message is a dict, with `topic` and `endpoint` added. The subscription outlives a restart of the
    service. A value or status that goes silent is given once more, with the state `lost`.

    `timeout` raises TimeoutError after that many seconds without a message. `newest` skips to the newest
    message of each topic, for loops that are slower than the camera. An encrypted stream needs the
    service's public key file, `server_key`, and this client's `secret_key` file.
    """
    keys = None
    if server_key or secret_key:
        from edge.stream.keys import load_key_pair, load_public_key

        if not (server_key and secret_key):
            raise InputError("an encrypted stream needs the server's key and your secret key; give both")
        keys = (load_public_key(server_key), *load_key_pair(secret_key))
    return Subscription(_listed(endpoints), _listed(topic), timeout, newest, keys)


class Subscription:
    """What `subscribe` returns. Use it from one thread, and close it, or use it in a `with`."""

    def __init__(
        self,
        endpoints: list[str],
        topics: list[str],
        timeout: float | None,
        newest: bool,
        keys: tuple[bytes, bytes, bytes] | None,
    ) -> None:
        self._timeout, self._newest = timeout, newest
        self._poller, self._awake_at = zmq.Poller(), math.inf
        self._endpoint_of: dict[zmq.Socket, str] = {}
        self._waiting: deque[Message] = deque()
        self._repeated: dict[tuple[str, str], tuple[float, Message]] = {}  # the longest silent comes first
        for endpoint in dict.fromkeys(map(full_endpoint, endpoints)):
            self._connect(endpoint, topics, keys)

    def receive(self, timeout: float | None = None) -> Message | None:
        """Return the next message, or None when none comes within `timeout` seconds."""
        deadline = math.inf if timeout is None else time.monotonic() + timeout
        while not self._waiting:
            wake = min(deadline, self._silent_since() + SILENCE_SECONDS, time.monotonic() + SILENCE_SECONDS)
            self._waiting.extend(self._take(wake - time.monotonic()))
            if time.monotonic() > max(wake, self._awake_at) + OVERSLEPT_SECONDS:
                time.sleep(WAKING_SECONDS)
                self._waiting.extend(self._take(0))
            self._awake_at = time.monotonic()
            if self._waiting:
                break
            # Only with nothing queued is a silence the service's, and not this program's slowness.
            self._report_silence()
            if not self._waiting and time.monotonic() >= deadline:
                return None
        if self._newest:
            self._catch_up()
        message = self._waiting.popleft()
        if not self._waiting and self._is_overdue():
            self._report_silence()  # a busy service must not hide that another is gone
        return message

    def close(self) -> None:
        for socket in self._endpoint_of:
            socket.close()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Message:
        if (message := self.receive(self._timeout)) is None:
            raise TimeoutError(f"no message in {self._timeout:g} s; {advice(self._endpoint_of.values())}")
        return message

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _connect(self, endpoint: str, topics: list[str], keys: tuple[bytes, bytes, bytes] | None) -> None:
        # A socket for each service, since their cameras may have the same names.
        socket: zmq.Socket = zmq.Context.instance().socket(zmq.SUB)
        self._endpoint_of[socket] = endpoint
        tune(socket, endpoint)
        socket.maxmsgsize = MAX_MESSAGE_BYTES
        if keys:
            socket.curve_serverkey, socket.curve_publickey, socket.curve_secretkey = keys
        for topic in topics:
            socket.subscribe(topic)
        try:
            if not port_is_possible(endpoint):
                raise zmq.ZMQError(zmq.EINVAL)
            socket.connect(endpoint)
        except zmq.ZMQError:
            self.close()
            raise InputError(f"{endpoint} is not an endpoint; give one such as tcp://pi.local:5555") from None
        self._poller.register(socket, zmq.POLLIN)

    def _take(self, seconds: float) -> list[Message]:
        """Wait for messages, and return one from each service that has any."""
        messages = []
        for socket, _ in self._poller.poll(math.ceil(max(seconds, 0) * 1000)):
            if (message := _decoded(socket.recv_multipart())) is None:
                continue
            message["endpoint"] = self._endpoint_of[socket]
            if message["topic"].startswith(("value/", "status/")):
                key = key_of(message)
                self._repeated.pop(key, None)
                self._repeated[key] = time.monotonic(), dict(message)
            messages.append(message)
        return messages

    def _catch_up(self) -> None:
        newest = {_subject(message): message for message in self._waiting}
        give_up, patience = time.monotonic() + MAX_CATCH_UP_SECONDS, 0.0
        while time.monotonic() < give_up and (messages := self._take(patience)):
            for message in messages:
                key = _subject(message)
                if key in newest:
                    patience = CATCH_UP_SECONDS
                newest[key] = message
        self._waiting = deque(newest.values())

    def _is_overdue(self) -> bool:
        return self._silent_since() + SILENCE_SECONDS < time.monotonic()

    def _silent_since(self) -> float:
        return next(iter(self._repeated.values()), (math.inf,))[0]

    def _report_silence(self) -> None:
        now = time.monotonic()
        backlog = {self._endpoint_of[socket] for socket, _ in self._poller.poll(0)}
        for key, (heard, last) in list(self._repeated.items()):
            if now - heard >= SILENCE_SECONDS and last["endpoint"] not in backlog:
                del self._repeated[key]
                self._waiting.append(as_lost(last))


def advice(endpoints: Iterable[str]) -> str:
    return (
        f"check that the service runs at {', '.join(endpoints)}, that its --bind is reachable from here"
        " (by default it is not, from another machine), and that the keys match if it is encrypted"
    )


def _subject(message: Message) -> object:
    """Return what a newer message would have to share to outdate this one. Nothing outdates an event."""
    return id(message) if message["topic"].startswith("event/") else key_of(message)


def _listed(items: str | Iterable[str]) -> list[str]:
    return [items] if isinstance(items, str) else list(items)


def _decoded(parts: list[bytes]) -> Message | None:
    """Return the message, or None for what some other kind of publisher sent."""
    try:
        topic, payload = parts
        message = msgpack.unpackb(payload)
        if not isinstance(message, dict) or message.get("v") != VERSION or "camera" not in message:
            return None
        message["topic"] = topic.decode()
        return message
    except ValueError, msgpack.UnpackException:
        return None


def as_lost(last: Message) -> Message:
    why = "the service is silent"
    if last["topic"].startswith("status/"):
        changes = {"fps": 0.0, "latency_ms": None, "error": why}
    else:
        changes = {"text": None, "value": None, "confidence": 0.0, "reason": why, "shown": None}
    return last | changes | {"state": "lost", "seq": None, "published_ns": time.time_ns()}
