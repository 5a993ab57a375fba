"""Which lines of a message the sender wrote: not the quotes, the older mail below, a signature or a footer.

Every rule looks at a few lines at most, and every pattern is bounded or anchored, so the time is linear.
"""

import re
from itertools import pairwise, takewhile

MAX_LINE = 200  # of a line that a program wrote; the rules read no further
HEADER_LINES = 30  # a copied header, with its wrapped recipients
HEADER_FIELDS = 4  # sender, date, recipients and subject
PREAMBLE_LINES = 8  # above a header, blank ones included
MAX_NAME = 50  # characters of a line that may be only a sender's name
ATTRIBUTION_LINES = 3
WRAPPED_AT = 60  # mail programs break a line at this column or later
FOOTER_LINES = 6

_CLOCK = re.compile(r"\d:\d\d")
_ADDRESS = re.compile(r"\w@\w")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)|\d[/.]\d\d?[/.]\d\d")

# Quotes, and the line that says whose they are.
_QUOTED = re.compile(r">|[A-Z]\w{0,11}>(?: |$)|\| [^|]*$|wrote: >")
_OTHER_MARK = re.compile(r"--\]|[#:)\]}%|](?= )")  # believed only below an attribution
_SNIP = re.compile(r"[<\[(](?:snip\w{0,3}|\.\.\.|…)[>\])]$", re.IGNORECASE)
_WROTE = re.compile(
    r"\b(?:wrote|writes|said|schrieb|a écrit|escribió|escreveu|ha scritto|schreef|skrev|kirjoitti|napisał|napsal|írta"
    r"|yazdı|пишет|писал|написал)|写道|寫道|작성|書きました",
    re.IGNORECASE,
)
_WROTE_AT_THE_END = re.compile(rf"(?:{_WROTE.pattern})\W{{0,5}}$", re.IGNORECASE)
_QUOTING = re.compile(r"Quoting |Zitat von |Citando |Citerar ")

# Older mail that follows without `>`.
_HISTORY_TITLE = re.compile(
    r"[-_=* ]{2,80}(?:original message|forwarded (?:by|message)|reply separator|begin forwarded|ursprüngliche nachricht"
    r"|weitergeleitete nachricht|message d'origine|message transféré|mensaje original|mensaje reenviado)"
    r"|(?:begin forwarded message|original message)\W{0,40}$",
    re.IGNORECASE,
)
_TITLED_RULE = re.compile(r"[-_=]{3}.*[-_=]{3}$")
_FIELD = re.compile(r"\*?(\w[\w -]{0,19}?)\s{0,8}[:：](?!//)")
_FROM = frozenset("from von de da van från fra od feladó lähettäjä kimden от від 发件人 寄件者 差出人".split())  # noqa: SIM905
_SUBJECT = frozenset(
    "subject betreff objet asunto assunto oggetto onderwerp ämne emne aihe temat předmět tárgy konu "  # noqa: SIM905
    "тема 主题 主旨 件名".split()
)
_NOTES_TIME = re.compile(r"\d\d?[/.]\d\d?[/.]\d{2,4} +\d\d?:\d\d(?::\d\d)?(?: [AP]M)?(?: [A-Z]{3})?$")
_NOTES_HEADER = re.compile(
    r"\d\d:\d\d(?: [AP]M)?\s{1,20}(?:Sent by: .{0,60})?To: "
)  # once it has been run into one line

# What comes after the sender's last word.
_ENDING = re.compile(
    r"--$|-----BEGIN PGP (?:SIGNATURE|MESSAGE|PUBLIC KEY)|Sent from my \w+(?: \w+){0,3}\.?$|Get Outlook for \w"
    r"|You received this message because you are subscribed|To unsubscribe from this (?:group|list)"
    r"|https?://\S+/listinfo/\S+$"
)
_RULE = re.compile(r"[-_=*~]{10}")
_FOOTER_WORDS = re.compile(
    r"mailing list(?:$| --)|/listinfo/|unsubscribe|sponsored by|groups sponsor"
    r"|do you yahoo|msn\.com|intended recipient",
    re.IGNORECASE,
)
_SIGNED_BELOW = "-----BEGIN PGP SIGNED MESSAGE-----"


def own_lines(lines: list[str]) -> list[str]:
    """Takes stripped lines. A blank one stands where something was left out."""
    lines = [line for above, line in pairwise(["", *_without_armour(lines)]) if line or above]  # single blank lines
    starts = [line[:MAX_LINE] for line in lines]
    quoted = _quoted(starts)
    left_out = quoted.union(*(_attribution(starts, quote) for quote in quoted if quote - 1 not in quoted))
    own = ["" if i in left_out else line for i, line in enumerate(lines)]
    return own[: _end_of_own_text([line[:MAX_LINE] for line in own])]


def _without_armour(lines: list[str]) -> list[str]:
    """Of a clear-signed message, which escapes its dashes (RFC 4880, section 7.1)."""
    if _SIGNED_BELOW not in lines:
        return lines
    return [line.removeprefix("- ") for line in lines if line != _SIGNED_BELOW and not line.startswith("Hash: ")]


