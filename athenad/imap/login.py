"""Opens a verified connection and logs in, turning each failure into one clear line."""

import logging
import re
import socket
import ssl
from contextlib import suppress

from imapclient import IMAPClient
from imapclient.exceptions import IMAPClientError

from athenad.config.schema import Account
from athenad.config.secrets import read_secret
from athenad.domain.errors import AthenaError, Deferred, Disconnected, NeedsOwner, SessionOver
from athenad.imap import quirks, refusals
from athenad.imap.refusals import Blame

logging.getLogger("imapclient").setLevel(logging.ERROR)  # its debug log quotes credentials

_LACKS_REV1 = "server not IMAP4 compliant"  # as imaplib words it


class BadCertificate(NeedsOwner):
    """No secret has been sent."""


class WrongCredentials(NeedsOwner):
    """The server says so. Some say it in a bad moment too."""


class LoginFailed(NeedsOwner):
    """The server says no more. It is final only for an account that has never been logged in to."""


def log_in(account: Account) -> IMAPClient:
    secret = read_secret(account)
    client = _connect(account)
    try:
        if account.uses_tokens:
            client.oauth2_login(account.user, secret)
        elif (account.user + secret).isascii() and not re.search(r'[\s"(){%*\\\]]', account.user):
            client.login(account.user, secret)
        else:  # LOGIN cannot carry these
            client.plain_login(account.user, secret)
    except (IMAPClientError, OSError) as error:
        with suppress(OSError):
            client.shutdown()
        if isinstance(error, OSError):
            raise Disconnected(f"The connection to {account.host} broke during the login: {error}.") from None
        said = str(error).replace(secret, "***").removeprefix("b'").removeprefix('b"').strip("'\"")
        raise _refusal(account, said) from None
    return client


def _refusal(account: Account, said: str) -> AthenaError:
    """imapclient raises the same error for a wrong password, a busy server and a dropped connection."""
    refused = f"{account.host} refused the login of {account.user}: {refusals.quoted(said)}"
    ending = refusals.of_session(said, quirks.STANDARD)  # the provider is not known yet
    if ending and not isinstance(ending, SessionOver):
        return ending
    match refusals.blame_for_login(said):
        case Blame.SERVER:
            return Disconnected(f"{account.host} cannot log us in just now: {refusals.quoted(said)}")
        case Blame.CREDENTIALS:
            return WrongCredentials(f"{refused} Check {_what_to_check(account)}.")
        case Blame.LIKELY_CREDENTIALS:
            return LoginFailed(f"{refused} Check {_what_to_check(account)}.")
        case Blame.UNKNOWN:
            return Deferred(f"{refused} That may pass. If it lasts, check {_what_to_check(account)}.")


def _what_to_check(account: Account) -> str:
    if account.oauth2_command:
        return "what oauth2_command prints"
    if account.uses_tokens:
        return "that IMAP is on for the mailbox, and that you signed in as this user with `athenad login`"
    return "the password (it may need an app password)"


def _connect(account: Account) -> IMAPClient:
    host, port = account.address
    context = None if account.security == "none" else _tls_context(account)
    try:
        client = IMAPClient(host, port, ssl=account.security == "tls", ssl_context=context, timeout=account.timeout)
        client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if account.security == "starttls":
            if not client.has_capability("STARTTLS"):
                client.shutdown()
                raise NeedsOwner(f"{host}:{port} does not offer STARTTLS. Try security: tls with port 993.")
            client.starttls(context)
    except ssl.SSLCertVerificationError as error:
        raise BadCertificate(
            f"The certificate of {host} is not trusted: {error.verify_message}. "
            "Check account.host, or name the server's own certificate in account.ca_file."
        ) from None
    except (IMAPClientError, OSError, UnicodeError) as error:
        if _LACKS_REV1 in str(error):
            raise NeedsOwner(
                f"{host}:{port} does not offer IMAP4rev1. athenad cannot work with IMAP4rev2 alone. Turn IMAP4rev1 "
                "on in the server's settings."
            ) from None
        if getattr(error, "reason", "") in ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE"):
            raise NeedsOwner(f"{host}:{port} does not speak TLS. Try security: starttls, or port 993.") from None
        raise Disconnected(
            f"Cannot reach {host}:{port}: {error}. Check the network, host, port and security."
        ) from None
    return client


def _tls_context(account: Account) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=account.ca_file)
    except OSError as error:
        raise NeedsOwner(f"Cannot use {account.ca_file}: {error}. account.ca_file must be a PEM file.") from None
