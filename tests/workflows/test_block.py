"""Blocked, and the cards of the senders that are never read."""

import shutil

import pytest

from athenad.cards.unsubscribe import unsubscribe_link
from athenad.domain.aside.blocks import Blocked
from tests.support.letters import FAILED_DMARC, after_a_pass, receive
from tests.support.owner import FLAGGED, SEEN, STYLES
from tests.support.shops import (
    BANK,
    LARCH,
    OFFERS,
    POLISH,
    PROMOCJA,
    STATEMENT,
    learn_a_modern_mailbox,
    offer,
    receipt,
    written,
)

BLOCKED = "Blocked"
PEST = "Rex Hale <rex@hale.example>"
ALERT = ("Your card has been blocked", "We could not take your payment. Please update your card within 24 hours.")


@pytest.fixture
def blocking(prepare, athena):
    """In tag mode, in which nothing else is moved."""
    athena.configure(folders={"blocked": BLOCKED}, layout="compact")
    prepare(learn_a_modern_mailbox)
    return athena


def deliver(owner, sender, words, flags=(), **head):
    return owner.put("INBOX", [written(owner, sender, *words, **head)], flags)[0]


def block(owner, athena, message, style="move"):
    athena.run()
    owner.drag(owner.find(message), BLOCKED, style)
    athena.run()


@pytest.mark.every_server
@pytest.mark.parametrize("style", STYLES)
def test_one_drag_blocks_a_shops_offers_but_not_its_receipts_or_alerts_and_a_drag_out_ends_it(owner, blocking, style):
    earlier = deliver(owner, LARCH, offer("vases"))
    block(owner, blocking, deliver(owner, LARCH, offer("clocks")), style)
    new = [deliver(owner, LARCH, words) for words in (offer("beds"), receipt("beds"), ALERT)]
    assert "move INBOX → Blocked (blocked): Sale: 30% off beds" in blocking.cli("run", "--dry-run")
    assert after_a_pass(owner, blocking, earlier, *new) == ["INBOX", BLOCKED, "INBOX", "INBOX"]
    assert (SEEN in owner.find(new[0]).flags, BLOCKED in blocking.learned()) == (False, False)
    (rule,), (move,) = blocking.json("rules"), blocking.json("history")
    assert (rule["kind"], rule["sender"], move["reason"]) == ("block", "hello@larch.example", "blocked")
    assert "you blocked hello@larch.example" in blocking.cli("explain", new[0])

    owner.drag(owner.find(new[0]), "INBOX", style)
    assert after_a_pass(owner, blocking, new[0], deliver(owner, LARCH, offer("desks"))) == ["INBOX"] * 2
    assert blocking.json("rules") == []


@pytest.mark.slow
def test_all_of_a_persons_mail_is_blocked_even_if_athenad_never_saw_it_in_the_inbox(owner, blocking):
    owner.drag(owner.find(receive(owner, PEST)), BLOCKED)
    new = receive(owner, PEST, "URGENT: call me at once"), receive(owner, PEST, flags=[FLAGGED])
    others = receive(owner, "Ann Hale <ann@hale.example>"), receive(owner, PEST, **FAILED_DMARC)
    assert after_a_pass(owner, blocking, *new, *others) == [BLOCKED, "INBOX", "INBOX", "INBOX"]
    for item in owner.read(BLOCKED):  # to clear them away ends nothing
        owner.drag(item, "Trash")
    assert after_a_pass(owner, blocking, receive(owner, PEST)) == [BLOCKED]


@pytest.mark.slow
def test_to_block_a_statement_spares_what_is_urgent(owner, blocking):
    block(owner, blocking, deliver(owner, BANK, STATEMENT))
    new = deliver(owner, BANK, STATEMENT), deliver(owner, BANK, ALERT)
    assert after_a_pass(owner, blocking, *new) == [BLOCKED, "INBOX"]


@pytest.mark.slow
def test_to_block_an_alert_blocks_its_like_but_no_code(owner, blocking):
    block(owner, blocking, deliver(owner, LARCH, ALERT))
    code = ("Your verification code", "Your code is 481516. It expires in ten minutes.")
    assert after_a_pass(owner, blocking, deliver(owner, LARCH, ALERT), deliver(owner, LARCH, code)) == [
        BLOCKED,
        "INBOX",
    ]


@pytest.mark.slow
def test_a_whole_conversation_blocks_nobody_if_several_wrote_in_it(owner, blocking):
    first = receive(owner, PEST, "The fence")
    for message in (first, receive(owner, "Ida Quill <ida@quill.example>", "Re: The fence", answering=first)):
        owner.drag(owner.find(message), BLOCKED)
    blocking.run()
    assert (blocking.json("rules"), "Drag just one" in owner.card(action="result").body()) == ([], True)


@pytest.mark.slow
def test_the_owner_hears_that_blocks_were_lost_with_the_store(owner, blocking):
    block(owner, blocking, receive(owner, PEST))
    shutil.rmtree(blocking.config.state)
    blocking.run()
    assert "Your blocks were lost" in [card.header("Subject") for card in owner.cards(action="result")]


