"""A real mail client in a real browser."""

import random
import re
import time
from collections import defaultdict
from contextlib import ExitStack

import pytest

from athenad.demo import big_inbox
from athenad.engine import state
from athenad.evaluate.files import raw_messages
from tests.support.athena import wait_for
from tests.support.owner import BILLS, letter, only_from
from tests.support.servers import PASSWORD, Unavailable
from tests.support.webmail import webmail

ACTIONS, SETTINGS = "Athena/Actions", "Athena/Settings"
STARS = 30
PATIENCE_SECONDS = 60  # a Dovecot that has gone deaf looks again after 30


def with_subject(raw, subject):
    return re.sub(rb"\nSubject: .*", f"\nSubject: {subject}\r".encode(), raw, count=1)


@pytest.fixture
def client(account, lacking):
    with ExitStack() as stack:
        try:
            client = stack.enter_context(webmail(account.port))
        except Unavailable as why:
            lacking("roundcube", why)
        client.log_in(account.user, PASSWORD)
        yield client


@pytest.fixture
def enron(public_mail):
    """One person's folders, the largest first, each shuffled."""
    folders = defaultdict(list)
    for folder, raw in raw_messages(public_mail("enron") / "kitchen-l"):
        folders[folder].append(raw)
    for mail in folders.values():
        random.Random(0).shuffle(mail)
    return dict(sorted(folders.items(), key=lambda item: -len(item[1])))


@pytest.mark.slow
def test_a_star_in_roundcube_files_the_message(owner, tagging, client):
    bill = owner.receive(BILLS)
    with tagging.daemon():
        client.open_folder(f"Athena/Inbox/{BILLS}")
        client.star(f"{BILLS}?")
        wait_for(lambda: len(owner.read(BILLS)) == 15)
    assert owner.where(bill) == [BILLS]


@pytest.mark.slow
@pytest.mark.on("dovecot")
def test_a_newcomer_needs_no_terminal_after_init(owner, account, athena, client):
    def arrives(subject):
        return owner.put("INBOX", [with_subject(letter(big_inbox.NEWSLETTER, owner.rng), subject)], ())[0]

    def in_inbox():
        client.open_folder("INBOX")
        return len(client.listed())

    mail = owner.put("INBOX", [one.content for one in big_inbox.history(int(time.time()))])
    athena.path.unlink()
    login = ["--host", f"127.0.0.1:{account.port}", "--security", "none", "--user", account.user]
    athena.cli("init", *login, "--state-dir", athena.config.state, stdin=PASSWORD)
    with athena.daemon():
        client.open_folder(ACTIONS)
        at_first = client.folders()
        assert at_first == {"INBOX", "Athena", ACTIONS, "Athena/Review", "Athena/Filed", SETTINGS}
        on_top = client.texts("#messagelist tbody tr")[:2]
        assert on_top == client.texts("#messagelist tbody tr.unread")
        client.show("Start here")
        assert "Propose folders for INBOX" in client.preview()

        client.star("Propose folders for INBOX")
        client.wait_for_row(ACTIONS, "Proposal for INBOX")
        client.show("Proposal for INBOX")
        assert "Beekeepers: 48 messages" in client.preview()
        client.wait_for_row("Athena/Topics/Beekeepers", "Beekeepers?")
        assert in_inbox() == len(mail)

        client.wait_for_row("Athena/Topics", "Leave out Travel")
        client.star("Leave out Travel")
        wait_for(lambda: "Athena/Topics/Travel" not in owner.folders())
        client.open_folder(ACTIONS)
        client.star("Proposal for INBOX")
        client.wait(lambda: in_inbox() < len(mail) / 2 and "Athena/Topics" not in client.folders())
        assert {"Beekeepers", "Orchard Street", "Newsletters"} < client.folders() - at_first
        assert "Travel" not in client.folders()

        client.wait_for_row(ACTIONS, "ready for tidy mode")
        client.wait_for_row(SETTINGS, "Tidy mode: off")
        client.show("Tidy mode: off")
        assert "Nothing would leave the inbox now" in client.preview()
        client.star("Tidy mode: off")
        client.wait_for_row(SETTINGS, "Tidy mode: on")

        first = arrives("Moths at dusk")
        wait_for(lambda: owner.where(first) == ["Newsletters"])
        client.open_folder("Newsletters")
        client.drag("Moths at dusk", "INBOX")
        client.wait_for_row(SETTINGS, "Withdraw the hold")
        second = arrives("Owls in winter")
        wait_for(lambda: owner.find(second).tags)
        assert (owner.where(first), owner.where(second)) == (["INBOX"], ["INBOX"])
        client.star("Withdraw the hold")
        wait_for(lambda: owner.where(second) == ["Newsletters"])
        assert len(client.search("Owls in winter")) == 1

        client.wait_for_row(ACTIONS, "Star to undo")
        client.star("Star to undo")
        client.wait(lambda: in_inbox() >= len(mail) + 2 and client.folders() == at_first)  # with a summary, after eight


