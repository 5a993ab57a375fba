"""The commands."""

import gc
import logging
import os
import signal
import sys
from io import TextIOWrapper

from athenad.cli import logs
from athenad.domain.errors import AthenaError

log = logging.getLogger(__name__)

OBJECTS_BETWEEN_COLLECTIONS = 20_000


def main() -> None:
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGHUP])  # it must not end a daemon that is still loading
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # before numpy loads: its idle threads spin
    os.umask(0o077)
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # mail holds characters that the locale may lack
    from athenad.cli.app import app

    # A sync makes millions of short-lived objects and hardly a cycle, and the libraries' own are never garbage.
    gc.freeze()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    logs.start()
    try:
        app(prog_name="athenad")
    except AthenaError as error:
        log.error("athenad: %s", error)
        sys.exit(error.exit_code)
    except OSError as error:
        log.error("athenad: %s: %s.", error.filename or "Input or output failed", error.strerror)
        sys.exit(1)
