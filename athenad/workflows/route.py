"""Judges new mail, and decides what to tag and what to move unasked."""

from zlib import crc32

from athenad.config.schema import StayInInbox
from athenad.domain import tags
from athenad.domain.facts import FIRST_SYNC_DONE
from athenad.domain.folders import INBOX, UNSORTED, Folder, Role
from athenad.domain.mail import Heading
from athenad.domain.plan import Move, Plan, Reason, Verdict
from athenad.domain.timing import Timing
from athenad.model.classifier import Ranking
from athenad.model.policy import MEMORY_SECONDS, Policy
from athenad.workflows import control
from athenad.workflows.view import View

VERDICTS_PER_PASS = 2000


def plan(view: View, only_new: bool = False) -> Plan:
    """With `only_new`, a second look at older mail waits for later."""
    result = Plan()
    if not view.store.notes.get(FIRST_SYNC_DONE):
        return result
    router = _Router(view)
    for folder in view.folders.having(*UNSORTED):
        result += router.plan(folder, only_new)
    return control.brake(view, result) if result.moves else result


def stays(heading: Heading, rules: StayInInbox) -> bool:
    domain = heading.sender.rpartition("@")[2]
    if any(sender in (heading.sender, domain) or domain.endswith(f".{sender}") for sender in rules.senders):
        return True
    return heading.list_id in {name.replace("@", ".") for name in rules.lists}


def uncategorized_path(view: View) -> str | None:
    existing, configured = view.folders.having(Role.UNCATEGORIZED), view.config.folders.uncategorized
    unfit = configured.upper() == INBOX or view.folders.find(configured)  # it exists, as Trash or the like
    return existing[0].path if existing else None if unfit else configured


class _Router:
    def __init__(self, view: View) -> None:
        self._view, config, notes = view, view.config, view.store.bag
        history = view.store.verdicts.acted_on(view.now - MEMORY_SECONDS)
        self._policy = Policy(config.threshold, history, view.now)
        self._active = view.model.knows_enough and not control.why_paused(view)
        self._moving = self._active and config.mode == "move"
        corrections = sum(suggested.corrected for suggested in history)
        learned = notes.get("lessons_changed"), notes.get("tuned_at_change"), corrections, view.model.names
        self._basis = f"{crc32(repr((learned, self._active, config.threshold, config.stay_in_inbox)).encode()):x}"

    def plan(self, folder: Folder, only_new: bool) -> Plan:
        view, store = self._view, self._view.store
        move_before = view.now - view.config.move_after if self._moving else None
        leaves_unsure = folder.role is Role.WATCHED and uncategorized_path(view) is not None
        timing = Timing(arrived_by=move_before, unsure_to=uncategorized_path(view) if leaves_unsure else None)
        due = store.verdicts.due(folder, timing, basis=self._basis, now=view.now, limit=VERDICTS_PER_PASS)
        result = Plan(more=len(due) == VERDICTS_PER_PASS)
        due = [one for one in due if one.is_new or (one.may_move and leaves_unsure) or not only_new]
        messages = [one.place.message for one in due]
        features, headings, places = (
            store.messages.features(messages),
            store.messages.headings(messages),
            store.places.of(messages),
        )
        rankings = (
            view.model.rank([features[message] for message in messages]) if view.model.knows_enough else [[]] * len(due)
        )
        for (place, movable, _), ranking in zip(due, rankings, strict=True):
            # On Gmail a filter may have labelled it already.
            filed = any(view.folders.by_id[other.folder].role is Role.CLASS for other in places[place.message])
            left_alone = filed or stays(headings[place.message], view.config.stay_in_inbox)
            verdict = self._verdict(place.message, [] if left_alone else ranking)
            result.verdicts.append(verdict)
            if movable and (left_alone or f"inbox:{place.message}" in view.dismissed):
                result.held.append(place.message)
            elif movable and verdict.sure:
                result.moves.append(Move(place, view.path(verdict.folder), Reason.FILED, verdict.certainty))
            elif movable and leaves_unsure:
                result.moves.append(Move(place, uncategorized_path(view) or INBOX, Reason.UNSURE, verdict.certainty))
        return result

    def _verdict(self, message: int, ranking: Ranking) -> Verdict:
        if not ranking or ranking[0].folder not in self._view.model.names:
            return Verdict(message, None, 0, False, "", self._basis)
        (folder, certainty), sure = ranking[0], self._policy.is_sure(ranking)
        tag = tags.tag_for(self._view.path(folder)) if sure else tags.UNCATEGORIZED
        return Verdict(message, folder, certainty, sure, tag if self._active else None, self._basis)
