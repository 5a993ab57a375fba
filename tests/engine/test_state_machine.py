"""Arrivals, gestures, folder changes and faults in any order. Nothing is lost, doubled or moved against the owner."""

import itertools
import random
import shutil
from collections import Counter
from contextlib import closing, suppress

import pytest

from athenad.domain.errors import Disconnected
from tests.support.athena import Athena
from tests.support.histories import play, precondition, rule, rules_of
from tests.support.letters import receive
from tests.support.owner import FLAGGED, FOLDERS, NEWS, SEEN, STYLES, THEMES, Owner, letter
from tests.support.proxy import Fault, Proxy

STEPS = 30
PICKS = range(51)
BOOLEANS = (False, True)
WRITES = rb"UID (STORE|COPY|MOVE|EXPUNGE)|APPEND|CREATE"


class Mailbox:
    mode = "move"

    def __init__(self, account, directory):
        self.owner, self.athena, self.proxy = (
            Owner(account),
            Athena(account, directory),
            Proxy(account.port).__enter__(),
        )
        self.athena.configure(mode=self.mode, layout="tree", account={"port": self.proxy.port})
        self.owner.fill_usual()
        self.owner.fill("Archive", "Garden", 20)
        self.athena.run()
        self.folders, self.renames = list(FOLDERS), 0
        self.mail = set(self.owner.mail())
        self.recent = []  # the messages that gestures are about
        self.wished = {}  # where the owner last put a message, or asked for it to go
        self.interrupted = False
        self.enclosed = {}  # where the owner keeps mail among athenad's folders
        self.twice = set()  # messages that were delivered a second time
        for theme, read in zip((*FOLDERS, "stranger"), (False, True, False, False), strict=True):
            self.arrive(theme, read)
        self.athena.run()
        self.back_up()

    @rule(theme=[*FOLDERS, "stranger"], read=BOOLEANS)
    def arrive(self, theme, read):
        self.recent.append(self.owner.receive(theme, [SEEN] * read))
        self.mail.add(self.recent[-1])

    @precondition(lambda self: not self.interrupted)
    @rule(theme=[*FOLDERS, "stranger"])
    def arrive_twice(self, theme):
        raw = letter(theme, self.owner.rng)
        for address in (b"me", b"alias"):
            (message,) = self.owner.put("INBOX", [b"Delivered-To: %s@example.org\r\n" % address + raw], ())
            self.athena.run()
        self.mail.add(message)
        self.twice.add(message)
        if self.mode == "move" and not self.athena.json("status")["paused"] and not self.athena.json("rules"):
            assert "INBOX" not in self.owner.where(message)

    @precondition(lambda self: not self.interrupted)
    @rule()
    def read_and_mark_unread(self):
        message = self.owner.receive(FOLDERS[0], [SEEN])
        self.athena.run()
        self.owner.unflag(self.owner.find(message), SEEN)
        self.recent.append(message)
        self.mail.add(message)
        self.wished[message] = "INBOX"

    @precondition(lambda self: not self.interrupted)
    @rule(to=FOLDERS)
    def star_from_an_old_list(self, to):
        """Two messages that the model is unsure of. The answer about one teaches it before the other's star comes."""
        self.choose_layout("tree")  # the compact one has no card for such mail
        theme = THEMES[len(self.mail) % len(THEMES)]
        first, second = (self.owner.receive(theme, [SEEN]) for _ in range(2))
        self.mail |= {first, second}
        self.athena.run()
        listed = self.owner.cards("inbox", second)
        self.owner.drag(self.owner.find(first), self.folders[FOLDERS.index(to) % len(self.folders)])
        self.athena.run()
        for card in listed:
            self.owner.star(card)
            self.athena.run()
            assert self.owner.where(second) == [card.header("X-Athena-Folder")]

    @rule(under=["Athena", "Athena/Inbox", "Athena/Topics"], is_known=BOOLEANS)
    def drag_a_folder_among_ours(self, under, is_known):
        name = f"Taxes {len(self.enclosed)}"
        messages = self.owner.fill(name, "Family", 2)
        self.mail.update(messages)
        if is_known and not self.interrupted:
            self.athena.configure(mode="tag")  # so that nothing is filed there meanwhile
            self.athena.run()
            self.athena.configure(mode=self.mode)
        self.owner.rename(name, f"{under}/{name}")
        self.enclosed |= dict.fromkeys(messages, f"{under}/{name}")

    @rule(days=[0, 0.05, 1, 365])
    def set_the_clock(self, days):
        self.athena.days_later = days

    @precondition(lambda self: not self.interrupted)
    @rule()
    def back_up(self):
        self.restart()
        shutil.rmtree(self.athena.directory / "backup", ignore_errors=True)
        shutil.copytree(self.athena.config.state, self.athena.directory / "backup")

    @precondition(lambda self: not self.interrupted)
    @rule()
    def restore(self):
        self.athena.days_later += 0.3  # only cards give a restore away, and the status is new every six hours
        self.restart()
        shutil.rmtree(self.athena.config.state)
        shutil.copytree(self.athena.directory / "backup", self.athena.config.state)
        self.athena.run()
        assert self.athena.json("status")["paused"]
        self.athena.cli("resume")
        self.athena.cli("cleanup")  # of the later store's cards, as the resume card advises
        self.restart()

    # Between a COPY and its purge there are two copies, and the owner could move either: see docs/architecture.md.
    @precondition(lambda self: not self.interrupted)
    @rule(which=PICKS, to=PICKS, style=STYLES)
    def drag_mail(self, which, to, style):
        message = self.recent[which % len(self.recent)]
        item, folder = self.owner.find(message), [*self.folders, "INBOX"][to % (len(self.folders) + 1)]
        if item.folder != folder:
            self.owner.drag(item, folder, style)
            pending = self.wished.get(message) == "asked"
            self.wished[message] = None if pending else folder

    @rule(which=PICKS, to=PICKS, verb=["star", "delete", "trash", "sibling", *STYLES])
    def answer_card(self, which, to, verb):
        cards = self.answerable()
        about_mail = [card for card in cards if card.kind != "action"]
        card = (pool := about_mail if about_mail and which % 3 else cards)[which % len(pool)] if cards else None
        if card is None:
            return
        folder = self.folders[to % len(self.folders)]
        if verb == "star":
            self.owner.star(card)
        elif verb == "delete":
            self.owner.purge(card)
        elif (path := {"trash": "Trash", "sibling": f"Athena/Inbox/{folder}"}.get(verb, folder)) != card.folder:
            self.owner.drag(card, path, verb if verb in STYLES else "move")
        if verb not in ("delete", "trash") and card.kind != "action":
            self.wished[card.header("X-Athena-Original")] = "asked"

    def answerable(self):
        cards = self.owner.cards()
        return [card for card in cards if card.kind != "status" and card.header("X-Athena-Action") != "pause"]

    @rule(layout=["tree", "compact"])
    def choose_layout(self, layout):
        self.athena.configure(layout=layout)

    @rule(which=PICKS)
    def rename_folder(self, which):
        self.renames += 1
        old, new = self.folders[which % len(self.folders)], f"Renamed {self.renames}"
        self.owner.rename(old, new)
        self.folders[self.folders.index(old)] = new
        self.wished = {message: new if folder == old else folder for message, folder in self.wished.items()}

    @precondition(lambda self: len(self.folders) > 2 and not self.interrupted)
    @rule(which=PICKS)
    def delete_folder(self, which):
        folder = self.folders.pop(which % len(self.folders))
        self.owner.rename(folder, f"Trash/{folder.rpartition('/')[2]}")
        self.wished = {message: None if wish == folder else wish for message, wish in self.wished.items()}

    @rule(which=PICKS)
    def reset_uidvalidity(self, which):
        paths = [path for path in self.owner.folders() if path != "INBOX"]
        leaves = [path for path in paths if not any(other.startswith(f"{path}/") for other in paths)]
        items = self.owner.read(path := leaves[which % len(leaves)])
        self.owner.delete_folder(path)
        self.owner.create(path)
        for item in reversed(items):
            self.owner.put(path, [item.raw], [flag for flag in item.flags if flag != b"\\Recent"])

    @rule(after=range(5), when=["before", "after"])
    def lose_connection(self, after, when):
        self.proxy.fail(WRITES, Fault("cut", when), skip=after)
        with suppress(Disconnected):
            self.athena.run()
        self.proxy.on_command = lambda command: None
        self.interrupted = not self.owner.imap.has_capability("MOVE")
        assert set(self.owner.mail()) == self.mail

    @rule()
    def restart(self):
        self.athena.run()
        self.interrupted = False
        self.check(self.owner.mail())

    def check(self, where):
        assert {message: len(places) for message, places in where.items()} == {
            message: 1 + (message in self.twice) for message in self.mail
        }
        for message, folder in list(self.wished.items()):
            if folder in ("asked", None):
                del self.wished[message]
            else:
                assert where[message] == [folder]
        assert {message: places[0] for message, places in where.items() if "Athena" in places[0]} == self.enclosed
        guesses = {move["message_id"] for move in self.athena.json("history") if move["reason"] == "filed"}
        filed = Counter(folder for places in where.values() for folder in set(places))
        certain = Counter(places[0] for message, places in where.items() if message not in guesses)
        learned = self.athena.learned()  # which also compares the model with a fresh build
        assert all(certain[folder] <= learned.get(folder, 0) <= filed[folder] for folder in self.folders)

    def close(self):
        self.owner.close()
        self.proxy.__exit__()


