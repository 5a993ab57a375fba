"""A pile of mail whose true folders are known, and what an owner who knows them would do with it."""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from athenad.domain.errors import AthenaError
from athenad.evaluate.corpus import Corpus
from athenad.model.classifier.counts import Array
from athenad.model.classifier.feature_matrix import FeatureMatrix
from athenad.model.topics import evolve, partition, remainder
from athenad.model.topics.vectors import Space
from athenad.text.features import Features, Lesson

MIN_FOLDER = 20
MAX_DRAWN = 100  # from one folder
MAX_DIGESTS = 25
EXAMPLES_PER_ROUND = 5

Seeds = dict[int, list[int]]  # the rows of the examples, by their true folder; each folder is a target
_Step = Callable[[Sequence[Features], Sequence[Sequence[Features]]], partition.Sorting]


class Shown(NamedTuple):
    """An example that the owner was asked about."""

    row: int
    checked: partition.Checked


class Mix:
    """Some folders shuffled together. They are numbered from 0, and a *row* is an index into the pile.

    `with_odd_mail` adds as many messages again, from all over the other folders. They share the next number.
    """

    def __init__(self, corpus: Corpus, folders: int, trial: int, *, with_odd_mail: bool = False) -> None:
        drawn = _draw(corpus, folders, random.Random(trial), with_odd_mail=with_odd_mail)
        self.folders = folders
        self.rng = np.random.default_rng(trial)
        self.pile: list[Features] = [lesson.features for lesson in drawn]
        self.truth = np.array([lesson.folder for lesson in drawn])
        matrix = FeatureMatrix(self.pile)
        self.square_roots = matrix.sparse(matrix.unit(np.sqrt(matrix.counts)))  # the paper's vectors
        self.tf_idf = Space(self.pile).vectors

    def commonest_folder(self, rows: list[int]) -> int:
        [(folder, _)] = Counter(self.truth[rows].tolist()).most_common(1)
        return folder

    def without_strays(self, rows: list[int]) -> list[int]:
        """Those of the commonest folder."""
        folder = self.commonest_folder(rows)
        return [row for row in rows if self.truth[row] == folder]

    def digests(self, variant: evolve.Variant, *, corrected: bool) -> Iterator[list[int]]:
        """Each as it is first shown. If `corrected`, the owner takes its strays out before asking for the next."""
        vectors = self.tf_idf if variant.broad else self.square_roots
        earlier: list[list[int]] = []
        while len(earlier) < MAX_DIGESTS and (digest := evolve.next_digest(vectors, earlier, self.rng, variant)):
            earlier.append(self.without_strays(digest.rows) if corrected else digest.rows)
            yield digest.rows

    def sort_rest(self, seeds: Seeds) -> tuple[Array, partition.Sorting]:
        """The rows that are not seeds, and their sorting."""
        return self._sort(seeds, partition.sort_pile)

    def sort_remainder(self, filed: Seeds) -> tuple[Array, partition.Sorting]:
        """The rows that the first step left, and their sorting."""
        return self._sort(filed, remainder.sort_remainder)

    def _sort(self, seeds: Seeds, step: _Step) -> tuple[Array, partition.Sorting]:
        rest = np.setdiff1d(np.arange(len(self.pile)), seed_rows(seeds))
        examples = [[self.pile[row] for row in rows] for rows in seeds.values()]
        return rest, step([self.pile[row] for row in rest], examples)

    def check_round(self, seeds: Seeds) -> list[Shown]:
        """The owner checks a round of examples. Each joins the `seeds` of its true folder, if that is a target."""
        rest, sorting = self.sort_rest(seeds)
        shown = []
        for target, suggested_folder in enumerate(seeds):
            for i in partition.useful_examples(sorting, target, EXAMPLES_PER_ROUND):
                row = int(rest[i])
                true_folder = int(self.truth[row])
                shown.append(Shown(row, partition.Checked(sorting.margin[i], right=true_folder == suggested_folder)))
                if true_folder in seeds:
                    seeds[true_folder].append(row)
        return shown


def seed_rows(seeds: Seeds) -> Array:
    return np.concatenate(list(seeds.values()))


def _draw(corpus: Corpus, folders: int, rng: random.Random, *, with_odd_mail: bool) -> list[Lesson]:
    large = [own for own in corpus.by_folder().values() if len(own) >= MIN_FOLDER]
    if len(large) < folders:
        raise AthenaError(f"This experiment needs {folders} folders of {MIN_FOLDER} messages; there are {len(large)}.")
    drawn, chosen = [], rng.sample(large, folders)
    for number, own in enumerate(chosen):
        drawn += [Lesson(lesson.features, number) for lesson in rng.sample(own, min(len(own), MAX_DRAWN))]
    if with_odd_mail:
        taken = {own[0].folder for own in chosen}
        others = [lesson for lesson in corpus.lessons if lesson.folder not in taken]
        drawn += [Lesson(lesson.features, folders) for lesson in rng.sample(others, min(len(others), len(drawn)))]
    rng.shuffle(drawn)
    return drawn
