"""The cards that turn tidy mode, the filing of archived mail and the summary on and off."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from athenad.domain.cards import Card, Gesture, Section, Verb
from athenad.domain.moves.timing import OPEN_SECONDS
from athenad.domain.plan import Plan
from athenad.domain.settings import CHOSEN, NEVER, USUAL_SUMMARY, Mode, Settings, Switch
from athenad.domain.shared_notes import TIDY_DECLINED
from athenad.domain.wording import duration
from athenad.workflows import pause
from athenad.workflows.base import Urgency, Workflow
from athenad.workflows.common.bases import checksum
from athenad.workflows.common.cards import promised
from athenad.workflows.settings import changed, forecast, refused, setting_card
from athenad.workflows.view import View

_KEY = "switch:"


class _Toggle(NamedTuple):
    name: str
    is_on: Callable[[Settings], bool]
    on: str  # these two as the configuration would have them
    off: str
    when_on: str
    when_off: str


# In the order of writing, so that a client lists the last on top.
_TOGGLES = {
    Switch.FILE_ARCHIVED: _Toggle(
        "Filing what you archive",
        lambda settings: settings.file_archived,
        on="true",
        off="false",
        when_on="Mail that you archive from the inbox goes on to its folder, if Athena is sure of that.",
        when_off="Mail that you archive stays in the archive.",
    ),
    Switch.SUMMARY_AT: _Toggle(
        "Daily summary",
        lambda settings: settings.summary_at is not None,
        on=f"{USUAL_SUMMARY:%H:%M}",
        off=NEVER,
        when_on="Once a day, a message in your inbox lists the unread mail that Athena has moved.",
        when_off="Only the status card tells of the unread mail that Athena has moved.",
    ),
    Switch.MODE: _Toggle(
        "Tidy mode",
        lambda settings: settings.mode is Mode.TIDY,
        on=Mode.TIDY,
        off=Mode.TAG,
        when_on="Offers, newsletters and busy lists are filed on arrival. Mail from people, and whatever may be "
        "urgent, stays in the inbox until you have read it.",
        when_off="Athena only suggests, and moves nothing out of the inbox by itself.",
    ),
}
_IN_MOVE_MODE = "The mode is move: Athena files all new mail that it is sure of, on arrival."


class Switching(Workflow):
    def owns(self, card: Card) -> bool:
        return card.key.startswith(_KEY)

    def cards(self, view: View) -> Iterator[Card]:
        for switch, toggle in _TOGGLES.items():
            card = _card(view, switch, toggle)
            if switch is not Switch.MODE or view.settings.moves_unasked:
                yield card
            elif outlook := view.store.notes.get(forecast.FORECAST):  # else it is about to be worked out
                sections = [*card.sections, *forecast.sections(outlook)]
                yield replace(card, sections=sections, revision=checksum(sections), promise=promised(outlook.leaving))

    def answer(self, view: View, gesture: Gesture) -> Plan:
        key, _, value = gesture.card.setting.partition("=")
        switch, toggle = Switch(key), _TOGGLES[Switch(key)]
        if switch in view.settings.fixed:
            return refused(view, switch) if gesture.verb is Verb.STAR else Plan()
        if gesture.verb is Verb.DISMISS and switch is Switch.MODE:
            return Plan.noting(TIDY_DECLINED, value=True)
        if gesture.verb is not Verb.STAR:
            return Plan()
        plan, is_on = Plan.noting(CHOSEN.of(switch), value), value == toggle.on
        lines = [toggle.when_on if is_on else toggle.when_off]
        if switch is Switch.MODE and is_on and not view.settings.moves_unasked:
            said = sum(one.messages for one in gesture.card.promise)
            plan += pause.allow(view, said)
            lines += forecast.what_leaves_after_all(view, said)
        return plan + changed(view, switch, f"{toggle.name} is {'on' if is_on else 'off'}", *lines)

    def is_answerable(self, view: View, card: Card) -> bool:
        return True

    def due(self, view: View, urgency: Urgency) -> Plan:
        if urgency is not Urgency.IDLE:
            return Plan()
        # Such a choice must not come back unawares when the key is removed.
        overruled = view.store.notes.all(CHOSEN).keys() & set(view.settings.fixed)
        return Plan.clearing(*map(CHOSEN.of, overruled)) + forecast.keep_up(view)


def _card(view: View, switch: Switch, toggle: _Toggle) -> Card:
    is_on = toggle.is_on(view.settings)
    is_in_move_mode = switch is Switch.MODE and view.settings.mode is Mode.MOVE
    when_on = [toggle.when_on, *(_more_about_tidy_mode(view) if switch is Switch.MODE else ())]
    present = [_IN_MOVE_MODE] if is_in_move_mode else when_on if is_on else [toggle.when_off]
    return setting_card(
        view,
        f"{_KEY}{switch}",
        state=f"{toggle.name}: {'on' if is_on else 'off'}.",
        change=f"turn it {'off' if is_on else 'on'}",
        setting=f"{switch}={toggle.off if is_on else toggle.on}",
        fixed_by=switch if switch in view.settings.fixed else None,
        sections=[
            Section("Now", present),
            Section(f"When it is {'off' if is_on else 'on'}", [toggle.when_off] if is_on else when_on),
        ],
    )


def _more_about_tidy_mode(view: View) -> Iterator[str]:
    """The owner may read nothing but the card."""
    settings = view.configured.with_chosen(view.store.notes.all(CHOSEN) | {Switch.MODE: Mode.TIDY})
    yield f"What you have read is filed {duration(max(settings.file_read_after, OPEN_SECONDS))} later."
    if settings.file_unread_after is not None:
        yield f"A routine receipt or statement is filed after {duration(settings.file_unread_after)}, even if unread."
    if view.uncategorized_path:
        yield f"Where Athena is unsure of the folder, the message goes to {view.uncategorized_path}."
    if settings.summary_at is not None:
        yield f"At {settings.summary_at:%H:%M}, a summary in your inbox lists what was filed unread."


WORKFLOW = Switching()
