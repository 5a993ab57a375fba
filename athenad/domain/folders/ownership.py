"""Which folders under the root are ours. Any other that holds real mail is the owner's, and is left alone."""

from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from athenad.domain.cards.layout import Layout
from athenad.domain.folders import Folder, Folders, Role, is_inside, is_under, lineage

MAX_NAMED = 5


class Holding(NamedTuple):
    """What is in a folder. The cards of a lost store are neither."""

    cards: int = 0
    mail: int = 0


def there_before_us(sizes: Mapping[str, int], layout: Layout) -> set[str]:
    """For a first look at an account: a root that holds something, but no Actions, is the owner's throughout."""
    under_root = {path for path in sizes if is_under(path, layout.root)}
    is_theirs = layout.actions not in under_root and any(sizes[path] for path in under_root)
    return under_root if is_theirs else set()


def the_owners(folders: Collection[Folder], holdings: Mapping[int, Holding], layout: Layout) -> set[str]:
    """Of the folders under the root that are not ours. An empty one stays theirs until none of theirs has mail."""
    held = {folder: holdings.get(folder.id, Holding()) for folder in folders}
    known = {folder for folder in folders if folder.role is Role.ENCLOSED}
    found = {
        folder for folder in folders if held[folder].mail and not _is_a_view_by_its_cards(folder, held[folder], layout)
    }
    may_hold_mail = any(held[folder].mail or not folder.has_been_read for folder in known)
    return {folder.path for folder in (found | known if may_hold_mail else found)}


def to_claim(folders: Folders, holdings: Mapping[int, Holding], homes: Iterable[str], layout: Layout) -> list[int]:
    """`holdings` are of the unclaimed folders that have been read, and `homes` are where cards are wanted."""
    needed = {path for home in (*layout.fixed, *homes) for path in lineage(home)}

    def is_ours(folder: Folder, holding: Holding) -> bool:
        return (folder.path in needed and not holding.mail) or _is_a_view_by_its_cards(folder, holding, layout)

    return [folder for folder, holding in holdings.items() if is_ours(folders.by_id[folder], holding)]


def left_behind(folders: Folders, layout: Layout) -> set[str]:
    """Ours under an earlier root. One with a folder of the owner's in it is given up to them."""
    outside = [folder for folder in folders if not is_under(folder.path, layout.root)]
    theirs = [folder.path for folder in outside if not folder.is_ours and folder.role is not Role.VIRTUAL]
    ours = (folder.path for folder in outside if folder.is_ours)
    return {path for path in ours if not any(is_inside(other, path) for other in theirs)}


def warning(enclosed: Collection[str], layout: Layout) -> str:
    named = sorted(enclosed)[:MAX_NAMED]
    more = f" and {len(enclosed) - len(named)} more" if len(enclosed) > len(named) else ""
    return (
        f"Folders of yours are where Athena keeps its cards: {', '.join(named)}{more}. Their mail is left alone, and "
        f"is not learned. Move them out of {layout.root}, or give Athena another place with folders.root, such as "
        "“root: Assistant”."
    )


def _is_a_view_by_its_cards(folder: Folder, holding: Holding, layout: Layout) -> bool:
    """As when the owner renames a topic, or the server renumbers a folder."""
    return layout.could_have_made(folder.path) and holding.cards > 0 and holding.cards >= holding.mail
