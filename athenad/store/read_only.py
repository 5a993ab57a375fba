"""The store as workflows have it: the only part of this package that they may import."""

from athenad.store.cards import DismissalReader
from athenad.store.database import Reader
from athenad.store.folders import FolderCache, FolderReader
from athenad.store.journal import JournalReader
from athenad.store.lessons import LessonReader, SizeCache
from athenad.store.messages import MessageReader
from athenad.store.notes import NoteReader
from athenad.store.places import PlaceReader
from athenad.store.provenance import OwnerMoveReader, ProvenanceReader
from athenad.store.verdicts import VerdictReader
from athenad.store.warnings import WarningReader


class ReadOnlyStore:
    """It has no method that writes, and its connection takes nothing but SELECT."""

    def __init__(self, read: Reader, folder_cache: FolderCache, size_cache: SizeCache) -> None:
        self.owner_moves = OwnerMoveReader(read)
        self.dismissals = DismissalReader(read)
        self.folders = FolderReader(read, folder_cache)
        self.journal = JournalReader(read)
        self.lessons = LessonReader(read, size_cache)
        self.messages = MessageReader(read)
        self.notes = NoteReader(read)
        self.places = PlaceReader(read)
        self.provenance = ProvenanceReader(read)
        self.verdicts = VerdictReader(read)
        self.warnings = WarningReader(read)
