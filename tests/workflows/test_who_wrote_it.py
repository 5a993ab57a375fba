"""What the owner's moves teach about mail that is forwarded, forged, threaded or under a changing name."""

import time
import uuid
from email.utils import formatdate

import pytest

from athenad.engine import state
from tests.support.owner import BILLS, NEWS, TRAVEL, WORK, letter, parsed

pytestmark = pytest.mark.slow

ME = "owner@example.org"
BULK = "List-Unsubscribe: <https://esp.example/u>"
FAILED = "Authentication-Results: mx.example; dmarc=fail"
BANK, BANKS_LIST = "Northbank <alerts@northbank.example>", "List-Id: <alerts.northbank.example>"


def token(owner):
    return f"{owner.rng.getrandbits(48):012x}"


def written(owner, sender, *head, theme=NEWS, subject=None, text=None, days_ago=0):
    like = parsed(letter(theme, owner.rng))
    lines = [
        f"From: {sender}",
        f"Subject: {subject or like['Subject']}",
        f"Date: {formatdate(time.time() - days_ago * 86400)}",
        f"Message-ID: <{uuid.uuid4()}@out.example>",
        *head,
        "",
        text or like.get_payload(),
    ]
    return "\r\n".join(lines).encode()


def arrives(owner, athena, *raws):
    messages = owner.put("INBOX", raws, ())
    athena.run()
    return messages


def lands_in(owner, athena, raw):
    return owner.find(*arrives(owner, athena, raw)).folder


def drag(owner, athena, messages, to):
    for message in messages:
        owner.drag(owner.find(message), to)
    athena.run()


def said(athena):
    return [(rule["kind"], rule["list"] or rule["sender"]) for rule in athena.json("rules")]


@pytest.mark.parametrize(
    ("sender", "head", "known_as", "withdrawn_as"),
    [
        ("editor@slow.example", "List-Id: <{}.campaigns.esp.example>", "editor@slow.example", "editor@slow.example"),
        ("news-{}@slow.example", BULK, "news-*@slow.example", "news-*@slow.example"),
        ("news-{}@slow.example", BULK, "news-*@slow.example", "news-h5sc24ud5ztb@slow.example"),
        ("a_at_slow.example_me@mask.example", BULK, "a@slow.example", "a@slow.example via mask.example"),
        ("a_at_slow.example_me@mask.example", BULK, "a@slow.example", "a_at_slow.example_me@mask.example"),
    ],
)
def test_corrections_make_a_rule_for_the_name_that_stays(owner, moving, sender, head, known_as, withdrawn_as):
    def issue(**options):
        return written(owner, sender.format(token(owner)), head.format(token(owner)), subject="Today", **options)

    owner.put(NEWS, [issue(days_ago=day) for day in range(1, 20)])
    drag(owner, moving, arrives(owner, moving, issue(), issue()), "Reading")
    assert (said(moving), lands_in(owner, moving, issue())) == ([("rule", known_as)], "Reading")
    moving.cli("rules", "withdraw", withdrawn_as)
    assert said(moving) == []


def test_a_hold_outlasts_an_address_that_is_used_once(owner, moving):
    def issue(**options):
        return written(owner, f"alerts-{token(owner)}@bank.example", BULK, **options)

    owner.put(NEWS, [issue(days_ago=day) for day in range(1, 20)])
    drag(owner, moving, arrives(owner, moving, issue()), "INBOX")
    assert (said(moving), lands_in(owner, moving, issue())) == ([("hold", "alerts-*@bank.example")], "INBOX")


def test_offers_to_a_teams_address_teach_nothing_about_its_customers(owner, tidying):
    def via_team(author, **options):
        group = ("List-ID: <team.studio.example>", "List-Post: <mailto:team@studio.example>")
        return written(owner, "\"'A' via Team\" <team@studio.example>", f"X-Original-From: {author}", *group, **options)

    offers = arrives(owner, tidying, *(via_team("news@fonts.example", theme=TRAVEL) for _ in range(2)))
    drag(owner, tidying, offers, NEWS)
    assert said(tidying) == [("rule", "news@fonts.example")]
    customer = via_team("alma@client.example", subject="Our wedding", text="Are you free on the twelfth?")
    assert lands_in(owner, tidying, customer) == "INBOX"


EXCUSES = ("References: <1@northbank.example>", "List-Post: <mailto:a@northbank.example>", f"To: {BANK}, b@b.example")


