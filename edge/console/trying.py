"""The page on which the methods are tried side by side."""

from pathlib import Path
from tempfile import NamedTemporaryFile

from aiohttp import web

from edge.errors import InputError
from edge.service.console_client import Channel

MAX_UPLOAD_BYTES = 25_000_000  # a photo from a phone is a fifth of this
TURNS = {"0": 0, "90": 90, "180": 180, "270": 270}
JOBS = "edge.console.judging"


class Trying:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel

    async def judge(self, request: web.Request) -> web.Response:
        """Read an upload. It goes through a file, so that only the worker, which ends, ever holds it."""
        _check_size(request.content_length or 0)
        try:
            with NamedTemporaryFile(prefix="edge-digits-") as upload:
                async for chunk in request.content.iter_any():
                    upload.write(chunk)
                    _check_size(upload.tell())
                upload.flush()
                turn = TURNS.get(request.query.get("turn", ""))
                return web.json_response(await self._channel.run(f"{JOBS}:judge", Path(upload.name), turn))
        except OSError as error:
            raise InputError(f"cannot take the upload: {error.strerror}") from None

    async def sample(self, request: web.Request) -> web.Response:
        folder = self._channel.config.console.mnist
        if folder is None:
            raise InputError("no folder of samples is named; start the service with --mnist FOLDER")
        return web.json_response(await self._channel.run(f"{JOBS}:sample", folder))


def _check_size(size: int) -> None:
    if size > MAX_UPLOAD_BYTES:
        reason = f"the upload is past the limit of {MAX_UPLOAD_BYTES // 10**6} MB; scale it down"
        raise web.HTTPRequestEntityTooLarge(MAX_UPLOAD_BYTES, size, text=reason)
