"""Has large downloads parsed by a second process, while this one fetches and stores, and parses when it would wait.

A pool from `multiprocessing` would outlive a daemon that is killed, and needs a third process.
"""

import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from threading import Lock

from athenad.domain.errors import Unreadable
from athenad.text.worker import Raw, Read, read_all

WORTH_A_PROCESS = 1000  # messages
PIECE = 128  # messages that are parsed together
PIECES_UNDER_WAY = 2  # so that the process has its next before it has finished one
PIPE_BYTES = 1024 * 1024  # each time that a pipe is full, our thread waits for the interpreter's lock

_SERVE = "from athenad.text.worker import serve; serve()"

Reads = list[Read | Unreadable]


@dataclass
class _Piece:
    messages: Sequence[Raw]
    now: float
    reads: Future[Reads]

    def read_here(self) -> None:
        self.reads = Future()
        self.reads.set_result(read_all(self.messages, self.now))


class Parsing:
    """Of the messages of one `submit`."""

    def __init__(self, pieces: list[_Piece], lend_a_hand: Callable[[], bool]) -> None:
        self._pieces, self._lend_a_hand = pieces, lend_a_hand

    def done(self) -> bool:
        return all(piece.reads.done() for piece in self._pieces)

    def result(self) -> Reads:
        while not self.done() and self._lend_a_hand():
            pass
        return [read for piece in self._pieces for read in piece.reads.result()]


class Parser:
    """It gives the same results without the process, and does without if that fails."""

    def __init__(self) -> None:
        self._stack = ExitStack()
        self._threads = self._stack.enter_context(ThreadPoolExecutor(PIECES_UNDER_WAY))
        self._process: subprocess.Popen[bytes] | None = None
        self._writing, self._reading = Lock(), Lock()
        self._expected = 0
        self._queued: deque[_Piece] = deque()

    def close(self) -> None:
        if self._process:
            self._process.kill()
        self._threads.shutdown(cancel_futures=True)
        with suppress(BrokenPipeError):
            self._stack.close()

    def expect(self, messages: int) -> None:
        self._expected += messages
        if self._process is None and self._expected >= WORTH_A_PROCESS and (os.cpu_count() or 1) > 1:
            with suppress(OSError):
                self._process = self._stack.enter_context(_start())

    def submit(self, messages: Sequence[Raw], now: float) -> Parsing:
        while self._queued and self._queued[0].reads.done():
            self._queued.popleft()
        pieces = [_Piece(messages[start : start + PIECE], now, Future()) for start in range(0, len(messages), PIECE)]
        for piece in pieces:
            if self._process and self._process.poll() is None:
                piece.reads = self._threads.submit(self._ask, self._process, piece)
                self._queued.append(piece)
            else:
                piece.read_here()
        return Parsing(pieces, self._take_back_a_piece)

    def _take_back_a_piece(self) -> bool:
        """False if the process has begun them all."""
        while self._queued:
            if (piece := self._queued.popleft()).reads.cancel():
                piece.read_here()
                return True
        return False

    def _ask(self, process: subprocess.Popen[bytes], piece: _Piece) -> Reads:
        assert process.stdin and process.stdout
        try:
            with ExitStack() as its_turn_to_read:
                with self._writing:
                    process.stdin.write(pickle.dumps((piece.messages, piece.now)))
                    process.stdin.flush()
                    its_turn_to_read.enter_context(self._reading)  # the answers come in the order of the questions
                return pickle.loads(pickle.load(process.stdout))
        except (OSError, EOFError, TypeError, pickle.UnpicklingError):
            process.kill()
            return read_all(piece.messages, piece.now)


def _start() -> subprocess.Popen[bytes]:
    """In a session of its own, so that Ctrl-C reaches only us."""
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _SERVE],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
        pipesize=PIPE_BYTES,
        start_new_session=True,
    )
