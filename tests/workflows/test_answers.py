"""Each workflow's answer to each gesture, with no server and in both layouts."""

import pytest

from athenad.domain.cards import Verb
from athenad.domain.cards.layout import Layout, Style
from athenad.domain.folders import Status
from athenad.domain.mail import DAY, FLAGGED, SEEN
from athenad.domain.plan import Reason
from athenad.domain.rules.origins import Origin, OriginKind
from athenad.domain.settings import Mode
from athenad.workflows import dispatch
from athenad.workflows.base import Urgency
from athenad.workflows.sorting.project import projects
from tests.support.desk import moves
from tests.support.owner import BILLS, TRAVEL, WORK
from tests.support.tables import cases

pytestmark = pytest.mark.both_layouts

STAR, DISMISS, RESTORE = Verb.STAR, Verb.DISMISS, Verb.RESTORE
APPROVED, CORRECTED = Reason.APPROVED, Reason.CORRECTED


def a_card(desk, kind):
    """About a bill, and proposing Bills."""
    desk.configure(mode=Mode.MOVE if kind == "filed" else Mode.TAG)
    message = desk.put({"sent": "Sent", "draft": "Drafts", "misfiled": WORK}.get(kind, "INBOX"), BILLS)
    if kind in ("filed", "draft"):  # the compact layout has no card for a draft, or for a known sender's mail
        desk.configure(layout=Layout(style=Style.TREE))
    desk.work(Urgency.IDLE if kind == "misfiled" else Urgency.ROUTINE)
    desk.carry_out_moves()
    return desk.card(message=message, folder=BILLS)


# The kind of card and the gesture; then the moves, and whether that card is gone for good.
ON_MESSAGES = [
    ("inbox", STAR, [(BILLS, APPROVED)], False),
    ("inbox", DISMISS, [], True),
    ("inbox", WORK, [(WORK, APPROVED)], False),
    ("inbox", "Athena/Inbox/Travel", [(TRAVEL, APPROVED)], False),
    ("inbox", "Athena/Inbox/Uncategorized", [("Uncategorized", CORRECTED)], True),
    ("inbox", "INBOX", [], True),
    ("inbox", "Athena/Actions", [], False),
    ("inbox", "Drafts", [], False),
    ("filed", STAR, [], True),
    ("filed", DISMISS, [], True),
    ("filed", WORK, [(WORK, CORRECTED)], True),
    ("filed", "INBOX", [("INBOX", Reason.UNDO)], True),
    ("filed", "Athena/Actions", [], False),
    ("sent", STAR, [(BILLS, APPROVED)], False),
    ("sent", WORK, [(WORK, APPROVED)], False),
    ("sent", "Sent", [], True),
    ("sent", DISMISS, [], True),
    ("draft", STAR, [], False),
    ("draft", WORK, [], False),
    ("misfiled", STAR, [(BILLS, APPROVED)], True),
    ("misfiled", TRAVEL, [(TRAVEL, APPROVED)], True),
    ("misfiled", WORK, [], True),
    ("misfiled", DISMISS, [], True),
    ("misfiled", "Athena/Actions", [], False),
]


@pytest.mark.parametrize(("kind", "how", "expected", "is_gone"), ON_MESSAGES)
def test_a_card_for_a_message(desk, kind, how, expected, is_gone):
    card = a_card(desk, kind)
    assert moves(desk.answer([card], how)) == expected
    assert (card not in desk.cards()) is is_gone


@pytest.mark.parametrize("kind", ["inbox", "filed", "sent", "misfiled"])
def test_a_renamed_view_and_a_deleted_message_move_nothing(desk, kind):
    card = a_card(desk, kind)
    assert moves(desk.answer([card], TRAVEL, carried=True)) == []
    desk.move(card.message, None)
    assert moves(desk.answer([card], TRAVEL)) == []


@pytest.mark.parametrize("kind", ["inbox", "filed", "sent"])
def test_a_card_put_back_returns_and_a_star_for_a_deleted_folder_says_so(desk, kind):
    card = a_card(desk, kind)
    desk.answer([card], DISMISS), desk.answer([card], RESTORE)
    assert card in desk.cards()
    desk.delete_folder(BILLS)
    assert moves(desk.answer([card], STAR)) == []
    assert desk.card(action="result").subject == f"Not filed: {BILLS} is gone"


def test_a_star_on_a_filed_card_is_learned(desk):
    card = a_card(desk, "filed")
    assert desk.view().model.tables.size == 42
    desk.answer([card], STAR)
    assert desk.view().model.tables.size == 43


