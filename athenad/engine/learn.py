"""Keeps the model equal to the lessons in the store, and the lessons equal to where mail sits."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np

from athenad.domain.folders import Folders, Role
from athenad.domain.shared_notes import DISAPPEARED, LESSONS_CHANGED, LOSS_ACCEPTED, TUNING, Rehearsal, Tuning
from athenad.domain.training import Copy, Filing, Standing, is_mass_disappearance, standing
from athenad.engine import snapshot
from athenad.model.certainty.track_record import Tried, needed_certainty
from athenad.model.classifier import blend
from athenad.model.classifier.ranking import TUNING_MESSAGES, Blend, first_choices, is_tuning_due
from athenad.store.messages import Reading
from athenad.store.store import Store
from athenad.text.features import Lesson

log = logging.getLogger(__name__)

FEW_WITHOUT_A_KIND = 2  # messages of a folder
CHANGES_PER_SNAPSHOT = 500


class Learner:
    def __init__(
        self, store: Store, *, use_snapshot: bool = True, still_alive: Callable[[], None] = lambda: None
    ) -> None:
        """`still_alive` is called now and then, since learning a large mailbox afresh takes minutes."""
        self._store, self._still_alive = store, still_alive
        self._unsaved = 0  # lessons changed since the snapshot
        self.model = Blend(names=_names(store.folders.all()))
        if tuning := self._tuning():
            self.model.weights = np.array([tuning.weights[name] for name in blend.NAMES])
            self.model.track_record = tuning.track_record
        with store.db.snapshot():
            resumed = snapshot.load(store) if use_snapshot else None
            if resumed:
                self.model.tables = resumed.tables
                self._change_model(add=resumed.learned_since, remove=resumed.unlearned_since)
            else:
                self._change_model(add=store.lessons.newest())
            self._look_for_kinds()

    @property
    def is_tuned(self) -> bool:
        return self._tuning() is not None

    def update(self, now: float, *, complete: bool) -> int:
        """Returns how many lessons changed. Until a sync is `complete`, missing mail may only be on its way."""
        folders = self._store.folders.all()
        self.model.names = _names(folders)
        due = self._store.lessons.due(now)
        trust_absence = complete and not self._is_surprised(folders)
        chunks = self.model.tables.in_chunks(due)
        changed = sum(self._update(chunk, folders, now, trust_absence=trust_absence) for chunk in chunks)
        if changed and not self.model.tables.has_kinds:
            self._look_for_kinds()
        return changed

    def renew(self, readings: Mapping[int, Reading]) -> None:
        """Swaps messages' features for newer ones. What they are learned as stays, so nothing is judged anew."""
        lessons, filings = self._store.lessons, sorted(self._store.lessons.of(readings.keys()))
        old = lessons.with_features(filings)
        with self._store.db.transaction():
            self._store.messages.renew(readings)
            lessons.touch(self._store.messages.fakes([filing.message for filing in filings]))  # to be unlearned
        changed = [pair for pair in zip(old, lessons.with_features(filings), strict=True) if not _count_alike(*pair)]
        self.model.tables.remove([before for before, _ in changed])
        self.model.tables.add([after for _, after in changed])
        self._unsaved += len(filings)
        self._look_for_kinds()

    def tune_if_due(self, threshold: float) -> bool:
        notes, size = self._store.notes, self.model.tables.size
        changes, last = notes.get(LESSONS_CHANGED) or 0, self._tuning()
        changes_since = changes - last.at_change if last else size  # with none, all is new
        if not is_tuning_due(changes_since, size):
            return False
        newest = self._store.lessons.with_features(self._store.lessons.newest(limit=TUNING_MESSAGES))
        rankings = self.model.tune(newest)
        weights = dict(zip(blend.NAMES, self.model.weights.tolist(), strict=True))
        record = self.model.track_record
        rehearsal = _rehearsal(first_choices(newest, rankings), needed_certainty(record, threshold))
        notes.set(TUNING, Tuning(weights, at_change=changes, rehearsal=rehearsal, track_record=record))
        return True

    def save(self) -> None:
        self._unsaved = 0
        snapshot.save(self._store, self.model.tables)

    def save_if_worthwhile(self) -> None:
        if self._unsaved >= CHANGES_PER_SNAPSHOT:
            self.save()

    def _look_for_kinds(self) -> None:
        """A few messages that the server withholds must not keep kinds out of use for good."""
        lessons = self._store.lessons
        self.model.tables.has_kinds = not any(
            lacking > max(FEW_WITHOUT_A_KIND, lessons.sizes()[folder] / 2)
            for folder, lacking in lessons.without_a_kind().items()
        )

    def _tuning(self) -> Tuning | None:
        """One made with other signals, by another release, counts as none."""
        tuning = self._store.notes.get(TUNING)
        return tuning if tuning and tuning.weights.keys() == set(blend.NAMES) else None

    def _is_surprised(self, folders: Folders) -> bool:
        """Notes a mass disappearance, which pauses filing until the mail is back or the owner accepts the loss."""
        notes = self._store.notes
        vanished = {} if notes.get(LOSS_ACCEPTED) else self._store.lessons.vanished()
        empty = [folder.id for folder in folders if not folder.status.messages]
        is_surprised = is_mass_disappearance(vanished, self.model.tables.size, empty)
        if is_surprised and not notes.get(DISAPPEARED):
            log.warning("%d filed messages have disappeared. Filing is paused.", sum(vanished.values()))
        notes.set(DISAPPEARED, sum(vanished.values()) if is_surprised else None)
        notes.set(LOSS_ACCEPTED, None)
        return is_surprised

    def _update(self, messages: Sequence[int], folders: Folders, now: float, *, trust_absence: bool) -> int:
        store = self._store
        places = store.places.of(messages)
        messages = [message for message in messages if places[message] or trust_absence]
        if not messages:
            return 0
        wanted: set[Filing] = set()
        news: dict[int, Standing] = {}
        fakes = store.messages.fakes(messages)  # they copy the real sender's words, so that mail would follow them
        for message, history in store.lessons.histories(messages).items():
            if history.suggested is not None and history.suggested not in folders.by_id:
                history = history._replace(suggested=None)
            copies = [Copy(folders.by_id[place.folder], place.flags) for place in places[message]]
            result = standing(copies, history, now)
            if message not in fakes:
                wanted.update(Filing(message, folder) for folder in result.lessons)
            if result.guess != history.guess or result.outcome:
                news[message] = result
        had = store.lessons.of(messages)
        junked = store.provenance.junked(filing.message for filing in had - wanted) - fakes
        wanted.update(filing for filing in had if filing.message in junked and filing.folder in self.model.names)
        add, remove = sorted(wanted - had), sorted(had - wanted)
        with store.db.transaction():
            store.lessons.change(add=add, remove=remove)
            store.lessons.record(news)
            store.lessons.settle(messages, now)
            store.notes.set(LESSONS_CHANGED, (store.notes.get(LESSONS_CHANGED) or 0) + len(add) + len(remove))
        self._change_model(add=add, remove=remove)
        return len(add) + len(remove)

    def _change_model(self, *, add: Sequence[Filing], remove: Sequence[Filing] = ()) -> None:
        for lessons in self._in_chunks(remove):
            self.model.tables.remove(lessons)
        for lessons in self._in_chunks(add):
            self.model.tables.add(lessons)
        self._unsaved += len(add) + len(remove)

    def _in_chunks(self, filings: Sequence[Filing]) -> Iterator[list[Lesson]]:
        """So that the features of a whole mailbox are never in memory at once."""
        for chunk in self.model.tables.in_chunks(filings):
            self._still_alive()
            yield self._store.lessons.with_features(chunk)


def _names(folders: Folders) -> dict[int, str]:
    return {folder.id: folder.path for folder in folders.having(Role.CLASS)}


def _count_alike(one: Lesson, other: Lesson) -> bool:
    """As most do after most changes, which spares the tables the work."""
    a, b = one.features, other.features
    arrays = ((a.terms, b.terms), (a.counts, b.counts), (a.trails, b.trails))
    return a.date == b.date and all(np.array_equal(*pair) for pair in arrays)


def _rehearsal(tried: list[Tried], needed: float) -> Rehearsal:
    sure = [one for one in tried if one.certainty >= needed]
    return Rehearsal(
        messages=len(tried),
        right=sum(one.was_right for one in tried),
        sure=len(sure),
        sure_and_right=sum(one.was_right for one in sure),
    )