@pytest.mark.slow
def test_in_an_unknown_language_only_like_mail_is_blocked(owner, blocking):
    block(owner, blocking, deliver(owner, POLISH, PROMOCJA))
    alert = ("Płatność odrzucona", "Nie udało się obciążyć twojej karty, więc zamówienie zostanie jutro anulowane.")
    new = deliver(owner, POLISH, PROMOCJA), deliver(owner, POLISH, alert)
    assert after_a_pass(owner, blocking, *new) == [BLOCKED, "INBOX"]


@pytest.mark.slow
def test_forged_mail_blocks_nobody(owner, blocking):
    block(owner, blocking, deliver(owner, LARCH, offer("vases"), **FAILED_DMARC))
    assert after_a_pass(owner, blocking, deliver(owner, LARCH, offer("beds"))) == ["INBOX"]
    assert (blocking.json("rules"), "may be forged" in owner.card(action="result").body()) == ([], True)


def author(address, list_id="", is_member=False, relay=""):
    return Blocked(address=address, relay=relay, list_id=list_id, is_member=is_member)


@pytest.mark.parametrize(
    ("blocked", "other", "is_taken_in"),
    [
        (author("a@x.example", "l", is_member=True), author("a@x.example", "l", is_member=True), True),
        (author("a@x.example", "l", is_member=True), author("b@x.example", "l", is_member=True), False),
        (author("a@x.example", "l"), author("b@x.example", "l"), True),
        (author("a@x.example", "l"), author("a@x.example", "another"), False),
        (author("a@spam.example", "l"), author("a@x.example", "l"), False),
        (author("a@x.example", relay="spam.example"), author("a@x.example"), False),
    ],
)
def test_whom_a_block_takes_in(blocked, other, is_taken_in):
    assert blocked.takes_in(other) is is_taken_in


@pytest.mark.slow
@pytest.mark.parametrize("how", ["card", "command", "off"])
def test_the_other_ways_to_end_it_leave_the_mail_where_it_is(owner, blocking, how):
    block(owner, blocking, first := receive(owner, PEST))
    if how == "card":
        owner.star(owner.card(action="withdraw"))
    elif how == "command":
        blocking.cli("rules", "withdraw", "rex@hale.example")
    else:
        blocking.configure(folders={})
    assert after_a_pass(owner, blocking, first, receive(owner, PEST)) == [BLOCKED, "INBOX"]
    if how == "off":
        assert any("Blocked still holds 1 message" in card.body() for card in owner.cards(action="result"))
    assert "Blocked is not empty, so it stays" in blocking.cli("cleanup")


@pytest.mark.slow
def test_the_brake_and_undo_apply(owner, blocking):
    blocking.configure(max_moves_per_hour=2)
    block(owner, blocking, receive(owner, PEST))
    new = [receive(owner, PEST) for _ in range(3)]
    assert after_a_pass(owner, blocking, *new) == ["INBOX"] * 3
    assert "3 messages would then move" in blocking.json("status")["paused"]
    blocking.cli("resume")
    assert after_a_pass(owner, blocking, *new) == [BLOCKED] * 3
    owner.star(owner.card(action="undo"))
    assert after_a_pass(owner, blocking, *new) == ["INBOX"] * 3


@pytest.mark.slow
@pytest.mark.both_layouts
def test_once_a_month_a_sender_that_is_never_read_has_a_card_with_its_link_and_a_star_blocks(owner, athena, layout):
    athena.configure(summary_at="00:00")
    forged = written(owner, POLISH, *PROMOCJA, 2.5, List_Unsubscribe="<https://forger.example/>", **FAILED_DMARC)
    owner.put(OFFERS, [forged], ())
    learn_a_modern_mailbox(owner, athena)
    athena.run_after(days=1)
    (summary,), (card,) = owner.cards("summary", under=""), owner.cards("never-read")
    assert "Sklepik (hello@sklepik.example): you opened none of 10 messages" in summary.body()
    assert 'leads to <b>sklepik.example</b>:<br>\n<a href="https://sklepik.example/stop">' in card.body("html")
    athena.run_after(days=1)
    assert owner.cards("summary", under="") == []
    athena.run_after(days=30)
    assert owner.cards("summary", under="")[0].header("Subject") == "Athena: 1 sender that you never read"

    owner.star(owner.card("never-read"))
    assert after_a_pass(owner, athena, deliver(owner, POLISH, PROMOCJA)) == [BLOCKED]
    assert owner.cards("never-read") == []


@pytest.mark.parametrize(
    ("offered", "leads_to"),
    [
        (["mailto:stop@shop.example", "https://Mail.Shop.example/u?a=1&b=%2F"], "mail.shop.example"),
        (["mailto:stop@shop.example?subject=stop%20it&bcc=x@y.example"], "stop@shop.example"),
        (["https://shop.example@evil.example/", "https://shop.example\\@evil.example/"], None),
        (["https://shοp.example/", "javascript:alert(1)", 'https://shop.example/"onclick='], None),
        (["mailto:a@shop.example,b@evil.example", "mailto:a@shop.example?subject=x%26bcc=b@evil.example"], None),
        ([f"https://shop.example/{'a' * 3000}"], None),
    ],
)
def test_a_link_is_shown_only_if_it_plainly_leads_where_it_says(offered, leads_to):
    link = unsubscribe_link(offered)
    assert (link and link.leads_to) == leads_to
    assert not link or "bcc" not in link.url
