import stat
import time
from itertools import islice

import msgpack
import pytest
import zmq

from edge import subscribe
from edge.errors import InputError
from edge.stream import subscriber
from edge.stream.keys import make_keys
from edge.stream.messages import full_endpoint
from tests.stream.publishing import await_subscriber, publishing, value


@pytest.fixture
def publisher():
    with publishing() as publisher:
        yield publisher


def test_a_topic_does_not_match_a_longer_name(publisher):
    with subscribe(publisher.endpoint, "value/cam1/", timeout=30) as messages:
        await_subscriber(publisher)
        for camera in ("cam10", "cam1"):
            publisher.publish("value", camera, value("1"))
        assert next(messages)["topic"] == "value/cam1/main/"


def test_a_timeout_says_what_to_check(publisher):
    with subscribe(publisher.endpoint, timeout=0.05) as messages, pytest.raises(TimeoutError, match="--bind"):
        next(messages)


def test_silence_is_lost_and_a_restart_is_survived(monkeypatch):
    monkeypatch.setattr(subscriber, "SILENCE_SECONDS", 0.2)
    with publishing() as first:
        messages = subscribe(first.endpoint, timeout=30)
        await_subscriber(first)
        first.publish("value", "cam0", value("12.5"))
        before = next(messages)
    lost = next(messages)
    assert (lost["state"], lost["value"], lost["text"]) == ("lost", None, None)
    assert messages.receive(0.3) is None
    with messages, publishing(first.endpoint) as second:
        await_subscriber(second)
        second.publish("value", "cam0", value("13"))
        after = next(messages)
    assert (after["value"], after["seq"], after["run"] != before["run"]) == (13, 0, True)


def test_a_slow_reader_is_not_told_that_the_service_is_lost(publisher, monkeypatch):
    monkeypatch.setattr(subscriber, "SILENCE_SECONDS", 0.3)
    with subscribe(publisher.endpoint, timeout=30) as messages:
        await_subscriber(publisher)
        for field in "abab":
            publisher.publish("value", "cam0", value("1", field))
        next(messages)
        time.sleep(0.4)
        assert [message["state"] for message in islice(messages, 3)] == ["ok"] * 3


def test_a_busy_service_does_not_hide_that_another_is_gone(publisher, monkeypatch):
    monkeypatch.setattr(subscriber, "SILENCE_SECONDS", 0.2)
    with publishing() as quiet, subscribe([publisher.endpoint, quiet.endpoint], timeout=30) as messages:
        await_subscriber(publisher)
        await_subscriber(quiet)
        quiet.publish("value", "cam0", value("1"))
        for _ in range(900):
            publisher.publish("result", "cam0", {})
        for message in islice(messages, 900):
            if message.get("state") == "lost":
                break
            time.sleep(0.002)
        assert (message["endpoint"], message["state"]) == (quiet.endpoint, "lost")


def test_newest_skips_the_backlog_of_each_topic(publisher):
    with subscribe(publisher.endpoint, newest=True, timeout=30) as messages:
        await_subscriber(publisher)
        for frame in range(500):
            publisher.publish("result", "ab"[frame % 2], {"frame": frame})
        time.sleep(1)
        assert [message["frame"] for message in islice(messages, 2)] == [498, 499]


def test_what_another_program_publishes_is_passed_over(publisher):
    with subscribe(publisher.endpoint, timeout=30) as messages:
        await_subscriber(publisher)
        for parts in (
            [b"one"],
            [b"a/", b"\xc1"],
            [b"a/", msgpack.packb([1])],
            [b"a/", msgpack.packb({"v": 2})],
        ):
            publisher.socket.send_multipart(parts)
        publisher.publish("result", "cam0", {})
        assert next(messages)["topic"] == "result/cam0/"


@pytest.mark.parametrize("typed", ["pi.local", "pi.local:5555", "tcp://pi.local", "tcp://pi.local:5555"])
def test_an_endpoint_may_be_a_bare_host(typed):
    assert full_endpoint(typed) == "tcp://pi.local:5555"


@pytest.mark.parametrize("endpoint", ["http://127.0.0.1:1", "tcp://127.0.0.1:99999"])
def test_a_bad_endpoint_is_refused_at_both_ends(endpoint):
    with pytest.raises(InputError, match="not an endpoint"):
        subscribe(endpoint)
    with pytest.raises(InputError, match="cannot bind"), publishing(endpoint):
        pass


def test_only_listed_clients_hear_an_encrypted_stream(tmp_path):
    (tmp_path / "clients").mkdir()
    server, listed, other = (make_keys(tmp_path / name) for name in ("server", "clients/listed", "other"))
    assert stat.S_IMODE(server[1].stat().st_mode) == 0o600
    with (
        publishing(secret_key=server[1], client_keys=(tmp_path / "clients",)) as publisher,
        subscribe(publisher.endpoint) as plain,
        subscribe(publisher.endpoint, server_key=server[0], secret_key=other[1]) as unlisted,
        subscribe(publisher.endpoint, "value/", server_key=server[0], secret_key=listed[1]) as allowed,
    ):
        await_subscriber(publisher, "value/")
        assert not publisher.socket.poll(500, zmq.POLLIN)
        publisher.publish("value", "cam0", value("7"))
        assert allowed.receive(30)["value"] == 7
        assert (plain.receive(0.2), unlisted.receive(0.2)) == (None, None)


def test_wrong_key_files_are_explained_and_none_is_overwritten(tmp_path):
    public, secret = make_keys(tmp_path / "a")
    (tmp_path / "junk").write_text('curve\n public-key = "short"')
    for server_key, secret_key, cause in [
        (public, public, "no secret key"),
        (tmp_path / "junk", secret, "not a key"),
        (tmp_path / "none", secret, "cannot open"),
        (public, None, "give both"),
    ]:
        with pytest.raises(InputError, match=cause):
            subscribe("ipc://unused", server_key=server_key, secret_key=secret_key)
    with pytest.raises(InputError, match="exists"):
        make_keys(tmp_path / "a")
