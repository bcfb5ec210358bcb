"""The console's web server, which runs in a process of its own."""

import asyncio
from importlib.resources import files
from pathlib import Path

from aiohttp import web

from edge.console.guard import MAX_UPLOAD_BYTES, guard, refusals
from edge.console.live import Live
from edge.console.setup import Setup
from edge.console.trying import Trying
from edge.service.console_client import Channel

STATIC = Path(str(files("edge.console") / "static"))


async def main(channel: Channel) -> None:
    app = web.Application(middlewares=[guard(channel.token), refusals], client_max_size=MAX_UPLOAD_BYTES)
    live = Live(channel)
    setup, trying = Setup(channel, live), Trying(channel)
    app.add_routes(
        [
            web.get("/", _page),
            web.static("/static", STATIC),
            web.get("/api/live", live.look),
            web.post("/api/hold", live.hold),
            web.get("/api/setup", setup.describe),
            web.post("/api/camera", setup.adjust_camera),
            web.post("/api/field", setup.save_field),
            web.post("/api/remove", setup.remove),
            web.post("/api/anchor", setup.teach_anchor),
            web.post("/api/digits", setup.teach_digits),
            web.post("/api/try", trying.judge),
            web.get("/api/sample", trying.sample),
        ]
    )
    runner = web.AppRunner(app, access_log=None)  # a log would show the token
    await runner.setup()
    await web.SockSite(runner, channel.listener).start()
    channel.ready()
    await asyncio.Event().wait()


async def _page(request: web.Request) -> web.FileResponse:
    return web.FileResponse(STATIC / "index.html")
