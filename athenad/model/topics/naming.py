"""Names that a person would have typed for a folder: what a list or a machine calls itself, or a topic's words."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import islice, pairwise

from athenad.domain.kinds import MailKind
from athenad.domain.mail import Heading
from athenad.model.topics.senders import MANY_NAMES, NEARLY_ALL, Stream
from athenad.text.domains import registered_domain
from athenad.text.words import STOP_WORDS, subject_tag, thread_subject, words

MOST, HALF = 0.7, 0.5  # of the mail
COMMON_IN_SUBJECTS = 0.15  # of a topic's threads
MIN_THREADS = 3  # or half of them: one or two do not name many
MAX_WORDS, MAX_LETTERS = 4, 30
SHORT_RUN = 8

_WORD = re.compile(r"\w+")
_TOP_LEVEL = re.compile(r"\.(?:com|org|net|io|co\.\w\w|[a-z]{2}(?<!js))\b")
_ASIDE = re.compile(r"\s*\([^()]*\)|\s+(?:via|[-–—|:])\s.*|[,!].*")
_ABOUT_THE_LIST = re.compile(
    r"^(?:(?:the|a|an|general|mailing|discussions?|list|talk|announcements?|for|of|about|on)\s+)+"
    r"|(?:\s+(?:mailing|discussions?|list))+$",
    re.IGNORECASE,
)
_SAYS_NOTHING = re.compile(r"\b(?:do[- ]?not|no)[- _]?reply\b|^(?:info|mail|admin|support|team|list|www)$", re.I)
_MADE_BY_A_PROGRAM = re.compile(r"\d{5}|(?:\d+[a-z]+){2}|@", re.IGNORECASE)
_ROLE_AT_THE_END = re.compile(r"(?<=\w\w)(?=(?:alerts?|feeds?|news|notifications?|updates?)$)")
# They tell when, in what state or in what format a burst of mail came, or only greet or join other words.
_NO_TOPIC = re.compile(
    r"""
      january|february|march|april|may|june|july|august|(septem|octo|novem|decem)ber
    | jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec | januar|februar|märz|mai|juni|juli|(okto|dezem)ber
    | (mon|tues|wednes|thurs|fri|satur|sun)day|mon|tue|wed|thu|fri|today|tomorrow|tonight|yesterday|next|last
    | (mon|diens|donners|frei|sams|sonn)tag|mittwoch|heute|morgen|uhr|(lun|mar|mercre|jeu|vendre|same)di|dimanche
    | (lun|mart|miércol|juev|viern)es|sábado|domingo|(lune|marte|mercole|giove|vener)dì|sabato|domenica
    | (maan|dins|woens|donder|vrij|zater|zon)dag|feira
    | gmt|utc|[cew]es?t|[ecmpi][sd]t|a[ecw][sd]t|[bjk]st|brt|mes?z|pm
    | \w{2,}[^e]ed|new|final|sent|paid|done|ready|complete|pending|urgent|important|reminder|update|status|notification
    | hi|hello|hey|hallo|hola|ciao|olá|hoi|salut|bonjour|thanks?|danke|merci|gracias|grazie|quick|question|frage|kurze
    | aw|wg|de|la|le|les|du|des|un|une|el|los|las|del|en|et|il|di|da|do|em|um|uma|het|een|van|der|die|das|den|dem|ein
    | eine|und|für|von|vom|mit|zu[mr]?|im|pour|avec|sur|para|por|con|com|per|voor|met|op
    | ihre?|deine?|votre|vos|ton|tu|su|tuo|tua|seu|sua|je|jouw|uw
    | (doc|ppt|xls)x?|csv|gif|html?|jpe?g|pdf|png|txt|zip
    """,
    re.VERBOSE,
)


class Namer:
    def __init__(self, pile: Collection[Heading], shared_domains: Collection[str | None]) -> None:
        self._tag_uses = Counter(subject_tag(heading.subject) for heading in pile)
        self._senders_names = {name.casefold(): name for name in {heading.sender.name for heading in pile}}
        self._shared_domains = shared_domains

    def of_stream(self, stream: Stream) -> str:
        """Empty if it has no name."""
        mail = stream.mail
        as_a_list = [self.tag(mail), _list_name(mail)]
        if stream.kind is not MailKind.LIST:
            names = [senders_name(mail), *as_a_list]
        else:
            names = [*as_a_list, _list_label(mail)] if len(stream.keys) == 1 else []
        names += [self._domain_name(stream), _mailbox_name(mail)]
        return next(filter(None, map(folder_name, names)), "")

    def of_tracker(self, projects: Stream) -> str:
        """People write from a tracker's domain if it is their company's. Empty if it has no name."""
        names = (self._domain_name(projects), senders_name(projects.mail), _mailbox_name(projects.mail))
        return next(filter(None, map(folder_name, names)), "")

    def tag(self, mail: Sequence[Heading]) -> str:
        """Not one that a gateway puts on others' mail too. Of owner/project, the project."""
        tags = [subject_tag(heading.subject) for heading in mail]
        tag = _usual(tags)
        return tag.rpartition("/")[2] if tags.count(tag) >= MOST * self._tag_uses[tag] else ""

    def _domain_name(self, stream: Stream) -> str:
        """With the capitals that it uses itself."""
        if stream.domain is None or stream.domain in self._shared_domains:
            return ""
        label = stream.domain.partition(".")[0]
        said = " ".join(f"{heading.sender.name} {heading.subject}" for heading in stream.mail[:50])
        spellings = Counter(re.findall(rf"\b{re.escape(label)}\b", said, re.IGNORECASE))
        elsewhere = self._senders_names.get(label, label)
        return max(spellings, key=lambda one: (not one.islower(), spellings[one]), default=elsewhere)


