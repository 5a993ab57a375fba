"""demo."""

import re
import signal
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from athenad.cli.access import view_of
from athenad.cli.dialogue import print_digest, print_proposal
from athenad.cli.output import print_sections, print_table
from athenad.demo import big_inbox, mailbox
from athenad.demo.server import USER
from athenad.demo.stage import Stage, staged
from athenad.domain.cards import Card
from athenad.domain.errors import AthenaError, Unreadable
from athenad.domain.folders import INBOX, SORTABLE
from athenad.domain.mail import MAX_BYTES, SEEN
from athenad.domain.plan import UNASKED
from athenad.domain.shared_notes import LAST_RUN
from athenad.domain.wording import count
from athenad.engine import state
from athenad.engine.learn import Learner
from athenad.evaluate.files import WHAT_TO_GIVE, Export, open_export, roles_on_disk
from athenad.model.classifier.explain import explain
from athenad.model.classifier.ranking import Blend
from athenad.text.parse import parse
from athenad.workflows import status
from athenad.workflows.common.prospects import prospects
from athenad.workflows.reports import misfiles
from athenad.workflows.results import RESULT
from athenad.workflows.sorting.cards import FILE_REST, NEXT_TOPIC, TOPIC
from athenad.workflows.sorting.offers import DISCOVER, PROPOSE
from athenad.workflows.sorting.project import Target, projects
from athenad.workflows.undo import UNDO
from athenad.workflows.view import View

OWN_ARRIVALS = 10
MISFILES_SHOWN = 10


