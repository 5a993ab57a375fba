"""Learning an account takes longer than most tests do. So it is done once, and each test gets a copy."""

import copy
import shutil
import time
from contextlib import closing
from dataclasses import dataclass

from athenad.store.store import ACCOUNT, Store
from tests.support.athena import Athena
from tests.support.owner import Owner

FRESH_SECONDS = 240  # less than the minutes after which athenad replaces a card or stops waiting for something


@dataclass
class Original:
    owner: Owner
    athena: Athena
    result: object
    made_at: float


class Originals:
    def __init__(self, new_directory):
        self._new_directory, self._made = new_directory, {}

    def prepare(self, recipe, owner, athena):
        """Has the effect of `recipe(owner, athena)`, and gives its result."""
        if not (owner.account.sibling and _is_untouched(owner, athena)):
            return recipe(owner, athena)
        key = recipe, owner.account.port, repr(_settings(athena))
        if key not in self._made or time.time() - self._made[key].made_at > FRESH_SECONDS:
            self._made[key] = self._make(recipe, owner.account.sibling(), _settings(athena))
        _take_over(self._made[key], owner, athena)
        return copy.deepcopy(self._made[key].result)

    def _make(self, recipe, account, settings):
        athena = Athena(account, self._new_directory())
        athena.configure(**settings)
        with closing(Owner(account)) as owner:
            result = recipe(owner, athena)
            owner.imap.logout()  # so that the server has finished writing
        return Original(owner, athena, result, time.time())


def _is_untouched(owner, athena):
    return not athena.config.state.exists() and owner.folders() == ["INBOX"] and not owner.read("INBOX")


def _settings(athena):
    return {key: value for key, value in athena.keys.items() if key != "account"}


def _take_over(original, owner, athena):
    account, twin = owner.account, owner.account.sibling(like=original.owner.account)
    account.user, account.home = twin.user, twin.home
    owner.close()
    owner.connect()
    owner.rng.setstate(original.owner.rng.getstate())
    athena.configure(account={"user": account.user}, **copy.deepcopy(_settings(original.athena)))
    athena.days_later = original.athena.days_later
    if original.athena.config.state.exists():
        shutil.copytree(original.athena.config.state, athena.config.state)
        with closing(Store(athena.config.state)) as store:
            store.notes.set(ACCOUNT, None)
            store.claim(account.user, athena.config.account.host)
