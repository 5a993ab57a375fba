"""Fetches what cards show of their messages, since the store holds no text. A card can do without."""

from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress

from athenad.cards.render import Original
from athenad.domain.errors import Refused
from athenad.domain.folders import OUTGOING
from athenad.domain.shared_notes import OWN_ADDRESSES
from athenad.execute.verify import read_as
from athenad.imap.server import Server
from athenad.store.store import Store
from athenad.text.excerpt import excerpt
from athenad.text.parse import reply_to


def fetch_originals(server: Server, store: Store, messages: Collection[int]) -> dict[int, Original]:
    headings, folders = store.messages.headings(messages), store.folders.all()
    own_addresses = store.notes.get(OWN_ADDRESSES) or frozenset()
    originals = {message: Original(heading, excerpt="") for message, heading in headings.items()}
    by_folder: defaultdict[int, dict[int, int]] = defaultdict(dict)
    for message, places in store.places.of(headings).items():
        if places:
            by_folder[places[0].folder][places[0].uid] = message
    for number, message_at in by_folder.items():
        folder = folders.by_id[number]
        with suppress(Refused):
            server.open(folder.path)
            for uid, start in server.starts(list(message_at)).items():
                heading = headings[message_at[uid]]
                if start.body and (mail := read_as(heading, start)):
                    is_own = folder.role in OUTGOING or mail.sender in own_addresses
                    reply_addresses = mail.recipients if is_own else reply_to(start.body) or [mail.sender]
                    originals[heading.id] = Original(heading, excerpt(start.body), reply_addresses)
    return originals