def topic_name(telling: Sequence[str], mail: Sequence[Heading], namer: Namer) -> str:
    """Its tag, else a phrase of its subjects. Empty if only the texts have words in common."""
    subjects = list({thread_subject(heading.subject): heading.subject for heading in mail}.values())
    in_subjects = Counter(word.decode() for subject in subjects for word in set(words(subject)))
    needed = max(COMMON_IN_SUBJECTS * len(subjects), min(MIN_THREADS, HALF * len(subjects)))
    usual = [word for word in telling if _may_be_in_a_name(word) and in_subjects[word] >= needed]
    split = [_WORD.findall(subject) for subject in subjects]
    phrase = " ".join(_as_written(word, split) for word in _phrase(usual, split)) if usual else ""
    return next(filter(None, map(folder_name, (namer.tag(mail), phrase))), "")


def name_from_words(telling: Sequence[str], subjects: Iterable[str]) -> str:
    """For a topic that has no better: two words, in the order that its subjects have them."""
    chosen, text = list(islice(filter(_may_be_in_a_name, telling), 2)), "\n".join(subjects).casefold()
    if text.count(" ".join(reversed(chosen))) > text.count(" ".join(chosen)):
        chosen.reverse()
    return folder_name(" ".join(word.capitalize() for word in chosen)) or "Topic"


def writers_name(mail: Sequence[Heading]) -> str:
    """Empty unless one wrote most of it."""
    if not _usual([heading.sender.address for heading in mail]):
        return ""
    return folder_name(_usual([heading.sender.name for heading in mail]) or _mailbox_name(mail).title())


def _phrase(telling: Sequence[str], subjects: Sequence[Sequence[str]]) -> tuple[str, ...]:
    """The first word with the neighbour that it usually has. Two words that never meet would be no name."""
    first, pairs, uses = telling[0], Counter[tuple[str, ...]](), 0
    for subject in ([word.casefold() for word in subject] for subject in subjects):
        uses += first in subject
        pairs.update(pair for pair in dict.fromkeys(pairwise(subject)) if first in pair)
    for pair, times in pairs.most_common():
        is_usual = times >= HALF * uses or (times > 1 and set(pair) <= set(telling))
        if is_usual and all(map(_may_be_in_a_name, pair)):
            return pair
    return (first,)


