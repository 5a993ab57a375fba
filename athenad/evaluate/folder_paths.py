"""From where folders are on disk to the paths that they had in their account."""

import re
from collections.abc import Collection
from pathlib import Path

from athenad.domain.folders import INBOX
from athenad.domain.folders.special_names import inbox_among, roles_by_name
from athenad.evaluate.mailbox_files import Box, Format
from athenad.imap.names import Naming

CLIENT_SUFFIX = re.compile(r"\.(sbd|mbox|mbx)$")  # what mail clients add to a folder's name on disk
_FLATTENED = ("INBOX.", "[Gmail].", "[Google Mail].")  # OfflineIMAP's dots, where they cannot be the owner's
_THUNDERBIRD_NUMBER = re.compile(r"-\d$")


def paths_in(account: Path, boxes: Collection[Box]) -> dict[Path, str]:
    """By the box's place."""
    levels = {box.place: _levels(box, account) for box in boxes}
    top_levels = {found[0] for found in levels.values() if found}
    renamed = _numbered_by_thunderbird(top_levels)
    has_root_maildir = any(box.place == account and box.format is Format.MAILDIR for box in boxes)
    if inbox := inbox_among(top_levels | {INBOX} if has_root_maildir else top_levels):
        renamed[inbox] = INBOX
    return {
        place: "/".join([renamed.get(found[0], found[0]), *found[1:]]) if found else INBOX
        for place, found in levels.items()
    }


def _levels(box: Box, account: Path) -> list[str]:
    """Empty for the account's own directory."""
    if account not in box.place.parents:
        return []
    names = list(box.place.relative_to(account).parts)
    levels = _maildir_levels(names) if box.format is Format.MAILDIR else names
    path = "/".join(CLIENT_SUFFIX.sub("", level) for level in levels)
    top, *below = Naming().path(path.encode(errors="replace")).split("/")
    return [INBOX if top.upper() == INBOX else top, *below]


def _maildir_levels(directories: list[str]) -> list[str]:
    top, *below = directories
    if below:  # mbsync's Legacy style is Home/.Garden, and its Verbatim style Home/Garden
        return [name.removeprefix(".") for name in directories]
    if top.startswith(".."):  # mbsync's name for a folder under INBOX, in Maildir++
        return [INBOX, *top.removeprefix("..").split(".")]
    if top.startswith("."):  # Maildir++ spells the whole path in one name: .INBOX.Home.Garden
        return top.removeprefix(".").removeprefix("INBOX.").split(".")
    return top.removeprefix("INBOX.").split(".") if top.startswith(_FLATTENED) else [top]


def _numbered_by_thunderbird(names: Collection[str]) -> dict[str, str]:
    """It keeps Sent in the file Sent-1 when an index called Sent is already there."""
    originals = {name: _THUNDERBIRD_NUMBER.sub("", name) for name in names}
    special = {INBOX, *roles_by_name(names)}.intersection(names)
    return {name: original for name, original in originals.items() if original in special}
