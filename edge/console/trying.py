"""The page on which the methods are tried side by side."""

import random
from functools import cache

from aiohttp import web

from camera.labelled import load_labelled
from edge.console.encoding import as_png_url
from edge.errors import InputError
from edge.service.console_client import Channel

_test_set = cache(load_labelled)


class Trying:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel

    async def judge(self, request: web.Request) -> web.Response:
        return web.json_response(await self._channel.run("edge.console.jobs:judge", await request.read()))

    async def sample(self, request: web.Request) -> web.Response:
        folder = self._channel.config.console.mnist
        if folder is None:
            raise InputError("no folder of samples is named; start the service with --mnist FOLDER")
        pictures, labels, _ = _test_set(folder, "t10k")
        place = random.randrange(len(labels))
        return web.json_response({"picture": as_png_url(pictures[place]), "label": int(labels[place])})