class TidyMailbox(Mailbox):
    """Its owner also reads, stars and archives. What still needs them must stay in the inbox."""

    mode = "tidy"

    def __init__(self, account, directory):
        self.needed = set()  # from people and unread, or starred; no other rule touches them
        super().__init__(account, directory)
        self.mail.update(self.owner.fill(NEWS))
        self.athena.configure(file_archived=True, summary_at="08:00")
        self.athena.run()

    @rule()
    def newsletter_arrives(self):
        self.arrive(NEWS, read=False)

    @rule(theme=[*FOLDERS, "stranger"], starred=BOOLEANS)
    def needed_mail_arrives(self, theme, starred):
        self.needed.add(self.owner.receive(theme, [SEEN, FLAGGED] * starred))
        self.mail |= self.needed

    @precondition(lambda self: not self.interrupted)
    @rule(which=PICKS, is_read=BOOLEANS)
    def mark(self, which, is_read):
        self.athena.run()  # a flag that is taken off and put back between two looks leaves no trace
        item = self.owner.find(self.recent[which % len(self.recent)])
        (self.owner.flag if is_read else self.owner.unflag)(item, SEEN)

    @precondition(lambda self: not self.interrupted)
    @rule(which=PICKS)
    def archive(self, which):
        message = self.recent[which % len(self.recent)]
        if (item := self.owner.find(message)).folder == "INBOX":
            self.owner.drag(item, "Archive")
            self.wished[message] = None

    @precondition(lambda self: not self.interrupted)
    @rule(theme=[*FOLDERS, "stranger"])
    def read_and_wait_a_day(self, theme):
        message = self.owner.receive(theme, [SEEN])
        self.mail.add(message)
        self.restart()
        assert self.owner.where(message) == ["INBOX"]
        self.athena.run_after(days=1.1)
        assert self.owner.where(message) != ["INBOX"] or self.athena.json("status")["paused"]

    def answerable(self):
        return [card for card in super().answerable() if card.header("X-Athena-Original") not in self.needed]

    def check(self, where):
        super().check(where)
        assert all(where[message] == ["INBOX"] for message in self.needed)


