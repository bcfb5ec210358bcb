"""All that the service writes to disk for a camera: its last good values and its crops."""

from collections.abc import Iterable
from pathlib import Path

from edge.pipeline.camera_state import CameraState
from edge.pipeline.crops import CropFolder
from edge.pipeline.last_good import LastGoodKeeper, as_file_name
from edge.results import Value


class Keeper:
    """Make it before the first frame. A disk that fails is logged, and never stops the values."""

    def __init__(self, state: CameraState, state_folder: Path | None) -> None:
        self._state, camera = state, state.settings
        self._last_good = LastGoodKeeper(state, state_folder) if state_folder else None
        self._crops = None
        if camera.crops:
            self._crops = CropFolder(camera.crops / as_file_name(camera.name), camera.crops_megabytes)

    def note(self, changed: Iterable[Value]) -> None:
        """Take the values that a frame changed, once they are published."""
        for value in changed:
            shown = self._state.fields[value.field].shown
            if self._crops and shown and shown.crop and shown.reading:
                self._crops.add(value, shown.reading.text, shown.crop)

    def tick(self) -> None:
        """Call this about once a second."""
        if self._last_good:
            self._last_good.tick()

    def close(self) -> None:
        if self._last_good:
            self._last_good.tick()
            self._last_good.save()
