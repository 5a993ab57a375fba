"""What providers do on a bad day, played by the proxy in front of a real server, or by the model of Gmail."""

import os
import re
import socket
import subprocess
import time
from contextlib import closing, suppress

import pytest

from athenad.domain.errors import Deferred, Disconnected, NeedsOwner, Silent
from athenad.engine import state
from athenad.imap.arguments import expand
from athenad.imap.server import Server
from athenad.sync.account import News
from tests.support import gmail as modelled
from tests.support.athena import COMMAND, Athena, settle, wait_for
from tests.support.owner import BILLS, FOLDERS, THEMES, TRAVEL, WORK, Owner, letter
from tests.support.proxy import Fault, Proxy
from tests.support.sorting import do

ALL, DOWNLOAD = "[Gmail]/All Mail", rb"UID FETCH .*BODY\.PEEK\[\]"
LEARNED = dict.fromkeys(FOLDERS, 14)
A_MINUTE = 1 / 1440  # in days
UNAVAILABLE = Fault("refuse", answer=b"NO [UNAVAILABLE] UID FETCH Server error - Please try again later")
OVER_LIMITS = b"NO [ALERT] Account exceeded command or bandwidth limits. (Failure)"


@pytest.fixture
def gmail(tmp_path):
    with modelled.gmail() as (account, model), closing(Owner(account)) as owner:
        owner.fill_usual()
        yield owner, Athena(account, tmp_path), model


@pytest.fixture
def short_slices(monkeypatch):
    """Each is over after one batch of four."""
    monkeypatch.setattr("athenad.sync.pacing.LONGEST_SLICE_SECONDS", 0)
    monkeypatch.setattr("athenad.sync.fetching.FIRST_CHUNK", 4)
    monkeypatch.setattr("athenad.sync.fetching.LARGEST_CHUNK", 4)


def a_minute_later(athena, cycle):
    """The daemon would have woken by then, on the same connection."""
    assert cycle.next_due() <= athena.clock() + 60
    athena.days_later += A_MINUTE
    settle(cycle)


# A first sync


@pytest.mark.slow
def test_a_listing_that_outlasts_every_slice_is_made_once(gmail, short_slices):
    owner, athena, model = gmail
    owner.fill(ALL, "Garden", 30)
    model.listings.clear()
    model.listing_seconds = 0.3
    with athena.cycle() as cycle:
        cycle.read_everything()
    assert athena.learned() == LEARNED
    assert len(model.downloads) == len(set(model.downloads)) == 72
    assert len(model.listings) == 1


@pytest.mark.slow
def test_a_listing_that_outlasts_the_timeout_is_waited_for_next_time(gmail):
    _, athena, model = gmail
    athena.configure(account={"timeout": "1s"})
    model.listing_seconds = 1.5
    with pytest.raises(Silent), athena.cycle() as cycle:
        cycle.read_everything()
    with athena.cycle() as cycle:
        cycle.read_everything()
    assert athena.json("status")["syncing"] is None
    assert len(model.downloads) == 42


@pytest.mark.slow
def test_no_body_is_downloaded_twice_while_status_cards_come_between_the_slices(owner, proxy, athena, short_slices):
    mail, bodies = [message for path in FOLDERS for message in owner.fill(path)], []
    proxy.on_reply = lambda reply: (bodies.append(reply) if b" BODY[]" in reply else None) or reply
    with athena.cycle() as cycle:
        assert not cycle.run_pass().seen.complete
        while not cycle.run_pass().seen.complete:
            pass
    assert [sum(message.encode() in body for body in bodies) for message in mail] == [1] * 42


@pytest.mark.on("dovecot")
def test_a_recent_message_that_has_gone_is_found_without_listing_the_folder(owner, proxy, tagging, monkeypatch):
    monkeypatch.setattr("athenad.sync.contents.RECENT_UIDS", 5)
    for position, searches in ((-2, [b"UID"]), (0, [b"UID", b"ALL"])):
        owner.purge(owner.read(BILLS)[position])
        with tagging.cycle() as cycle:
            proxy.commands.clear()
            cycle.observe()
        assert [command.split()[2] for command in proxy.sent(b"^UID SEARCH")] == searches
    assert tagging.learned()[BILLS] == 12


