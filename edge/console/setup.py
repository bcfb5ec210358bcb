"""What the console may change. A command, a source or a path is in none of these requests."""

from typing import Any, Literal

import msgspec
from aiohttp import web
from msgspec import Struct

from edge.console.document import Document, Table, add_table, place_of, update
from edge.console.guard import body_of
from edge.console.live import Live
from edge.errors import InputError
from edge.results import Region
from edge.service.console_client import Channel
from edge.settings import CameraSettings, FieldSettings

JOBS = "edge.console.jobs"


class Strict(Struct, forbid_unknown_fields=True):
    pass


class Controls(Strict):
    exposure: float | None = None
    gain: float | None = None
    focus: float | None = None


class Field(Strict):
    name: str
    region: Region | None = None
    anchor: str | None = None
    digits: int | None = None
    decimals: int | None = None
    unit: str | None = None
    min: int | float | None = None
    max: int | float | None = None
    max_rate: int | float | None = None
    tolerance: int | float | None = None
    only_increases: bool | None = None


class CameraChange(Strict):
    camera: str
    controls: Controls


class FieldChange(Strict):
    camera: str
    field: Field
    replaces: str | None = None


class Removal(Strict):
    camera: str
    kind: Literal["field", "target"]
    name: str


class AnchorLesson(Strict):
    camera: str
    held: str
    region: Region
    name: str


class DigitsLesson(Strict):
    camera: str
    held: str
    region: Region
    text: str
    field: str | None = None  # None: for the whole camera


class Setup:
    def __init__(self, channel: Channel, live: Live) -> None:
        self._channel, self._live, self._document = channel, live, Document(channel)
        self._outlines: dict[str, Any] = {}  # by model file

    async def describe(self, request: web.Request) -> web.Response:
        config, path = self._channel.config, self._document.path
        for target in (target for camera in config.camera for target in camera.target):
            if str(target.model) not in self._outlines:
                self._outlines[str(target.model)] = await self._channel.run(
                    f"{JOBS}:outline_of", target.model
                )
        return web.json_response(
            {
                "cameras": [self._described(camera) for camera in config.camera],
                "file": path.name,
                "is_new_file": self._channel.config_path is None,
                "has_samples": config.console.mnist is not None,
            }
        )

    async def adjust_camera(self, request: web.Request) -> web.Response:
        change = await body_of(request, CameraChange)
        controls = msgspec.structs.asdict(change.controls)
        await self._document.edit(change.camera, lambda camera: update(camera, controls))
        return await self.describe(request)

    async def save_field(self, request: web.Request) -> web.Response:
        change = await body_of(request, FieldChange)
        items = msgspec.structs.asdict(change.field) | {"only_increases": change.field.only_increases or None}

        def apply(camera: Table) -> None:
            if change.replaces is not None and camera.get("field"):  # else it is the automatic `main`
                update(camera["field"][place_of(camera, "field", change.replaces)], items)
            else:
                add_table(camera, "field", items)

        await self._document.edit(change.camera, apply)
        return await self.describe(request)

    async def remove(self, request: web.Request) -> web.Response:
        removal = await body_of(request, Removal)

        def apply(camera: Table) -> None:
            place = place_of(camera, removal.kind, removal.name)
            del camera[removal.kind][place]

        await self._document.edit(removal.camera, apply)
        return await self.describe(request)

    async def teach_anchor(self, request: web.Request) -> web.Response:
        lesson = await body_of(request, AnchorLesson)
        picture = self._live.held(lesson.held)
        with self._document.new_model("anchor") as (path, name):
            await self._channel.run(f"{JOBS}:teach_anchor", picture, lesson.region, path)
            target = {"name": lesson.name or " ", "model": name}  # an empty name would be the file's
            await self._document.edit(lesson.camera, lambda camera: add_table(camera, "target", target))
        return await self.describe(request)

    async def teach_digits(self, request: web.Request) -> web.Response:
        lesson = await body_of(request, DigitsLesson)
        picture, settings = self._live.held(lesson.held), self._channel.config.camera_named(lesson.camera)
        field = next((field for field in settings.field if field.name == lesson.field and field.region), None)
        if lesson.field is not None and field is None:
            raise InputError(f"there is no field {lesson.field!r} with a region; load the page again")
        earlier = (field and field.digits_model) or settings.digits_model
        with self._document.new_model("digits") as (path, name):

            def apply(camera: Table) -> None:
                table = camera["field"][place_of(camera, "field", field.name)] if field else camera
                update(table, {"digits_model": name})

            await self._channel.run(
                f"{JOBS}:teach_digits", picture, lesson.text, lesson.region, path, earlier
            )
            await self._document.edit(lesson.camera, apply)
        return await self.describe(request)

    def _described(self, camera: CameraSettings) -> dict[str, Any]:
        return {
            "name": camera.name,
            "controls": {key: getattr(camera, key) for key in Controls.__struct_fields__},
            "fields": [_described_field(field) for field in camera.fields],
            "anchors": [{"name": one.name} | self._outlines[str(one.model)] for one in camera.target],
        }


def _described_field(field: FieldSettings) -> dict[str, Any]:
    return {key: getattr(field, key) for key in Field.__struct_fields__} | {
        "tolerance": field.tolerance or None
    }
