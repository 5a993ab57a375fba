"""Where mail that is not filed yet belongs, and when it is to leave."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from athenad.domain.clock import horizon
from athenad.domain.folders import Folder
from athenad.domain.mail import DAY, Place
from athenad.domain.moves.timing import Departure, Waiting
from athenad.domain.plan import Retag, Verdict
from athenad.domain.training import Suggested
from athenad.store.database import IN, Table, Writable
from athenad.store.journal import IS_MOVING
from athenad.store.places import PLACE, PRESENT

FRESH_LOOKS = 1000  # a folder's newest are looked at after every lesson, the rest daily
_ANSWERED = "verdicts INDEXED BY verdicts_answered WHERE sure AND outcome NOT NULL"
_OF_THAT_COPY = "d.message = p.message AND d.folder = p.folder AND d.uid = p.uid"


class Judged(NamedTuple):
    """What was last made of a message, whatever the owner has said since."""

    folder: int | None
    was_sure: bool
    is_answered: bool
    at: float


class VerdictReader(Table):
    def due(
        self,
        folder: Folder,
        *,
        basis: str,
        timing_basis: str,
        now: float,
        leaving_by: float,
        but_for: Sequence[int],
        limit: int,
        swept_up_to: int | None,
    ) -> list[Waiting]:
        """Mail that needs a verdict or a timing, most urgent first. Either is old if it had another basis.

        What stands before the colon of a basis is its footing. A new one makes even the oldest mail due at once.
        Up to the UID `swept_up_to`, it looks only at the newest, and at those whose flags changed or whose time came.
        """
        fresh_above = self._uid_below_the_newest(folder)
        candidates = """SELECT uid FROM places WHERE folder = :folder AND uid > :above
            UNION SELECT uid FROM departures INDEXED BY departures_reflagged WHERE is_reflagged AND folder = :folder
            UNION SELECT uid FROM departures INDEXED BY departures_by_time
                WHERE leaves_at <= :leaving_by AND folder = :folder"""
        rows = self._read.rows(
            f"""SELECT
                v.message IS NULL OR (m.waiting_in IS p.folder AND (d.flags != p.flags OR d.leaves_at <= :leaving_by))
                    IS TRUE AS cannot_wait,
                {PLACE}
            FROM places p JOIN messages m ON m.id = p.message
                LEFT JOIN verdicts v ON v.message = m.id LEFT JOIN departures d ON {_OF_THAT_COPY}
            WHERE p.folder = :folder AND p.uid IN ({candidates}) AND {PRESENT} AND NOT m.inert AND v.outcome IS NULL
                AND (cannot_wait
                    OR (m.waiting_in IS p.folder AND (d.basis IS NOT :timing_basis OR v.at > :horizon))
                    OR (v.basis != :basis AND (p.uid > :fresh_above OR v.at NOT BETWEEN :yesterday AND :horizon
                        OR v.basis NOT LIKE :same_footing)))
                AND NOT {IS_MOVING} AND m.id NOT IN (SELECT value FROM json_each(:but_for))
            ORDER BY cannot_wait DESC, p.uid DESC LIMIT :limit""",
            folder=folder.id,
            basis=basis,
            same_footing=f"{basis.partition(':')[0]}:%",
            timing_basis=timing_basis,
            fresh_above=fresh_above,
            above=min(fresh_above, swept_up_to or 0),
            leaving_by=leaving_by,
            but_for=but_for,
            yesterday=now - DAY,
            horizon=horizon(now),
            limit=limit,
        )
        return [Waiting(Place(*place), cannot_wait=bool(cannot_wait)) for cannot_wait, *place in rows]

    def to_be_timed(self, places: Sequence[Place], *, basis: str, leaving_by: float) -> list[Place]:
        """Those without a departure of that basis, or whose time has come."""
        sql = f"""SELECT folder, uid FROM departures
            WHERE basis = ? AND (leaves_at <= ?) IS NOT TRUE AND message {IN}"""
        timed = set(self._read.rows(sql, basis, leaving_by, [place.message for place in places]))
        return [place for place in places if (place.folder, place.uid) not in timed]

    def count_departures(self, *, basis: str, leaving_by: float) -> int:
        """Of mail that is still there."""
        sql = f"""SELECT count(*) FROM departures d CROSS JOIN places p ON {_OF_THAT_COPY}
            WHERE basis = ? AND leaves_at <= ? AND {PRESENT} AND NOT {IS_MOVING}"""
        return int(self._read.value(sql, basis, leaving_by))

    def next_departure(self, now: float) -> float | None:
        return self._read.value("SELECT min(leaves_at) FROM departures WHERE leaves_at > ?", now)

    def last_judged(self) -> int:
        """A message's id. Whatever has a higher one is new."""
        return int(self._read.value("SELECT max(message) FROM verdicts") or 0)

    def judged(self, messages: Iterable[int]) -> dict[int, Judged]:
        sql = f"SELECT message, nullif(folder, 0), sure, outcome NOT NULL, at FROM verdicts WHERE message {IN}"
        return {message: Judged(*judged) for message, *judged in self._read.rows(sql, list(messages))}

    def of(self, messages: Iterable[int]) -> dict[int, Verdict]:
        """One that the owner has overruled is no longer sure."""
        columns = "message, nullif(folder, 0), certainty, sure AND outcome IS NOT 'wrong', tag, basis, by_rule"
        rows = self._read.rows(f"SELECT {columns} FROM verdicts WHERE message {IN}", list(messages))
        return {verdict.message: verdict for verdict in map(Verdict._make, rows)}

    def sure_in(self, folder: Folder) -> list[Verdict]:
        """Of the mail that waits there, and is not on its way out."""
        rows = self._read.rows(
            f"""SELECT v.message, v.folder, certainty, sure, v.tag, basis, by_rule
            FROM places p CROSS JOIN verdicts v ON v.message = p.message
            WHERE p.folder = ? AND {PRESENT} AND sure AND outcome IS NOT 'wrong' AND NOT {IS_MOVING}""",
            folder.id,
        )
        return list(map(Verdict._make, rows))

    def acted_on(self, since: float) -> list[Suggested]:
        """The model's sure suggestions that were carried out or answered, oldest first."""
        rows = self._read.rows(
            f"""SELECT at, folder, certainty, outcome IS 'wrong' FROM verdicts v CROSS JOIN messages m ON id = v.message
            WHERE v.message IN (SELECT message FROM {_ANSWERED} AND at > :since
                UNION SELECT message FROM journal INDEXED BY journal_by_time WHERE at > :since)
            AND sure AND NOT by_rule AND +at > :since AND (outcome NOT NULL OR guess NOT NULL) ORDER BY +at""",
            since=since,
        )
        return [Suggested(*row) for row in rows]

    def count_corrected(self, since: float) -> int:
        """Of those that were `acted_on`."""
        sql = f"SELECT count(*) FROM {_ANSWERED} AND outcome = 'wrong' AND NOT by_rule AND at > ?"
        return int(self._read.value(sql, since))

    def first_answered_at(self) -> float | None:
        """Of the sure suggestions."""
        return self._read.value(f"SELECT at FROM {_ANSWERED} AND outcome IN ('right', 'wrong') ORDER BY at LIMIT 1")

    def were_right(self, limit: int) -> list[bool]:
        """The latest sure suggestions that the owner has answered."""
        sql = f"SELECT outcome = 'right' FROM {_ANSWERED} AND outcome IN ('right', 'wrong') ORDER BY at DESC LIMIT ?"
        return self._read.column(sql, limit)

    def confirmed(self) -> set[int]:
        return set(self._read.column("SELECT message FROM verdicts WHERE sure AND outcome = 'right'"))

    def tags_to_set(self, inbox: int) -> list[Retag]:
        rows = self._read.rows(
            f"""SELECT v.tag, {PLACE} FROM verdicts v INDEXED BY verdicts_to_tag
            CROSS JOIN places p ON p.message = v.message
            WHERE NOT tag_is_set AND p.folder = ? AND {PRESENT} AND p.tag != v.tag""",
            inbox,
        )
        return [Retag(Place(*place), tag) for tag, *place in rows]

    def _uid_below_the_newest(self, folder: Folder) -> int:
        sql = "SELECT uid FROM places WHERE folder = ? ORDER BY uid DESC LIMIT 1 OFFSET ?"
        return int(self._read.value(sql, folder.id, FRESH_LOOKS) or 0)


