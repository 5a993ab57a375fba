"""A second delivery of a filed message belongs where the first is, whatever the model thinks."""

from typing import NamedTuple

from athenad.domain.folders import Folder
from athenad.domain.mail import Place
from athenad.domain.moves.deliveries import SECOND_DELIVERIES, SecondDeliveries
from athenad.workflows.view import View


class Followers(NamedTuple):
    places: list[Place]
    to: Folder
    noted: SecondDeliveries


def by_message(view: View) -> dict[int, Followers]:
    delivered_again = view.store.notes.all(SECOND_DELIVERIES)
    found = {}
    for message, copies in view.store.places.of(delivered_again).items():
        filed_in = next(filter(None, (view.learned_folder(copy.folder) for copy in copies)), None)
        if filed_in and (waiting := still_waiting(delivered_again[message], copies)):
            found[message] = Followers(waiting, filed_in, delivered_again[message])
    return found


def still_waiting(noted: SecondDeliveries, copies: list[Place]) -> list[Place]:
    return [copy for copy in copies if copy.folder == noted.folder and copy.uid in noted.uids]