@pytest.mark.slow
@pytest.mark.on("dovecot")
def test_no_subject_changes_who_gets_a_reply(owner, tagging, client):
    subject = "Q&A: C++ at 50% off&bcc=spy@evil.example %26cc=spy@evil.example #1?"
    raw = with_subject(letter(only_from("billing+eu@power.example", BILLS), owner.rng), subject)
    owner.put("INBOX", [re.sub(rb"Message-ID: <", b"Message-ID: <a&cc=spy@evil.example&", raw)])
    tagging.run()
    (card,) = owner.cards("inbox")
    client.open_folder(card.folder)
    client.show("(Athena) billing+eu at power.example")
    client.follow_link()
    assert client.field("_subject") == "Re: Q＆A: C＋＋ at 50% off＆bcc=spy@evil.example ％26cc=spy@evil.example #1?"
    assert [client.field(name).strip(", ") for name in ("_to", "_cc", "_bcc")] == ["billing+eu@power.example", "", ""]


@pytest.mark.slow
@pytest.mark.on("dovecot")
def test_roundcube_shows_who_wrote_and_that_a_reply_reaches_nobody(owner, tagging, client):
    owner.put("INBOX", [letter(only_from("billing@power.example", BILLS), owner.rng)])
    tagging.run()
    client.open_folder(f"Athena/Inbox/{BILLS}")
    client.show("(Athena) billing at power.example")
    assert client.preview("#messagebody a") == "Answer the real message"
    client.find("a.reply", "Reply").click()
    assert "reaches nobody" in client.find("#compose_to .recipient", "nobody").text


@pytest.mark.on("dovecot")
@pytest.mark.parametrize("mode", ["tag", "move"])
def test_thirty_stars_from_one_list_each_do_what_their_card_said(owner, athena, enron, client, mode):
    def is_in(folder, message_id):
        owner.imap.select_folder(folder, readonly=True)
        return owner.imap.search(["HEADER", "Message-ID", message_id])

    largest = list(enron.items())[:10]
    for folder, mail in largest:
        owner.put(folder, mail[:10])
    athena.configure(mode=mode)
    athena.run()
    owner.put("INBOX", [raw for _, mail in largest for raw in mail[10:18]], ())
    athena.run()
    cards = {card.uid: card for card in owner.read("Athena/Inbox/Uncategorized")}
    with athena.daemon():
        client.open_folder("Athena/Inbox/Uncategorized")
        starred = [cards[uid] for uid in client.listed()[:STARS]]
        said = {card.header("X-Athena-Original"): card.header("X-Athena-Folder") for card in starred}
        for card, (message, folder) in zip(starred, said.items(), strict=True):
            client.star_in_list(card.uid)
            state.wake(athena.config.state)  # which only spares the wait for its next look
            wait_for(lambda: card.uid not in [one.uid for one in owner.read(card.folder)], PATIENCE_SECONDS)  # noqa: B023
            wait_for(lambda: is_in(folder, message), PATIENCE_SECONDS)  # noqa: B023
    where = owner.mail()
    assert (len(said), {message: where[message] for message in said}) == (STARS, {m: [f] for m, f in said.items()})


@pytest.mark.on("dovecot")
def test_so_do_thirty_stars_on_action_cards_that_replace_each_other(owner, athena, enron, client):
    def actions(**wanted):
        return owner.cards(**wanted, under="Athena/Actions")

    def outcome(source):
        return {(card.uid, card.header("Subject")) for card in actions(folder=source) if card.kind == "action"}

    done = {
        "next-topic": ("a topic in", "No coherent topic"),
        "next-round": ("examples to check",),
        "file-rest": ("Filed",),
    }
    sources = list(enron)[: STARS // len(done)]
    for source in sources:
        owner.put(source, enron[source][:80])
    athena.run()
    for source in sources:
        owner.star(owner.card(action="discover", folder=source))
    athena.run()
    listed = [card for source in sources for action in done for card in actions(action=action, folder=source)]
    client.open_folder("Athena/Actions")
    assert len(listed) == STARS
    for card in listed:
        source = card.header("X-Athena-Folder")
        before = outcome(source)
        client.star_in_list(card.uid)
        athena.run()
        news = " ".join(subject for _, subject in outcome(source) - before)
        assert any(words in news for words in done[card.header("X-Athena-Action")]), (card.header("Subject"), news)