# Logging in


@pytest.mark.parametrize(
    ("answer", "outcome"),
    [
        (OVER_LIMITS, Deferred),
        (b"NO no such user", Deferred),
        (b"NO Login failed: generic failure", Deferred),
        (b"NO [ALERT] Please log in via your web browser", Deferred),
        (b"NO [SERVERBUG] LOGIN Server error", Disconnected),
        (b"NO [UNAVAILABLE] Temporary authentication failure.", Disconnected),
        (b"NO [ALERT] Too many simultaneous connections. (Failure)", Disconnected),
        (b"BAD User is authenticated but not connected.", Deferred),
        (b"NO [AUTHENTICATIONFAILED] Wrong password, try again", Deferred),
        (b"NO [AUTHENTICATIONFAILED] Invalid credentials (Failure)", NeedsOwner),
        (b"NO [ALERT] Application-specific password required: see the help", NeedsOwner),
        (b"NO LOGIN failed.", NeedsOwner),
    ],
)
def test_only_a_certain_refusal_of_the_login_is_final_and_each_is_quoted(proxy, athena, answer, outcome):
    proxy.fail(b"LOGIN", Fault("refuse", answer=answer))
    with pytest.raises(outcome) as raised:
        Server(athena.config.account)
    assert isinstance(raised.value, Deferred) == (outcome is Deferred)
    assert answer.decode().partition(" ")[2].rstrip(".") in str(raised.value)


@pytest.mark.slow
@pytest.mark.parametrize(
    "answer", [OVER_LIMITS, b"NO no such user", b"NO [SERVERBUG] LOGIN Server error", b"NO LOGIN failed."]
)
def test_the_daemon_outlasts_a_refused_login_and_tells_why(owner, proxy, moving, answer):
    words, log = answer.decode()[3:], moving.directory / "log"
    proxy.fail(b"LOGIN", Fault("refuse", answer=answer), times=99)
    bill = owner.receive(BILLS)
    with log.open("w") as file, subprocess.Popen([*COMMAND, "run", "-c", moving.path], stderr=file) as daemon:
        try:
            wait_for(lambda: any(words in warning for warning in moving.warnings()))
            proxy.fail(b"LOGIN", None)
            wait_for(lambda: moving.json("status")["filed_last_day"])
        finally:
            daemon.terminate()
    assert words in log.read_text()
    assert (owner.where(bill), moving.warnings()) == ([BILLS], [])


@pytest.mark.slow
def test_microsoft_is_authenticated_but_not_connected(proxy, athena):
    proxy.fail(b"NAMESPACE", Fault("refuse", answer=b"BAD User is authenticated but not connected."), times=4)
    for status, logins in ((75, 3), (0, 5)):
        done = athena.process("run", "--once")
        assert (done.returncode, len(proxy.sent(b"^LOGIN"))) == (status, logins)
        assert "authenticated but not connected" in done.stderr


@pytest.mark.on("dovecot")
@pytest.mark.slow
def test_netease_opens_nothing_until_it_is_told_what_the_client_is(owner, proxy, athena):
    unsafe = Fault("refuse", answer=b"NO SELECT Unsafe Login. Please contact us for help")
    proxy.on_command = lambda line: unsafe if re.match(b"SELECT|EXAMINE", line) and not proxy.sent(b"^ID ") else None
    owner.fill_usual()
    athena.run()
    assert (athena.learned(), athena.warnings()) == (LEARNED, [])


@pytest.mark.slow
def test_netease_gives_no_uidnext_and_old_mail_still_stays(owner, proxy, athena):
    proxy.on_reply = lambda reply: re.sub(rb"\* OK \[UIDNEXT.*\n| ?UIDNEXT \d+", b"", reply)
    owner.fill_usual()
    old = owner.receive(BILLS)
    athena.configure(mode="move")
    athena.run()
    new = owner.receive(BILLS)
    athena.run()
    assert (owner.where(old), owner.where(new)) == (["INBOX"], [BILLS])


# Slow work


