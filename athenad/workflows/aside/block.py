"""Makes and ends blocks, as the owner drags mail to Blocked and out of it. The gate for unasked moves follows them."""

from collections import defaultdict
from collections.abc import Iterable

from athenad.domain.aside.blocks import BLOCKS, Block, Blocked, Reach
from athenad.domain.cards import Section
from athenad.domain.clock import horizon
from athenad.domain.folders import TIDYING, Role
from athenad.domain.kinds import MailKind
from athenad.domain.mail import DAY, Heading
from athenad.domain.plan import Plan, Reason
from athenad.domain.rules.owner_moves import OwnerMove
from athenad.domain.settings import Switch
from athenad.domain.shared_notes import OWN_ADDRESSES
from athenad.domain.wording import count
from athenad.model.situations import is_in_stay_in_inbox
from athenad.workflows import results
from athenad.workflows.aside import threads
from athenad.workflows.base import Contribution, Workflow
from athenad.workflows.common import owner_moves
from athenad.workflows.view import View

MAX_AT_ONCE = 100  # senders: to drag the mail of more is to tidy up
MAX_EXAMPLES = 10
WITHDRAWAL = "Withdraw the block on"  # starts the subject of its card
_BLOCK = "block"  # what its results are about
_AMONG_OTHERS = "others wrote in that conversation too. Drag just one of their messages to block them"
_OUT = [role for role in Role if role not in TIDYING and role is not Role.BLOCKED]  # to clear it away ends nothing


class Blocking(Workflow):
    def hear(self, view: View, moves: list[OwnerMove]) -> Plan:
        latest = list({move.message: move for move in moves}.values())
        dragged_out = _headings(view, owner_moves.between(view, latest, [Role.BLOCKED], _OUT))
        dragged_in = _headings(view, owner_moves.into(view, latest, [Role.BLOCKED]))
        path = view.aside_path(Switch.BLOCKED)
        plan = _unblock(view, dragged_out) + (block(view, dragged_in, path) if dragged_in and path else Plan())
        return plan + Plan(cancelled=view.store.journal.planned_unasked()) if plan else plan  # to be decided again

    def for_summary(self, view: View, since: float) -> Contribution | None:
        entries = view.store.journal.unasked_between(since or view.now - DAY, horizon(view.now), [Reason.BLOCKED])
        if not entries:
            return None
        line = f"{count(len(entries))} from blocked senders went to {entries[-1].target_path}."
        return Contribution(Section.untitled(line), headline="", plan=Plan())


def block(view: View, dragged: list[Heading], path: str, *, at_most: Reach = Reach.ALL) -> Plan:
    """Their senders."""
    if len({heading.sender.address for heading in dragged}) > MAX_AT_ONCE:
        line = f"That was the mail of over {MAX_AT_ONCE} senders. Drag fewer at once to block them."
        return results.report(view, _BLOCK, "Nobody was blocked", line)
    stored, made, refusals = view.store.notes.all(BLOCKS), dict[str, Block](), []
    among_others = _in_conversations_of_several(view, dragged)
    for heading in dragged:
        author = Blocked.author_of(heading)
        if why := _why_not(view, heading, author) or (_AMONG_OTHERS if heading.id in among_others else None):
            refusals.append(f"{heading.sender.address or 'Its sender'} is not blocked: {why}.")
        elif author:
            earlier = made.get(author.key) or stored.get(author.key)
            made[author.key] = _widened(view, earlier, author, min(Reach.of(heading), at_most), heading.id)
    lines = [f"New mail from {one.on.origin.phrase} {one.effect(path)}." for one in made.values()]
    if made and any(heading.kind is MailKind.UNKNOWN for heading in dragged):
        lines.append("Of mail whose kind Athena cannot tell, it blocks only what is like the mail that you dragged.")
    if made:
        lines.append(f"To end a block, drag a message out of {path}, or star its card in {view.layout.settings}.")
    told = results.report(view, _BLOCK, _subject("Blocked", made.values()), *lines, *dict.fromkeys(refusals))
    return Plan.noting_all(BLOCKS, made) + told


def _why_not(view: View, heading: Heading, author: Blocked | None) -> str | None:
    if author is None:
        return "the message may be forged" if heading.sender.address else "the message names none"
    if author.address in (view.store.notes.get(OWN_ADDRESSES) or ()):
        return "that is you"
    return "it is in stay_in_inbox" if is_in_stay_in_inbox(heading, view.settings) else None


def _in_conversations_of_several(view: View, dragged: list[Heading]) -> set[int]:
    """Messages. Many clients drag a whole conversation, in which a friend may have written too."""
    own = threads.by_the_owner(view, dragged)
    mail = threads.threaded(view, (heading for heading in dragged if heading.id not in own))
    authors: defaultdict[int, set[str]] = defaultdict(set)  # by a message that they refer to
    for heading, conversation in mail:
        for referred_to in conversation.messages:
            authors[referred_to].add(heading.sender.address)
    return {one.heading.id for one in mail if any(len(authors[key]) > 1 for key in one.conversation.messages)}


def _widened(view: View, earlier: Block | None, author: Blocked, reach: Reach, example: int) -> Block:
    return Block(
        on=author,
        reach=max(reach, earlier.reach) if earlier else reach,
        at=view.now,
        after=earlier.after if earlier else view.store.verdicts.last_judged(),
        examples=(*(earlier.examples if earlier else ()), example)[-MAX_EXAMPLES:],
    )


def _unblock(view: View, dragged: list[Heading]) -> Plan:
    authors = set(filter(None, map(Blocked.author_of, dragged)))
    blocks = view.store.notes.all(BLOCKS) if authors else {}
    ended = {key: one for key, one in blocks.items() if any(map(one.on.takes_in, authors))}
    if not ended:
        return Plan()
    told = results.report(view, _BLOCK, _subject("No longer blocked:", ended.values()), "Other mail stays where it is.")
    return Plan.clearing(*map(BLOCKS.of, ended)) + told


def _subject(what: str, blocks: Iterable[Block]) -> str:
    names = [one.on.origin.phrase for one in blocks]
    if not names:
        return "Nobody was blocked"
    return f"{what} {names[0] if len(names) == 1 else count(len(names), 'sender')}"


def _headings(view: View, moves: list[OwnerMove]) -> list[Heading]:
    return list(view.store.messages.headings(move.message for move in moves).values()) if moves else []


WORKFLOW = Blocking()
