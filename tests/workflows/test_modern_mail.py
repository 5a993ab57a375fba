"""Tidy mode where one address sends offers, receipts and alerts, all with List-Unsubscribe."""

from datetime import date, datetime, timedelta
from datetime import time as time_of_day

import pytest
import yaml

from athenad.config.load import load
from athenad.domain.errors import NeedsOwner
from athenad.domain.mail import DAY
from athenad.engine import state
from athenad.store.store import SNAPSHOT_NAME
from athenad.sync import reread
from tests.support import released
from tests.support.athena import settle, wait_for
from tests.support.owner import NEWS, SEEN, WORK, id_of
from tests.support.shops import (
    BANK,
    GOODS,
    KETTLE,
    LARCH,
    MONEY,
    NEWS_IN_POLISH,
    OFFERS,
    POLISH,
    PROMOCJA,
    RECEIPTS,
    STATEMENT,
    learn_a_modern_mailbox,
    offer,
    receipt,
    written,
)


@pytest.fixture
def modern(prepare, athena):
    athena.configure(mode="tidy", layout="compact")
    prepare(learn_a_modern_mailbox)
    return athena


@pytest.fixture
def arrives(owner, athena):
    """Takes a sender, a subject and a text for each message."""

    def deliver(*mail, flags=(), **head):
        messages = owner.put("INBOX", [written(owner, *one, **head) for one in mail], flags)
        athena.run()
        return messages

    return deliver


def folders_of(owner, *messages):
    where = owner.mail()
    return [folder for message in messages for folder in where[message]]


def timing(athena, message):
    return athena.json("explain", message)["timing"]


def summary(owner):
    (card,) = owner.cards("summary", under="INBOX")
    return card.body()


URGENT = [
    (LARCH, "Log in to Larch", "Press the button below to log in. The link is valid for fifteen minutes."),
    (LARCH, "One more step", "Verify your email address to activate your account."),
    (LARCH, "Nearly there", "Your security code: 2004"),
    (LARCH, "Your passphrase", "Enter heron-slate-copper-fig to sign in. It can be used only once."),
    (LARCH, "Larch", "730514\n\nUse this number to go on.\n\n" + "Our terms and our privacy notice apply. " * 40),
    (LARCH, "ワンタイムパスワード", "確認用の番号：p4Xw9c を画面に入れてください。"),
    (KETTLE, "About your order", "Your payment did not go through. Choose another card today, or we must cancel it."),
    (KETTLE, "Delivery attempt", "The driver found no one in. Pick the package up by Monday, or it goes back."),
    (BANK, STATEMENT[0], "We have frozen your card after a suspicious payment. Call us immediately."),
    (POLISH, "Twoje konto", "Nie udało się pobrać opłaty. Zaktualizuj kartę, inaczej zablokujemy konto."),
]


def test_a_shops_offers_leave_on_arrival_and_what_is_urgent_waits_until_read(owner, modern, arrives):
    (sale,), urgent = arrives((LARCH, *offer("scarves"))), arrives(*URGENT)
    assert owner.where(sale) == [OFFERS] and SEEN not in owner.find(sale).flags
    modern.run_after(days=30)
    assert folders_of(owner, *urgent) == ["INBOX"] * len(URGENT)
    owner.read_all()
    modern.run()
    modern.run_after(days=1.1)
    assert "INBOX" not in folders_of(owner, *urgent)


@pytest.mark.slow
def test_at_once_in_the_configuration_hides_no_alert_and_no_bounce(owner, modern, arrives):
    modern.configure(
        folders={"timing": {OFFERS: "at-once"}},
        rules=[{"sender": host, "folder": OFFERS} for host in ("larch.example", "mx.example")],
    )
    paid, code = arrives((LARCH, *receipt("scarves")), URGENT[0])
    (bounce,) = arrives((LARCH, *offer("scarves")), From="MAILER-DAEMON@mx.example", Precedence="bulk")
    assert folders_of(owner, paid, code, bounce) == [OFFERS, "INBOX", "INBOX"]


