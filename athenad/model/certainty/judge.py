"""Where a message belongs: by the owner's rules if they have any, else by the model."""

from collections.abc import Mapping
from typing import NamedTuple

from athenad.domain.mail import Heading
from athenad.domain.moves.batches import Adoption
from athenad.domain.rules.rulebook import Rulebook
from athenad.model.certainty.policy import OFTEN_CORRECTED, Opinion
from athenad.model.classifier.ranking import Choice, Ranking
from athenad.model.topics.claims import keys_of

LIKELIEST = 0.5  # the certainty that is enough for an adopted sender
AS_PROPOSED = "you had all such mail of this list or sender filed there"


class Judgement(NamedTuple):
    ranking: Ranking
    is_sure: bool
    by_rule: bool = False
    why: str = ""  # where the first choice's certainty is not what decided

    @property
    def likeliest_folder(self) -> int | None:
        return self.ranking[0].folder if self.ranking else None

    @property
    def sure_folder(self) -> int | None:
        return self.ranking[0].folder if self.is_sure else None


def judge(heading: Heading, opinion: Opinion, rulebook: Rulebook, adoptions: Mapping[str, Adoption] = {}) -> Judgement:
    if (rule := rulebook.rule_for(heading)) and rule.target:
        others = [choice for choice in opinion.ranking if choice.folder != rule.target.id]
        ranking = [Choice(rule.target.id, 1.0), *others][: max(1, len(opinion.ranking))]
        return Judgement(ranking, is_sure=True, by_rule=True, why=rule.why)
    stop, follows = rulebook.stop_for(heading), not opinion.is_sure and _follows_a_proposal(heading, opinion, adoptions)
    if stop and (opinion.is_sure or follows) and opinion.ranking[0].folder in stop.folders:
        return Judgement(opinion.ranking, is_sure=False, why=stop.why)
    if follows:
        return Judgement(opinion.ranking, is_sure=True, why=AS_PROPOSED)
    return Judgement(opinion.ranking, opinion.is_sure, why=opinion.doubt)


def _follows_a_proposal(heading: Heading, opinion: Opinion, adoptions: Mapping[str, Adoption]) -> bool:
    """The model has to agree, so it ends by itself once the owner files that mail elsewhere."""
    if not opinion.ranking or opinion.doubt == OFTEN_CORRECTED:
        return False
    folder, certainty = opinion.ranking[0]
    adopted_for = {adoptions[key].folder.id for key in keys_of(heading) if key in adoptions}
    return certainty >= LIKELIEST and folder in adopted_for
