"""What an owner does, and sees, while sorting a pile."""

from collections import Counter


def do(owner, athena, action, source="Archive"):
    owner.star(owner.card(action=action, folder=source))
    athena.run()


def original(card):
    return card.header("X-Athena-Original")


def topics(owner, truth):
    """The commonest theme of each digest, by its folder."""
    digests = {}
    for card in owner.cards("topic", under=""):
        digests.setdefault(card.folder, Counter())[truth[original(card)]] += 1
    return {folder: themes.most_common(1)[0][0] for folder, themes in digests.items()}


def discover(owner, athena, truth, digests):
    athena.run()
    for action in ["discover"] + ["next-topic"] * (digests - 1):
        do(owner, athena, action)
    return {theme: folder for folder, theme in topics(owner, truth).items()}
