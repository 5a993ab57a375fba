"""The shipped model: logistic regression on the tf-idf of an opening's grams. scripts/fit_kinds.py fits it."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from athenad.domain.kinds import MailKind
from athenad.text.kinds.grams import Worded, grams_of
from athenad.text.kinds.opening import opening, words

FILE = Path(__file__).with_name("model.npz")
KINDS: tuple[MailKind, ...] = tuple(kind for kind in MailKind if kind not in (MailKind.LIST, MailKind.UNKNOWN))
OUTPUTS = len(KINDS) + 1  # the last is urgency


class Text(NamedTuple):
    subject: str
    start: str  # as `opening.start` gives it


class Impression(NamedTuple):
    """What the text alone says."""

    scores: list[float]  # by KINDS; a softmax makes them chances
    urgency: float  # as log odds
    familiarity: float  # the share of it that the examples of one language have too
    words: int  # distinct ones


class Model(NamedTuple):
    grams: NDArray[np.uint32]  # sorted
    rarity: NDArray[np.float32]  # of each gram, and then of one that it does not know
    table: NDArray[np.int8]  # a line of weights for each output, then one for each language: which grams it has
    step: NDArray[np.float32]  # what one unit of a weight is worth, by output
    bias: NDArray[np.float32]
    languages: NDArray[np.str_]
    frame_odds: dict[bytes, float]  # by word

    @classmethod
    def load(cls, file: Path) -> "Model":
        with np.load(file) as saved:
            arrays = dict(saved)
        frame_odds = zip(arrays.pop("frame_words").tolist(), arrays.pop("frame_odds").tolist(), strict=True)
        return cls(**arrays, frame_odds=dict(frame_odds))

    def save(self, file: Path) -> None:
        frames: dict[str, Any] = {"frame_words": list(self.frame_odds), "frame_odds": list(self.frame_odds.values())}
        np.savez_compressed(file, **self._asdict() | frames)

    def impressions(self, texts: Sequence[Text]) -> list[Impression]:
        worded = [Worded(words(subject), opening(start, self.frame_odds)) for subject, start in texts]
        found, lengths = grams_of(worded), [len({*one.subject, *one.opening}) for one in worded]
        column = self.grams.searchsorted(found.gram)
        is_known = self.grams.take(column, mode="clip") == found.gram
        # What it does not know counts toward the length, so that a strange text makes a faint impression.
        rarity = self.rarity.take(np.where(is_known, column, len(self.grams)))
        total, squares = (np.bincount(found.row, amounts, len(texts)) for amounts in (rarity, rarity**2))

        row, column, rarity = found.row[is_known], column[is_known], rarity[is_known]
        sums = np.column_stack([np.bincount(row, rarity * line, len(texts)) for line in self.table[:, column]])
        outputs = sums[:, :OUTPUTS] * self.step / np.sqrt(squares)[:, None] + self.bias
        familiarity = sums[:, OUTPUTS:].max(axis=1) / total
        return list(map(Impression, outputs[:, :-1].tolist(), outputs[:, -1].tolist(), familiarity.tolist(), lengths))


@cache
def shipped() -> Model:
    return Model.load(FILE)
