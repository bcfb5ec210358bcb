"""What the user teaches by typing what a display shows."""

import asyncio

from aiohttp import web

from edge.console.document import Document, Draft
from edge.console.forms import Strict
from edge.console.frames import Frames
from edge.console.guard import body_of
from edge.console.setup import JOBS
from edge.errors import InputError
from edge.results import Quad
from edge.service.console_client import Channel
from edge.settings import CameraSettings, FieldSettings
from edge.storage.resets import request_reset


class Lesson(Strict):
    camera: str
    held: str
    quad: Quad
    text: str
    field: str | None = None  # None: for the whole camera


class Reset(Strict):
    camera: str
    field: str
    value: str | None


class Teaching:
    def __init__(self, channel: Channel, frames: Frames, document: Document) -> None:
        self._channel, self._frames, self._document = channel, frames, document

    async def add_lesson(self, request: web.Request) -> web.Response:
        lesson = await body_of(request, Lesson)
        picture, settings = self._frames.held(lesson.held), self._channel.config.camera_named(lesson.camera)
        field = None if lesson.field is None else _field_named(settings, lesson.field)
        earlier = (field and field.digits_model) or settings.digits_model
        with self._document.new_model("digits") as (path, name):

            def apply(draft: Draft) -> None:
                table = draft.place_of("field", field.name) if field else draft.table
                draft.text.update(table, {}, {"digits_model": name})

            await self._channel.run(f"{JOBS}:teach_digits", picture, lesson.text, lesson.quad, path, earlier)
            await self._document.edit(lesson.camera, apply)
        return web.json_response({})

    async def reset(self, request: web.Request) -> web.Response:
        reset, config = await body_of(request, Reset), self._channel.config
        field = _field_named(config.camera_named(reset.camera), reset.field)
        assert config.service.state  # a field with a history comes from a file
        await asyncio.to_thread(request_reset, config.service.state, reset.camera, field, reset.value)
        return web.json_response({})


def _field_named(camera: CameraSettings, name: str) -> FieldSettings:
    for field in camera.field:
        if field.name == name:
            return field
    raise InputError(f"the field “{name}” has been renamed or removed elsewhere")
