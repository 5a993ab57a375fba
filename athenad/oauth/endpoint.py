"""One request to the provider, and what its answer means. oauthlib writes the requests."""

import logging
import re
from http import HTTPStatus
from http.client import HTTPException
from typing import Annotated, TypeVar
from urllib.parse import parse_qsl, urlsplit

from pydantic import BaseModel, Field, ValidationError

from athenad.domain.errors import AthenaError, Disconnected, NeedsOwner
from athenad.oauth.client import Client
from athenad.oauth.post import post

MAX_SECONDS = 30
MAX_QUOTED = 300  # characters

_SECRET_FIELDS = ("refresh_token", "device_code", "code", "code_verifier", "client_secret")
_PASSING = ("temporarily_unavailable", "server_error")
_TOO_OFTEN = "AADSTS50196"  # Microsoft throttles a client that repeats itself, and calls that invalid_grant
_NEEDS_CONSENT = "An administrator has to grant the application consent: see docs/guides/login.md."
_BLOCKED = "The organisation blocks this sign-in. If you used --device-code, leave it out; else ask its administrator."
_FIXES = {
    "AADSTS65001": _NEEDS_CONSENT,
    "AADSTS90094": _NEEDS_CONSENT,
    "AADSTS530035": _BLOCKED,
    "AADSTS53003": _BLOCKED,
    "AADSTS7000218": "Register http://localhost under Mobile and desktop applications, and allow public client flows.",
}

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
        fix = known_fix(said) or "Check the oauth2 keys of account against docs/guides/login.md."
        super().__init__(f"{client.name} refused ({said}). {fix}")
        self.code, self.said = code, said


def ask(client: Client, url: str, form: str, expected: type[Answer]) -> Answer:
    """Raises Denied, or Disconnected for whatever is no clear answer."""
    host = urlsplit(url).hostname
    try:
        status, retry_after, body = post(url, form, min(client.timeout, MAX_SECONDS))
    except (OSError, HTTPException, ValueError) as error:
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


def declined(said: str) -> AthenaError:
    return AthenaError(f"The sign-in was declined ({said}). {known_fix(said) or 'Try again, and accept.'}")


def known_fix(said: str) -> str | None:
    """For those of Microsoft's errors that trying again does not mend."""
    return next((_FIXES[code] for code in re.findall(r"AADSTS\d+", said) if code in _FIXES), None)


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


def _parsed(body: bytes, shape: type[Answer]) -> Answer | None:
    try:
        return shape.model_validate_json(body)
    except ValidationError:  # whose text would quote the tokens
        return None
