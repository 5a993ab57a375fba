"""Whose turn it is to be looked at."""

from collections import Counter
from dataclasses import replace

from athenad.domain.cards.layout import Layout
from athenad.domain.folders import Folder, Folders, Role, Status
from athenad.watch import rota


def test_cards_come_first_and_every_folder_gets_a_turn_within_the_commands():
    roles = {"INBOX": Role.WATCHED} | dict.fromkeys(("Athena/Actions", "Athena/Filed", "Athena/Sent"), Role.ATHENA)
    roles |= {f"Folder {number}": Role.CLASS for number in range(200)}
    folders = Folders(
        replace(Folder.unread(number, path, role), status=Status(1, 9000, 3000))
        for number, (path, role) in enumerate(roles.items())
    )
    weights = rota.weights(folders, Layout(), stirred=(), can_idle=True)
    waited, turns = dict.fromkeys(weights, 1), Counter()
    for _ in range(200):
        chosen = rota.choose(weights, waited, commands=8)
        assert sum(look.commands for look in chosen) == 8
        waited = {look: 1 if look in chosen else waited[look] + 1 for look in weights}
        turns.update(look.path for look in chosen)
    assert turns["Athena/Actions"] == 200
    assert turns["Athena/Filed"] > 90
    assert turns.keys() >= roles.keys()