def test_the_watchdog_is_fed_while_one_command_takes_long(proxy, athena, monkeypatch):
    monkeypatch.setattr("athenad.imap.wire.ALIVE_SECONDS", 0.01)
    fed = []
    with closing(Server(athena.config.account, still_alive=lambda: fed.append(True))) as server:
        fed.clear()
        proxy.just_before(b"EXAMINE", lambda: wait_for(lambda: len(fed) > 20))  # or it never answers
        assert server.open("INBOX").status.uidvalidity


@pytest.mark.slow
def test_the_daemon_feeds_it_between_the_commands_of_one_pass(owner, proxy, athena):
    owner.fill_usual()
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(f"\0athenad-slow-{os.getpid()}")
        systemd.setblocking(False)
        heard = []

        def throttled(command):
            if command.startswith(b"CREATE") and len(heard) < 4:
                heard.append([])
                with suppress(BlockingIOError):
                    while True:
                        heard[-1].append(systemd.recv(200))
                time.sleep(1.1)

        proxy.on_command = throttled
        with athena.daemon(env=os.environ | {"NOTIFY_SOCKET": f"@athenad-slow-{os.getpid()}"}):
            assert [b"WATCHDOG=1" in since_the_last for since_the_last in heard[1:]] == [True] * 3


# Refusals that pass


@pytest.mark.slow
def test_gmail_says_goodbye_for_being_over_quota(owner, proxy, moving):
    def goodbye(command):
        if re.match(DOWNLOAD, command):
            proxy.sessions[-1].client.sendall(b"* BYE [OVERQUOTA] Account exceeded command or bandwidth limits.\r\n")
            return Fault("cut")
        return None

    bill, proxy.on_command = owner.receive(BILLS), goodbye
    for _ in range(6):
        with pytest.raises(Deferred, match=r"\[OVERQUOTA\] Account exceeded"):
            moving.run()
    proxy.on_command = lambda command: None
    moving.run()
    assert (owner.where(bill), moving.warnings()) == ([BILLS], [])


@pytest.mark.rotate("fault")
@pytest.mark.parametrize("fault", [UNAVAILABLE, Fault("cut")], ids=["refused", "hung up on"])
def test_an_outage_writes_off_no_mail(owner, proxy, moving, fault):
    bills = [owner.receive(BILLS) for _ in range(3)]
    proxy.fail(DOWNLOAD, fault, times=999)
    for _ in range(6):
        with pytest.raises(Disconnected):
            moving.run()
    assert moving.warnings() == []
    proxy.fail(DOWNLOAD, None)
    moving.run()
    assert [owner.where(bill) for bill in bills] == [[BILLS]] * 3


@pytest.mark.slow
def test_an_outage_from_the_first_moment_only_delays_the_first_sync(owner, proxy, athena):
    owner.fill_usual()
    proxy.fail(DOWNLOAD, UNAVAILABLE, times=999)
    with athena.cycle() as cycle:
        settle(cycle)
        assert "try again later" in athena.warnings()[0]
        assert "has not been read yet" in athena.process("misfiled").stderr
        proxy.fail(DOWNLOAD, None)
        a_minute_later(athena, cycle)
    assert (athena.learned(), athena.warnings()) == (LEARNED, [])


def test_yahoo_refuses_one_fetch(owner, proxy, moving):
    bill = owner.receive(BILLS)
    hit = proxy.fail(DOWNLOAD, UNAVAILABLE)
    moving.run()
    assert (len(hit), owner.where(bill), moving.warnings()) == (1, [BILLS], [])


def test_one_message_that_is_refused_for_a_while_is_soon_filed(owner, proxy, moving):
    bill = owner.receive(BILLS)
    proxy.on_command = lambda line: UNAVAILABLE if re.match(DOWNLOAD, line) and "INBOX" in proxy.open_folder else None
    with moving.cycle() as cycle:
        settle(cycle)
        assert "try again later" in moving.warnings()[0]
        proxy.fail(DOWNLOAD, None)
        a_minute_later(moving, cycle)
    assert (owner.where(bill), moving.warnings()) == ([BILLS], [])


