"""Where a message belongs: by the owner's word if they have spoken, else by the model."""

from typing import NamedTuple

from athenad.domain.mail import Heading
from athenad.domain.word import Word
from athenad.model.classifier import Choice, Ranking
from athenad.model.policy import Opinion


class Judgement(NamedTuple):
    ranking: Ranking
    is_sure: bool
    by_rule: bool = False
    why: str = ""  # where the first choice's certainty is not what decided

    @property
    def sure_folder(self) -> int | None:
        return self.ranking[0].folder if self.is_sure else None


def judge(heading: Heading, opinion: Opinion, word: Word) -> Judgement:
    if (rule := word.rule_for(heading)) and rule.target:
        others = [choice for choice in opinion.ranking if choice.folder != rule.target.id]
        ranking = [Choice(rule.target.id, 1.0), *others][: max(1, len(opinion.ranking))]
        return Judgement(ranking, is_sure=True, by_rule=True, why=rule.why)
    stop = word.stop_for(heading)
    if stop and opinion.is_sure and opinion.ranking[0].folder in stop.folders:
        return Judgement(opinion.ranking, is_sure=False, why=stop.why)
    return Judgement(opinion.ranking, opinion.is_sure, why=opinion.doubt)
