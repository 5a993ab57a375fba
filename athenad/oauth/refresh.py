"""A new access token for each IMAP login, so that one that the server has rejected is never offered twice."""

from oauthlib.oauth2 import WebApplicationClient

from athenad.domain.errors import Disconnected, NeedsOwner
from athenad.oauth import saved
from athenad.oauth.client import Client
from athenad.oauth.endpoint import Denied, Tokens, ask

_GRANT_ENDED = ("invalid_grant", "interaction_required", "consent_required", "login_required")
_CLIENT_REFUSED = (
    *("invalid_request", "invalid_client", "unauthorized_client", "unsupported_grant_type", "invalid_scope"),
    *("access_denied", "admin_policy_enforced", "deleted_client", "disabled_client"),  # Google's own
)


def access_token(client: Client) -> str:
    """One process at a time, since a refresh may replace the token that it was made with (RFC 6749, 6)."""
    with saved.locked(client):
        refresh_token = saved.read(client)
        tokens = _refreshed(client, refresh_token)
        if tokens.refresh_token and tokens.refresh_token != refresh_token:
            saved.write(client, tokens.refresh_token)
    return tokens.access_token


def _refreshed(client: Client, refresh_token: str) -> Tokens:
    form = WebApplicationClient(client.id).prepare_refresh_body(
        refresh_token=refresh_token,
        scope=client.scope_of_tokens,
        client_id=client.id,
        client_secret=client.secret,
    )
    try:
        return ask(client, client.token_url, form, Tokens)
    except Denied as denial:
        if denial.code in _GRANT_ENDED:
            raise NeedsOwner(
                f"The login of {client.user} was revoked or has expired ({denial.said}). Run `athenad login`."
            ) from None
        if denial.code in _CLIENT_REFUSED:
            raise
        raise Disconnected(f"{client.name} gave no token ({denial.said}).") from None
