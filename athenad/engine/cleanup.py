"""Takes every trace of athenad off the server: cards, folders and keywords, and nothing else."""

from athenad.domain.cards import CardState
from athenad.domain.cards.layout import Layout
from athenad.domain.cards.reconcile import Removal
from athenad.domain.folders import ASIDE, INBOX, Folder, Role
from athenad.domain.plan import Move, Plan, Reason
from athenad.engine.cycle import Cycle
from athenad.execute import cleanup
from athenad.execute.removal import CardRemover
from athenad.store.store import Store
from athenad.workflows import dispatch, rescue

ROUNDS = 2  # where cards leave through Trash, the first only gets them there


def clean_up(cycle: Cycle) -> list[str]:
    """Returns the folders that had to stay because they are not empty."""
    server, store = cycle.server, cycle.store
    remover = CardRemover(server, store)
    cycle.finish_moves()
    for _ in range(ROUNDS):
        _empty_our_folders(cycle, remover)
        cycle.finish_moves()
    cleanup.remove_keywords(server, store)
    layout = cycle.view().layout
    return cleanup.remove_folders(server, store, _our_folders(store, layout), layout.root)


def _empty_our_folders(cycle: Cycle, remover: CardRemover) -> None:
    """Removes the cards, and journals the way out for real mail and for what is snoozed."""
    store, view = cycle.store, cycle.view()
    issued = store.cards.issued(view.folders)
    plan = rescue.plan(view) + dispatch.before_cleanup(view)
    plan += Plan(card_states={card.token: CardState.ANSWERED for card in issued})
    for folder in view.folders.having(Role.ATHENA, Role.ENCLOSED):
        real_mail = cleanup.purge_lost_cards(cycle.server, store, folder)
        if folder.role is Role.ATHENA:
            plan += Plan(moves=[Move(place, INBOX, Reason.RESCUED) for place in real_mail])
    store.commit(plan, view.now)
    removals = [Removal(card.token, seen, unless_starred=False) for card in issued for seen in card.sightings]
    remover.run(removals, view.now)


def _our_folders(store: Store, layout: Layout) -> list[Folder]:
    has_used_uncategorized = store.journal.count([Reason.UNSURE]) > 0
    return [
        folder
        for folder in store.folders.all()
        if folder.is_ours
        or (folder.role is not Role.ENCLOSED and layout.could_have_made(folder.path))
        or (folder.role is Role.UNCATEGORIZED and has_used_uncategorized)
        or folder.role in ASIDE
    ]
