"""Fits the model of kinds to data/kinds/*.tsv, and writes it into the package. It takes about a minute.

python -m scripts.fit_kinds
"""

import argparse
import random
from collections import Counter, defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit, log_softmax

from athenad.domain.kinds import BROADCASTS, TRANSACTIONS, MailKind
from athenad.text.kinds import model
from athenad.text.kinds.grams import Worded, grams_of
from athenad.text.kinds.model import KINDS, OUTPUTS, Model
from athenad.text.kinds.opening import opening, start, words

EXAMPLES = Path(__file__).parent.parent / "data" / "kinds"
FRAMES = ("head", "foot")
MIN_EXAMPLES = 300  # of a language; with few, its mail would be judged badly instead of being unknown
FRAMED_COPIES = 3
FOREIGN_FRAMES = 0.15  # such as an English footer under a German receipt
DOUBT = 0.5  # uses that each word is taken to have on either side, so that one proves little
PULL_TO_ZERO = 0.02
STEPS = 120


class Example(NamedTuple):
    language: str
    kind: str  # or one of FRAMES: text that stands around any kind of mail
    is_urgent: bool
    subject: str
    text: str


def read(directory):
    if not (files := sorted(directory.glob("*.tsv"))):
        raise SystemExit(f"{directory} has no .tsv file.")
    return [example for file in files for example in read_language(file)]


def read_language(file):
    try:
        lines = file.read_text("utf-8-sig").split("\n")  # splitlines would also break at signs that mail may hold
    except UnicodeDecodeError:
        raise SystemExit(f"{file} is not in UTF-8. Save it as that.") from None
    examples = []
    for number, line in enumerate(lines, start=1):
        try:
            examples += [read_example(file.stem, line)] if line.strip() else []
        except ValueError as error:
            raise SystemExit(f"{file}, line {number}: {error}.") from None
    if (size := sum(example.kind in KINDS for example in examples)) < MIN_EXAMPLES:
        raise SystemExit(f"{file} has {size} examples. A language needs at least {MIN_EXAMPLES}.")
    return examples


def read_example(language: str, line: str) -> Example:
    cells = [cell.strip() for cell in line.split("\t")]
    if len(cells) < 4 or any(cells[4:]):
        raise ValueError("write a kind, 0 or 1, a subject and an opening, with a tab between them and none within")
    kind, urgent = (cell.strip('"').lower() for cell in cells[:2])  # a spreadsheet may quote them
    if kind not in (*KINDS, *FRAMES):
        raise ValueError(f"{cells[0]!r} is not a kind; write one of {', '.join((*KINDS, *FRAMES))}")
    if urgent not in ("0", "1"):
        raise ValueError(f"write 1 if it is urgent and 0 if not, instead of {cells[1]!r}")
    if kind in BROADCASTS and urgent == "1":
        raise ValueError(f"mail of the kind {kind} is never urgent")
    return Example(language, kind, urgent == "1", *cells[2:4])


def with_framed_copies(lines):
    """Real mail has menus and footers. With them pasted around every kind alike, the fit learns to ignore them."""
    rng, frames = random.Random(0), {}
    for line in (line for line in lines if line.kind in FRAMES):
        for language in (line.language, None):
            frames.setdefault((language, line.kind), []).append(line.text)

    def two_of(texts: list[str]) -> list[str]:
        return rng.sample(texts + [""] * (2 - len(texts)), 2)

    def framed(example):
        language = None if rng.random() < FOREIGN_FRAMES else example.language
        heads, feet = (two_of(frames.get((language, place), [])) for place in FRAMES)
        text = example.text[: rng.choice((60, 120, None, None))]
        return example._replace(text=" ".join([*heads[: rng.choice((0, 1, 1, 2))], text, *feet[: rng.randint(1, 2)]]))

    examples = [line for line in lines if line.kind in KINDS]
    return examples + [framed(example) for _ in range(FRAMED_COPIES) for example in examples]


def disguised(lines):
    """Urgent mail behind some sales talk, so that one alarming sentence outweighs many cheerful ones."""
    rng, offers = random.Random(0), defaultdict(list)
    for line in (line for line in lines if line.kind == MailKind.OFFER):
        offers[line.language].append(line)

    def disguise(example):
        offer = rng.choice(offers[example.language])
        text = f"{offer.text[: rng.randint(40, 160)]} {example.subject}. {example.text}"
        return example._replace(subject=rng.choice((offer.subject, example.subject)), text=text)

    return [disguise(line) for line in lines if line.is_urgent and line.kind in TRANSACTIONS and offers[line.language]]


