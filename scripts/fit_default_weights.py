"""Fits the blend's shipped weights, and checks them on mailboxes that were left out of the fit.

python -m scripts.fit_default_weights MAILBOX... [--write]
"""

import argparse
from pathlib import Path

import numpy as np

from athenad.evaluate import corpus, measures
from athenad.evaluate.replay import replay
from athenad.model import blend, default_weights
from athenad.model.classifier import Blend

PULL_TO_ZERO = 30
# Public filed mail has none of these headers, so their weights are set by hand: (weight, spread).
# Each mailbox's own tuning moves them from there.
BY_HAND = {
    f"same_{trail}_{measure}": pair
    for trail, weights in {"references": (0.3, 0.3, 1, 2), "list": (0.3, 0.3, 0.5, 2), "address": (0, 0, 0, 4)}.items()
    for measure, pair in zip(
        ("share", "lately", "nearest", "always"), zip(weights, (0.5, 0.5, 0.1, 0.1), strict=True), strict=True
    )
}


def rehearsal(mail: corpus.Corpus) -> blend.Record:
    model = Blend(names=mail.names)
    model.tables.add(mail.lessons)
    record, _ = model.rehearse(mail.lessons, steps=len(mail.lessons))
    assert record
    return record


def fit(records: list[blend.Record]) -> dict[str, tuple[float, float]]:
    record = blend.Record.join(records)
    spreads = record.signals[record.listed].std(0).astype(float) + 1e-3
    weights = blend.fit(record, np.zeros(len(spreads)), PULL_TO_ZERO, spreads)
    return {
        name: (round(w, 3), round(s, 3))
        for name, w, s in zip(blend.NAMES, weights.tolist(), spreads.tolist(), strict=True)
    } | BY_HAND


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mailboxes", nargs="+", type=Path)
    parser.add_argument("--write", action="store_true", help="rewrite athenad/model/default_weights.py")
    options = parser.parse_args()
    mailboxes = {path.name: corpus.from_path(path) for path in options.mailboxes}
    records = {name: rehearsal(mail) for name, mail in mailboxes.items()}
    if options.write:
        lines = "".join(f'    "{name}": {pair},\n' for name, pair in fit(list(records.values())).items())
        Path(default_weights.__file__).write_text(f'"""{default_weights.__doc__}"""\n\nDEFAULTS = {{\n{lines}}}\n')
        return
    for name, mail in mailboxes.items():
        model = Blend()
        others = fit([record for other, record in records.items() if other != name])
        model.weights = model.defaults = np.array([weight for weight, _ in others.values()])
        print(f"{name}, left out:", measures.headline(replay(mail, model, 0.95)))


if __name__ == "__main__":
    main()
