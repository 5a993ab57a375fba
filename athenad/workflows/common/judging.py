"""Where unsorted mail belongs, as the daemon sees it now."""

from collections.abc import Sequence

from athenad.domain.folders import UNSORTED
from athenad.domain.mail import Heading
from athenad.model.certainty.judge import Judgement, judge
from athenad.model.certainty.policy import MAX_UNCONFIRMED, MEMORY_SECONDS, UNCONFIRMED_SECONDS, Opinion, Policy
from athenad.text.features import Features
from athenad.workflows.view import View


def judgements(view: View, messages: Sequence[tuple[Heading, Features]]) -> list[Judgement]:
    opinions = _opinions(view, [features for _, features in messages])
    return [
        judge(heading, opinion, view.rulebook, view.adoptions)
        for (heading, _), opinion in zip(messages, opinions, strict=True)
    ]


def stored(view: View, messages: Sequence[int]) -> list[tuple[Heading, Features]]:
    headings, features = view.store.messages.headings(messages), view.store.messages.features(messages, spelled=True)
    return [(headings[message], features[message]) for message in messages]


def _opinions(view: View, messages: list[Features]) -> list[Opinion]:
    store, none = view.store, Opinion([], is_sure=False)
    if not messages or not view.model.knows_enough:
        return [none for _ in messages]
    policy = Policy(view.settings.threshold, store.verdicts.acted_on(view.now - MEMORY_SECONDS), view.now)
    unsorted = [folder.id for folder in view.folders.having(*UNSORTED)]
    unconfirmed = store.provenance.unconfirmed(unsorted, since=view.now - UNCONFIRMED_SECONDS, limit=MAX_UNCONFIRMED)
    opinions = policy.opinions(view.model, messages, list(store.messages.features(unconfirmed).values()))
    # The model may still hold the mail of a folder that is gone.
    return [one if one.ranking and one.ranking[0].folder in view.model.names else none for one in opinions]
