"""The model's counts on disk, which spare a start from learning everything again. It is only a cache."""

import logging
import zipfile
from typing import NamedTuple

import numpy as np

from athenad import private_files
from athenad.domain.training import Filing
from athenad.model.classifier.tables import Tables
from athenad.store.lessons import LessonKey
from athenad.store.store import SNAPSHOT_NAME, Store

log = logging.getLogger(__name__)

FORMAT = 3  # one in another format is not used


class Loaded(NamedTuple):
    tables: Tables
    learned_since: list[Filing]
    unlearned_since: list[Filing]


def save(store: Store, tables: Tables) -> None:
    """With the lessons that the tables count. They are named by identity, since another store reuses the ids."""
    path = store.directory / SNAPSHOT_NAME
    spare = path.with_suffix(".new")
    try:
        with private_files.write_anew(spare) as file:
            np.savez(file, allow_pickle=False, format=FORMAT, lessons=_lesson_keys(store), **tables.arrays())
        spare.replace(path)
    except OSError as error:
        spare.unlink(missing_ok=True)
        log.warning("Cannot write %s: %s. The next start will be slower.", path, error.strerror)


def load(store: Store) -> Loaded | None:
    """None if there is none, or it cannot be brought up to date."""
    try:
        with np.load(store.directory / SNAPSHOT_NAME) as saved:
            if saved["format"] != FORMAT:
                return None
            added, removed = _differences(store, saved["lessons"])
            tables = Tables.from_arrays(saved)
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        return None
    ids = store.messages.by_identity([lesson.identity for lesson in added + removed])
    versions = store.messages.feature_versions(ids.values())
    if any(
        one.identity not in ids or versions.get(ids[one.identity]) != one.features_version for one in added + removed
    ):
        return None  # the features that it counted are gone, so they cannot be subtracted
    return Loaded(
        tables,
        learned_since=[Filing(ids[lesson.identity], lesson.folder) for lesson in added],
        unlearned_since=[Filing(ids[lesson.identity], lesson.folder) for lesson in removed],
    )


def _lesson_keys(store: Store) -> np.ndarray:
    return np.fromiter(store.lessons.stream_keys(), np.dtype((np.int64, len(LessonKey._fields))))


def _differences(store: Store, saved: np.ndarray) -> tuple[list[LessonKey], list[LessonKey]]:
    """What has been added since, and what removed."""
    now = _lesson_keys(store)
    both = np.concatenate([now, saved.reshape(-1, len(LessonKey._fields)).astype(np.int64)])
    order = np.lexsort(both.T[::-1])  # which puts a lesson that is in both beside its twin
    rows = both[order]
    has_twin_after = np.all(rows[:-1] == rows[1:], axis=1)
    is_alone = ~(np.append(has_twin_after, [False]) | np.append([False], has_twin_after))[: len(rows)]
    is_of_now = order < len(now)
    added, removed = rows[is_alone & is_of_now].tolist(), rows[is_alone & ~is_of_now].tolist()
    return [LessonKey(*row) for row in added], [LessonKey(*row) for row in removed]
