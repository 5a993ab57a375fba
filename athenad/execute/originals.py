"""Fetches what cards show of their messages, since the store holds no text. A card can do without."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress

from athenad.cards.render import Original
from athenad.domain.clock import has_passed
from athenad.domain.errors import Disconnected, Refused, Unreadable
from athenad.domain.folders import OUTGOING, Folder
from athenad.domain.mail import DAY, Trait
from athenad.domain.notes import Note
from athenad.domain.shared_notes import OWN_ADDRESSES
from athenad.execute.verify import read_as
from athenad.imap import stream
from athenad.imap.server import Server
from athenad.store.store import Store
from athenad.text.excerpt import excerpt
from athenad.text.parse import parse, reply_to, unsubscribe_urls

# The starts then do for a day, or no card would be written while the server hangs up on one message.
HUNG_UP_ON_A_REST = Note("hung up on a rest", float)


def fetch_originals(server: Server, store: Store, messages: Collection[int], now: float) -> dict[int, Original]:
    headings, folders = store.messages.headings(messages), store.folders.all()
    own_addresses = store.notes.get(OWN_ADDRESSES) or frozenset()
    originals = {message: Original(heading, excerpt="") for message, heading in headings.items()}
    by_folder: defaultdict[int, dict[int, int]] = defaultdict(dict)
    for message, places in store.places.of(headings).items():
        if places:
            by_folder[places[0].folder][places[0].uid] = message
    for number, message_at in by_folder.items():
        folder, too_short = folders.by_id[number], dict[int, bytes]()
        with suppress(Refused):
            server.open(folder.path)
            for uid, start in server.starts(list(message_at)).items():
                heading = headings[message_at[uid]]
                if start.body and (mail := read_as(heading, start)):
                    is_own = folder.role in OUTGOING or mail.sender.address in own_addresses
                    reply_addresses = mail.recipients if is_own else reply_to(start.body) or [mail.sender.from_address]
                    ways_out = [] if Trait.FORGED in mail.traits else unsubscribe_urls(start.body)
                    originals[heading.id] = Original(heading, excerpt(start.body), reply_addresses, ways_out)
                    if mail.wants_more:
                        too_short[uid] = start.body
        for uid, longer in _longer(server, store, folder, too_short, now):
            with suppress(Unreadable):
                parse(longer)  # as `excerpt` asks
                originals[message_at[uid]] = originals[message_at[uid]]._replace(excerpt=excerpt(longer))
    return originals


def _longer(
    server: Server, store: Store, folder: Folder, starts: Mapping[int, bytes], now: float
) -> Iterator[tuple[int, bytes]]:
    hung_up_at = store.notes.get(HUNG_UP_ON_A_REST)
    if hung_up_at is not None and not has_passed(DAY, since=hung_up_at, now=now):
        return
    try:
        for answer in stream.rests(server, folder, list(starts)):
            yield from ((uid, starts[uid] + (rest.body or b"")) for uid, rest in answer.given.items())
    except Disconnected:
        store.notes.set(HUNG_UP_ON_A_REST, now)
        raise
