"""A real Mosquitto on loopback, and a client that records what it is told."""

import shutil
import socket
import subprocess
import threading
import time

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

MOSQUITTO = shutil.which("mosquitto") or shutil.which("mosquitto", path="/usr/sbin")
USER, PASSWORD = "meter", "s3cr3t/@#pass"


def wait_until(condition, seconds=40):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.05)
    return result


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


class Mosquitto:
    """Asks for a password. `tls_port` has a certificate for localhost, which `certificate` vouches for."""

    def __init__(self, folder):
        self.port, self.tls_port, self.certificate = free_port(), free_port(), folder / "cert.pem"
        self._config, self._clients, self._process = folder / "mosquitto.conf", [], None
        key, passwords = folder / "key.pem", folder / "passwords"
        subprocess.run(["mosquitto_passwd", "-c", "-b", passwords, USER, PASSWORD], check=True)
        request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost"
        names = ["-addext", "subjectAltName=DNS:localhost", "-keyout", key, "-out", self.certificate]
        subprocess.run([*request.split(), *names], check=True, capture_output=True)
        # Started by root, it would otherwise become a user who cannot read these files.
        self._config.write_text(
            f"user root\npassword_file {passwords}\nlistener {self.port} 127.0.0.1\n"
            f"listener {self.tls_port} 127.0.0.1\ncertfile {self.certificate}\nkeyfile {key}\n"
        )

    def start(self):
        self._process = subprocess.Popen([MOSQUITTO, "-c", self._config], stderr=subprocess.DEVNULL)
        wait_until(self._listens)

    def stop(self):
        while self._clients:
            self._clients.pop().disconnect()
        if self._process:
            self._process.kill()
            self._process.wait()

    def listen(self):
        """Return the latest payload of each topic, kept up to date, and a list of all messages."""
        latest, heard, subscribed = {}, [], threading.Event()

        def note(_client, _data, message):
            heard.append((message.topic, message.payload.decode(), message.retain))
            latest[message.topic] = message.payload.decode()

        client = Client(CallbackAPIVersion.VERSION2)
        client.username_pw_set(USER, PASSWORD)
        client.on_message, client.on_subscribe = note, lambda *_: subscribed.set()
        client.connect("127.0.0.1", self.port)
        client.subscribe("#")
        client.loop_start()
        self._clients.append(client)
        assert subscribed.wait(40)
        return latest, heard

    def _listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.tls_port)) == 0
