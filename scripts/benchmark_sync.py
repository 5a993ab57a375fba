"""A first sync from Dovecot: its time, memory and disk, beside a bare FETCH and mbsync downloading the same mail.

python -m scripts.benchmark_sync [--messages 10000 100000] [--delay 50] [--only init] [--keep DIRECTORY]
python -m scripts.benchmark_sync --real enron spamassassin-ham [--only once] [--runs 3] [--against CLONE]
"""

import argparse
import compileall
import imaplib
import shutil
import subprocess
import time
from pathlib import Path

from athenad.engine import state
from athenad.engine.learn import Learner
from scripts import usage
from scripts.bench import add_keep_option, bench, generated, real
from tests.support.athena import COMMAND
from tests.support.servers import PASSWORD

TITLES = {"init": "first sync and learning", "once": "the same, with reports and cards"}


def bare_fetch_seconds(athena, messages):
    """One command for all of each folder, through imaplib, and nothing is done with it."""
    started, fetched = time.perf_counter(), 0
    with imaplib.IMAP4("127.0.0.1", athena.config.account.port) as imap:
        imap.login(athena.account.user, PASSWORD)
        for line in imap.list()[1]:
            name = line.partition(b'"/" ')[2]
            is_of_mail = b"Noselect" not in line and not name.lstrip(b'"').startswith(b"Athena")
            if is_of_mail and int(imap.select(name, readonly=True)[1][0]):
                fetched += sum(isinstance(part, tuple) for part in imap.fetch("1:*", "(BODY.PEEK[])")[1])
    assert fetched == messages
    return time.perf_counter() - started


def mbsync_seconds(athena, messages):
    account, copy, settings = athena.config.account, athena.directory / "copy", athena.directory / "mbsyncrc"
    copy.mkdir()
    settings.write_text(
        f"FSync no\n\nIMAPStore far\nHost 127.0.0.1\nPort {account.port}\nUser {account.user}\nPass {PASSWORD}\n"
        f"SSLType None\nAuthMechs LOGIN\n\nMaildirStore near\nPath {copy}/\nInbox {copy}/INBOX\n"
        "SubFolders Verbatim\n\nChannel all\nFar :far:\nNear :near:\nPatterns * !Athena*\n"
        "Create Near\nSync Pull\nSyncState *\n"
    )
    seconds = usage.of_command(["mbsync", "-q", "-c", settings, "all"]).seconds
    assert sum(1 for _ in copy.glob("**/cur/*,U=*")) == messages
    shutil.rmtree(copy)
    return seconds


def init_command(athena):
    account, directory = athena.config.account, athena.directory
    login = ["--host", f"127.0.0.1:{account.port}", "--security", "none", "--password-file", directory / "password"]
    files = ["-c", directory / "init.yaml", "--state-dir", athena.config.state]
    return [*COMMAND, "init", account.user, "--no-input", *login, *files]


def megabytes_in(directory):
    return sum(file.stat().st_size for file in directory.iterdir()) / 1024**2


def measure(at, options):
    def say(name, value):
        print(f"{at.messages:>9,} messages, {options.delay:.0f} ms delay | {name}: {value}", flush=True)

    athena, baselines = at.athena, {"a bare FETCH": bare_fetch_seconds(at.athena, at.messages)}
    if not options.no_mbsync:
        baselines["mbsync"] = mbsync_seconds(athena, at.messages)
    for name in [options.only] if options.only else TITLES:
        command = init_command(athena) if name == "init" else at.run_once
        if options.against:
            baselines[options.against.name] = first_run(athena, of_another_clone(options.against, command)).seconds
        used = first_run(athena, command)
        say(TITLES[name], f"{used.seconds:.1f} s; {used.processor_seconds:.1f} s of processor time")
        for other, seconds in baselines.items():
            say(f"… against {other}", f"{used.seconds / seconds:.2f} x {seconds:.2f} s")
        say("… peak memory", f"{used.peak:.0f} MB; of the largest process, {used.peak_of_largest:.0f} MB")
    say("disk", f"{megabytes_in(athena.config.state):.0f} MB")
    with state.shared(athena.config) as store:
        tables = Learner(store).model.tables
        say("learned", f"{tables.size:,} in {tables.filled_folders} folders, {len(tables.vocabulary.keys):,} terms")


def first_run(athena, command):
    """Without a store, and without the cards of the run before."""
    shutil.rmtree(athena.config.state, ignore_errors=True)
    (athena.directory / "init.yaml").unlink(missing_ok=True)
    shutil.rmtree(athena.account.home / "Maildir/Athena", ignore_errors=True)
    return usage.of_command(command)


def of_another_clone(clone, command):
    compileall.compile_dir(clone / "athenad", quiet=1)
    return ["env", f"PYTHONPATH={clone.absolute()}", "PYTHONSAFEPATH=1", *command]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--messages", nargs="+", type=int, default=[10_000, 100_000])
    parser.add_argument("--real", nargs="+", type=Path, help="exports to serve together, instead of generated mail")
    parser.add_argument("--delay", type=float, default=0, help="milliseconds added to each round trip")
    parser.add_argument("--only", choices=TITLES, help="`init`, or `run --once`")
    parser.add_argument("--no-mbsync", action="store_true")
    parser.add_argument("--against", type=Path, help="a clone of another release, which runs just before each run")
    parser.add_argument("--runs", type=int, default=1)
    add_keep_option(parser)
    options = parser.parse_args()
    for write in [real(options.real)] if options.real else [generated(n, options.keep) for n in options.messages]:
        with bench(write, delay=options.delay / 1000) as at:
            if not options.delay:  # the tap would only take processor time
                at.athena.configure(account={"port": at.athena.account.port})
            subprocess.run(["sync"], check=True)  # so that nobody waits for the mailbox to reach the disk
            for _ in range(options.runs):
                measure(at, options)


if __name__ == "__main__":
    main()
