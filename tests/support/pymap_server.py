"""pymap in memory, making each account at its first login, so that one process serves a whole run.

The account of "b-like-a" starts as a copy of a's, with the same UIDs.
"""

import copy
import functools
import gc
import io
from contextlib import suppress

import pymap.bytes
from pymap.backend.dict import Config, Login
from pymap.backend.dict.filter import FilterSet
from pymap.backend.dict.mailbox import MailboxSet, Message
from pymap.imap import IMAPConnection
from pymap.user import UserMetadata
from pysasl import SASLAuth
from pysasl.hashing import Cleartext

from athenad.demo.pymap_main import main

authenticate = Login.authenticate


async def make_and_authenticate(login, credentials):
    user = UserMetadata(login.config, credentials.authcid, password=login.config.demo_password)
    login.users_dict.setdefault(user.name, user)
    accounts, original = login.config.set_cache, user.name.partition("-like-")[2]
    if original and user.name not in accounts:
        accounts[user.name] = await copy_of(accounts[original][0]), FilterSet()
    return await authenticate(login, credentials)


async def copy_of(original):
    folders = MailboxSet()
    folders._subscribed = dict(original._subscribed)
    for name in original._set:
        await folders.add_mailbox(name)
    for name in ("INBOX", *original._set):
        old, new = await original.get_mailbox(name), await folders.get_mailbox(name)
        new._uid_validity, new._max_uid = old._uid_validity, old._max_uid
        new._mod_sequences = copy.deepcopy(old._mod_sequences)
        new._messages = {uid: Message.copy(message, recent=message.recent) for uid, message in old._messages.items()}
    return folders


async def write_in_one_piece(connection, response):
    """pymap would send each word by itself, and then build the reply again for a log that is off."""
    await response.async_write(whole := io.BytesIO())
    with suppress(ConnectionError):
        connection.writer.write(whole.getvalue())
        await connection.writer.drain()


def hurry():
    """The replies stay the same."""
    IMAPConnection.write_response = write_in_one_piece
    Config._get_hash_context = lambda *_: Cleartext()  # hashing the password would be most of a test's time
    SASLAuth.defaults = functools.cache(SASLAuth.defaults)  # it reads every installed package's entry points
    gc.set_threshold(100_000)  # each full collection walks every account
    pymap.bytes.SupportsIndex = int  # isinstance() with a protocol is slow before Python 3.12
    pymap.bytes.has_bytes = lambda value: hasattr(value, "__bytes__")


if __name__ == "__main__":
    Login.authenticate = make_and_authenticate
    hurry()
    main()
