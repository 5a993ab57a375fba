"""check."""

from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace

from athenad.cli.access import view_of
from athenad.cli.options import ConfigFile, configured
from athenad.cli.output import print_table
from athenad.config.schema import Config
from athenad.domain.errors import Refused, Unreadable
from athenad.domain.folders import INBOX, Folder, Folders, Role, ownership
from athenad.domain.folders.roles import WHY_NOT_LEARNED, matches
from athenad.domain.rules import named_folders
from athenad.domain.rules.named_folders import AFTER_READING, LAST_MEANT, Paces
from athenad.domain.rules.rulebook import written
from athenad.domain.settings import Pace, Settings
from athenad.domain.training import MIN_FOLDERS, MIN_MESSAGES
from athenad.engine import state
from athenad.imap.server import Listing, Server
from athenad.model.classifier.ranking import Blend
from athenad.sync.roles import Roles, spellings
from athenad.text.parse import parse
from athenad.workflows import status as status_card
from athenad.workflows.common import unasked_gate
from athenad.workflows.view import View

SAMPLE = 10  # messages
ABOUT_TIMING = "Unless you have set it, that is the timing of lists' posts. Other mail goes by its kind."

# What athenad does on a server that lacks each.
_WITHOUT = {
    "MOVE": "moves are a copy and then a purge",
    "UIDPLUS": "old cards and copied originals are only marked deleted",
    "IDLE": "new mail is found by polling",
    "NOTIFY": "stars are found by polling",
    "CONDSTORE": "a changed folder's flags are all read again",
    "LIST-STATUS": "each folder is asked for its status",
    "SPECIAL-USE": "special folders are known by their names",
}
_IF_UNKNOWN = {Role.TRASH: "new mail may be filed among the deleted", Role.SENT: "sent mail gets no cards"}


def check(config_file: ConfigFile = None) -> None:
    """Check the configuration and the login. It also shows which folders will be learned, and their timing."""
    config = configured(config_file)
    print("The configuration is valid.")
    has_store = state.has_store(config)
    with state.shared(config) if has_store else state.scratch() as store:
        whose = "belongs to this account" if has_store else "has not been made yet"
        print(f"The store in {config.state} {whose}.")
        with closing(Server(config.account)) as server:
            host, port = config.account.address
            print(f"Logged in to {host}:{port} as {config.account.user} (security: {config.account.security}).")
            listing = server.survey()
            _print_abilities(server)
            roles = Roles(server, store, config).of(listing)
            roles |= dict.fromkeys(_newly_enclosed(roles, store.folders.all(), server), Role.ENCLOSED)
        view = view_of(store, config, Blend())
        folders = _as_listed(roles, view.folders)
        last_meant = store.notes.all(LAST_MEANT)
        after_reading = map(view.path, store.notes.all(AFTER_READING))
        timings = _timings(view, folders, Paces(view.settings, folders, last_meant, after_reading))
    _print_folders(listing, roles, timings, server, config)
    _print_unknown_names(view.settings, folders, last_meant)
    if not has_store:
        print(
            "\nA folder that holds only your own mail is not learned either. That, and each folder's timing, shows "
            "once the mail has been read."
        )


def print_doubts(roles: dict[str, Role], config: Config) -> None:
    """What the owner should settle about their folders."""
    for role, harm in _IF_UNKNOWN.items():
        if role not in roles.values():
            print(
                f"\nWarning: no {role.title()} folder was recognised. If you have one, name it in the configuration as "
                f"folders.{role}, or {harm}."
            )
    if enclosed := [path for path, role in roles.items() if role is Role.ENCLOSED]:
        print(f"\nWarning: {ownership.warning(enclosed, config.settings.layout)}")


def _newly_enclosed(roles: dict[str, Role], known: Folders, server: Server) -> Iterator[str]:
    """The folders under the root that no sync has judged yet, and that hold real mail."""
    ours = {folder.path for folder in known if folder.is_ours}
    for path in (path for path, role in roles.items() if role is Role.ATHENA and path not in ours):
        with suppress(Refused, Unreadable):
            newest = server.starts(sorted(server.scan(path).marks)[-SAMPLE:]).values()
            if any(not parse(start.body or b"").claims_to_be_card for start in newest):
                yield path


def _print_abilities(server: Server) -> None:
    rows = [(name, "yes" if server.can(name) else f"no: {effect}") for name, effect in _WITHOUT.items()]
    takes_keywords = server.open(INBOX, write=True).takes_keywords  # a folder opened read-only takes none
    rows.append(("keywords", "yes" if takes_keywords else "no: cards instead of tags"))
    print_table(("The server has", ""), rows)


def _as_listed(roles: dict[str, Role], known: Folders) -> Folders:
    """The server's folders now. One that the store does not know gets an id that no other has."""
    return Folders(
        replace(known.by_path[path], role=role) if path in known.by_path else Folder.unread(-number, path, role)
        for number, (path, role) in enumerate(roles.items(), start=1)
    )


def _timings(view: View, folders: Folders, paces: Paces) -> dict[str, str]:
    """By path."""
    habits = unasked_gate.situations(view)

    def timing(folder: Folder) -> str:
        if pace := paces.of(folder.path):
            return f"{pace}: set in {'folders.timing' if paces.configured(folder.path) else view.layout.settings}"
        return "{}: {}".format(*habits.habit(folder)) if folder.has_been_read else f"{Pace.AFTER_READING}: not read yet"

    return {folder.path: timing(folder) for folder in folders.having(Role.CLASS)}


def _print_unknown_names(settings: Settings, folders: Folders, last_meant: dict[str, int]) -> None:
    for typed in settings.paces:
        is_pattern = any(matches(folder.path, named_folders.spellings(typed)) for folder in folders)
        if not is_pattern and not named_folders.meant_by(typed, folders, last_meant):
            print(f"\nWarning: folders.timing names {typed!r}, which matches no folder.")
    for rule in written(settings.rules, folders, last_meant).values():
        if rule.problem:
            print(f"\nWarning: {rule.problem}")


def _print_folders(
    listing: dict[str, Listing], roles: dict[str, Role], timings: dict[str, str], server: Server, config: Config
) -> None:
    sizes = {path: listed.status.messages if listed.status else 0 for path, listed in listing.items()}
    shown = sorted(path for path, role in roles.items() if role is not Role.ATHENA)
    rows = [(path, sizes[path], timings.get(path, ""), _is_learned(roles[path])) for path in shown]
    print_table(("Folder", "Messages", "Timing in tidy mode", "Learned"), rows)
    print(ABOUT_TIMING)
    for key in ("watch", "exclude", "archives", "learn", *config.folders.special):
        for pattern in getattr(config.folders, key):
            if not any(matches(path, spellings([pattern], server)) for path in roles):
                print(f"\nWarning: folders.{key} names {pattern!r}, which matches no folder.")
    print_doubts(roles, config)
    filed = [sizes[path] for path, role in roles.items() if role is Role.CLASS and sizes[path]]
    if sum(filed) < MIN_MESSAGES or len(filed) < MIN_FOLDERS:
        print(f"\n{status_card.TOO_LITTLE}")


def _is_learned(role: Role) -> str:
    return "yes" if role is Role.CLASS else f"no: {WHY_NOT_LEARNED[role]}"
