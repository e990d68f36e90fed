"""Who may reach the server, and who they are. This covers every route, and the websocket."""

import ipaddress
import os
import secrets
from functools import partial
from pathlib import Path

import streamlit as st
from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from ncdcore import Guest, Guests

GUEST_HEADER = "x-ncd-guest"  # The gate sets it on every request: a guest's token, or nothing.
NO_ENTRY = (
    "Open the address with the token that was printed at start, or the link that you were sent. "
    "If that has been revoked, ask for a new one."
)


def guest() -> Guest | None:
    """Who is at this tab; None for whoever started the app. A guest must get no path field."""
    if not (token := st.context.headers.get(GUEST_HEADER)):
        return None
    return Guests.find(token) or st.stop()


def may_see(request: HTTPConnection, project: Path) -> bool:
    if not (token := request.headers[GUEST_HEADER]):
        return True
    visitor = Guests.find(token)
    return visitor is not None and visitor.project == project


class Gate:
    """Refuses a foreign Host; then all without a token or, if there is none, other machines."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._token = os.environ.get("NCD_TOKEN", "")
        self._hosts = {"127.0.0.1", "localhost", *os.environ.get("NCD_HOSTS", "").lower().split()}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        request = HTTPConnection(scope)
        if reply := self._intercept(request):
            refusal = reply if scope["type"] == "http" else WebSocketClose()
            return await refusal(scope, receive, send)
        token = request.cookies.get(_cookie(request), "") if self._token else ""
        token = "" if self._is_owners(token) else token
        MutableHeaders(scope=scope)[GUEST_HEADER] = token
        if token and scope["type"] == "websocket":
            receive = partial(_until_revoked, token, receive)
        await self._app(scope, receive, send)

    def _intercept(self, request: HTTPConnection) -> Response | None:
        if request.url.hostname not in self._hosts:
            return PlainTextResponse("This server does not answer to that host name.", 400)
        if not self._token:
            local = request.client and ipaddress.ip_address(request.client.host).is_loopback
            return None if local else PlainTextResponse("Start the app with --host.", 403)
        token = request.query_params.get("token") or request.cookies.get(_cookie(request), "")
        if not (self._is_owners(token) or Guests.find(token)):
            return PlainTextResponse(NO_ENTRY, 401)
        if "token" not in request.query_params:
            return None
        reply = RedirectResponse(request.url.remove_query_params("token"))
        reply.set_cookie(_cookie(request), token, httponly=True, samesite="lax")
        return reply

    def _is_owners(self, token: str) -> bool:
        return secrets.compare_digest(token.encode(), self._token.encode())


def _cookie(request: HTTPConnection) -> str:
    return f"ncd-token-{request.url.port}"  # Browsers share cookies between ports.


async def _until_revoked(token: str, receive: Receive) -> Message:
    """A tab that is open when its link is revoked is cut off before its next action."""
    message = await receive()
    return message if Guests.find(token) else {"type": "websocket.disconnect", "code": 1008}