@pytest.mark.slow
@pytest.mark.on("dovecot")  # whose UIDs start at 1
def test_it_does_not_wait_as_long_as_one_that_is_refused_for_ever(owner, proxy, moving):
    def refuse(uids):
        pattern = rb"UID FETCH (%s) .*BODY\.PEEK\[\]" % uids
        proxy.on_command = lambda line: (
            UNAVAILABLE if re.match(pattern, line) and "INBOX" in proxy.open_folder else None
        )

    owner.receive(WORK)
    refuse(b"1")
    with moving.cycle() as cycle:
        for moving.days_later in (0, 0.1, 0.2, 0.3):
            settle(cycle)
        bill = owner.receive(BILLS)
        refuse(rb"\S+")
        settle(cycle)
        refuse(b"1")
        a_minute_later(moving, cycle)
    assert owner.where(bill) == [BILLS]


@pytest.mark.on("dovecot")  # whose UIDs start at 1
def test_one_bad_message_in_the_only_folder_does_not_stop_a_first_sync(owner, proxy, athena):
    owner.fill("INBOX", BILLS, 8)
    hit = rb"UID FETCH 1\b.*BODY\.PEEK\[\]"
    proxy.on_command = lambda line: UNAVAILABLE if re.match(hit, line) and "INBOX" in proxy.open_folder else None
    athena.run()
    assert any("1 message could not be read" in warning for warning in athena.warnings())


def test_a_refusal_in_unknown_words_is_tried_again_too(owner, proxy, moving):
    with moving.cycle() as cycle:
        settle(cycle)
        bill = owner.receive(BILLS)
        proxy.fail(b'EXAMINE "INBOX"', Fault("refuse", answer=b"NO Error 15"))
        news = News(frozenset({"INBOX"}))
        while cycle.run_pass(news).needs_another_pass:
            news = News()
        assert cycle.next_due() <= moving.clock() + 60
        moving.days_later += A_MINUTE
        cycle.run_pass(News(), was_asked=True)
    assert owner.where(bill) == [BILLS]


@pytest.mark.slow
@pytest.mark.on("pymap")  # which has no LIST-STATUS
@pytest.mark.parametrize("minutes", [1, 10])
def test_a_first_sync_waits_some_minutes_for_a_folder_that_is_unavailable(owner, proxy, athena, minutes):
    owner.fill_usual()
    proxy.fail(b'STATUS "Travel"', UNAVAILABLE, times=999)
    athena.run()
    athena.run_after(days=minutes * A_MINUTE)
    assert ("has not been read yet" in athena.process("misfiled").stderr) == (minutes == 1)
    assert "Cannot read Travel" in athena.warnings()[0]
    proxy.fail(b"", None)
    athena.run()
    assert (athena.learned(), athena.warnings()) == (LEARNED, [])


def test_a_card_that_is_withheld_has_not_been_dismissed(owner, proxy, moving):
    bill = owner.receive(BILLS)
    proxy.on_command = lambda line: UNAVAILABLE if re.match(DOWNLOAD, line) and "Athena" in proxy.open_folder else None
    with moving.cycle() as cycle:
        settle(cycle)
        assert (cycle.view().dismissed, len(owner.cards("status")) < 8) == (set(), True)
        proxy.fail(b"", None)
        a_minute_later(moving, cycle)
    assert (len(owner.cards("filed", bill)), len(owner.cards("status")), moving.warnings()) == (1, 1, [])


@pytest.mark.slow
def test_nor_has_one_that_is_dragged_to_a_folder_that_is_unavailable(owner, proxy, tagging):
    bill = owner.receive(BILLS)
    tagging.run()
    owner.drag(owner.card("inbox", bill), TRAVEL)
    proxy.fail(b'EXAMINE "Travel"', UNAVAILABLE, times=999)
    with tagging.cycle() as cycle:
        settle(cycle)
        assert cycle.view().dismissed == set()
        proxy.fail(b"", None)
        a_minute_later(tagging, cycle)
    assert owner.where(bill) == [TRAVEL]


