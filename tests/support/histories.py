"""Plays a state machine's rules in a seeded order.

Hypothesis starts with the plainest histories, and needs dozens to reach every rule. One of ours takes seconds.
"""

import inspect
from collections import Counter


def rule(**choices):
    """Makes a method a step of histories. Each argument is picked from its choices."""

    def mark(method):
        method.choices = choices
        return method

    return mark


def precondition(holds):
    def mark(method):
        method.precondition = holds
        return method

    return mark


def rules_of(machine):
    return [method for _, method in inspect.getmembers(type(machine)) if hasattr(method, "choices")]


def play(machine, rng, steps, unblock):
    """Each rule once, and some again. One that may not run yet waits. Returns how often each ran, by name."""
    rules, ran = rules_of(machine), Counter()
    deck = rules + rng.choices(rules, k=steps - len(rules))
    rng.shuffle(deck)
    while deck:
        if not _playable(machine, deck):
            unblock()
        if not (step := _playable(machine, deck)):
            break
        deck.remove(step)
        arguments = {name: rng.choice(choices) for name, choices in step.choices.items()}
        print(step.__name__, arguments)  # pytest shows the history if it fails
        step(machine, **arguments)
        ran[step.__name__] += 1
    return ran


def _playable(machine, deck):
    return next((step for step in deck if not hasattr(step, "precondition") or step.precondition(machine)), None)
