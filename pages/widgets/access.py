"""Who may reach the server. This covers every route, and the websocket."""

import ipaddress
import os
import secrets

from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose


class Gate:
    """Refuses a foreign Host; then, if there is a token, all without it; if not, other machines."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._token = os.environ.get("NCD_TOKEN", "")
        self._hosts = {"127.0.0.1", "localhost", *os.environ.get("NCD_HOSTS", "").lower().split()}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        reply = None if scope["type"] == "lifespan" else self._intercept(HTTPConnection(scope))
        if reply is None:
            await self._app(scope, receive, send)
        else:
            await (reply if scope["type"] == "http" else WebSocketClose())(scope, receive, send)

    def _intercept(self, request: HTTPConnection) -> Response | None:
        if request.url.hostname not in self._hosts:
            return PlainTextResponse("This server does not answer to that host name.", 400)
        if not self._token:
            local = request.client and ipaddress.ip_address(request.client.host).is_loopback
            return None if local else PlainTextResponse("Start the app with --host.", 403)
        cookie = f"ncd-token-{request.url.port}"  # Browsers share cookies between ports.
        if self._is_token(request.query_params.get("token")):
            reply = RedirectResponse(request.url.remove_query_params("token"))
            reply.set_cookie(cookie, self._token, httponly=True, samesite="lax")
            return reply
        if self._is_token(request.cookies.get(cookie)):
            return None
        return PlainTextResponse("Open the address with the token that was printed at start.", 401)

    def _is_token(self, text: str | None) -> bool:
        return secrets.compare_digest((text or "").encode(), self._token.encode())
