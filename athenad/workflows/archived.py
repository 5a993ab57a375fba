"""With file_archived, sends on to its folder the mail that the owner has archived. What is in doubt stays archived."""

from athenad.domain.clock import has_passed
from athenad.domain.folders import ARCHIVES, Role
from athenad.domain.mail import HOUR, Place
from athenad.domain.moves.timing import Departure, Kept, in_the_past
from athenad.domain.plan import Move, Plan, Reason, Verdict
from athenad.domain.shared_notes import ARCHIVED
from athenad.model.situations import Incoming
from athenad.workflows import pause
from athenad.workflows.base import Urgency, Workflow
from athenad.workflows.common import judging
from athenad.workflows.common.bases import timing_basis
from athenad.workflows.common.unasked_gate import UnaskedGate
from athenad.workflows.view import View

JUDGED_PER_PASS = 2000


class Archived(Workflow):
    def due(self, view: View, urgency: Urgency) -> Plan:
        archived = view.store.notes.all(ARCHIVED) if urgency is Urgency.AT_ONCE else {}
        if not archived or not view.settings.file_archived:
            return Plan.clearing(*map(ARCHIVED.of, archived))
        under_way = {entry.message for entry in view.store.journal.under_way(archived)}
        ready, over = [], []
        for message, copies in view.store.places.of(archived.keys() - under_way).items():
            roles = {view.folders.by_id[copy.folder].role for copy in copies}
            may_be_half_a_move = Role.WATCHED in roles and not has_passed(HOUR, since=archived[message], now=view.now)
            if roles and roles <= ARCHIVES:
                ready.append(copies[0])
            elif not may_be_half_a_move:
                over.append(message)
        due = view.store.verdicts.to_be_timed(ready, basis=timing_basis(view), leaving_by=view.leaving_by)
        plan = Plan.clearing(*map(ARCHIVED.of, over)) + _file(view, due[:JUDGED_PER_PASS])
        return pause.brake(view, plan + Plan(more=len(due) > JUDGED_PER_PASS))


def _file(view: View, places: list[Place]) -> Plan:
    """A message stays noted until it has left, so that a move that is cancelled is planned again."""
    messages = [place.message for place in places]
    mail, gate, basis = judging.stored(view, messages), UnaskedGate(view, messages), timing_basis(view)
    plan, staying = Plan(), []
    for place, (heading, features), judgement in zip(places, mail, judging.judgements(view, mail), strict=True):
        sure_of = view.proposable(judgement.sure_folder)
        to = None if sure_of and sure_of.role in ARCHIVES else sure_of
        timing = gate.timing(place, Incoming(heading, features, to), is_sure=True)
        plan.departures.append(Departure(place, timing.leaves_at, basis))
        if to and timing.has_come(view.now):
            certainty, by_rule = judgement.ranking[0].certainty, judgement.by_rule
            plan.verdicts.append(Verdict(heading.id, to.id, certainty, sure=True, tag=None, basis="", by_rule=by_rule))
            shown, why = None if by_rule else certainty, in_the_past(timing.why)
            plan.moves.append(Move(place, to.path, Reason.FILED, shown, why=why, is_prompted=True))
        elif timing.kept is not Kept.NOT_READ_AGAIN and not view.is_paused:  # else it is judged again afterwards
            staying.append(heading.id)
    return plan + Plan.clearing(*map(ARCHIVED.of, staying))


WORKFLOW = Archived()
