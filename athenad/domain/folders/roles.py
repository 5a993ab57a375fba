"""Decides what each folder is for."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from athenad.domain.cards.layout import DEFAULT_ROOT
from athenad.domain.folders import ASIDE, INBOX, SPECIAL, UNSELECTABLE, Role, folded, is_under, leaf, lineage, parent
from athenad.domain.folders.special_names import roles_by_name

DEFAULT_UNCATEGORIZED = "Uncategorized"

WHY_NOT_LEARNED = {
    Role.WATCHED: "new mail arrives here",
    Role.UNCATEGORIZED: "holds the uncertain mail",
    Role.ARCHIVE: "a catch-all archive",
    Role.ALL_MAIL: "holds every message",
    Role.SENT: "sent mail",
    Role.DRAFTS: "drafts",
    Role.TRASH: "deleted mail",
    Role.JUNK: "junk mail",
    Role.EXCLUDED: "listed in folders.exclude",
    Role.VIRTUAL: "holds no mail of its own",
    Role.ATHENA: "holds Athena's cards",
    Role.OWN_MAIL: "nearly all written by you",
    Role.ENCLOSED: "yours, but among Athena's folders",
    Role.SHARED: "shared with others",
    Role.OTHER_PROGRAM: "another program may empty it or act on it; folders.learn overrules",
    Role.SNOOZE: "snoozed mail",
    Role.BLOCKED: "blocked senders' mail",
    Role.STRANGERS: "strangers' mail",
}

# RFC 6154, and some later additions.
_SPECIAL_USE = {
    "\\trash": Role.TRASH,
    "\\junk": Role.JUNK,
    "\\sent": Role.SENT,
    "\\drafts": Role.DRAFTS,
    "\\archive": Role.ARCHIVE,
    "\\snoozed": Role.OTHER_PROGRAM,
    **dict.fromkeys(("\\flagged", "\\important", "\\scheduled", "\\memos", "\\all"), Role.VIRTUAL),
}
_INHERITED = SPECIAL | {Role.EXCLUDED}  # their subfolders share their role
_PERIOD = re.compile(r"(19|20)\d\d([-/ _](\d\d?|q\d))?")  # 2019, 2019-03 or 2019 Q1


@dataclass(frozen=True, kw_only=True)
class RoleRules:
    """From the configuration. The lists hold patterns."""

    root: str = DEFAULT_ROOT
    special: Mapping[Role, Sequence[str]] = field(default_factory=dict)
    watch: Sequence[str] = (INBOX,)
    exclude: Sequence[str] = ()
    archives: Sequence[str] = ()
    learn: Sequence[str] = ()
    uncategorized: str = DEFAULT_UNCATEGORIZED
    folders_are_labels: bool = False


@dataclass(frozen=True, kw_only=True)
class Observed:
    """What no name or attribute tells, by path."""

    shared: frozenset[str] = frozenset()
    own_mail: frozenset[str] = frozenset()
    enclosed: frozenset[str] = frozenset()
    left_behind: frozenset[str] = frozenset()  # ours, under an earlier root
    once_uncategorized: frozenset[str] = frozenset()
    sending_mail_back: frozenset[str] = frozenset()  # to the inbox, again and again
    aside: Mapping[str, Role] = field(default_factory=dict)  # by folded path, as the settings are now
    once_aside: Mapping[str, Role] = field(default_factory=dict)


NOTHING_OBSERVED = Observed()


def matches(path: str, patterns: Iterable[str]) -> bool:
    """Only * and ? are special: brackets are common in folders' names."""
    return any(fnmatchcase(folded(path), folded(pattern).replace("[", "[[]")) for pattern in patterns)


def assign_roles(
    attributes: Mapping[str, Collection[str]], rules: RoleRules, observed: Observed = NOTHING_OBSERVED
) -> dict[str, Role]:
    """The role of each path, from its lower-case LIST attributes, its name and its parents."""
    paths = {level for path in attributes for level in lineage(path)}
    named = roles_by_name(paths - observed.shared)
    roles: dict[str, Role] = {}
    for path in sorted(paths):  # parents first
        parents_role = roles.get(parent(path))
        roles[path] = (
            _by_its_place(path, rules, observed)
            or _declared_by_owner(path, rules)
            or _declared_by_server(attributes.get(path, ()), rules)
            or (parents_role if parents_role in _INHERITED else None)
            or observed.aside.get(folded(path))
            or _configured(path, rules)
            or _by_its_past(path, observed)
            or _by_its_parent(parent(path), parents_role, observed)
            or (Role.ARCHIVE if parents_role is Role.ARCHIVE and _PERIOD.fullmatch(leaf(path).casefold()) else None)
            or named.get(path)
            or (Role.OWN_MAIL if path in observed.own_mail else Role.CLASS)
        )
    return {path: Role.VIRTUAL if UNSELECTABLE.intersection(own) else roles[path] for path, own in attributes.items()}


def _by_its_place(path: str, rules: RoleRules, observed: Observed) -> Role | None:
    if path == INBOX:
        return Role.WATCHED
    if path in observed.shared:
        return Role.SHARED
    if is_under(path, rules.root):
        return Role.ENCLOSED if path in observed.enclosed else Role.ATHENA
    return Role.ATHENA if path in observed.left_behind else None


def _declared_by_owner(path: str, rules: RoleRules) -> Role | None:
    return next((role for role, patterns in rules.special.items() if matches(path, patterns)), None)


def _declared_by_server(attributes: Collection[str], rules: RoleRules) -> Role | None:
    if rules.folders_are_labels and "\\all" in attributes:
        return Role.ALL_MAIL
    return next((_SPECIAL_USE[attribute] for attribute in attributes if attribute in _SPECIAL_USE), None)


def _configured(path: str, rules: RoleRules) -> Role | None:
    if path.casefold() == rules.uncategorized.casefold():
        return Role.UNCATEGORIZED
    if matches(path, rules.exclude):
        return Role.EXCLUDED
    if matches(path, rules.watch):
        return Role.WATCHED
    if matches(path, rules.archives):
        return Role.ARCHIVE
    return Role.CLASS if matches(path, rules.learn) else None


def _by_its_parent(above: str, its_role: Role | None, observed: Observed) -> Role | None:
    """How a folder is used says nothing of those in it."""
    is_a_programs = its_role is Role.OTHER_PROGRAM and above not in observed.sending_mail_back
    return Role.OTHER_PROGRAM if is_a_programs or its_role in ASIDE else None


def _by_its_past(path: str, observed: Observed) -> Role | None:
    """An earlier Uncategorized still holds uncertain mail, which is filed from there once the model is sure."""
    if path in observed.once_uncategorized or path == DEFAULT_UNCATEGORIZED:
        return Role.UNCATEGORIZED
    return Role.OTHER_PROGRAM if path in observed.sending_mail_back else observed.once_aside.get(path)