@pytest.mark.on("dovecot")
def test_one_refused_keyword_does_not_stop_tagging(owner, proxy, tagging):
    proxy.fail(rb"UID STORE .*athena-", UNAVAILABLE)
    with tagging.cycle() as cycle:
        first = owner.receive(BILLS)
        settle(cycle)
        assert owner.find(first).tags == []
        second = owner.receive(TRAVEL)
        a_minute_later(tagging, cycle)
    assert (owner.find(first).tags, owner.find(second).tags) == (["athena-finance-bills"], ["athena-travel"])
    assert tagging.warnings() == []


def test_a_card_whose_removal_was_refused_goes_later(owner, proxy, tagging):
    bill = owner.receive(BILLS)
    with tagging.cycle() as cycle:
        settle(cycle)
        owner.star(owner.card("inbox", bill))
        proxy.fail(rb"UID (STORE .*Deleted|EXPUNGE)", UNAVAILABLE, times=99)
        settle(cycle)
        assert owner.cards("inbox", bill)
        proxy.fail(b"", None)
        a_minute_later(tagging, cycle)
    assert not owner.cards("inbox", bill)


# What came of a move


def pair_backwards(reply):
    def backwards(code):
        return code[1] + b",".join(b"%d" % uid for uid in reversed(list(expand(code[2]))))

    return re.sub(rb"(\[COPYUID \d+ \S+ )([\d:,]+)", backwards, reply)


@pytest.mark.on("pymap", "dovecot", "dovecot-no-move")
def test_yahoo_pairs_copyuid_backwards(owner, proxy, moving):
    proxy.on_reply = pair_backwards
    corrected, undone, *_ = bills = [owner.receive(BILLS) for _ in range(4)]
    moving.run()
    owner.drag(owner.card("filed", corrected), WORK)
    moving.run()
    (move,) = (move for move in moving.json("history") if move["message_id"] == undone)
    assert "Moved 1 message back." in moving.cli("undo", move["id"])
    assert [owner.where(bill) for bill in bills] == [[WORK], ["INBOX"], [BILLS], [BILLS]]


@pytest.mark.on("dovecot")  # whose UIDs start at 1
def test_an_undo_works_on_places_that_the_first_release_got_backwards(owner, moving):
    bills = [owner.receive(BILLS), owner.receive(BILLS)]
    moving.run()
    with state.owned(moving.config) as store:
        store.db.run("UPDATE places SET uid = -uid WHERE uid > 14 AND message NOT NULL")
        store.db.run("UPDATE places SET uid = 31 + uid WHERE uid < 0")
    owner.star(owner.card(action="undo"))
    moving.run()
    assert [owner.where(bill) for bill in bills] == [["INBOX"]] * 2
    assert "Undone: 2 messages" in owner.card(action="result").header("Subject")


@pytest.mark.slow
def test_an_undo_that_the_server_refuses_reports_no_success(owner, proxy, moving):
    kept, purged = owner.receive(BILLS), owner.receive(BILLS)
    moving.run()
    proxy.fail(b"UID MOVE", UNAVAILABLE, times=99)
    owner.star(owner.card(action="undo"))
    moving.run()
    assert not owner.cards(action="result")
    owner.purge(owner.find(purged))
    proxy.fail(b"", None)
    moving.run()
    result = owner.card(action="result")
    assert (owner.where(kept), "Undone: 1 message moved" in result.header("Subject")) == (["INBOX"], True)
    assert "1 message could not be moved back" in result.body()


@pytest.mark.slow
def test_a_batch_that_the_server_refuses_is_not_called_filed(owner, proxy, tagging):
    for _ in range(3):
        owner.receive(BILLS)
    tagging.run()
    proxy.fail(b"UID MOVE", UNAVAILABLE, times=99)
    owner.star(owner.card(action="file-sure"))
    tagging.run()
    tagging.run_after(days=A_MINUTE)
    assert owner.card(action="undo", folder="INBOX").header("Subject").startswith("Filing 3 messages")
    proxy.fail(b"", None)
    tagging.run()
    assert owner.card(action="undo", folder="INBOX").header("Subject").startswith("Filed 3 messages")


