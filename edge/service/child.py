"""Where every child process starts: `python child.py ROLE DESCRIPTOR`.

Its work and its settings come through the link, so a process listing shows no source and no password.
"""

import json
import logging
import os
import socket
import sys
from contextlib import suppress
from pkgutil import resolve_name

PATH_VARIABLE = "EDGE_DIGITS_IMPORT_PATH"


def main() -> None:
    # The supervisor's own import path, and not the working folder, which may hold another camera.py.
    sys.path[:] = json.loads(os.environ.pop(PATH_VARIABLE))
    from camera.orphans import die_with_parent
    from edge.service.link import Link

    die_with_parent()
    logging.basicConfig(level=logging.INFO, format="edge-digits: %(message)s")
    link = Link(socket.socket(fileno=int(sys.argv[2])))
    with suppress(EOFError):
        parent, entry, arguments = link.receive()
        if os.getppid() == parent:  # else it ended before this process could tie itself to it
            resolve_name(entry)(link, *arguments)


if __name__ == "__main__":
    main()
