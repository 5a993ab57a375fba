"""Makes a stranger's text safe for a header, a log or a terminal."""

import re

MAX_FIELD = 300

_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def one_line(text: str, limit: int = MAX_FIELD) -> str:
    text = text[:limit]
    return " ".join((text if text.isprintable() else _CONTROLS.sub(" ", text)).split())
