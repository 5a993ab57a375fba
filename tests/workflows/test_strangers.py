"""Strangers, and the questions that have no answer yet."""

import pytest

from athenad.engine import state
from athenad.text.letters import asks_something
from athenad.text.parse import parse
from tests.support.letters import FAILED_DMARC, after_a_pass, compose, receive, send
from tests.support.owner import BILLS, SEEN, STYLES
from tests.support.shops import KETTLE, receipt, written

STRANGERS = "Strangers"
COLD, IDA, TOM = "Rex Hale <rex@hale.example>", "Ida Quill <ida@quill.example>", "Tom Reed <tom@reed.example>"
PITCH = ("A partnership", "I liked your site. We help firms like yours to grow. Do you have time for a chat?")


@pytest.fixture
def screening(owner, tagging):
    send(owner, IDA, days_ago=900)
    tagging.configure(folders={"strangers": STRANGERS}, layout="compact")
    tagging.run()
    return tagging


def summary(owner):
    (card,) = owner.cards("summary", under="")
    return card


@pytest.mark.every_server
@pytest.mark.parametrize("style", STYLES)
def test_a_first_mail_waits_and_so_do_the_next_until_one_is_dragged_to_the_inbox(owner, screening, style):
    first = receive(owner, COLD, *PITCH)
    second = receive(owner, COLD, f"Re: {PITCH[0]}", answering=first)
    assert "move INBOX → Strangers (screened): A partnership" in screening.cli("run", "--dry-run")
    assert after_a_pass(owner, screening, first, second) == [STRANGERS] * 2
    assert "its sender is a stranger to you" in screening.cli("explain", first)
    owner.drag(owner.find(first), "Trash", style)
    third = receive(owner, COLD)
    assert after_a_pass(owner, screening, second, third) == [STRANGERS] * 2
    owner.drag(owner.find(third), "INBOX", style)
    assert after_a_pass(owner, screening, second, third, receive(owner, COLD)) == ["INBOX"] * 3
    assert (screening.json("rules"), STRANGERS in screening.learned()) == ([], False)
    assert [move["reason"] for move in screening.json("history")] == ["admitted", *["screened"] * 3]


@pytest.mark.slow
@pytest.mark.parametrize("how", ["a reply", "a reply to another address", "the flag alone"])
def test_an_answer_admits_them(owner, screening, how):
    first = receive(owner, COLD, *PITCH)
    screening.run()
    if how == "the flag alone":
        owner.flag(owner.find(first), b"\\Answered")
    else:
        send(owner, COLD if how == "a reply" else "sales@hale.example", f"Re: {PITCH[0]}", answering=first)
    assert after_a_pass(owner, screening, first, receive(owner, COLD)) == ["INBOX"] * 2


@pytest.mark.slow
def test_who_is_no_stranger(owner, screening):
    thread = receive(owner, IDA, "The roof", Cc=TOM)
    asked = send(owner, IDA, "Re: The roof", answering=thread)
    list_head = {"List_Id": "<bees.lists.example>", "List_Post": "<mailto:bees@lists.example>"}
    post = receive(owner, "Bea Moor <bea@moor.example>", "Swarms", **list_head)
    new = {
        "written to years ago": thread,
        "a list's post": post,
        "a member of that list": receive(owner, "Bea Moor <bea@moor.example>"),
        "a member of a thread": receive(owner, TOM),
        "an answer": receive(owner, "Uma Pike <uma@pike.example>", "Your roof", answering=asked),
        "a colleague": receive(owner, "Lou Dunn <lou@sales.home.example>", To="me@club.example"),
        "one who writes to an alias": receive(owner, "Eve Nash <eve@club.example>", To="treasurer@club.example"),
        "urgent": receive(owner, "Max Orr <max@orr.example>", "Urgent: burst pipe", "Please call me immediately."),
        "a machine": owner.put("INBOX", [written(owner, KETTLE, *receipt("jugs"))], ())[0],
        "read already": receive(owner, "Sam Ash <sam@ash.example>", flags=[SEEN]),
    }
    strangers = receive(owner, COLD, "Re: Your roof"), receive(owner, "Kit Fenn <kit@fenn.example>", **FAILED_DMARC)
    assert dict(zip(new, after_a_pass(owner, screening, *new.values()), strict=True)) == dict.fromkeys(new, "INBOX")
    assert after_a_pass(owner, screening, *strangers) == [STRANGERS] * 2


