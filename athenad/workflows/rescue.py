"""Moves real mail out of our folders. Dropping it there counts as a gesture, where that means something."""

from athenad.domain.cards import Gesture
from athenad.domain.folders import INBOX, NEVER_A_TARGET
from athenad.domain.mail import Place
from athenad.domain.plan import Move, Plan, Reason
from athenad.workflows.base import Workflow
from athenad.workflows.common.destinations import stands_for
from athenad.workflows.view import View


def strays(view: View) -> list[Place]:
    """Real mail in our own folders that is not on its way out yet."""
    found = view.store.places.mail_in([folder for folder in view.folders if folder.is_ours])
    if not found:
        return []
    under_way = view.store.journal.under_way(place.message for place in found)
    leaving = {(entry.source, entry.uid) for entry in under_way}
    return [place for place in found if (place.folder, place.uid) not in leaving]


def plan(view: View) -> Plan:
    return Plan(moves=[_way_out(view, place) for place in strays(view)])


class Rescue(Workflow):
    def answer_all(self, view: View, gestures: list[Gesture]) -> Plan:
        """Its gestures are the strays. `sorting` sees them in this same step, before they are on their way out."""
        return plan(view)


def _way_out(view: View, place: Place) -> Move:
    if meant := stands_for(view, view.folders.by_id[place.folder]):
        return Move(place, meant.path, Reason.APPROVED)
    last = view.folders.get(view.store.provenance.last_folder(place.message))
    return Move(place, last.path if last and last.role not in NEVER_A_TARGET else INBOX, Reason.RESCUED)


WORKFLOW = Rescue()
