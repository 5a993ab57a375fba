"""Which of the unsorted messages get a card."""

from athenad.domain.clock import horizon
from athenad.domain.folders import UNSORTED, Role
from athenad.domain.mail import DAY, SEEN, Place
from athenad.domain.notes import Note
from athenad.domain.plan import Plan, Reason
from athenad.domain.settings import Mode
from athenad.workflows.view import View

SPARE = 20  # kept beyond those that are shown, so that not every answer has a large inbox read
OLD_SECONDS = 7 * DAY
IMPORT_MESSAGES = 20  # more old ones than this in a day are an import
PLAUSIBLE = 0.5  # a certainty
ASKED_SECONDS = 14 * DAY  # about mail that went to Uncategorized

NEWEST = Note("newest unsorted", list[int])  # messages


def places(view: View) -> list[Place]:
    limit = view.settings.cards_per_view
    return (_unsorted(view, view.store.notes.get(NEWEST) or []) if _shows_all(view) else _in_doubt(view))[:limit]


def keep_up(view: View) -> Plan:
    """New mail pushes out the oldest. An import only fills what room there is, or each part would replace the cards."""
    last, limit = view.store.notes.get(NEWEST), view.settings.cards_per_view
    if not _shows_all(view):
        return Plan.clearing(NEWEST) if last else Plan()
    messages = {place.message for place in (*_unsorted(view, last or []), *_newcomers(view))}
    dates = view.store.messages.dates(messages)
    newest = sorted(messages, key=lambda message: (-dates[message], message))
    if last is None or len(newest) < limit:
        rest = view.store.places.mail_in(view.folders.having(*UNSORTED), limit=limit + SPARE)
        newest = [*(newest if last else []), *(place.message for place in rest)]
    newest = list(dict.fromkeys(newest))[: limit + SPARE]
    return Plan() if newest == last else Plan.noting(NEWEST, newest)


def _shows_all(view: View) -> bool:
    return not (view.layout.is_compact and view.settings.moves_unasked)


def _unsorted(view: View, messages: list[int]) -> list[Place]:
    """A copy of each that still is, in their order."""
    folders, copies = {folder.id for folder in view.folders.having(*UNSORTED)}, view.store.places.of(messages)
    waiting = ([place for place in own if place.folder in folders] for own in copies.values())
    return [own[0] for own in waiting if own]


def _newcomers(view: View) -> list[Place]:
    folders, limit = view.folders.having(*UNSORTED), view.settings.cards_per_view
    latest = [place for folder in folders for place in view.store.places.put_last(folder.id, limit + IMPORT_MESSAGES)]
    latest = [place for place in latest if place.uid >= view.folders.by_id[place.folder].first_arrival]
    messages = [place.message for place in latest]
    dates, stays = view.store.messages.dates(messages), view.store.provenance.stays(messages)
    old = {m for m in messages if stays[m].arrived_at > max(view.now - DAY, dates[m] + OLD_SECONDS)}
    return [place for place in latest if len(old) <= IMPORT_MESSAGES or place.message not in old]


def _in_doubt(view: View) -> list[Place]:
    """What went to Uncategorized once it was read, and has a plausible guess. In move mode it is only read there."""
    entries = view.store.journal.unasked_between(view.now - ASKED_SECONDS, horizon(view.now), [Reason.UNSURE])
    unsure = [entry.message for entry in reversed(entries) if entry.flags & SEEN or view.settings.mode is Mode.MOVE]
    verdicts = view.store.verdicts.of(unsure)
    plausible = [message for message in unsure if message in verdicts and verdicts[message].certainty >= PLAUSIBLE]
    return [
        place
        for place in _unsorted(view, plausible)
        if place.flags & SEEN and view.folders.by_id[place.folder].role is Role.UNCATEGORIZED
    ]
