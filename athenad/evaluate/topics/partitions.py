"""How much of a mix ends up in the right folder, when digests seed the folders and the rest is filed."""

from collections import defaultdict

import numpy as np
from scipy.optimize import linear_sum_assignment

from athenad.evaluate.corpus import Corpus
from athenad.evaluate.measures import Table, means
from athenad.evaluate.topics.methods import CLUSTERINGS, OURS, PUBLISHED
from athenad.evaluate.topics.mix import Mix, Seeds, seed_rows
from athenad.model.classifier.counts import Array
from athenad.model.classifier.ranking import Paper
from athenad.model.topics import evolve
from athenad.text.features import Lesson

FOLDERS = 5


def partition_experiment(corpus: Corpus, trials: int) -> Table:
    runs = defaultdict(list)
    for trial in range(trials):
        mix = Mix(corpus, FOLDERS, trial)
        for name, clustering in CLUSTERINGS.items():
            runs[name].append({"no_extras": _best_matching(mix, clustering(mix))})
        runs[PUBLISHED].append({"no_extras": _as_published(mix)})
        runs[OURS].append(_ours(mix))
    return means(runs)


def _best_matching(mix: Mix, cluster: Array) -> float:
    """The accuracy of a clustering, with each cluster taken for a different folder in the way that suits it best."""
    in_common = np.zeros((mix.folders, mix.folders))  # clusters by folders
    np.add.at(in_common, (cluster, mix.truth), 1)
    return in_common[linear_sum_assignment(in_common, maximize=True)].sum() / len(mix.pile)


def _as_published(mix: Mix) -> float:
    seeds, strays = _discover(mix, evolve.PUBLISHED)
    paper = Paper()
    paper.tables.add([Lesson(mix.pile[row], folder) for folder, rows in seeds.items() for row in rows])
    filed = np.array([ranking[0].folder for ranking in paper.rank(mix.pile)])
    return _accuracy(mix, filed, seeds, shown_wrong=strays)


def _ours(mix: Mix) -> dict[str, float]:
    """Straight from the digests, and after each of two rounds of extra examples."""
    seeds, shown_wrong = _discover(mix, evolve.OURS)
    figures = {"no_extras": _accuracy(mix, _file_rest(mix, seeds), seeds, shown_wrong)}
    for column in ("5_extras", "10_extras"):
        shown_wrong |= {example.row for example in mix.check_round(seeds) if not example.checked.right}
        figures[column] = _accuracy(mix, _file_rest(mix, seeds), seeds, shown_wrong)
    return figures


def _discover(mix: Mix, variant: evolve.Variant) -> tuple[Seeds, set[int]]:
    """Takes digests until every folder has one. Returns them merged by folder, and the strays that they had."""
    seeds: Seeds = {}
    strays: set[int] = set()
    for rows in mix.digests(variant, corrected=True):
        kept = mix.without_strays(rows)
        seeds.setdefault(mix.commonest_folder(rows), []).extend(kept)
        strays |= set(rows) - set(kept)
        if len(seeds) == mix.folders:
            break
    return seeds, strays


def _file_rest(mix: Mix, seeds: Seeds) -> Array:
    """Every message's folder: a seed's own, and for the rest the likeliest."""
    rest, sorting = mix.sort_rest(seeds)
    folder_of_target = np.array(list(seeds))
    filed = mix.truth.copy()
    filed[rest] = folder_of_target[sorting.target]
    return filed


def _accuracy(mix: Mix, filed: Array, seeds: Seeds, shown_wrong: set[int]) -> float:
    """Whatever was once shown in the wrong place stays an error, even after it was corrected."""
    right = filed == mix.truth
    right[seed_rows(seeds)] = True
    right[list(shown_wrong)] = False
    return float(right.mean())
