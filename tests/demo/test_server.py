"""The demo's embedded server."""

import pytest
from imapclient import IMAPClient

from athenad.demo.server import USER, embedded_server
from tests.support.servers import PASSWORD

MAKES_GARBAGE = "".join(f"Header-{number}: x\r\n" for number in range(3000)) + "\r\n"


@pytest.mark.slow
def test_a_waiting_client_outlasts_the_servers_garbage_collections():
    with embedded_server(PASSWORD) as port:
        waiting, busy = (IMAPClient("127.0.0.1", port, ssl=False, timeout=60) for _ in range(2))
        with waiting, busy:
            waiting.login(USER, PASSWORD)
            busy.login(USER, PASSWORD)
            for _ in range(60):
                busy.append("INBOX", MAKES_GARBAGE)
            assert waiting.select_folder("INBOX")[b"EXISTS"] == 60
