"""Remembers the lists and machines that a proposal filed, so that their new mail follows at once."""

from collections.abc import Iterable

from athenad.domain.facts import ADOPTED
from athenad.domain.notes import Notes
from athenad.domain.plan import Plan
from athenad.workflows.sorting.project import Target
from athenad.workflows.view import View

WAITING = Notes[str, list[str]]("adopting", list[str])  # by the path of a folder that may not exist yet


def remember(targets: Iterable[Target]) -> Plan:
    return Plan.noting_all(WAITING, {target.path: target.senders for target in targets if target.senders})


def settle(view: View) -> Plan:
    """Once it exists they go with the folder itself, which outlasts a new name."""
    plan, waiting = Plan(), view.store.notes.all(WAITING)
    expected = {entry.target_path for entry in view.store.journal.under_way()} if waiting else set()
    for path, senders in waiting.items():
        if folder := view.folders.by_path.get(path):
            earlier = view.store.notes.get(ADOPTED.of(folder.id)) or frozenset()
            plan += Plan.noting(ADOPTED.of(folder.id), earlier.union(senders)) + Plan.clearing(WAITING.of(path))
        elif path not in expected:
            plan += Plan.clearing(WAITING.of(path))
    return plan
