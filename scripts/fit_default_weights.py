"""Fits the blend's shipped weights, and checks them on mailboxes that were left out of the fit.

python -m scripts.fit_default_weights MAILBOX... --lists MAIL [--write]
"""

import argparse
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from athenad.domain.sender import Sender
from athenad.evaluate import corpus, measures
from athenad.evaluate.replay import replay
from athenad.model.classifier import blend, default_weights
from athenad.model.classifier.counts import Array
from athenad.model.classifier.ranking import Blend

PULL_TO_ZERO = 30
# Public filed mail lacks References and List-Id, so their weights are fitted on mailing lists, with the rest held.
OF_THREADS = [name for name in blend.NAMES if name.startswith("same_references_")]
OF_LISTS = [name for name in blend.NAMES if name.startswith("same_list_")]


class Fitted(NamedTuple):
    weight: float
    spread: float


# No public mail is filed by the address that it came to. Each mailbox's own tuning moves these from here.
BY_HAND = {
    "same_address_share": Fitted(0, 0.5),
    "same_address_lately": Fitted(0, 0.5),
    "same_address_nearest": Fitted(0, 0.1),
    "same_address_always": Fitted(4, 0.1),
    # Nor by its kind. These lie between the fits to two model-written mailboxes of today's mail.
    "same_kind_share": Fitted(0.7, 1.0),
    "same_kind_lately": Fitted(0.3, 1.0),
    "same_kind_nearest": Fitted(0, 0.25),
    "same_kind_always": Fitted(2, 0.2),
}
FROM_MAILBOXES = [name for name in blend.NAMES if name not in {*OF_THREADS, *OF_LISTS, *BY_HAND}]


class ListRecords(NamedTuple):
    """Rehearsals of list mail that is filed by its list."""

    whole: blend.Record
    unaddressed: blend.Record  # without the headers that name the list, which leave a thread nothing to add


def rehearse_lists(path: Path) -> ListRecords:
    mails = [mail for _, mail in corpus.read(path) if mail and mail.sender.list_id]
    unaddressed = (
        (
            mail.sender.list_id,
            replace(mail, sender=Sender.at(mail.sender.address, mail.sender.name), recipients=[], delivered_to=[]),
        )
        for mail in mails
    )
    return ListRecords(
        whole=rehearsal(corpus.from_mail((mail.sender.list_id, mail) for mail in mails)),
        unaddressed=rehearsal(corpus.from_mail(unaddressed)),
    )


def rehearsal(mail: corpus.Corpus) -> blend.Record:
    model = Blend(names=mail.names)
    model.tables.add(mail.lessons)
    record, _ = model.rehearse(mail.lessons, steps=len(mail.lessons))
    assert record
    return record


def fit(mailboxes: list[blend.Record], lists: ListRecords) -> dict[str, Fitted]:
    fitted = BY_HAND | fit_some(FROM_MAILBOXES, blend.Record.join(mailboxes), held={})
    fitted |= fit_some(OF_THREADS, lists.unaddressed, held=fitted)
    fitted |= fit_some(OF_LISTS, lists.whole, held=fitted)
    return {name: fitted[name] for name in blend.NAMES}


def fit_some(names: Collection[str], record: blend.Record, held: dict[str, Fitted]) -> dict[str, Fitted]:
    spreads = record.signals[record.listed].std(0).astype(float) + 1e-3
    weights = blend.fit(record, weights_of(held), PULL_TO_ZERO, spreads, only=names)
    return {
        name: Fitted(round(weight, 3), round(spread, 3))
        for name, weight, spread in zip(blend.NAMES, weights.tolist(), spreads.tolist(), strict=True)
        if name in names
    }


def weights_of(fitted: dict[str, Fitted]) -> Array:
    return np.array([fitted[name].weight if name in fitted else 0.0 for name in blend.NAMES])


def left_out(name: str, records: dict[str, blend.Record], lists: ListRecords) -> Blend:
    """A model whose starting weights know nothing of that mailbox."""
    model = Blend()
    others = [record for other, record in records.items() if other != name]
    model.weights = model.defaults = weights_of(fit(others, lists))
    return model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mailboxes", nargs="+", type=Path)
    parser.add_argument("--lists", type=Path, required=True, help="mail from mailing lists, in any folders")
    parser.add_argument("--write", action="store_true", help="rewrite athenad/model/classifier/default_weights.py")
    options = parser.parse_args()
    mailboxes = {path.name: corpus.from_path(path) for path in options.mailboxes}
    records = {name: rehearsal(mail) for name, mail in mailboxes.items()}
    lists = rehearse_lists(options.lists)
    if options.write:
        fitted = fit(list(records.values()), lists)
        lines = "".join(f'    "{name}": {tuple(pair)},\n' for name, pair in fitted.items())
        Path(default_weights.__file__).write_text(f'"""{default_weights.__doc__}"""\n\nDEFAULTS = {{\n{lines}}}\n')
        return
    for name, mail in mailboxes.items():
        print(f"{name}, left out:", measures.headline(replay(mail, left_out(name, records, lists), 0.95)))


if __name__ == "__main__":
    main()
