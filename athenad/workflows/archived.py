"""With file_archived, sends on to its folder the mail that the owner has archived. What is in doubt stays archived."""

from athenad.domain.clock import has_passed
from athenad.domain.facts import ARCHIVED
from athenad.domain.folders import ARCHIVES, Role
from athenad.domain.mail import HOUR, Place
from athenad.domain.named import LAST_MEANT, ConfiguredPaces
from athenad.domain.plan import Move, Plan, Reason, Verdict
from athenad.domain.settings import Pace
from athenad.model.situations import stays
from athenad.workflows import inbox, pause
from athenad.workflows.base import Urgency, Workflow
from athenad.workflows.common import judging
from athenad.workflows.view import View

JUDGED_PER_PASS = 2000
WHY = "left the archive: you archived it, and file_archived is set"


class Archived(Workflow):
    def due(self, view: View, urgency: Urgency) -> Plan:
        archived = view.store.notes.all(ARCHIVED) if urgency is Urgency.AT_ONCE else {}
        if not view.settings.file_archived:
            return Plan.clearing(*map(ARCHIVED.of, archived))
        if not archived or pause.why_paused(view.store):
            return Plan()
        under_way = {entry.message for entry in view.store.journal.under_way()}
        ready, over = [], []
        for message, copies in view.store.places.of(archived.keys() - under_way).items():
            roles = {view.folders.by_id[copy.folder].role for copy in copies}
            may_be_half_a_move = Role.WATCHED in roles and not has_passed(HOUR, since=archived[message], now=view.now)
            if roles and roles <= ARCHIVES:
                ready.append(copies[0])
            elif not may_be_half_a_move:
                over.append(message)
        plan = Plan.clearing(*map(ARCHIVED.of, over)) + _file(view, ready[:JUDGED_PER_PASS])
        plan.more = len(ready) > JUDGED_PER_PASS
        return pause.brake(view, plan) if plan.moves else plan


def _file(view: View, places: list[Place]) -> Plan:
    """A message stays noted until it has left, so that a move that is cancelled is planned again."""
    messages = [place.message for place in places]
    mail, judged = judging.stored(view, messages), view.store.verdicts.judged(messages)
    stay_of = view.store.travels.stays(messages)
    paces = ConfiguredPaces(view.settings, view.folders, view.store.notes.all(LAST_MEANT))
    plan, staying = Plan(), []
    for place, (heading, _), judgement in zip(places, mail, judging.judgements(view, mail), strict=True):
        message, to = place.message, view.proposable(judgement.sure_folder)
        was_overruled = (message in judged and judged[message].is_answered) or inbox.card_key(message) in view.dismissed
        is_to_stay = stays(heading, view.settings) or (to and paces.of(to.path) is Pace.NEVER)
        if to is None or to.role in ARCHIVES or was_overruled or is_to_stay:
            staying.append(message)
        elif not stay_of[message].is_outdated:
            certainty = judgement.ranking[0].certainty
            plan.verdicts.append(
                Verdict(message, to.id, certainty, sure=True, tag=None, basis="", by_rule=judgement.by_rule)
            )
            shown = None if judgement.by_rule else certainty
            plan.moves.append(Move(place, to.path, Reason.FILED, shown, why=WHY, is_prompted=True))
    return plan + Plan.clearing(*map(ARCHIVED.of, staying))


WORKFLOW = Archived()
