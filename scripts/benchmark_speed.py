"""Speed and memory on Dovecot over loopback, beside mbsync downloading the same mailbox.

python -m scripts.benchmark_speed [--messages 10000 100000] [--delay 50] [--idle 120]
"""

import argparse
import os
import queue
import re
import shutil
import socket
import socketserver
import subprocess
import tempfile
import threading
import time
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import numpy as np

from athenad.engine import state
from athenad.engine.learn import Learner
from athenad.workflows.sorting import discover
from athenad.workflows.sorting.pile import Pile
from athenad.workflows.sorting.project import Project
from scripts import synthetic
from tests.support import servers
from tests.support.athena import COMMAND, Athena, wait_for
from tests.support.owner import Owner

ARRIVALS = 40
NOTICE = re.compile(rb"\* [1-9]\d* EXISTS|STATUS \"?INBOX\"? \(MESSAGES [1-9]")


@contextmanager
def tapped(port, delay):
    """A proxy that delays each direction by half the round trip, and logs (time, from the server?, bytes)."""
    log = []

    def carry(source, sink, from_server):
        line = queue.SimpleQueue()

        def deliver():
            with suppress(OSError):
                while (item := line.get())[1]:
                    time.sleep(max(0, item[0] - time.monotonic()))
                    log.append((time.monotonic(), from_server, item[1] if len(item[1]) < 4000 else item[1][:200]))
                    sink.sendall(item[1])
                sink.shutdown(socket.SHUT_RDWR)

        threading.Thread(target=deliver, daemon=True).start()
        with suppress(OSError):
            while data := source.recv(1 << 20):
                line.put((time.monotonic() + delay / 2, data))
        line.put((0, b""))

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", port)) as server:
                for side in (server, self.request):
                    side.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                threading.Thread(target=carry, args=(server, self.request, True), daemon=True).start()
                carry(self.request, server, False)

    with servers.threaded(Handler) as own_port:
        yield own_port, log


def timed(command):
    """Seconds, and peak resident memory in MB, which GNU time reads apart from this process's own."""
    started = time.monotonic()
    done = subprocess.run(["/usr/bin/time", "-f", "%M", *command], capture_output=True, text=True, check=True)
    return time.monotonic() - started, int(done.stderr.split()[-1]) / 1024


def mbsync(port, user, count, directory):
    (directory / "copy").mkdir()
    (directory / "mbsyncrc").write_text(
        f"FSync no\n\nIMAPStore far\nHost 127.0.0.1\nPort {port}\nUser {user}\nPass {servers.PASSWORD}\n"
        f"SSLType None\nAuthMechs LOGIN\n\nMaildirStore near\nPath {directory}/copy/\nInbox {directory}/copy/INBOX\n"
        "SubFolders Verbatim\n\nChannel all\nFar :far:\nNear :near:\nPatterns *\nCreate Near\nSync Pull\nSyncState *\n"
    )
    seconds, _ = timed(["mbsync", "-q", "-c", directory / "mbsyncrc", "all"])
    assert len(list(directory.glob("copy/*/cur/*"))) == count
    shutil.rmtree(directory / "copy")
    return seconds


def latencies(owner, log):
    """From the server's notice of new mail to its answer to our MOVE, as athenad's end of the line sees them."""
    rng, found = np.random.default_rng(0), []
    for _ in range(ARRIVALS):
        log.clear()
        owner.imap.append("INBOX", synthetic.message(rng, int(rng.integers(synthetic.FOLDERS)), time.time()))
        moved = wait_for(lambda: next((at for at, _, data in list(log) if b"COPYUID" in data), None))
        found.append(moved - next(at for at, from_server, data in log if from_server and NOTICE.search(data)))
        time.sleep(rng.uniform(1, 2))
    return found


