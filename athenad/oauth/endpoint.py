"""One request to the provider, and what its answer means. oauthlib writes the requests."""

import logging
from http import HTTPStatus
from http.client import HTTPException
from typing import Annotated, Any, TypeVar
from urllib.error import HTTPError
from urllib.parse import parse_qsl, urlsplit
from urllib.request import HTTPRedirectHandler, ProxyHandler, Request, build_opener

from pydantic import BaseModel, Field, ValidationError

from athenad.domain.errors import Disconnected, NeedsOwner
from athenad.oauth.client import Client

MAX_SECONDS = 30
MAX_BYTES = 256 * 1024
MAX_QUOTED = 300  # characters
MAX_RETRY_AFTER_SECONDS = 3600

_SECRET_FIELDS = ("refresh_token", "device_code", "code", "code_verifier", "client_secret")
_PASSING = ("temporarily_unavailable", "server_error")
_TOO_OFTEN = "AADSTS50196"  # Microsoft throttles a client that repeats itself, and calls that invalid_grant

logging.getLogger("oauthlib").setLevel(logging.ERROR)  # its debug log quotes tokens

Printable = Annotated[str, Field(pattern=r"^[!-~]+$")]  # safe in a terminal, and in XOAUTH2's fields
Token = Annotated[Printable, Field(repr=False)]
Answer = TypeVar("Answer", bound=BaseModel)


class Tokens(BaseModel):
    access_token: Token
    refresh_token: Printable | None = Field(default=None, repr=False)


class _Error(BaseModel):
    error: str
    error_description: str | None = None


class Denied(NeedsOwner):
    """The provider understood, and said no (RFC 6749, 5.2)."""

    def __init__(self, client: Client, code: str, said: str) -> None:
        super().__init__(
            f"{client.name} refused ({said}). Check the oauth2 keys of account against docs/guides/login.md."
        )
        self.code, self.said = code, said


class _NoRedirects(HTTPRedirectHandler):
    def redirect_request(self, *_: Any, **__: Any) -> None:
        return None


def ask(client: Client, url: str, form: str, expected: type[Answer]) -> Answer:
    """Raises Denied, or Disconnected for whatever is no clear answer."""
    host = urlsplit(url).hostname
    try:
        status, retry_after, body = _post(url, form, min(client.timeout, MAX_SECONDS))
    except (OSError, HTTPException, UnicodeError) as error:
        why = quoted(str(getattr(error, "reason", error)), form)
        raise Disconnected(f"Cannot reach {host} for a token: {why}. Check the network.") from None
    if status == HTTPStatus.OK and (answer := _parsed(body, expected)):
        return answer
    if not (refusal := _parsed(body, _Error)):
        raise Disconnected(f"{host} gave no usable answer (HTTP status {status}).", retry_after)
    said = quoted(": ".join(filter(None, (refusal.error, refusal.error_description))), form)
    is_busy = status == HTTPStatus.TOO_MANY_REQUESTS or status >= HTTPStatus.INTERNAL_SERVER_ERROR
    if is_busy or refusal.error in _PASSING or _TOO_OFTEN in said:
        raise Disconnected(f"{host} cannot give a token just now ({said}).", retry_after)
    raise Denied(client, refusal.error, said)


def lasting(tokens: Tokens, client: Client) -> str:
    """The refresh token that a sign-in must end with."""
    if tokens.refresh_token is None:
        raise NeedsOwner(f"{client.name} gave no refresh token, so the login would not last. See docs/guides/login.md.")
    return tokens.refresh_token


def quoted(said: str, form: str = "") -> str:
    """A server's words as one plain line, without any secret of the form that it was sent."""
    for name, value in parse_qsl(form):
        if name in _SECRET_FIELDS:
            said = said.replace(value, "***")
    return " ".join("".join(c if c.isprintable() else " " for c in said).split())[:MAX_QUOTED].rstrip(".")


def _post(url: str, form: str, timeout: float) -> tuple[int, float | None, bytes]:
    """The status, the seconds that the server asks us to wait, and the body."""
    proxies = ProxyHandler(None if urlsplit(url).scheme == "https" else {})  # plain HTTP stays on this machine
    request = Request(url, form.encode(), {"Accept": "application/json"})
    try:
        response = build_opener(proxies, _NoRedirects).open(request, timeout=timeout)
    except HTTPError as error:
        response = error
    with response:
        wait = response.headers.get("Retry-After", "").strip()
        retry_after = min(float(wait), MAX_RETRY_AFTER_SECONDS) if wait.isdecimal() else None
        return response.status, retry_after, response.read(MAX_BYTES)


def _parsed(body: bytes, shape: type[Answer]) -> Answer | None:
    try:
        return shape.model_validate_json(body)
    except ValidationError:  # whose text would quote the tokens
        return None