@pytest.mark.slow
def test_mail_that_a_program_threads_leaves_on_arrival(owner, modern):
    def threaded(sender, number):
        words = {
            "Forge": (
                f"[gears] Flaky test in the {GOODS[number % 12]} module",
                "I pushed a commit. Can you review it?",
            ),
            "Essays": (f"A history of {GOODS[number % 12]}", "In this week's essay, why historians disagree. Read on."),
        }
        item, its_list = f"<item-{number}@{sender}.example>", f"<all.{sender.lower()}.example>"
        return written(owner, sender, *words[sender], number, List_Id=its_list, References=item, In_Reply_To=item)

    senders = ["Forge", "Essays"]
    for sender in senders:
        owner.put(sender, [threaded(sender, number) for number in range(1, 22)])
    modern.run()
    mail = owner.put("INBOX", [threaded(sender, 0) for sender in senders], ())
    modern.run()
    assert folders_of(owner, *mail) == senders
    assert [modern.json("explain", message)["kind"] for message in mail] == ["list", "newsletter"]


def test_a_new_senders_mail_goes_by_its_kind(owner, modern, arrives):
    essay, paid = arrives(
        ("Tides", "This week: why rivers bend", "In this issue, our editors pick five stories and a podcast. Read on."),
        ("Quill", "Receipt for purchase 1182", "Here is your receipt. 1 fountain pen, subtotal £18.00, VAT £3.60."),
    )
    assert folders_of(owner, essay, paid) == ["Uncategorized", "INBOX"]
    said = modern.json("explain", paid)
    assert said["folders"][0]["folder"] == RECEIPTS and f"of this kind went to {RECEIPTS}" in " ".join(said["evidence"])


@pytest.mark.slow
@pytest.mark.parametrize("uncategorized", ["Uncategorized", "INBOX"])
def test_an_offer_whose_folder_is_unsure_goes_where_uncertain_mail_does(owner, tidying, arrives, uncategorized):
    tidying.configure(folders={"uncategorized": uncategorized})
    assert folders_of(owner, *arrives((LARCH, *offer("scarves")))) == [uncategorized]


def test_in_a_language_without_examples_only_the_owners_behaviour_lets_mail_leave(owner, modern, arrives):
    usual, strangers = arrives((POLISH, *PROMOCJA), ("Bazarek", *PROMOCJA))
    assert folders_of(owner, usual, strangers) == [NEWS_IN_POLISH, "INBOX"]
    assert modern.json("explain", usual)["kind"] == "unknown"
    owner.read_all(NEWS_IN_POLISH)
    assert folders_of(owner, *arrives((POLISH, *PROMOCJA))) == ["INBOX"]


def test_mail_that_is_unlike_its_senders_usual_waits(owner, modern, arrives):
    (odd,) = arrives((BANK, *offer("scarves")))
    assert (owner.where(odd), timing(modern, odd)) == (
        ["INBOX"],
        "waits until read: it is unlike its sender's usual mail",
    )


@pytest.mark.slow
def test_a_routine_transaction_leaves_unread_after_a_week_and_a_first_one_does_not(owner, modern, arrives):
    modern.configure(rules=[{"sender": "quill.example", "folder": RECEIPTS}])
    mail = arrives((BANK, *STATEMENT), (KETTLE, *receipt("hand-woven willow baskets")), ("Quill", *receipt("pens")))
    modern.run_after(days=6.9)
    assert folders_of(owner, *mail) == ["INBOX"] * 3
    modern.run_after(days=0.2)
    assert folders_of(owner, *mail) == [MONEY, RECEIPTS, "INBOX"]
    assert SEEN not in owner.find(mail[0]).flags and "not routine" in timing(modern, mail[2])


@pytest.mark.slow
def test_file_unread_after_applies_to_mail_that_is_waiting(owner, modern, arrives):
    modern.configure(file_unread_after="never")
    (statement,) = arrives((BANK, *STATEMENT))
    modern.run_after(days=30)
    assert owner.where(statement) == ["INBOX"]
    modern.configure(file_unread_after="4w")
    modern.run()
    assert owner.where(statement) == [MONEY]