def process_figures(pid):
    ticks = sum(map(int, Path(f"/proc/{pid}/stat").read_text().split()[13:15]))
    memory = dict(re.findall(r"(VmRSS|VmHWM):\s+(\d+)", Path(f"/proc/{pid}/status").read_text()))
    return ticks / os.sysconf("SC_CLK_TCK"), int(memory["VmRSS"]) / 1024, int(memory["VmHWM"]) / 1024


def digest_seconds(athena, sizes):
    """One digest from a pile of each size, its features read from the store included."""
    with athena.cycle() as cycle:
        view = cycle.view()
        for size in sizes:
            pile = Pile(view, view.folders.by_path["Folder0"])
            pile.messages = [message for message, _ in view.store.lessons.newest(limit=size)]
            started = time.monotonic()
            discover.next_topic(pile, Project(pile.source.id), ())
            yield len(pile.messages), time.monotonic() - started


def measure(account, count, delay, idle_seconds, directory):
    def say(name, value):
        print(f"{count:>7} messages, {delay * 1000:.0f} ms delay | {name}: {value}", flush=True)

    athena = Athena(account, directory)
    with tapped(account.port, delay) as (tap, log), closing(Owner(account)) as owner:
        port = tap if delay else account.port
        for folder in owner.folders():  # Dovecot builds its indexes now, not on either program's time
            owner.imap.select_folder(folder)
        baseline = mbsync(port, account.user, count, directory)
        say("mbsync", f"{baseline:.1f} s")
        init = [*COMMAND, "init", account.user, "--host", f"127.0.0.1:{port}", "--security", "none", "--no-input"]
        init += [
            "--password-file",
            directory / "password",
            "-c",
            directory / "init.yaml",
            "--state-dir",
            directory / "init",
        ]
        athena.configure(mode="move", account={"port": port})
        for name, command in (
            ("first sync and learning", init),
            ("the same, with reports and cards", [*COMMAND, "run", "--once", "-c", athena.path]),
        ):
            seconds, memory = timed(command)
            say(name, f"{seconds:.1f} s, {seconds / baseline:.2f} x mbsync, peak {memory:.0f} MB")
        with state.shared(athena.config) as store:
            say("vocabulary", f"{len(Learner(store).model.tables.vocabulary.keys):,} terms")

        athena.configure(account={"port": tap})
        log.clear()
        started = time.monotonic()
        with athena.daemon() as daemon:
            ready = time.monotonic() - started
            downloads = sum(data.count(b"BODY.PEEK[]") for _, _, data in log)
            say("restart to ready", f"{ready:.1f} s, {downloads} downloads, the new status card included")
            waits = latencies(owner, log)
            say(
                "notice to moved",
                f"median {np.median(waits) * 1000:.0f} ms, 95th percentile {np.percentile(waits, 95) * 1000:.0f} ms",
            )
            time.sleep(3)
            before, *_ = process_figures(daemon.pid)
            time.sleep(idle_seconds)
            after, resident, peak = process_figures(daemon.pid)
            say(
                "idle, just after activity",
                f"{(after - before) / idle_seconds:.2%} of a core; resident {resident:.0f} MB, peak {peak:.0f} MB",
            )
        with athena.cycle() as cycle:
            cycle.until_quiet()
            log.clear()
            cycle.run_pass()
            say("a pass with no change", f"{sum(not from_server for _, from_server, _ in log)} round trip")
        for size, seconds in digest_seconds(athena, (1000, 50_000)):
            say(f"a digest of {size:,}", f"{seconds:.2f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--messages", nargs="+", type=int, default=[10_000, 100_000])
    parser.add_argument("--delay", type=float, default=0, help="milliseconds added to each round trip")
    parser.add_argument("--idle", type=float, default=120, help="seconds to measure idling for")
    options = parser.parse_args()
    for count in options.messages:
        with servers.dovecot() as new_account, tempfile.TemporaryDirectory() as directory:
            account = new_account()
            synthetic.write_maildir(account.home, count)
            measure(account, count, options.delay / 1000, options.idle, Path(directory))


if __name__ == "__main__":
    main()
