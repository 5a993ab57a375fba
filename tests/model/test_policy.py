"""When a suggestion is sure, and why not."""

import random
from dataclasses import replace

import pytest

from athenad.demo.mailbox import FILED, THEMES, Theme, write
from athenad.domain.mail import HOUR
from athenad.domain.sender import Sender
from athenad.domain.shared_notes import Tally
from athenad.domain.training import Suggested
from athenad.engine.learn import Learner
from athenad.model.certainty import policy
from athenad.model.certainty.policy import Opinion, Policy
from athenad.model.certainty.track_record import Tried, needed_certainty, tally
from athenad.model.classifier.ranking import Blend, Choice
from athenad.text.features import Lesson, extract
from athenad.text.parse import parse
from tests.support.lessons import DAY, START, features, generated

NOW = START + 101 * DAY
TRAVEL = FILED.index("Travel")
GOOD_RECORD = (Tally(99, right=1000, wrong=0),)


class Convinced(Blend):
    """Suggests Travel for everything, so that only the policy decides."""

    def __init__(self, certainty, lessons=()):
        super().__init__()
        self.tables.add([*generated(28, FILED).lessons, *lessons])
        self.certainty, self.track_record = certainty, GOOD_RECORD

    def rank(self, messages):
        return [[Choice(TRAVEL, self.certainty)] for _ in messages]


def letters(theme, count, *, apart=10, start=NOW, head=b"", **fields):
    rng = random.Random(0)
    mails = [parse(head + write(theme, rng, start + i * apart)) for i in range(count)]
    return [extract(replace(mail, **fields), mail.date) for mail in mails]


def opinions(model, messages, unconfirmed=None, history=()):
    return Policy(0.95, history, NOW).opinions(model, messages, messages if unconfirmed is None else unconfirmed)


def doubts(*arguments, **options):
    return [opinion.doubt for opinion in opinions(*arguments, **options)]


def from_the_airline(theme):
    return Theme("Blue Air <tickets@blueair.example>", theme.subjects, theme.sentences)


@pytest.mark.slow
@pytest.mark.parametrize("count", [10, 300])
@pytest.mark.parametrize("theme", FILED)
def test_a_flood_of_a_known_theme_stays_sure(theme, count):
    mail, model = generated(28, FILED), Blend()
    model.tables.add(mail.lessons)
    model.tune(mail.lessons)
    found = opinions(model, letters(THEMES[theme], count, apart=0))
    assert sum(one.is_sure and one.ranking[0].folder == FILED.index(theme) for one in found) >= 0.97 * count


UNBACKED = {
    "another topic from a regular": letters(from_the_airline(THEMES["Choir"]), 30),
    "short notes from a regular": letters(from_the_airline(THEMES["Travel"]), 30, subject="", text="seat luggage"),
    "the usual text from a new sender": letters(THEMES["Travel"], 30, sender=Sender.at("new@else.example")),
    "the usual text from no sender": letters(THEMES["Travel"], 30, sender=Sender.at("")),
}


@pytest.mark.parametrize("kind", UNBACKED)
def test_only_the_start_of_a_burst_without_backing_is_sure_however_certain(kind):
    found = opinions(Convinced(1), UNBACKED[kind])
    assert [one.is_sure for one in found] == [True] * 4 + [False] * 26
    assert [one.doubt for one in found] == [""] * 4 + [policy.IN_A_BURST] * 26


def test_each_look_alike_asks_for_more_certainty():
    assert doubts(Convinced(0.98), letters(THEMES["Choir"], 3)) == ["", "", policy.IN_A_BURST]


def test_the_same_mail_spread_over_hours_is_no_burst():
    assert doubts(Convinced(0.96), letters(THEMES["Choir"], 10, apart=HOUR + 1)) == [""] * 10


def test_mail_for_other_folders_is_no_look_alike():
    model = Blend()
    model.tables.add(generated(28, FILED).lessons)
    trip = letters(THEMES["Travel"], 1, start=NOW + 600, sender=Sender.at("new@else.example"))
    assert opinions(model, trip, letters(THEMES["Family"], 20))[0].is_sure
    assert doubts(model, trip, letters(THEMES["Travel"], 20)) == [policy.IN_A_BURST]


@pytest.mark.parametrize("head", [b"List-Id: <trips.example>\n", b"References: <trip@mail.example>\n"])
def test_a_list_or_thread_that_always_went_there_backs_a_burst(head):
    model = Convinced(0.96, [Lesson(features("Travel", i, head), TRAVEL) for i in range(3)])
    assert doubts(model, letters(THEMES["Choir"], 30, head=head)) == [""] * 30


def test_a_burst_of_a_senders_usual_short_notice_stays_sure():
    notice = {"sender": Sender.at("gate@airport.example"), "subject": "Gate changed", "text": "Proceed promptly"}
    filed = letters(THEMES["Travel"], 5, start=START, apart=DAY, **notice)
    model = Convinced(0.96, [Lesson(one, TRAVEL) for one in filed])
    assert doubts(model, letters(THEMES["Travel"], 30, **notice)) == [""] * 30


def test_an_opinion_depends_neither_on_later_mail_nor_on_the_batch_nor_on_meeting_itself():
    model, burst = Convinced(0.985), letters(THEMES["Choir"], 6)
    together = opinions(model, burst)
    assert {one.is_sure for one in together} == {True, False}
    for i, message in enumerate(burst):
        for unconfirmed in (burst[:i], burst[::-1], letters(THEMES["Choir"], 6)):
            assert opinions(model, [message], unconfirmed) == [together[i]]


def test_a_very_short_message_needs_more_certainty():
    note = letters(THEMES["Choir"], 1, subject="Tonight", text="See you there")
    assert [doubts(Convinced(certainty), note) for certainty in (0.96, 0.99)] == [[policy.TOO_SHORT], [""]]


def test_a_poor_record_and_recent_corrections_are_each_named():
    model, message = Convinced(0.96), letters(THEMES["Travel"], 1)
    corrections = [Suggested(NOW - DAY, TRAVEL, 0.98, corrected=True)] * 4
    assert doubts(model, message) == [""]
    assert doubts(model, message, history=corrections) == [policy.OFTEN_CORRECTED]
    model.track_record = (Tally(97, right=900, wrong=100),)
    assert doubts(model, message) == [policy.UNPROVEN]


def test_below_the_threshold_there_is_no_doubt_to_name():
    assert {(one.is_sure, one.doubt) for one in opinions(Convinced(0.9), letters(THEMES["Choir"], 9))} == {(False, "")}
    assert opinions(Blend(), letters(THEMES["Choir"], 1)) == [Opinion([], is_sure=False)]


@pytest.mark.parametrize(
    ("right", "wrong", "threshold", "needed"),
    [
        (0, 0, 0.95, 0.97),
        (1000, 10, 0.95, 0.95),
        (839, 61, 0.95, 0.977),
        (0, 1000, 0.95, 0.9875),
        (839, 61, 0.8, 0.8),
        (839, 61, 1, 1),
    ],
)
def test_the_record_raises_the_threshold_as_far_as_it_was_missed(right, wrong, threshold, needed):
    never_sure = [Tried(0.5, was_right=False)] * 500
    record = tally([Tried(1, was_right=True)] * right + [Tried(0.96, was_right=False)] * wrong + never_sure)
    assert needed_certainty(record, threshold) == pytest.approx(needed, abs=0.001)


def test_the_record_survives_a_restart(desk):
    learner = desk.learner
    desk.view()
    assert learner.tune_if_due(0.95) and learner.model.track_record
    assert Learner(desk.store).model.track_record == learner.model.track_record
