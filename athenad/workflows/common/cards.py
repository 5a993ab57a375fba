"""The parts that cards of several workflows are made of."""

from collections.abc import Mapping, Sequence

from athenad.domain.cards import Card, Gesture, Hint, Promised, Rank, Section, Verb
from athenad.domain.cards.layout import Style
from athenad.domain.folders import Folder, Role
from athenad.workflows.view import View

ACTION_KIND, INBOX_KIND, SENT_KIND = "action", "inbox", "sent"

DRAG = "Move it to one of your folders"
DELETE = "Delete it, or move it to Archive, Junk or Trash,"
DRAG_TO_FILE = Hint(DRAG, "to file the message there instead.")
DELETE_TO_DISMISS = Hint(DELETE, "to dismiss the card. The message itself stays where it is.")
DELETE_TO_DECLINE = Hint("Delete it", "to decline. It does not come back.")
DELETE_WHEN_READ = Hint("Delete this card", "when you no longer need it.")


def star_to(effect: str) -> Hint:
    return Hint("Star or flag this card", f"to {effect}.")


def action_card(
    view: View,
    action: str,
    subject: str,
    *,
    sections: Sequence[Section],
    hints: Sequence[Hint],
    folder: Folder | None = None,
    home: str | None = None,
    revision: str = "",
    rank: Rank | None = None,
    promise: Mapping[str, int] | None = None,
) -> Card:
    return Card(
        kind=ACTION_KIND,
        key=action_key(action, folder),
        home=home or view.layout.actions,
        subject=subject,
        folder=folder.path if folder else "",
        action=action,
        ref=folder.id if folder else None,
        revision=revision,
        sections=sections,
        hints=hints,
        rank=rank,
        promise=promised(promise or {}),
    )


def promised(by_path: Mapping[str, int]) -> tuple[Promised, ...]:
    """A folder that is gone has no path."""
    return tuple(Promised(path, messages) for path, messages in sorted(by_path.items()) if path and messages)


def chosen_folder(view: View, gesture: Gesture) -> Folder | None:
    """Of an action that any folder can have: its own if it was starred or, if compact, the one it was dragged to."""
    if gesture.verb is Verb.STAR:
        return view.folders.get(gesture.card.ref)
    is_aimed = gesture.verb is Verb.DRAG and not gesture.carried and gesture.card.revision == Style.COMPACT
    return gesture.to if is_aimed and gesture.to and gesture.to.role is not Role.ATHENA else None


def proposal_card(view: View, kind: str, message: int, folder: Folder, *, in_the_tree: str, remark: str = "") -> Card:
    """Asks whether to file a message in a folder, which is its `ref`. The `remark` says what a tree's folder would."""
    return Card(
        kind=kind,
        key=message_key(kind, message),
        home=view.layout.home(in_the_tree),
        subject=f"{folder.path}? ({remark})" if remark and view.layout.is_compact else f"{folder.path}?",
        message=message,
        folder=folder.path,
        ref=folder.id,
        title=f"File this in {folder.path}?",
        hints=[star_to(f"file the message in {folder.path}"), DRAG_TO_FILE, DELETE_TO_DISMISS],
    )


def action_key(action: str, folder: Folder | None) -> str:
    """One card for each action and folder. Keys are stored, and the account's own have always ended in 0."""
    return f"{action}:{folder.id if folder else 0}"


def message_key(kind: str, message: int) -> str:
    return f"{kind}:{message}"
