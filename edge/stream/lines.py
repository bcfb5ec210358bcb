"""Messages as lines of text, for people and for JSON tools."""

import base64
import json
import time
from datetime import datetime

from edge.stream.messages import Message, key_of


def name_of(message: Message, with_host: bool) -> str:
    """Return "cam0/weight" or "cam0", after the host and port when there are several services."""
    name = message["topic"].partition("/")[2].rstrip("/")
    return f"{message['endpoint'].removeprefix('tcp://')}/{name}" if with_host else name


def json_line(message: Message) -> str:
    return json.dumps(message, default=lambda jpeg: base64.b64encode(jpeg).decode())


def text_line(message: Message, with_host: bool = False, unix_time: float | None = None) -> str:
    when = datetime.fromtimestamp(unix_time or time.time())
    line = f"{when:%H:%M:%S}  {name_of(message, with_host)}  {_summary(message)}"
    return "".join(character if character.isprintable() else "?" for character in line)


class Changes:
    """Tells a message that says something new from a repeat."""

    def __init__(self) -> None:
        self._last: dict[tuple[str, str], object] = {}

    def is_new(self, message: Message) -> bool:
        key, gist = key_of(message), _summary(message)
        repeated = self._last.get(key) == gist
        self._last[key] = gist
        return not repeated or message["topic"].startswith("event/")


def event_summary(event: Message) -> str:
    values = (f"{field}={'?' if text is None else text}" for field, text in event["values"].items())
    return "  ".join((f"#{event['number']}", *values))


def _summary(message: Message) -> str:
    match message["topic"].partition("/")[0]:
        case "value" if message["state"] == "ok":
            return " ".join(filter(None, (message["text"], message["unit"])))
        case "value":
            return ": ".join(filter(None, (message["state"], message["reason"])))
        case "event":
            return event_summary(message)
        case "status":
            return ": ".join(filter(None, (message["state"], message["error"])))
        case "result":
            numbers = [reading["text"] for reading in message["readings"]]
            places = [f"{match['name']} at {match['x']:.0f},{match['y']:.0f}" for match in message["matches"]]
            return "  ".join(numbers + places) or "nothing"
    return f"frame {message.get('frame')}"
