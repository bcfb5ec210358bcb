"""`watch`: subscribes, and prints or logs what comes."""

import argparse
import logging
import signal
import sys
import time
from collections.abc import Iterator
from datetime import datetime
from itertools import chain, islice
from pathlib import Path

from edge.cli.options import period_option, positive_int
from edge.errors import InputError
from edge.settings import DEFAULT_ENDPOINT
from edge.stream.lines import Changes, json_line, name_of, text_line
from edge.stream.messages import REPEAT_SECONDS, Message, key_of
from edge.stream.subscriber import SILENCE_SECONDS, Subscription, advice, subscribe
from edge.stream.timing import Batch, Timed, TimedSubscription, at_a_pace
from edge.tables.csv_writer import CsvWriter, value_cell, value_column
from edge.tables.text_files import TextFiles
from edge.tables.whole_lines import append_whole, print_whole

ROLL_CALL_SECONDS = 1.2 * REPEAT_SECONDS  # by then every field has been heard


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


def open_subscription(args: argparse.Namespace, topics: list[str], newest: bool = False) -> Subscription:
    return subscribe(
        args.endpoints, topics, newest=newest, server_key=args.server_key, secret_key=args.secret_key
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_subscription_arguments(parser)
    parser.add_argument("--topic", action="append", metavar="PREFIX", help="such as result/ or value/cam0/")
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--json", action="store_true", help="print every message as a line of JSON")
    form.add_argument("--csv", action="store_true", help="write timestamped rows, a column a field")
    form.add_argument("--text-files", type=Path, metavar="DIR", help="keep each field's text in a file")
    parser.add_argument(
        "--every", type=period_option, metavar="SECONDS", help="write the latest at this pace"
    )
    parser.add_argument("--output", type=Path, metavar="FILE", help="append to this file")
    parser.add_argument("--count", type=positive_int, metavar="N", help="stop after this many lines")


def run(args: argparse.Namespace) -> int:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # unwinding blanks the files, and saves late rows
    (_write_table if args.csv else _keep_text_files if args.text_files else _write_lines)(args)
    return 0


def _write_lines(args: argparse.Namespace) -> None:
    topics = args.topic or ["value/", "event/", "status/", *(["result/"] if args.json else [])]
    if args.output:
        append_whole(args.output, b"")
    with open_subscription(args, topics) as subscription:
        heard: Iterator[Timed]
        if args.every:
            heard = ((moment, one) for moment, batch in _paced(subscription, args) for one in batch)
        else:
            timed, changes = TimedSubscription(subscription), Changes()
            heard = (
                one for one in chain([_first(timed, args)], timed) if args.json or changes.is_new(one[1])
            )
        for moment, message in islice(heard, args.count):
            line = json_line(message) if args.json else text_line(message, len(args.endpoints) > 1, moment)
            if args.output:
                append_whole(args.output, f"{line}\n".encode())
            else:
                print_whole(f"{line}\n")


def _write_table(args: argparse.Namespace) -> None:
    topics = _topics(args, "--csv", ("value/", "event/"))
    writer, latest = CsvWriter("time", args.output), dict[str, tuple[str, str]]()
    with open_subscription(args, topics) as subscription:
        batches = (_paced if args.every else _changes)(subscription, args)
        try:
            for moment, batch in islice((one for one in batches if one[1]), args.count):
                of_events = {}
                for message in batch:
                    name = name_of(message, len(args.endpoints) > 1)
                    if message["topic"].startswith("event/"):
                        of_events[name] = str(message["number"])
                        of_events |= {f"{name}/{key}": text or "" for key, text in message["values"].items()}
                    else:
                        latest[name] = value_column(name, message["unit"]), value_cell(message)
                when = datetime.fromtimestamp(moment).astimezone().isoformat(timespec="milliseconds")
                writer.write_row(when, dict(sorted(latest.values())) | of_events)
        finally:
            writer.flush()


def _keep_text_files(args: argparse.Namespace) -> None:
    if args.every or args.output:
        raise InputError("--text-files keeps the current values; leave out --every and --output")
    topics = _topics(args, "--text-files", ("value/",))
    with TextFiles(args.text_files) as files, open_subscription(args, topics, newest=True) as subscription:
        first = _first(TimedSubscription(subscription), args)[1]
        for value in islice(chain([first], subscription), args.count):
            files.show(name_of(value, len(args.endpoints) > 1), value["text"] or "")


def _topics(args: argparse.Namespace, option: str, kinds: tuple[str, ...]) -> list[str]:
    if not all(f"{topic}/".startswith(kinds) for topic in args.topic or ()):
        raise InputError(f"with {option}, give a --topic that starts with {' or '.join(kinds)}, or none")
    return args.topic or list(kinds)


def _first(timed: TimedSubscription, args: argparse.Namespace) -> Timed:
    # Parts may be rare, but all else is sent each second.
    awaits_parts = args.topic and all(topic.startswith("event") for topic in args.topic)
    if first := timed.receive(None if awaits_parts else SILENCE_SECONDS):
        return first
    logging.warning(
        "nothing heard yet; %s%s", advice(args.endpoints), "; check --topic too" * bool(args.topic)
    )
    return next(iter(timed))


def _paced(subscription: Subscription, args: argparse.Namespace) -> Iterator[Batch]:
    first = _first(timed := TimedSubscription(subscription), args)
    return at_a_pace(timed, first, first[0] + ROLL_CALL_SECONDS, args.every)


def _changes(subscription: Subscription, args: argparse.Namespace) -> Iterator[Batch]:
    """Yield each change by itself, after a first batch with every field, which settles the columns."""
    changes, timed = Changes(), TimedSubscription(subscription)
    heard: Timed | None = (first := _first(timed, args))
    due = time.monotonic() + ROLL_CALL_SECONDS
    firsts: dict[tuple[str, str], Message] = {}
    held: list[Timed] = []
    while heard:
        message = heard[1]
        is_event = message["topic"].startswith("event/")
        if changes.is_new(message) and (
            is_event or firsts.setdefault(key_of(message), message) is not message
        ):
            held.append(heard)
        heard = timed.receive(wait) if (wait := due - time.monotonic()) > 0 else None
    yield first[0], list(firsts.values())
    for moment, message in chain(held, (one for one in timed if changes.is_new(one[1]))):
        yield moment, [message]
