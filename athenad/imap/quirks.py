"""All that a provider does differently, chosen once at login. Other code asks about a quirk, never a provider."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace

from athenad.imap.names import Listed, Naming
from athenad.imap.sending import Pipelining

# Microsoft 365 cannot be told from other servers at login, so its words are heeded from any.
_THROTTLED = re.compile(r"Suggested Backoff Time: (?P<milliseconds>\d{1,9}) milliseconds", re.I)
_SESSION_OVER = re.compile(r"AccessTokenExpired|Session invalidated|Session expired|not connected", re.I)
# Gmail says this before it has said what it is.
_OVER_LIMITS = re.compile(r"exceeded (command or )?bandwidth limits|rate limit", re.I)
# Stalwart says this without a tag, also of the first command, and hangs up.
_TOO_MANY_COMMANDS = re.compile(r"\[LIMIT\] Too many requests", re.I)

# How the names start that servers give for themselves (RFC 2971), in lower case.
_KEEPING_ORDER = ("dovecot", "cyrus")
_STALWART = "stalwart"


@dataclass(frozen=True)
class Quirks:
    """The defaults are a server that follows the RFCs."""

    provider: str = "The server"  # only for messages to the user

    # Which commands may be sent before the last has been answered.
    pipelining: Pipelining = Pipelining.INDEPENDENT

    # Where the owner's folders are, if NAMESPACE does not tell, and the starts of names that are not theirs.
    naming: Naming | None = None
    ignored_folders: tuple[bytes, ...] = ()
    # The folders outside the naming's prefix, such as Archive, take no subfolders.
    creates_only_under_prefix: bool = False

    # A message is stored once, and is also in the \All folder.
    folders_are_labels: bool = False
    # A message and its copies have the same flags and keywords.
    copies_share_flags: bool = False
    # The FETCH item that names a message alike in every folder, so that it is downloaded only once.
    id_item: bytes | None = None
    # One modseq serves the whole account, so that any change makes every folder look changed.
    shares_modseq: bool = False
    # An expunge only takes a label off, except in the folder that is listed as \Trash.
    purges_only_in_trash: bool = False
    # Here, though, an expunge is final: the folder holds what the provider would not store.
    recovery_folder: str | None = None
    # Old mail drops out of a folder's listing without having been deleted.
    shows_only_newest: bool = False
    # How much we may download in a day, and ask in a minute.
    daily_bytes: int | None = None
    commands_a_minute: int | None = None

    # Refusals that end the session. It says how long to wait; a minute will do; it may take hours; a login is enough.
    throttled: re.Pattern[str] = _THROTTLED
    too_many_commands: re.Pattern[str] = _TOO_MANY_COMMANDS
    over_limits: re.Pattern[str] = _OVER_LIMITS
    session_over: re.Pattern[str] = _SESSION_OVER


STANDARD = Quirks()
GMAIL = Quirks(
    provider="Gmail",
    folders_are_labels=True,
    copies_share_flags=True,
    id_item=b"X-GM-MSGID",
    shares_modseq=True,
    purges_only_in_trash=True,
    daily_bytes=2000 * 10**6,  # of the 2,500 MB that it allows, leaving some for the owner's clients
)
PROTON_BRIDGE = Quirks(
    provider="Proton Bridge",
    naming=Naming(prefix="Folders/", delimiter="/", max_levels=3),
    ignored_folders=(b"Labels/", b"Starred", b"All Mail"),
    creates_only_under_prefix=True,
    purges_only_in_trash=True,
    recovery_folder="Recovered Messages",
)
STALWART = Quirks(
    provider="Stalwart",
    # It checks all the commands of one read against the state before the first, runs many beside each other, and
    # leaves a STATUS unanswered if the one before it fails.
    pipelining=Pipelining.NONE,
    copies_share_flags=True,
    shares_modseq=True,
    commands_a_minute=1500,  # of the 2,000 that it allows, leaving some for the owner's clients
)


def choose(capabilities: Collection[str], top_folders: Collection[Listed], name: str) -> Quirks:
    """The `name` is the server's own, or empty."""
    if name.lower().startswith(_STALWART):  # whose MESSAGELIMIT hides no mail
        return STALWART
    parents = {folder.name for folder in top_folders if "\\noselect" in folder.attributes}
    if "X-GM-EXT-1" in capabilities:
        quirks = GMAIL
    elif {b"Folders", b"Labels"} <= parents:
        quirks = PROTON_BRIDGE
    elif name.lower().startswith(_KEEPING_ORDER):
        quirks = replace(STANDARD, pipelining=Pipelining.ANY)
    else:
        quirks = STANDARD
    if any(capability.startswith("MESSAGELIMIT") for capability in capabilities):  # Yahoo and AOL
        quirks = replace(quirks, shows_only_newest=True)
    return quirks
