"""The second process gives what the first would have, and is not needed."""

import random
from contextlib import closing

import pytest

from athenad.sync import second_core
from athenad.text.worker import Raw, read_all
from tests.support.athena import wait_for
from tests.support.owner import BILLS, FOLDERS, letter

MESSAGES = [Raw(letter(BILLS, random.Random(seed)), None) for seed in range(5)]
MESSAGES.insert(2, Raw(b"Subject: =?utf-7?Q?+2AA-?=\r\n\r\nHalf a character.", None))


def plain(reads):
    return [str(read) if isinstance(read, Exception) else (read.mail, read.features.terms.tolist()) for read in reads]


def test_it_reads_as_the_first_does(monkeypatch):
    monkeypatch.setattr(second_core, "read_all", lambda *_: pytest.fail("it was read here"))
    monkeypatch.setattr(second_core, "PIECE", 2)
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    with closing(second_core.Parser()) as parser:
        parser.expect(second_core.WORTH_A_PROCESS)
        parsing = parser.submit(MESSAGES, 10**10)
        wait_for(parsing.done)
        assert plain(parsing.result()) == plain(read_all(MESSAGES, 10**10))


def test_the_first_reads_what_the_second_has_not_begun_instead_of_waiting(monkeypatch):
    read_here = []
    monkeypatch.setattr(second_core, "read_all", lambda piece, now: read_here.append(piece) or read_all(piece, now))
    monkeypatch.setattr(second_core, "PIECE", 1)
    monkeypatch.setattr("os.cpu_count", lambda: 2)
    with closing(second_core.Parser()) as parser:
        parser.expect(second_core.WORTH_A_PROCESS)
        assert plain(parser.submit(MESSAGES, 10**10).result()) == plain(read_all(MESSAGES, 10**10))
    assert read_here


@pytest.mark.parametrize("program", ["import sys; sys.stdin.buffer.read(10)", "print('nonsense'); input()"])
def test_one_that_fails_is_done_without(monkeypatch, program):
    monkeypatch.setattr(second_core, "_SERVE", program)
    with closing(second_core.Parser()) as parser:
        parser.expect(second_core.WORTH_A_PROCESS)
        futures = [parser.submit(MESSAGES, 10**10) for _ in range(4)]
        assert [plain(future.result()) for future in futures] == [plain(read_all(MESSAGES, 10**10))] * 4


@pytest.mark.slow
def test_a_sync_through_it(owner, athena, monkeypatch):
    monkeypatch.setattr(second_core, "WORTH_A_PROCESS", 1)
    monkeypatch.setattr("athenad.sync.fetching.FIRST_CHUNK", 1)
    owner.fill_usual()
    with athena.cycle() as cycle:
        cycle.read_everything()
    assert athena.learned() == dict.fromkeys(FOLDERS, 14)
