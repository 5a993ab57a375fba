"""Each message's features. They take numpy, so the rest of the store imports this only once they are asked for."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from athenad.store.database import IN, Database, Reader
from athenad.text.features import Features
from athenad.text.terms import Field, field_of

_AT_ONCE = 2000  # messages
_TERM = np.dtype("<u4")


def load(read: Reader, messages: Iterable[int], *, spelled: bool) -> dict[int, Features]:
    rows = read.rows(
        f"""SELECT id, date, terms, counts, trails, iif(?, spellings, x'')
        FROM messages JOIN features ON message = id WHERE id {IN}""",
        spelled,
        list(messages),
    )
    return {
        message: Features(date, _unpacked(terms), np.frombuffer(counts, np.uint8), _unpacked(trails), spellings)
        for message, date, terms, counts, trails, spellings in rows
    }


def load_trails(read: Reader, messages: Iterable[int]) -> dict[int, NDArray[np.uint32]]:
    rows = read.rows(f"SELECT message, trails FROM features WHERE message {IN}", list(messages))
    return {message: _unpacked(trails) for message, trails in rows}


def load_people(read: Reader, messages: Sequence[int]) -> set[int]:
    """The terms of all whom any of them is from or to."""
    people: set[int] = set()
    for start in range(0, len(messages), _AT_ONCE):
        blobs = read.column(f"SELECT terms FROM features WHERE message {IN}", messages[start : start + _AT_ONCE])
        terms = _unpacked(b"".join(blobs))
        people.update(terms[field_of(terms) == Field.PEOPLE].tolist())
    return people


def save(db: Database, by_message: Mapping[int, Features]) -> None:
    db.each(
        "INSERT OR REPLACE INTO features (message, terms, counts, trails, spellings) VALUES (?,?,?,?,?)",
        (
            (message, _packed(one.terms), one.counts.tobytes(), _packed(one.trails), one.spellings)
            for message, one in by_message.items()
        ),
    )


def _packed(terms: NDArray[np.uint32]) -> bytes:
    return terms.astype(_TERM).tobytes()


def _unpacked(blob: bytes) -> NDArray[np.uint32]:
    return np.frombuffer(blob, _TERM)
