"""A real mail client in a real browser."""

from contextlib import ExitStack

import pytest

from tests.support.athena import wait_for
from tests.support.owner import BILLS
from tests.support.servers import PASSWORD, Unavailable
from tests.support.webmail import webmail


@pytest.mark.slow
def test_a_star_in_roundcube_files_the_message(owner, account, tagging, lacking):
    bill = owner.receive(BILLS)
    with ExitStack() as stack:
        try:
            client = stack.enter_context(webmail(account.port))
        except Unavailable as why:
            lacking("roundcube", why)
        stack.enter_context(tagging.daemon())
        client.log_in(account.user, PASSWORD)
        client.open_folder(f"Athena/Inbox/{BILLS}")
        client.star(f"{BILLS}?")
        wait_for(lambda: len(owner.read(BILLS)) == 15)
    assert owner.where(bill) == [BILLS]
