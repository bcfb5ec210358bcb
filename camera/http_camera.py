"""Cameras that send JPEGs over HTTP: one a request, or one after another."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http.client import HTTPException, HTTPResponse
from itertools import count
from string import punctuation
from urllib import request
from urllib.error import HTTPError, URLError
from urllib.parse import quote, unquote, urlsplit

from camera import tls
from camera.errors import SourceError
from camera.frames import Frame, Frames
from camera.mjpeg import JpegSplitter
from camera.pictures import decode_picture
from camera.settings import CaptureSettings

ANSWER_SECONDS = 10  # an ESP32 on weak Wi-Fi takes seconds over a large picture
POLL_FPS = 5.0  # enough for a value to settle within a second, and light on the camera
MAX_PICTURE_BYTES = 50_000_000
CHUNK_BYTES = 1 << 20


class HttpCamera:
    def __init__(self, url: str, settings: CaptureSettings) -> None:
        self._settings, self._label = settings, settings.label
        parts = urlsplit(url)
        host = parts.netloc.rpartition("@")[2]
        self._url = quote(parts._replace(netloc=host).geturl(), safe=punctuation)
        passwords = request.HTTPPasswordMgrWithDefaultRealm()
        if parts.username:
            site = f"{parts.scheme}://{host}/"
            passwords.add_password(None, site, unquote(parts.username), unquote(parts.password or ""))
        logins = [request.HTTPBasicAuthHandler(passwords), request.HTTPDigestAuthHandler(passwords)]
        self._opener = request.build_opener(
            *logins, request.HTTPSHandler(context=tls.context(settings.certificate))
        )

    def frames(self) -> Frames:
        """Yield pictures until the camera fails. End at once if it sends video, which is for FFmpeg."""
        for number in count():
            asked = time.monotonic()
            with self._get() as answer:
                kind = answer.headers.get_content_type()
                if kind.startswith("multipart/"):
                    yield from self._stream(answer)
                if kind == "text/html":
                    raise SourceError(
                        f"{self._label} gives a web page; give the address of the picture in it"
                    )
                if number == 0 and (kind.startswith("video/") or not _is_picture(kind, answer)):
                    return
                # An endless run of bare JPEGs is sent under this type too.
                if answer.length is None and answer.peek(2).startswith(b"\xff\xd8"):
                    yield from self._stream(answer, may_end=True)
                else:
                    yield Frame(decode_picture(answer.read(MAX_PICTURE_BYTES), self._name), time.monotonic())
            fps = self._settings.fps or POLL_FPS
            if number < self._settings.warmup_frames:
                fps = max(fps, POLL_FPS)
            time.sleep(max(asked + 1 / fps - time.monotonic(), 0))

    @property
    def _name(self) -> str:
        return f"the picture from {self._label}"

    def _stream(self, answer: HTTPResponse, may_end: bool = False) -> Frames:
        splitter, has_sent = JpegSplitter(), False
        deadline = time.monotonic() + ANSWER_SECONDS
        while chunk := answer.read1(CHUNK_BYTES):
            if jpegs := splitter.feed(chunk):
                with suppress(SourceError):  # Wi-Fi cameras garble one now and then
                    yield Frame(decode_picture(jpegs[-1]), time.monotonic())
                    deadline, has_sent = (
                        time.monotonic() + ANSWER_SECONDS + self._settings.stall_seconds,
                        True,
                    )
            if time.monotonic() > deadline or splitter.pending > MAX_PICTURE_BYTES:
                raise SourceError(f"{self._label} sends no whole JPEG; check its address and the network")
        if not (may_end and has_sent):
            raise SourceError(f"{self._label} stopped sending; check the camera and the network")

    @contextmanager
    def _get(self) -> Iterator[HTTPResponse]:
        """No message repeats an error's own words, if those may hold the address and its password."""
        try:
            fresh = request.Request(self._url, headers={"Cache-Control": "no-cache"})
            with self._opener.open(fresh, timeout=ANSWER_SECONDS) as answer:
                yield answer
        except HTTPError as error:
            remedy = "user and password" if error.code in (401, 403) else "address"
            raise SourceError(f"{self._label} answers with status {error.code}; check its {remedy}") from None
        except URLError as error:
            raise tls.explained(error.reason, self._url, self._settings) from None
        except ValueError:
            raise SourceError(f"cannot open {self._label}; check its address") from None
        except OSError, HTTPException:
            raise SourceError(f"{self._label} stopped sending; check the camera and the network") from None


def _is_picture(kind: str, answer: HTTPResponse) -> bool:
    return kind.startswith("image/") or answer.peek(2).startswith(b"\xff\xd8")
