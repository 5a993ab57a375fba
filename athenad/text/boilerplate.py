"""Takes out of a text what is not prose: markup, the remains of links and images, rules, and boilerplate.

Every repetition is bounded, or consumes all that it reads, so the time is linear.
"""

import html
import re

MAX_URL = 60  # a longer one is for a machine
OPENING_LINES = 6  # where an offer to view it online may be
MAX_BOILERPLATE = 160  # a longer sentence says something else too

_TAG_NAMES = (
    "a|b|big|blockquote|body|br|center|code|div|em|font|h[1-6]|head|hr|html|i|img|li|link|meta|o:p|ol|p|pre|small|span"
    "|strong|sub|sup|table|tbody|td|th|thead|title|tr|u|ul"
)
_TAG = re.compile(rf"</?(?:{_TAG_NAMES})(?:\s[^<>=]{{0,40}}=[^<>]{{0,2000}}|\s?/?)>", re.IGNORECASE)
_UNSEEN = re.compile(r"<(style|script)\b.*?(?:</\1>|\Z)|<!--.*?(?:-->|\Z)", re.IGNORECASE | re.DOTALL)
_CSS_RULE = re.compile(
    r"(?:^|(?<=\}))(?:[^{}\n]{0,200},\r?\n){0,8}+[^{}\n]{1,200}+\n?\{\s{0,80}+[a-z-]{3,40} ?:[^{}]{1,2000}+\}",
    re.MULTILINE,
)
_CSS_MEDIA = re.compile(r"@media[^{}\n]{0,200}+\{")
_ENTITY = re.compile(r"&(?:[a-zA-Z]{2,8}|#\d{1,7}|#[xX][0-9a-fA-F]{1,6});")

_IMAGE = re.compile(r"!\[[^\[\]]{0,200}+\]\([^()\s]{0,2000}+\)|\[(?:image|cid|img)\b[^\[\]]{0,200}+\]", re.IGNORECASE)
_ATTACHMENT = re.compile(r"<<[^<>\n]{1,200}+>>")  # where Outlook had its icon
_MARKDOWN_LINK = re.compile(r"\[([^\[\]]{0,200}+)\]\((?:https?|mailto):[^()\s]{0,2000}+\)")
_BRACKETED_URL = re.compile(r"[<(\[] ?(?:https?://|mailto:)[^\s<>()\[\]]*+ ?[>)\]]")
_LONG_URL = re.compile(rf"<?https?://\S{{{MAX_URL},}}")
_EMPHASIS = re.compile(r"(?<![\w*])(\*{1,3}|__)(\w[^*_\n]{0,200}+)(?<! )\1(?!\w)")
_HEADING = re.compile(r"^#{1,6} ", re.MULTILINE)
_RULE = re.compile(r"[-_=*~#+|─━═—–•·]{3,}|(?:[-_=*~.•·] ){3,}[-_=*~.•·]?|\.{5,}")
_BARE_PUNCTUATION = re.compile(r"^[ -/:-@\[-`{-~•·]+$", re.MULTILINE)
_SMILEY = re.compile(r"[:;]-?[()]|\?+|!+")

_VIEW_ONLINE = re.compile(
    r"(?:\b(?:view|read|open|see) (?:(?:this|it|the) )?(?:(?:e-?mail|message|newsletter|issue|post) )?"
    r"(?:in (?:a |your )?(?:web )?browser|as a web ?page)"
    r"|\bview (?:(?:this|it) )?(?:(?:e-?mail|message|newsletter) )?online"
    r"|^(?:view (?:the )?)?(?:web|online) version\W*$"
    r"|(?:trouble|problems?|difficulty) (?:viewing|reading|seeing) this"
    r"|(?:can.?t|cannot|unable to) (?:see|view|read) (?:this (?:e-?mail|message|newsletter)|(?:the )?images)"
    r"|\bto view this (?:e-?mail|newsletter)|not displaying (?:correctly|properly)"
    r"|im browser (?:an|öffnen|lesen)|dans (?:votre|le) navigateur|version en ligne|en (?:tu|su|el) navegador)",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"(?<=[.?!|]) ")


def without_markup(text: str) -> str:
    """For a plain part that a program made carelessly from the HTML one."""
    text = _TAG.sub(" ", _UNSEEN.sub(" ", text))
    if "{" in text:
        text = _CSS_RULE.sub("", _CSS_MEDIA.sub("", text))
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def prose(lines: list[str]) -> str:
    text = "\n".join(lines)
    text = _MARKDOWN_LINK.sub(r"\1", _IMAGE.sub("", _ATTACHMENT.sub("", text)))
    text = _LONG_URL.sub("", _BRACKETED_URL.sub("", text))
    text = _RULE.sub(" ", _EMPHASIS.sub(r"\2", _HEADING.sub("", text)))
    lines = [line for line in map(str.strip, text.split("\n")) if _says_something(line)]
    return " ".join([*map(_without_view_online, lines[:OPENING_LINES]), *lines[OPENING_LINES:]])


def _says_something(line: str) -> bool:
    return bool(line) and bool(_SMILEY.fullmatch(line) or not _BARE_PUNCTUATION.fullmatch(line))


def _without_view_online(line: str) -> str:
    if not _VIEW_ONLINE.search(line):
        return line
    return " ".join(sentence for sentence in _SENTENCE_END.split(line) if not _is_view_online(sentence))


def _is_view_online(sentence: str) -> bool:
    is_offer = _VIEW_ONLINE.search(sentence) or sentence.lower().startswith("click here")
    return bool(is_offer) and len(sentence) <= MAX_BOILERPLATE
