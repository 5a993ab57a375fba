"""Later/Tomorrow, Later/Weekend and Later/Next week."""

import shutil
import time
from contextlib import suppress
from datetime import date, datetime, timedelta
from datetime import time as time_of_day

import pytest

from athenad.domain.aside.snoozes import Snooze, Until
from athenad.domain.errors import Disconnected
from tests.support.athena import wait_for
from tests.support.letters import compose, receive, send
from tests.support.owner import BILLS, FLAGGED, SEEN, STYLES
from tests.support.proxy import Fault

TOMORROW, WEEKEND, NEXT_WEEK = THE_THREE = ("Later/Tomorrow", "Later/Weekend", "Later/Next week")
MONDAY = date.today() + timedelta(days=7 - date.today().weekday())
IDA = "Ida Quill <ida@quill.example>"


def on(days, hour, minute=0):
    return datetime.combine(MONDAY + timedelta(days=days), time_of_day(hour, minute))


@pytest.fixture
def snoozing(tidying):
    tidying.configure(folders={"snooze": "Later"}, layout="compact")
    tidying.run_at(on(0, 15))
    return tidying


def snoozed(owner, athena, *paths, style="move"):
    messages = [owner.receive(BILLS, [SEEN]) for _ in paths]
    athena.run()
    for message, path in zip(messages, paths, strict=True):
        owner.drag(owner.find(message), path, style)
    athena.run()
    return messages


def setting(owner, name):
    *_, card = (card for card in owner.cards(action="set") if card.header("X-Athena-Setting").startswith(name))
    return card


@pytest.mark.every_server
@pytest.mark.parametrize("style", STYLES)
def test_mail_returns_unread_on_its_morning_and_stays(owner, snoozing, style):
    assert set(THE_THREE) <= set(owner.folders())
    messages = snoozed(owner, snoozing, *THE_THREE, style=style)
    assert "snoozed in Later/Weekend until Saturday" in snoozing.cli("explain", messages[1])
    assert "Snoozed until Tuesday" in snoozing.cli("rules")
    snoozing.run_at(on(1, 7, 59))
    assert owner.folders_of(*messages) == list(THE_THREE)
    snoozing.run_at(on(1, 8))
    assert owner.folders_of(*messages) == ["INBOX", WEEKEND, NEXT_WEEK]
    assert SEEN not in owner.find(messages[0]).flags
    owner.flag(owner.find(messages[0]), SEEN)
    snoozing.run_at(on(30, 12))  # after downtime
    snoozing.run_after(days=9)
    assert (owner.folders_of(*messages), snoozing.json("rules")) == (["INBOX"] * 3, [])
    assert [move["reason"] for move in snoozing.json("history")] == ["woken"] * 3
    assert "came back from a snooze" in snoozing.cli("explain", messages[0])


DAYS = {Until.TOMORROW: [1] * 7, Until.WEEKEND: [5, 4, 3, 2, 1, 7, 6], Until.NEXT_WEEK: [7, 6, 5, 4, 3, 2, 1]}


@pytest.mark.parametrize("until", Until)
def test_how_many_days_it_is_from_each_day_of_the_week(until):
    week = [MONDAY + timedelta(days=days) for days in range(7)]
    assert [(until.day_after(today) - today).days for today in week] == DAYS[until]


def test_daylight_saving_does_not_shift_the_hour(monkeypatch):
    with monkeypatch.context() as patched:
        patched.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        saturday = datetime(2027, 3, 27, 8).timestamp()
        hours = (Snooze(folder=1, since=saturday, day=date(2027, 3, 28)).ends_at(time_of_day(8)) - saturday) / 3600
    time.tzset()
    assert hours == 23


@pytest.mark.slow
def test_it_goes_by_the_summarys_hour_and_by_the_last_drag(owner, snoozing):
    moved, on_the_parent = snoozed(owner, snoozing, TOMORROW, "Later")
    owner.drag(owner.find(moved), WEEKEND)
    assert owner.where(on_the_parent) == [TOMORROW]
    snoozing.configure(summary_at="06:30")
    with snoozing.cycle() as cycle:
        cycle.until_quiet()
        assert cycle.next_due() == on(1, 6, 30).timestamp()
    snoozing.run_at(on(1, 6, 30))
    assert owner.folders_of(moved, on_the_parent) == [WEEKEND, "INBOX"]


