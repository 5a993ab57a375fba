"""Text to words, in any script."""

import re
import unicodedata

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul: no spaces, or endings glued on. Pairs of
# characters stand in for words.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af]+")
# \w leaves out the vowel marks of Hebrew, Arabic and the Indic scripts, which belong to the word.
_PUNCTUATION = re.compile(r"[^\w\x00-\x7f\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u17ff]")
# For `translate`: ASCII letters become lower case, and ASCII punctuation a space. The bytes of other scripts stay.
_ASCII_FOLDING = bytes(c if not chr(c).isascii() or chr(c).isalnum() else ord(" ") for c in range(256)).lower()
_REPLY_PREFIX = re.compile(r"^(?:\s*(?:(?:re|fwd?|aw|wg|sv|vs|tr|rv|res|enc|回复|转发)\s*[:：]|\[[^\]]*\]))+", re.I)
_FORWARD_PREFIX = re.compile(r"\s*(?:fwd?|wg|tr|rv|enc|转发)\s*[:：]", re.I)
_DIGIT = re.compile(rb"\d")
_LIST_TAG = re.compile(r"\[[^\]]*\]")

# Only the commonest English words. In other languages their rarity weight does the same job.
STOP_WORDS = frozenset(
    b"a about after all also am an and any are as at be been before but by can cc com could d did do does "
    b"for from fw fwd get had has have he her here him his how http https i if in into is it its just ll m me "
    b"my no not of on or our out re s she should so some t than that the their them then there these they "
    b"this those to up us ve was we were what when which who will with would www you your".split()
)


def words(text: str) -> list[bytes]:
    return spaced(text).split()


def spaced(text: str) -> bytes:
    """Lower-case words as UTF-8, with nothing but spaces between them."""
    if not text.isascii():
        text = _PUNCTUATION.sub(" ", unicodedata.normalize("NFKC", text).casefold())
        text = _UNSPACED.sub(_character_pairs, text)
    return text.encode(errors="ignore").translate(_ASCII_FOLDING)


def thread_subject(subject: str) -> bytes:
    """What the subjects of one conversation have in common."""
    return b" ".join(words(_REPLY_PREFIX.sub("", subject)))


def series_subject(subject: str) -> bytes:
    """What the subjects of a series have in common, such as those of monthly bills."""
    return b" ".join(word for word in thread_subject(subject).split() if not _DIGIT.search(word))


def is_reply(subject: str) -> bool:
    """A list's tag may stand before the Re."""
    return _REPLY_PREFIX.match(_LIST_TAG.sub("", subject)) is not None


def is_forward(subject: str) -> bool:
    return _FORWARD_PREFIX.match(subject) is not None


def subject_tag(subject: str) -> str:
    """What a list or a program puts in brackets before its subjects. Empty if there is none."""
    prefix = _REPLY_PREFIX.match(subject) if "[" in subject else None
    tag = _LIST_TAG.search(prefix[0]) if prefix else None
    return tag[0][1:-1].strip() if tag else ""


def _character_pairs(match: re.Match[str]) -> str:
    run = match[0]
    return f" {' '.join(run[i : i + 2] for i in range(max(1, len(run) - 1)))} "
