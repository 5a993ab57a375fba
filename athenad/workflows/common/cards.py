"""The parts that cards of several workflows are made of."""

from collections.abc import Sequence

from athenad.domain.cards import Card, Hint, Section
from athenad.domain.folders import Folder
from athenad.workflows.view import View

ACTION_KIND, INBOX_KIND = "action", "inbox"

DRAG_TO_FILE = Hint("Move it to another folder", "to file the message there instead.")
DELETE_TO_DISMISS = Hint("Delete it", "to dismiss it. The message itself stays where it is.")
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
    )


def proposal_card(kind: str, message: int, folder: Folder, home: str) -> Card:
    """Asks whether to file a message in a folder, which is its `ref`."""
    return Card(
        kind=kind,
        key=message_key(kind, message),
        home=home,
        subject=f"{folder.path}?",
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
