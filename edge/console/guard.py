"""Who may use the console, and how a refusal is told."""

import re
import secrets
from importlib.resources import files

import msgspec
from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

from camera.errors import SourceError
from edge.console.forms import Conflict
from edge.errors import InputError

LOOPBACK_HOST = re.compile(r"(localhost|127(\.\d{1,3}){3}|\[::1\])(:\d+)?", re.IGNORECASE)
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data: blob:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
PAGES = ("/", "/overlay")  # they hold no data, so other sites may link to them
COOKIE_SECONDS = 365 * 24 * 3600


def guard(token: str | None) -> Middleware:
    """Let in only this page: by its token, or on loopback by the name that the browser asked for."""

    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        host = request.headers.get("Host", "")
        # Cookies do not tell ports apart, and one machine may run several consoles.
        cookie = "edge-digits-" + re.sub(r"\D", "", host.rpartition(":")[2])
        if token is None:
            if not LOOPBACK_HOST.fullmatch(host):  # another site's name, pointed at this machine
                return _refusal(403, "this console answers only to localhost")
        elif not secrets.compare_digest(
            request.query.get("token", request.cookies.get(cookie, "")).encode(errors="replace"),
            token.encode(),
        ):
            if request.path in PAGES:
                return _asking_for_token()
            return _refusal(403, "open the address with its token, as the service printed it")
        if request.path not in PAGES and _is_from_elsewhere(request, host):
            return _refusal(403, "other sites may not use this console")
        response = await handler(request)
        response.headers.update(HEADERS)
        if token and "token" in request.query:
            # Not Strict, or a link to the console from another page would lose it. Origin does that job.
            response.set_cookie(cookie, token, max_age=COOKIE_SECONDS, httponly=True, samesite="Lax")
        return response

    return check


def _asking_for_token() -> web.Response:
    policy = "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'"
    page = files("edge.console").joinpath("static/token.html").read_text("utf-8")
    headers = HEADERS | {"Content-Security-Policy": policy}
    return web.Response(status=403, text=page, content_type="text/html", headers=headers)


def _is_from_elsewhere(request: web.Request, host: str) -> bool:
    origin = request.headers.get("Origin", f"http://{host}")
    site = request.headers.get("Sec-Fetch-Site", "none")
    return origin not in (f"http://{host}", f"https://{host}") or site not in ("same-origin", "none")


@web.middleware
async def refusals(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except Conflict as conflict:
        return web.json_response({"error": str(conflict), "now": conflict.now}, status=409)
    except (InputError, SourceError, msgspec.DecodeError) as error:
        return _refusal(400, str(error))
    except web.HTTPRequestEntityTooLarge as error:
        return _refusal(413, error.text or "")


async def body_of[T](request: web.Request, kind: type[T]) -> T:
    return msgspec.json.decode(await request.read(), type=kind)


def _refusal(status: int, reason: str) -> web.Response:
    return web.json_response({"error": reason}, status=status, headers=HEADERS)
