"""Gathers what a folder's role depends on: the listing, the configuration, and what the folder turns out to hold."""

from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from athenad.config.schema import Config
from athenad.domain import aside
from athenad.domain.folders import ASIDE, Folder, Role, folded, ownership
from athenad.domain.folders.roles import Observed, RoleRules, assign_roles
from athenad.domain.plan import Reason
from athenad.domain.settings import CHOSEN, Switch
from athenad.domain.shared_notes import OWN_ADDRESSES, SENDS_MAIL_BACK
from athenad.imap.server import Listing, Server
from athenad.store.store import Store
from athenad.text import authorship
from athenad.text.authorship import AUTHORS_A_FOLDER, LETTERS_A_FOLDER, Authored, Identities

GROWTH = 1.1  # of the mailbox, after which it asks again who the owner is


def spellings(typed: list[str], server: Server) -> list[str]:
    """People write a folder either way: Work/Clients, or INBOX.Work.Clients as the server does."""
    return [*(name.strip("/") for name in typed), *(server.naming.path(name.encode()) for name in typed)]


class _Extent(NamedTuple):
    """How much of the account has been read."""

    folders: int
    messages: int

    def is_well_beyond(self, earlier: "_Extent") -> bool:
        return self.folders > earlier.folders or self.messages > GROWTH * earlier.messages


class Roles:
    """What was found in a folder is remembered as its role in the store."""

    def __init__(self, server: Server, store: Store, config: Config) -> None:
        self._store, self._login, self._layout = store, config.account.user, config.settings.layout
        self._rules, self._configured = _rules(server, config), config.settings
        self._took_unsure_mail = store.journal.targets(Reason.UNSURE)
        self._identities: Identities | None = None
        self._identified_at = _Extent(folders=0, messages=0)
        self._assigned_from: object = None
        self._assigned: dict[str, Role] = {}
        self._unreviewed = {folder.id for folder in store.folders.all()}
        self._last_decided = self._decided()

    @property
    def are_outdated(self) -> bool:
        return self._decided() != self._last_decided

    def of(self, listing: dict[str, Listing]) -> dict[str, Role]:
        self._last_decided = self._decided()
        return self._assign(listing, self._observed(listing))

    def reviewed(self, listing: dict[str, Listing], read: Collection[int]) -> dict[str, Role] | None:
        """The roles in the light of the folders that were just read. None if those tell nothing new."""
        due, self._unreviewed = self._unreviewed | set(read), set()
        if not due:
            return None
        if self._identities and self._extent().is_well_beyond(self._identified_at):
            self._identities, due = None, set(self._store.folders.all().by_id)
        folders = [folder for folder in self._store.folders.all() if folder.id in due]
        paths, before = {folder.path for folder in folders}, self._observed(listing)
        after = replace(
            before,
            own_mail=(before.own_mail - paths) | self._own_mail(folders),
            enclosed=self._enclosed(),
        )
        return None if after == before else self._assign(listing, after)

    def _assign(self, listing: dict[str, Listing], observed: Observed) -> dict[str, Role]:
        """An idle daemon asks at every survey, and mostly the same."""
        attributes = {path: listed.attributes for path, listed in listing.items()}
        if self._assigned_from != (attributes, observed):
            self._assigned = assign_roles(attributes, self._rules, observed)
            self._assigned_from = attributes, observed
        return self._assigned

    def _observed(self, listing: dict[str, Listing]) -> Observed:
        known = self._store.folders.all()

        def paths(role: Role) -> frozenset[str]:
            return frozenset(folder.path for folder in known.having(role))

        enclosed = paths(Role.ENCLOSED)
        if not known.by_id:
            sizes = {path: listed.status.messages if listed.status else 0 for path, listed in listing.items()}
            enclosed = frozenset(ownership.there_before_us(sizes, self._layout))
        return replace(
            self._decided(),
            shared=frozenset(path for path, listed in listing.items() if listed.is_shared),
            own_mail=paths(Role.OWN_MAIL),
            enclosed=enclosed,
            left_behind=frozenset(ownership.left_behind(known, self._layout)),
            once_uncategorized=paths(Role.UNCATEGORIZED) | self._took_unsure_mail,
            once_aside={
                folder.path: folder.role for folder in known.having(*ASIDE) if aside.keeps_its_role(folder, known)
            },
        )

    def _decided(self) -> Observed:
        """What the workflows have noted."""
        notes = self._store.notes
        sending_back = filter(None, map(self._store.folders.all().get, notes.all(SENDS_MAIL_BACK)))
        in_use = [(Switch(key), one.path) for key, one in notes.all(aside.IN_USE).items()]
        named = [*in_use, *self._configured.with_chosen(notes.all(CHOSEN)).aside.items()]
        return Observed(
            sending_mail_back=frozenset(folder.path for folder in sending_back),
            aside={folded(path): aside.ROLES[switch] for switch, top in named for path in aside.all_paths(switch, top)},
        )

    def _enclosed(self) -> frozenset[str]:
        in_doubt = [
            folder for folder in self._store.folders.all().having(Role.ATHENA, Role.ENCLOSED) if not folder.is_ours
        ]
        holdings = self._store.places.holdings([folder.id for folder in in_doubt])
        return frozenset(ownership.the_owners(in_doubt, holdings, self._layout))

    def _own_mail(self, folders: list[Folder]) -> set[str]:
        def holds_own_mail(folder: Folder) -> bool:
            authors = self._store.places.newest_authors(folder.id, AUTHORS_A_FOLDER)
            return self._owner().wrote_nearly_all(list(authors.values()))

        return {f.path for f in folders if f.role in (Role.CLASS, Role.OWN_MAIL) and holds_own_mail(f)}

    def _owner(self) -> Identities:
        if self._identities is None:
            folders = self._store.folders.all()
            others = folders.having(*authorship.RECEIVING)
            self._identified_at = self._extent()
            self._identities = authorship.identify(
                self._login,
                sent=list(map(self._sample, folders.having(Role.SENT))),
                others=list(map(self._sample, others)),
            )
            self._store.notes.set(OWN_ADDRESSES, self._identities.addresses)
        return self._identities

    def _sample(self, folder: Folder) -> list[Authored]:
        authors = self._store.places.newest_authors(folder.id, LETTERS_A_FOLDER)
        return [Authored(authors[message], one) for message, one in self._store.messages.features(authors).items()]

    def _extent(self) -> _Extent:
        read = [
            folder for folder in self._store.folders.all() if folder.has_been_read and folder.role is not Role.ATHENA
        ]
        return _Extent(len(read), sum(folder.status.messages for folder in read))


def _rules(server: Server, config: Config) -> RoleRules:
    keys = config.folders
    return RoleRules(
        root=keys.root,
        special={role: spellings(names, server) for role, names in keys.special.items()},
        watch=spellings(keys.watch, server),
        exclude=spellings(keys.exclude, server),
        archives=spellings(keys.archives, server),
        learn=spellings(keys.learn, server),
        uncategorized=keys.uncategorized,
        folders_are_labels=server.quirks.folders_are_labels,
    )
