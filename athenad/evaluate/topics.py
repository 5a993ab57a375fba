"""The paper's experiments on digests and partitions, beside the usual clustering methods, and file-rest."""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array

from athenad.domain.errors import AthenaError
from athenad.evaluate.corpus import Corpus
from athenad.evaluate.maintenance import Table
from athenad.evaluate.measures import share
from athenad.model import evolve, partition
from athenad.model.batch import Batch
from athenad.model.classifier import Paper
from athenad.model.counts import Array
from athenad.model.vectors import Space, mean
from athenad.text.features import Features, Lesson

MIN_FOLDER, MAX_DRAWN = 20, 100
MAX_DIGESTS = 25
EXAMPLES_PER_ROUND = 5
Seeds = dict[int, list[int]]  # rows, by their true folder


class Mix:
    """Some folders shuffled together."""

    def __init__(self, corpus: Corpus, folders: int, trial: int) -> None:
        large = [own for own in corpus.by_folder().values() if len(own) >= MIN_FOLDER]
        if len(large) < folders:
            raise AthenaError(
                f"This experiment needs {folders} folders of {MIN_FOLDER} messages; there are {len(large)}."
            )
        rng = random.Random(trial)
        chosen = enumerate(rng.sample(large, folders))
        drawn = [(one.features, i) for i, own in chosen for one in rng.sample(own, min(len(own), MAX_DRAWN))]
        rng.shuffle(drawn)
        self.pile: list[Features] = [features for features, _ in drawn]
        self.truth = np.array([folder for _, folder in drawn])
        self.folders, self.rng = folders, np.random.default_rng(trial)
        batch = Batch(self.pile)
        self.square_roots = batch.matrix(batch.unit(np.sqrt(batch.counts)))
        self.tf_idf = Space(self.pile).vectors

    def commonest(self, rows: list[int]) -> tuple[int, int]:
        return Counter(self.truth[rows].tolist()).most_common(1)[0]

    def digests(self, variant: evolve.Variant, corrected: bool) -> Iterator[list[int]]:
        vectors = self.tf_idf if variant.broad else self.square_roots
        earlier: list[list[int]] = []
        while len(earlier) < MAX_DIGESTS and (digest := evolve.next_digest(vectors, earlier, self.rng, variant)):
            folder = self.commonest(digest.rows)[0]
            earlier.append([row for row in digest.rows if not corrected or self.truth[row] == folder])
            yield digest.rows

    def sort_rest(self, seeds: Seeds) -> tuple[Array, partition.Sorting]:
        rest = np.setdiff1d(np.arange(len(self.pile)), np.concatenate(list(seeds.values())))
        examples = [[self.pile[row] for row in rows] for rows in seeds.values()]
        return rest, partition.sort_pile([self.pile[row] for row in rest], examples)

    def check_round(self, seeds: Seeds) -> list[tuple[int, partition.Checked]]:
        """The owner corrects a round of examples, and drops those that belong to no target."""
        rest, sorting = self.sort_rest(seeds)
        checked = []
        for target, folder in enumerate(seeds):
            for i in partition.useful_examples(sorting, target, EXAMPLES_PER_ROUND):
                checked.append((int(rest[i]), partition.Checked(sorting.margin[i], self.truth[rest[i]] == folder)))
                seeds.get(self.truth[rest[i]], []).append(int(rest[i]))
        return checked


def _k_means(vectors: csr_array, count: int, rng: np.random.Generator) -> Array:
    centres = vectors[rng.choice(vectors.shape[0], count, replace=False)].toarray().T
    for _ in range(20):
        cluster = (vectors @ centres).argmax(1)
        centres = vectors.T @ np.eye(count, dtype=np.float32)[cluster]
        centres /= np.linalg.norm(centres, axis=0) + 1e-9
    return cluster


def _agglomerative(vectors: csr_array, count: int, _: np.random.Generator) -> Array:
    distances = (1 - (vectors @ vectors.T).toarray())[np.triu_indices(vectors.shape[0], 1)].clip(0)
    return fcluster(linkage(distances, "average"), count, "maxclust") - 1


_CLUSTERINGS: dict[str, Callable[[Mix], Array]] = {
    "agglomerative": lambda mix: _agglomerative(mix.square_roots, mix.folders, mix.rng),
    "k-means": lambda mix: _k_means(mix.square_roots, mix.folders, mix.rng),
    "k-means, tf-idf": lambda mix: _k_means(mix.tf_idf, mix.folders, mix.rng),
}
_VARIANTS = {"C-Evolve as published": evolve.PUBLISHED, "athenad": evolve.OURS}


def _means(figures: dict[str, list[dict[str, float]]]) -> Table:
    return {
        row: {key: share(one[key] for one in runs if key in one) for key in runs[0]} for row, runs in figures.items()
    }


