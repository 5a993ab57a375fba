"""What a card says is so, and it is seen when it should be."""

import email
import email.policy
from urllib.parse import parse_qs, unquote, urlsplit

import pytest
from selectolax.lexbor import LexborHTMLParser

from tests.support.owner import BILLS, SEEN, TRAVEL, WORK, letter, only_from
from tests.support.sorting import discover, do, original

pytestmark = pytest.mark.both_layouts


def address(card, header):
    (one,) = email.message_from_bytes(card.raw, policy=email.policy.default)[header].addresses
    return one


def reply_link(card):
    (link,) = LexborHTMLParser(card.body("html")).css("a")
    assert link.attributes["href"] in card.body()
    return urlsplit(link.attributes["href"])


def test_a_reply_to_a_card_reaches_nobody_and_its_link_answers_the_real_message(owner, tagging):
    (nameless,) = owner.put("INBOX", [letter(only_from("billing@power.example", BILLS), owner.rng)])
    redirected = owner.receive(BILLS, head=b"Reply-To: Help <help+a=b@power.example>\r\n")
    (sent,) = owner.put("Sent", [letter(only_from("lead@studio.example", WORK), owner.rng, outgoing=True)])
    tagging.run()
    card = owner.card("inbox", nameless)
    assert address(card, "From").display_name == "(Athena) billing at power.example"
    for one in (card, owner.card("status")):
        assert ("nobody" in address(one, "Reply-To").display_name, address(one, "Reply-To").domain) == (
            True,
            "athena.invalid",
        )
    link = reply_link(card)
    assert (link.scheme, link.path) == ("mailto", "billing@power.example")
    assert parse_qs(link.query) == {
        "subject": [f"Re: {owner.find(nameless).header('Subject')}"],
        "In-Reply-To": [nameless],
    }
    assert unquote(reply_link(owner.card("inbox", redirected)).path) == "help+a=b@power.example"
    assert reply_link(owner.card("sent", sent)).path == "lead@studio.example"
    assert "Archive, Junk or Trash, to dismiss the card. The message itself stays" in card.body()


def test_an_excerpt_is_what_the_sender_wrote(owner, tagging):
    head, _, _ = letter(BILLS, owner.rng).partition(b"\r\n\r\n")
    text = b"On 3 May 2024, me@home.example wrote:\r\n> Is the invoice due?\r\n\r\nIt is paid.\r\n-- \r\nAccounts\r\n"
    (reply,) = owner.put("INBOX", [head + b"\r\n\r\n" + text])
    tagging.run()
    assert "> It is paid." in owner.card("inbox", reply).body().splitlines()


@pytest.mark.slow
def test_the_guide_and_a_new_warning_arrive_unread_once(owner, tagging):
    def is_read(**which):
        return SEEN in owner.card(**which).flags

    assert not is_read(action="guide")
    assert all(SEEN in card.flags for card in owner.cards("action") if card.header("X-Athena-Action") != "guide")
    owner.read_all("Athena/Actions")
    owner.drag(owner.card(action="guide"), WORK)
    tagging.run()
    assert is_read(action="guide") and is_read(kind="status")

    owner.fill("Athena/Mine", "Garden", 2)
    tagging.run()
    first = owner.card("status")
    assert "Athena/Mine" in first.body() and not is_read(kind="status")
    tagging.run_after(days=0.3)
    assert owner.card("status").uid != first.uid and not is_read(kind="status"), "rewritten before it was seen"
    owner.read_all("Athena/Actions")
    tagging.run_after(days=0.3)
    assert is_read(kind="status")
    owner.purge(owner.card("status"))
    tagging.run()
    assert "Athena/Mine" in owner.card("status").body() and is_read(kind="status")


def test_a_pause_is_news_unless_the_owner_asked_for_it(owner, moving):
    owner.read_all("Athena/Actions")
    for action in ("pause", "resume"):
        do(owner, moving, action, source="")
        assert SEEN in owner.card("status").flags
    moving.configure(max_moves_per_hour=1)
    owner.fill("INBOX", BILLS, 3, flags=())
    moving.run()
    assert SEEN not in owner.card("status").flags
    assert owner.cards(action="result") == [], "that filing has resumed"


@pytest.mark.slow
def test_a_card_goes_with_its_message(owner, athena, pile):
    for path in (BILLS, WORK, TRAVEL):
        owner.fill(path, count=20)
    owner.fill(WORK, BILLS, 1), owner.put("Sent", [letter(WORK, owner.rng, outgoing=True)])
    athena.configure(mode="move", layout="tree")
    discover(owner, athena, pile, digests=1)
    owner.receive(BILLS), owner.receive(TRAVEL, [SEEN])
    do(owner, athena, "next-round")
    kinds = ("inbox", "filed", "sent", "misfiled", "topic", "example")
    gone = {original(owner.cards(kind)[0]) for kind in kinds}
    for number, message in enumerate(sorted(gone)):
        owner.drag(owner.find(message), "Trash") if number % 2 else owner.purge(owner.find(message))
    athena.run()
    assert gone.isdisjoint(map(original, owner.cards()))


@pytest.mark.slow
def test_a_result_goes_after_a_day_and_an_undo_card_with_its_mail(owner, athena, pile):
    discover(owner, athena, pile, digests=1)
    athena.run_after(days=1.01)
    assert owner.cards(action="result") == []
    do(owner, athena, "file-rest")
    assert len(owner.cards(action="undo", folder="Archive")) == 1
    (folder,) = (path for path in owner.folders() if path.startswith("Archive/"))
    for item in owner.read(folder):
        owner.drag(item, "Trash")
    athena.run()
    assert owner.cards(action="undo", folder="Archive") == []
