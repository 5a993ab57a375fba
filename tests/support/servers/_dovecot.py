"""Dovecot 2.3, in many configurations."""

import grp
import os
import pwd
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from athenad.demo.server import free_port, listening
from tests.support.servers.common import PASSWORD, Account, Unavailable, copy_home, make_certificate, new_user

CAPABILITIES = "IMAP4rev1 LITERAL+ ENABLE IDLE NAMESPACE UIDPLUS UNSELECT MOVE CONDSTORE LIST-EXTENDED LIST-STATUS"


def _without(*names):
    return "imap_capability = " + " ".join(name for name in CAPABILITIES.split() if name not in names)


def _plugin(name, settings):
    return (
        f"mail_plugins = {name}\nprotocol imap {{\nmail_plugins = {name} imap_{name}\n}}\nplugin {{\n{settings}\n}}\n"
    )


DOVECOTS = {
    "dovecot": {},
    "dovecot-prefix": {"delimiter": ".", "prefix": "INBOX."},
    "dovecot-dot-tls": {"delimiter": ".", "security": "tls"},
    "dovecot-starttls-no-idle": {"security": "starttls", "extra": _without("IDLE")},
    "dovecot-no-move": {"extra": _without("MOVE") + " NOTIFY"},
    "dovecot-no-uidplus": {"extra": _without("UIDPLUS") + " NOTIFY"},
    "dovecot-no-condstore": {"extra": _without("CONDSTORE", "LIST-STATUS")},
    "dovecot-bare": {"extra": "imap_capability = IMAP4rev1"},
}
TLS_DOVECOTS = [name for name, options in DOVECOTS.items() if "security" in options]
# Only the tests that name these run on them.
SPECIAL_DOVECOTS = {
    "dovecot-no-notify": {"extra": _without("NOTIFY")},
    "dovecot-mbox": {"extra": "mail_location = mbox:~/mail"},
    "dovecot-shared": {
        "extra": "namespace team {\ntype = public\nseparator = /\nprefix = Shared/\n"
        "location = maildir:~/Team:LAYOUT=fs\nsubscriptions = no\nlist = children\n}"
    },
    "dovecot-acl-no-move": {"extra": _plugin("acl", "acl = vfile") + _without("MOVE")},
    "dovecot-quota": {
        "extra": _plugin("quota", "quota = count:q\nquota_vsizes = yes\nquota_grace = 0\nquota_rule = *:storage=400K")
    },
}


@contextmanager
def dovecot(delimiter="/", prefix="", security="none", extra="", folders=("Trash",)):
    program = shutil.which("dovecot", path=f"{os.environ['PATH']}:/usr/sbin")
    if not program or not any(Path(lib, "dovecot/imap").exists() for lib in ("/usr/lib", "/usr/libexec")):
        raise Unavailable("Dovecot is not installed (Debian: dovecot-imapd)")
    if not subprocess.run([program, "--version"], capture_output=True, text=True).stdout.startswith("2.3"):
        raise Unavailable("the fixture is written for Dovecot 2.3")
    me = pwd.getpwuid(os.getuid())
    owner, internal, login = (
        (pwd.getpwnam("nobody"), "dovecot", "dovenull") if not me.pw_uid else (me, me.pw_name, me.pw_name)
    )
    port, tls_port = free_port(), free_port()
    with tempfile.TemporaryDirectory(prefix="dovecot-") as name:
        root = Path(name)
        root.chmod(0o755)
        (root / "mail").mkdir()
        os.chown(root / "mail", owner.pw_uid, owner.pw_gid)
        tls = "ssl = no"
        if security != "none":
            make_certificate(root)
            tls = f"ssl = yes\nssl_cert = <{root}/cert.pem\nssl_key = <{root}/key.pem"
        special = "".join(f"mailbox {folder} {{\nspecial_use = \\{folder}\nauto = no\n}}\n" for folder in folders)
        (root / "dovecot.conf").write_text(f"""
            base_dir = {root}/run
            state_dir = {root}/state
            log_path = {root}/log
            protocols = imap
            listen = 127.0.0.1
            {tls}
            disable_plaintext_auth = no
            auth_failure_delay = 0
            default_internal_user = {internal}
            default_internal_group = {grp.getgrgid(pwd.getpwnam(internal).pw_gid).gr_name}
            default_login_user = {login}
            first_valid_uid = 1
            mail_fsync = never
            mail_max_userip_connections = 100
            mail_location = maildir:~/Maildir{":LAYOUT=fs" if delimiter == "/" else ""}
            namespace inbox {{
              inbox = yes
              separator = {delimiter}
              prefix = {prefix}
              {special}
            }}
            passdb {{
              driver = static
              args = password={PASSWORD}
            }}
            userdb {{
              driver = static
              args = uid={owner.pw_uid} gid={owner.pw_gid} home={root}/mail/%u
            }}
            service anvil {{
              chroot =
              unix_listener anvil-auth-penalty {{
                mode = 0
              }}
            }}
            service imap {{
              vsz_limit = 2G
            }}
            service imap-login {{
              chroot =
              service_count = 0
              inet_listener imap {{
                port = {port}
              }}
              inet_listener imaps {{
                port = {tls_port if security == "tls" else 0}
              }}
            }}
            {extra}
        """)

        def account(like=None):
            user, ca_file = new_user(), root / "cert.pem" if security != "none" else None
            home = root / "mail" / user
            if like:
                copy_home(like.home, home)
            its_port = tls_port if security == "tls" else port
            return Account(its_port, user, security, ca_file, port, home, sibling=account)

        with listening([program, "-F", "-c", str(root / "dovecot.conf")], port):
            yield account
