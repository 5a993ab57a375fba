"""What the owner's moves say about a sender or a list."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

from athenad.domain.folders import Folder
from athenad.domain.mail import Heading, Trait
from athenad.domain.rules.origins import Origin, OriginKind
from athenad.domain.rules.rulebook import Correction, Effect, Hold

MAX_ORIGINS_AT_ONCE = 25  # to move the mail of more is to tidy up or to undo, and says nothing about each
# A sender's mail has gone to many folders if, besides their usual one and the new one, it is in...
MANY_OTHER_FOLDERS = 2
MANY_ELSEWHERE, MANY_ELSEWHERE_SHARE = 2, 0.1  # ...or this much of it is in another


class OwnerMove(NamedTuple):
    """The owner moved a message, or had it moved. With the same folder twice, they confirmed it."""

    id: int
    message: int
    source: int
    target: int
    at: float


class Filed(NamedTuple):
    """Where the owner put a message, and where athenad would have it."""

    heading: Heading
    folder: Folder
    guess: int | None
    was_sure: bool


Spread = Callable[[Origin], Mapping[int, int]]  # how much of an origin's mail each folder holds


def hold(dragged_back: Heading, now: float) -> Hold:
    """One member of a discussion does not stand for all of it."""
    return Hold(now, list_id="" if dragged_back.has(Trait.DISCUSSION) else dragged_back.sender.steady_list_id)


def after_filing(
    earlier: Correction | None, filed: Filed, origin: Origin, spread: Spread, now: float
) -> Correction | None:
    """What stands for that origin now."""
    to = filed.folder.id
    wrong = frozenset({filed.guess} if filed.guess is not None and filed.guess != to else ())
    if earlier and earlier.effect is Effect.STOP and to not in earlier.instead_of:
        return earlier
    if earlier and earlier.folder == to:
        is_no_news = filed.heading.identity in earlier.identities or (filed.was_sure and not wrong)
        if is_no_news or earlier.effect is not Effect.NONE:
            return earlier
        is_scattered = origin.kind is OriginKind.SENDER and _is_in_many_folders(spread(origin), earlier)
        return replace(
            earlier,
            effect=Effect.STOP if is_scattered else Effect.RULE,
            instead_of=earlier.instead_of | wrong,
            identities=earlier.identities | {filed.heading.identity},
            at=now,
        )
    if wrong and _is_a_correction(filed):
        return Correction(
            folder=to,
            path=filed.folder.path,
            instead_of=wrong,
            identities=frozenset({filed.heading.identity}),
            given_up=earlier.given_up | {earlier.folder} if earlier and earlier.effect is Effect.RULE else frozenset(),
            effect=Effect.NONE,
            at=now,
        )
    return None


def _is_a_correction(filed: Filed) -> bool:
    """To file what athenad was unsure of is only to answer it. But bulk mail nearly always goes one way."""
    return filed.was_sure or filed.heading.has(Trait.BULK)


def _is_in_many_folders(by_folder: Mapping[int, int], run: Correction) -> bool:
    """To have changed one's mind is not to file a sender's mail in many folders."""
    besides = {run.folder, *run.given_up}
    sizes = sorted(size for folder, size in by_folder.items() if folder not in besides)
    others = sizes[:-1]  # than the usual one
    many = max(MANY_ELSEWHERE, MANY_ELSEWHERE_SHARE * sum(by_folder.values()))
    return len(others) >= MANY_OTHER_FOLDERS or sum(others) >= many
