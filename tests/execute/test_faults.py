"""The connection is cut, stalls or is refused at each command of a move, a card write and a batch."""

import itertools
from contextlib import suppress

import pytest

from athenad.domain.errors import Disconnected, Refused
from tests.support.owner import BILLS, SEEN, TRAVEL
from tests.support.proxy import Fault

FAULTS = [
    pytest.param(
        Fault(how, when), id=f"{how}-{when}", marks=() if (how, when) == ("cut", "after") else pytest.mark.slow
    )
    for how in ("cut", "refuse", "stall")
    for when in ("before", "after")
]
# Every command from the moment that athenad is about to change something.
CHANGING = rb"(SELECT|UID (STORE|COPY|MOVE|EXPUNGE|FETCH \S+ \(UID FLAGS BODY)|APPEND|CREATE|SUBSCRIBE)"

pytestmark = [
    pytest.mark.on("pymap", "dovecot-no-move", "dovecot"),
    pytest.mark.parametrize("fault", FAULTS),
]


def at_each_command(athena, proxy, fault, prepare):
    """Prepares some work and breaks its first command; then again for its second, until there are no more."""
    for position in itertools.count():
        check = prepare()
        hit = proxy.fail(CHANGING, fault, skip=position)
        athena.configure(account={"timeout": "0.25s" if fault.how == "stall" else "60s"})
        with suppress(Disconnected, Refused):
            athena.run()
        proxy.fail(CHANGING, fault, times=0)
        athena.configure(account={"timeout": "60s"})
        athena.run()
        check(hit)
        if not hit:
            assert position > 4
            return


def test_a_move_and_its_card_happen_exactly_once(owner, proxy, moving, fault):
    def prepare():
        bill = owner.receive(BILLS)

        def check(hit):
            assert owner.where(bill) == [BILLS], hit
            assert (len(owner.cards("filed", bill)), len(owner.cards("status"))) == (1, 1), hit
            assert SEEN not in owner.find(bill).flags

        return check

    at_each_command(moving, proxy, fault, prepare)
    assert moving.learned()[BILLS] == 14, "a move that was found again is still only a guess"


@pytest.mark.slow
@pytest.mark.rotate("fault")
def test_a_batch_is_finished_exactly_once(owner, proxy, moving, fault):
    def prepare():
        mail = [owner.receive(theme) for theme in (BILLS, BILLS, TRAVEL)]
        moving.run()
        owner.star(owner.card(action="undo"))

        def check(hit):
            where = owner.mail()
            assert [where[message] for message in mail] == [["INBOX"]] * 3, hit
            for item in owner.read("INBOX"):
                owner.purge(item)

        return check

    moving.configure(cards_per_view=0, threshold=0.5)
    at_each_command(moving, proxy, fault, prepare)
