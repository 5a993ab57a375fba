"""The store's formats. Format n is reached by running the first n upgrades. A released one is never edited."""

import sqlite3
from collections.abc import Callable

from athenad.store.formats import (
    format_1,
    format_2,
    format_3,
    format_4,
    format_5,
    format_6,
    format_7,
    format_8,
    format_9,
)

APPLICATION_ID = 0x41544844  # "ATHD"

# Each runs in one transaction, so one that is interrupted has not happened.
UPGRADES: tuple[Callable[[sqlite3.Connection], None], ...] = (
    format_1.upgrade,
    format_2.upgrade,
    format_3.upgrade,
    format_4.upgrade,
    format_5.upgrade,
    format_6.upgrade,
    format_7.upgrade,
    format_8.upgrade,
    format_9.upgrade,
)
CURRENT = len(UPGRADES)
