"""Athena/Settings: what a star can switch or withdraw. What the configuration names is fixed."""

from collections.abc import Sequence

from athenad.domain.cards import Card, Section
from athenad.domain.plan import Plan
from athenad.workflows import results
from athenad.workflows.common.bases import checksum
from athenad.workflows.common.cards import ACTION_KIND, star_to
from athenad.workflows.view import View

SET = "set"
FIXED = "Fixed in the configuration"


def setting_card(
    view: View, key: str, *, state: str, change: str, setting: str, fixed_by: str | None, sections: Sequence[Section]
) -> Card:
    """A star makes the `change`, which `setting` spells out. `fixed_by` is the configuration's key, if it has one."""
    return Card(
        kind=ACTION_KIND,
        key=key,
        home=view.layout.settings,
        subject=f"{state} {FIXED if fixed_by else f'Star to {change}'}",
        action=SET,
        setting=setting,
        revision=checksum(sections),
        sections=[Section.untitled(how_to_free(fixed_by)), *sections] if fixed_by else sections,
        hints=[] if fixed_by else [star_to(change)],
    )


def how_to_free(key: str) -> str:
    return f"This is fixed by {key} in the configuration, so a star does nothing. Remove it there, and reload athenad."


def changed(view: View, what: str, subject: str, *lines: str) -> Plan:
    """The result replaces the last about `what`. The moves that were planned before the change are decided again."""
    return results.report(view, f"{SET}:{what}", subject, *lines) + Plan(cancelled=view.store.journal.planned_unasked())


def refused(view: View, key: str) -> Plan:
    return results.report(view, f"{SET}:{key}:refused", f"Not changed: {key} is in the configuration", how_to_free(key))