class VerdictTable(VerdictReader, Writable):
    def save(self, verdicts: Iterable[Verdict], now: float) -> None:
        self._db.each(
            """INSERT INTO verdicts (message, folder, certainty, sure, tag, basis, at, by_rule)
            VALUES (:message, ifnull(:folder, 0), :certainty, :sure, ifnull(:tag, ''), :basis, :now, :by_rule)
            ON CONFLICT (message) DO UPDATE SET
                folder = excluded.folder, certainty = :certainty, sure = :sure, basis = :basis, at = :now,
                by_rule = :by_rule, tag_is_set = tag_is_set AND tag = ifnull(:tag, tag),
                tag = ifnull(:tag, tag)""",
            (verdict._asdict() | {"now": now} for verdict in verdicts),
        )

    def save_departures(self, departures: Iterable[Departure]) -> None:
        self._db.each(
            "INSERT OR REPLACE INTO departures (message, folder, uid, flags, leaves_at, basis) VALUES (?,?,?,?,?,?)",
            ((p.message, p.folder, p.uid, p.flags, leaves_at, basis) for p, leaves_at, basis in departures),
        )

    def forget_departures(self, messages: Sequence[int]) -> None:
        self._db.run(f"DELETE FROM departures WHERE message {IN}", messages)

    def set_tags(self, by_message: Mapping[int, str], now: float) -> None:
        """Leaves what the model said, and what came of it, as it is."""
        self._db.each(
            """INSERT INTO verdicts (message, folder, certainty, sure, tag, basis, at) VALUES (?, 0, 0, 0, ?, '', ?)
            ON CONFLICT (message) DO UPDATE SET tag = excluded.tag, tag_is_set = 0""",
            ((message, tag, now) for message, tag in by_message.items()),
        )

    def tag_again(self, message: int) -> None:
        self._db.run("UPDATE verdicts SET tag_is_set = 0 WHERE message = ?", message)

    def forget_unless_corrected(self, message: int) -> None:
        self._db.run("DELETE FROM verdicts WHERE message = ? AND outcome IS NOT 'wrong'", message)

    def mark_tagged(self) -> None:
        """Every tag that was due has been tried, whatever the server made of it."""
        self._db.run("UPDATE verdicts INDEXED BY verdicts_to_tag SET tag_is_set = 1 WHERE NOT tag_is_set")

    def mark_untagged(self) -> None:
        self._db.run("UPDATE verdicts SET tag_is_set = 0")
