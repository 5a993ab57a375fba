"""login. Its libraries are imported only when it runs, as the daemon shares this package."""

import os
import select
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from athenad.cli.options import ConfigFile, DeviceCode, configured
from athenad.config.schema import Account
from athenad.domain.errors import AthenaError, NeedsOwner
from athenad.engine import state
from athenad.imap.server import Server
from athenad.oauth.client import Client, Issuer

BROWSER_SECONDS = 900
GLANCE_SECONDS = 0.1
READ_BYTES = 65536

OPEN_THIS = """\
Open this address in a browser, and sign in as {user}:

{url}

If the browser is on another machine, it ends on a page that does not load. Paste that page's address here.
Or first forward the port from that machine:  ssh -N -L {port}:127.0.0.1:{port} THIS-MACHINE"""
NOT_THE_ANSWER = "That is not the address that this sign-in ended on. Paste all of it, from http:// on."
IF_NOT_REGISTERED = (
    "If Microsoft objects to the redirect URI, add http://localhost to your application, under Mobile and desktop "
    "applications."
)


def login(
    config_file: ConfigFile = None,
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="The local port that the browser is sent back to.")
    ] = None,
    device_code: DeviceCode = False,
) -> None:
    """Sign in at Google or Microsoft. It works over SSH, and while the daemon runs."""
    config = configured(config_file)
    if state.has_store(config):
        with state.shared(config):  # refuses another account's directory, whose login would be replaced
            pass
    sign_in(config.account, port, with_a_code=device_code)
    print(f"The login works. It is kept in {config.state}.")
    print(
        "The daemon uses it from now on." if state.is_running(config.state) else "If the daemon had stopped, start it."
    )


def sign_in(account: Account, port: int | None = None, *, with_a_code: bool = False) -> None:
    """An earlier login is replaced only by one that opens the mailbox."""
    from athenad.oauth import saved

    if (client := account.oauth2_client) is None:
        raise NeedsOwner("To sign in, set account.oauth2_client_id in place of the password. See docs/guides/login.md.")
    if with_a_code and client.issuer is not Issuer.MICROSOFT:
        raise NeedsOwner(f"{client.name} gives no access to mail for a typed code. Leave out --device-code.")
    with saved.locked(client):  # a directory that is not ours fails now, and not after the owner's trouble
        pass
    refresh_token = _with_a_code(client) if with_a_code else _in_a_browser(client, port)
    refresh_token = _tried(refresh_token, account, client)
    with saved.locked(client):
        saved.write(client, refresh_token)


def _tried(refresh_token: str, account: Account, client: Client) -> str:
    """Logs in as the daemon will, but from a directory aside. Returns the token, which that may have rotated."""
    from athenad.oauth import saved

    with tempfile.TemporaryDirectory(prefix="login-", dir=client.directory) as aside:
        trial = replace(client, directory=Path(aside))
        saved.write(trial, refresh_token)
        try:
            Server(account.kept_in(trial.directory)).close()
        except AthenaError as error:
            error.args = (f"{error} The new login was not kept. Did you sign in as {account.user}, and is IMAP on?",)
            raise
        return saved.read(trial)


def _with_a_code(client: Client) -> str:
    from athenad.oauth import device

    code = device.new_code(client)
    print(f"In a browser on any machine, open {code.verification_uri}")
    print(f"Enter the code {code.user_code} and sign in as {client.user}.", flush=True)
    return device.wait_for_owner(client, code)


def _in_a_browser(client: Client, port: int | None) -> str:
    from athenad.oauth.browser import SignIn
    from athenad.oauth.redirect import RedirectPage

    with RedirectPage(port) as page:
        attempt = SignIn(client, client.redirect_uri(page.port))
        with page.waiting_for(attempt.is_answered_by):
            print(OPEN_THIS.format(user=client.user, url=attempt.url, port=page.port), flush=True)
            if client.issuer is Issuer.MICROSOFT:
                print(IF_NOT_REGISTERED, flush=True)
            for pasted in _glances_at_input(BROWSER_SECONDS):
                if answer := page.answer or next(filter(attempt.is_answered_by, pasted), None):
                    return attempt.finish(answer)
                if pasted:
                    print(NOT_THE_ANSWER, flush=True)
    raise AthenaError(f"The sign-in was not finished within {BROWSER_SECONDS // 60} minutes. Try again.")


def _glances_at_input(seconds: float) -> Iterator[list[str]]:
    """The lines typed since the last glance. A blocking read would swallow the answer to a later question."""
    deadline, unfinished = time.monotonic() + seconds, b""
    sources = [sys.stdin] if sys.stdin else []
    while time.monotonic() < deadline:
        if select.select(sources, [], [], GLANCE_SECONDS)[0]:
            if not (typed := _read_input()):
                sources, typed = [], b"\n"  # the input has ended, but the browser may still come
            unfinished += typed
        *lines, unfinished = unfinished.split(b"\n")
        yield [line.decode(errors="replace") for line in lines if line.strip()]


def _read_input() -> bytes:
    try:
        return os.read(sys.stdin.fileno(), READ_BYTES)
    except OSError:  # as under nohup
        return b""
