"""Predicts mail that the model has not seen: day by day as the daemon would, or in folds."""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from athenad.config.schema import default_settings
from athenad.domain.errors import AthenaError
from athenad.domain.folders import Folder, Folders, Role
from athenad.domain.kinds import MailKind
from athenad.domain.mail import DAY, Heading
from athenad.domain.rules.named_folders import Paces
from athenad.domain.rules.origins import Origin
from athenad.domain.rules.owner_moves import Filed, after_filing
from athenad.domain.rules.rulebook import Rulebook, Scope, written
from athenad.domain.settings import Pace, Settings
from athenad.domain.training import Suggested
from athenad.evaluate.corpus import Corpus, Message
from athenad.model.certainty.judge import Judgement, judge
from athenad.model.certainty.policy import Policy
from athenad.model.classifier.ranking import TUNING_MESSAGES, Choice, Classifier, NaiveBayes, Ranking, is_tuning_due
from athenad.model.situations import is_in_stay_in_inbox
from athenad.text.features import Lesson, conversation

WARM_UP = 100


class Trial(NamedTuple):
    date: int
    folder: int  # the right one
    kind: MailKind
    ranking: Ranking
    moved: bool
    size_ratio: float | None  # on an error: words in the chosen folder over words in the right one

    @property
    def first_choice(self) -> Choice:
        return self.ranking[0]

    @property
    def right(self) -> bool:
        return self.first_choice.folder == self.folder


ByThreshold = dict[float, list[Trial]]  # lowest first


class Day(NamedTuple):
    """Its mail has been judged, unless it is too early for that, and is not learned yet."""

    end: int
    filed: list[Message]
    lessons: list[Lesson]
    rankings: list[Ranking]  # the model's own
    judgements: list[Judgement]


