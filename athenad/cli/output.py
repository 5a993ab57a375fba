"""Printing. Markup is off throughout, since most of what is printed was written by strangers."""

import json
import logging
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn
from rich.table import Table

from athenad.domain.cards import Section
from athenad.domain.shared_notes import ShowProgress, SyncProgress

log = logging.getLogger(__name__)

PROGRESS_LINE_SECONDS = 10


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2))


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]], title: str = "") -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column in columns:
        table.add_column(column, overflow="fold")
    for row in rows:
        table.add_row(*map(str, row))
    print(f"\n{title}" if title else "")
    Console(markup=False, emoji=False, highlight=False, width=None if sys.stdout.isatty() else 200).print(table)


def print_sections(sections: Iterable[Section]) -> None:
    for title, lines in sections:
        if not lines:
            continue
        print(f"\n{title}" if title else "")
        for line in lines:
            print(f"  {line}")


@contextmanager
def progress_bar() -> Iterator[ShowProgress]:
    """A bar on a terminal, and now and then a line in a log."""
    console = Console(stderr=True)
    bar = Progress(
        "Reading mail", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn(), console=console, transient=True
    )
    task, logged_at = bar.add_task(""), time.monotonic()

    def show(progress: SyncProgress) -> None:
        nonlocal logged_at
        done, total = progress.done, progress.total
        if console.is_terminal:
            bar.update(task, completed=done, total=total)
            if done < total:
                bar.start()
            else:
                bar.stop()
        elif time.monotonic() - logged_at > PROGRESS_LINE_SECONDS:
            logged_at = time.monotonic()
            log.info("Reading mail: %d of %d.", done, total)

    try:
        yield show
    finally:
        if console.is_terminal:
            bar.stop()
