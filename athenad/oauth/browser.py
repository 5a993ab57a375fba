"""The usual sign-in: a browser brings a code back to this machine (RFC 8252), and PKCE ties it to us (RFC 7636)."""

import secrets
from typing import Any
from urllib.parse import urlsplit

from oauthlib.oauth2 import MismatchingStateError, MissingCodeError, OAuth2Error, WebApplicationClient

from athenad.oauth.client import Client, Issuer
from athenad.oauth.endpoint import Tokens, ask, declined, lasting, quoted

VERIFIER_LENGTH = 96

# oauthlib takes only https, even on loopback. It needs only the query, so it is given that behind this.
_ANY_SECURE_URL = "https://localhost/"
# Without them a second sign-in may bring no refresh token. At Microsoft, only an administrator may be able to consent.
_FOR_GOOGLE: dict[str, Any] = {"access_type": "offline", "prompt": "consent"}


class SignIn:
    def __init__(self, client: Client, redirect_uri: str) -> None:
        self._client, self._redirect_uri = client, redirect_uri
        self._oauth = WebApplicationClient(client.id)
        self._state = secrets.token_urlsafe()
        self._verifier = self._oauth.create_code_verifier(VERIFIER_LENGTH)

    @property
    def url(self) -> str:
        """For the owner to open."""
        request = self._oauth.prepare_request_uri(
            _ANY_SECURE_URL,
            redirect_uri=self._redirect_uri,
            scope=self._client.scope,
            state=self._state,
            code_challenge=self._oauth.create_code_challenge(self._verifier, "S256"),
            code_challenge_method="S256",
            login_hint=self._client.user,
            **(_FOR_GOOGLE if self._client.issuer is Issuer.GOOGLE else {}),
        )
        return f"{self._client.sign_in_url}?{urlsplit(request).query}"

    def is_answered_by(self, address: str) -> bool:
        """Whether the browser was sent to this address by this very sign-in, with a yes or a no."""
        try:
            self._code_in(address)
        except (MismatchingStateError, MissingCodeError, ValueError):
            return False
        except OAuth2Error:
            pass
        return True

    def finish(self, address: str) -> str:
        """Returns the refresh token."""
        client = self._client
        try:
            code = self._code_in(address)
        except OAuth2Error as error:
            raise declined(quoted(": ".join(filter(None, (error.error, error.description))))) from None
        form = self._oauth.prepare_request_body(
            code,
            self._redirect_uri,
            code_verifier=self._verifier,
            client_secret=client.secret,
            scope=client.scope_of_tokens,
        )
        return lasting(ask(client, client.token_url, form, Tokens), client)

    def _code_in(self, address: str) -> str:
        query = address.strip().strip("'\"<>").partition("?")[2]
        return self._oauth.parse_request_uri_response(f"{_ANY_SECURE_URL}?{query}", self._state)["code"]
