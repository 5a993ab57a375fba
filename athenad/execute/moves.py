"""Sends the journal's moves, and finishes those whose answer was lost."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence, Set
from contextlib import suppress
from typing import NamedTuple

from athenad.domain.backoff import Backoff
from athenad.domain.errors import Refused
from athenad.domain.folders import NEVER_A_TARGET, OUTGOING, Folder, Folders, Role
from athenad.domain.mail import DELETED, SEEN, Marks, Place
from athenad.domain.moves.recovery import originals_of
from athenad.domain.plan import MAY_CREATE_FOLDER, PUTTING_ASIDE, Entry, Progress, Reason
from athenad.domain.warnings import Cause, WarningKind
from athenad.execute.folders import FolderMaker
from athenad.execute.verify import Misnumbered, copies_among, open_and_verify
from athenad.imap import changes
from athenad.imap.replies import Fetched
from athenad.imap.server import Server
from athenad.store.store import Store

log = logging.getLogger(__name__)

MOVES_PER_PASS, COMMANDS_PER_PASS = 500, 100
MAX_EMPTY_ANSWERS = 2
MAX_RENUMBERINGS = 2  # of a folder, with no move out of it between them

_FOR_DOUBTFUL_MAIL = (Role.UNCATEGORIZED, Role.STRANGERS, Role.BLOCKED)

Planned = Mapping[Entry, Place]  # each with the copy that it means, as that is now
Gate = Callable[[Planned], Set[Entry]]  # which of them may still be sent


class _Route(NamedTuple):
    source: int
    target: int | None
    target_path: str

    @classmethod
    def of(cls, entry: Entry) -> "_Route":
        return cls(entry.source, entry.target, entry.target_path)


class _NoWayOut(Refused):
    """The originals could not be removed, so each move would leave a copy."""


class Mover:
    def __init__(self, server: Server, store: Store) -> None:
        self._server, self._store = server, store
        self._backoff = Backoff()  # by target
        self._source_backoff = Backoff()
        self._just_created: set[str] = set()  # folders that no sync has found yet
        self._created_in_this_run: set[str] = set()  # mail may go to one from several sources
        self._renumbered_in_this_run: set[int] = set()
        self._renumberings = Counter[int]()  # by source
        self._misplaced: set[int] = set()  # entries at whose UID other mail was found
        self._unconfirmed = Counter[int]()  # by entry, how often it got an OK

    def run(self, gate: Gate, now: float) -> int:
        """Sends a slice of what is planned, and returns how many moves it tried or dropped."""
        self._withdraw_outlived_warnings()
        due, folders = self._next_slice(now), self._store.folders.all()
        located = originals_of(due, self._store.places.of(entry.message for entry in due), folders)
        allowed = gate(located)
        # That a message is missing from a folder proves nothing while the folder is being read again.
        unwanted = [e for e in due if e not in allowed and (e in located or e.source not in folders.being_read)]
        self._drop(unwanted)
        self._created_in_this_run, self._renumbered_in_this_run = set(), set()
        commands = _in_commands({entry: located[entry] for entry in due if entry in allowed})[:COMMANDS_PER_PASS]
        for command in commands:
            self._try(command, gate, now)
        return len(unwanted) + sum(map(len, commands))

    def _next_slice(self, now: float) -> list[Entry]:
        """Identical twins go in one slice, or the gate would keep the second for being filed already."""
        journal = self._store.journal
        first = journal.planned(
            limit=MOVES_PER_PASS,
            not_to=self._backoff.delayed(now),
            not_from=self._source_backoff.delayed(now),
            no_batches_from=self._store.folders.all().being_read,
        )
        routes = set(map(_Route.of, first))
        planned = (e for e in journal.under_way(entry.message for entry in first) if e.progress is Progress.PLANNED)
        return list(dict.fromkeys([*first, *(twin for twin in planned if _Route.of(twin) in routes)]))

    def _try(self, command: Planned, gate: Gate, now: float) -> None:
        first = next(iter(command))
        if self._is_held_back(first, now) or first.source in self._renumbered_in_this_run:
            return
        try:
            self._move(command, gate)
        except Misnumbered as misnumbered:  # they stay planned until the sync has read the folder again
            self._note_renumbering(command, misnumbered, now)
        except _NoWayOut as refusal:
            self._source_backoff.start(first.source_path, now)
            if not self._has_originals_left(first.source):  # whose warning says it
                self._store.warnings.show(Cause(WarningKind.CANNOT_DELETE, first.source), str(refusal))
        except Refused as refusal:
            self._back_off(first.target_path, refusal, now)

    def _note_renumbering(self, command: Planned, misnumbered: Misnumbered, now: float) -> None:
        """A message that is never where the store has it must not stop the rest."""
        misplaced = {entry.id for entry, place in command.items() if place.uid in misnumbered.strange_uids}
        self._drop([entry for entry in command if entry.id in misplaced & self._misplaced])
        self._misplaced ^= misplaced
        first = next(iter(command))
        self._renumbered_in_this_run.add(first.source)
        self._renumberings[first.source] += 1
        if self._renumberings[first.source] > MAX_RENUMBERINGS:
            self._back_off(first.target_path, misnumbered, now)

    def _back_off(self, target_path: str, refusal: Refused, now: float) -> None:
        self._backoff.start(target_path, now)
        self._store.warnings.show(
            Cause(WarningKind.MOVE_REFUSED, path=target_path),
            f"The server refused a move to {target_path}: {refusal} The mail stays where it is, and the "
            "move will be tried again. If the mailbox is over its quota, free some space.",
        )

    def _withdraw_outlived_warnings(self) -> None:
        warnings, journal = self._store.warnings, self._store.journal
        for cause in warnings.causes(WarningKind.MOVE_REFUSED) | warnings.causes(WarningKind.CANNOT_DELETE):
            if not journal.has_planned(source=cause.folder, target_path=cause.path or None):
                warnings.withdraw(cause)

    def retries(self, now: float) -> list[float]:
        return self._backoff.ends(now) + self._source_backoff.ends(now)

    def finish_lost_moves(self, *, made: Sequence[Entry], half_made: Sequence[Entry]) -> None:
        folders = self._store.folders.all()
        ours = {(entry.message, entry.source, entry.target) for entry in (*made, *half_made)}
        if ours:  # the sync has taken them for the owner's
            owner_moves = self._store.owner_moves
            owner_moves.remove(
                [move.id for move in owner_moves.all() if (move.message, move.source, move.target) in ours]
            )
        self._record_as_done(made, folders)
        refused = set()
        for source in (folders.by_id[number] for number in {entry.source for entry in half_made}):
            entries = [entry for entry in half_made if entry.source == source.id]
            try:
                self._purge_originals(source, open_and_verify(self._server, self._store, source, entries).keys())
            except Misnumbered:
                continue  # they stay sent
            except Refused as refusal:
                refused.add(cause := Cause(WarningKind.ORIGINALS_LEFT, source.id))
                self._store.warnings.show(
                    cause,
                    f"Copied mail is still in {source.path} too: {refusal} Removing it will be tried again, and until "
                    "then no more is moved from there.",
                )
            else:
                self._record_as_done(entries, folders)
        self._store.warnings.clear(WarningKind.ORIGINALS_LEFT, keeping=refused)

    def _is_held_back(self, entry: Entry, now: float) -> bool:
        return self._backoff.delays(entry.target_path, now) or self._source_backoff.delays(entry.source_path, now)

    def _has_originals_left(self, source: int) -> bool:
        return Cause(WarningKind.ORIGINALS_LEFT, source) in self._store.warnings.all()

    def _move(self, command: Planned, gate: Gate) -> None:
        first, folders = next(iter(command)), self._store.folders.all()
        source, target = folders.by_id[first.source], folders.get(first.target)
        if first.target is None and first.reason in MAY_CREATE_FOLDER:
            self._create(first.target_path, folders)
            return  # they stay planned until the next sync has found it
        self._just_created.discard(first.target_path)
        if target is None or source == target or not _may_take(target, first):
            self._drop(list(command))
            return
        at_their_uids = [entry._replace(uid=place.uid) for entry, place in command.items()]
        fresh = open_and_verify(self._server, self._store, source, at_their_uids)
        del self._renumberings[source.id]
        ready = _still_allowed(command, fresh, gate)
        self._drop([entry for entry in command if entry not in ready])
        if ready:
            self._refuse_if_nothing_comes_of_it(list(ready))
            self._refuse_without_a_way_out(source)
            self._strip_tags({place.uid: fresh[place.uid].marks for place in ready.values()})
            self._mark_the_woken_unread(ready)
            vouched_for = self._send([entry._replace(uid=place.uid) for entry, place in ready.items()], source, target)
            self._stop_vouching(target, [new for old, new in vouched_for.items() if not fresh[old].is_vouched_for])

    def _refuse_if_nothing_comes_of_it(self, entries: list[Entry]) -> None:
        if any(self._unconfirmed[entry.id] >= MAX_EMPTY_ANSWERS for entry in entries):
            self._unconfirmed -= Counter(entry.id for entry in entries)  # for one more try after the wait
            raise Refused("It answers OK, but the mail does not get there.")

    def _refuse_without_a_way_out(self, source: Folder) -> None:
        """A server may answer OK to a deletion that it does not make (RFC 4314, section 4). MOVE fails as a whole."""
        if self._server.can("MOVE") or source.role is Role.ALL_MAIL:
            return
        if self._has_originals_left(source.id) or not self._server.may_delete_from(source.path):
            raise _NoWayOut(
                f"The server does not let this login delete from {source.path}, so no mail can be moved out of it. "
                "It stays where it is. Ask for that right, or use mode: tag."
            )

    def _strip_tags(self, marks: dict[int, Marks]) -> None:
        """MOVE and COPY would carry them along."""
        for tag in {tag for one in marks.values() for tag in one.tag.split()}:
            changes.remove_keyword(self._server, [uid for uid, one in marks.items() if tag in one.tag.split()], tag)

    def _mark_the_woken_unread(self, ready: Planned) -> None:
        """Before the move, so that no crash can bring one back read."""
        if uids := [place.uid for entry, place in ready.items() if entry.reason is Reason.WOKEN and place.flags & SEEN]:
            changes.mark_unread(self._server, uids)

    def _stop_vouching(self, target: Folder, uids: Collection[int]) -> None:
        """mox takes a move to an ordinary folder for the owner's word that the mail is no spam, and learns it."""
        if uids and target.role in _FOR_DOUBTFUL_MAIL:
            with suppress(Refused):  # the move has been made all the same
                if self._server.open(target.path, write=True).status.uidvalidity == target.uidvalidity:
                    changes.stop_vouching(self._server, uids)

    def _send(self, entries: list[Entry], source: Folder, target: Folder) -> dict[int, int]:
        """Returns the UIDs of the copies that are vouched for, by those of their originals."""
        server, store = self._server, self._store
        with store.db.durable_transaction():
            store.journal.mark_sent(entries, source, target)
        only_labels = source.role is Role.ALL_MAIL  # nothing leaves it
        in_one_step = server.can("MOVE") and not only_labels
        transfer = changes.move if in_one_step else changes.copy
        copied = transfer(server, [entry.uid for entry in entries], target.path)

        # An OK proves nothing: what is not seen in the target stays sent, to be looked for after the next sync.
        named = {copied.new_uids[entry.uid]: entry for entry in entries if entry.uid in copied.new_uids}
        self._unconfirmed.update(entry.id for entry in entries)
        try:
            arrived = (server.message_ids(target.path, target.uidvalidity, named.keys()) or {}) if named else {}
        except Refused:
            return {}
        copies = copies_among(arrived, named, store)
        if copies and not in_one_step and not only_labels:
            self._purge_originals(source, open_and_verify(server, store, source, list(copies)).keys())
        with store.db.transaction():
            if in_one_step:
                store.places.remove(source.id, [entry.uid for entry in copies])
            store.places.add(target.id, copies.values())
            self._record_as_done([entry._replace(target=target.id) for entry in copies], Folders([target]))
        return {named[uid].uid: uid for uid, copy in arrived.items() if copy.is_vouched_for}

    def _purge_originals(self, source: Folder, uids: Collection[int]) -> None:
        changes.purge(self._server, uids)
        left = self._server.message_ids(source.path, source.uidvalidity, uids, write=True) or {}
        if any(not one.marks.flags & DELETED for one in left.values()):
            raise Refused("It ignores the deletion of the originals.")
        self._store.places.set_marks(source.id, dict.fromkeys(uids, Marks(DELETED)))

    def _record_as_done(self, entries: Sequence[Entry], folders: Folders) -> None:
        if not entries:
            return
        with self._store.db.transaction():
            self._store.journal.mark_done(entries)
            for entry in entries:
                del self._unconfirmed[entry.id]
                target = folders.get(entry.target)
                assert target, "a move is only sent to, or found in, a folder that exists"
                self._store.provenance.moved_by_us(entry, target)
                if entry.reason is Reason.UNDO and entry.batch is not None:  # which is no word against its tag
                    self._store.verdicts.tag_again(entry.message)
                if entry.batch is None:
                    log.info("Move %d (%s): %s → %s", entry.id, entry.reason, entry.source_path, target.path)

    def _drop(self, entries: list[Entry]) -> None:
        if entries:
            self._store.journal.mark([entry.id for entry in entries], Progress.DROPPED)

    def _create(self, path: str, folders: Folders) -> None:
        if path in self._created_in_this_run:
            return
        self._created_in_this_run.add(path)
        if path in self._just_created:
            self._just_created.remove(path)
            raise Refused("It made the folder under another name; choose a plainer one.")
        FolderMaker(self._server, folders).make(path)
        self._just_created.add(path)


