"""Settings that a star switches, and rules that it withdraws."""

import time

import pytest

from athenad.domain.cards import Gesture, Verb
from athenad.domain.cards.layout import Layout
from athenad.domain.plan import Plan
from athenad.domain.rules.rulebook import HOLDS, Hold
from athenad.domain.settings import Mode, Pace
from athenad.workflows import dispatch
from athenad.workflows.settings import forecast
from tests.support.athena import settle
from tests.support.owner import BILLS, NEWS, SEEN, TRAVEL, WORK, letter, only_from
from tests.support.sorting import discover, do

SETTINGS = "Athena/Settings"


def setting(owner, start):
    (card,) = (card for card in owner.read(SETTINGS) if card.header("X-Athena-Setting").startswith(start))
    return card


def result(owner):
    return owner.card(action="result")


@pytest.fixture
def undecided(prepare, athena):
    """It knows a folder of newsletters too, and its configuration names no setting."""

    def learn(owner, athena):
        owner.fill_usual()
        owner.fill(NEWS)
        athena.run()

    athena.configure(layout=None)
    prepare(learn)
    return athena


def test_a_star_turns_tidy_mode_on_and_off_without_a_restart(owner, undecided):
    waiting = [owner.receive(NEWS), owner.receive(NEWS), owner.receive(WORK)]
    with undecided.cycle() as cycle:
        settle(cycle)
        card = setting(owner, "mode=tidy")
        assert card.header("X-Athena-Action") == "set"
        assert "Now, 2 messages would leave the inbox, 2 of them unread" in card.body()
        assert "Tidy mode would have filed" in card.body() and f"{NEWS}: 2 messages" in card.body()
        owner.star(card)
        settle(cycle)
        assert [owner.where(message) for message in waiting] == [[NEWS], [NEWS], ["INBOX"]]
        assert "Leaving the inbox now: 2 messages.\n" in result(owner).body().replace("\r", "")
        assert setting(owner, "summary_at=never") and undecided.json("status")["mode"] == "tidy"

        owner.star(setting(owner, "mode=tag"))
        later = owner.receive(NEWS)
        settle(cycle)
    assert (owner.where(later), setting(owner, "summary_at").header("X-Athena-Setting")) == (
        ["INBOX"],
        "summary_at=08:00",
    )


@pytest.mark.slow
def test_the_result_says_if_more_leaves_than_the_card_said_and_the_brake_allows_for_the_card(owner, undecided):
    undecided.configure(max_moves_per_hour=2)
    owner.fill("INBOX", NEWS, 5, flags=())
    undecided.run()
    owner.star(setting(owner, "mode=tidy"))
    owner.receive(NEWS)
    undecided.run()
    assert "6 messages. The card said 5." in result(owner).body()
    assert (len(owner.read(NEWS)), undecided.json("status")["paused"]) == (20, None)


def test_the_configuration_outranks_a_card_and_ends_its_choice(owner, undecided):
    owner.star(setting(owner, "mode=tidy"))
    undecided.run()
    undecided.configure(mode="tag")
    undecided.run()
    card = setting(owner, "mode=")
    assert "Fixed in the configuration" in card.header("Subject") and "Star or flag" not in card.body()
    owner.star(card)
    undecided.run()
    assert result(owner).header("Subject") == "Not changed: mode is in the configuration"
    undecided.configure(mode=None)
    assert undecided.json("status")["mode"] == "tag"


@pytest.mark.slow
def test_stars_switch_the_filing_of_archived_mail_and_the_summary(owner, undecided):
    undecided.days_later = 1 + (12 - time.localtime().tm_hour) / 24  # noon, so the summary's hour has passed
    for start in ("file_archived=true", "mode=tidy"):
        owner.star(setting(owner, start))
    bill = owner.receive(BILLS, [SEEN])
    owner.receive(NEWS)
    undecided.run()
    owner.drag(owner.find(bill), "Archive")
    undecided.run()
    assert (owner.where(bill), len(owner.cards("summary", under="INBOX"))) == ([BILLS], 1)
    owner.star(setting(owner, "summary_at=never"))
    owner.receive(NEWS)
    undecided.run()
    undecided.cli("rebuild")
    undecided.run_after(days=1)
    assert (owner.cards("summary", under="INBOX"), undecided.json("status")["mode"]) == ([], "tidy")


@pytest.mark.parametrize(
    ("folder", "threshold"), [(NEWS, 0.95), pytest.param("Uncategorized", 1, marks=pytest.mark.slow)]
)
def test_a_star_makes_a_folders_mail_wait_and_another_lets_it_go(owner, tidying, folder, threshold):
    tidying.configure(threshold=threshold)
    first = owner.receive(NEWS)
    tidying.run()
    assert (owner.where(first), owner.cards(action="set", folder=WORK)) == ([folder], [])
    owner.star(setting(owner, f"folders.timing.{folder}=after-reading"))
    second = owner.receive(NEWS)
    tidying.run()
    assert owner.where(second) == ["INBOX"]
    owner.star(setting(owner, f"folders.timing.{folder}=default"))
    tidying.run()
    assert owner.where(second) == [folder]


