"""A large generated mailbox whose vocabulary keeps growing, as real mail's does."""

import os
import time
from collections.abc import Callable
from email.utils import formatdate
from functools import cache
from pathlib import Path

import numpy as np

FOLDERS = 200
YEARS = 20
ZIPF = 1.25  # about a million distinct words in 100,000 messages
LETTERS = "etaoinshrdlucmfwypvbgkqjxz"


@cache
def word(number: int) -> str:
    length, number = 3 + number.bit_length() // 3, number * 2654435761 + 12345
    return "".join(LETTERS[number // 26**i % 26] for i in range(min(length, 12)))


def message(rng: np.random.Generator, folder: int, date: float) -> bytes:
    def text(count: int) -> list[str]:
        ranks = rng.zipf(ZIPF, count) % 10**12
        topical = rng.random(count) < 0.15
        return [word(rank) for rank in np.where(topical, 1000 * (folder + 1) + ranks % 700, ranks).tolist()]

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


def write_maildir(home: Path, count: int) -> None:
    _write(home, count, lambda folder: f"Folder{folder}", lambda folder: b"")


def write_inbox(home: Path, count: int, *, share_from_lists: float) -> None:
    """The same mail unfiled. About that share of the folders it would have had are mailing lists instead."""

    def list_id(folder: int) -> bytes:
        is_list = folder % 10 < 10 * share_from_lists
        return f"List-Id: <{word(folder)}.lists.example>\n".encode() if is_list else b""

    _write(home, count, lambda folder: ".", list_id)


def _write(home: Path, count: int, directory_of: Callable[[int], str], header_of: Callable[[int], bytes]) -> None:
    """Straight to disk, in Dovecot's layout with a directory for each folder."""
    rng, now, root = np.random.default_rng(count), time.time(), home / "Maildir"
    for directory in {root, *(root / directory_of(number) for number in range(FOLDERS))}:
        for part in ("cur", "new", "tmp"):
            (directory / part).mkdir(parents=True, exist_ok=True)
    popularity = 1 / np.arange(10, FOLDERS + 10)
    for number, folder in enumerate(rng.choice(FOLDERS, count, p=popularity / popularity.sum()).tolist()):
        date = now - YEARS * 365 * 86400 * (1 - number / count)
        content = header_of(folder) + message(rng, folder, date)
        name = f"{int(date)}.{number}.bench,S={len(content)},W={len(content) + content.count(10)}:2,S"
        (root / directory_of(folder) / "cur" / name).write_bytes(content)
    owner = home.parent.stat()
    for path in [home, *home.rglob("*")]:
        os.chown(path, owner.st_uid, owner.st_gid)
