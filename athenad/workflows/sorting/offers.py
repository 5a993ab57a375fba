"""The standing cards that start a project."""

from collections.abc import Iterator, Mapping

from athenad.domain.cards import Card, Hint, Rank, Section
from athenad.domain.folders import SORTABLE, Folder, Role
from athenad.workflows.common.cards import ACTION_KIND, DELETE_TO_DECLINE, DRAG, action_card, star_to
from athenad.workflows.sorting import reorganize
from athenad.workflows.sorting.project import Project
from athenad.workflows.view import View

PROPOSE, DISCOVER, START_REORGANIZING = "propose", "discover", "reorganize"

LARGE_PILE, LARGE_FOLDER = 20, 50  # a folder that the owner keeps needs more mail to be worth splitting
OFFERS_IN_ACTIONS = 20  # in the tree; the others are in a folder of this name
HOME_OF_MORE_OFFERS = "Find topics in"
MAIN_PILES, LARGEST_FOLDERS = 2, 2  # in the compact layout

_ORDER = {Role.WATCHED: -1, Role.UNCATEGORIZED: 1}


def cards(view: View, under_way: Mapping[int, Project]) -> Iterator[Card]:
    for source, folders in reorganize.new_folders(view).items():
        if source not in under_way or not under_way[source].round:
            yield _reorganising_offer(view, view.folders.by_id[source], folders)
    for position, folder in enumerate(_worth_sorting(view)):
        project = under_way.get(folder.id)
        if project is None and folder.role is not Role.CLASS and position < OFFERS_IN_ACTIONS:
            yield _proposal_offer(view, folder, position)
        if project is None or not (project.digests or project.is_proposal):
            yield _discovery_offer(view, folder, position)


def reorganising_key(source: int, new_folders: list[Folder]) -> str:
    """A dismissed offer to reorganise returns once there is a newer folder."""
    return f"{START_REORGANIZING}:{source}:{max((folder.id for folder in new_folders), default=0)}"


def _worth_sorting(view: View) -> list[Folder]:
    """Where mail arrives, the archives, Uncategorized, and then the owner's folders. Of each, the largest first."""
    folders = sorted(view.folders.having(*SORTABLE), key=lambda one: (_ORDER.get(one.role, 0), -one.status.messages))
    piles = [folder for folder in folders if folder.role is not Role.CLASS and folder.status.messages >= LARGE_PILE]
    kept = [folder for folder in folders if folder.role is Role.CLASS and folder.status.messages >= LARGE_FOLDER]
    return [*piles, *(kept[:LARGEST_FOLDERS] if view.layout.is_compact else kept)][: view.settings.cards_per_view]


def _rank(folder: Folder, position: int) -> Rank:
    """The first card for finding topics also serves every other folder."""
    is_main_pile = position < MAIN_PILES and folder.role not in (Role.CLASS, Role.UNCATEGORIZED)
    return Rank.USEFUL if is_main_pile or position == 0 else Rank.SPARE


def _proposal_offer(view: View, source: Folder, position: int) -> Card:
    about = Section.untitled(
        f"Athena looks through {source.path} and proposes up to 15 folders: for kinds of mail such as offers, "
        "purchases and travel, for your mailing lists, and for people and their topics. "
        "Mail that belongs in a folder of yours is proposed for that one.",
        "A card named “Proposal” then appears here, with counts and samples. Nothing moves until you star that too.",
    )
    subject, hints = f"Propose folders for {source.path}", [star_to("see the proposal")]
    return action_card(
        view, PROPOSE, subject, sections=[about], hints=hints, folder=source, rank=_rank(source, position)
    )


def _discovery_offer(view: View, source: Folder, position: int) -> Card:
    about = Section.untitled(
        f"Athena shows one topic at a time, as a folder of sample cards under {view.layout.topics}. Keep the topics "
        "that you like, and it files the matching mail into new folders. Nothing moves until you say so."
    )
    hints, home = [star_to("find the first topic")], view.layout.actions
    if view.layout.is_compact:
        hints.append(Hint(DRAG, "to find topics there instead."))
    elif position >= OFFERS_IN_ACTIONS:
        home = view.home_for_more_actions(HOME_OF_MORE_OFFERS)
    return action_card(
        view,
        DISCOVER,
        f"Find topics in {source.path}",
        sections=[about],
        hints=hints,
        folder=source,
        home=home,
        revision=view.layout.style,
        rank=_rank(source, position),
    )


def _reorganising_offer(view: View, source: Folder, new_folders: list[Folder]) -> Card:
    return Card(
        kind=ACTION_KIND,
        key=reorganising_key(source.id, new_folders),
        home=view.layout.actions,
        subject=f"Sort {source.path} into your new folders",
        folder=source.path,
        action=START_REORGANIZING,
        ref=source.id,
        sections=[
            Section.untitled(f"You get examples to check, under {view.layout.reorganize}. Nothing moves yet."),
            Section("Your new folders", [folder.path for folder in new_folders]),
        ],
        hints=[star_to("start"), DELETE_TO_DECLINE],
        rank=Rank.USEFUL,
    )
