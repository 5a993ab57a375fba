"""The classifier, its policy and topic discovery."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from athenad.domain.training import Suggested
from athenad.model.certainty.policy import Policy
from athenad.model.classifier.ranking import Blend, Choice
from athenad.model.classifier.tables import Tables
from athenad.model.topics import evolve
from athenad.model.topics.vectors import Space
from athenad.text.features import Lesson
from tests.support.lessons import DAY, features, generated


def trained(lessons):
    model = Blend()
    model.tables.add(lessons)
    return model


SOME = generated(3).lessons


@given(st.lists(st.tuples(st.integers(0, len(SOME) - 1), st.integers(0, 4)), max_size=40))
def test_after_any_changes_the_counts_equal_a_fresh_build(toggles):
    tables, held = Tables(), set()
    for toggle in toggles:
        tables.add([Lesson(SOME[toggle[0]].features, toggle[1])], -1 if toggle in held else 1)
        held ^= {toggle}
    fresh = trained([Lesson(SOME[index].features, folder) for index, folder in held]).tables
    assert tables.digest() == fresh.digest()
    fresh.add(SOME[:1])
    assert tables.digest() != fresh.digest()


@pytest.mark.parametrize(
    "change",
    [
        lambda model: model.tables.remove(SOME[:4]),
        lambda model: setattr(model, "weights", model.weights / 2),
        lambda model: setattr(model, "names", {0: "Choir rehearsal", 1: "Other"}),
        lambda model: setattr(model, "tables", trained(SOME[4:]).tables),
    ],
    ids=["lessons", "weights", "names", "tables"],
)
def test_a_ranking_is_remembered_only_while_the_model_stays_the_same(change):
    mail, asked_before, fresh = [features("Choir", i) for i in (1, 2, 1)], trained(SOME), trained(SOME)
    before = asked_before.rank(mail)
    change(asked_before)
    change(fresh)
    assert before != asked_before.rank(mail) == fresh.rank(mail)


def test_a_small_mailbox_and_a_folder_of_one_work_untuned():
    model = trained([*generated(16, ("Travel", "Choir", "Family")).lessons, Lesson(features("Garden", 0), 9)])
    assert all(
        ranking[0] > (1, 0.95) and ranking[0].folder == 1
        for ranking in model.rank([features("Choir", i) for i in range(5)])
    )
    assert [ranking[0].folder for ranking in model.rank([features("Garden", i) for i in range(1, 6)])] == [9] * 5


def test_mail_unlike_both_of_two_folders_is_uncertain():
    mail = generated(60, ("Travel", "Choir"))
    model = trained(mail.lessons)
    model.tune(mail.lessons)
    strangers = [features(theme, i) for theme in ("Garden", "Family", "stranger") for i in range(10)]
    assert max(ranking[0].certainty for ranking in model.rank(strangers)) < 0.9


@pytest.mark.parametrize(
    "header",
    [b"List-Id: <list%d.example>", b"Delivered-To: me+shop%d@home.example", b"References: <thread%d@mail.example>"],
)
def test_todays_headers_decide_where_the_text_cannot(header):
    model = trained([Lesson(features("Travel", i, header % (i % 2) + b"\n"), i % 2) for i in range(60)])
    new = [features("Travel", 100 + i, header % (i % 2) + b"\n", day=101) for i in range(20)]
    assert [ranking[0].folder for ranking in model.rank(new)] == [i % 2 for i in range(20)]


def test_a_folder_that_keeps_being_corrected_needs_more_certainty_for_a_while():
    history = [Suggested(0, 1, 0.98, corrected=True)] * 4 + [Suggested(0, 2, 0.98, corrected=True)]
    assert [Policy(0.95, history, DAY).is_sure([Choice(folder, 0.97)]) for folder in (1, 2)] == [False, True]
    assert Policy(0.95, history, 90 * DAY).is_sure([Choice(1, 0.97)])


def test_a_digest_prefers_breadth_to_copies():
    pile = [features("Choir", 0)] * 30 + [features(theme, i) for theme in ("Choir", "Garden") for i in range(1, 30)]
    vectors, earlier = Space(pile).vectors, []
    for _ in range(2):
        earlier.append(evolve.next_digest(vectors, earlier, np.random.default_rng(0)).rows)
    assert sorted(min(rows) < 59 for rows in earlier) == [False, True]
    assert sum(row < 30 for rows in earlier for row in rows) <= 1
