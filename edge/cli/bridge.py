"""`bridge mqtt`: forwards values and events to a broker, with Home Assistant's discovery."""

import argparse
import logging
import signal
import time
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path

from edge.cli.watch import add_subscription_arguments, open_subscription
from edge.errors import InputError
from edge.stream.messages import full_endpoint
from edge.stream.subscriber import SILENCE_SECONDS, advice

LOOK_UP_EVERY = 0.25  # seconds between looks for a signal or a refusal, while no value comes


def add_arguments(parser: argparse.ArgumentParser) -> None:
    # Not `choices`, whose error would repeat a URL given in this place, password and all.
    parser.add_argument("kind", metavar="mqtt", help="the kind of broker")
    parser.add_argument(
        "url",
        metavar="URL",
        help="mqtt://[USER@]HOST[:PORT], or mqtts:// for TLS; the password is taken from MQTT_PASSWORD",
    )
    add_subscription_arguments(parser)
    parser.add_argument("--ca-file", type=Path, metavar="FILE", help="trust this authority, not the system's")
    parser.add_argument("--prefix", default="edge-digits", help="of the topics (default: %(default)s)")
    parser.add_argument(
        "--discovery-prefix",
        default="homeassistant",
        metavar="PREFIX",
        help="Home Assistant's (default: %(default)s)",
    )
    parser.add_argument("--name", help="of this machine in topics and sensors (default: its host name)")
    parser.add_argument("--password", help=argparse.SUPPRESS)  # to refuse it without repeating it


def run(args: argparse.Namespace) -> int:
    if args.kind != "mqtt" or any(
        endpoint.startswith("mqtt") and "://" in endpoint for endpoint in args.endpoints
    ):
        raise InputError("the words are out of order; write `bridge mqtt URL [ENDPOINT]...`")
    if args.password:
        raise InputError("other users can see a command line; put the password in MQTT_PASSWORD")
    if find_spec("paho") is None:
        raise InputError('the bridge needs paho-mqtt; install the extra with pip install ".[mqtt]"')
    from edge.stream.mqtt_bridge import TOPICS, Bridge

    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, _: signals.append(number))
    unheard, patience = set(map(full_endpoint, args.endpoints)), time.monotonic() + SILENCE_SECONDS
    with (
        open_subscription(args, TOPICS) as subscription,
        closing(
            Bridge(args.url, args.endpoints, args.prefix, args.discovery_prefix, args.ca_file, args.name)
        ) as bridge,
    ):
        while not signals:
            if message := subscription.receive(LOOK_UP_EVERY):
                bridge.forward(message)
                unheard.discard(message["endpoint"])
            bridge.tick()
            if unheard and time.monotonic() > patience:
                logging.warning("nothing heard yet; %s", advice(sorted(unheard)))
                unheard.clear()
    return 0
