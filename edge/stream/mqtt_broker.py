"""A connection to an MQTT broker that keeps a table of retained topics true across reconnections."""

import logging
import os
import secrets
import ssl
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from edge.errors import InputError
from edge.stream.mqtt_topics import OFFLINE, ONLINE

PORTS = {"mqtt": 1883, "mqtts": 8883}
KEEPALIVE = 20  # seconds; the broker gives out the will after one and a half of them
LONGEST_RETRY = 10  # seconds
ANSWER_SECONDS = 10
QUIET_SECONDS = 0.3  # MQTT does not mark the last of the retained messages
LOGIN_REFUSALS = ("Bad user name or password", "Not authorized")


@dataclass(frozen=True)
class Address:
    host: str
    port: int
    tls: bool
    username: str | None
    password: str | None = field(repr=False)

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"

    @classmethod
    def parse(cls, url: str) -> Address:
        """Take what the URL lacks from the environment. No error repeats a URL: it may hold a password."""
        try:
            parts = urlsplit(url if "://" in url else f"mqtt://{url}")
            host, port = parts.hostname, parts.port or PORTS[parts.scheme]
            if (
                not host
                or parts.scheme not in PORTS
                or parts.path.strip("/")
                or parts.query
                or parts.fragment
            ):
                raise ValueError
            host.encode("idna")
        except ValueError, KeyError:
            raise InputError(
                "the broker's URL is not valid; write mqtt://USER@HOST:PORT, or mqtts:// for TLS,"
                " and put the password in MQTT_PASSWORD"
            ) from None
        username = unquote(parts.username or "") or os.environ.get("MQTT_USERNAME") or None
        password = unquote(parts.password or "") or os.environ.get("MQTT_PASSWORD") or None
        if password and not username:
            raise InputError("there is a password but no user; write mqtt://USER@HOST, or set MQTT_USERNAME")
        return cls(host, port, parts.scheme == "mqtts", username, password)


