"""Finds the JPEGs in a stream by their own markers. Cameras get boundaries and lengths wrong in many ways."""

import re

START = b"\xff\xd8\xff"
START_OF_SCAN = 0xDA
END_OR_START = re.compile(rb"\xff[\xd8\xd9]")  # neither can occur in a scan's data


class JpegSplitter:
    def __init__(self) -> None:
        self._bytes = bytearray()
        self._searched = 0

    @property
    def pending(self) -> int:
        return len(self._bytes)

    def feed(self, chunk: bytes) -> list[bytes]:
        """Return the pictures that this chunk completes. One that is cut off by the next is left out."""
        self._bytes += chunk
        jpegs = []
        while (start := self._bytes.find(START)) >= 0:
            del self._bytes[:start]
            if (scan := self._past_the_headers()) is None:
                break
            if not (marker := END_OR_START.search(self._bytes, max(scan, self._searched))):
                self._searched = len(self._bytes) - 1
                break
            if is_whole := marker[0] == b"\xff\xd9":
                jpegs.append(bytes(self._bytes[: marker.end()]))
            del self._bytes[: marker.end() if is_whole else marker.start()]
            self._searched = 0
        else:
            del self._bytes[: 1 - len(START)]
        return jpegs

    def _past_the_headers(self) -> int | None:
        """Step over the segments, since one may hold a thumbnail, which is a whole JPEG itself."""
        data, place = self._bytes, 2
        while place + 4 <= len(data):
            if data[place] != 0xFF or data[place + 1] in (START_OF_SCAN, 0xD8, 0xFF):
                return place
            place += 2 + int.from_bytes(data[place + 2 : place + 4])
        return None
