"""What the servers that a message came through found of its sender (RFC 8601)."""

import re
from typing import NamedTuple

from athenad.text.mime import Part

_OF_THE_OWNERS_SERVER = "authentication-results"
# Google Groups and addy.io rename their own finding. Other relays leave theirs below that of the next server.
_OF_A_RELAY = (
    "x-original-authentication-results",
    "x-anonaddy-authentication-results",
    "authentication-results-original",
    _OF_THE_OWNERS_SERVER,
)
_SIMPLELOGINS_WARNING = "failed anti-phishing checks when it was received by"
_WARNING_WITHIN = 300  # characters of the text

_DELIMITER = re.compile(r'(\\.|["()])')
_METHOD_AND_RESULT = re.compile(r"\s*([\w-]+)\s*(?:/\s*\d+\s*)?=\s*(\w+)")
_CHECKED_NAME = re.compile(r"\s(?:smtp\.mailfrom|header\.[di])\s*=\s*(\S+)")


class Result(NamedTuple):
    method: str
    outcome: str
    domain: str  # that SPF or DKIM was checked for, if it is given


def failed_dmarc(message: Part) -> bool:
    """The topmost result is that of the owner's server (section 5). A sender can add only lower ones."""
    return _outcome_of_dmarc(message.uncut(_OF_THE_OWNERS_SERVER)) == "fail"


def failed_dmarc_at_relay(message: Part, text: str) -> bool:
    """Any result counts, since a sender gains nothing by adding a failure. SimpleLogin says it only in the text."""
    if "x-simplelogin-type" in message and _SIMPLELOGINS_WARNING in " ".join(text[:_WARNING_WITHIN].split()):
        return True
    return any(_outcome_of_dmarc([header]) == "fail" for name in _OF_A_RELAY for header in message.uncut(name))


def own_results(message: Part) -> list[Result]:
    """The topmost for each method. Some servers write a header for each."""
    found: list[Result] = []
    methods: set[str] = set()
    for header in message.uncut(_OF_THE_OWNERS_SERVER):
        new = [result for result in _results(header) if result.method not in methods]
        found += new
        methods.update(result.method for result in new)
    return found


def _outcome_of_dmarc(headers: list[str]) -> str | None:
    if not any("fail" in header.lower() for header in headers):  # spares most mail the reading
        return None
    return next((one.outcome for header in headers for one in _results(header) if one.method == "dmarc"), None)


def _results(header: str) -> list[Result]:
    found = []
    for clause in _without_comments_and_quotes(header.lower()).split(";"):
        if stated := _METHOD_AND_RESULT.match(clause):
            checked = _CHECKED_NAME.search(clause)
            found.append(Result(stated[1], stated[2], checked[1].rpartition("@")[2] if checked else ""))
    return found


def _without_comments_and_quotes(header: str) -> str:
    """Both may hold a sender's words. Comments nest, and a backslash escapes (RFC 5322, section 3.2)."""
    kept, depth, is_quoted = [], 0, False
    for piece in _DELIMITER.split(header):
        if is_quoted:
            is_quoted = piece != '"'
        elif piece == "(":
            depth += 1
            kept.append(" ")
        elif depth:
            depth -= piece == ")"
        elif piece == '"':
            is_quoted = True
        else:
            kept.append(piece)
    return "".join(kept)