class Replay:
    """Each evening the owner files by hand what was not moved, and corrects a share of the wrong moves.

    The rest stay where they were put and are learned there, as the daemon would learn them once they had been read.
    """

    def __init__(self, corpus: Corpus, model: Classifier, settings: Settings, corrects: float = 1.0) -> None:
        self._corpus, self._model, self._settings, self._corrects = corpus, model, settings, corrects
        model.names = corpus.names
        folders = Folders(Folder.unread(folder, path, Role.CLASS) for folder, path in corpus.names.items())
        self.rulebook = Rulebook(folders, written(settings.rules, folders, last_meant={}))
        self.paces = Paces(settings, folders, last_meant={}, after_reading=corpus.after_reading)
        self._rng = random.Random(0)
        self._history: list[Suggested] = []
        self._spread: defaultdict[tuple[Origin, Scope], Counter[int]] = defaultdict(Counter)
        self._now = 0

    def days(self) -> Iterator[Day]:
        """UTC days that have filed mail."""
        learned: list[Lesson] = []
        learned_when_tuned = 0
        mail = zip(self._corpus.filed, self._corpus.lessons, strict=True)
        for number, of_day in groupby(mail, key=lambda pair: pair[1].features.date // DAY):
            filed, lessons = map(list, zip(*of_day, strict=True))
            self._now = number * DAY
            if is_tuning_due(changes=len(learned) - learned_when_tuned, size=len(learned)):
                self._model.tune(learned[-TUNING_MESSAGES:])
                learned_when_tuned = len(learned)
            rankings = self._model.rank([one.features for one in filed]) if len(learned) >= WARM_UP else []
            day = Day(self._now + DAY, filed, lessons, rankings, self.judge(filed, rankings) if rankings else [])
            yield day
            reviewed = self._review(day)
            self._model.tables.add(reviewed)
            learned += reviewed

    def follow(self, day: Day) -> Day:
        """Lives through a day of another replay with the same model, which that one teaches."""
        self._now = day.end - DAY
        own = day._replace(judgements=self.judge(day.filed, day.rankings) if day.rankings else [])
        self._review(own)
        return own

    def judge(self, messages: Sequence[Message], rankings: list[Ranking] | None = None) -> list[Judgement]:
        """As if they arrived today."""
        features = [message.features for message in messages]
        policy = Policy(self._settings.threshold, self._history, self._now)
        opinions = policy.opinions(self._model, features, features, rankings)
        if not self._model.knows_enough:
            opinions = [opinion._replace(is_sure=False) for opinion in opinions]
        return [judge(one.heading, opinion, self.rulebook) for one, opinion in zip(messages, opinions, strict=True)]

    def is_moved(self, heading: Heading, judgement: Judgement) -> bool:
        """On arrival, or once it has been read."""
        to = self.rulebook.folders.get(judgement.sure_folder)
        return (
            to is not None
            and self.paces.of(to.path) is not Pace.NEVER
            and not is_in_stay_in_inbox(heading, self._settings)
        )

    def trials(self, day: Day) -> list[Trial]:
        if not day.judgements:
            return []
        moved = [self.is_moved(one.heading, judged) for one, judged in zip(day.filed, day.judgements, strict=True)]
        return _trials(self._model, day.lessons, day.filed, [judgement.ranking for judgement in day.judgements], moved)

    def _review(self, day: Day) -> list[Lesson]:
        """Returns each message that teaches, with the folder that it ends up in."""
        ends_in = [lesson.folder for lesson in day.lessons]
        for i, judgement in enumerate(day.judgements):
            if (guess := judgement.sure_folder) is not None:
                corrected = guess != ends_in[i] and self._rng.random() < self._corrects
                ends_in[i] = ends_in[i] if corrected else guess
                if not judgement.by_rule:
                    self._history.append(Suggested(self._now, guess, judgement.ranking[0].certainty, corrected))
        for message, folder in zip(day.filed, ends_in, strict=True):
            if origin := message.heading.sender.origin:
                for scope in (scope for scope in Scope if scope.covers(message.heading)):
                    self._spread[origin, scope][folder] += 1
        if day.judgements and not isinstance(self._model, NaiveBayes):  # the baselines are shown as published
            for message, lesson, folder, judged in zip(day.filed, day.lessons, ends_in, day.judgements, strict=True):
                to, thread = self.rulebook.folders.by_id[folder], conversation(message.heading, lesson.features.trails)
                self._hear(Filed(message.heading, to, judged.ranking[0].folder, judged.is_sure, thread))
        ended = zip(day.filed, day.lessons, ends_in, strict=True)
        return [Lesson(lesson.features, folder) for one, lesson, folder in ended if not one.heading.may_be_a_fake]

    def _hear(self, filed: Filed) -> None:
        origin, corrections = filed.heading.sender.origin, self.rulebook.corrections
        if origin and not self.rulebook.is_written_for(filed.heading):
            earlier = corrections.pop(origin.key, None)
            if latest := after_filing(earlier, filed, origin, lambda *key: self._spread[key], self._now):
                corrections[origin.key] = latest


def replay(corpus: Corpus, model: Classifier, threshold: float, corrects: float = 1.0) -> list[Trial]:
    """Predicts each UTC day knowing only earlier days. `corrects` is the share of wrong moves that are noticed."""
    run = Replay(corpus, model, replace(default_settings(), threshold=threshold), corrects)
    return _unless_none([trial for day in run.days() for trial in run.trials(day)], corpus)


def replay_each(corpus: Corpus, model: Classifier, settings: Settings, others: Collection[float]) -> ByThreshold:
    """For the configured threshold and `others`. All that is wrong is corrected, so they can share the learning."""
    runs = {
        one: Replay(corpus, model, replace(settings, threshold=one)) for one in sorted({settings.threshold, *others})
    }
    leader, trials = runs[settings.threshold], ByThreshold({threshold: [] for threshold in runs})
    for day in leader.days():
        for threshold, run in runs.items():
            trials[threshold] += run.trials(day if run is leader else run.follow(day))
    return {threshold: _unless_none(own, corpus) for threshold, own in trials.items()}


def _unless_none(trials: list[Trial], corpus: Corpus) -> list[Trial]:
    if not trials:
        raise too_little(corpus, advice=" Try --folds 10.")
    return trials


def too_little(corpus: Corpus, advice: str = "") -> AthenaError:
    return AthenaError(
        f"Too little to replay: {len(corpus.lessons)} filed messages with a date. Scoring starts on the day "
        f"after the first {WARM_UP}.{advice}"
    )


def cross_validate(corpus: Corpus, model: Classifier, threshold: float, folds: int) -> list[Trial]:
    return cross_validate_each(corpus, model, [threshold], folds)[threshold]


def cross_validate_each(corpus: Corpus, model: Classifier, thresholds: Collection[float], folds: int) -> ByThreshold:
    """Of the model alone. Leaves it as it was tuned for the last fold, so that its settings can be reported."""
    if len(corpus.lessons) < 2 * folds:
        raise AthenaError(f"Too little for {folds} folds: {len(corpus.lessons)} filed messages with a date.")
    order = random.Random(0).sample(range(len(corpus.lessons)), len(corpus.lessons))
    shuffled, filed = [corpus.lessons[i] for i in order], [corpus.filed[i] for i in order]
    model.tables.add(shuffled)
    trials: ByThreshold = {threshold: [] for threshold in sorted(thresholds)}
    for fold in range(folds):
        held_out = shuffled[fold::folds]
        known = [lesson for i, lesson in enumerate(shuffled) if i % folds != fold]
        fresh = type(model)(model.tables, corpus.names)  # nothing tuned on another fold carries over
        with model.tables.without(held_out):
            fresh.tune(known[-TUNING_MESSAGES:])
            messages = [lesson.features for lesson in held_out]
            rankings = fresh.rank(messages)
            for threshold, own in trials.items():
                opinions = Policy(threshold, history=[], now=0).opinions(fresh, messages, [], rankings)
                moved = [fresh.knows_enough and one.is_sure for one in opinions]
                own += _trials(fresh, held_out, filed[fold::folds], rankings, moved)
    vars(model).update(vars(fresh))
    return {threshold: sorted(own, key=lambda trial: trial.date) for threshold, own in trials.items()}


def _trials(
    model: Classifier, lessons: list[Lesson], filed: list[Message], rankings: list[Ranking], moved: list[bool]
) -> list[Trial]:
    words = Counter(dict(zip(model.tables.folders, model.tables.totals.uses.tolist(), strict=True)))
    return [
        Trial(
            date=lesson.features.date,
            folder=lesson.folder,
            kind=message.heading.kind,
            ranking=ranking,
            moved=is_moved,
            size_ratio=_size_ratio(words, chosen=ranking[0].folder, right=lesson.folder),
        )
        for lesson, message, ranking, is_moved in zip(lessons, filed, rankings, moved, strict=True)
    ]


def _size_ratio(words: Counter[int], chosen: int, right: int) -> float | None:
    if chosen == right or not words[chosen] or not words[right]:
        return None
    return words[chosen] / words[right]
