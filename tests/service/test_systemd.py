"""Both units under a live systemd, set up as docs/guides/systemd.md says. The tests share a machine, in order."""

import json
import random
import re

import pytest

from tests.support import machine as machines
from tests.support.owner import BILLS, FOLDERS, letter
from tests.support.servers import PASSWORD

DOVECOT = f"""
protocols = imap
listen = 127.0.0.1
ssl = no
auth_failure_delay = 0
mail_location = maildir:~/Maildir:LAYOUT=fs
passdb {{
  driver = static
  args = password={PASSWORD}
}}
userdb {{
  driver = static
  args = uid=nobody gid=nogroup home=/srv/mail/%u
}}
"""
ACCOUNTS = ("home", "work", "own")
HOME = "-c /etc/athenad/home.yaml"


def configuration(name):
    account = f"account:\n  host: 127.0.0.1\n  port: 143\n  security: none\n  user: {name}\n"
    return f"{account}  password_file: {name}.password\nstate_dir: /var/lib/athenad/{name}\n"


def from_the_guide(name):
    """The unit file that it shows under this name."""
    guide = (machines.PROJECT / "docs/guides/systemd.md").read_text()
    return re.search(rf"# /etc/systemd/system/{re.escape(name)}\n(.*?)(?=\n# /etc|```)", guide, re.DOTALL)[1]


@pytest.fixture(scope="module")
def machine(tmp_path_factory, pytestconfig):
    rng = random.Random(0)
    files = {"/etc/dovecot/dovecot.conf": DOVECOT} | {f"/srv/new/{n}": letter(BILLS, rng) for n in range(20)}
    for name in ACCOUNTS:
        for path in FOLDERS:
            files |= {f"/srv/mail/{name}/Maildir/{path}/cur/{n}:2,S": letter(path, rng, 30 + n) for n in range(14)}
    for name in (
        "athenad@.service.d/alert.conf",
        "athenad-alert@.service",
        "athenad-check@.service",
        "athenad-check@.timer",
    ):
        files[f"/etc/systemd/system/{name}"] = from_the_guide(name)
    files |= {f"/etc/athenad/{name}.yaml": configuration(name) for name in ("home", "work")}
    files["/usr/local/bin/mail"] = '#!/bin/sh\necho "$@" >>/var/log/alerts\ncat >>/var/log/alerts\n'
    with machines.booted(tmp_path_factory.mktemp("machine"), pytestconfig.cache.mkdir("debian"), files) as machine:
        machine.run("find /srv/mail -name cur -execdir mkdir new tmp ';'")
        machine.run("chown -R nobody: /srv/mail; chmod +x /usr/local/bin/mail")
        machine.run("athenad unit --system > /etc/systemd/system/athenad@.service; systemctl daemon-reload")
        yield machine


def it_files(machine, name="home"):
    """Once it has read the mailbox, since earlier mail stays where it is."""
    machine.until(f"doveadm mailbox status -u {name} messages Athena/Actions | grep -v =0")
    before = int(machine.run(f"doveadm search -u {name} mailbox {BILLS} | wc -l"))
    machine.run(f"new=$(ls /srv/new/* | head -1); doveadm save -u {name} < $new; rm $new")
    machine.until(f"test $(doveadm search -u {name} mailbox {BILLS} | wc -l) = {before + 1}")


def process_of(machine):
    return machine.run("systemctl show -P MainPID athenad@home")


def test_with_a_wrong_password_the_start_fails_loudly_and_is_not_tried_again(machine):
    machine.run("install -m 600 /dev/null /etc/athenad/home.password; echo wrong > /etc/athenad/home.password")
    machine.fails("systemctl start athenad@home")
    assert machine.run("systemctl show -P ActiveState -P ExecMainStatus athenad@home").split() == ["78", "failed"]
    assert "refused the login" in machine.run("journalctl -t athenad -p err -o cat")
    machine.until("grep 'refused the login' /var/log/alerts")


def test_it_starts_and_a_reload_makes_it_file(machine):
    machine.run(f"echo {PASSWORD} > /etc/athenad/home.password; systemctl enable --now athenad@home")
    machine.run(f"athenad status --check {HOME}")
    process = process_of(machine)
    machine.run("echo 'mode: move' >> /etc/athenad/home.yaml; systemctl reload athenad@home")
    machine.until("journalctl -t athenad -p info | grep 'in move mode'")
    it_files(machine)
    assert process_of(machine) == process