def digest_experiment(corpus: Corpus, trials: int) -> Table:
    figures = defaultdict(list)
    for trial in range(trials):
        mix = Mix(corpus, 6, trial)
        digests = {name: _central_messages(mix, method(mix)) for name, method in _CLUSTERINGS.items()}
        for name, variant in _VARIANTS.items():
            digests[name] = [rows for _, rows in zip(range(3), mix.digests(variant, corrected=False), strict=False)]
        for name, three in digests.items():
            tops = [mix.commonest(rows) for rows in three]
            purity = share(count / len(rows) for (_, count), rows in zip(tops, three, strict=True))
            figures[name].append({"purity": purity, "diversity": float(len({folder for folder, _ in tops}))})
    return _means(figures)


def _central_messages(mix: Mix, cluster: Array) -> list[list[int]]:
    """A clustering's digests: the messages nearest the centres of its three largest clusters."""
    largest = [np.flatnonzero(cluster == one) for one, _ in Counter(cluster.tolist()).most_common(3)]
    nearest = (np.argsort(-(mix.square_roots @ mean(mix.square_roots, rows))) for rows in largest)
    return [rows[: evolve.DIGEST_SIZE].tolist() for rows in nearest]


def partition_experiment(corpus: Corpus, trials: int) -> Table:
    figures = defaultdict(list)
    for trial in range(trials):
        mix = Mix(corpus, 5, trial)
        for name, method in _CLUSTERINGS.items():
            overlap = np.eye(5)[method(mix)].T @ np.eye(5)[mix.truth]
            figures[name].append({"no_extras": overlap[linear_sum_assignment(-overlap)].sum() / len(mix.pile)})
        seeds, wrong = _discover(mix, evolve.PUBLISHED)
        paper = Paper()
        paper.tables.add([Lesson(mix.pile[row], folder) for folder, rows in seeds.items() for row in rows])
        filed = np.array([ranking[0].folder for ranking in paper.rank(mix.pile)])
        figures["C-Evolve as published"].append({"no_extras": _accuracy(mix, filed, seeds, wrong)})
        seeds, wrong = _discover(mix, evolve.OURS)
        ours: dict[str, float] = {}
        for column in ("no_extras", "5_extras", "10_extras"):
            if ours:
                wrong |= {row for row, checked in mix.check_round(seeds) if not checked.right}
            rest, sorting = mix.sort_rest(seeds)
            filed[rest] = np.array(list(seeds))[sorting.target]
            ours[column] = _accuracy(mix, filed, seeds, wrong)
        figures["athenad"].append(ours)
    return _means(figures)


def _discover(mix: Mix, variant: evolve.Variant) -> tuple[Seeds, set[int]]:
    seeds: Seeds = {}
    strays = set()
    for rows in mix.digests(variant, corrected=True):
        folder = mix.commonest(rows)[0]
        seeds.setdefault(folder, []).extend(row for row in rows if mix.truth[row] == folder)
        strays |= {row for row in rows if mix.truth[row] != folder}
        if len(seeds) == mix.folders:
            break
    return seeds, strays


def _accuracy(mix: Mix, filed: Array, seeds: Seeds, wrong: set[int]) -> float:
    """Whatever was once shown in the wrong place stays an error, even after it was corrected."""
    right = filed == mix.truth
    right[np.concatenate(list(seeds.values()))] = True
    right[list(wrong)] = False
    return float(right.mean())


def file_rest_experiment(corpus: Corpus, trials: int) -> Table:
    """Four targets with three examples each. Only mail that the owner never saw is counted."""
    counts: defaultdict[str, Array] = defaultdict(lambda: np.zeros(4))
    for trial in range(trials):
        for pile, folders in (("half belongs nowhere", 8), ("all belongs", 4)):
            mix = Mix(corpus, folders, trial)
            seeds = {folder: np.flatnonzero(mix.truth == folder)[:3].tolist() for folder in range(4)}
            checked: list[tuple[int, partition.Checked]] = []
            for rounds in range(3):
                checked += mix.check_round(seeds) if rounds else []
                rest, sorting = mix.sort_rest(seeds)
                unseen = ~np.isin(rest, [row for row, _ in checked])
                moved = unseen & (sorting.margin >= partition.cut([one for _, one in checked]))
                right = moved & (sorting.target == mix.truth[rest])
                belongs = unseen & (mix.truth[rest] < 4)
                counts[f"{pile}, {rounds} rounds"] += [part.sum() for part in (right, moved, unseen, belongs)]
    return {
        row: {"moved_right": right / max(moved, 1), "share_moved": moved / unseen, "belonging_filed": right / belongs}
        for row, (right, moved, unseen, belongs) in sorted(counts.items())
    }
