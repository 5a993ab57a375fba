"""The two steps that sort a pile among a few targets, on generated mail."""

from dataclasses import replace

import numpy as np
import pytest

from athenad.model import affinity, partition, remainder
from tests.support.lessons import features

THEMES = ("Garden", "Choir", "Cycling", "Family")
STEPS = [(partition.sort_pile, partition.cut([])), (remainder.sort_remainder, remainder.CUT)]
either_step = pytest.mark.parametrize("step", STEPS, ids=["first", "second"])


def mail(theme, count, kind="pile"):
    return [features(theme, f"{kind} {theme} {i}") for i in range(count)]


def examples(themes, count=3):
    return [mail(theme, count, "example") for theme in themes]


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
    first, second = STEPS
    pile, (known,) = mail("Garden", 40), examples(["Garden"])
    targets = filed(first, pile, [known])
    moved = [one for one, target in zip(pile, targets, strict=True) if target is not None]
    left = [one for one, target in zip(pile, targets, strict=True) if target is None]
    assert filed(second, left, [known + moved]).count(None) <= len(pile) / 10


@either_step
def test_crowds_of_near_copies_are_filed(step):
    pile = [one for theme in THEMES for one in mail(theme, 2)] * 30
    assert filed(step, pile, examples(THEMES[:3], 11)) == [0, 0, 1, 1, 2, 2, None, None] * 30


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
    monkeypatch.setattr(affinity, "MAX_EXAMPLES", 15)
    pile = [one for in_turn in zip(*(mail(theme, 60) for theme in THEMES), strict=True) for one in in_turn]
    known = examples(THEMES[:3], 11)
    assert filed(step, pile, known) == [0, 1, 2, None] * 60
    sort, _ = step
    assert np.array_equal(sort(pile, known).margin, sort(pile, known).margin)
