"""pymap, in memory. It is one of athenad's own dependencies, so it is always there."""

import sys
from contextlib import contextmanager
from pathlib import Path

from athenad.demo.server import free_port, listening
from tests.support.servers.common import PASSWORD, Account, new_user


@contextmanager
def pymap():
    port = free_port()
    options = f"--no-tls --host 127.0.0.1 --port {port} --no-service managesieve --no-service admin dict"
    launcher = str(Path(__file__).parents[1] / "pymap_server.py")

    def account(like=None):
        user = f"{new_user()}-like-{like.user}" if like else new_user()
        return Account(port, user, keeps_keywords=False, sibling=account)

    with listening([sys.executable, "-P", launcher, *options.split(), f"--demo-password={PASSWORD}"], port):
        yield account
