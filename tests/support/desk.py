"""A store and a model with no server, for asking the workflows what they would do."""

import random
from dataclasses import replace
from functools import cache

from athenad.config.schema import default_settings
from athenad.demo.mailbox import NEWSLETTER, STRANGER, THEMES, write
from athenad.domain.cards import Gesture, Verb
from athenad.domain.cards.layout import Layout, Style
from athenad.domain.folders import Role
from athenad.domain.folders.roles import RoleRules, assign_roles
from athenad.domain.mail import DAY, SEEN, Marks
from athenad.domain.shared_notes import FIRST_SYNC_DONE
from athenad.engine.learn import Learner
from athenad.store.messages import Reading
from athenad.store.places import Found
from athenad.text.features import extract
from athenad.text.parse import parse
from athenad.workflows import dispatch
from athenad.workflows.base import Urgency
from athenad.workflows.view import View
from tests.support.owner import FOLDERS, NEWS

NOW = 1_700_000_000
OTHERS = (
    "INBOX",
    "Uncategorized",
    "Archive",
    "Sent",
    "Drafts",
    *Layout(style=Style.TREE).fixed,
    Layout().unsure,
    Layout().review,
    "Athena/Inbox/Travel",
)


@cache
def _written_and_read(theme, rng_state, date, outgoing):
    """Most desks get the same mail. Also returns the generator's next state."""
    rng = random.Random()
    rng.setstate(rng_state)
    mail = parse(write((THEMES | {NEWS: NEWSLETTER}).get(theme, STRANGER), rng, date, outgoing=outgoing))
    return Reading(mail, extract(mail, date)), rng.getstate()


class Desk:
    """Plays the sync and the executor."""

    def __init__(self, store, layout):
        self.store, self.now, self._rng_state, self._last_uid = store, NOW, random.Random(0).getstate(), 0
        self.settings = replace(default_settings(), layout=layout)
        self.learner = Learner(store)
        for path in (*FOLDERS, *OTHERS):
            self.make_folder(path, started_at=None)
        for path in FOLDERS:
            self.fill(path, path, 14)
        store.notes.set(FIRST_SYNC_DONE, value=True)

    def configure(self, **settings):
        self.settings = replace(self.settings, **settings)

    def folder(self, path):
        return self.store.folders.all().by_path[path]

    def make_folder(self, path, started_at=NOW):
        role = assign_roles({path: ()}, RoleRules())[path]
        self.store.folders.add(path, role, uidvalidity=1, first_arrival=0, started_at=started_at)
        if role is Role.ATHENA:
            self.store.folders.claim([self.folder(path).id])
        return self.folder(path)

    def delete_folder(self, path):
        self.store.folders.remove(self.folder(path).id, self.now)

    def fill(self, path, theme, count, days_ago=1):
        return [self.put(path, theme, days_ago=days_ago + day) for day in range(count)]

    def put(self, path, theme, *, flags=0, days_ago=0):
        date = int(self.now - days_ago * DAY)
        reading, self._rng_state = _written_and_read(theme, self._rng_state, date, path in ("Sent", "Drafts"))
        (message,) = self.store.messages.add([reading], self.now).values()
        self.move(message, path, flags)
        return message

    def move(self, message, path, flags=0):
        """As the owner. None deletes it."""
        self._put_only_in(message, path, flags)
        if path:
            self.store.provenance.turned_up(self.folder(path), arrivals=[message], older=[])

    def mark(self, message, flags):
        for place in self.store.places.of([message])[message]:
            self.store.places.set_marks(place.folder, {place.uid: Marks(flags)})
        self.store.provenance.seen_read([message] if flags & SEEN else [], self.now)

    def carry_out_moves(self):
        for entry in self.store.journal.planned():
            target = self.folder(entry.target_path)
            self._put_only_in(entry.message, target.path, entry.flags)
            self.store.journal.mark_done([entry])
            self.store.provenance.moved_by_us(entry, target)

    def view(self):
        self.learner.update(self.now, complete=True)
        return View(self.store.read_only, self.settings, self.now, self.learner.model)

    def work(self, urgency=Urgency.ROUTINE):
        while (plan := self.commit(dispatch.due(self.view(), urgency))).more:
            pass
        return plan

    def commit(self, plan):
        self.store.commit(plan, self.now)
        return plan

    def cards(self, **fields):
        wanted = dispatch.wanted_cards(self.view())
        return [card for card in wanted if all(getattr(card, name) == value for name, value in fields.items())]

    def card(self, **fields):
        (card,) = self.cards(**fields)
        return card

    def written(self, card):
        """Its subject and its body."""
        (card,) = dispatch.with_evidence(self.view(), [card])
        lines = (line for section in card.sections for line in (section.title, *section.lines))
        return "\n".join([f"{card.subject} {card.subject_end}", *lines])

    def answer(self, cards, how, *, carried=False):
        """`how` is a Verb, or the path that the cards were dragged to."""
        verb, to = (how, None) if isinstance(how, Verb) else (Verb.DRAG, self.folder(how))
        gestures = [Gesture(card.key, card, verb, to, carried) for card in cards]
        return self.commit(dispatch.answer(self.view(), gestures))

    def _put_only_in(self, message, path, flags=0):
        for place in self.store.places.of([message])[message]:
            self.store.places.remove(place.folder, [place.uid])
        if path:
            self._last_uid += 1
            self.store.places.add(self.folder(path).id, [Found(self._last_uid, Marks(flags), message)])
        for folder in self.store.folders.all():
            status = folder.status._replace(messages=self.store.places.size(folder.id), uidnext=self._last_uid + 1)
            self.store.folders.set_status(folder.id, status)


def moves(plan):
    return [(move.to, move.reason) for move in plan.moves]
