"""A large generated mailbox whose vocabulary keeps growing, as real mail's does."""

import time
from collections.abc import Callable
from email.utils import formatdate
from functools import lru_cache
from itertools import product
from pathlib import Path

import numpy as np

from scripts import maildirs

FOLDERS = 200
YEARS = 20
ZIPF = 1.25  # about a million distinct words in 100,000 messages
LETTERS = "etaoinshrdlucmfwypvbgkqjxz"
THREE_LETTERS = ["".join(reversed(letters)) for letters in product(LETTERS, repeat=3)]


@lru_cache(maxsize=200_000)
def word(number: int) -> str:
    """The lowest digits, in base 26, of the number scrambled."""
    length, rest, letters = min(3 + number.bit_length() // 3, 12), number * 2654435761 + 12345, ""
    while len(letters) < length:
        rest, digits = divmod(rest, len(THREE_LETTERS))
        letters += THREE_LETTERS[digits]
    return letters[:length]


def message(rng: np.random.Generator, folder: int, date: float) -> bytes:
    def text(count: int) -> list[str]:
        ranks = rng.zipf(ZIPF, count) % 10**12
        topical = rng.random(count) < 0.15
        return list(map(word, np.where(topical, 1000 * (folder + 1) + ranks % 700, ranks).tolist()))

    def person() -> str:
        number = 10 * folder + int(rng.zipf(1.7)) if rng.random() < 0.85 else int(rng.zipf(1.2)) % 10**6
        return f"{word(5000 + number)}@{word(9000 + number // 10)}.example"

    body, sender, stamp = text(int(min(rng.lognormal(5.3, 0.9), 6000)) + 5), person(), formatdate(date)
    hops = "".join(
        f"Received: from relay{i}.example by mx{i}.example with ESMTPS id {rng.integers(1 << 60):x};\n\t{stamp}\n"
        for i in range(3)
    )
    return (
        f"Return-Path: <{sender}>\n{hops}From: {sender}\nTo: me@home.example\nCc: {person()}\nDate: {stamp}\n"
        f"Subject: {' '.join(text(6))}\nMessage-ID: <{rng.integers(1 << 62):x}@mail.example>\n"
        "MIME-Version: 1.0\nContent-Type: text/plain; charset=utf-8\n\n"
        + "\n".join(" ".join(body[i : i + 12]) for i in range(0, len(body), 12))
        + "\n"
    ).encode()


def write_maildir(home: Path, count: int, folders: int = FOLDERS) -> None:
    _write(home, count, folders, lambda folder: f"Folder{folder}", lambda folder: b"")


def write_inbox(home: Path, count: int, *, share_from_lists: float, folders: int = FOLDERS) -> None:
    """The same mail unfiled. About that share of the folders it would have had are mailing lists instead."""

    def list_id(folder: int) -> bytes:
        is_list = folder % 10 < 10 * share_from_lists
        return f"List-Id: <{word(folder)}.lists.example>\n".encode() if is_list else b""

    _write(home, count, folders, lambda folder: ".", list_id)


def _write(
    home: Path, count: int, folders: int, directory_of: Callable[[int], str], header_of: Callable[[int], bytes]
) -> None:
    rng, now = np.random.default_rng(count), time.time()
    maildirs.create(home, {directory_of(folder) for folder in range(folders)})
    popularity = 1 / np.arange(10, folders + 10)
    for number, folder in enumerate(rng.choice(folders, count, p=popularity / popularity.sum()).tolist()):
        date = now - YEARS * 365 * 86400 * (1 - number / count)
        maildirs.put(home, directory_of(folder), number, date, header_of(folder) + message(rng, folder, date))
    maildirs.hand_over(home)