@pytest.mark.slow
def test_a_drag_during_downtime_counts_from_when_that_began(owner, snoozing):
    soon, late = (owner.fill(path, BILLS, 1)[0] for path in (TOMORROW, NEXT_WEEK))  # never seen in the inbox
    snoozing.run_at(on(3, 12))
    assert owner.folders_of(soon, late) == ["INBOX", NEXT_WEEK]


@pytest.mark.slow
def test_an_answer_wakes_it_but_not_the_owners_nor_one_that_only_looks_like_it(owner, snoozing):
    asked = receive(owner, IDA, "The lease", flags=[SEEN])
    snoozing.run()
    owner.drag(owner.find(asked), NEXT_WEEK)
    snoozing.run()
    send(owner, IDA, "Re: The lease", answering=asked)
    receive(owner, "Tom Reed <tom@reed.example>", "Re: The lease")
    receive(owner, IDA, "Re: The lease", answering=asked, Auto_Submitted="auto-replied")
    snoozing.run()
    assert owner.where(asked) == [NEXT_WEEK]
    receive(owner, "Tom Reed <tom@reed.example>", "Re: The lease", answering=asked)
    snoozing.run()
    assert owner.where(asked) == ["INBOX"]


@pytest.mark.slow
@pytest.mark.parametrize(("is_by_a_star", "loses_its_card"), [(False, False), (True, False), (True, True)])
def test_all_of_it_returns_after_a_lost_store_and_snoozing_stays_on(owner, tidying, is_by_a_star, loses_its_card):
    if is_by_a_star:
        owner.star(setting(owner, "folders.snooze=Later"))
    else:
        tidying.configure(folders={"snooze": "Later"})
    tidying.run()
    messages = snoozed(owner, tidying, *THE_THREE)
    if loses_its_card:
        owner.purge(setting(owner, "folders.snooze"))
    shutil.rmtree(tidying.config.state)
    tidying.run()
    assert owner.folders_of(*messages) == ["INBOX"] * 3
    (again,) = snoozed(owner, tidying, TOMORROW)
    assert owner.where(again) == [TOMORROW]
    tidying.run_after(days=2)
    assert owner.where(again) == ["INBOX"]


@pytest.mark.slow
@pytest.mark.parametrize("then", ["cleanup", "never"])
def test_it_also_returns_if_snoozing_ends_with_the_lost_store(owner, tidying, then):
    owner.star(setting(owner, "folders.snooze=Later"))
    tidying.run()
    (message,) = snoozed(owner, tidying, WEEKEND)
    shutil.rmtree(tidying.config.state)
    tidying.configure(folders={"snooze": "never"} if then == "never" else {})
    tidying.run() if then == "never" else tidying.cli("cleanup")
    assert owner.where(message) == ["INBOX"]


@pytest.mark.slow
def test_a_false_card_takes_over_no_folder(owner, tagging):
    subject = f"Blocking: on, with the folder {BILLS}. Star to turn it off"
    owner.put("Athena/Settings", [compose(owner, "card@athena.invalid", subject, X_Athena_Card="action")])
    tagging.run()
    assert (tagging.learned()[BILLS], setting(owner, "folders.blocked").header("Subject")[:13]) == (14, "Blocking: off")


@pytest.mark.slow
def test_the_daemon_wakes_it_at_an_answer(owner, tagging):
    tagging.configure(folders={"snooze": "Later"})
    asked = receive(owner, IDA, "The lease", flags=[SEEN])
    with tagging.daemon():
        owner.drag(owner.find(asked), WEEKEND)
        wait_for(lambda: "Snoozed until" in tagging.cli("rules"))
        receive(owner, IDA, "Re: The lease", answering=asked)
        wait_for(lambda: owner.where(asked) == ["INBOX"])


@pytest.mark.slow
@pytest.mark.on("dovecot", "courier")
@pytest.mark.parametrize(
    ("old", "new", "path"), [("Later", "Naps", "Naps/Tomorrow"), (TOMORROW, *["Later/Morgen"] * 2)]
)
def test_a_renamed_folder_goes_on_working(owner, snoozing, old, new, path):
    messages = snoozed(owner, snoozing, TOMORROW)
    owner.rename(old, new)
    messages += snoozed(owner, snoozing, path)
    assert (owner.folders_of(*messages), path in snoozing.learned()) == ([path] * 2, False)
    snoozing.run_at(on(1, 8))
    assert owner.folders_of(*messages) == ["INBOX"] * 2


