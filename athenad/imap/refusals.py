"""What a server's refusal says, and whether trying again can help. The codes are those of RFC 5530."""

import re
from enum import Enum, auto

from athenad.domain.errors import Deferred, Disconnected, Refused, SessionOver
from athenad.imap.quirks import Quirks

MAX_QUOTED_CHARACTERS = 300
MAX_THROTTLE_SECONDS = 3600
RATE_SECONDS = 60  # for which a server counts commands

_TEMPORARY_CODE = re.compile(r"\[(UNAVAILABLE|INUSE|SERVERBUG|THROTTLED)\]", re.I)
_TEMPORARY_WORDS = re.compile(r"temporar|unavailable|try again|too many simul|throttl|system error", re.I)
_LASTING = re.compile(r"BAD\b|NO \[(CANNOT|NOPERM)\]", re.I)
_BROKEN_LINK = re.compile(r"socket error|\bEOF\b|timed out")  # as imaplib words it
_WRONG_CREDENTIALS = re.compile(
    r"\[(AUTHENTICATIONFAILED|AUTHORIZATIONFAILED|EXPIRED|PRIVACYREQUIRED)\]"
    r"|invalid (credentials|login|user ?name|password)|(incorrect|wrong) (user ?name|password)|password (is )?required"
    r"|login error or password error",
    re.I,
)
_BARE_FAILURE = re.compile(r"(login|authenticate|authentication) fail(ed|ure)\.?$", re.I)


class Blame(Enum):
    """For a failed login."""

    SERVER = auto()  # so it does not count against the account
    CREDENTIALS = auto()
    LIKELY_CREDENTIALS = auto()  # Microsoft says no more than that on a bad day either
    UNKNOWN = auto()


def quoted(said: str) -> str:
    """A server's words, fit for a log and a card, and ending as a sentence does."""
    printable = "".join(c if c.isprintable() else " " for c in said[:MAX_QUOTED_CHARACTERS])
    return " ".join(printable.split()).rstrip(".") + "."


def of_command(said: str) -> Refused:
    is_temporary = bool(_TEMPORARY_CODE.search(said) or _TEMPORARY_WORDS.search(said))
    return Refused(quoted(said), is_temporary=is_temporary, is_lasting=not is_temporary and bool(_LASTING.match(said)))


def of_session(said: str, quirks: Quirks) -> Disconnected | None:
    """If it is the account or the session that is refused, so that no other command would fare better."""
    if throttled := quirks.throttled.search(said):
        seconds = min(int(throttled["milliseconds"]) / 1000, MAX_THROTTLE_SECONDS)
        return Disconnected(f"The server is throttling this account: {quoted(said)}", retry_after=seconds)
    if quirks.over_limits.search(said):
        return Deferred(f"The account is over the provider's limits for now: {quoted(said)}")
    if quirks.session_over.search(said):
        return SessionOver(f"The server ended the session: {quoted(said)}", retry_after=0)
    return of_rate(said, quirks)


def of_rate(said: str, quirks: Quirks) -> Disconnected | None:
    if not quirks.too_many_commands.search(said):
        return None
    return Disconnected(f"The server has had too many commands from this account: {quoted(said)}", RATE_SECONDS)


def of_goodbye(said: str, quirks: Quirks) -> Disconnected:
    """In a BYE, OVERQUOTA cannot be about the room for one message."""
    if "[OVERQUOTA]" in said.upper():
        return Deferred(f"The account is over the provider's limits for now: {quoted(said)}")
    return of_session(said, quirks) or Disconnected(f"The server closed the connection: {quoted(said)}")


def blame_for_login(said: str) -> Blame:
    if _TEMPORARY_CODE.search(said) or _BROKEN_LINK.search(said):
        return Blame.SERVER
    if _WRONG_CREDENTIALS.search(said):
        return Blame.UNKNOWN if _TEMPORARY_WORDS.search(said) else Blame.CREDENTIALS
    if _TEMPORARY_WORDS.search(said):
        return Blame.SERVER
    return Blame.LIKELY_CREDENTIALS if _BARE_FAILURE.search(said) else Blame.UNKNOWN