def test_a_faulty_reload_fails_and_the_old_configuration_stays(machine):
    process = process_of(machine)
    machine.run("echo 'mood: tag' >> /etc/athenad/home.yaml")
    machine.fails("systemctl reload athenad@home")
    machine.until("journalctl -t athenad -p err | grep 'the old one stays'")
    it_files(machine)
    machine.fails("sed -i '/mood/d; s/143/144/' /etc/athenad/home.yaml; systemctl reload athenad@home")
    machine.run("sed -i s/144/143/ /etc/athenad/home.yaml; systemctl reload athenad@home")
    assert process_of(machine) == process


def test_root_without_state_dir_is_told_where_it_looked(machine):
    machine.run("grep -v state_dir /etc/athenad/home.yaml > /etc/athenad/bare.yaml")
    assert "no store in /root/.local/state/athenad" in machine.fails("athenad status -c /etc/athenad/bare.yaml")
    machine.fails("ls /root/.local/state/athenad")


def test_it_starts_again_after_roots_backup_rebuild_and_restore(machine):
    machine.run(f"athenad backup /var/backups/home.sqlite3 {HOME}")
    assert machine.run("stat -c '%a %U' /var/backups/home.sqlite3") == "600 root"
    assert "Stop it first" in machine.fails(f"athenad restore /var/backups/home.sqlite3 {HOME}")
    machine.run("systemctl stop athenad@home; echo damage > /var/lib/athenad/home/athenad.sqlite3")
    assert "The store was damaged" in machine.run(f"athenad rebuild {HOME}")
    machine.run(f"athenad restore /var/backups/home.sqlite3 {HOME}")
    assert machine.run("find /var/lib/athenad/home/ -user root") == ""
    machine.run(f"athenad cleanup {HOME}; athenad resume {HOME}; systemctl start athenad@home")
    it_files(machine)
    assert len(json.loads(machine.run(f"athenad history --json {HOME}"))) == 3


def test_it_comes_back_after_a_kill(machine):
    process = process_of(machine)
    machine.run(f"kill -9 {process}")
    machine.until(f"systemctl is-active athenad@home && test $(systemctl show -P MainPID athenad@home) != {process}")
    it_files(machine)


def test_the_timers_check_raises_the_alert_only_while_something_is_wrong(machine):
    machine.run("rm /var/log/alerts; systemctl enable --now athenad-check@home.timer")
    machine.run(f"systemctl start athenad-check@home; test ! -e /var/log/alerts; athenad pause {HOME}")
    machine.fails("systemctl start athenad-check@home")
    machine.until("grep 'You paused it' /var/log/alerts")
    machine.run(f"athenad resume {HOME}")


def test_a_second_account_is_a_second_unit(machine):
    machine.run("cp -p /etc/athenad/{home,work}.password; echo 'mode: move' >> /etc/athenad/work.yaml")
    machine.run("systemctl enable --now athenad@work")
    it_files(machine, "work")


def as_the_user(machine, script):
    return machine.run(f"su - someone -c '{script}'")


def test_init_tells_a_user_to_linger_and_each_of_their_accounts_has_a_unit(machine):
    machine.run("useradd -m -s /bin/bash someone")
    init = f"echo {PASSWORD} | athenad init own --host 127.0.0.1:143 --security none --mode move --install"
    assert "loginctl enable-linger" in as_the_user(machine, init)
    machine.run("loginctl enable-linger someone")
    said = as_the_user(machine, init.replace("own", "spare") + " -c ~/.config/athenad/spare.yaml")
    assert "enable --now athenad-spare" in said and "enable-linger" not in said
    as_the_user(machine, "systemctl --user daemon-reload && systemctl --user enable --now athenad athenad-spare")
    as_the_user(machine, "systemctl --user reload athenad && systemctl --user disable --now athenad-spare")
    it_files(machine, "own")


def test_all_come_back_after_a_reboot(machine):
    boot = machine.run("cat /proc/sys/kernel/random/boot_id")
    machine.reboot()
    assert machine.run("cat /proc/sys/kernel/random/boot_id") != boot
    for name in ACCOUNTS:
        it_files(machine, name)


def test_the_removal_leaves_nothing_and_a_backup_sets_it_up_again(machine):
    machine.run(f"systemctl disable --now athenad@work athenad@home athenad-check@home.timer; athenad cleanup {HOME}")
    machine.run("systemctl clean --what=state athenad@home athenad@work")
    assert machine.run("find /var/lib -path '*athenad/*'; doveadm mailbox list -u home 'Athena*'") == ""
    machine.run("rm -r /var/lib/athenad /var/lib/private/athenad")  # as on a new machine
    machine.run(f"athenad restore /var/backups/home.sqlite3 {HOME}; systemctl start athenad@home")
    it_files(machine)
