"""Which of the owner's folders a proposal's mail belongs in already, so that none gets a twin."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property

from athenad.domain.folders import Folder, Role, folded, leaf
from athenad.domain.kinds import FiledFrom, MailKind
from athenad.model.topics import kind_folders
from athenad.model.topics.claims import key_of_kind
from athenad.model.topics.evolve import DIGEST_SIZE
from athenad.model.topics.naming import Namer
from athenad.model.topics.senders import FEW, NEARLY_ALL, Stream
from athenad.workflows.common import judging
from athenad.workflows.view import View

MOSTLY = 2 / 3
# A few posts that were kept in a project's folder do not make that the list's folder.
TELLING_SHARE = 0.1  # of the folder, or of what waits
LIKELY = 0.5  # a certainty


class Existing:
    def __init__(self, view: View, source: Folder) -> None:
        self._view = view
        self._folders = {folder.id: folder for folder in view.folders.having(Role.CLASS) if folder != source}

    def for_stream(self, stream: Stream, namer: Namer) -> Folder | None:
        """By a rule, else by where such mail has been filed, else its sender's own folder."""
        if not self._folders:
            return None
        return (
            self._by_rule(stream)
            or self._by_habit(stream)
            or self._by_content(stream)
            or self._named_after_its_sender(stream, namer)
        )

    def for_kind(self, kind: MailKind) -> Folder | None:
        paths = {number: folder.path for number, folder in self._folders.items()}
        found = kind_folders.owners_folder(kind, paths, self._filed)
        return self._folders[found] if found else None

    def named(self, name: str) -> Folder | None:
        """The nearest to the top, whatever its case and spacing."""
        return self._by_letters.get(_letters(name)) if name else None

    def for_digest(self, digest: Sequence[int]) -> Folder | None:
        rankings = (one.ranking for one in judging.judgements(self._view, judging.stored(self._view, digest)))
        likely = Counter(ranking[0].folder for ranking in rankings if ranking and ranking[0].certainty >= LIKELY)
        return next((self._folders.get(f) for f, votes in likely.items() if votes >= MOSTLY * len(digest)), None)

    def sure_of(self, messages: Sequence[int]) -> dict[Folder, list[int]]:
        sure = defaultdict(list)
        judgements = judging.judgements(self._view, judging.stored(self._view, messages))
        for message, judgement in zip(messages, judgements, strict=True):
            if judgement.sure_folder in self._folders:
                sure[self._folders[judgement.sure_folder]].append(message)
        return sure

    def _by_rule(self, stream: Stream) -> Folder | None:
        """Not one for a single member of a list."""
        rules = map(self._view.rulebook.rule_for, stream.mail if self._view.ruled else ())
        ruled = Counter(rule.target.id for rule in rules if rule and rule.target)
        return next(
            (self._folders.get(f) for f, messages in ruled.items() if messages >= NEARLY_ALL * len(stream)), None
        )

    def _by_content(self, stream: Stream) -> Folder | None:
        """The store cannot tell where the mail of a list went that is known only by its tag."""
        is_known_by_tag = stream.kind is MailKind.LIST and not stream.mail[0].list_id
        return self.for_digest([heading.id for heading in stream.mail[:DIGEST_SIZE]]) if is_known_by_tag else None

    def _by_habit(self, stream: Stream) -> Folder | None:
        """People write of many things, so it takes more to tell."""
        filed = sum((self._filed_by_key[key] for key in stream.keys if key in self._filed_by_key), Counter[int]())
        needed = max(FEW, NEARLY_ALL * filed.total()) if stream.kind is MailKind.PERSON else MOSTLY * filed.total()
        for number, messages in filed.most_common(1):
            folder = self._folders.get(number)
            if folder and messages >= max(needed, TELLING_SHARE * min(folder.status.messages, len(stream))):
                return folder
        return None

    def _named_after_its_sender(self, stream: Stream, namer: Namer) -> Folder | None:
        """Anyone can take a name, so it has to hold mail from the same place, or the name is the sender's domain."""
        if stream.kind in (MailKind.LIST, MailKind.PERSON) or not (folder := self.named(namer.of_stream(stream))):
            return None
        origin, name = stream.mail[0].sender.origin, _letters(leaf(folder.path))
        is_known_there = origin is not None and folder.id in self._filed_by_key.get(origin.key, ())
        return folder if is_known_there or _letters((stream.domain or "").partition(".")[0]) == name else None

    @cached_property
    def _by_letters(self) -> dict[str, Folder]:
        deepest_first = sorted(self._folders.values(), key=lambda folder: -len(folder.path))
        return {_letters(leaf(folder.path)): folder for folder in deepest_first}

    @cached_property
    def _filed(self) -> list[FiledFrom]:
        return self._view.store.lessons.by_origin()

    @cached_property
    def _filed_by_key(self) -> dict[str, Counter[int]]:
        """By the key of a claim, and by folder."""
        filed: defaultdict[str, Counter[int]] = defaultdict(Counter)
        for origin, kind, folder, messages in self._filed:
            filed[origin.key][folder] += messages
            filed[key_of_kind(origin, kind)][folder] += messages
        return filed


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, folded(name)))
