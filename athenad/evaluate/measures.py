"""Trials to figures."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, datetime
from statistics import fmean, geometric_mean
from typing import Any

from athenad.evaluate.replay import Trial

THRESHOLDS = (0.5, 0.7, 0.8, 0.9, 0.95, 0.97, 0.99)
PERIODS = 12


def share(outcomes: Iterable[float]) -> float:
    """0 when there are none."""
    return fmean(list(outcomes) or [0])


def headline(trials: Sequence[Trial]) -> dict[str, Any]:
    return {
        "messages": len(trials),
        "top1": share(trial.right for trial in trials),
        "top3": share(any(choice.folder == trial.folder for choice in trial.ranking) for trial in trials),
        "filed_share": share(trial.moved for trial in trials),
        "filed_precision": share(trial.right for trial in trials if trial.moved),
    }


def summarise(trials: Sequence[Trial], names: Mapping[int, str]) -> dict[str, Any]:
    by_folder: dict[int, list[Trial]] = {}
    bins: dict[int, list[Trial]] = {}
    for trial in trials:
        by_folder.setdefault(trial.folder, []).append(trial)
        bins.setdefault(min(9, int(trial.ranking[0].certainty * 10)), []).append(trial)
    confused = Counter((trial.folder, trial.ranking[0].folder) for trial in trials if not trial.right)
    step = -(-len(trials) // PERIODS)
    return headline(trials) | {
        "size_bias": geometric_mean([trial.size_ratio for trial in trials if trial.size_ratio] or [1]),
        "folders": [
            {"folder": names[folder], **headline(own)}
            for folder, own in sorted(by_folder.items(), key=lambda item: -len(item[1]))
        ],
        "confusions": [
            {"folder": names[right], "taken_for": names[chosen], "messages": count}
            for (right, chosen), count in confused.most_common(10)
        ],
        "thresholds": [_at_threshold(trials, threshold) for threshold in THRESHOLDS],
        "calibration": [
            {"certainty": share(trial.ranking[0].certainty for trial in own), **headline(own)}
            for _, own in sorted(bins.items())
        ],
        "over_time": [
            {"from": f"{datetime.fromtimestamp(trials[i].date, UTC):%Y-%m-%d}", **headline(trials[i : i + step])}
            for i in range(0, len(trials), step)
        ],
    }


def _at_threshold(trials: Sequence[Trial], threshold: float) -> dict[str, float]:
    moved = [trial.right for trial in trials if trial.ranking[0].certainty >= threshold]
    return {"threshold": threshold, "filed_share": len(moved) / len(trials), "filed_precision": share(moved)}
