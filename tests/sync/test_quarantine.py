"""Which messages are fetched alone after a hang-up."""

from athenad.sync.fetching import Quarantine


def test_a_batch_becomes_suspect_and_its_first_is_given_up_at_the_third_strike():
    quarantine = Quarantine().hung_up_on(range(64))
    assert quarantine == Quarantine(tuple(range(64)))
    verdicts = [(quarantine := quarantine.hung_up_on([])).gives_up_on_first for _ in range(3)]
    assert verdicts == [False, False, True]
    assert quarantine.past_first() == Quarantine(tuple(range(1, 64)))


def test_strikes_are_not_inherited_by_the_next_suspect():
    quarantine = Quarantine((9, 8, 7), strikes=3)
    assert quarantine.among({9, 7}) == Quarantine((9, 7), strikes=3)
    assert quarantine.among({8, 7}) == Quarantine((8, 7))
