"""Takes every trace of athenad off the server: cards, folders and keywords, and nothing else."""

import time
from collections import defaultdict
from contextlib import suppress

from athenad.domain.cards import CardState
from athenad.domain.errors import Refused
from athenad.domain.folders import FIXED_VIEWS, INBOX, ROOT, Folder, Role, is_ours_to_remove
from athenad.domain.mail import DELETED
from athenad.domain.plan import Move, Plan, Reason
from athenad.domain.reconcile import Removal
from athenad.engine.cycle import Cycle
from athenad.execute.cards import CardWriter
from athenad.execute.folders import remove_if_empty, remove_parent
from athenad.execute.tags import retag
from athenad.text.parse import parse
from athenad.workflows import rescue


def clean_up(cycle: Cycle) -> list[str]:
    """Returns the folders that had to stay because they are not empty."""
    server, store = cycle.server, cycle.store
    writer = CardWriter(server, store)
    cycle.finish_moves()
    for _ in range(2):  # on Gmail the first round only gets cards as far as Trash
        folders = store.folders.all()
        issued = store.cards.issued(folders)
        plan = rescue.plan(cycle.view())
        plan.card_states = {card.token: CardState.ANSWERED for card in issued}
        for folder in folders.having(Role.ATHENA):
            plan += _clear_look_alikes(cycle, writer, folder)
        store.commit(plan, time.time())
        writer.remove([Removal(card.token, seen, False) for card in issued for seen in card.sightings])
        cycle.finish_moves()

    folders, tagged = store.folders.all(), defaultdict(list)
    for place in store.places.tagged():
        tagged[place.folder].append((place, ""))
    for number, changes in tagged.items():
        retag(server, store, folders.by_id[number], changes)
    store.verdicts.mark_untagged()

    made_uncategorized = store.journal.count([Reason.UNSURE], since=0)
    ours = [
        folder
        for folder in folders
        if folder.path in FIXED_VIEWS
        or is_ours_to_remove(folder.path)
        or (folder.role is Role.UNCATEGORIZED and made_uncategorized)
    ]
    staying = [folder.path for folder in folders if folder not in ours]
    for folder in sorted(ours, key=lambda folder: folder.path, reverse=True):  # children first
        if any(path.startswith(f"{folder.path}/") for path in staying):
            staying.append(folder.path)
        elif folder.role is Role.VIRTUAL:
            with suppress(Refused):  # most servers drop such a parent with its last child
                remove_parent(server, folder.path)
        elif not store.places.is_empty(folder) or not remove_if_empty(server, folder, f"{ROOT} removing "):
            staying.append(folder.path)
    return sorted(folder.path for folder in ours if folder.path in staying)


def _clear_look_alikes(cycle: Cycle, writer: CardWriter, folder: Folder) -> Plan:
    """Cards of a lost store are purged. Mail that only carries a card's header is real, and is moved out."""
    places = {place.uid: place for place in cycle.store.places.look_alikes(folder.id)}
    if not places or cycle.server.open(folder.path, write=True).status.uidvalidity != folder.uidvalidity:
        return Plan()
    fetched = cycle.server.starts(list(places)).items()
    cards = {uid for uid, one in fetched if parse(one.body or b"").token}
    writer.discard(folder, sorted(cards))
    return Plan(
        moves=[
            Move(p, INBOX, Reason.RESCUED) for uid, p in places.items() if uid not in cards and not p.flags & DELETED
        ]
    )
