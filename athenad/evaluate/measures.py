"""Trials to figures. The keys of these records are those of `evaluate --json`."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from statistics import fmean, geometric_mean
from typing import TypedDict

from athenad.domain.kinds import MailKind
from athenad.evaluate.replay import Trial

THRESHOLDS = (0.5, 0.7, 0.8, 0.9, 0.95, 0.97, 0.99)
CONFUSIONS = 10
CERTAINTY_BINS = 10
PERIODS = 12

Table = dict[str, dict[str, float]]  # an experiment's figures, by row and column


class FiledShares(TypedDict):
    filed_share: float  # moved unasked
    filed_precision: float  # of those, right


class Headline(FiledShares):
    messages: int
    top1: float
    top3: float


class OfFolder(Headline):
    folder: str


class OfKind(Headline):
    kind: str


class Confusion(TypedDict):
    folder: str
    taken_for: str
    messages: int


class AtThreshold(FiledShares):
    threshold: float
    moved: int
    wrong: int  # of those


class AtCertainty(Headline):
    certainty: float


_Start = TypedDict("_Start", {"from": str})  # a keyword cannot be a field of a class


class OfPeriod(_Start, Headline):
    pass


class Figures(Headline):
    size_bias: float
    folders: list[OfFolder]
    kinds: list[OfKind]
    confusions: list[Confusion]
    thresholds: list[AtThreshold]
    calibration: list[AtCertainty]
    over_time: list[OfPeriod]


def share(outcomes: Iterable[float]) -> float:
    """0 when there are none."""
    listed = list(outcomes)
    return fmean(listed) if listed else 0.0


def means(runs: Mapping[str, Sequence[Mapping[str, float]]]) -> Table:
    """Takes each row's figures from every run of an experiment."""
    return {row: {column: fmean(run[column] for run in own) for column in own[0]} for row, own in runs.items()}


def headline(trials: Sequence[Trial]) -> Headline:
    return {
        "messages": len(trials),
        "top1": share(trial.right for trial in trials),
        "top3": share(any(choice.folder == trial.folder for choice in trial.ranking) for trial in trials),
        "filed_share": share(trial.moved for trial in trials),
        "filed_precision": share(trial.right for trial in trials if trial.moved),
    }


def summarise(by_threshold: Mapping[float, Sequence[Trial]], in_use: float, names: Mapping[int, str]) -> Figures:
    """The trials are in date order."""
    trials = by_threshold[in_use]
    return {
        **headline(trials),
        "size_bias": _size_bias(trials),
        "folders": _by_folder(trials, names),
        "kinds": _by_kind(trials),
        "confusions": _confusions(trials, names),
        "thresholds": [_at_threshold(own, threshold) for threshold, own in by_threshold.items()],
        "calibration": _by_certainty(trials),
        "over_time": _by_period(trials),
    }


def _size_bias(trials: Sequence[Trial]) -> float:
    """Above 1 if errors favour large folders."""
    ratios = [trial.size_ratio for trial in trials if trial.size_ratio]
    return geometric_mean(ratios) if ratios else 1.0


def _by_folder(trials: Sequence[Trial], names: Mapping[int, str]) -> list[OfFolder]:
    """Largest first."""
    by_folder = defaultdict(list)
    for trial in trials:
        by_folder[trial.folder].append(trial)
    rows: list[OfFolder] = [{"folder": names[folder], **headline(own)} for folder, own in by_folder.items()]
    return sorted(rows, key=lambda row: -row["messages"])


def _by_kind(trials: Sequence[Trial]) -> list[OfKind]:
    by_kind = {kind: [trial for trial in trials if trial.kind is kind] for kind in MailKind}
    return [{"kind": kind, **headline(own)} for kind, own in by_kind.items() if own]


def _confusions(trials: Sequence[Trial], names: Mapping[int, str]) -> list[Confusion]:
    errors = Counter((trial.folder, trial.first_choice.folder) for trial in trials if not trial.right)
    return [
        {"folder": names[right], "taken_for": names[chosen], "messages": messages}
        for (right, chosen), messages in errors.most_common(CONFUSIONS)
    ]


def _at_threshold(trials: Sequence[Trial], threshold: float) -> AtThreshold:
    moved = [trial for trial in trials if trial.moved]
    return {
        "threshold": threshold,
        "filed_share": len(moved) / len(trials),
        "filed_precision": share(trial.right for trial in moved),
        "moved": len(moved),
        "wrong": sum(not trial.right for trial in moved),
    }


def _by_certainty(trials: Sequence[Trial]) -> list[AtCertainty]:
    bins: list[list[Trial]] = [[] for _ in range(CERTAINTY_BINS)]
    for trial in trials:
        index = int(trial.first_choice.certainty * CERTAINTY_BINS)
        bins[min(index, CERTAINTY_BINS - 1)].append(trial)  # the last bin includes 1
    return [{"certainty": share(trial.first_choice.certainty for trial in own), **headline(own)} for own in bins if own]


def _by_period(trials: Sequence[Trial]) -> list[OfPeriod]:
    """Periods have equally many messages, not days."""
    size = math.ceil(len(trials) / PERIODS)
    periods = (trials[start : start + size] for start in range(0, len(trials), size))
    return [{"from": f"{datetime.fromtimestamp(own[0].date, UTC):%Y-%m-%d}", **headline(own)} for own in periods]
