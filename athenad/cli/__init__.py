"""The commands."""

import gc
import logging
import os
import sys
from io import TextIOWrapper

from athenad.domain.errors import AthenaError

OBJECTS_BETWEEN_COLLECTIONS = 20_000


def main() -> None:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # before numpy loads: its idle threads spin
    os.umask(0o077)
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # mail holds characters that the locale may lack
    from athenad.cli.app import app
    from athenad.cli.output import StandardError

    # A sync makes millions of short-lived objects and hardly a cycle, and the libraries' own are never garbage.
    gc.freeze()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    logging.basicConfig(format="%(message)s", stream=StandardError())
    logging.getLogger("athenad").setLevel(logging.INFO)
    try:
        app(prog_name="athenad")
    except AthenaError as error:
        print(f"athenad: {error}", file=sys.stderr)
        sys.exit(error.exit_code)
    except OSError as error:
        print(f"athenad: {error.filename or 'Input or output failed'}: {error.strerror}.", file=sys.stderr)
        sys.exit(1)