class Broker:
    """`status_topic` is online from `serve` until the connection ends.

    `is_owed_everything` asks for that call: after each connection, and when any bridge has gone offline,
    since that may have been an earlier connection of this one, or one that shares its topics. `failure` is
    set when retrying cannot help.
    """

    def __init__(self, address: Address, status_topic: str, ca_file: Path | None) -> None:
        self.failure: InputError | None = None
        self.is_owed_everything = self.is_serving = False
        self._address, self._status_topic = address, status_topic
        self._bridges = f"{status_topic.rpartition('/')[0]}/+"
        self._table: dict[str, str] = {}
        self._retained: dict[str, str] = {}
        self._lock = threading.RLock()
        self._acknowledged = threading.Condition()
        self._last_acknowledged: int | None = None
        self._connections, self._warned, self._closing = 0, False, False
        # A broker throws a client off when another comes with its ID. All take IDs of up to 23 characters.
        self._client = client = Client(CallbackAPIVersion.VERSION2, f"edgedigits{secrets.token_hex(6)}")
        client.username_pw_set(address.username, address.password)
        if address.tls:
            client.tls_set_context(_tls_context(ca_file))
        elif ca_file:
            raise InputError("--ca-file is for TLS, which this URL does not use; start it with mqtts://")
        client.will_set(status_topic, OFFLINE, qos=1, retain=True)
        client.reconnect_delay_set(1, LONGEST_RETRY)
        client.on_connect, client.on_connect_fail = self._on_connect, self._on_connect_fail
        client.on_disconnect, client.on_message = self._on_disconnect, self._on_message
        client.on_subscribe = self._on_subscribe
        client.message_callback_add(self._bridges, self._on_bridge_status)
        client.connect_async(address.host, address.port, KEEPALIVE)
        client.loop_start()

    def set(self, topic: str, payload: str, again: bool = False) -> None:
        """Publish a retained payload, if it is new. While the broker is away only the latest is kept."""
        with self._lock:
            if again or self._table.get(topic) != payload:
                self._table[topic] = payload
                if self.is_serving:
                    # At QoS 1, paho would resend old payloads after the new ones on reconnecting.
                    self._client.publish(topic, payload, retain=True)

    def send(self, topic: str, payload: str, retain: bool = False) -> None:
        """Publish a message that must arrive, and that no later one replaces."""
        self._client.publish(topic, payload, qos=1, retain=retain)

    def retained(self, filters: list[str]) -> dict[str, str]:
        """Return what the broker keeps under these topics, or raise ConnectionError."""
        connection, self._retained = self._connections, {}
        with self._acknowledged:
            request = self._client.subscribe([(topic, 0) for topic in filters])[1]
            is_answered = request is not None and self._acknowledged.wait_for(
                lambda: self._last_acknowledged == request, ANSWER_SECONDS
            )
        count = -1
        while count < (count := len(self._retained)):
            time.sleep(QUIET_SECONDS)
        self._client.unsubscribe(filters)
        if not (is_answered and self._client.is_connected() and connection == self._connections):
            raise ConnectionError
        return dict(self._retained)

    def serve(self) -> None:
        with self._lock:
            self.is_owed_everything, self.is_serving = False, self._client.is_connected()
            for topic, payload in (*self._table.items(), (self._status_topic, ONLINE)):
                self._client.publish(topic, payload, retain=True)

    def close(self) -> None:
        self._closing = True
        if self._client.is_connected():
            with suppress(RuntimeError):  # the connection has just gone, and the will says the same
                self._client.publish(self._status_topic, OFFLINE, qos=1, retain=True).wait_for_publish(1)
        self._client.disconnect()

    def _on_connect(self, client: Client, _data: Any, _flags: Any, reason: ReasonCode, _more: Any) -> None:
        if reason.is_failure:
            refused = str(reason) in LOGIN_REFUSALS
            remedy = "check the user and MQTT_PASSWORD" if refused else "check the broker's log"
            self._trouble(f"the broker at {self._address} refused us: {reason}; {remedy}", refused)
            return
        logging.info("connected to the broker at %s", self._address)
        client.subscribe(self._bridges)
        with self._lock:
            self._connections += 1
            self.is_owed_everything, self._warned = True, False

    def _on_connect_fail(self, _client: Client, _data: Any) -> None:
        error = sys.exception()  # paho calls this while it handles the error, and does not pass it on
        if isinstance(error, ssl.SSLCertVerificationError):
            remedy = "give its authority with --ca-file, and the host name that it was made for"
            # A Pi's clock may be wrong until the network is up.
            lasting = "not yet valid" not in error.verify_message
            self._trouble(f"cannot trust {self._address}: {error.verify_message}; {remedy}", lasting)
        else:
            cause = getattr(error, "strerror", None) or error
            self._trouble(f"cannot reach the broker at {self._address}: {cause}; check the URL", False)

    def _on_disconnect(self, *_: Any) -> None:
        with self._lock:
            self.is_owed_everything = self.is_serving = False
        if not self._closing:
            remedy = "" if self._connections else "; if its port is for TLS, use mqtts://"
            self._trouble(f"the broker at {self._address} closed the connection{remedy}", False)

    def _on_subscribe(self, _client: Client, _data: Any, request: int, *_: Any) -> None:
        with self._acknowledged:
            self._last_acknowledged = request
            self._acknowledged.notify()

    def _on_message(self, _client: Client, _data: Any, message: MQTTMessage) -> None:
        if message.retain:
            self._retained[message.topic] = message.payload.decode(errors="replace")

    def _on_bridge_status(self, _client: Client, _data: Any, message: MQTTMessage) -> None:
        if not message.retain and message.payload == OFFLINE.encode():
            with self._lock:
                self.is_owed_everything = True

    def _trouble(self, message: str, lasting: bool) -> None:
        if lasting and not self._connections:
            self.failure = InputError(message)
        elif not self._warned:
            logging.warning("%s (trying again)", message)
        self._warned = True


def _tls_context(ca_file: Path | None) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=ca_file)
    except OSError as error:
        raise InputError(f"cannot load {ca_file}: {error.strerror}; give a certificate in PEM form") from None
