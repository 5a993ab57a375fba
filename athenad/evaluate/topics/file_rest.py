"""How much file-rest moves from a few examples, and how much of that is right."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from athenad.evaluate.corpus import Corpus
from athenad.evaluate.measures import Table
from athenad.evaluate.topics.mix import Mix, Seeds, Shown
from athenad.model import partition

TARGETS = 4  # the first folders of the mix
FIRST_EXAMPLES = 3
ROUNDS = 2
FOLDERS_BY_PILE = {"half belongs nowhere": 2 * TARGETS, "all belongs": TARGETS}


@dataclass
class _Tally:
    """Over all trials. Only mail that the owner never saw is counted."""

    unseen: int = 0
    belonging: int = 0  # to some target
    moved: int = 0
    moved_right: int = 0

    def add(self, mix: Mix, seeds: Seeds, shown: list[Shown]) -> None:
        rest, sorting = mix.sort_rest(seeds)
        truth = mix.truth[rest]
        unseen = ~np.isin(rest, [example.row for example in shown])
        moved = unseen & (sorting.margin >= partition.cut([example.checked for example in shown]))
        self.unseen += int(unseen.sum())
        self.belonging += int(np.sum(unseen & (truth < TARGETS)))
        self.moved += int(moved.sum())
        self.moved_right += int(np.sum(moved & (sorting.target == truth)))

    def figures(self) -> dict[str, float]:
        return {
            "moved_right": self.moved_right / max(self.moved, 1),
            "share_moved": self.moved / self.unseen,
            "belonging_filed": self.moved_right / self.belonging,
        }


def file_rest_experiment(corpus: Corpus, trials: int) -> Table:
    tallies: defaultdict[str, _Tally] = defaultdict(_Tally)
    for trial in range(trials):
        for pile, folders in FOLDERS_BY_PILE.items():
            mix = Mix(corpus, folders, trial)
            seeds = {folder: np.flatnonzero(mix.truth == folder)[:FIRST_EXAMPLES].tolist() for folder in range(TARGETS)}
            shown: list[Shown] = []
            for rounds in range(ROUNDS + 1):
                if rounds:
                    shown += mix.check_round(seeds)
                tallies[f"{pile}, {rounds} rounds"].add(mix, seeds, shown)
    return {row: tallies[row].figures() for row in sorted(tallies)}
