"""Generated mail as the model sees it."""

import random

from athenad.demo.mailbox import STRANGER, THEMES, write
from athenad.domain.mail import Heading
from athenad.evaluate import corpus
from athenad.text.features import Lesson, extract
from athenad.text.parse import parse

DAY = 86400


START = 1_600_000_000


def message(theme, seed, head=b"", day=None):
    rng = random.Random(seed)
    mail = parse(head + write(THEMES.get(theme, STRANGER), rng, START + (day or rng.randrange(100)) * DAY))
    return corpus.Message(Heading.of(mail, mail.date), extract(mail, mail.date), flags=0)


def features(theme, seed, head=b"", day=None):
    return message(theme, seed, head, day).features


def generated(each, themes=tuple(THEMES)):
    filed = [(message(theme, f"{theme}{i}"), n) for n, theme in enumerate(themes) for i in range(each)]
    filed.sort(key=lambda pair: pair[0].features.date)
    lessons = [Lesson(one.features, folder) for one, folder in filed]
    return corpus.Corpus(dict(enumerate(themes)), lessons, [one for one, _ in filed])
