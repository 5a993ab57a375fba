"""Which of the owner's moves are corrections, and what then stands for each list or sender."""

from collections import Counter
from functools import cache, partial

from athenad.domain.clock import has_passed
from athenad.domain.folders import UNSORTED, Role
from athenad.domain.mail import DAY, SEEN, Heading, Trait
from athenad.domain.plan import Plan
from athenad.domain.rules.origins import Origin
from athenad.domain.rules.owner_moves import MAX_ORIGINS_AT_ONCE, Deed, Filed, after_filing
from athenad.domain.rules.rulebook import CORRECTIONS, Correction, Effect
from athenad.domain.training import CONSENT_SECONDS
from athenad.workflows import older_mail
from athenad.workflows.listen.deeds import between
from athenad.workflows.view import View

# To move mail is to tidy up, unless athenad judged it this lately or it is bulk and among its origin's newest.
CORRECTABLE_SECONDS = 30 * DAY
CORRECTABLE_NEWEST = 10
BUSY_LIST_SECONDS = 7 * DAY  # nobody moves all that a list has sent between two corrections


def hear(view: View, deeds: list[Deed]) -> Plan:
    by_origin: dict[Origin, list[Filed]] = {}
    for filed in _filings(view, deeds):
        if origin := Origin.of(filed.heading):
            by_origin.setdefault(origin, []).append(filed)
    corrected = [origin for origin, own in by_origin.items() if any(one.guess != one.folder.id for one in own)]
    if len(corrected) > MAX_ORIGINS_AT_ONCE:
        return Plan()

    plan, taken_back = Plan(), _taken_back(view, deeds)
    for origin in dict.fromkeys([*by_origin, *taken_back]):
        stored, filings = view.word.corrections.get(origin.key), by_origin.get(origin, [])
        is_void = stored and (origin in taken_back or _has_lapsed(view, origin, stored, filings[0].heading))
        latest = None if is_void else stored
        for filed in filings:
            latest = after_filing(latest, filed, origin, partial(_spread, view), view.now)
        if latest != stored:
            plan += Plan.noting_all(CORRECTIONS, {origin.key: latest}) + older_mail.offer(view, origin, latest)
    return plan


def _filings(view: View, deeds: list[Deed]) -> list[Filed]:
    """Those that say where new mail is to go. By date."""
    deeds = between(view, deeds, (*UNSORTED, Role.CLASS), [Role.CLASS])
    headings = view.store.messages.headings(deed.message for deed in deeds)
    judged = view.store.verdicts.judged(headings)
    newest_from = cache(partial(view.store.places.newest_from, limit=CORRECTABLE_NEWEST))

    def filing(deed: Deed, heading: Heading) -> Filed | None:
        to, verdict, origin = view.folders.by_id[deed.target], judged.get(deed.message), Origin.of(heading)
        is_confirmed = deed.source == deed.target  # perhaps on a card that is older than the rule
        if view.word.is_written_for(heading) or (is_confirmed and view.word.rule_for(heading)):
            return None
        if verdict and verdict.folder and not has_passed(CORRECTABLE_SECONDS, since=verdict.at, now=view.now):
            return Filed(heading, to, verdict.folder, verdict.was_sure)
        is_refiled_bulk = heading.has(Trait.BULK) and view.learned_folder(deed.source)
        if origin and is_refiled_bulk and deed.message in newest_from(origin):
            return Filed(heading, to, guess=deed.source, was_sure=True)
        return None

    filings = filter(None, (filing(deed, headings[deed.message]) for deed in deeds))
    return sorted(filings, key=lambda filed: filed.heading.date)


def _taken_back(view: View, deeds: list[Deed]) -> list[Origin]:
    """Where a message whose move was a correction is unsorted again, as after an undo."""
    deeds = between(view, deeds, [Role.CLASS], UNSORTED)
    return [
        origin
        for heading in view.store.messages.headings(deed.message for deed in deeds).values()
        if (origin := Origin.of(heading))
        and (said := view.word.corrections.get(origin.key))
        and heading.identity in said.identities
    ]


def _has_lapsed(view: View, origin: Origin, first: Correction, second: Heading) -> bool:
    """Two corrections are not running if the owner has let later mail stay elsewhere."""
    is_excused = second.has(Trait.BULK) and not has_passed(BUSY_LIST_SECONDS, since=first.at, now=view.now)
    if first.effect is not Effect.NONE or is_excused:
        return False
    mail = view.store.places.mail_from(origin)
    elsewhere = [place for place in mail if place.folder != first.folder and view.learned_folder(place.folder)]
    stays = view.store.travels.stays([place.message for place in elsewhere])
    later = [(place, at) for place in elsewhere if (at := stays[place.message].arrived_at) > first.at]
    return any(place.flags & SEEN or has_passed(CONSENT_SECONDS, since=at, now=view.now) for place, at in later)


def _spread(view: View, origin: Origin) -> Counter[int]:
    return Counter(place.folder for place in view.store.places.mail_from(origin) if view.learned_folder(place.folder))
