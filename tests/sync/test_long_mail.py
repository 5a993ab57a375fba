"""Mail whose start gives too little text is fetched further."""

from contextlib import suppress

import pytest

from athenad.domain.errors import Disconnected
from athenad.engine import state
from athenad.imap import quirks, stream
from athenad.text.parse import parse
from tests.support.long_mail import WORDS, message, multipart, part, picture, styled
from tests.support.owner import BILLS, TRAVEL, WORK
from tests.support.proxy import Fault
from tests.sync.test_reread import outdated, raise_the_version

REST = rb"UID FETCH .*BODY\.PEEK\[\]<[1-9]"
FAULTS = pytest.mark.parametrize("fault", [Fault("refuse"), Fault("cut")], ids=["a refusal", "a hang-up"])


def notices(count, first=0):
    return [message(styled(), number) for number in range(first, first + count)]


def read_to_the_end(athena, raws):
    """For each that is stored, whether its last words are."""
    with state.shared(athena.config) as store:
        ids = store.messages.by_identity([parse(raw).identity for raw in raws]).values()
        return [b"harbour" in one.spellings for one in store.messages.features(list(ids), spelled=True).values()]


def run_through_hang_ups(athena):
    for _ in range(3):
        with suppress(Disconnected):
            return athena.run()
    pytest.fail("it never got through")


@pytest.mark.every_server
def test_late_text_is_learned_in_every_folder(owner, athena, monkeypatch):
    monkeypatch.setattr(stream, "RESTS_AT_ONCE", 2)
    owner.put(BILLS, raws := notices(3))
    owner.fill(WORK, count=2)
    owner.put(TRAVEL, others := notices(2, first=3))
    athena.run()
    assert read_to_the_end(athena, raws + others) == [True] * 5
    assert athena.learned() == {BILLS: 3, WORK: 2, TRAVEL: 2}


@pytest.mark.every_server
def test_a_card_shows_late_text(owner, tagging):
    (notice,) = owner.put("INBOX", notices(1), flags=())
    tagging.run()
    assert WORDS in owner.card("inbox", notice).body()


def test_nothing_more_is_fetched_of_an_attachment_or_of_mail_that_has_moved(owner, athena, proxy):
    (notice,) = owner.put(BILLS, notices(1))
    athena.run()
    proxy.commands.clear()
    owner.put(WORK, [message(multipart("mixed", part("text/plain", WORDS), picture("attachment")), 1)])
    owner.drag(owner.find(notice), WORK)
    athena.run()
    assert (athena.learned()[WORK], proxy.sent(REST)) == (2, [])


@FAULTS
def test_the_start_does_if_the_server_gives_no_more(owner, tagging, proxy, fault):
    (notice,) = owner.put("INBOX", raws := notices(1), flags=())
    proxy.fail(REST, fault, times=99)
    run_through_hang_ups(tagging)
    assert (read_to_the_end(tagging, raws), tagging.warnings()) == ([False], [])
    assert owner.card("inbox", notice)


def test_a_hang_up_on_other_mail_costs_no_text(owner, athena, proxy):
    owner.put(BILLS, raws := notices(2))
    owner.put(WORK, others := notices(2, first=2))
    hit = proxy.fail(rb"UID FETCH .*BODY\.PEEK\[\]<0", Fault("cut"), skip=1)
    run_through_hang_ups(athena)
    assert hit and read_to_the_end(athena, raws + others) == [True] * 4


@FAULTS
def test_mail_is_read_again_after_an_upgrade_whatever_comes_of_the_rest(owner, athena, proxy, monkeypatch, fault):
    owner.put(BILLS, notices(2))
    athena.run()
    raise_the_version(monkeypatch)
    hit = proxy.fail(REST, fault, times=99)
    run_through_hang_ups(athena)
    assert hit and outdated(athena) == 0


def test_an_upgrade_finds_the_late_text(owner, athena, proxy, monkeypatch):
    owner.put(BILLS, raws := notices(2))
    proxy.fail(REST, Fault("refuse"))
    athena.run()
    assert read_to_the_end(athena, raws) == [False] * 2
    raise_the_version(monkeypatch)
    athena.run()
    assert read_to_the_end(athena, raws) == [True] * 2


def test_what_the_allowance_does_not_cover_waits_for_tomorrow(owner, athena, monkeypatch):
    monkeypatch.setattr(stream, "RESTS_AT_ONCE", 2)
    monkeypatch.setattr(quirks, "STANDARD", quirks.Quirks(daily_bytes=200_000))  # six starts, and no more
    owner.put(BILLS, raws := notices(6))
    athena.run()
    assert read_to_the_end(athena, raws) == [True] * 2
    athena.run_after(days=1)
    assert read_to_the_end(athena, raws) == [True] * 6


def test_a_file_is_explained_by_its_late_text(owner, tagging, tmp_path):
    (tmp_path / "bill.eml").write_bytes(message(styled(owner.read(BILLS)[0].body())))
    assert BILLS in tagging.cli("explain", tmp_path / "bill.eml").split(WORK)[0].split(TRAVEL)[0]