def _may_be_in_a_name(word: str) -> bool:
    return word.isalpha() and len(word) > 1 and word.encode() not in STOP_WORDS and not _NO_TOPIC.fullmatch(word)


def _as_written(word: str, subjects: Sequence[Sequence[str]]) -> str:
    """An abbreviation keeps its capitals, unless the whole subject is shouted."""
    quiet = (subject for subject in subjects if not " ".join(subject).isupper())
    spellings = Counter(one for subject in quiet for one in subject if one.casefold() == word)
    if not spellings:  # in a script without spaces, a word is only two characters of a run
        spellings = Counter(one for subject in subjects for one in subject if word in one and len(one) <= SHORT_RUN)
    usual = max(spellings, key=spellings.__getitem__, default=word)
    return usual.capitalize() if usual.islower() else usual


def senders_name(mail: Sequence[Heading]) -> str:
    """The words that nearly all its senders' names begin with: of Acme Daily and Acme Weekly, Acme."""
    names = [_without_asides(heading.sender.name).split() for heading in mail]
    starts = [_usual([" ".join(name[:length]) for name in names], NEARLY_ALL) for length in range(MAX_WORDS, 0, -1)]
    if len(distinct := set(map(tuple, names))) >= MANY_NAMES:  # of a publisher's titles, some are named otherwise
        starts.append(_usual([" ".join(name[:1]) for name in distinct], HALF))
    return next((start for start in starts if start and start.casefold() != "the"), "")


def folder_name(text: str) -> str:
    """Safe on any server, whatever a stranger wrote. Empty if it is no name."""
    text = unicodedata.normalize("NFKC", _SAYS_NOTHING.sub("", text.strip())).replace("’", "'")
    if _MADE_BY_A_PROGRAM.search(text):
        return ""
    kept = "".join(c if unicodedata.category(c)[0] in "LMN" or c in "'&+-" else " " for c in _TOP_LEVEL.sub("", text))
    parts = kept.strip(" '&-").split()[:MAX_WORDS]
    while len(parts) > 1 and len(" ".join(parts)) > MAX_LETTERS:
        parts.pop()
    name = " ".join(parts)[:MAX_LETTERS].rstrip(" &-")
    if len(name) < 2 or not any(c.isalpha() for c in name):
        return ""
    return name[0].upper() + name[1:] if parts[0].islower() else name


def _usual(values: Sequence[str], share: float = MOST) -> str:
    ((value, times),) = Counter(values).most_common(1)
    return value if times >= share * len(values) else ""


def _without_asides(name: str) -> str:
    return _ASIDE.sub("", name).strip(" '\"")


def _list_name(mail: Sequence[Heading]) -> str:
    """Not a whole sentence."""
    said = _usual([heading.sender.list_name for heading in mail if heading.sender.list_name] or [""])
    name = _ABOUT_THE_LIST.sub("", _without_asides(said.rpartition("/")[2] if " " not in said else said))
    return name if len(name.split()) <= MAX_WORDS and len(name) <= MAX_LETTERS else ""


def _list_label(mail: Sequence[Heading]) -> str:
    """Of garden-talk.lists.example.org, garden talk. A word such as users needs its project."""
    list_id = mail[0].list_id
    label, _, host = list_id.partition(".")
    if label in ("announce", "dev", "devel", "discuss", "general", "list", "talk", "user", "users"):
        named_hosts = [part for part in host.split(".") if part not in ("list", "lists", "mail")]
        label = f"{named_hosts[0] if named_hosts else registered_domain(host) or ''} {label}"
    return label.replace("-", " ")


def _mailbox_name(mail: Sequence[Heading]) -> str:
    """Of rssfeeds@, RSS feeds."""
    local = _usual([heading.sender.address.rpartition("@")[0] for heading in mail])
    parts = _ROLE_AT_THE_END.sub(" ", re.sub("[-_.+]", " ", local)).split()
    return " ".join(word if re.search("[aeiouy]", word) else word.upper() for word in parts)
