"""Trust in a camera's certificate: the system's, or by a fingerprint that the user has given."""

import hashlib
import re
import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from tempfile import NamedTemporaryFile
from typing import Any
from urllib.parse import urlsplit

from camera.errors import SourceError
from camera.settings import CaptureSettings

PORTS = {"https": 443, "rtsps": 322}
HANDSHAKE_SECONDS = 10


@cache
def context(fingerprint: str | None) -> ssl.SSLContext:
    """With a fingerprint, take that certificate alone, whatever its name and dates."""
    if fingerprint is None:
        return ssl.create_default_context()
    wanted = re.sub(r"[:\s]", "", fingerprint).lower()
    if not re.fullmatch(r"[0-9a-f]{64}", wanted):
        raise SourceError("`certificate` is no SHA-256 fingerprint; leave it out to be told the camera's")

    class Pinned(ssl.SSLSocket):
        def do_handshake(self, block: bool = False) -> None:
            super().do_handshake(block)
            if _fingerprint(self) != wanted:
                raise ssl.SSLCertVerificationError("it is not the one that `certificate` names")

    pinned = _trusting_all()
    pinned.sslsocket_class = Pinned
    return pinned


@contextmanager
def ffmpeg_options(url: str, settings: CaptureSettings) -> Iterator[dict[str, str]]:
    """Check a camera's certificate, and give the options with which FFmpeg trusts it too.

    FFmpeg knows no fingerprints, so it gets the certificate as its only authority, and a name from it.
    """
    if urlsplit(url).scheme not in PORTS:
        yield {}
        return
    try:
        with _connect(url, context(settings.certificate)) as connection:
            pem = ssl.DER_cert_to_PEM_cert(connection.getpeercert(binary_form=True) or b"")
    except (OSError, ValueError) as error:
        raise explained(error, url, settings) from None
    if settings.certificate is None:
        authorities = ssl.get_default_verify_paths().cafile  # the wheel's FFmpeg looks elsewhere
        yield {"tls_verify": "1"} | ({"ca_file": authorities} if authorities else {})
        return
    with NamedTemporaryFile("w", suffix=".pem") as file:
        print(pem, file=file, flush=True)
        yield {"tls_verify": "1", "ca_file": file.name, "verifyhost": _own_name(url, pem, settings)}


def _own_name(url: str, pem: str, settings: CaptureSettings) -> str:
    trust = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    trust.check_hostname = False
    trust.load_verify_locations(cadata=pem)
    try:
        with _connect(url, trust) as connection:
            facts: dict[str, Any] = connection.getpeercert() or {}
    except OSError as error:
        raise SourceError(
            f"video from {settings.label} needs a self-signed certificate that is in date"
            f" ({getattr(error, 'verify_message', error.strerror)}); make a new one in the camera's settings"
        ) from None
    names = [name for kind, name in facts.get("subjectAltName", ()) if kind in ("DNS", "IP Address")]
    names += [name for part in facts.get("subject", ()) for kind, name in part if kind == "commonName"]
    return names[0] if names else ""


def explained(error: object, url: str, settings: CaptureSettings) -> SourceError:
    """Return why a connection failed, in words that hold no part of the address but its host."""
    if isinstance(error, ssl.SSLCertVerificationError):
        cause = getattr(error, "verify_message", error.args[0]).rstrip(".")
        remedy = "check the camera's settings"
        with suppress(OSError, KeyError), _connect(url, _trusting_all()) as connection:
            remedy = f'if it is your camera\'s, set certificate = "{_fingerprint(connection)}"'
        return SourceError(f"cannot trust the certificate of {settings.label}: {cause}; {remedy}")
    if isinstance(error, ssl.SSLError):
        return SourceError(f"no TLS with {settings.label}: {error.reason}; check the scheme and the port")
    cause = "no answer" if isinstance(error, TimeoutError) else getattr(error, "strerror", "bad address")
    return SourceError(f"cannot reach {settings.label}: {cause}; check its address and the network")


def _connect(url: str, trust: ssl.SSLContext) -> ssl.SSLSocket:
    parts = urlsplit(url)
    address = parts.hostname, parts.port or PORTS[parts.scheme]
    with socket.create_connection(address, HANDSHAKE_SECONDS) as plain:
        return trust.wrap_socket(plain, server_hostname=parts.hostname)


def _trusting_all() -> ssl.SSLContext:
    trust = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    trust.check_hostname, trust.verify_mode = False, ssl.CERT_NONE
    return trust


def _fingerprint(connection: ssl.SSLSocket) -> str:
    return hashlib.sha256(connection.getpeercert(binary_form=True) or b"").hexdigest()