@pytest.mark.slow
def test_the_undo_command_says_so_too(owner, proxy, moving):
    owner.receive(BILLS)
    moving.run()
    proxy.fail(b"UID MOVE", UNAVAILABLE, times=99)
    done = moving.process("undo")
    assert (done.returncode, done.stdout, "has not made 1 move" in done.stderr) == (1, "", True)


@pytest.mark.on("dovecot-no-move")
def test_an_original_stays_if_copyuid_names_a_copy_that_is_not_there(owner, proxy, moving):
    bill, validity = owner.receive(BILLS), owner.imap.folder_status(BILLS)[b"UIDVALIDITY"]
    proxy.fail(b"UID COPY", Fault("refuse", answer=b"OK [COPYUID %d 1 3] Done" % validity))
    moving.run()
    assert owner.where(bill) == [BILLS]


@pytest.mark.slow
@pytest.mark.on("pymap", "dovecot-no-move")
@pytest.mark.parametrize("lacking_in", ["the reply", "the mail"])
def test_moves_that_only_the_sync_can_confirm_are_not_the_owners(owner, proxy, moving, lacking_in):
    bills = [letter(BILLS, owner.rng) for _ in range(3)]
    if lacking_in == "the reply":
        proxy.on_reply = lambda reply: re.sub(rb"\[COPYUID [^\]]*\] ", b"", reply)
    else:
        bills = [re.sub(rb"Message-ID:.*\n", b"", bill) for bill in bills]
    for bill in bills:
        owner.imap.append("INBOX", bill)
    moving.run()
    assert (len(owner.read(BILLS)), owner.read("INBOX")) == (17, [])
    assert "Moved 3 messages back" in moving.cli("undo", "--since", "1h")
    moving.run()
    assert (len(owner.read(BILLS)), len(owner.read("INBOX")), moving.json("rules")) == (14, 3, [])


@pytest.mark.on("dovecot-no-move")
def test_a_copy_that_is_withheld_is_not_made_again(owner, proxy, moving):
    bill = owner.receive(BILLS)
    hit = rb"UID FETCH (1[5-9])\b"
    proxy.on_command = lambda line: UNAVAILABLE if re.match(hit, line) and BILLS in proxy.open_folder else None
    with moving.cycle() as cycle:
        for moving.days_later in (0, 0.01, 0.02):
            settle(cycle)
        assert owner.where(bill) == [BILLS, "INBOX"]
    proxy.fail(b"", None)
    moving.run()
    assert owner.where(bill) == [BILLS]


def test_a_server_that_says_ok_and_moves_nothing_is_not_asked_for_ever(owner, proxy, moving):
    bill = owner.receive(BILLS)
    hit = proxy.fail(b"UID MOVE", Fault("refuse", answer=b"OK Done"), times=999)
    moving.run()
    assert (len(hit), owner.where(bill), owner.cards("filed")) == (2, ["INBOX"], [])
    assert "answers OK, but" in moving.warnings()[0]


# Folders


def test_a_plain_label_named_trash_is_not_where_cards_leave(gmail):
    owner, athena, _ = gmail
    owner.create("Trash")
    athena.run()
    athena.run()
    assert (owner.read("Trash"), len(owner.cards(under=ALL))) == ([], len(owner.cards()))


def test_the_owner_is_told_if_gmails_trash_is_hidden(gmail):
    _, athena, model = gmail
    model.hidden.add(modelled.TRASH)
    athena.run()
    assert "let IMAP show Trash" in athena.warnings()[0]
    model.hidden.clear()
    athena.run()
    assert athena.warnings() == []


class Bridge(Proxy):
    """Folders only under Folders/, three levels deep. It counts what an expunge would have left in All Mail."""

    def __init__(self, port):
        super().__init__(port)
        self.unlabelled, self.on_command = [], self._command

    def _command(self, line):
        if line.startswith((b"CREATE", b"RENAME")) and not re.search(rb'"Folders(/[^/"]+){1,3}"\r\n', line):
            return Fault("refuse", answer=b"NO invalid mailbox name: operation not allowed")
        if line.startswith(b"UID EXPUNGE") and '"Trash"' not in self.open_folder:
            self.unlabelled.append(self.open_folder)
        return None