class AsideMailbox(Mailbox):
    """Its owner also snoozes, blocks and admits. No other rule touches the mail of these."""

    def __init__(self, account, directory):
        self.snoozed, self.woken, self.expected = set(), set(), {}  # the last has where a message must be
        self.people = (f"pat.{number}@p{number}.example" for number in itertools.count())
        super().__init__(account, directory)
        self.athena.configure(folders={"snooze": "Later", "blocked": "Blocked", "strangers": "Strangers"})
        self.athena.run()
        self.back_up()

    def write(self, person, **options):
        self.mail.add(message := receive(self.owner, person, **options))
        return message

    @precondition(lambda self: not self.interrupted)
    @rule(until=["Tomorrow", "Weekend", "Next week"], style=STYLES, is_seen_first=BOOLEANS)
    def snooze(self, until, style, is_seen_first):
        message = self.write(next(self.people), flags=[SEEN])
        if is_seen_first:
            self.restart()
        self.owner.drag(self.owner.find(message), f"Later/{until}", style)
        self.snoozed.add(message)

    @precondition(lambda self: not self.interrupted)
    @rule()
    def wait_a_week(self):
        self.restart()
        self.athena.days_later += 8
        self.restart()
        self.expected |= dict.fromkeys(self.snoozed, "INBOX")
        self.check(self.owner.mail())
        assert not any(SEEN in self.owner.find(message).flags for message in self.snoozed)

    @precondition(lambda self: not self.interrupted)
    @rule(to=["Blocked", "INBOX"], style=STYLES, is_cut=BOOLEANS)
    def answer_a_stranger(self, to, style, is_cut):
        person = next(self.people)
        first = self.write(person)
        self.restart()
        assert self.owner.where(first) == ["Strangers"]
        self.owner.drag(self.owner.find(first), to, style)
        second = self.write(person, flags=[FLAGGED] * (to == "INBOX"))
        if is_cut:
            self.lose_connection(after=0, when="after")
        self.restart()
        assert self.owner.folders_of(first, second) == [to, to]
        self.expected[first] = to

    def answerable(self):
        apart = {*self.snoozed, *self.expected}
        cards = [card for card in super().answerable() if card.header("X-Athena-Original") not in apart]
        return [card for card in cards if not card.header("X-Athena-Setting")]

    def check(self, where):
        super().check(where)
        assert {message: where[message][0] for message in self.expected} == self.expected
        assert all(where[message][0].startswith(("Later/", "INBOX")) for message in self.snoozed)
        assert not {"Blocked", "Strangers", "Later/Tomorrow"} & self.athena.learned().keys()


def pytest_generate_tests(metafunc):
    option = metafunc.config.getoption
    metafunc.parametrize("history", range(option("histories") or (2 if option("full") else 1)))


@pytest.mark.on("pymap", "dovecot", "dovecot-no-move", "dovecot-no-condstore")
@pytest.mark.parametrize("machine", [Mailbox, TidyMailbox, AsideMailbox])
def test_anything_in_any_order(machine, history, server, account, tmp_path):
    with closing(machine(account, tmp_path)) as mailbox:
        rng = random.Random(f"{machine.__name__} {server} {history}")
        ran = play(mailbox, rng, STEPS, unblock=mailbox.restart)
        mailbox.restart()
    assert ran.keys() == {step.__name__ for step in rules_of(mailbox)} > {"drag_mail", "lose_connection", "restore"}
