"""The refresh token's file in the state directory. Access tokens are never written."""

import errno
import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import BaseModel, ValidationError

from athenad import private_files
from athenad.domain.errors import Disconnected, NeedsOwner
from athenad.oauth.client import LOGIN_NAME, Client
from athenad.oauth.endpoint import MAX_SECONDS, Token

PATIENCE_SECONDS = 2 * MAX_SECONDS

_MISPLACED = (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOTDIR, errno.EISDIR, errno.EEXIST)


class _Binding(BaseModel):
    """A token is of no use to another account, and must not be shown to another server."""

    user: str
    imap_host: str
    client_id: str
    token_host: str


class _Login(BaseModel):
    bound_to: _Binding
    refresh_token: Token


@contextmanager
def locked(client: Client) -> Iterator[None]:
    """For reading and writing. The lock is on the directory itself, as the file is replaced."""
    try:
        private_files.make_directory(client.directory)
        if not os.access(client.directory, os.W_OK):  # found out after a refresh, it would cost the new token
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))
        with _opened(client.directory) as directory:
            _wait_for_lock(directory, client)
            yield
    except OSError as error:
        said = f"Cannot keep the login in {client.directory}: {error.strerror}."
        if error.errno in _MISPLACED:
            raise NeedsOwner(f"{said} Check state_dir, and who owns it and its {LOGIN_NAME}.") from None
        raise Disconnected(said) from None


def read(client: Client) -> str:
    path = client.directory / LOGIN_NAME
    try:
        login = _Login.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        raise NeedsOwner(f"{client.directory} holds no login for {client.user}. Run `athenad login`.") from None
    except ValidationError:
        raise NeedsOwner(f"{path} is damaged. Run `athenad login`.") from None
    if login.bound_to != _binding(client):
        raise NeedsOwner(f"The login in {path} is for another user, host or client id. Run `athenad login`.")
    return login.refresh_token


def write(client: Client, refresh_token: str) -> None:
    """After a crash or a power cut, the file holds the old token or the new one."""
    path, spare = client.directory / LOGIN_NAME, client.directory / f"{LOGIN_NAME}.new"
    with private_files.write_anew(spare) as file:
        file.write(_Login(bound_to=_binding(client), refresh_token=refresh_token).model_dump_json().encode())
    private_files.flush_to_disk(spare)
    spare.replace(path)
    private_files.flush_to_disk(client.directory)


def _binding(client: Client) -> _Binding:
    return _Binding(
        user=client.user.casefold(),
        imap_host=client.imap_host.casefold(),
        client_id=client.id,
        token_host=urlsplit(client.token_url).netloc,
    )


@contextmanager
def _opened(directory: Path) -> Iterator[int]:
    descriptor = os.open(directory, os.O_RDONLY | os.O_DIRECTORY)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _wait_for_lock(directory: int, client: Client) -> None:
    """Not for ever: a command may have been suspended while it held the lock."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            return fcntl.flock(directory, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            if time.monotonic() > deadline:
                raise Disconnected(f"Another athenad is still renewing the login in {client.directory}.") from None
            time.sleep(0.05)
