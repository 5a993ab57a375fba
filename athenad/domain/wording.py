"""Phrases that all messages to the owner share."""


def count(number: int, noun: str = "message") -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