def odds_of_a_frame(lines):
    """For each word of the frames: the log of how much commoner it is there than in the examples of its language."""
    odds = {}
    for language in sorted({line.language for line in lines}):
        in_frames, in_examples = Counter(), Counter()
        for line in (line for line in lines if line.language == language):
            (in_frames if line.kind in FRAMES else in_examples).update(words(start(line.text)))
        scale = in_frames.total() / in_examples.total()
        for word, uses in in_frames.items():
            odds.setdefault(word, []).append((uses, scale * in_examples[word]))
    totals = {word: np.sum(by_language, axis=0) for word, by_language in odds.items()}
    return {
        word: round(float(np.log((uses + DOUBT) / (expected + DOUBT))), 1) for word, (uses, expected) in totals.items()
    }


def fit(lines):
    frame_odds = odds_of_a_frame(lines)

    def worded(example, odds):
        return Worded(words(example.subject), opening(start(example.text), odds))

    as_written = grams_of([worded(line, {}) for line in lines])
    known, uses = np.unique(as_written.gram, return_counts=True)
    known = known[uses > 1]
    languages = sorted({line.language for line in lines})
    language_of = np.array([line.language for line in lines])[as_written.row]
    has_it = [np.isin(known, as_written.gram[language_of == language]) for language in languages]

    # These frames are all known, but one that is not may be left on. So every third is.
    examples = with_framed_copies(lines) + disguised(lines)
    found = grams_of([worded(one, frame_odds if number % 3 else {}) for number, one in enumerate(examples)])
    vectors, rarity = tf_idf(found, known, len(examples))
    weights, bias = regression(vectors, examples)
    step = np.abs(weights).max(axis=0) / np.iinfo(np.int8).max
    table = np.vstack([np.rint(weights / step).T, *has_it]).astype(np.int8)
    return Model(
        known, rarity, table, step.astype(np.float32), bias.astype(np.float32), np.array(languages), frame_odds
    )


def tf_idf(found, known, examples):
    """Returns examples by known grams, and each gram's rarity."""
    is_known = np.isin(found.gram, known)
    column = np.where(is_known, known.searchsorted(found.gram), len(known))
    uses = np.append(np.bincount(column[is_known], minlength=len(known)), FRAMED_COPIES)
    rarity = (1 + np.log(examples / (1 + uses))).astype(np.float32)
    values = rarity[column] / np.sqrt(np.bincount(found.row, rarity[column] ** 2))[found.row]
    cells = (found.row[is_known], column[is_known])
    return csr_array((values[is_known].astype(np.float32), cells), shape=(examples, len(known))), rarity


def regression(vectors, examples):
    """A softmax for the kind, and beside it a logistic function for urgency. Returns the weights and the bias."""
    wanted = np.array([[*(example.kind == kind for kind in KINDS), example.is_urgent] for example in examples], float)

    def loss_and_slope(flat):
        weights, bias = flat[OUTPUTS:].reshape(-1, OUTPUTS), flat[:OUTPUTS]
        scores = vectors @ weights.astype(np.float32) + bias
        of_kinds, urgency = log_softmax(scores[:, :-1], axis=1), scores[:, -1]
        loss = np.sum(np.logaddexp(0, urgency) - wanted[:, -1] * urgency) - np.sum(wanted[:, :-1] * of_kinds)
        errors = np.column_stack([np.exp(of_kinds), expit(urgency)]) - wanted
        slope = vectors.T @ errors.astype(np.float32) + PULL_TO_ZERO * weights
        return loss + PULL_TO_ZERO * np.sum(weights**2) / 2, np.append(errors.sum(axis=0), slope)

    zeros = np.zeros((1 + vectors.shape[1]) * OUTPUTS)
    best = minimize(loss_and_slope, zeros, jac=True, method="L-BFGS-B", options={"maxiter": STEPS, "maxcor": 5}).x
    return best[OUTPUTS:].reshape(-1, OUTPUTS), best[:OUTPUTS]


def main():
    argparse.ArgumentParser(description=__doc__).parse_args()
    fitted = fit(read(EXAMPLES))
    fitted.save(model.FILE)
    print(f"Wrote {model.FILE}, for {', '.join(fitted.languages)}.")


if __name__ == "__main__":
    main()
