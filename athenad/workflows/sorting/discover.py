"""Topic discovery: one digest on each request, unlike the earlier ones as the owner left them."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from athenad.domain.folders import INBOX, RULE_TARGETS, Role, folded, leaf, parent
from athenad.domain.folders.special_names import roles_by_name
from athenad.domain.mail import Heading
from athenad.domain.plan import Plan
from athenad.domain.shared_notes import INBOX_IS_ROOT
from athenad.model.topics import evolve
from athenad.model.topics.naming import Namer, name_from_words, topic_name, writers_name
from athenad.model.topics.vectors import Space, surroundings, telling_words
from athenad.workflows.sorting.pile import Pile
from athenad.workflows.sorting.project import Project, Target, unused_name
from athenad.workflows.view import View

SAMPLE = 4000  # a topic too rare to show in this many is too rare for a folder
TRIES = 3
WORDS = 8


class Topic(NamedTuple):
    name: str  # empty if it has none that a person would choose
    writer: str  # empty unless one wrote most of it
    digest: list[int]
    words: list[str]


def next_topic(pile: Pile, project: Project, taken: Collection[str]) -> Target | None:
    """Adds a digest to the project, or finds that no coherent topic is left. Its name is none of `taken`."""
    topic = next(topics(pile, project), None)
    if topic is None:
        return None
    subjects = (heading.subject for heading in pile.view.store.messages.headings(topic.digest).values())
    name = topic.name or topic.writer or name_from_words(topic.words, subjects)
    return add_topic(pile, project, name, taken, digest=topic.digest, words=topic.words)


def topics(pile: Pile, project: Project) -> Iterator[Topic]:
    """One after another from the same sample, each unlike the project's targets and those before it."""
    rng = np.random.default_rng(project.digests)
    earlier = [target.members for target in project.targets if target.takes_similar] + project.discarded
    set_aside = project.dropped + [m for target in project.targets if not target.takes_similar for m in target.members]
    drawn = rng.permutation(pile.unclaimed(project))[:SAMPLE].tolist()
    sample = _Sample(pile.view, [*drawn, *(message for digest in earlier for message in digest)])
    while True:
        project.digests += 1
        rows = sample.coherent_digest(earlier, set_aside, rng)
        project.exhausted = rows is None
        if rows is None:
            return
        topic = sample.topic(rows)
        earlier.append(topic.digest)
        yield topic


def add_topic(
    pile: Pile, project: Project, wanted: str, taken: Collection[str], *, digest: list[int], words: Sequence[str] = ()
) -> Target:
    view = pile.view
    name = unused_name(wanted, [*taken, *roles_by_name([wanted])])  # a folder named Trash would be taken for it
    path, home = default_path(pile, project, name), f"{view.layout.topics}/{name}"
    project.targets.append(Target(name=name, path=path, home=home, digest=digest, words=[*words], found_at=view.now))
    return project.targets[-1]


def find_and_report(pile: Pile, project: Project, taken: Collection[str]) -> Plan:
    view, source = pile.view, pile.source.path
    if topic := next_topic(pile, project, taken):
        return project.report(
            view, f"Found a topic in {source}: {topic.name}", f"Its sample cards are in {topic.home}."
        )
    line = "What remains has too little in common to make a folder."
    return project.report(view, f"No coherent topic is left in {source}", line)


def names_in_use(view: View, under_way: dict[int, Project]) -> set[str]:
    theirs = {leaf(folder.path) for folder in view.folders if folder.role is not Role.ATHENA}
    return theirs | {target.name for project in under_way.values() for target in project.targets}


def default_path(pile: Pile, project: Project, name: str) -> str:
    """Under the source, or beside it. A newcomer's first folders go where they would have made them: at the top."""
    source = pile.source
    is_under_the_inbox_anyway = source.path == INBOX and pile.view.store.notes.get(INBOX_IS_ROOT)
    at_top = source.role is Role.ALL_MAIL or is_under_the_inbox_anyway or (project.is_proposal and source.path == INBOX)
    above = source.path if source.takes_subfolders else parent(source.path)
    return _fit_for_mail(pile.view, name if at_top or not above else f"{above}/{name}")


def _fit_for_mail(view: View, path: str) -> str:
    """The folder of that name if mail can be filed there. Beside one that is, or would become, special: Junk 2."""
    if (folder := view.folders.find(path)) and folder.role in RULE_TARGETS:
        return folder.path
    neighbours = [other.path for other in view.folders if parent(other.path) == parent(path)]
    is_reserved = folded(path) in map(folded, (INBOX, view.layout.root, view.settings.uncategorized))
    is_taken = folder is not None and folder.role is not Role.VIRTUAL  # a mere parent can be made to hold mail
    is_special = roles_by_name([*neighbours, path]).get(path, Role.CLASS) not in RULE_TARGETS
    return unused_name(path, [path, *neighbours]) if is_reserved or is_special or is_taken else path


class _Sample:
    """Some messages, each with a row in a matrix of vectors."""

    def __init__(self, view: View, messages: list[int]) -> None:
        self._view, self._features = view, view.store.messages.features(messages)
        self.messages = [message for message in dict.fromkeys(messages) if message in self._features]
        self._row_of = {message: row for row, message in enumerate(self.messages)}

    def coherent_digest(
        self, earlier: list[list[int]], set_aside: list[int], rng: np.random.Generator
    ) -> list[int] | None:
        """Takes messages, and returns rows."""
        if not self.messages:
            return None
        earlier_rows = [self._rows(digest) for digest in earlier]
        for _ in range(TRIES):
            digest = evolve.next_digest(self._vectors, earlier_rows, rng, set_aside=self._rows(set_aside))
            if digest and digest.score >= evolve.COHERENT:
                return digest.rows
        return None

    def topic(self, rows: list[int]) -> Topic:
        """It is named after the digest and the mail around it, since the digest alone may be one thread."""
        alike = {self.messages[row] for row in surroundings(self._vectors, rows)}
        others = [self._features[message] for message in self.messages if message not in alike]
        messages = self._view.store.messages
        words = telling_words(list(messages.features(alike, spelled=True).values()), others, WORDS)
        mail = [self._headings[message] for message in sorted(alike)]
        return Topic(
            topic_name(words, mail, self._namer), writers_name(mail), [self.messages[row] for row in rows], words
        )

    @cached_property
    def _vectors(self) -> csr_array:
        return Space([self._features[message] for message in self.messages]).vectors

    @cached_property
    def _headings(self) -> dict[int, Heading]:
        return self._view.store.messages.headings(self.messages)

    @cached_property
    def _namer(self) -> Namer:
        return Namer(self._headings.values(), shared_domains=())

    def _rows(self, messages: Iterable[int]) -> list[int]:
        return [self._row_of[message] for message in messages if message in self._row_of]
