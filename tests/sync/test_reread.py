"""Features of an older version are fetched again in the background, and the parser may change meanwhile."""

import re
from contextlib import suppress
from dataclasses import replace

import pytest

from athenad.domain.errors import Disconnected
from athenad.engine import state
from athenad.imap import quirks
from athenad.imap.arguments import expand
from athenad.text import FEATURES_VERSION, headers, parse
from tests.support import released
from tests.support.owner import BILLS, FOLDERS, TRAVEL, WORK, letter
from tests.support.proxy import Fault

DOWNLOAD = rb"UID FETCH .*BODY\.PEEK\[\]"


def outdated(athena):
    with state.shared(athena.config) as store:
        return store.messages.count_outdated()


def change_the_parser(monkeypatch):
    """It now reads every message but the cards differently."""
    fields = parse._fields

    def changed(*arguments):
        read = fields(*arguments)

        def mail_with(nature):
            mail = read.mail_with(nature=nature)
            return mail if mail.token else replace(mail, text=f"newword {mail.text}", recipients=[])

        return read._replace(mail_with=mail_with)

    monkeypatch.setattr(parse, "_fields", changed)


def raise_the_version(monkeypatch):
    for module in ("messages", "provenance"):
        monkeypatch.setattr(f"athenad.store.{module}.FEATURES_VERSION", FEATURES_VERSION + 1)


@pytest.mark.slow
@pytest.mark.parametrize("read_again", [False, True], ids=["before it is read again", "after"])
def test_another_parser_makes_no_stranger_of_old_mail(owner, athena, monkeypatch, read_again):
    mail = released.restore(athena, owner)["mail"]
    if read_again:
        athena.run()
    change_the_parser(monkeypatch), raise_the_version(monkeypatch)
    owner.drag(owner.find(mail["corrected"]), "INBOX")
    owner.drag(next(item for item in owner.read(TRAVEL) if item.mail["X-Nameless"]), "INBOX")
    athena.cli("resume")
    athena.run()
    where = owner.mail()
    assert [where[message] for message in (mail["corrected"], mail["dragged back"], None)] == [["INBOX"]] * 3
    assert (owner.cards(about=mail["dismissed"]), outdated(athena)) == ([], 0)


@pytest.mark.slow
def test_mail_is_filed_meanwhile_and_a_restart_goes_on_where_it_was(owner, moving, monkeypatch):
    monkeypatch.setattr("athenad.sync.reread.MESSAGES_PER_SLICE", 4)
    raise_the_version(monkeypatch)
    total, left = outdated(moving), []
    assert "messages to read again. Filing goes on" in moving.cli("status")
    while not left or left[-1]:
        bill = owner.receive(BILLS)
        with moving.cycle() as cycle:  # a restart each time
            for _ in range(6):
                cycle.run_pass()
        assert owner.where(bill) == [BILLS]
        left.append(outdated(moving))
    assert total > left[0] > left[1] > 0


@pytest.mark.slow
def test_a_new_version_reaches_the_model_and_its_snapshot(owner, moving, monkeypatch):
    returned = owner.receive(BILLS)
    moving.run()
    moving.cli("rebuild")  # which saves the model
    change_the_parser(monkeypatch), raise_the_version(monkeypatch)
    owner.drag(owner.find(returned), "INBOX")
    assert outdated(moving) == 43
    with moving.cycle() as cycle:
        before = cycle.learner.model.tables.digest()
        cycle.until_quiet()
        after = cycle.learner.model.tables.digest()
    with moving.cycle() as cycle:
        assert cycle.learner.model.tables.digest() == after != before
    assert (outdated(moving), owner.where(returned), moving.learned()[BILLS]) == (0, ["INBOX"], 14)


@pytest.mark.slow
@pytest.mark.parametrize("fault", [Fault("refuse"), Fault("cut")], ids=["refused", "hung up on"])
def test_messages_that_cannot_be_fetched_keep_their_features_until_tomorrow(owner, proxy, tagging, monkeypatch, fault):
    raise_the_version(monkeypatch)
    cursed = {owner.read(WORK)[index].uid for index in (2, 9)}

    def on_command(command):
        asks = re.match(DOWNLOAD, command) and WORK in proxy.open_folder
        return fault if asks and cursed.intersection(expand(command.split()[2])) else None

    proxy.on_command = on_command
    for _ in range(9):
        with suppress(Disconnected):
            tagging.run()
    tagging.run()  # which is no longer hung up on
    assert (outdated(tagging), tagging.learned()[WORK], tagging.warnings()) == (2, 14, [])
    with tagging.cycle() as cycle:
        proxy.on_command = lambda command: None
        tagging.days_later = 1.1
        cycle.until_quiet()
    assert outdated(tagging) == 0


@pytest.mark.slow
def test_it_takes_only_its_share_of_a_daily_allowance(owner, moving, monkeypatch):
    for path in FOLDERS:
        owner.put(path, [letter(path, owner.rng) + b"padding\r\n" * 3000 for _ in range(10)])
    moving.run()
    monkeypatch.setattr(quirks, "STANDARD", quirks.Quirks(daily_bytes=500_000))  # half is less than one folder
    raise_the_version(monkeypatch)
    left = []
    for moving.days_later in (1, 2, 3):
        moving.run()
        left.append(outdated(moving))
        assert moving.warnings() == []
    assert left == [48, 24, 0]


def test_a_dry_run_fetches_no_old_mail(proxy, tagging, monkeypatch):
    raise_the_version(monkeypatch)
    proxy.commands.clear()
    tagging.cli("run", "--dry-run")
    assert proxy.sent(DOWNLOAD) == []


@pytest.mark.parametrize("mode", ["move", "tag"])
@pytest.mark.slow
def test_waiting_mail_whose_sender_was_misread_stays_in_the_inbox(owner, tagging, monkeypatch, mode):
    tagging.configure(stay_in_inbox={"senders": ["boss@example.org"]})
    (note,) = owner.put("INBOX", [re.sub(rb"From: .*", b"From: Boss, The <boss@example.org>\r", letter(BILLS))], ())
    with monkeypatch.context() as older:
        author = headers.author
        older.setattr(headers, "author", lambda text: headers.Mailbox("", text) if "Boss," in text else author(text))
        tagging.run()
    assert len(owner.cards(about=note)) == 1
    raise_the_version(monkeypatch)
    tagging.configure(mode=mode)
    tagging.run()
    assert (owner.where(note), owner.find(note).tags, owner.cards(about=note)) == (["INBOX"], [], [])
