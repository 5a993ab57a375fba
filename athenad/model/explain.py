"""Why a message belongs in a folder, in a user's words."""

from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from athenad.model import signals
from athenad.model.batch import Batch
from athenad.model.bayes import PAPER
from athenad.model.classifier import Blend, Ranking
from athenad.model.counts import Array
from athenad.text.features import Features, Trail

LAST = 15
TELLING_WORDS = 6
_TRAIL_PHRASES = {
    Trail.REFERENCES: "in this conversation",
    Trail.LIST: "from this mailing list",
    Trail.SENDER: "from this sender",
    Trail.SUBJECT: "with this subject",
    Trail.ADDRESS: "sent to this address of yours",
}


class Explanation(NamedTuple):
    choices: list[tuple[str, float]]
    evidence: list[str]


def explain(model: Blend, messages: Sequence[Features], folders: Sequence[int] = ()) -> list[Explanation]:
    """For each message, the three best folders and the evidence for the given one (by default, for the best)."""
    cases = zip_longest(messages, model.rank(messages), folders)
    return [
        _explain(model, message, ranking, folder) if ranking else Explanation([], [])
        for message, ranking, folder in cases
    ]


def _explain(model: Blend, message: Features, ranking: Ranking, folder: int) -> Explanation:
    tables, batch = model.tables, Batch([message])
    folder = folder if folder in tables.folders else ranking[0].folder
    slot, name = tables.folders.index(folder), model.names.get(folder, "")
    evidence = []
    steps = signals.steps(tables, batch, signals.present(tables, batch))
    for kind, phrase in _TRAIL_PHRASES.items():
        of_kind = np.flatnonzero((steps.kind == kind) & (steps.rarity > 0.2))
        nearest = of_kind[np.argsort(steps.days[of_kind], kind="stable")]
        went = steps.slot[nearest].repeat(steps.messages[nearest])[:LAST]
        if there := int(np.sum(went == slot)):
            which = "The last message" if len(went) == 1 else f"{there} of the last {len(went)}"
            evidence.append(f"{which} {phrase} went to {name}.")
    rivals = [tables.folders.index(choice.folder) for choice in ranking if choice.folder != folder]
    if rivals and (telling := _telling_words(model, batch, slot, rivals)):
        evidence.append(f"Words typical of {name}: {', '.join(telling)}.")
    choices = [(model.names.get(choice.folder, ""), choice.certainty) for choice in ranking]
    return Explanation(choices, evidence or [f"Nothing in it is typical of {name}."])


def _telling_words(model: Blend, batch: Batch, slot: int, rivals: list[int]) -> list[str]:
    """The highest P(word | chosen) / P(word | best other)."""
    tables = model.tables
    rows = tables.rows(batch)
    counts = rows.dense(rows.uses)
    chance: Array = (counts + PAPER.smoothing) / (tables.totals[1] + PAPER.smoothing * len(tables.vocabulary.keys))
    ratio = np.where(counts[:, slot] > 0, chance[:, slot] / chance[:, rivals].max(1), 0)
    spelled = batch.messages[0].words_by_term()
    best = (spelled.get(int(batch.vocabulary[i]), "") for i in np.argsort(-ratio, kind="stable") if ratio[i] > 2)
    return [word for word in best if is_readable(word)][:TELLING_WORDS]


def is_readable(word: str) -> bool:
    return not any(c.isdigit() for c in word) and (3 if word.isascii() else 2) <= len(word) <= 20
