"""What the owner's moves say about a sender or a list."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from athenad.domain.folders import Folder
from athenad.domain.mail import Heading, Trait
from athenad.domain.moves.habits import is_busy
from athenad.domain.rules.conversations import Conversation
from athenad.domain.rules.origins import Origin, OriginKind
from athenad.domain.rules.rulebook import Correction, Effect, Hold, Scope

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
    conversation: Conversation


Spread = Callable[[Origin, Scope], Mapping[int, int]]  # how much of that mail of an origin's each folder holds


def new_holds(
    dragged_back: Iterable[Heading], held: Mapping[str, Hold], dates_of: Callable[[Origin], Iterable[int]], now: float
) -> dict[str, Hold]:
    """One member of a busy discussion does not stand for all of it. `dates_of` gives those of a list's newest posts."""
    genuine = [(heading, origin) for heading in dragged_back if (origin := heading.sender.origin)]
    if len({heading.sender.address for heading, _ in genuine}) > MAX_ORIGINS_AT_ONCE:
        return {}
    holds = dict(held)
    for heading, origin in genuine:
        address, list_id = heading.sender.address, heading.sender.steady_list_id
        is_post = bool(list_id) and heading.has(Trait.DISCUSSION)
        if is_post and is_busy(dates_of(origin)):
            list_id = ""
        if address and address not in holds:
            holds[address] = Hold(now, list_id)
        elif is_post and list_id and all(hold.list_id != list_id for hold in holds.values()):
            holds[list_id] = Hold(now, list_id)
    return {name: hold for name, hold in holds.items() if name not in held}


def after_filing(
    earlier: Correction | None, filed: Filed, origin: Origin, spread: Spread, now: float
) -> Correction | None:
    """What stands for that origin now."""
    to = filed.folder.id
    wrong = frozenset({filed.guess} if filed.guess is not None and filed.guess != to else ())
    if earlier and earlier.effect is Effect.STOP and to not in earlier.instead_of:
        return earlier
    if earlier and not earlier.scope.covers(filed.heading):
        if earlier.folder == to and wrong:  # the owner wants the other kind there too
            earlier = replace(earlier, scope=Scope.ALL)
        elif earlier.effect is Effect.RULE or not wrong:  # it says nothing of what was corrected before
            return earlier
    if earlier and earlier.folder == to:
        is_no_news = filed.heading.identity in earlier.identities or (filed.was_sure and not wrong)
        is_same_thread = earlier.conversation is not None and earlier.conversation.is_also_that_of(filed.conversation)
        if is_no_news or is_same_thread or earlier.effect is not Effect.NONE:
            return earlier
        is_scattered = origin.kind is OriginKind.SENDER and _is_in_many_folders(spread(origin, earlier.scope), earlier)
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
            conversation=filed.conversation,
            scope=Scope.of(filed.heading),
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
