"""Keeps the model equal to the lessons in the store, and the lessons equal to where mail sits."""

import logging
import os
import zipfile
from collections.abc import Iterable, Sequence

import numpy as np

from athenad.domain.facts import DISAPPEARED, LESSONS_CHANGED, LOSS_ACCEPTED, TUNING, Rehearsal, Tuning
from athenad.domain.folders import Folders, Role
from athenad.domain.training import Copy, Filing, History, is_mass_disappearance, standing
from athenad.model import blend
from athenad.model.classifier import TUNING_MESSAGES, Blend, is_tuning_due
from athenad.model.tables import LEARN_BATCH, Tables
from athenad.store.store import Store

log = logging.getLogger(__name__)

SNAPSHOT = "model.npz"
SNAPSHOT_FORMAT = 1  # a snapshot is only a cache: one in another format is rebuilt from the store
CHANGES_PER_SNAPSHOT = 500


class Learner:
    def __init__(self, store: Store, use_snapshot: bool = True) -> None:
        self._store = store
        self._unsaved = 0
        self.model = Blend(names=_names(store.folders.all()))
        tuning = store.notes.get(TUNING)
        tuned = tuning.weights if tuning else {}
        if tuned.keys() == set(blend.NAMES):
            self.model.weights = np.array([tuned[name] for name in blend.NAMES])
        with store.db.snapshot():
            if not (use_snapshot and self._resume()):
                self._apply(store.lessons.newest(), 1)

    def update(self, now: float, complete: bool) -> bool:
        """Returns whether the model changed. Until a sync is `complete`, missing mail may only be on its way."""
        store, folders = self._store, self._store.folders.all()
        self.model.names = _names(folders)
        due = store.lessons.due(now)
        trust_absence = complete and not self._surprised(folders)
        before = store.notes.get(LESSONS_CHANGED)
        for start in range(0, len(due), LEARN_BATCH):
            self._update(due[start : start + LEARN_BATCH], folders, now, trust_absence)
        return bool(store.notes.get(LESSONS_CHANGED) != before)

    def tune_if_due(self, threshold: float) -> bool:
        notes = self._store.notes
        changed, last = notes.get(LESSONS_CHANGED) or 0, notes.get(TUNING)
        tables = self.model.tables
        if not is_tuning_due(changed - (last.at_change if last else -tables.size), tables.size):
            return False
        newest = self._store.lessons.with_features(self._store.lessons.newest(limit=TUNING_MESSAGES))
        rankings = self.model.tune(newest)
        tried = [
            (r[0].folder == one.folder, r[0].certainty) for r, one in zip(rankings[::-1], newest[::-1], strict=False)
        ]
        sure = [right for right, certainty in tried if certainty >= threshold]
        rehearsal = {
            "messages": len(tried),
            "right": sum(r for r, _ in tried),
            "sure": len(sure),
            "sure_and_right": sum(sure),
        }
        weights = dict(zip(blend.NAMES, self.model.weights.tolist(), strict=True))
        notes.set(TUNING, Tuning(weights, changed, Rehearsal(**rehearsal)))
        return True

    def save(self, force: bool = False) -> None:
        if self._unsaved < CHANGES_PER_SNAPSHOT and not force:
            return
        path, self._unsaved = self._store.directory / SNAPSHOT, 0
        spare = path.with_suffix(".new")
        lessons = self._store.lessons.by_identity()
        try:
            with open(spare, "wb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                np.savez(
                    file, allow_pickle=False, format=SNAPSHOT_FORMAT, lessons=lessons, **self.model.tables.arrays()
                )
            spare.replace(path)
        except OSError as error:
            spare.unlink(missing_ok=True)
            log.warning("Cannot write %s: %s. The next start will be slower.", path, error.strerror)

    def _resume(self) -> bool:
        """Loads the snapshot and applies what has been learned since."""
        try:
            with np.load(self._store.directory / SNAPSHOT) as saved:
                if saved["format"] != SNAPSHOT_FORMAT:
                    return False
                add, remove = _differences(self._store.lessons.by_identity(), saved["lessons"])
                tables = Tables.from_arrays(saved)
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
            return False
        ids = self._store.messages.by_identity([identity for identity, _ in add + remove])
        if any(identity not in ids for identity, _ in remove) or self._store.messages.without_features(ids.values()):
            return False
        self.model.tables = tables
        for pairs, sign in ((remove, -1), (add, 1)):
            self._apply([Filing(ids[identity], folder) for identity, folder in pairs], sign)
        return True

    def _surprised(self, folders: Folders) -> bool:
        notes, tables = self._store.notes, self.model.tables
        vanished = {} if notes.get(LOSS_ACCEPTED) else self._store.lessons.vanished()
        empty = [folder.id for folder in folders if not folder.status.messages]
        surprised = is_mass_disappearance(vanished, tables.size, empty)
        if surprised and not notes.get(DISAPPEARED):
            log.warning("%d filed messages have disappeared. Filing is paused.", sum(vanished.values()))
        notes.set(DISAPPEARED, sum(vanished.values()) if surprised else None)
        notes.set(LOSS_ACCEPTED, None)
        return surprised

    def _update(self, messages: list[int], folders: Folders, now: float, trust_absence: bool) -> None:
        store = self._store
        places = store.places.of(messages)
        messages = [message for message in messages if places[message] or trust_absence]
        if not messages:
            return
        wanted, changed = set[Filing](), {}
        for message, (guess, suggested) in store.lessons.histories(messages).items():
            copies = [Copy(folders.by_id[place.folder], place.flags) for place in places[message]]
            result = standing(copies, History(guess, suggested if folders.get(suggested) else None), now)
            wanted.update(Filing(message, folder) for folder in result.lessons)
            if result.guess != guess or result.outcome:
                changed[message] = result
        had = store.lessons.of(messages)
        add, remove = sorted(wanted - had), sorted(had - wanted)
        with store.db.transaction():
            store.lessons.change(add=add, remove=remove)
            store.lessons.record(changed)
            store.lessons.settle(messages, now)
            store.notes.set(LESSONS_CHANGED, (store.notes.get(LESSONS_CHANGED) or 0) + len(add) + len(remove))
        self._apply(remove, -1)
        self._apply(add, 1)

    def _apply(self, pairs: Sequence[Filing], sign: int) -> None:
        for start in range(0, len(pairs), LEARN_BATCH):
            self.model.tables.add(self._store.lessons.with_features(pairs[start : start + LEARN_BATCH]), sign)
        self._unsaved += len(pairs)


def _names(folders: Folders) -> dict[int, str]:
    return {folder.id: folder.path for folder in folders.having(Role.CLASS)}


def _differences(now: Iterable[tuple[int, int]], saved: np.ndarray) -> tuple[list[tuple[int, int]], ...]:
    current, earlier = set(now), set(zip(*saved.reshape(-1, 2).T.tolist(), strict=True))
    return sorted(current - earlier), sorted(earlier - current)
