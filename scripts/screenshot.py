"""Takes the README's picture: the demo's generated mail in Roundcube.

python -m scripts.screenshot docs/card.png
"""

import sys
import time

from athenad.demo import mailbox
from athenad.demo.server import USER
from athenad.demo.stage import staged
from tests.support.webmail import webmail

with staged() as stage, webmail(stage.port, (1250, 900)) as client:
    stage.put(mailbox.history(int(time.time())), seen=True)
    stage.start_daemon()
    client.log_in(USER, stage.password)
    client.open_folder("Athena/Inbox/Travel")
    client.show("Travel?")
    client.browser.save_screenshot(sys.argv[1])