# The action and the gesture; then whether its card returns, and the other actions that appear.
ON_ACTIONS = [
    ("pause", STAR, False, {"resume"}),
    ("pause", DISMISS, True, set()),
    ("pause", WORK, True, set()),
    ("undo", STAR, True, {"result"}),
    ("undo", DISMISS, True, set()),
    ("guide", STAR, False, set()),
    ("guide", DISMISS, False, set()),
    ("guide", WORK, True, set()),
    ("check-folder", STAR, True, {"result"}),
    ("check-folder", DISMISS, True, set()),
    ("discover", STAR, False, {"result", "next-topic", "next-round", "file-rest", "leave-out", "cancel"}),
    ("discover", DISMISS, True, set()),
    ("discover", "Athena/Filed", True, set()),
    ("discover", "Sent", True, set()),
    ("drift", STAR, False, {"result", "next-topic", "next-round", "file-rest", "leave-out", "cancel"}),
    ("drift", DISMISS, False, set()),
    ("drift", WORK, True, set()),
    ("reorganize", STAR, False, {"result", "next-round", "file-rest", "cancel"}),
    ("reorganize", DISMISS, False, set()),
]


@pytest.mark.slow
@pytest.mark.parametrize(("action", "how", "returns", "appearing"), ON_ACTIONS)
def test_an_action_card(desk, action, how, returns, appearing):
    desk.make_folder("Hobby", started_at=None), desk.make_folder("New")
    desk.fill("Hobby", "Garden", 16, days_ago=200), desk.fill("Hobby", "Choir", 16)
    for message in desk.fill("Archive", "Cycling", 24)[:3]:
        desk.move(message, "New")
    desk.work(Urgency.IDLE)
    card, before = desk.cards(action=action)[0], {card.action for card in desk.cards()}
    assert moves(desk.answer([card], how)) == []
    desk.work(Urgency.IDLE)
    assert (card in desk.cards(), {card.action for card in desk.cards()} - before) == (returns, appearing)


@pytest.mark.parametrize(
    ("action", "said"), [("check-folder", "Hobby: nothing looks"), ("discover", "a topic in Hobby")]
)
def test_in_the_compact_layout_an_offer_is_dragged_to_its_folder(desk, layout, action, said):
    desk.make_folder("Hobby", started_at=None)
    desk.fill("Hobby", "Garden", 24), desk.fill("Archive", "Cycling", 24)
    card = next(card for card in desk.cards(action=action) if card.folder != "Hobby")
    assert moves(desk.answer([card], "Hobby")) == []
    desk.work(Urgency.IDLE)
    assert [said in result.subject for result in desk.cards(action="result")] == [True] * (layout == "compact")
    assert card in desk.cards()


def test_a_result_goes_when_it_is_read_or_old_but_a_newer_one_stays(desk):
    desk.answer([desk.card(action="undo")], STAR)
    first = desk.card(action="result")
    desk.now += 1
    desk.answer([desk.card(action="undo")], STAR), desk.answer([first], DISMISS)
    desk.answer([desk.card(action="result")], DISMISS)
    assert desk.cards(action="result") == []
    desk.answer([desk.card(action="undo")], STAR)
    desk.now += DAY
    desk.work(Urgency.IDLE)
    assert desk.store.db.read.value("SELECT count(*) FROM notes WHERE kind = 'result'") == 0


@pytest.fixture
def topics(desk):
    """The homes of two digests."""
    desk.fill("Archive", "Garden", 20), desk.fill("Archive", "Choir", 20)
    desk.answer([desk.card(action="discover")], STAR), desk.answer([desk.card(action="next-topic")], STAR)
    return [desk.make_folder(home).path for home in dict.fromkeys(card.home for card in desk.cards(kind="topic"))]


# How many of the first digest's cards, the gesture, and whether their folder was renamed; then the digests' sizes.
ON_TOPICS = {
    "one is starred": (1, STAR, False, [11, 11], []),
    "one is deleted": (1, DISMISS, False, [10, 11], []),
    "all are deleted": (11, DISMISS, False, [11], []),
    "one goes to the other topic": (1, "other", False, [10, 12], []),
    "all go to the other topic": (11, "other", False, [22], []),
    "one goes to a new topic": (1, "Athena/Topics/New", False, [10, 11, 1], []),
    "one goes to a real folder": (1, WORK, False, [10, 11], [(WORK, APPROVED)]),
    "the folder is renamed": (11, "Athena/Topics/New", True, [11, 11], []),
}


