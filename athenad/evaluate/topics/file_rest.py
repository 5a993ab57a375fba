"""How much file-rest moves from a few examples or digests, and how much of that is right.

The columns that begin with `second` are for its second step by itself, those with `both` for the two steps together,
and the others for the first.
"""

from collections import defaultdict
from dataclasses import dataclass
from itertools import islice
from statistics import fmean, median
from typing import NamedTuple

import numpy as np

from athenad.evaluate.corpus import Corpus
from athenad.evaluate.measures import Table
from athenad.evaluate.topics import digests
from athenad.evaluate.topics.mix import Mix, Seeds, Shown, seed_rows
from athenad.model.classifier.counts import Array
from athenad.model.topics import evolve, partition, remainder

FIRST_EXAMPLES = 3
FROM_DIGESTS = "three digests of six folders"
STAYS = -1  # in place of a folder


class _Pile(NamedTuple):
    name: str
    folders: int
    targets: int  # the first of them
    rounds: int  # of checked examples, at most
    with_odd_mail: bool = False


PILES = (
    _Pile("all belongs", folders=4, targets=4, rounds=2),
    _Pile("a third belongs nowhere", folders=6, targets=4, rounds=0),
    _Pile("half belongs nowhere", folders=8, targets=4, rounds=2),
    _Pile("most belongs nowhere", folders=8, targets=2, rounds=0),
    _Pile("one target, half is odd mail", folders=1, targets=1, rounds=0, with_odd_mail=True),
)


class _Filing(NamedTuple):
    """The folder of each row of the mix, seeds included."""

    after_first: Array
    after_both: Array

    @property
    def by_second(self) -> Array:
        return np.where(self.after_first == STAYS, self.after_both, STAYS)


@dataclass
class _Moves:
    moved: int = 0
    right: int = 0

    def add(self, filed: Array, truth: Array) -> None:
        self.moved += int(np.sum(filed != STAYS))
        self.right += int(np.sum(filed == truth))


class _Tally:
    """Over all trials. Only mail that the owner never saw is counted."""

    def __init__(self) -> None:
        self.unseen = 0
        self.belonging = 0  # to some target
        self.first, self.second, self.both = _Moves(), _Moves(), _Moves()
        self.was_second_offered: list[bool] = []  # in each trial

    def add(self, mix: Mix, seeds: Seeds, filing: _Filing, shown_rows: list[int]) -> None:
        unseen = np.setdiff1d(np.arange(len(mix.pile)), [*seed_rows(seeds), *shown_rows])
        truth = mix.truth[unseen]
        self.unseen += len(unseen)
        self.belonging += int(np.isin(truth, list(seeds)).sum())
        self.first.add(filing.after_first[unseen], truth)
        self.second.add(filing.by_second[unseen], truth)
        self.both.add(filing.after_both[unseen], truth)
        self.was_second_offered.append(bool(np.any(filing.by_second[unseen] != STAYS)))

    def figures(self) -> dict[str, float]:
        return self._figures(self.first, prefix="") | self._second_figures() | self._figures(self.both, prefix="both_")

    def _second_figures(self) -> dict[str, float]:
        """It may well never be offered, and is then neither right nor wrong."""
        moved, right = self.second.moved, self.second.right
        figures = {"second_offered": fmean(self.was_second_offered), "second_share_moved": moved / self.unseen}
        return figures | ({"second_moved_right": right / moved} if moved else {})

    def _figures(self, moves: _Moves, prefix: str) -> dict[str, float]:
        return {
            f"{prefix}moved_right": moves.right / max(moves.moved, 1),
            f"{prefix}share_moved": moves.moved / self.unseen,
            f"{prefix}belonging_filed": moves.right / max(self.belonging, 1),
        }


def file_rest_experiment(corpus: Corpus, trials: int) -> Table:
    return _from_examples(corpus, trials) | {FROM_DIGESTS: _from_digests(corpus, trials)}


def _from_examples(corpus: Corpus, trials: int) -> Table:
    tallies: defaultdict[str, _Tally] = defaultdict(_Tally)
    for trial in range(trials):
        for pile in PILES:
            mix = Mix(corpus, pile.folders, trial, with_odd_mail=pile.with_odd_mail)
            seeds = {own: np.flatnonzero(mix.truth == own)[:FIRST_EXAMPLES].tolist() for own in range(pile.targets)}
            shown: list[Shown] = []
            for rounds in range(pile.rounds + 1):
                if rounds:
                    shown += mix.check_round(seeds)
                filing = _file(mix, seeds, partition.cut([example.checked for example in shown]))
                tallies[f"{pile.name}, {rounds} rounds"].add(mix, seeds, filing, [example.row for example in shown])
    return {row: tally.figures() for row, tally in tallies.items()}


def _from_digests(corpus: Corpus, trials: int) -> dict[str, float]:
    """The owner takes the strays out, and merges digests of one folder.

    `moved_per_shown` is the median trial's. It counts all that the first step moves, the digests' members too.
    """
    tally, moved_per_shown = _Tally(), []
    for trial in range(trials):
        mix = Mix(corpus, digests.FOLDERS, trial)
        seeds: Seeds = {}
        shown_rows: list[int] = []
        for rows in islice(mix.digests(evolve.OURS, corrected=True), digests.DIGESTS):
            seeds.setdefault(mix.commonest_folder(rows), []).extend(mix.without_strays(rows))
            shown_rows += rows
        filing = _file(mix, seeds, partition.cut([]))
        tally.add(mix, seeds, filing, shown_rows)
        moved_per_shown.append(int(np.sum(filing.after_first != STAYS)) / len(shown_rows))
    return tally.figures() | {"moved_per_shown": median(moved_per_shown)}


def _file(mix: Mix, seeds: Seeds, margin_needed: float) -> _Filing:
    """The second step learns from all that the first moved, its mistakes too."""
    folders = np.array(list(seeds))
    seeded = np.full(len(mix.pile), STAYS)
    for folder, rows in seeds.items():
        seeded[rows] = folder

    def with_moves(before: Array, rows: Array, sorting: partition.Sorting, cut: float) -> Array:
        after = before.copy()
        after[rows] = np.where(sorting.margin >= cut, folders[sorting.target], STAYS)
        return after

    after_first = with_moves(seeded, *mix.sort_rest(seeds), cut=margin_needed)
    filed = {folder: np.flatnonzero(after_first == folder).tolist() for folder in seeds}
    return _Filing(after_first, with_moves(after_first, *mix.sort_remainder(filed), cut=remainder.CUT))
