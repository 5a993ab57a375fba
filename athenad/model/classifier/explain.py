"""Why a message belongs in a folder, in a user's words."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from athenad.model.classifier.bayes import PAPER
from athenad.model.classifier.feature_matrix import FeatureMatrix
from athenad.model.classifier.ranking import Blend, Ranking
from athenad.model.classifier.signals import activity, trails
from athenad.model.classifier.tables import Tables
from athenad.text.features import Features
from athenad.text.terms import Trail

LAST_MESSAGES = 15  # of a trail
MIN_TRAIL_RARITY = 0.2  # a trail that nearly all mail shares explains nothing
TELLING_WORDS = 6
TELLING_RATIO = 2  # a telling word is more than this many times likelier in the folder than in any rival
SHORTEST_ASCII_WORD = 3
SHORTEST_OTHER_WORD = 2  # scripts without spaces are cut into pairs of characters
LONGEST_WORD = 20
_TRAIL_PHRASES = {
    Trail.REFERENCES: "in this conversation",
    Trail.LIST: "from this mailing list",
    Trail.SENDER: "from this sender",
    Trail.SUBJECT: "with this subject",
    Trail.ADDRESS: "sent to this address of yours",
    Trail.KIND: "of this kind",
}


class Explanation(NamedTuple):
    choices: list[tuple[str, float]]  # a folder's name, and the certainty
    evidence: list[str]


def explain(model: Blend, messages: Sequence[Features], folders: Sequence[int] = ()) -> list[Explanation]:
    """For each message, the three best folders and the evidence for the given one (by default, for the best)."""
    cases = zip_longest(messages, model.rank(messages), folders)
    return [_explain(model, message, ranking, folder) for message, ranking, folder in cases]


def _explain(model: Blend, message: Features, ranking: Ranking, folder: int | None) -> Explanation:
    if not ranking:
        return Explanation(choices=[], evidence=[])
    tables, matrix = model.tables, FeatureMatrix([message])
    if folder is None or folder not in tables.slot_of:
        folder = ranking[0].folder
    slot, name = tables.slot_of[folder], model.names.get(folder, "")

    evidence = list(_trail_evidence(tables, matrix, slot, name))
    rivals = [tables.slot_of[choice.folder] for choice in ranking if choice.folder != folder]
    if rivals and (telling := _telling_words(tables, matrix, slot, rivals)):
        evidence.append(f"Words typical of {name}: {', '.join(telling)}.")
    choices = [(model.names.get(choice.folder, ""), choice.certainty) for choice in ranking]
    return Explanation(choices, evidence or [f"Nothing in it is typical of {name}."])


def _trail_evidence(tables: Tables, matrix: FeatureMatrix, slot: int, name: str) -> Iterator[str]:
    """A sentence for each of the message's trails that has led to the folder."""
    steps = trails.steps(tables, matrix, activity.present(tables, matrix))
    for kind, phrase in _TRAIL_PHRASES.items():
        of_kind = np.flatnonzero((steps.kind == kind) & (steps.rarity > MIN_TRAIL_RARITY))
        nearest_first = of_kind[np.argsort(steps.days[of_kind], kind="stable")]
        went_to = steps.slot[nearest_first].repeat(steps.messages[nearest_first])[:LAST_MESSAGES]
        if went_there := int(np.sum(went_to == slot)):
            which = "The last message" if len(went_to) == 1 else f"{went_there} of the last {len(went_to)}"
            yield f"{which} {phrase} went to {name}."


def _telling_words(tables: Tables, matrix: FeatureMatrix, slot: int, rivals: list[int]) -> list[str]:
    """The highest P(word | chosen) / P(word | best other)."""
    cells, compared = tables.cells(matrix), [slot, *rivals]
    uses = cells.dense(cells.uses)[:, compared]
    chance = (uses + PAPER.smoothing) / (tables.totals.uses[compared] + PAPER.smoothing * len(tables.vocabulary.keys))
    ratio = np.where(uses[:, 0] > 0, chance[:, 0] / chance[:, 1:].max(axis=1), 0)

    best_first = np.argsort(-ratio, kind="stable")
    telling_terms = matrix.vocabulary[best_first[ratio[best_first] > TELLING_RATIO]].tolist()
    (message,) = matrix.messages
    spelled = message.words_by_term()
    words = [spelled[term] for term in telling_terms if term in spelled]
    return [word for word in words if is_readable(word)][:TELLING_WORDS]


def is_readable(word: str) -> bool:
    shortest = SHORTEST_ASCII_WORD if word.isascii() else SHORTEST_OTHER_WORD
    return shortest <= len(word) <= LONGEST_WORD and not any(character.isdigit() for character in word)