@pytest.mark.slow
def test_evaluate_goes_by_a_timing_that_was_starred(owner, tidying):
    def left_at_once():
        return tidying.json("evaluate", "--experiment", "tidy")["left at once"]["messages"]

    for path in (BILLS, TRAVEL, WORK, NEWS):
        owner.put(path, [letter(path, owner.rng, days_ago) for days_ago in range(1, 26)])
    tidying.run()
    assert left_at_once() > 0
    owner.star(setting(owner, f"folders.timing.{NEWS}=after-reading"))
    tidying.run()
    assert left_at_once() == 0


def test_a_folder_that_the_configuration_times_is_fixed(owner, tidying):
    tidying.configure(folders={"timing": {NEWS: "at-once"}})
    tidying.run()
    owner.star(owner.card(action="set", folder=NEWS))
    issue = owner.receive(NEWS)
    tidying.run()
    assert (owner.where(issue), result(owner).header("Subject")[:11]) == ([NEWS], "Not changed")


@pytest.mark.slow
def test_a_star_withdraws_a_learned_rule_but_no_written_one(owner, moving):
    moving.configure(rules=[{"sender": "shop.example", "folder": BILLS}])
    theme = only_from("desk@power.example", BILLS)
    for _ in range(2):
        (bill,) = owner.put("INBOX", [letter(theme, owner.rng)], ())
        moving.run()
        owner.drag(owner.find(bill), TRAVEL)
        moving.run()
    listed = owner.card(action="rules").body()
    assert f"desk@power.example goes to {TRAVEL}" in listed and f"shop.example goes to {BILLS}" in listed
    for folder in (BILLS, TRAVEL):
        owner.star(owner.card(action="withdraw", folder=folder))
    moving.run()
    assert [rule["sender"] for rule in moving.json("rules")] == ["shop.example"]
    assert "Fixed in the configuration" in owner.card(action="withdraw").header("Subject")


def test_the_newest_fifty_holds_have_a_card_and_one_lists_all(desk):
    desk.configure(layout=Layout())
    desk.commit(Plan.noting_all(HOLDS, {f"sender{n}@example.org": Hold(desk.now - n) for n in range(60)}))
    cards = desk.cards(action="withdraw", home=SETTINGS)
    assert {card.revision for card in cards} == {f"sender{n}@example.org" for n in range(50)}
    desk.answer(cards[:1], Verb.DISMISS), desk.answer(cards[-1:], Verb.STAR)
    assert {card.revision for card in desk.cards(action="withdraw")} == {f"sender{n}@example.org" for n in range(1, 51)}
    assert desk.written(desk.card(action="rules")).count("is not moved unread") == 59


def test_a_week_of_right_suggestions_leads_to_tidy_mode_until_its_card_is_deleted(desk):
    def leads_there():
        return SETTINGS in desk.written(desk.card(kind="status"))

    for _ in range(7):
        assert not leads_there()
        message = desk.put("INBOX", BILLS)
        desk.work()
        desk.move(message, BILLS)
        desk.now += 0.99 * 86400
    assert leads_there() and desk.card(kind="status").news
    desk.commit(forecast.keep_up(desk.view()))
    desk.answer([desk.card(setting="mode=tidy")], Verb.DISMISS)
    assert not leads_there()


def test_a_week_of_wrong_ones_does_not(desk):
    for day in range(8):
        message = desk.put("INBOX", BILLS)
        desk.work()
        desk.move(message, WORK if day % 3 == 0 else BILLS)
        desk.now += 86400
    assert SETTINGS not in desk.written(desk.card(kind="status"))


@pytest.mark.slow
def test_so_does_a_filed_pile(owner, athena, pile):
    discover(owner, athena, pile, digests=2)
    assert SETTINGS not in owner.card("status").body()
    owner.read_all("Athena/Actions")
    do(owner, athena, "file-rest")
    status = owner.card("status")
    assert "tidy mode" in status.header("Subject") and SETTINGS in status.body() and SEEN not in status.flags


def test_each_star_of_one_pass_has_its_result_and_a_deleted_twin_undoes_none(desk):
    desk.commit(forecast.keep_up(desk.view()))
    tidy, archived = desk.card(setting="mode=tidy"), desk.card(setting="file_archived=true")
    verbs = ((tidy, Verb.STAR), (tidy, Verb.DISMISS), (archived, Verb.STAR))
    desk.commit(dispatch.answer(desk.view(), [Gesture(card.key, card, verb) for card, verb in verbs]))
    assert desk.view().settings.mode == "tidy"
    assert {card.subject for card in desk.cards(action="result")} == {
        "Tidy mode is on",
        "Filing what you archive is on",
    }


def test_no_pattern_times_uncategorized(desk):
    desk.configure(paces={"*": Pace.AFTER_READING})
    assert [desk.view().paces.of(path) for path in (TRAVEL, "Uncategorized")] == [Pace.AFTER_READING, None]


def test_the_card_for_tidy_mode_follows_the_configured_delays(desk):
    desk.configure(mode=Mode.TIDY)
    before = desk.card(setting="mode=tag")
    desk.configure(file_read_after=7200)
    after = desk.card(setting="mode=tag")
    assert after != before and "filed 2 hours later" in desk.written(after)
