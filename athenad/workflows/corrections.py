"""Learns what the owner's moves say: a hold, a correction, or that a message is archived."""

from collections import Counter
from dataclasses import replace
from functools import cache, partial

from athenad.domain.aside.blocks import BLOCKS
from athenad.domain.clock import has_passed
from athenad.domain.folders import ARCHIVES, RULE_TARGETS, UNSORTED, Role
from athenad.domain.mail import DAY, HOUR, SEEN, Heading, Trait
from athenad.domain.moves.habits import BUSY_POSTS
from athenad.domain.notes import Note
from athenad.domain.plan import Plan
from athenad.domain.rules import named_folders
from athenad.domain.rules.named_folders import AFTER_READING, LAST_MEANT
from athenad.domain.rules.origins import Origin, OriginKind
from athenad.domain.rules.owner_moves import MAX_ORIGINS_AT_ONCE, Filed, OwnerMove, after_filing, new_holds
from athenad.domain.rules.rulebook import CORRECTIONS, HOLDS, Correction, Effect, Scope
from athenad.domain.shared_notes import ARCHIVED, LAST_DRAG_BACK
from athenad.domain.training import CONSENT_SECONDS
from athenad.model.topics.claims import Claim
from athenad.text.features import conversation
from athenad.text.tokens import steady_address
from athenad.workflows import older_mail
from athenad.workflows.base import Workflow
from athenad.workflows.batches.filing import withdraw_adoptions
from athenad.workflows.common.owner_moves import between
from athenad.workflows.view import View

# Whatever the first look after file_archived was set finds in an archive may have been put there before.
WATCHING_ARCHIVES = Note("watching archives", bool)

# To move mail is to tidy up, unless athenad judged it this lately or it is bulk and among its origin's newest.
CORRECTABLE_SECONDS = 30 * DAY
CORRECTABLE_NEWEST = 10
BUSY_LIST_SECONDS = 7 * DAY  # nobody moves all that a list has sent between two corrections


class Correcting(Workflow):
    def hear(self, view: View, moves: list[OwnerMove]) -> Plan:
        plan = _follow_renames(view, moves) + _archived(view, moves)
        if dragged_back := _dragged_back(view, moves):
            plan += Plan.noting(LAST_DRAG_BACK, view.now)
        if said := _holds(view, dragged_back) + _corrections(view, moves):
            plan += said + Plan(cancelled=view.store.journal.planned_unasked())  # to be decided again
        return plan


def withdraw(view: View, name: str) -> Plan:
    """All that was learned of that list or sender. The name is as `rules` lists it, or else as its mail has it."""
    if plan := _withdraw(view, name):
        return plan
    meant = view.store.messages.senders_written_as(name)
    if len(meant) > 1:  # the address of a relay or a group
        return Plan()
    return _withdraw(view, meant[0] if meant else steady_address(name, is_bulk=True))


def _withdraw(view: View, name: str) -> Plan:
    def is_meant(origin: Origin) -> bool:
        return name in (origin.name, origin.phrase)

    said = [key for key in view.rulebook.corrections if is_meant(Origin.from_key(key))]
    address = Origin.from_key(f"{OriginKind.SENDER}:{name}").name  # a hold is for all relays
    holds = [sender for sender, held in view.rulebook.holds.items() if address in (sender, held.list_id or sender)]
    adopted = {key for key in view.adoptions if is_meant(Claim.from_key(key).origin)}
    plan = Plan.clearing(*map(CORRECTIONS.of, said), *map(HOLDS.of, holds)) + withdraw_adoptions(view, adopted)
    blocks = view.store.notes.all(BLOCKS)
    if ended := [key for key, block in blocks.items() if is_meant(block.on.origin) or name == block.on.list_id]:
        plan += Plan.clearing(*map(BLOCKS.of, ended)) + Plan(cancelled=view.store.journal.planned_unasked())
    return plan


def _archived(view: View, moves: list[OwnerMove]) -> Plan:
    is_watching = bool(view.store.notes.get(WATCHING_ARCHIVES))
    if is_watching != view.settings.file_archived:
        return Plan.clearing(WATCHING_ARCHIVES) if is_watching else Plan.noting(WATCHING_ARCHIVES, value=True)
    archived = between(view, moves, [Role.WATCHED], ARCHIVES) if is_watching else []
    return Plan.noting_all(ARCHIVED, {move.message: view.now for move in archived})


def _dragged_back(view: View, moves: list[OwnerMove]) -> list[OwnerMove]:
    def was_dragged_back(move: OwnerMove) -> bool:
        """A filter may deliver to both folders. But where folders are labels, a drag may leave ours on."""
        if any(entry.target == move.source for entry in view.store.journal.of_message(move.message)):
            return True
        is_filed = view.folders.by_id[move.source].role in (Role.CLASS, Role.UNCATEGORIZED)
        return is_filed and not view.places_in(move.message, move.source)

    return list(filter(was_dragged_back, between(view, moves, (*RULE_TARGETS, Role.UNCATEGORIZED), [Role.WATCHED])))


def _holds(view: View, dragged_back: list[OwnerMove]) -> Plan:
    @cache
    def dates_of(origin: Origin) -> list[int]:
        newest = view.store.places.newest_from(origin, BUSY_POSTS)
        return [heading.date for heading in view.store.messages.headings(newest).values()]

    headings = view.store.messages.headings(move.message for move in dragged_back).values()
    return Plan.noting_all(HOLDS, new_holds(headings, view.rulebook.holds, dates_of, view.now))


