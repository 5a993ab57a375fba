"""What becomes of a message and why, in words: for its card, and for `explain`."""

from collections.abc import Sequence
from typing import NamedTuple

from athenad.domain.folders import UNSORTED
from athenad.domain.mail import Heading
from athenad.domain.moves.timing import Timing
from athenad.domain.wording import sentence
from athenad.model.certainty.judge import Judgement
from athenad.model.situations import Incoming
from athenad.text.features import Features
from athenad.workflows.common import judging
from athenad.workflows.common.unasked_gate import UnaskedGate
from athenad.workflows.view import View


class Prospect(NamedTuple):
    judgement: Judgement
    timing: Timing | None  # None in tag mode, unless it is put aside
    hold: str | None

    @property
    def lines(self) -> list[str]:
        lines = []
        if self.judgement.why:
            standing = "by your rule" if self.judgement.by_rule else "sure" if self.judgement.is_sure else "unsure"
            lines.append(sentence(f"{standing}: {self.judgement.why}"))
        if self.timing:
            lines.append(sentence(self.timing.why))
        if self.hold and not (self.timing and self.hold in self.timing.why):
            lines.append(sentence(f"never moved unread: {self.hold}"))
        return lines


def prospects(view: View, messages: Sequence[int]) -> dict[int, Prospect]:
    """Of stored messages."""
    return dict(zip(messages, prospects_of(view, judging.stored(view, messages)), strict=True))


def prospects_of(view: View, mail: Sequence[tuple[Heading, Features]]) -> list[Prospect]:
    """A message that is not waiting anywhere is taken as if it arrived now."""
    gate = UnaskedGate(view, [heading.id for heading, _ in mail])

    def timing(heading: Heading, features: Features, judgement: Judgement) -> Timing | None:
        if not (view.settings.moves_unasked or view.settings.aside):
            return None
        found = in_any_mode(heading, features, judgement)
        return found if view.settings.moves_unasked or found.aside else None

    def in_any_mode(heading: Heading, features: Features, judgement: Judgement) -> Timing:
        message = Incoming(heading, features, view.proposable(judgement.likeliest_folder))
        for place in view.places(heading.id, *UNSORTED):
            return gate.timing(place, message, is_sure=judgement.is_sure)
        return gate.timing_if_new(message, is_sure=judgement.is_sure)

    return [
        Prospect(judgement, timing(heading, features, judgement), view.rulebook.hold_on(heading))
        for (heading, features), judgement in zip(mail, judging.judgements(view, mail), strict=True)
    ]