@pytest.mark.slow
def test_a_landlords_own_letter_never_leaves_unread(owner, modern):
    def letter(days_ago=0):
        raw = written(owner, "Lettings", *STATEMENT, days_ago)
        return raw.replace(b"List-Unsubscribe", b"X-Other")

    owner.put("Flat", [letter(30 * months) for months in range(1, 9)])
    modern.configure(rules=[{"sender": "lettings.example", "folder": "Flat"}])
    (bill,) = owner.put("INBOX", [letter()], ())
    modern.run()
    modern.run_after(days=30)
    assert owner.where(bill) == ["INBOX"]


@pytest.mark.slow
def test_after_an_upgrade_nothing_leaves_until_the_folders_mail_has_a_kind(owner, athena, monkeypatch):
    released.restore(athena, owner, store_format=5)
    athena.configure(mode="tidy", folders={"timing": {"Night Sky Weekly": "at-once"}})
    athena.configure(rules=[{"sender": "larch.example", "folder": "Night Sky Weekly"}])
    with monkeypatch.context() as slow_server:
        slow_server.setattr(reread.Rereader, "run_slice", lambda *_: False)
        athena.run()
        mail = owner.receive(NEWS), *owner.put("INBOX", [written(owner, LARCH, *offer("scarves"))], ())
        athena.run()
    assert folders_of(owner, *mail) == ["INBOX"] * 2
    assert all("read your older mail again" in timing(athena, message) for message in mail)
    athena.run()
    assert folders_of(owner, *mail) == ["Night Sky Weekly"] * 2
    with state.shared(athena.config) as store:
        assert (store.messages.count_outdated(), store.lessons.without_a_kind()) == (0, {})


@pytest.mark.slow
def test_a_kind_does_not_lead_to_the_folder_that_was_read_again_first(owner, athena, monkeypatch):
    def chances():
        said = athena.json("explain", stdin=new)
        return {one["folder"]: one["probability"] for one in said["folders"]}, " ".join(said["evidence"])

    new = written(owner, "Quill", "Receipt for purchase 1182", "Here is your receipt. 1 pen, subtotal £18.00.")
    owner.put(WORK, [written(owner, "Toner", *receipt("cartridges"), 9 * n) for n in range(1, 4)])
    with monkeypatch.context() as older:
        older.setattr("athenad.text.features._telling_kind", lambda _: b"")
        learn_a_modern_mailbox(owner, athena)
    with state.owned(athena.config) as store:
        store.db.run("UPDATE messages SET features_version = features_version - 1, kind = NULL")
        (athena.config.state / SNAPSHOT_NAME).unlink(missing_ok=True)
    before = chances()
    with monkeypatch.context() as halfway:
        halfway.setattr(reread, "by_urgency", lambda folders: [folders.by_path[WORK]])
        athena.run()
    assert chances() == before
    athena.run()
    assert chances()[0][RECEIPTS] > before[0][RECEIPTS] and f"of this kind went to {RECEIPTS}" in chances()[1]


def test_the_daemon_leaves_read_mail_for_ten_minutes_and_a_single_run_does_not(owner, modern):
    modern.configure(file_read_after="0s")

    def read_one():
        return owner.put("INBOX", [written(owner, BANK, *STATEMENT)], [SEEN])[0]

    first, places = read_one(), []
    with modern.cycle(is_daemon=True) as cycle:
        for minutes in (0, 9, 11):
            modern.days_later = minutes * 60 / DAY
            settle(cycle)
            places += owner.where(first)
    assert places == ["INBOX", "INBOX", MONEY]
    modern.days_later, second = 0, read_one()
    modern.cli("run", "--once")
    assert owner.where(second) == [MONEY]


@pytest.mark.slow
def test_the_real_daemon_leaves_a_message_that_may_be_open(owner, modern):
    modern.configure(file_read_after="0s")
    with modern.daemon():
        (statement,) = owner.put("INBOX", [written(owner, BANK, *STATEMENT)], [SEEN])
        (sale,) = owner.put("INBOX", [written(owner, LARCH, *offer("scarves"))], ())
        wait_for(lambda: sale in [id_of(item.raw) for item in owner.read(OFFERS)])
    assert owner.where(statement) == ["INBOX"]
    modern.cli("run", "--once")
    assert owner.where(statement) == [MONEY]