@pytest.mark.parametrize("count, how, carried, sizes, expected", **cases(ON_TOPICS))
def test_topic_cards(desk, topics, count, how, carried, sizes, expected):
    desk.make_folder("Athena/Topics/New")
    plan = desk.answer(desk.cards(home=topics[0])[:count], topics[1] if how == "other" else how, carried=carried)
    (project,) = projects(desk.view()).values()
    assert ([len(target.digest) for target in project.targets], moves(plan)) == (sizes, expected)
    assert (project.targets[0].path == "Archive/New") is carried


@pytest.mark.parametrize(("how", "right"), [(STAR, True), (DISMISS, False), ("other", False)])
def test_example_cards(desk, topics, how, right):
    desk.answer([desk.card(action="next-round")], STAR)
    card, *_, other = desk.cards(kind="example")
    desk.answer([card], desk.make_folder(other.home).path if how == "other" else how)
    (project,) = projects(desk.view()).values()
    assert [(e.message, e.right) for e in project.examples if e.right is not None] == [(card.message, right)]


@pytest.mark.parametrize(("action", "moved"), [("file-rest", 40), ("cancel", 0)])
def test_a_project_ends(desk, topics, action, moved):
    assert len(desk.answer([desk.card(action=action)], STAR).moves) == moved
    assert not desk.cards(action="undo", folder="Archive"), "nothing has moved yet"
    desk.now += 60
    assert (projects(desk.view()), len(desk.cards(action="undo", folder="Archive"))) == ({}, bool(moved))


@pytest.mark.parametrize(
    ("dropped_in", "expected"),
    [("Athena/Inbox/Travel", (TRAVEL, APPROVED)), ("Athena/Actions", (WORK, Reason.RESCUED))],
)
def test_real_mail_under_athena(desk, dropped_in, expected):
    desk.move(desk.put(WORK, WORK), dropped_in)
    assert moves(desk.answer([], STAR)) == [expected]
    assert moves(desk.answer([], STAR)) == [], "it is on its way"


MOVE = {"mode": Mode.MOVE}
ARRIVALS = {
    "tag mode": ({}, BILLS, 0, []),
    "sure": (MOVE, BILLS, 0, [(BILLS, Reason.FILED)]),
    "unsure": (MOVE, "stranger", 0, [("Uncategorized", Reason.UNSURE)]),
    "read": (MOVE, BILLS, SEEN, []),
    "starred": (MOVE, "stranger", FLAGGED, []),
    "too soon": (MOVE | {"move_after": 60}, BILLS, 0, []),
    "kept in the inbox": (MOVE | {"staying": (Origin(OriginKind.SENDER, "chess.example"),)}, "stranger", 0, []),
    "over the hour's limit": (MOVE | {"max_moves_per_hour": 0}, BILLS, 0, []),
}


@pytest.mark.parametrize("settings, theme, flags, expected", **cases(ARRIVALS))
def test_an_arrival(desk, settings, theme, flags, expected):
    desk.configure(**settings)
    desk.put("INBOX", theme, flags=flags)
    desk.work(Urgency.AT_ONCE)
    assert [(entry.target_path, entry.reason) for entry in desk.store.journal.latest()] == expected


def test_sent_mail_that_has_been_filed_does_not_pass_for_a_draft(desk):
    desk.answer([a_card(desk, "sent")], STAR)
    desk.carry_out_moves()
    assert desk.cards(kind="sent") == []


def test_a_drifting_folder_whose_status_is_unknown_keeps_its_card_and_makes_no_work(desk):
    hobby = desk.make_folder("Hobby")
    desk.fill("Hobby", "Garden", 16, days_ago=200), desk.fill("Hobby", "Choir", 16)
    desk.work(Urgency.IDLE)
    desk.store.folders.set_status(hobby.id, Status())
    assert not dispatch.due(desk.view(), Urgency.IDLE)
    assert desk.card(action="drift").folder == "Hobby"


@pytest.mark.parametrize("special", ["Sent", "Drafts"])
def test_nothing_is_filed_in_sent_or_drafts_and_the_owner_is_told(desk, special):
    message = desk.put("INBOX", WORK)
    desk.work()
    assert moves(desk.answer([desk.card(message=message)], special)) == []
    assert desk.card(action="result").subject == f"Not filed in {special}"