def demo(
    keep: Annotated[bool, typer.Option("--keep", help="Stay up afterwards, for a mail client to connect.")] = False,
    mail: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Use a copy of this mail, as `evaluate` reads it.")
    ] = None,
    one_inbox: Annotated[bool, typer.Option("--one-inbox", help="Start with all the mail in INBOX.")] = False,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The server's port. By default any free one.")] = 0,
) -> None:
    """Watch athenad work on a generated mailbox. Its server lives only in memory."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    now = int(time.time())
    if mail:
        export = open_export(mail)
        folders = export.folders
        old, new = _split(list(_own_mail(export, now)), folders)
        if one_inbox:
            folders, old = set(), [letter._replace(folder=INBOX) for letter in _received(old, folders)]
    else:
        folders, generated = set(), big_inbox if one_inbox else mailbox
        old, new = list(generated.history(now)), generated.arrivals(now)
    with staged(port) as stage:
        stage.create(sorted(folders))  # empty ones too, as they can tell what the others are for
        print(
            f"Started an IMAP server on 127.0.0.1:{stage.port} and filled it with {count(stage.put(old, seen=True))}."
        )
        stage.start_daemon()
        if one_inbox:
            _show_proposal(stage)
        view = view_of(stage.store, stage.config, Learner(stage.store).model)
        print_sections([status.accuracy(status.facts(view))])
        if view.model.knows_enough:
            _show_routing(stage, view, stage.put(new, seen=False))
        else:
            print(f"\n{status.TOO_LITTLE}")
        if not one_inbox:
            _show_misfiles(stage, view)
            _show_discovery(stage, view)
        homes = Counter(card.home for card in stage.cards())
        print_table(
            ("Folder", "Cards"), sorted(homes.items()), "What a mail client now shows. Star a card to accept it."
        )
        if keep:
            print(f"\nConnect a mail client: IMAP server 127.0.0.1, port {stage.port}, no encryption,")
            print(f"user {USER}, password {stage.password}. Commands work too: athenad status -c {stage.config_path}")
            print("Press Ctrl-C to stop. Nothing is kept.", flush=True)
            with suppress(KeyboardInterrupt):
                stage.daemon.wait()


def _own_mail(export: Export, now: int) -> Iterator[mailbox.Letter]:
    for folder, (raw, _) in export.messages():
        with suppress(Unreadable):
            content = re.sub(rb"\r?\n", b"\r\n", raw[:MAX_BYTES])
            yield mailbox.Letter(folder, min(max(parse(content).date or now, 0), now), content)


def _split(letters: list[mailbox.Letter], folders: set[str]) -> tuple[list[mailbox.Letter], list[mailbox.Letter]]:
    """The newest few arrive again as new mail, but not from Sent, Trash and the like."""
    if not letters:
        raise AthenaError(f"Found no mail there. {WHAT_TO_GIVE}")
    letters.sort(key=lambda letter: letter.date)
    received = _received(letters, folders)
    newest = received[len(received) - min(OWN_ARRIVALS, len(received) // 10) :]
    arriving = {letter.content for letter in newest}
    old = [letter for letter in letters if letter.content not in arriving]
    return old, [letter._replace(folder=INBOX) for letter in newest]


def _received(letters: list[mailbox.Letter], folders: set[str]) -> list[mailbox.Letter]:
    """Each once, though a message with two labels is among the letters twice."""
    roles = roles_on_disk(folders)
    return list({letter.content: letter for letter in letters if roles[letter.folder] in SORTABLE}.values())


def _show_proposal(stage: Stage) -> None:
    def card_for(*actions: str) -> Card | None:
        return next((card for card in stage.cards() if card.action in actions and card.folder == INBOX), None)

    if (offer := card_for(PROPOSE)) is None:
        return
    print(f"\nThe owner stars the card “{offer.subject}”. Nothing moves yet.\n")
    stage.star(offer)
    outcome = stage.until(lambda: card_for(FILE_REST, RESULT))
    assert outcome
    if outcome.action == RESULT:
        print(f"{outcome.subject}.")
        return
    view = view_of(stage.store, stage.config, Blend())
    inbox = view.folders.by_path[INBOX]
    print_proposal(view, inbox, projects(view)[inbox.id])
    stage.star(outcome)
    undo = stage.until(lambda: card_for(UNDO))
    assert undo
    filed_at = time.time()
    state.wake(stage.config.state)
    stage.until(lambda: (stage.store.notes.get(LAST_RUN) or 0) > filed_at)
    print(f"\nA second star, on the proposal, files it. A new card says “{undo.subject}”.")


def _show_routing(stage: Stage, view: View, arrived: int) -> None:
    store, inbox = stage.store, view.folders.by_path[INBOX]

    def settled() -> bool:
        seen = store.folders.all().by_id[inbox.id].status.uidnext >= inbox.status.uidnext + arrived
        return seen and (store.notes.get(LAST_RUN) or 0) > delivered_at and not store.journal.has_planned()

    delivered_at = time.time()
    stage.until(lambda: not arrived or settled())
    print(f"\nDelivered {count(arrived, 'new message')} to INBOX. In tidy mode, what can wait is filed on arrival:")
    at_once = store.journal.latest(reasons=UNASKED)[::-1]
    for entry in at_once:
        print(f"\n  {_title(stage, entry.message)}")
        _print_destination(view, entry.message, entry.target_path)
    if not at_once:
        print("\n  (none)")

    waiting = [place.message for place in store.places.mail_in([inbox]) if not place.flags & SEEN][::-1]
    print("\nAll else stays in sight, and is filed after it has been read:")
    for message, prospect in prospects(view_of(store, stage.config, view.model), waiting).items():
        print(f"\n  {_title(stage, message)}", *(f"    {line}" for line in prospect.lines), sep="\n")
        _print_destination(view, message, view.path(prospect.judgement.sure_folder) or view.settings.uncategorized)


def _print_destination(view: View, message: int, path: str) -> None:
    (why,) = explain(view.model, list(view.store.messages.features([message], spelled=True).values()))
    best, certainty = why.choices[0]
    sure = f"{min(certainty, 0.99):.0%} sure" if best == path else f"its best guess is {best}, at {certainty:.0%}"
    print(f"    → {path} ({sure})", *(f"      {line}" for line in why.evidence), sep="\n")


def _title(stage: Stage, message: int) -> str:
    heading = stage.store.messages.headings([message])[message]
    return f"{heading.sender.shown}: {heading.subject}"


def _show_misfiles(stage: Stage, view: View) -> None:
    cards = [card for card in stage.cards() if card.kind == misfiles.KIND][:MISFILES_SHOWN]
    headings = stage.store.messages.headings(card.message for card in cards if card.message)
    rows = [(headings[card.message].subject, view.path(card.ref), card.folder) for card in cards if card.message]
    if rows:
        print_table(("Subject", "Is in", "Belongs in"), rows, "Mail that looks misfiled:")
    else:
        print("\nNothing looks misfiled.")


def _show_discovery(stage: Stage, view: View) -> None:
    offers = [card for card in stage.cards() if card.action == DISCOVER]
    if offer := min(offers, key=lambda card: card.folder != "Archive", default=None):
        print(f"\nStarring the card “{offer.subject}” finds a topic:")
        stage.star(offer)
        stage.until(lambda: any(card.action == NEXT_TOPIC for card in stage.cards()))
        for target in projects(view)[view.folders.by_path[offer.folder].id].targets:
            stage.until(partial(_is_shown, stage, target))
            print_digest(view, target)


def _is_shown(stage: Stage, target: Target) -> bool:
    return {card.message for card in stage.cards() if card.kind == TOPIC} >= set(target.digest)
