"""What `athenad cleanup` does to the server, beyond what any pass may do."""

from collections.abc import Sequence

from athenad.domain.errors import Unreadable
from athenad.domain.folders import Folder, Role, is_inside
from athenad.domain.mail import DELETED, Place
from athenad.domain.plan import Retag
from athenad.execute import tags
from athenad.execute.folders import remove_if_empty
from athenad.execute.removal import discard
from athenad.imap.replies import Fetched
from athenad.imap.server import Server
from athenad.store.store import Store
from athenad.text.parse import parse


def purge_lost_cards(server: Server, store: Store, folder: Folder) -> list[Place]:
    """Purges the cards of a lost store. Returns the mail that only carries a card's header, and so is real."""
    places = {place.uid: place for place in store.places.look_alikes(folder.id)}
    if not places or server.open(folder.path, write=True).status.uidvalidity != folder.uidvalidity:
        return []
    cards = {uid for uid, start in server.starts(list(places)).items() if _is_a_card(start)}
    discard(server, folder, cards)
    return [place for uid, place in places.items() if uid not in cards and not place.flags & DELETED]


def _is_a_card(start: Fetched) -> bool:
    try:
        return bool(parse(start.body or b"").token)
    except Unreadable:
        return False


def remove_keywords(server: Server, store: Store) -> None:
    folders = store.folders.all()
    tagged = [place for place in store.places.tagged() if folders.by_id[place.folder].role is not Role.SHARED]
    for folder, retags in tags.by_folder(Retag(place, "") for place in tagged).items():
        tags.retag(server, store, folders.by_id[folder], retags)
    store.verdicts.mark_untagged()


def remove_folders(server: Server, store: Store, ours: Sequence[Folder], root: str) -> list[str]:
    """Returns those that had to stay, because they or a folder in them hold mail."""
    prefix = f"{root} removing "  # not under the root, which goes too
    staying = [folder.path for folder in store.folders.all() if folder not in ours]
    for folder in sorted(ours, key=lambda folder: folder.path, reverse=True):  # children first
        if any(is_inside(path, folder.path) for path in staying):
            staying.append(folder.path)
        elif folder.role is Role.VIRTUAL:
            remove_if_empty(server, folder, removal_prefix=prefix)
        elif not (store.places.is_empty(folder) and remove_if_empty(server, folder, removal_prefix=prefix)):
            staying.append(folder.path)
    return sorted(folder.path for folder in ours if folder.path in staying)
