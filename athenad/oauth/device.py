"""Microsoft's other sign-in: the owner types a code into a browser anywhere, while we wait (RFC 8628)."""

import time
from collections.abc import Callable
from urllib.parse import urlencode

from oauthlib.oauth2 import DeviceClient
from pydantic import BaseModel, Field

from athenad.domain.errors import AthenaError, Disconnected
from athenad.oauth.client import Client
from athenad.oauth.endpoint import Denied, Printable, Token, Tokens, ask, declined, lasting

SLOWER_SECONDS = 5  # RFC 8628, 3.5
MIN_INTERVAL_SECONDS = 1
MAX_SECONDS = 86400


class Code(BaseModel):
    device_code: Token
    user_code: Printable
    verification_uri: Printable
    expires_in: float = Field(gt=0, le=MAX_SECONDS)
    interval: float = Field(default=5, ge=0, le=MAX_SECONDS)


def new_code(client: Client) -> Code:
    return ask(client, client.device_code_url, urlencode({"client_id": client.id, "scope": client.scope}), Code)


def wait_for_owner(
    client: Client,
    code: Code,
    sleep: Callable[[float], None] = time.sleep,
    clock: Callable[[], float] = time.monotonic,
) -> str:
    """Returns the refresh token."""
    form = DeviceClient(client.id).prepare_request_body(code.device_code, include_client_id=True)
    interval, deadline = max(code.interval, MIN_INTERVAL_SECONDS), clock() + code.expires_in
    trouble: Disconnected | None = None
    while (left := deadline - clock()) > 0:
        sleep(min(interval, left))
        trouble = None
        try:
            return lasting(ask(client, client.token_url, form, Tokens), client)
        except Disconnected as error:
            trouble, interval = error, max(2 * interval, error.retry_after or 0)
        except Denied as denial:
            match denial.code:
                case "authorization_pending":
                    pass
                case "slow_down":
                    interval += SLOWER_SECONDS
                case "expired_token":
                    break
                case "access_denied" | "authorization_declined":  # the RFC's word, and Microsoft's
                    raise declined(denial.said) from None
                case _:
                    raise
    raise trouble or AthenaError("The code expired before the sign-in was finished. Try again for a new one.")
