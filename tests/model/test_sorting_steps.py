"""The two steps that sort a pile among a few targets, on generated mail."""

from dataclasses import replace

import numpy as np
import pytest

from athenad.model.topics import affinity, partition, remainder
from tests.support.lessons import features

THEMES = ("Garden", "Choir", "Cycling", "Family")
FIRST, SECOND = (partition.sort_pile, partition.cut([])), (remainder.sort_remainder, remainder.CUT)
either_step = pytest.mark.parametrize("step", [FIRST, SECOND], ids=["first", "second"])


def mail(theme, count, kind="pile"):
    return [features(theme, f"{kind} {theme} {i}") for i in range(count)]


def examples(themes, count=3):
    return [mail(theme, count, "example") for theme in themes]


def blended(*messages):
    """One message with the terms of all."""
    terms = np.unique(np.concatenate([one.terms for one in messages]))
    return replace(messages[0], terms=terms, counts=np.ones(len(terms), np.uint8))


def filed(step, pile, known):
    """Each message's target, or None if it stays."""
    sort, cut = step
    return [int(target) if margin >= cut else None for target, margin in zip(*sort(pile, known), strict=True)]


@either_step
@pytest.mark.parametrize("targets", [1, 2, 3, 4])
def test_each_theme_goes_to_its_target_and_the_others_stay(step, targets):
    pile = [one for theme in THEMES for one in mail(theme, 20)]
    expected = [number if number < targets else None for number in range(len(THEMES)) for _ in range(20)]
    assert filed(step, pile, examples(THEMES[:targets])) == expected


def test_the_second_step_finishes_a_pile_that_is_all_on_the_one_topic():
    pile, (known,) = mail("Garden", 40), examples(["Garden"])
    targets = filed(FIRST, pile, [known])
    moved = [one for one, target in zip(pile, targets, strict=True) if target is not None]
    left = [one for one, target in zip(pile, targets, strict=True) if target is None]
    assert filed(SECOND, left, [known + moved]).count(None) <= len(pile) / 10


@pytest.mark.parametrize("targets", [1, 2])
@pytest.mark.parametrize("foreign", [0, 50, 100, 400], ids=["none", "a third", "half", "most"])
@pytest.mark.slow
def test_what_the_second_step_offers_is_right_beside_a_like_topic_that_has_no_target(targets, foreign):
    own = [one for theme in THEMES[:targets] for one in mail(theme, 100 // targets)]
    like_garden = map(blended, *(mail(theme, foreign, "foreign") for theme in ("Garden", "Cycling", "Family")))
    truth = [number for number in range(targets) for _ in range(100 // targets)] + [None] * foreign
    found = filed(SECOND, [*own, *like_garden], examples(THEMES[:targets], 50))
    is_right = [target == true for target, true in zip(found, truth, strict=True) if target is not None]
    assert sum(is_right) >= 0.85 * len(is_right)
    assert foreign or found == truth


def test_the_second_step_leaves_mail_that_is_torn_between_targets():
    known = examples(["Garden", "Garden", "Choir"], 24)
    assert filed(SECOND, mail("Garden", 30) + mail("Choir", 10), known) == [None] * 30 + [2] * 10


def test_crowds_of_near_copies_are_filed_by_the_first_step():
    pile = [one for theme in THEMES for one in mail(theme, 2)] * 30
    assert filed(FIRST, pile, examples(THEMES[:3], 11)) == [0, 0, 1, 1, 2, 2, None, None] * 30


@pytest.mark.slow
@either_step
@pytest.mark.parametrize("targets", [1, 3])
@pytest.mark.parametrize("strangers", [1, 2, 5, 24])
def test_strangers_stay_even_if_nothing_else_is_left(step, targets, strangers):
    assert filed(step, mail("Family", strangers), examples(THEMES[:targets], 24)) == [None] * strangers


@either_step
def test_a_last_message_that_belongs_is_filed(step):
    assert filed(step, mail("Choir", 1), examples(THEMES, 24)) == [1]


@either_step
def test_nothing_to_sort_or_nothing_to_go_by(step):
    (one,) = mail("Garden", 1)
    wordless = replace(one, terms=one.terms[:0], counts=one.counts[:0])
    assert filed(step, [], examples(THEMES)) == []
    assert filed(step, [one], []) == filed(step, [one], [[]]) == [None]
    assert filed(step, [wordless], [[wordless]]) == filed(step, [wordless], examples(THEMES)) == [None]
    assert filed(step, [one], [[], *examples(THEMES, 11)]) == [1]


@either_step
def test_mail_beyond_the_sample_is_sorted_alike_and_the_same_every_time(step, monkeypatch):
    monkeypatch.setattr(affinity, "SAMPLE", 100)
    monkeypatch.setattr(affinity, "MAX_EXAMPLES", 50)
    pile = [one for in_turn in zip(*(mail(theme, 60) for theme in THEMES), strict=True) for one in in_turn]
    known = examples(THEMES[:3], 30)
    assert filed(step, pile, known) == [0, 1, 2, None] * 60
    sort, _ = step
    assert np.array_equal(sort(pile, known).margin, sort(pile, known).margin)
