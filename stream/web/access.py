"""Who may use the console: loopback visitors, or those with the token. No other site may write to it."""

import hmac
import ipaddress
from base64 import b64decode
from contextlib import suppress
from hashlib import sha256
from typing import NamedTuple

from aiohttp import web
from aiohttp.http import HttpProcessingError
from aiohttp.typedefs import Handler, Middleware
from multidict import MultiDict

from classifier.errors import InputError
from stream.settings import Settings
from stream.web.rendering import redirect, render

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "private, no-cache",
}
_COOKIE = "sectorwire"
#: Strangers get none of the room that an upload has.
_SIGN_IN_BYTES = 2**16
_COOKIE_SECONDS = 30 * 86_400


class Upload(NamedTuple):
    name: str
    content: bytes


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host.lower().rstrip(".") == "localhost"


def token_of(settings: Settings) -> str:
    """The token, or nothing where that is safe."""
    token = settings.console_token.get_secret_value().strip() if settings.console_token else ""
    if not token and not _is_loopback(settings.console_host):
        raise InputError(
            f"the console will not listen on {settings.console_host or 'every address'} without an access "
            "token: set SECTORWIRE_CONSOLE_TOKEN, or keep it on 127.0.0.1"
        )
    return token


def access_check(token: str) -> Middleware:
    # The cookie does not give the token away, and stops working when the token changes.
    cookie = hmac.new(token.encode(), b"console cookie", sha256).hexdigest()

    @web.middleware
    async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            host = request.url.origin().host or ""
        except ValueError:
            raise web.HTTPBadRequest(text="The Host header is not a host.") from None
        # Another site's name that resolves to this machine has no cookie, so a token is defence enough.
        if not token and not _is_loopback(host):
            raise web.HTTPForbidden(text="Without console_token, the console answers only as localhost.")
        if request.method not in ("GET", "HEAD") and _is_cross_site(request):
            raise web.HTTPForbidden(text="Changes are accepted only from the console's own pages.")
        if token and (request.method, request.path) == ("POST", "/sign-in"):
            return await sign_in(request)
        if (request.method, request.path) == ("POST", "/sign-out"):
            (response := redirect("/")).del_cookie(_COOKIE)
            return response
        if request.path in ("/sign-in", "/sign-out"):
            return redirect("/")
        if not token or request.path.startswith("/static/"):
            return await handler(request)
        if _same(request.cookies.get(_COOKIE, ""), cookie) or _same(_offered_token(request), token):
            return await handler(request)
        if "text/html" in request.headers.get("Accept", "") and not request.path.endswith(".atom"):
            # A form cannot be sent again after signing in, so the way back is to the page that holds it.
            lost = request.method == "POST"
            next = _referring_page(request) if lost else request.path_qs
            return render("sign_in.html", 401, next=next, lost=lost)
        # Feed readers know only the Basic scheme.
        scheme = "Basic" if request.path.endswith(".atom") else "Bearer"
        challenge = {"WWW-Authenticate": f'{scheme} realm="Sectorwire"'}
        raise web.HTTPUnauthorized(text="Send the access token as a bearer token.", headers=challenge)

    async def sign_in(request: web.Request) -> web.Response:
        form, _ = await read_form(request.clone(client_max_size=_SIGN_IN_BYTES))
        next = form.get("next", "")
        if not _same(form.get("token", "").strip(), token):
            return render("sign_in.html", 401, next=next, wrong=True)
        response = redirect(next)
        secure = request.headers.get("Origin", "").startswith("https:")
        response.set_cookie(
            _COOKIE, cookie, max_age=_COOKIE_SECONDS, httponly=True, samesite="Lax", secure=secure
        )
        return response

    return check


async def read_form(request: web.Request) -> tuple[MultiDict[str], dict[str, Upload]]:
    """Its fields, and its files."""
    try:
        fields = await request.post()
    except (ValueError, LookupError, HttpProcessingError, web.RequestPayloadError) as error:
        raise InputError(f"the form cannot be read: {error}") from None
    texts = MultiDict((name, value) for name, value in fields.items() if isinstance(value, str))
    uploads = {name: value for name, value in fields.items() if isinstance(value, web.FileField)}
    return texts, {name: Upload(upload.filename, upload.file.read()) for name, upload in uploads.items()}


def _referring_page(request: web.Request) -> str:
    return "/" + "".join(request.headers.get("Referer", "").split("/", 3)[3:])


def _is_cross_site(request: web.Request) -> bool:
    """A browser sends one of these headers with every write. Other clients carry no one's cookies."""
    if site := request.headers.get("Sec-Fetch-Site"):
        return site not in ("same-origin", "none")
    origin = request.headers.get("Origin")
    return origin is not None and origin.partition("://")[2].lower() != request.host.lower()


def _offered_token(request: web.Request) -> str:
    scheme, _, credentials = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return b64decode(credentials).decode().partition(":")[2]
    return credentials.strip() if scheme.lower() == "bearer" else ""


def _same(offered: str, expected: str) -> bool:
    return hmac.compare_digest(offered.encode(errors="replace"), expected.encode(errors="replace"))
