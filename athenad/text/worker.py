"""Reads a chunk of messages. `serve` does so for another process: see `sync/second_core.py`."""

import gc
import pickle
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from athenad.domain.errors import Unreadable
from athenad.domain.mail import DAY, Mail
from athenad.text.features import Features, extract_all
from athenad.text.parse import parse_all

OBJECTS_BETWEEN_COLLECTIONS = 20_000


class Raw(NamedTuple):
    content: bytes  # as much as was fetched
    arrived: int | None  # by the server's clock


class Read(NamedTuple):
    mail: Mail
    features: Features


def read_all(messages: Sequence[Raw], now: float) -> list[Read | Unreadable]:
    mails = parse_all(raw.content for raw in messages)
    dated = [
        (mail, _believable_date(mail.date, raw.arrived, now))
        for mail, raw in zip(mails, messages, strict=True)
        if isinstance(mail, Mail)
    ]
    features = iter(extract_all(dated))
    return [Read(mail, next(features)) if isinstance(mail, Mail) else mail for mail in mails]


def serve() -> None:
    """Until its input ends, as it does however the other process goes."""
    gc.freeze()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        while True:
            messages, now = pickle.load(sys.stdin.buffer)
            reads = pickle.dumps(read_all(messages, now))
            sys.stdout.buffer.write(pickle.dumps(reads))  # as one block, which the other side takes in one go
            sys.stdout.buffer.flush()


def _believable_date(claimed: int | None, arrived: int | None, now: float) -> int:
    """The sender's clock may say anything, and the server's may be wrong too."""
    if arrived is None or not 0 < arrived < now + DAY:
        arrived = int(now)
    return claimed if claimed is not None and 0 < claimed < arrived + DAY else arrived
