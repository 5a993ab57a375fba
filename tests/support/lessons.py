"""Generated mail as the model sees it."""

import random

from athenad.demo.mailbox import STRANGER, THEMES, write
from athenad.evaluate import corpus
from athenad.text.features import Lesson, extract
from athenad.text.parse import parse

DAY = 86400


START = 1_600_000_000


def features(theme, seed, head=b"", day=None):
    rng = random.Random(seed)
    mail = parse(head + write(THEMES.get(theme, STRANGER), rng, START + (day or rng.randrange(100)) * DAY))
    return extract(mail, mail.date)


def generated(each, themes=tuple(THEMES)):
    lessons = [Lesson(features(theme, f"{theme}{i}"), n) for n, theme in enumerate(themes) for i in range(each)]
    return corpus.Corpus(dict(enumerate(themes)), sorted(lessons, key=lambda lesson: lesson.features.date))