def learn_before_breakfast(owner, athena):
    """At five tomorrow, so that no summary is overdue, whatever the real hour is."""
    athena.set_clock(datetime.combine(date.today() + timedelta(days=1), time_of_day(5)))
    learn_a_modern_mailbox(owner, athena)


@pytest.fixture
def early(prepare, athena):
    athena.configure(mode="tidy", layout="compact")
    prepare(learn_before_breakfast)
    return athena


def test_the_summary_comes_unasked_with_the_likeliest_wanted_first_and_no_offer_twice(owner, early, arrives):
    early.configure(file_unread_after="0s")
    scarves = (LARCH, *offer("scarves"))
    arrives((BANK, *STATEMENT), days_ago=1)
    arrives(scarves, scarves, (POLISH, *PROMOCJA))
    assert owner.cards("summary", under="INBOX") == []
    early.run_after(days=0.25)
    first = summary(owner)
    assert first.index(STATEMENT[0]) < first.index(PROMOCJA[0]) < first.index("scarves") == first.rindex("scarves")

    arrives(scarves, (LARCH, *offer("gloves")))
    early.run_after(days=1)
    second = summary(owner)
    assert [words in second for words in (STATEMENT[0], "gloves", "scarves", PROMOCJA[0])] == [True, True, False, False]


@pytest.mark.slow
def test_the_summary_leads_with_the_sender_whose_mail_is_read(owner, early, arrives):
    owner.put("Outdoors", [written(owner, "Summit", *offer(goods), 3 + n) for n, goods in enumerate(GOODS)])
    early.configure(rules=[{"sender": "summit.example", "folder": "Outdoors"}])
    arrives(("Summit", *offer("ropes")), days_ago=1)
    arrives((LARCH, *offer("scarves")))
    early.run_after(days=0.25)
    assert summary(owner).index("ropes") < summary(owner).index("scarves")


@pytest.mark.slow
def test_with_summary_at_never_there_is_none(owner, modern, arrives):
    modern.configure(summary_at="never")
    arrives((LARCH, *offer("scarves")))
    modern.run_after(days=2)
    assert owner.read("INBOX") == []


def test_explain_the_cards_and_evaluate_show_the_kind(owner, modern, arrives):
    modern.configure(layout="tree")
    sale, code = arrives((LARCH, *offer("scarves")), URGENT[0])
    for message, card, line, fields in (
        (sale, "filed", "Kind: offer.", ("offer", False)),
        (code, "inbox", "Kind: account, urgent.", ("account", True)),
    ):
        said = modern.json("explain", message)
        assert (said["kind"], said["urgent"]) == fields and line in modern.cli("explain", message).splitlines()
        assert all(line in owner.card(card, message).body(subtype) for subtype in ("plain", "html"))
    evaluate = ("evaluate", "--folds", 2)
    assert {"offer", "purchase", "finance", "unknown"} <= {row["kind"] for row in modern.json(*evaluate)["kinds"]}
    assert "By kind" in modern.cli(*evaluate)


@pytest.mark.parametrize(
    ("keys", "file_unread_after", "summary_at"),
    [
        ({}, 7 * DAY, None),
        ({"mode": "move"}, 7 * DAY, None),
        ({"mode": "tidy"}, 7 * DAY, time_of_day(8)),
        ({"mode": "tidy", "file_unread_after": None, "summary_at": None}, 7 * DAY, time_of_day(8)),
        ({"mode": "tidy", "file_unread_after": "never", "summary_at": "never"}, None, None),
        ({"mode": "tidy", "file_unread_after": False, "summary_at": "None"}, None, None),
        ({"mode": "tidy", "file_unread_after": 0, "summary_at": "00:00"}, 0, time_of_day(0)),
        ({"file_unread_after": "2 weeks", "summary_at": "6pm"}, 14 * DAY, time_of_day(18)),
    ],
)
def test_the_keys_as_people_type_them(settings_with, keys, file_unread_after, summary_at):
    settings = settings_with(keys)
    assert (settings.file_unread_after, settings.summary_at) == (file_unread_after, summary_at)


