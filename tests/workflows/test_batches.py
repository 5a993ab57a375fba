"""Whatever happens while a batch runs, it ends where the owner wanted, or says what is left."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from typer.testing import CliRunner

from athenad.cli.app import app
from athenad.demo.big_inbox import BEEKEEPERS, NEIGHBOURS
from athenad.domain.errors import Disconnected
from athenad.domain.folders import INBOX
from athenad.engine import state
from athenad.sync.account import News
from athenad.workflows.undo.taking_back import UNDOS
from tests.support.athena import settle, wait_for
from tests.support.owner import BILLS, TRAVEL, letter, only_from
from tests.support.proxy import Fault
from tests.support.sorting import do

BEES, STREET = "Beekeepers", "Orchard Street"
PER_LIST, PER_PASS = 20, 8
ALL = 2 * PER_LIST
MOVING = b"UID (MOVE|COPY)"


@pytest.fixture
def posts(owner):
    """Two lists in INBOX, taking turns, the oldest first."""
    themes = [BEEKEEPERS, NEIGHBOURS] * PER_LIST
    return owner.put(INBOX, [letter(theme, owner.rng, ALL - number) for number, theme in enumerate(themes)])


@pytest.fixture
def approved(owner, athena, posts, monkeypatch):
    """The proposal has its star. Its batch will take several passes."""
    monkeypatch.setattr("athenad.execute.moves.MOVES_PER_PASS", PER_PASS)
    athena.configure(layout="compact")
    athena.run()
    do(owner, athena, "propose", INBOX)
    owner.star(owner.card(action="file-rest", folder=INBOX))
    return athena


def sizes(owner):
    return Counter(folder for folders in owner.mail().values() for folder in folders)


def own_folders(owner):
    return {path for path in owner.folders() if not path.startswith("Athena")}


def begin(owner, cycle):
    """Until some of the first list has moved, but not all."""
    cycle.run_pass(was_asked=True)
    while not sizes(owner)[BEES]:
        assert cycle.run_pass(News()).needs_another_pass
    assert sizes(owner)[BEES] < PER_LIST


def stop_midway(owner, athena):
    with athena.cycle() as cycle:
        begin(owner, cycle)


def test_an_undo_while_it_runs_stops_it_and_all_returns(owner, approved):
    with approved.cycle() as cycle:
        begin(owner, cycle)
        approved.days_later = 0.001  # a batch that takes a while has its card before it ends
        cycle.run_pass(News())
        card = owner.card(action="undo", folder=INBOX)
        assert (card.header("Subject"), INBOX in sizes(owner)) == (
            f"Filing {ALL} messages from INBOX. Star to undo",
            True,
        )
        owner.star(card)
        settle(cycle)
    assert (sizes(owner), own_folders(owner) & {BEES, STREET}) == ({INBOX: ALL}, set())
    assert owner.card(action="result").header("Subject").startswith("Undone: ")


@pytest.mark.slow
def test_the_command_undoes_it_while_a_move_is_on_its_way(owner, proxy, approved):
    with approved.cycle() as cycle, ThreadPoolExecutor() as pool:
        begin(owner, cycle)
        commands = []

        def type_undo():
            commands.append(pool.submit(approved.process, "undo"))
            with state.shared(approved.config) as store:
                wait_for(lambda: commands[0].done() or store.notes.all(UNDOS))

        proxy.just_before(MOVING, type_undo)
        settle(cycle, News())
    assert commands[0].result().stdout == f"Moved {2 * PER_PASS} messages back.\n"
    assert sizes(owner) == {INBOX: ALL}


@pytest.mark.on("pymap", "dovecot", "dovecot-no-move")
@pytest.mark.parametrize("when", ["before", "after"])
def test_an_undo_after_a_crash_returns_what_was_sent_and_stops_the_rest(owner, proxy, approved, when):
    proxy.fail(MOVING, Fault("cut", when), skip=1)
    with pytest.raises(Disconnected):
        approved.run()
    filed = sizes(owner)[BEES]
    assert filed == PER_PASS * (2 if when == "after" else 1)
    assert f"Moved {filed} messages back." in approved.cli("undo")
    approved.run()
    assert (sizes(owner), owner.cards(action="undo", folder=INBOX)) == ({INBOX: ALL}, [])


@pytest.mark.slow
def test_an_undo_that_the_server_refuses_says_so_and_goes_on_later(owner, proxy, approved):
    approved.run()
    proxy.fail(MOVING, Fault("refuse"), skip=3, times=1000)
    said = CliRunner().invoke(app, ["undo", "-c", str(approved.path)])
    back = sizes(owner)[INBOX]
    assert 0 < back < ALL
    assert f"Moved {back} messages back, but the server has not made {ALL - back} moves" in str(said.exception)
    proxy.fail(MOVING, Fault("refuse"), times=0)
    approved.run()
    assert sizes(owner) == {INBOX: ALL}


@pytest.mark.slow
def test_an_undo_returns_mail_by_date_and_tells_of_what_has_not(owner, approved, posts):
    approved.run()
    owner.drag(taken := owner.read(BEES)[0], "Trash")
    owner.fill("Uncategorized", TRAVEL, 2)
    do(owner, approved, "undo", INBOX)
    assert [item.mail["Message-ID"] for item in owner.read(INBOX)] == [
        m for m in posts if m != taken.mail["Message-ID"]
    ]
    said = " ".join(owner.card(action="result").body().split())
    assert "1 message could not be moved back" in said and "Uncategorized still holds 2 messages" in said


@pytest.mark.slow
def test_of_a_large_undo_the_newest_mail_returns_last(owner, approved, posts, monkeypatch):
    monkeypatch.setattr("athenad.workflows.undo.taking_back.RETURNED_BY_DATE", 12)
    approved.run()
    approved.cli("undo")
    returned = [item.mail["Message-ID"] for item in owner.read(INBOX)]
    assert (sorted(returned), returned[-12:]) == (sorted(posts), posts[-12:])


@pytest.fixture
def existing(owner):
    owner.fill("Bees", BEEKEEPERS, 5)


@pytest.mark.slow
@pytest.mark.parametrize("end", ["undo", "withdraw"])
def test_a_list_that_a_proposal_gave_a_folder_is_listed_until_that_ends(owner, existing, approved, end):
    def adopted():
        return {(rule["kind"], rule["list"], rule["folder"]) for rule in approved.json("rules")}

    approved.run()
    bees, street = ("proposal", BEEKEEPERS.list_id, "Bees"), ("proposal", NEIGHBOURS.list_id, STREET)
    assert adopted() == {bees, street}
    approved.cli("undo") if end == "undo" else approved.cli("rules", "withdraw", BEEKEEPERS.list_id)
    approved.run()
    assert adopted() == (set() if end == "undo" else {street})
    assert sizes(owner)["Bees"] == (5 if end == "undo" else 5 + PER_LIST)


@pytest.mark.slow
def test_the_rest_follows_a_new_folder_that_is_renamed(owner, approved):
    with approved.cycle() as cycle, suppress(Disconnected):  # pymap hangs up when the open folder is renamed
        begin(owner, cycle)
        owner.rename(BEES, "Hives")
        settle(cycle, News())
    approved.run()
    assert (sizes(owner), BEES in owner.folders()) == ({"Hives": PER_LIST, STREET: PER_LIST}, False)
    assert approved.warnings() == []
    approved.cli("undo")
    assert (sizes(owner), "Hives" in owner.folders()) == ({INBOX: ALL}, False)


def test_a_new_folder_that_is_deleted_is_not_made_again(owner, approved):
    stop_midway(owner, approved)
    deleted = len(owner.read(BEES))
    owner.delete_folder(BEES)
    approved.run()
    assert (sizes(owner), BEES in owner.folders()) == ({INBOX: PER_LIST - deleted, STREET: PER_LIST}, False)
    assert f"Not moved: {PER_LIST - deleted} messages" in owner.card(action="undo", folder=INBOX).body()


def renumber(owner, monkeypatch):
    """Dovecot loses its lists of UIDs. The folders are then read again a few messages a pass, as from a slow server."""
    monkeypatch.setattr("athenad.sync.pacing.LONGEST_SLICE_SECONDS", 0)
    monkeypatch.setattr("athenad.sync.fetching.FIRST_CHUNK", 2)
    before = owner.imap.folder_status(INBOX)[b"UIDVALIDITY"]
    owner.imap.logout()
    for pattern in ("dovecot-uidlist", "dovecot.index*", "dovecot.list.index*"):
        for file in owner.account.home.rglob(pattern):
            file.unlink()
    owner.connect()
    assert owner.imap.folder_status(INBOX)[b"UIDVALIDITY"] != before


@pytest.mark.on("dovecot", "dovecot-no-move")
@pytest.mark.slow
def test_it_finishes_although_the_folders_are_renumbered(owner, approved, monkeypatch):
    stop_midway(owner, approved)
    renumber(owner, monkeypatch)
    approved.run()
    assert (sizes(owner), approved.warnings()) == ({BEES: PER_LIST, STREET: PER_LIST}, [])


@pytest.mark.slow
@pytest.mark.on("dovecot")
def test_its_undo_finishes_although_the_folders_are_renumbered(owner, approved, monkeypatch):
    approved.run()
    owner.star(owner.card(action="undo", folder=INBOX))
    with approved.cycle() as cycle:
        cycle.run_pass()
    assert 0 < sizes(owner)[INBOX] < ALL
    renumber(owner, monkeypatch)
    approved.run()
    assert sizes(owner) == {INBOX: ALL}
    assert owner.card(action="result").header("Subject") == f"Undone: {ALL} messages moved back to INBOX"


@pytest.mark.slow
def test_a_rule_that_is_written_meanwhile_keeps_the_rest(owner, approved):
    stop_midway(owner, approved)
    owner.create("Council")
    approved.configure(rules=[{"list": NEIGHBOURS.list_id, "folder": "Council"}])
    approved.run()
    assert sizes(owner) == {BEES: PER_LIST, INBOX: PER_LIST}


def test_no_card_is_written_for_mail_that_is_about_to_leave(owner, proxy, existing, approved):
    approved.configure(layout="compact", cards_per_view=3)
    owner.fill(TRAVEL)
    with approved.cycle() as cycle:
        cycle.run_pass(was_asked=True)
        proxy.commands.clear()
        for _ in range(ALL // PER_PASS - 2):
            assert cycle.run_pass(News()).moves
    assert (bool(proxy.sent(MOVING)), proxy.sent(b"^APPEND")) == (True, [])


@pytest.mark.slow
def test_the_command_undoes_a_running_batch_and_not_the_mail_that_came_meanwhile(owner, existing, approved):
    owner.fill(TRAVEL, count=20)
    approved.configure(mode="move", rules=[{"sender": "power.example", "folder": TRAVEL}])
    with approved.cycle() as cycle:
        cycle.run_pass(was_asked=True)
        bill = owner.receive(only_from("billing@power.example", BILLS))
        cycle.run_pass()
    assert (owner.where(bill), 0 < sizes(owner)[INBOX] < ALL) == ([TRAVEL], True)
    approved.cli("undo")
    assert (owner.where(bill), sizes(owner)[INBOX]) == ([TRAVEL], ALL)


@pytest.mark.slow
def test_with_nothing_to_undo_nothing_changes(owner, approved):
    approved.run()
    for item in [*owner.read(BEES), *owner.read(STREET)]:
        owner.drag(item, "Trash")
    approved.run()
    before = approved.json("rules"), own_folders(owner)
    assert "Nothing to undo" in approved.cli("undo", "--batch", 1)
    approved.run()
    assert (approved.json("rules"), own_folders(owner)) == before


@pytest.mark.on("dovecot-no-move")
@pytest.mark.slow
def test_new_mail_for_its_folder_stays_while_an_undo_has_to_wait(owner, proxy, approved):
    def refuse_deletions(command):
        is_deletion = command.startswith(b"UID STORE") and b"Deleted" in command
        return Fault("refuse") if is_deletion and INBOX in proxy.open_folder else None

    owner.fill_usual()
    approved.configure(mode="move", rules=[{"list": BEEKEEPERS.list_id, "folder": BEES}])
    proxy.on_command = refuse_deletions
    approved.run()
    assert "has not made" in approved.process("undo").stderr
    new = owner.receive(BEEKEEPERS)
    approved.run()  # which fails if it never comes to rest
    proxy.on_command = lambda command: None
    approved.run()
    assert (owner.where(new), sizes(owner)[INBOX]) == ([INBOX], ALL + 1)


@pytest.mark.on("dovecot", "dovecot-no-move")
@pytest.mark.parametrize("when", ["before", "after"])
@pytest.mark.slow
def test_a_new_folder_is_renamed_after_a_crash_in_its_first_move(owner, proxy, approved, when):
    proxy.fail(MOVING, Fault("cut", when))
    with pytest.raises(Disconnected):
        approved.run()
    owner.rename(BEES, "Hives")
    approved.run()
    assert sizes(owner) == {"Hives": PER_LIST, STREET: PER_LIST}
    approved.cli("undo")
    assert sizes(owner) == {INBOX: ALL}


@pytest.mark.slow
def test_a_folder_that_the_owner_deletes_and_makes_again_is_their_own(owner, approved):
    approved.run()
    owner.delete_folder(BEES)
    approved.run()
    owner.create(BEES)
    approved.run()
    assert [rule["folder"] for rule in approved.json("rules")] == [STREET]
    approved.cli("undo")
    assert own_folders(owner) & {BEES, STREET} == {BEES}
