"""How pure and how diverse the first few digests of a mix are."""

from collections import Counter, defaultdict
from itertools import islice

import numpy as np

from athenad.evaluate.corpus import Corpus
from athenad.evaluate.measures import Table, means, share
from athenad.evaluate.topics.methods import CLUSTERINGS, VARIANTS
from athenad.evaluate.topics.mix import Mix
from athenad.model.classifier.counts import Array
from athenad.model.topics.evolve import DIGEST_SIZE
from athenad.model.topics.vectors import mean

FOLDERS = 6
DIGESTS = 3


def digest_experiment(corpus: Corpus, trials: int) -> Table:
    runs = defaultdict(list)
    for trial in range(trials):
        mix = Mix(corpus, FOLDERS, trial)
        for name, clustering in CLUSTERINGS.items():
            runs[name].append(_judge(mix, _central_messages(mix, clustering(mix))))
        for name, variant in VARIANTS.items():
            digests = list(islice(mix.digests(variant, corrected=False), DIGESTS))
            runs[name].append(_judge(mix, digests))
    return means(runs)


def _central_messages(mix: Mix, cluster: Array) -> list[list[int]]:
    """A clustering's digests: the messages nearest the centres of its largest clusters."""
    digests = []
    for number, _ in Counter(cluster.tolist()).most_common(DIGESTS):
        centre = mean(mix.square_roots, np.flatnonzero(cluster == number))
        nearest_first = np.argsort(-(mix.square_roots @ centre))
        digests.append(nearest_first[:DIGEST_SIZE].tolist())
    return digests


def _judge(mix: Mix, digests: list[list[int]]) -> dict[str, float]:
    return {
        "purity": share(len(mix.without_strays(rows)) / len(rows) for rows in digests),
        "diversity": float(len({mix.commonest_folder(rows) for rows in digests})),
    }