@pytest.mark.slow
@pytest.mark.every_server
@pytest.mark.rotate("how")
@pytest.mark.parametrize("how", ["star", "key", "cleanup"])
def test_turning_it_off_returns_it_all_even_during_a_pause(owner, tidying, server, how):
    owner.star(setting(owner, "folders.snooze=Later"))
    tidying.run()
    messages = snoozed(owner, tidying, WEEKEND, NEXT_WEEK)
    messages += owner.fill(TOMORROW, BILLS, 1)
    owner.imap.select_folder("INBOX")  # GreenMail hangs up if the open folder is deleted
    tidying.cli("pause")
    if how == "cleanup":
        assert "Returned 3 snoozed messages" in tidying.cli("cleanup")
    else:
        owner.star(setting(owner, "folders.snooze=never")) if how == "star" else None
        tidying.configure(folders={"snooze": "never"} if how == "key" else {})
        tidying.run()
        assert "Snoozing is off" in [card.header("Subject") for card in owner.cards(action="result")]
    assert owner.folders_of(*messages) == ["INBOX"] * 3
    left = [path for path in owner.folders() if path.startswith("Later")]
    assert not left or server in ("dovecot-bare", "greenmail")  # where they cannot be emptied, or not renamed
    if left and how != "cleanup":
        assert owner.folders_of(*snoozed(owner, tidying, TOMORROW)) == ["INBOX"]


@pytest.mark.slow
def test_a_pause_holds_it_and_says_so_and_a_waking_can_be_undone(owner, snoozing):
    (message,) = snoozed(owner, snoozing, TOMORROW)
    owner.flag(owner.find(message), FLAGGED)
    snoozing.cli("pause")
    snoozing.run_at(on(2, 12))
    assert (owner.where(message), "Snoozed mail is due back" in owner.card("status").body()) == ([TOMORROW], True)
    snoozing.cli("resume")
    snoozing.run()
    assert (owner.where(message), FLAGGED in owner.find(message).flags) == (["INBOX"], True)
    snoozing.cli("undo")
    snoozing.run()
    assert owner.where(message) == [TOMORROW]
    snoozing.run_at(on(3, 8))
    assert owner.where(message) == ["INBOX"]


@pytest.mark.slow
def test_a_dry_run_shows_what_would_return_and_leaves_it_read(owner, athena):
    (message,) = owner.fill(TOMORROW, BILLS, 1)
    athena.configure(folders={"snooze": "Later"})
    said = athena.cli("run", "--dry-run")
    assert "move Later/Tomorrow → INBOX (woken)" in said and "make the folder Later/Weekend" in said
    assert (owner.where(message), SEEN in owner.find(message).flags) == ([TOMORROW], True)


@pytest.mark.slow
def test_no_folder_of_the_owners_is_taken_over(owner, tagging):
    listed = setting(owner, "folders.snooze=Later")
    theirs = owner.fill("Later", "Garden", 2)
    owner.star(listed)
    tagging.run()
    assert owner.card(action="result").header("Subject") == "Not changed: Later is in use"
    assert setting(owner, "folders.snooze").header("X-Athena-Setting") == "folders.snooze=Later 2"
    tagging.configure(folders={"snooze": "Later"})
    tagging.run_after(days=9)
    assert owner.folders_of(*theirs) == ["Later"] * 2


@pytest.mark.slow
@pytest.mark.on("dovecot", "dovecot-no-move")
@pytest.mark.parametrize("when", ["before", "after"])
@pytest.mark.parametrize("command", [rb"UID STORE \S+ -FLAGS.SILENT \(.Seen", rb"UID (MOVE|COPY)"])
def test_a_lost_connection_brings_it_back_once_and_unread(owner, proxy, snoozing, command, when):
    (message,) = snoozed(owner, snoozing, TOMORROW)
    proxy.fail(command, Fault("cut", when))
    with suppress(Disconnected):
        snoozing.run_at(on(1, 9))
        pytest.fail("the connection was not cut")
    snoozing.run()
    assert (owner.where(message), SEEN in owner.find(message).flags, snoozing.json("rules")) == (["INBOX"], False, [])
