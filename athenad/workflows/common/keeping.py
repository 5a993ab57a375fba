"""What stays in the inbox even when the owner has a whole batch filed."""

from collections.abc import Sequence

from athenad.domain.folders import Folder, Role
from athenad.domain.mail import FLAGGED, Place
from athenad.model.situations import stays
from athenad.workflows.view import View


def free_to_leave(view: View, source: Folder, places: Sequence[Place]) -> list[Place]:
    """All but the starred, and what is in stay_in_inbox."""
    if source.role is not Role.WATCHED:
        return list(places)
    kept = {place.message for place in places if place.flags & FLAGGED}
    if view.settings.staying:
        headings = view.store.messages.headings(place.message for place in places)
        kept |= {message for message, heading in headings.items() if stays(heading, view.settings)}
    return [place for place in places if place.message not in kept]
