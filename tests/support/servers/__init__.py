"""Real IMAP servers on loopback. Each is a context manager that gives a function that makes fresh, empty accounts."""

from tests.support.servers._courier import courier
from tests.support.servers._cyrus import CYRUSES, cyrus
from tests.support.servers._dovecot import DOVECOTS, SPECIAL_DOVECOTS, TLS_DOVECOTS, dovecot
from tests.support.servers._greenmail import greenmail, greenmail_in_docker
from tests.support.servers._pymap import pymap
from tests.support.servers.common import PASSWORD, Account, Unavailable, make_certificate, threaded

__all__ = [
    "DOVECOTS",
    "NAMES",
    "PASSWORD",
    "SPECIAL_DOVECOTS",
    "TLS_DOVECOTS",
    "Account",
    "Unavailable",
    "dovecot",
    "make_certificate",
    "start",
    "threaded",
]

NAMES = ["pymap", *DOVECOTS, "courier", *CYRUSES, "greenmail"]


def start(name, docker=False):
    if name.startswith("dovecot"):
        return dovecot(**(DOVECOTS | SPECIAL_DOVECOTS)[name])
    if name in CYRUSES:
        return cyrus(**CYRUSES[name])
    return {"pymap": pymap, "courier": courier, "greenmail": greenmail_in_docker if docker else greenmail}[name]()
