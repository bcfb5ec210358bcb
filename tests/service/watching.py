"""What the service's tests share."""

import time

import psutil

from benchmarks.running import PATIENCE_SECONDS, Service

STAND_INS = "tests.service.stand_ins"


def serve(*words, stage=None, **options):
    """Return the service with a stand-in pipeline, which reads a frame as its brightness."""
    return Service(*words, pipeline=f"{STAND_INS}:{stage or 'FixedDelay'}", **options)


def until(messages, topic, holds=lambda message: True, **expected):
    """Return the next message of a topic that has the expected items."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    for message in messages:
        if message["topic"].startswith(topic) and expected.items() <= message.items() and holds(message):
            return message
        assert time.monotonic() < deadline, f"no {topic} with {expected}; the last message was {message}"
    raise AssertionError(f"the service ended without {topic} {expected}")


def fresh_result(messages):
    now = time.time_ns()
    return until(messages, "result/", lambda result: result["captured_ns"] > now)


def level_of(result):
    return result["readings"][0]["value"]


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