@pytest.mark.slow
def test_nor_is_one_whose_mail_was_deleted_long_ago_or_who_had_a_blind_copy(owner, screening):
    crowd = ", ".join(f"guest.{number}@guests.example" for number in range(60))
    send(owner, f"di.dee+party@dee.example, {crowd}", Bcc="bo.bell@bell.example")
    gone = receive(owner, TOM, flags=[SEEN]), send(owner, "uma.pike@pike.example"), receive(owner, COLD)
    screening.run()
    for message in gone:
        owner.purge(owner.find(message))
    screening.run()
    screening.run_after(days=40)
    known = (TOM, "uma.pike@pike.example", "di.dee@dee.example", "guest.59@guests.example", "bo.bell@bell.example")
    new = [receive(owner, sender, "News") for sender in (*known, COLD)]
    assert after_a_pass(owner, screening, *new) == [*["INBOX"] * 5, STRANGERS]


@pytest.mark.slow
def test_a_blind_copy_from_before_an_upgrade_counts_once_it_has_been_read_again(owner, screening):
    send(owner, IDA, Bcc="bo.bell@bell.example")
    screening.run()
    with state.owned(screening.config) as store:
        store.db.run("DELETE FROM correspondents")
        store.db.run("UPDATE messages SET features_version = features_version - 1")
    screening.run()
    assert after_a_pass(owner, screening, receive(owner, "bo.bell@bell.example")) == ["INBOX"]


@pytest.mark.slow
def test_a_provider_is_no_organisation_and_older_mail_stays(owner, tagging):
    owner.put("Sent", [compose(owner, "Me <me@gmail.com>", To=IDA)])
    older = receive(owner, COLD)
    tagging.run()
    *_, card = (one for one in owner.cards(action="set") if "strangers=Strangers" in one.header("X-Athena-Setting"))
    owner.star(card)
    new = receive(owner, "Pat Lowe <pat.lowe@gmail.com>")
    assert after_a_pass(owner, tagging, older, new) == ["INBOX", STRANGERS]
    assert tagging.json("status")["unread_filed"] == {STRANGERS: 1}
    tagging.run_after(days=1)
    assert "1 from strangers" in summary(owner).header("Subject")


@pytest.mark.slow
def test_they_lead_the_summary_until_they_are_read(owner, screening):
    screening.configure(mode="move", summary_at="00:00")
    receive(owner, COLD, *PITCH)
    for _ in range(2):
        owner.receive(BILLS)
        screening.run_after(days=10)
        text = summary(owner).body()
        assert text.index("Rex Hale: A partnership") < text.index(BILLS)
    owner.read_all(STRANGERS)
    owner.receive(BILLS)
    screening.run_after(days=1)
    assert STRANGERS not in summary(owner).body()


@pytest.mark.slow
def test_a_question_without_an_answer_is_told_once_after_four_days(owner, athena):
    owner.fill_usual()
    athena.configure(summary_at="00:00")

    def ask(to, subject, text="Can you come on Friday?", days_ago=5, **head):
        return send(owner, to, subject, text, days_ago=days_ago, **head)

    receive(owner, IDA, "Re: Away", answering=ask(IDA, "Away"), Auto_Submitted="auto-replied")
    receive(owner, TOM, "About that", answering=ask(IDA, "Answered by another"))
    ask(TOM, "Answered by subject"), receive(owner, TOM, "Re: Answered by subject")
    ask(TOM, "Re: Withdrawn", "Never mind.", answering=ask(TOM, "Withdrawn", days_ago=6))
    ask(TOM, "No question", "Thanks.\n\n> Can you come?")
    ask("no-reply@shop.example", "A machine"), ask("bees@lists.example", "A list"), ask("me@home.example", "Myself")
    ask(TOM, "Long ago", days_ago=90), ask(TOM, "Recent", days_ago=2.5)

    def told():
        cards = owner.cards("summary", under="")
        return [line.rpartition(": ")[2] for card in cards for line in card.body().splitlines() if "- To " in line]

    athena.run()
    assert (told(), summary(owner).header("Subject")) == (["Away"], "Athena: 1 question without an answer")
    athena.run_after(days=1)
    assert told() == []
    athena.run_after(days=1)
    assert told() == ["Recent"]


@pytest.mark.parametrize(
    ("subject", "text", "asks"),
    [
        ("Lunch?", "At one.", True),
        ("Midi", "Tu viens ?", True),
        ("会議", "明日はご都合いかがでしょうか。", True),
        ("موعد", "هل ستأتي غدا؟", True),
        ("Re: Lunch?", "Yes.", False),
        ("Map", "See https://map.example/?q=1 for the way.", False),
        ("Re: Lunch", "Yes.\n\nOn 3 May 2026, Ida Quill wrote:\n> Are you coming?", False),
        ("Notes", "Attached.\n\n-- \nNeed a plumber? Call us.", False),
    ],
)
def test_what_counts_as_a_question(subject, text, asks):
    raw = f"Subject: {subject}\nContent-Type: text/plain; charset=utf-8\n\n{text}\n".encode()
    assert asks_something(raw, parse(raw)) is asks
