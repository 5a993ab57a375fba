"""The first release's mail and cards are given today's identities, and nothing moves until they have them."""

import re
from contextlib import closing, suppress
from dataclasses import replace

import pytest

from athenad.demo.mailbox import write
from athenad.domain.errors import Disconnected
from athenad.domain.mail import DAY
from athenad.engine import state
from athenad.imap import quirks
from athenad.imap.arguments import expand
from athenad.store.database import Database
from athenad.store.store import FILE_NAME, Store
from athenad.text.first_release import old_identities
from athenad.text.identity import identity
from athenad.text.parse import parse
from tests.support import released
from tests.support.owner import BILLS, TRAVEL, WORK, letter
from tests.support.proxy import Fault

DOWNLOAD = rb"UID FETCH .*BODY\.PEEK\[\]"


def unfinished(athena):
    with state.shared(athena.config) as store:
        return store.db.read.value("SELECT count(parsed_identity) FROM messages")


def as_the_first_release_stored(athena, raw, **misread):
    mail = parse(raw)
    with state.owned(athena.config) as store:
        sql = "UPDATE messages SET identity = ?1, parsed_identity = ?1, features_version = 1 WHERE identity = ?2"
        store.db.run(sql, old_identities(replace(mail, **misread))[0], mail.identity)


def look_alike(raw):
    return raw.replace(b"\r\n\r\n", b"\r\n\r\nOther text. ", 1)


@pytest.mark.slow
def test_filing_waits_and_a_restart_goes_on_where_it_was(owner, athena, monkeypatch):
    monkeypatch.setattr("athenad.sync.first_release.MESSAGES_PER_SLICE", 100)
    released.restore(athena, owner)
    athena.cli("resume")
    assert "messages to read again. Filing waits" in athena.cli("status")
    (message,) = owner.put("INBOX", [write(released.LONG_WORDS["School"], owner.rng, int(athena.clock()))], ())
    before, left = owner.mail(), []
    for _ in range(3):
        with athena.cycle() as cycle:
            cycle.run_pass()
        left.append(unfinished(athena))
    assert (left, owner.mail()) == ([125, 25, 0], before)
    athena.run()
    assert (owner.where(message), athena.learned()["School"]) == (["School"], 14)
    with state.shared(athena.config) as store:
        assert (store.first_release.old_cards(), store.messages.count_outdated()) == ([], 0)


@pytest.mark.on("dovecot")
@pytest.mark.slow
def test_the_days_allowance_is_kept(owner, athena, monkeypatch):
    monkeypatch.setattr(quirks, "STANDARD", quirks.Quirks(daily_bytes=1))
    released.restore(athena, owner)
    before = owner.mail()
    athena.run()
    athena.cli("run", "--once")
    assert (unfinished(athena), owner.mail()) == (225, before)
    monkeypatch.undo()
    athena.run()
    assert unfinished(athena) == 0


@pytest.mark.slow
@pytest.mark.on("dovecot")
@pytest.mark.parametrize("fault", [Fault("refuse"), Fault("cut")], ids=["refused", "hung up on"])
def test_messages_that_the_server_withholds_do_not_hold_up_the_rest(owner, proxy, athena, fault):
    story = released.restore(athena, owner)
    cursed = {owner.read(WORK)[index].uid for index in (2, 9)}

    def on_command(command):
        asks = re.match(DOWNLOAD, command) and WORK in proxy.open_folder
        return fault if asks and cursed.intersection(expand(command.split()[2])) else None

    proxy.on_command = on_command
    for _ in range(20):
        with suppress(Disconnected):
            athena.run()
            break
    assert (owner.where(story["mail"]["starred"]), unfinished(athena)) == ([TRAVEL], 2)
    proxy.on_command = lambda command: None
    athena.run_after(days=1.1)
    assert unfinished(athena) == 0
    assert athena.learned()[WORK] == len(owner.read(WORK))


@pytest.mark.on("dovecot")
@pytest.mark.slow
def test_a_folder_that_cannot_be_opened_is_read_when_it_can(owner, proxy, athena):
    story = released.restore(athena, owner)
    proxy.fail(rb"(EXAMINE|SELECT) .?School", Fault("refuse", answer=b"NO Permission denied"), times=1000)
    athena.run()
    assert (owner.where(story["mail"]["starred"]), unfinished(athena)) == ([TRAVEL], len(owner.read("School")))
    proxy.on_command = lambda command: None
    athena.run()
    assert (unfinished(athena), athena.learned()["School"]) == (0, 14)


@pytest.mark.on("dovecot")
@pytest.mark.slow
def test_it_ends_once_deleted_mail_is_forgotten(owner, athena):
    moved_once = released.restore(athena, owner)["mail"]["guessed"]  # so the journal keeps its heading
    owner.purge(owner.find(moved_once))
    athena.run()
    assert unfinished(athena) == 1
    with state.owned(athena.config) as store:
        store.forget(gone_before=athena.clock() + DAY)
    athena.run()
    assert unfinished(athena) == 0


def test_a_store_that_was_partly_read_again_goes_on_with_the_rest_and_with_second_copies(tmp_path):
    released.unpack(tmp_path)
    with closing(Database(tmp_path / "state" / FILE_NAME)) as db:
        db.upgrade(to=5)
        db.run("UPDATE messages SET identity = id WHERE id <= 100")
        db.run("INSERT INTO places (folder, uid, message, flags, tag) SELECT min(folder), 9999, 7, 0, '' FROM places")
    with closing(Store(tmp_path / "state")) as store:
        left = {place.message for place in store.first_release.places_to_read(messages=1000)}
    assert (len(left), {message for message in left if message <= 100}) == (126, {7})


def test_old_mail_whose_date_could_not_be_read_is_no_stranger(owner, moving):
    raw = re.sub(rb"Date: .*", b"Date: 1 Mar 2021 10:00:00 CET\r", letter(BILLS))
    (bill,) = owner.put(TRAVEL, [raw], ())
    moving.run()
    as_the_first_release_stored(moving, raw, date=None)
    with state.owned(moving.config) as store:
        store.db.run("UPDATE messages SET date = arrived_at WHERE message_id = ?", bill)
    owner.drag(owner.find(bill), "INBOX")
    moving.run()
    assert (owner.where(bill), unfinished(moving)) == (["INBOX"], 0)


@pytest.mark.on("dovecot-no-move")
@pytest.mark.parametrize("case", ["the copy", "a look-alike", "a look-alike that was taken for it"])
def test_only_its_exact_copy_lets_an_old_original_be_purged(owner, moving, proxy, case):
    raw = letter(BILLS)
    (bill,) = owner.put("INBOX", [raw], ())
    proxy.fail(b"UID COPY", Fault("cut", "after" if case == "the copy" else "before"))
    with suppress(Disconnected):
        moving.run()
    if case != "the copy":
        owner.put(BILLS, [look_alike(raw)])
    if case == "a look-alike that was taken for it":
        with moving.cycle() as cycle:
            cycle.read_everything()
            ids = cycle.store.messages.by_identity([identity(raw), identity(look_alike(raw))])
            original, other = ids[identity(raw)], ids[identity(look_alike(raw))]
            cycle.store.db.run("UPDATE places SET message = ? WHERE message = ?", original, other)
            cycle.store.db.run("UPDATE messages SET identity = 1 WHERE id = ?", other)
    as_the_first_release_stored(moving, raw, text="as it was read then")
    moving.run()
    found = [item.raw for item in owner.everything() if item.mail["Message-ID"] == bill]
    assert sorted(found) == sorted([raw] if case == "the copy" else [raw, look_alike(raw)])
    assert unfinished(moving) == 0