def _follow_renames(view: View, moves: list[OwnerMove]) -> Plan:
    """On some servers a folder that is renamed seems to go, and its mail to turn up in a new one."""
    new = {folder.id for folder in view.folders if folder.started_after(view.now - HOUR)}
    successors = {
        move.source: move.target for move in moves if move.target in new and not view.folders.get(move.source)
    }

    def now_called(folder: int) -> int:
        return successors.get(folder, folder)

    stored = view.store.notes.all(LAST_MEANT)
    meant = named_folders.all_meant(view.settings, view.folders, {typed: now_called(stored[typed]) for typed in stored})
    plan = Plan.noting_all(LAST_MEANT, dict.fromkeys(stored) | meant) if meant != stored else Plan()
    for key, said in view.rulebook.corrections.items() if successors else ():
        followed = replace(said, folder=now_called(said.folder), instead_of=frozenset(map(now_called, said.instead_of)))
        plan += Plan.noting(CORRECTIONS.of(key), followed)
    for folder in successors.keys() & view.store.notes.all(AFTER_READING).keys():
        plan += Plan.noting(AFTER_READING.of(successors[folder]), value=True)
    return plan


def _corrections(view: View, moves: list[OwnerMove]) -> Plan:
    by_origin: dict[Origin, list[Filed]] = {}
    for filed in _filings(view, moves):
        if origin := view.rulebook.origin_of(filed.heading):
            by_origin.setdefault(origin, []).append(filed)
    corrected = [origin for origin, own in by_origin.items() if any(one.guess != one.folder.id for one in own)]
    if len(corrected) > MAX_ORIGINS_AT_ONCE:
        return Plan()

    plan, taken_back = Plan(), _taken_back(view, moves)
    for origin in dict.fromkeys([*by_origin, *taken_back]):
        stored, filings = view.rulebook.corrections.get(origin.key), by_origin.get(origin, [])
        is_void = stored and (origin in taken_back or _has_lapsed(view, origin, stored, filings[0].heading))
        latest = None if is_void else stored
        for filed in filings:
            latest = after_filing(latest, filed, origin, partial(_spread, view), view.now)
        if latest != stored:
            plan += Plan.noting_all(CORRECTIONS, {origin.key: latest}) + older_mail.after_correction(origin)
    return plan


def _filings(view: View, moves: list[OwnerMove]) -> list[Filed]:
    """Those that say where new mail is to go. By date."""
    moves = between(view, moves, (*UNSORTED, Role.CLASS), [Role.CLASS])
    headings = view.store.messages.headings(move.message for move in moves)
    judged = view.store.verdicts.judged(headings)
    trails = view.store.messages.trails(headings)
    newest_from = cache(partial(view.store.places.newest_from, limit=CORRECTABLE_NEWEST))

    def filing(move: OwnerMove, heading: Heading) -> Filed | None:
        to, verdict, origin = (
            view.folders.by_id[move.target],
            judged.get(move.message),
            view.rulebook.origin_of(heading),
        )
        is_confirmed = move.source == move.target  # perhaps on a card that is older than the rule
        if view.rulebook.is_written_for(heading) or (is_confirmed and view.rulebook.rule_for(heading)):
            return None
        thread = conversation(heading, trails.get(move.message, ()))
        if verdict and verdict.folder and not has_passed(CORRECTABLE_SECONDS, since=verdict.at, now=view.now):
            return Filed(heading, to, verdict.folder, verdict.was_sure, thread)
        is_refiled_bulk = heading.has(Trait.BULK) and view.learned_folder(move.source)
        if origin and is_refiled_bulk and move.message in newest_from(origin):
            return Filed(heading, to, guess=move.source, was_sure=True, conversation=thread)
        return None

    filings = filter(None, (filing(move, headings[move.message]) for move in moves))
    return sorted(filings, key=lambda filed: filed.heading.date)


def _taken_back(view: View, moves: list[OwnerMove]) -> list[Origin]:
    """Where a message whose move was a correction is unsorted again, as after an undo."""
    moves = between(view, moves, [Role.CLASS], UNSORTED)
    return [
        origin
        for heading in view.store.messages.headings(move.message for move in moves).values()
        if (origin := view.rulebook.origin_of(heading))
        and (said := view.rulebook.corrections.get(origin.key))
        and heading.identity in said.identities
    ]


def _has_lapsed(view: View, origin: Origin, first: Correction, second: Heading) -> bool:
    """Two corrections are not running if the owner has let later mail stay elsewhere."""
    is_excused = second.has(Trait.BULK) and not has_passed(BUSY_LIST_SECONDS, since=first.at, now=view.now)
    if first.effect is not Effect.NONE or is_excused:
        return False
    mail = older_mail.mail_from(view, origin, first.scope)
    elsewhere = [place for place in mail if place.folder != first.folder and view.learned_folder(place.folder)]
    stays = view.store.provenance.stays([place.message for place in elsewhere])
    later = [(place, at) for place in elsewhere if (at := stays[place.message].arrived_at) > first.at]
    return any(place.flags & SEEN or has_passed(CONSENT_SECONDS, since=at, now=view.now) for place, at in later)


def _spread(view: View, origin: Origin, scope: Scope) -> Counter[int]:
    mail = older_mail.mail_from(view, origin, scope)
    return Counter(place.folder for place in mail if view.learned_folder(place.folder))


WORKFLOW = Correcting()
