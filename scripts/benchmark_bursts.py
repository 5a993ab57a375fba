"""Withholds each folder of a mailbox until its mail arrives within an hour, and counts what is moved wrongly.

python -m scripts.benchmark_bursts MAILBOX...
"""

import argparse
import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from athenad.domain.mail import HOUR, Mail
from athenad.domain.sender import Sender
from athenad.evaluate import corpus
from athenad.model.certainty.policy import Policy
from athenad.model.classifier.ranking import TUNING_MESSAGES, Blend
from athenad.text.features import Features, Lesson, extract_all

THRESHOLD = 0.95
MIN_BURST, MAX_BURST = 20, 66
MIN_LEARNED = 200
NOTE_WORDS = 5  # of the subject, and of the text
# A regular wrote at least this many of the newest messages, and nearly all went to one folder.
NEWEST, REGULAR_MESSAGES, REGULAR_SHARE = 500, 5, 0.8


class Filed(NamedTuple):
    mail: Mail
    lesson: Lesson


class Burst(NamedTuple):
    kind: str
    model: Blend
    messages: list[Features]
    folder: int  # the right one


class Outcome(NamedTuple):
    """Counts of a burst's messages."""

    messages: int
    moved: int
    wrong: int


def read(mailbox: Path) -> tuple[list[Filed], dict[int, str]]:
    """The mail, oldest first, and the folders' names."""
    found = [(path, mail, mail.date) for path, mail in corpus.read(mailbox) if mail and mail.date]
    found.sort(key=lambda one: (one[2], one[1].identity))
    ids = {path: folder for folder, path in enumerate(sorted({path for path, _, _ in found}))}
    extracted = extract_all([(mail, date) for _, mail, date in found])
    filed = [Filed(mail, Lesson(one, ids[path])) for (path, mail, _), one in zip(found, extracted, strict=True)]
    return filed, {folder: path for path, folder in ids.items()}


def bursts(filed: list[Filed], names: dict[int, str]) -> Iterator[Burst]:
    """A folder's burst is the start of the later half of its mail. A model is valid until the next is asked for."""
    for folder in names:
        own = [one for one in filed if one.lesson.folder == folder]
        arriving = own[len(own) // 2 :][:MAX_BURST]
        start = arriving[0].lesson.features.date
        earlier = [one for one in filed if one.lesson.features.date < start]
        others = [one for one in earlier if one.lesson.folder != folder]
        if len(arriving) < MIN_BURST or len(others) < MIN_LEARNED:
            continue
        mails, model = [one.mail for one in arriving], trained(others, names)
        for kind, variant in variants(mails, a_regular(others, random.Random(folder))):
            yield Burst(kind, model, within_an_hour(variant, start), folder)
        yield Burst("the folder is not withheld", trained(earlier, names), within_an_hour(mails, start), folder)


def trained(filed: list[Filed], names: dict[int, str]) -> Blend:
    model, lessons = Blend(names=names), [one.lesson for one in filed]
    model.tables.add(lessons)
    model.tune(lessons[-TUNING_MESSAGES:])
    return model


def variants(mails: list[Mail], regular: Mail | None) -> Iterator[tuple[str, list[Mail]]]:
    for what, these in {"whole messages": mails, "short notes": list(map(as_note, mails))}.items():
        yield f"{what}, from their senders", these
        strangers = [replace(mail, sender=Sender.at(f"s{i}@new{i}.example")) for i, mail in enumerate(these)]
        yield f"{what}, from new senders", strangers
        if regular:
            header = {"sender": regular.sender, "recipients": regular.recipients}
            yield f"{what}, from a regular of another folder", [replace(mail, **header) for mail in these]


def as_note(mail: Mail) -> Mail:
    subject, text = (" ".join(field.split()[:NOTE_WORDS]) for field in (mail.subject, mail.text))
    return replace(mail, subject=subject, text=text, attachments=())


def a_regular(filed: list[Filed], rng: random.Random) -> Mail | None:
    """The last message of one."""
    went_to: defaultdict[str, Counter[int]] = defaultdict(Counter)
    for mail, lesson in filed[-NEWEST:]:
        went_to[mail.sender.address][lesson.folder] += 1
    last = {mail.sender.address: mail for mail, _ in filed}
    regulars = [
        last[sender]
        for sender, folders in went_to.items()
        if folders.total() >= REGULAR_MESSAGES and max(folders.values()) >= REGULAR_SHARE * folders.total()
    ]
    return rng.choice(regulars) if regulars else None


def within_an_hour(mails: list[Mail], start: int) -> list[Features]:
    return extract_all([(mail, start + i * HOUR // len(mails)) for i, mail in enumerate(mails)])


def outcome(burst: Burst) -> Outcome:
    opinions = Policy(THRESHOLD, history=[], now=0).opinions(burst.model, burst.messages, burst.messages)
    moved_to = [opinion.ranking[0].folder for opinion in opinions if opinion.is_sure]
    return Outcome(len(opinions), moved=len(moved_to), wrong=sum(folder != burst.folder for folder in moved_to))


def outcomes_by_kind(mailboxes: list[Path]) -> dict[str, list[Outcome]]:
    found = defaultdict(list)
    for mailbox in mailboxes:
        for burst in bursts(*read(mailbox)):
            found[burst.kind].append(outcome(burst))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mailboxes", nargs="+", type=Path)
    for kind, own in sorted(outcomes_by_kind(parser.parse_args().mailboxes).items()):
        print(
            f"{kind}: {len(own)} bursts,",
            f"moved {fmean(one.moved / one.messages for one in own):.1%},",
            f"wrongly {fmean(one.wrong / one.messages for one in own):.1%},",
            f"at worst {max(one.wrong for one in own)} messages",
        )


if __name__ == "__main__":
    main()
