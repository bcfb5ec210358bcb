"""Gives each message the time at which it was sent, on this machine's clock, however late it is read."""

import logging
import math
import time
from collections import defaultdict, deque
from collections.abc import Iterator

from edge.stream.messages import Message, key_of
from edge.stream.subscriber import SILENCE_SECONDS, Subscription, as_lost

DELAYS_KEPT = 30  # seconds of listening; after as many, a clock that was set back is believed

Timed = tuple[float, Message]  # with a Unix time
Batch = tuple[float, list[Message]]  # a Unix time, and what was so then


class TimedSubscription:
    """A logger that was paused finds a backlog, perhaps with holes, in which its values are `lost`."""

    def __init__(self, subscription: Subscription) -> None:
        self._subscription = subscription
        # The least delay in each second. It holds the difference of the clocks: a Pi's may be days off.
        self._delays: defaultdict[str, deque[tuple[int, float]]] = defaultdict(
            lambda: deque(maxlen=DELAYS_KEPT)
        )
        self._standing: defaultdict[str, dict[str, Timed]] = defaultdict(dict)  # the oldest comes first
        self._waiting: deque[Timed] = deque()
        self._numbers: dict[tuple[str, ...], int] = {}  # of the last events

    def receive(self, timeout: float | None = None) -> Timed | None:
        if not self._waiting and (message := self._subscription.receive(timeout)):
            self._take(message)
        return self._waiting.popleft() if self._waiting else None

    def __iter__(self) -> Iterator[Timed]:
        return iter(self.receive, None)

    def _take(self, message: Message) -> None:
        is_made_here = message.get("seq") is None
        sent = time.time() if is_made_here else self._sent(message)
        standing = self._standing[message["endpoint"]]
        if is_made_here and (last := standing.pop(message["topic"], None)):
            sent = min(sent, last[0] + SILENCE_SECONDS)
        while not is_made_here and standing:
            heard, oldest = next(iter(standing.values()))
            if sent - heard <= SILENCE_SECONDS:
                break
            del standing[oldest["topic"]]
            self._waiting.append((heard + SILENCE_SECONDS, as_lost(oldest)))
        if "state" in message and not is_made_here:
            standing.pop(message["topic"], None)
            standing[message["topic"]] = sent, message
        if message["topic"].startswith("event/"):
            self._count(message)
        self._waiting.append((sent, message))

    def _count(self, event: Message) -> None:
        key, number = (*key_of(event), event["run"]), event["number"]
        if (missed := number - self._numbers.get(key, number) - 1) > 0:
            logging.warning("missed %d of the events on %s, before number %d", missed, event["topic"], number)
        self._numbers[key] = number

    def _sent(self, message: Message) -> float:
        published, delays = message["published_ns"] / 1e9, self._delays[message["endpoint"]]
        second, delay = int(time.monotonic()), time.time() - published
        if delays and delays[-1][0] == second:
            delay = min(delay, delays.pop()[1])
        delays.append((second, delay))
        return published + min(delay for _, delay in delays)


def at_a_pace(timed: TimedSubscription, first: Timed, start: float, period: float) -> Iterator[Batch]:
    """Yield each topic's latest message at `start` and then steadily, and each event when it comes."""
    latest: dict[tuple[str, str], Message] = {}
    due = start
    coming: Timed | None = first
    while True:
        now = coming[0] if coming else time.time()
        if due - now > max(period, SILENCE_SECONDS) + 1:  # this machine's clock was set back
            due = now
        while due <= now:
            yield due, list(latest.values())
            # Values and states are repeated, or reported lost; an old result must not be given again.
            latest = {key: message for key, message in latest.items() if "state" in message}
            # Of a long sleep, one empty row says enough.
            is_silent = all(message.get("seq") is None for message in latest.values())
            due += period * (max(1, math.ceil((now - due) / period)) if is_silent else 1)
        if coming and coming[1]["topic"].startswith("event/"):
            yield coming[0], [coming[1]]
        elif coming:
            latest[key_of(coming[1])] = coming[1]
        coming = timed.receive(max(due - time.time(), 0))