@pytest.mark.parametrize(
    ("key", "value"),
    [("file_unread_after", value) for value in ("soon", "7", "-1d")] + [("summary_at", "25:00"), ("summary_at", "yes")],
)
def test_a_bad_value_is_named_with_what_to_write(settings_with, key, value):
    with pytest.raises(NeedsOwner, match=f"{key}: '{value}' is not a .*; write .*, or never$"):
        settings_with({key: value})


@pytest.fixture
def settings_with(tmp_path):
    def write_and_load(keys):
        (tmp_path / "athenad.yaml").write_text(yaml.safe_dump({"account": {"host": "a.example", "user": "me"}} | keys))
        return load(tmp_path / "athenad.yaml").settings

    return write_and_load


@pytest.mark.slow
def test_a_rule_learned_from_offers_leaves_that_shops_receipts_alone(owner, modern, arrives):
    owner.create("Sales")
    for message in arrives((LARCH, *offer("belts")), (LARCH, *offer("scarves"))):
        owner.drag(owner.find(message), "Sales")
    modern.run()
    assert [row["effect"] for row in modern.json("rules")] == ["goes to Sales, except its receipts and notices"]
    assert f"Move {len(GOODS)} older messages" in owner.card(action="file-older").header("Subject")

    (paid,) = arrives((LARCH, *receipt("belts")))
    assert modern.json("explain", paid)["belongs_in"] == RECEIPTS
    owner.drag(owner.find(paid), MONEY)
    modern.run()
    assert folders_of(owner, *arrives((LARCH, *offer("gloves")))) == ["Sales"], "nor does filing one end the rule"


def test_filing_all_that_is_sure_leaves_an_unread_alert(owner, modern, arrives):
    text = "Your card was declined, so we could not take the payment for your order. Please update it by tomorrow."
    alert, paid = arrives((KETTLE, "Thanks for your order", text), (KETTLE, *receipt("tin cups")))
    assert [modern.json("explain", one)["belongs_in"] for one in (alert, paid)] == [RECEIPTS, RECEIPTS]
    modern.cli("file-sure", "--yes")
    assert folders_of(owner, alert, paid) == ["INBOX", RECEIPTS]


def test_a_persons_message_that_a_platform_passes_on_waits(owner, modern, arrives):
    (message,) = arrives(
        ("Swapmarket", "Anna sent you a message", "I am outside your door with the bike, are you home?")
    )
    assert folders_of(owner, message) == ["INBOX"]


@pytest.mark.slow
@pytest.mark.parametrize("is_emptied", [False, True])
def test_junk_brings_no_mail_back_into_sight(owner, modern, is_emptied):
    for item in owner.read(OFFERS) + owner.read(NEWS_IN_POLISH):
        owner.flag(item, SEEN)  # as many clients do
        owner.drag(item, "Junk")
    modern.run()
    for item in owner.read("Junk") * is_emptied:
        owner.purge(item)
    modern.run()
    modern.run_after(days=40)
    new = [(LARCH, offer("vases")), (POLISH, PROMOCJA), (LARCH, receipt("vases"))]
    messages = owner.put("INBOX", [written(owner, sender, *words) for sender, words in new], ())
    modern.run()
    assert [owner.where(message) for message in messages] == [[OFFERS], [NEWS_IN_POLISH], ["INBOX"]]
    assert (modern.json("rules"), modern.json("status")["paused"]) == ([], None)
    assert "sound" in modern.cli("verify")
    owner.delete_folder(OFFERS)
    modern.run()
    assert sum(modern.learned().values()) == 37


@pytest.mark.slow
def test_a_receipt_that_goes_to_junk_is_unlearned_and_so_is_an_offer_that_comes_out(owner, modern):
    moved = owner.read(RECEIPTS)[0], owner.read(OFFERS)[0]
    for item in moved:
        owner.drag(item, "Junk")
    modern.run()
    assert (modern.learned()[RECEIPTS], modern.learned()[OFFERS]) == (8, 12)
    owner.drag(owner.find(moved[1].mail["Message-ID"]), "INBOX")
    modern.run()
    assert modern.learned()[OFFERS] == 11
