"""What the owner has asked someone."""

from athenad.domain.mail import DAY
from athenad.domain.notes import Notes, Owner

PATIENCE_SECONDS = 4 * DAY
STALE_SECONDS = 21 * DAY  # an older question is not brought up

ASKED = Notes[int, list[str]]("asked", list[str], Owner.MESSAGE)  # its recipients, until it is answered or told of