def _quoted(lines: list[str]) -> set[int]:
    marked = {i for i, line in enumerate(lines) if _QUOTED.match(line) or _SNIP.match(line)}
    if mark := _senders_own_mark(lines):
        marked |= {i for i, line in enumerate(lines) if line.startswith(mark)}
    escaped_by_mbox = {i for i in marked if lines[i].startswith(">From ") and marked.isdisjoint((i - 1, i + 1))}
    spilled = {i + 1 for i in marked if i + 2 in marked and _is_spill(lines[i + 1], of=lines[i])}
    return (marked - escaped_by_mbox) | spilled


def _senders_own_mark(lines: list[str]) -> str:
    """What they quote with, if not `>`."""
    below_attributions = (line for above, line in pairwise(filter(None, lines)) if _WROTE_AT_THE_END.search(above))
    return next((mark[0] for line in below_attributions if (mark := _OTHER_MARK.match(line))), "")


def _is_spill(line: str, *, of: str) -> bool:
    """A program that wraps a quote anew may leave its last word or two without the `>`."""
    return len(of) >= WRAPPED_AT and of[-1] not in ".?!" and 0 < len(line.split()) <= 2


def _attribution(lines: list[str], quote: int) -> range:
    """The lines that introduce a quote. "On Monday at 9:30, Ann" may be wrapped before "<ann@example.org> wrote:"."""
    above = _filled_above(lines, quote)
    if not above or _QUOTED.match(lines[last := above[0]]):
        return range(0)
    first = last
    while (
        last - first + 1 < ATTRIBUTION_LINES and first and _was_wrapped(lines[first - 1], rest=lines[first : last + 1])
    ):
        first -= 1
    return range(first, last + 1) if _is_attribution(" ".join(lines[first : last + 1])) else range(0)


def _was_wrapped(line: str, *, rest: list[str]) -> bool:
    is_whole = _is_dated(" ".join(rest)) and rest[0][0].isupper()
    may_start_one = _is_dated(line) or (_WROTE.match(rest[0]) and _ADDRESS.search(line))
    return not is_whole and bool(may_start_one) and line[-1] not in ".?!" and not _QUOTED.match(line)


def _is_attribution(text: str) -> bool:
    """In any language, it has an address or a date and time, and a colon at the end."""
    if _WROTE_AT_THE_END.search(text) or _QUOTING.match(text):
        return True
    is_stamped = _ADDRESS.search(text) or (_YEAR.search(text) and _CLOCK.search(text))
    return bool(is_stamped or (_WROTE.search(text) and _is_dated(text))) and text.endswith((":", "："))


def _is_dated(text: str) -> bool:
    return bool(_YEAR.search(text) or _CLOCK.search(text))


def _end_of_own_text(lines: list[str]) -> int:
    labels = [field[1].lower() if (field := _FIELD.match(line)) else "" for line in lines]
    for i, line in enumerate(lines):
        if _ENDING.match(line) or _HISTORY_TITLE.match(line) or _starts_footer(lines, i):
            return i
        if _NOTES_HEADER.search(line) or _introduces_unmarked_quote(line):
            return i
        is_notes_header = labels[i] == "to" and any(_NOTES_TIME.search(lines[j]) for j in _filled_above(lines, i)[:1])
        if is_notes_header or _is_copied_header(lines[i : i + HEADER_LINES], labels[i : i + HEADER_LINES]):
            return _start_of_preamble(lines, header=i)
    return len(lines)


def _introduces_unmarked_quote(line: str) -> bool:
    """An attribution that is still there had no `>` below it."""
    return line.endswith(":") and bool(_CLOCK.search(line) and _WROTE.search(line))


def _starts_footer(lines: list[str], at: int) -> bool:
    """A rule, and right below it the words of a list or a mail provider."""
    if not _RULE.match(lines[at]):
        return False
    return any(map(_FOOTER_WORDS.search, takewhile(bool, lines[at : at + FOOTER_LINES])))


def _is_copied_header(lines: list[str], labels: list[str]) -> bool:
    """A ticket has From and To as well, but no subject."""
    if labels[0] in _FROM or labels[0] == "to":
        return not _SUBJECT.isdisjoint(labels) or (labels[0] == "to" and "cc" in labels) or "sent" in labels[:2]
    if len(labels) < HEADER_FIELDS or not all(labels[:HEADER_FIELDS]):
        return False
    sender, *others = lines[:HEADER_FIELDS]  # in a language that is not listed
    return bool(_ADDRESS.search(sender)) and any(map(_ADDRESS.search, others)) and any(map(_CLOCK.search, others))


def _start_of_preamble(lines: list[str], header: int) -> int:
    """Above a header may stand a title between dashes or, from Lotus Notes, a name and a time."""
    above = _filled_above(lines, header)
    for i in above[:3]:  # "Sent by" and "Please respond to" may come between
        if _NOTES_TIME.match(lines[i]):
            return i - 1 if i and len(lines[i - 1]) <= MAX_NAME else i
        if _NOTES_TIME.search(lines[i]):
            return i
    return above[0] if above and _TITLED_RULE.match(lines[above[0]]) else header


def _filled_above(lines: list[str], at: int) -> list[int]:
    """Nearest first."""
    return [i for i in reversed(range(max(0, at - PREAMBLE_LINES), at)) if lines[i]]
