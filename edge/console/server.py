"""The console's web server, which runs in a process of its own."""

from importlib.resources import files
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler

from edge.console.board import Board
from edge.console.document import Document
from edge.console.frames import Frames
from edge.console.guard import guard, refusals
from edge.console.setup import Setup
from edge.console.teaching import Teaching
from edge.console.trying import Trying
from edge.service.console_client import Channel

STATIC = Path(str(files("edge.console") / "static"))


async def main(channel: Channel) -> None:
    app = web.Application(middlewares=[guard(channel.token), refusals])
    board, frames, document, trying = Board(channel), Frames(channel), Document(channel), Trying(channel)
    setup = Setup(channel, frames, document)
    teaching = Teaching(channel, frames, document, setup)
    app.add_routes(
        [
            web.get("/", _page("index.html")),
            web.get("/overlay", _page("overlay.html")),
            web.static("/static", STATIC),
            web.get("/api/values", board.values),
            web.get("/api/board", board.push),
            web.get("/api/past", board.past),
            web.get("/api/frame", frames.look),
            web.post("/api/hold", frames.hold),
            web.post("/api/release", frames.release),
            web.get("/api/setup", setup.describe),
            web.get("/api/anchors", setup.anchors),
            web.post("/api/camera", setup.adjust_camera),
            web.post("/api/field", setup.save_field),
            web.post("/api/remove", setup.remove),
            web.post("/api/anchor", setup.teach_anchor),
            web.post("/api/propose", setup.propose),
            web.post("/api/meter", teaching.set_up_meter),
            web.post("/api/lessons", teaching.lessons),
            web.post("/api/lesson", teaching.add_lesson),
            web.post("/api/forget", teaching.forget_lesson),
            web.post("/api/reset", teaching.reset),
            web.post("/api/try", trying.judge),
            web.get("/api/sample", trying.sample),
        ]
    )
    runner = web.AppRunner(app, access_log=None)  # a log would show the token
    await runner.setup()
    await web.SockSite(runner, channel.listener).start()
    channel.ready()
    await channel.ending.wait()
    await board.send_last_word()


def _page(name: str) -> Handler:
    async def page(request: web.Request) -> web.FileResponse:
        return web.FileResponse(STATIC / name)

    return page