@pytest.mark.slow
@pytest.mark.on("dovecot")
def test_proton_bridge_gets_folders_that_it_allows_and_keeps_no_old_card(owner, account, athena, pile):
    for path in FOLDERS:
        owner.fill(f"Folders/{path}", path)
    owner.put("Labels/Red", [letter("Choir")])
    owner.create("Trash")
    bill = owner.receive(BILLS)
    with Bridge(account.port) as bridge:
        athena.configure(account={"port": bridge.port})
        athena.run()
        (card,) = owner.cards("inbox", bill, under="Folders/Athena")
        assert card.folder == "Folders/Athena/Inbox/Finance › Bills"
        owner.star(card)
        for action in ("discover", "file-rest"):
            owner.star(owner.cards(action=action, folder="Archive", under="Folders/Athena")[-1])
            athena.run()
    where = owner.mail()
    (topic,) = {where[message][0] for message in pile} - {"Archive"}
    assert (where[bill], topic.count("/"), topic.startswith("Folders/")) == ([f"Folders/{BILLS}"], 1, True)
    assert (bridge.unlabelled, owner.read("Trash"), athena.warnings()) == ([], [], [])


@pytest.mark.slow
def test_a_card_that_proton_bridge_has_recovered_is_purged_there(owner, account, athena):
    for path in FOLDERS:
        owner.fill(f"Folders/{path}", path)
    owner.create("Labels/Red"), owner.create("Trash"), owner.create("Recovered Messages")
    with Bridge(account.port) as bridge:
        athena.configure(account={"port": bridge.port})
        athena.run()
        owner.put("Recovered Messages", [owner.cards("status", under="Folders/Athena")[0].raw])
        athena.run()
    assert (owner.read("Recovered Messages"), bridge.unlabelled) == ([], ['SELECT "Recovered Messages"\r\n'])


@pytest.mark.slow
@pytest.mark.parametrize("kept_in", ["Recovered Messages", "Lost and found"])
def test_a_refused_card_that_the_server_keeps_elsewhere_is_no_drag(owner, proxy, tagging, kept_in):
    """Proton Bridge has the first of these folders."""
    owner.fill(kept_in, "Garden")
    bill = owner.receive(BILLS)
    proxy.on_command = lambda line: re.sub(rb'^APPEND "Athena/Inbox[^"]*"', b'APPEND "%s"' % kept_in.encode(), line)
    proxy.on_reply = lambda reply: re.sub(rb"OK \[APPENDUID.*", b"NO failed to import message\r", reply)
    tagging.run()
    tagging.run()
    assert (owner.where(bill), owner.cards(under=kept_in)) == (["INBOX"], [])
    assert "Recovered Messages" not in tagging.learned()


@pytest.mark.slow
def test_icloud_has_no_folders_under_its_inbox_and_keeps_notes_in_one(owner, proxy, athena):
    def command(line):
        return Fault("refuse", answer=b"NO [CANNOT] Invalid name") if line.startswith(b'CREATE "INBOX/') else None

    proxy.on_command = command
    proxy.on_reply = lambda reply: re.sub(rb'^\* LIST \([^)]*\)( "/" "?INBOX)', rb"* LIST (\\Noinferiors)\1", reply)
    owner.fill("Notes", "Travel"), owner.create("Deleted Messages")
    pile = {message: theme for theme in THEMES for message in owner.fill("INBOX", theme, 24)}
    athena.run()
    for action in ("discover", "file-rest"):
        do(owner, athena, action, source="INBOX")
    where = owner.mail()
    (topic,) = {where[message][0] for message in pile} - {"INBOX"}
    assert list(athena.learned()) == [topic]


@pytest.mark.slow
def test_microsoft_names_its_own_folders_in_the_owners_language(owner, athena):
    owner.fill_usual()
    for path in (
        "Kalender",
        "Kontakte",
        "Aufgaben",
        "Notizen",
        "Gelöschte Elemente",
        "Gesendete Elemente",
        "Postausgang",
    ):
        owner.fill(path, "Choir", 3)
    athena.run()
    assert athena.learned() == LEARNED
