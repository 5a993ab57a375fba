"""The model's word on mail that is not filed yet."""

from collections.abc import Iterable
from typing import NamedTuple

from athenad.domain.folders import Folder
from athenad.domain.mail import DAY, Place
from athenad.domain.plan import Verdict
from athenad.store.database import IN, Database
from athenad.store.journal import OPEN
from athenad.store.places import PLACE, PRESENT

FRESH_LOOKS = 1000  # a folder's newest are looked at after every lesson, the rest daily


class Unsorted(NamedTuple):
    place: Place
    movable: bool  # it arrived here by itself and the user has not touched it
    is_new: bool


class Verdicts:
    def __init__(self, db: Database) -> None:
        self._db = db

    def due(
        self, folder: Folder, basis: str, move_before: float, all_move: bool, now: float, limit: int
    ) -> list[Unsorted]:
        """Mail that needs a verdict or a move, most urgent first.

        Only arrivals before `move_before` move: those that are sure or, with `all_move`, all of them.
        """
        rows = self._db.rows(
            f"""SELECT {PLACE}, m.waiting_in IS p.folder AND p.flags = 0 AND m.arrived_at <= ?1 AS movable,
                v.message IS NULL AS new
            FROM places p JOIN messages m ON m.id = p.message LEFT JOIN verdicts v ON v.message = m.id
            WHERE p.folder = ?2 AND {PRESENT} AND NOT m.inert AND v.outcome IS NULL
                AND (new OR movable AND (?3 OR v.sure) OR v.basis != ?4 AND (p.uid > ?5 OR v.at < ?6))
                AND m.id NOT IN (SELECT message FROM journal WHERE {OPEN})
            ORDER BY movable AND ?3 DESC, new DESC, p.uid DESC LIMIT ?7""",
            *(move_before, folder.id, all_move, basis, self._newest_from(folder), now - DAY, limit),
        )
        return [Unsorted(Place(*row[:5]), bool(row[5]), bool(row[6])) for row in rows]

    def of(self, messages: Iterable[int]) -> dict[int, Verdict]:
        """One that the user has overruled is no longer sure."""
        columns = "message, nullif(folder, 0), certainty, sure AND outcome IS NOT 'wrong', tag, basis"
        rows = self._db.rows(f"SELECT {columns} FROM verdicts v WHERE message {IN}", list(messages))
        return {row[0]: Verdict(*row) for row in rows}

    def save(self, verdicts: Iterable[Verdict], now: float) -> None:
        self._db.each(
            """INSERT INTO verdicts (message, folder, certainty, sure, tag, basis, at)
            VALUES (?1,ifnull(?2, 0),?3,?4,ifnull(?5, ''),?6,?7)
            ON CONFLICT DO UPDATE SET folder = ifnull(?2, 0), certainty = ?3, sure = ?4,
                tag_is_set = tag_is_set AND tag = ifnull(?5, tag), tag = ifnull(?5, tag), basis = ?6, at = ?7""",
            ((*verdict, now) for verdict in verdicts),
        )

    def acted_on(self, since: float) -> list[tuple[float, int, float, bool]]:
        """Sure suggestions that were carried out or answered: (when, folder, certainty, corrected)."""
        return self._db.rows(
            """SELECT at, folder, certainty, outcome IS 'wrong' FROM verdicts v JOIN messages m ON m.id = v.message
            WHERE sure AND at > ? AND (outcome IS NOT NULL OR guess IS NOT NULL) ORDER BY at""",
            since,
        )

    def confirmed(self) -> set[int]:
        return set(self._db.column("SELECT message FROM verdicts WHERE sure AND outcome = 'right'"))

    def tags_to_set(self, inbox: int) -> list[tuple[Place, str]]:
        rows = self._db.rows(
            f"""SELECT {PLACE}, v.tag FROM verdicts v INDEXED BY verdicts_to_tag
            CROSS JOIN places p ON p.message = v.message WHERE NOT tag_is_set AND p.folder = ? AND {PRESENT}""",
            inbox,
        )
        return [(Place(*row[:5]), row[5]) for row in rows]

    def mark_tagged(self) -> None:
        self._db.rows("UPDATE verdicts INDEXED BY verdicts_to_tag SET tag_is_set = 1 WHERE NOT tag_is_set")

    def mark_untagged(self) -> None:
        self._db.rows("UPDATE verdicts SET tag_is_set = 0")

    def _newest_from(self, folder: Folder) -> int:
        sql = "SELECT uid FROM places WHERE folder = ? ORDER BY uid DESC LIMIT 1 OFFSET ?"
        return int(self._db.value(sql, folder.id, FRESH_LOOKS) or 0)
