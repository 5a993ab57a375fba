"""`evaluate` shows what the daemon would do."""

import json
import mailbox
import random
import time

import pytest
from typer.testing import CliRunner

from athenad.cli.app import app
from athenad.demo.mailbox import NEWSLETTER, THEMES, Theme, write
from athenad.engine import state
from athenad.evaluate import corpus
from athenad.evaluate.tidy import arrivals
from tests.support.lessons import DAY, START
from tests.support.owner import BILLS, FOLDERS, NEWS, TRAVEL, WORK, id_of, letter

OFFERS = THEMES[TRAVEL]._replace(list_id="offers.blueair.example")
RIDES = THEMES["Cycling"]._replace(list_id="rides.pedal.example")
SINGERS = THEMES["Choir"]._replace(list_id="notes.choir.example")
STATEMENT = Theme(
    "Harbour Bank <no-reply@bank.example>",
    "Your monthly statement is available",
    "Your account statement for last month is ready to view; The closing balance was # euros; "
    "You can download the statement in online banking; No action is needed",
)
DAYS = 7


@pytest.mark.slow
def test_the_daemon_and_evaluate_decide_alike_on_one_history(owner, athena):
    """Each evening the owner puts the day's mail right. From the third day on, they want one list elsewhere."""
    noon_today = (time.time() % DAY - DAY / 2) / DAY  # in days ago

    def dated(theme, days_ago, **options):
        return letter(theme, owner.rng, noon_today + days_ago, **options)

    for path, theme in [*zip(FOLDERS, FOLDERS, strict=True), (NEWS, NEWSLETTER), (NEWS, RIDES), (NEWS, SINGERS)]:
        owner.put(path, [dated(theme, DAYS + 1 + age) for age in range(20)])
    rules = [{"list": SINGERS.list_id, "folder": WORK}]
    athena.configure(mode="tidy", rules=rules, folders={"timing": {WORK: "at-once"}})
    athena.days_later = -noon_today - DAYS - 1
    athena.run()

    by_daemon, starred = {}, "<none@mail.example>"
    for days_ago in range(DAYS, 0, -1):
        (sent,) = owner.put("Sent", [dated(WORK, days_ago + 0.1, outgoing=True)])
        mail = [
            *((dated(path, days_ago), path) for path in (BILLS, TRAVEL, NEWS)),
            (dated(OFFERS, days_ago), TRAVEL),
            (dated(SINGERS, days_ago), WORK),
            (dated(RIDES, days_ago), NEWS if days_ago > DAYS - 2 else BILLS),
            (f"In-Reply-To: {sent}\r\n".encode() + dated(NEWSLETTER, days_ago), NEWS),
            (f"References: {starred}\r\n".encode() + dated(OFFERS, days_ago), TRAVEL),
        ]
        owner.put("INBOX", [raw for raw, _ in mail], flags=())
        athena.run_after(days=1)
        items = {id_of(item.raw): item for item in owner.everything() if not item.kind}
        told = {id_of(raw): athena.json("explain", id_of(raw)) for raw, _ in mail}
        owner.star(items[starred := id_of(mail[1][0])])
        for raw, path in mail:
            item, said = items[id_of(raw)], told[id_of(raw)]
            by_daemon[id_of(raw)] = (item.folder, said["belongs_in"], said["timing"])
            owner.star(owner.card("filed", id_of(raw))) if item.folder == path else owner.drag(item, path)
        athena.run()

    with state.shared(athena.config) as store:
        history = corpus.from_store(store.read_only, for_tidy=True)
    by_evaluate = {}
    for one in arrivals(history, athena.config.settings):
        to = history.names.get(one.to)
        by_evaluate[one.message.heading.message_id] = (to if one.leaves_at_once else "INBOX", to, one.timing.why)
    assert {message: by_evaluate[message] for message in by_daemon} == by_daemon
    assert {folder for folder, _, _ in by_daemon.values()} >= {"INBOX", NEWS, WORK}
    assert [rule["source"] for rule in athena.json("rules")] == ["configuration", "learned"]


def test_the_experiment_counts_what_was_starred_or_answered_and_would_have_left_unread(tmp_path):
    rng, maildir = random.Random(0), mailbox.Maildir(tmp_path / "mail")
    news, bills, sent = map(maildir.add_folder, (NEWS, "Bills", "Sent"))
    for day in range(70):
        issue, bill = (mailbox.MaildirMessage(write(one, rng, START + day * DAY)) for one in (NEWSLETTER, STATEMENT))
        issue.set_flags("FS" if day == 60 else "S")
        bill.set_flags("RS" if day == 61 else "S")
        news.add(issue), bills.add(bill)
        if day == 69:
            answer = write(NEWSLETTER, rng, START + 70 * DAY, outgoing=True)
            sent.add(f"In-Reply-To: {issue['Message-ID']}\r\n".encode() + answer)
    done = CliRunner().invoke(app, ["evaluate", str(tmp_path / "mail"), "--experiment", "tidy", "--json"])
    assert {row: cells["messages"] for row, cells in json.loads(done.stdout).items()} == {
        "arrived": 40,
        "left at once": 20,
        "left unread later": 0,
        "waited, then filed": 20,
        "waited, unsure": 0,
        "later answered or starred": 3,
        "later answered or starred, but left unread": 2,
        "kind newsletter": 20,
        "kind finance": 20,
    }
