"""Finds the account in a directory that may be above it, as ~/Mail or a Thunderbird profile is."""

from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

from athenad.domain.errors import AthenaError
from athenad.domain.folders import INBOX, SPECIAL, Role
from athenad.domain.folders.special_names import roles_by_name
from athenad.evaluate.folder_paths import CLIENT_SUFFIX, paths_in
from athenad.evaluate.mailbox_files import THUNDERBIRD_INDEX, Box, Format

_THUNDERBIRD_STORES = ("ImapMail", "Mail")
_MAILDIR_PLUS_PLUS_MARK = "maildirfolder"
_FOLDERS_OF_A_MAILBOX = 2  # with this many directly in it, a directory is not one of accounts


def account_directory(root: Path, boxes: Collection[Box]) -> Path:
    """`root` itself, unless its mail is that of one account further down."""
    accounts = _accounts_in(root, boxes)
    if not accounts:
        return root
    outside = [box for box in boxes if box.files and not any(map(box.place.is_relative_to, accounts))]
    if not outside and len(accounts) == 1:
        return accounts[0]
    if sum(box.place.parent == root for box in outside) >= _FOLDERS_OF_A_MAILBOX:
        return root
    others = {_branch(box.place, root, accounts) for box in outside}
    choices = "".join(f"\n  {choice}" for choice in sorted({*accounts, *others}))
    raise AthenaError(f"{root} holds the mail of more than one account. Give one of these:{choices}")


def _accounts_in(directory: Path, boxes: Collection[Box]) -> list[Path]:
    """Only those that hold mail."""
    if not any(box.files for box in boxes) or CLIENT_SUFFIX.search(directory.name):
        return []
    if _is_account(directory, boxes):
        return [_mbsyncs_inbox(directory, boxes) or directory]
    by_child = defaultdict(list)
    for box in boxes:
        if directory in box.place.parents:
            by_child[directory / box.place.relative_to(directory).parts[0]].append(box)
    return [account for child, inside in by_child.items() for account in _accounts_in(child, inside)]


def _is_account(directory: Path, boxes: Collection[Box]) -> bool:
    """One special name is not enough, as the owner may have Work/Sent."""
    inside = [box for box in boxes if box.place != directory]
    if _is_maildir(directory, boxes) and _is_maildir_plus_plus(directory, inside):
        return True
    paths = set(paths_in(directory, inside).values())
    return INBOX in paths or len(_special_roles(paths)) > 1 or _is_thunderbirds(directory)


def _special_roles(paths: Collection[str]) -> frozenset[Role]:
    return SPECIAL.intersection(roles_by_name(paths).values())


def _is_maildir(directory: Path, boxes: Collection[Box]) -> bool:
    return any(box.place == directory and box.format is Format.MAILDIR for box in boxes)


def _is_maildir_plus_plus(directory: Path, inside: Collection[Box]) -> bool:
    """Dots alone are no sign: in mbsync's Legacy style, Work/.Clients is a subfolder."""
    dotted = [box for box in inside if box.place.parent == directory and box.place.name.startswith(".")]
    is_marked = any((box.place / _MAILDIR_PLUS_PLUS_MARK).exists() for box in dotted)
    has_special = bool(_special_roles(paths_in(directory, dotted).values()))
    return is_marked or has_special or directory.name.removeprefix(".").casefold() == "maildir"


def _is_thunderbirds(directory: Path) -> bool:
    return directory.parent.name in _THUNDERBIRD_STORES and any(directory.glob(f"*{THUNDERBIRD_INDEX}"))


def _mbsyncs_inbox(account: Path, boxes: Collection[Box]) -> Path | None:
    """In Maildir++ style, mbsync keeps all folders inside the inbox: Inbox/.Sent."""
    first, *others = sorted(box.place for box in boxes)
    is_inbox = first.parent == account and first.name.upper() == INBOX and _is_maildir(first, boxes)
    holds_the_rest = all(place.parent == first and place.name.startswith(".") for place in others)
    return first if is_inbox and holds_the_rest else None


def _branch(place: Path, root: Path, accounts: Collection[Path]) -> Path:
    """The highest directory with `place` in it and none of the accounts."""
    below_root = [above for above in reversed(place.parents) if root in above.parents]
    return next((above for above in below_root if not any(above in account.parents for account in accounts)), place)