@pytest.mark.parametrize("history", [0, 15])
@pytest.mark.parametrize("excuses", [(), EXCUSES], ids=["plain", "like a post"])
def test_two_fakes_teach_nothing_about_the_bank(owner, tidying, excuses, history):
    def notice(*head, **options):
        text = "Northbank: your monthly statement is ready. Sign in to Northbank to see your balance."
        return written(owner, BANK, BANKS_LIST, *head, subject="Your Northbank statement", text=text, **options)

    owner.put(BILLS, [notice(days_ago=7 * week) for week in range(1, history + 1)])
    fakes = arrives(owner, tidying, notice(FAILED, *excuses), notice(FAILED, *excuses))
    assert [owner.where(fake) for fake in fakes] == [["INBOX"]] * 2
    drag(owner, tidying, fakes, "Phishing")
    (real,) = arrives(owner, tidying, notice())
    assert said(tidying) == []
    assert "Phishing" not in tidying.cli("explain", real)
    drag(owner, tidying, fakes, "INBOX")
    assert said(tidying) == []


@pytest.mark.parametrize("passes", [1, 2])
@pytest.mark.parametrize("has_references", [True, False])
def test_one_conversation_is_one_correction(owner, moving, passes, has_references):
    def from_dana(*head, **options):
        return written(owner, "dana@firm.example", *head, theme=WORK, **options)

    owner.put(WORK, [from_dana(days_ago=day) for day in range(1, 20)])
    (first,) = arrives(owner, moving, from_dana(subject="Leaving do"))
    references = [f"References: {first} <2@out.example>"] if has_references else []
    (second,) = arrives(owner, moving, from_dana(*references, subject="Re: Leaving do"))
    for dragged in [[first, second]] if passes == 1 else [[second], [first]]:
        drag(owner, moving, dragged, "Party")
    assert said(moving) == []
    drag(owner, moving, arrives(owner, moving, from_dana()), "Party")
    assert said(moving) == [("rule", "dana@firm.example")]


@pytest.mark.parametrize(("days_apart", "is_held"), [(0.5, False), (5, True)], ids=["busy", "quiet"])
@pytest.mark.parametrize("is_author_held", [False, True])
def test_a_hold_on_a_post_holds_a_quiet_list(owner, moving, days_apart, is_held, is_author_held):
    def post(author, **options):
        its_list = ("List-Id: <choir.lists.example>", "List-Post: <mailto:choir@lists.example>")
        return written(owner, f"{author}@post.example", *its_list, theme="Choir", **options)

    owner.put("Choir", [post(f"member{i % 5}", days_ago=i * days_apart) for i in range(1, 25)])
    filed = arrives(owner, moving, post("member1"))
    if is_author_held:
        drag(owner, moving, arrives(owner, moving, written(owner, "member1@post.example", theme=WORK)), "INBOX")
    drag(owner, moving, filed, "INBOX")
    assert lands_in(owner, moving, post("member1")) == "INBOX"
    assert lands_in(owner, moving, post("member2")) == ("INBOX" if is_held else "Choir")


def test_a_fake_that_an_older_release_learned_is_unlearned(owner, tagging, monkeypatch):
    owner.put("Phishing", [written(owner, BANK, FAILED)])
    with monkeypatch.context() as older:
        older.setattr("athenad.text.authentication.failed_dmarc", lambda _: False)
        tagging.run()
    assert tagging.learned()["Phishing"] == 1
    with state.owned(tagging.config) as store:
        store.db.run("UPDATE messages SET features_version = features_version - 1")
    tagging.run()
    assert "Phishing" not in tagging.learned()


def test_a_trackers_thread_is_not_for_the_owner_unless_it_answers_them(owner, tidying):
    def notice(refers_to=None, **options):
        threading = f"In-Reply-To: {refers_to or f'<item-{token(owner)}@code.example>'}"
        head = (f"To: {ME}", "List-Id: <all.code.example>", BULK, threading)
        return written(owner, "tracker@code.example", *head, **options)

    tidying.configure(folders={"timing": {"Tracker": "at-once"}})
    (own, *_) = owner.put("Sent", [written(owner, ME, "To: a@a.example", theme=WORK) for _ in range(3)])
    owner.put("Tracker", [notice(days_ago=day) for day in range(1, 26)])
    assert lands_in(owner, tidying, notice()) == "Tracker"
    (answer,) = arrives(owner, tidying, notice(own))
    assert "it answers your message" in tidying.cli("explain", answer)
