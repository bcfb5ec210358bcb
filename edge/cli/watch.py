"""`watch`: subscribes, and prints or logs what comes."""

import argparse
import logging
import math
import sys
import time
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import islice
from pathlib import Path

from edge.cli.options import positive_float, positive_int
from edge.errors import InputError
from edge.settings import DEFAULT_ENDPOINT
from edge.stream.csv_log import CsvLog
from edge.stream.lines import Changes, json_line, text_line
from edge.stream.messages import REPEAT_SECONDS, Message, key_of
from edge.stream.subscriber import SILENCE_SECONDS, Subscription, advice, subscribe

ROLL_CALL_SECONDS = 1.2 * REPEAT_SECONDS  # by then every field has been heard

Batch = tuple[float, list[Message]]  # a Unix time, and what was so then


def add_subscription_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "endpoints",
        nargs="*",
        default=[DEFAULT_ENDPOINT],
        metavar="ENDPOINT",
        help=f"a service, such as tcp://pi.local:5555 (default: {DEFAULT_ENDPOINT})",
    )
    parser.add_argument("--server-key", type=Path, metavar="FILE", help="an encrypted service's public key")
    parser.add_argument("--secret-key", type=Path, metavar="FILE", help="this client's secret key")


def open_subscription(args: argparse.Namespace, topics: list[str]) -> Subscription:
    return subscribe(args.endpoints, topics, server_key=args.server_key, secret_key=args.secret_key)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_subscription_arguments(parser)
    parser.add_argument("--topic", action="append", metavar="PREFIX", help="such as result/ or value/cam0/")
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print every message as a line of JSON")
    form.add_argument("--csv", action="store_true", help="write timestamped rows, a column a field")
    parser.add_argument(
        "--every", type=positive_float, metavar="SECONDS", help="write the latest at this pace"
    )
    parser.add_argument("--output", type=Path, metavar="FILE", help="append to this file")
    parser.add_argument("--count", type=positive_int, metavar="N", help="stop after this many lines")


def run(args: argparse.Namespace) -> int:
    (_write_table if args.csv else _write_lines)(args)
    return 0


def _write_lines(args: argparse.Namespace) -> None:
    topics = args.topic or ["value/", "status/", *(["result/"] if args.json else [])]
    try:
        output = args.output.open("a", encoding="utf-8") if args.output else nullcontext(sys.stdout)
    except OSError as error:
        raise InputError(f"cannot write {args.output}: {error.strerror}; choose another file") from None
    with output as file, open_subscription(args, topics) as subscription:
        messages: Iterator[Message]
        if args.every:
            messages = (message for _, batch in _batches(subscription, args, args.every) for message in batch)
        else:
            messages = _heard(subscription, args)
            messages = messages if args.json else filter(Changes().is_new, messages)
        for message in islice(messages, args.count):
            line = json_line(message) if args.json else text_line(message, len(args.endpoints) > 1)
            print(line, file=file, flush=True)


def _write_table(args: argparse.Namespace) -> None:
    topics = args.topic or ["value/"]
    if not all(topic.startswith("value") for topic in topics):
        raise InputError("--csv logs values; give a --topic that starts with value/, or none")
    log = CsvLog(args.output, len(args.endpoints) > 1)
    with open_subscription(args, topics) as subscription:
        batches = _batches(subscription, args, args.every) if args.every else _changes(subscription, args)
        for moment, batch in islice(batches, args.count):
            for value in batch:
                log.note(value)
            log.write_row(moment)


def _heard(subscription: Subscription, args: argparse.Namespace) -> Iterator[Message]:
    if first := subscription.receive(SILENCE_SECONDS):
        yield first
    else:
        logging.warning(
            "nothing heard yet; %s%s", advice(args.endpoints), "; check --topic too" * bool(args.topic)
        )
    yield from subscription


def _batches(subscription: Subscription, args: argparse.Namespace, period: float) -> Iterator[Batch]:
    """Yield each topic's latest message at a steady pace, once the service has been heard."""
    first = next(_heard(subscription, args))
    latest = {key_of(first): first}
    due = time.monotonic() + ROLL_CALL_SECONDS
    while True:
        while (wait := due - time.monotonic()) > 0:
            if message := subscription.receive(wait):
                latest[key_of(message)] = message
        yield time.time(), list(latest.values())
        # Values and states are repeated, or reported lost; an old result must not be given again.
        latest = {key: message for key, message in latest.items() if "state" in message}
        due += period * max(1, math.ceil((time.monotonic() - due) / period))


def _changes(subscription: Subscription, args: argparse.Namespace) -> Iterator[Batch]:
    """Yield each change by itself, after a first batch with every field, which settles the columns."""
    changes, message = Changes(), next(_heard(subscription, args), None)
    start, due = time.time(), time.monotonic() + ROLL_CALL_SECONDS
    firsts: dict[tuple[str, str], Message] = {}
    held: list[Batch] = []
    while (wait := due - time.monotonic()) > 0 or message:
        if message and changes.is_new(message) and firsts.setdefault(key_of(message), message) is not message:
            held.append((time.time(), [message]))
        message = subscription.receive(wait) if wait > 0 else None
    yield start, list(firsts.values())
    yield from held
    for message in filter(changes.is_new, subscription):
        yield time.time(), [message]
