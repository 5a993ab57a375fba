"""The reports on misfiled mail and on drifting folders, and what they share."""

from athenad.domain.mail import DAY
from athenad.domain.shared_notes import DISAPPEARED, FIRST_SYNC_DONE
from athenad.workflows.view import View

RECHECK_SECONDS = 7 * DAY


def can_report(view: View) -> bool:
    notes = view.store.notes
    return bool(notes.get(FIRST_SYNC_DONE)) and view.model.knows_enough and not notes.get(DISAPPEARED)