def _may_take(target: Folder, entry: Entry) -> bool:
    """A folder that is made for a move may turn out to have a special name."""
    if entry.reason in PUTTING_ASIDE:
        return target.role is PUTTING_ASIDE[entry.reason]
    return target.role not in NEVER_A_TARGET and not (target.role in OUTGOING and entry.reason in MAY_CREATE_FOLDER)


def _still_allowed(command: Planned, fresh: Mapping[int, Fetched], gate: Gate) -> Planned:
    """Of those that are still there. The gate is asked again wherever the owner has just changed a flag."""
    present = {
        e: place._replace(flags=fresh[place.uid].marks.flags) for e, place in command.items() if place.uid in fresh
    }
    reflagged = {entry: place for entry, place in present.items() if place != command[entry]}
    stopped = reflagged.keys() - gate(reflagged)
    return {entry: place for entry, place in present.items() if entry not in stopped}


def _in_commands(planned: Planned) -> list[Planned]:
    """Moves that share a route go in one command, but the mail of an undo has to arrive in the order of the journal.

    A server moves the messages of one command by rising UID.
    """
    by_route: defaultdict[_Route, dict[Entry, Place]] = defaultdict(dict)
    in_order: list[dict[Entry, Place]] = []
    previous: Entry | None = None
    for entry, place in planned.items():
        if entry.reason is not Reason.UNDO:
            by_route[_Route.of(entry)][entry] = place
            continue
        if previous is None or _Route.of(previous) != _Route.of(entry) or planned[previous].uid > place.uid:
            in_order.append({})
        in_order[-1][entry], previous = place, entry
    return [*by_route.values(), *in_order]
