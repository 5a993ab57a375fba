"""Has large downloads parsed by a second process, while this one fetches and stores.

A pool from `multiprocessing` would outlive a daemon that is killed, and needs a third process.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress

from athenad.domain.errors import Unreadable
from athenad.text.worker import Raw, Read, read_all

WORTH_A_PROCESS = 1000  # messages
MAX_WAITING = 2  # chunks; then this process reads the next itself
PIPE_BYTES = 1024 * 1024  # each time that a pipe is full, our thread waits for the interpreter's lock

_SERVE = "from athenad.text.worker import serve; serve()"

Reads = list[Read | Unreadable]


class Parser:
    """It gives the same results without the process, and does without if that fails."""

    def __init__(self) -> None:
        self._stack = ExitStack()
        self._thread = self._stack.enter_context(ThreadPoolExecutor(max_workers=1))
        self._process: subprocess.Popen[bytes] | None = None
        self._expected = 0
        self._waiting: list[Future[Reads]] = []

    def close(self) -> None:
        if self._process:
            self._process.kill()
        self._thread.shutdown(cancel_futures=True)
        with suppress(BrokenPipeError):
            self._stack.close()

    def expect(self, messages: int) -> None:
        self._expected += messages
        if self._process is None and self._expected >= WORTH_A_PROCESS and (os.cpu_count() or 1) > 1:
            with suppress(OSError):
                self._process = self._stack.enter_context(_start())

    def submit(self, messages: Sequence[Raw], now: float) -> Future[Reads]:
        self._waiting = [future for future in self._waiting if not future.done()]
        if self._process and self._process.poll() is None and len(self._waiting) < MAX_WAITING:
            self._waiting.append(self._thread.submit(_ask, self._process, messages, now))
            return self._waiting[-1]
        done = Future[Reads]()
        done.set_result(read_all(messages, now))
        return done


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


def _ask(process: subprocess.Popen[bytes], messages: Sequence[Raw], now: float) -> Reads:
    assert process.stdin and process.stdout
    try:
        process.stdin.write(pickle.dumps((messages, now)))
        process.stdin.flush()
        return pickle.load(process.stdout)
    except (OSError, EOFError, pickle.UnpicklingError):
        process.kill()
        return read_all(messages, now)
