"""Checksums of all that a stored verdict or timing depends on. It is worked out again when its basis has changed."""

from zlib import crc32

from athenad.domain.aside import IN_USE
from athenad.domain.rules.named_folders import AFTER_READING
from athenad.domain.shared_notes import READ_AGAIN, SYNC_PROGRESS, TUNING
from athenad.workflows.view import View


def footing(view: View) -> str:
    """The part of a verdict's basis whose change bears even on the oldest mail."""
    tuning = view.store.notes.get(TUNING)
    return checksum(
        tuning.at_change if tuning else None,
        view.model.names,
        view.model.knows_enough,
        view.model.tables.has_kinds,
        view.settings.threshold,
        view.settings.staying,
        [(rule.origin, rule.path, rule.target is None) for rule in view.rulebook.rules()],
        [(stop.origin, stop.at) for stop in view.rulebook.stops()],
        [(key, adoption.folder.id) for key, adoption in view.adoptions.items()],
    )


def timing_basis(view: View) -> str:
    """All that a timing depends on besides its verdict. What could make mail wait is seen when its time comes."""
    notes, settings = view.store.notes, view.settings
    if not (settings.moves_unasked or settings.file_archived or settings.aside):
        return checksum()
    the_owners_word = settings, list(view.rulebook.holds), list(notes.all(AFTER_READING)), view.is_paused
    catching_up = notes.get(SYNC_PROGRESS) is not None, notes.get(READ_AGAIN)
    aside = notes.all(IN_USE), list(map(view.aside_path, settings.aside))
    return checksum(the_owners_word, catching_up, aside, view.model.knows_enough, view.uncategorized_path)


def checksum(*parts: object) -> str:
    return f"{crc32(repr(parts).encode()):x}"
