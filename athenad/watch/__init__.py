"""Waits between passes until there is news, with few commands. Times are on the monotonic clock."""

import select
import time
from collections.abc import Sequence

from athenad.domain.folders import INBOX, Status
from athenad.imap import news as hearing
from athenad.imap.server import Server
from athenad.sync.account import ANYWHERE, News, Sync
from athenad.watch.notify import NotifyConnection
from athenad.watch.polling import Poller

ACTIVE_SECONDS = 600  # after any news, the owner is probably still there
COMMANDS_WHEN_ACTIVE, COMMANDS_AT_REST = 54, 9  # a minute
SHORTEST_PAUSE_SECONDS, SHORTEST_REST_SECONDS = 1, 45
ANSWERING_SHARE = 0.1  # of its time, at most, that a slow server spends on our polls
LONGEST_PAUSE_SECONDS = 120  # each pause also renews IDLE, and feeds the watchdog
CHECK_SECONDS = 61  # between surveys while the server sends notices, which it may get wrong
# How old a survey may be, while passes follow each other.
FRESH_CHEAP_SURVEY_SECONDS, FRESH_COSTLY_SURVEY_SECONDS = 3, 60

_COMMANDS_TO_IDLE = 2
_IN_THE_INBOX = News(frozenset({INBOX}))


class Watch:
    def __init__(
        self, server: Server, sync: Sync, poller: Poller, notify: NotifyConnection, *, wake: int, commands_a_minute: int
    ) -> None:
        """It stops waiting when `wake` is readable."""
        self._server, self._sync, self._poller, self._notify = server, sync, poller, notify
        self._wake, self._commands_when_active = wake, commands_a_minute
        self._active_at = self._waited_until = self._polled_at = time.monotonic()
        self._last_round_commands, self._last_round_seconds = 3, 0.0
        self._idled_after: int | None = None  # so many commands
        self._reported_inbox: Status | None = None

    def meanwhile(self) -> News:
        """For a pass that follows another at once."""
        if self._notify.sockets:
            heard = self._heard()
            return News(heard.paths | {INBOX}, heard.is_anywhere or self._is_stale(FRESH_COSTLY_SURVEY_SECONDS))
        return ANYWHERE if self._is_stale(self._fresh_seconds) else _IN_THE_INBOX

    def wait(self) -> News:
        """Nothing if it was only woken."""
        news = self._heard()
        while not news and not self._is_woken():
            if self._notify.start_if_due():
                news = self._poller.survey()
            else:
                news = self._listen() if self._notify.sockets else self._poll()
        self._waited_until = time.monotonic()
        if not news:
            return news
        self._active_at = self._waited_until
        is_all_known = self._notify.sockets or (
            not self._server.can("LIST-STATUS") and self._poller.seconds_since_survey < self._fresh_seconds
        )
        return news if is_all_known else ANYWHERE  # new mail is judged after the owner's corrections elsewhere

    @property
    def _fresh_seconds(self) -> float:
        return FRESH_CHEAP_SURVEY_SECONDS if self._server.can("LIST-STATUS") else FRESH_COSTLY_SURVEY_SECONDS

    def _is_stale(self, seconds: float) -> bool:
        return time.monotonic() - max(self._waited_until, self._sync.surveyed_at) > seconds

    def _heard(self) -> News:
        self._notify.expect_notices(self._server.footprint.paths)
        return self._notify.news(self._sync.listing)

    def _listen(self) -> News:
        """IDLE goes on beside it: Dovecot sends no notice of mail that is written straight into a Maildir."""
        if news := self._notify.news(self._sync.listing):
            return news
        self._notify.check(self._sync.listing)
        if not self._notify.sockets:
            return News()
        seconds = CHECK_SECONDS - self._poller.seconds_since_survey
        if seconds <= 0:
            self._notify.keep_alive()
            unheard = self._poller.survey()
            self._notify.expect_notices(unheard.paths)
            return unheard
        if (due_at := self._notify.notice_due_at) is not None:
            seconds = min(seconds, due_at - time.monotonic())
        return self._pause(seconds, self._notify.sockets)

    def _poll(self) -> News:
        if (seconds := self._polled_at + self._pause_between_rounds() - time.monotonic()) > 0:
            return self._pause(seconds)
        started, commands_before = time.monotonic(), self._server.wire.commands_sent
        news = self._poller.round()
        self._polled_at = time.monotonic()
        self._last_round_commands = self._server.wire.commands_sent - commands_before + _COMMANDS_TO_IDLE
        self._last_round_seconds = self._polled_at - started
        return news

    def _pause_between_rounds(self) -> float:
        """Long enough to pay for the last one."""
        if time.monotonic() - self._active_at < ACTIVE_SECONDS:
            seconds = max(60 * self._last_round_commands / self._commands_when_active, SHORTEST_PAUSE_SECONDS)
        else:
            seconds = max(60 * self._last_round_commands / COMMANDS_AT_REST, SHORTEST_REST_SECONDS)
        return min(max(seconds, self._last_round_seconds / ANSWERING_SHARE), LONGEST_PAUSE_SECONDS)

    def _pause(self, seconds: float, sockets: Sequence[int] = ()) -> News:
        """Until INBOX has news, at the latest."""
        server, wakers = self._server, [self._wake, *sockets]
        if not server.can("IDLE"):
            select.select(wakers, [], [], max(seconds, 0))
            return News()
        is_still_open = self._idled_after == server.wire.commands_sent
        if not is_still_open and self._is_news(server.open(INBOX).status):
            return _IN_THE_INBOX
        has_news = hearing.idle(server, seconds, wakers)
        self._idled_after = server.wire.commands_sent
        return _IN_THE_INBOX if has_news else News()

    def _is_news(self, opened: Status) -> bool:
        """Each only once, as a server may never give the same numbers for an open folder as in its status."""
        known = self._sync.listing[INBOX].status or Status()
        numbers = ((opened.uidnext, known.uidnext), (opened.modseq, known.modseq))
        differs = opened.messages != known.messages or any(now and then and now != then for now, then in numbers)
        is_new, self._reported_inbox = opened != self._reported_inbox, opened
        return differs and is_new

    def _is_woken(self) -> bool:
        readable, _, _ = select.select([self._wake], [], [], 0)
        return bool(readable)
