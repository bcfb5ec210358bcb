"""A publisher in the test's own process."""

from contextlib import contextmanager

from edge.settings import StreamSettings
from edge.stream.publisher import Publisher


@contextmanager
def publishing(bind="tcp://127.0.0.1:*", **settings):
    publisher = Publisher(StreamSettings(bind=bind, **settings))
    try:
        yield publisher
    finally:
        publisher.close(5)


def await_subscriber(publisher, topic=None):
    while not publisher.has_subscriber(topic):
        assert publisher.socket.poll(60_000), "nobody subscribed"
        publisher.take_subscription()


def value(text, field="main", unit=None):
    """Return a value message's body; without a text, the field is unreadable."""
    number = float(text) if text and ":" not in text else None
    state = {"state": "ok" if text else "unreadable", "reason": None, "change": 1}
    return state | {"field": field, "text": text, "value": number, "unit": unit, "confidence": 1.0}
