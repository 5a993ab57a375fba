"""Tags and their colours, as mail programs are configured. A folder's name is any text, and must not become code."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from zlib import crc32

# neomutt's own default, with the tags (%g) before the subject.
NEOMUTT_INDEX = "%4C %Z %{%b %d} %-15.15L (%?l?%4l&%4c?) %?g?%g  ?%s"


class Colour(NamedTuple):
    rgb: str
    terminal: int  # its number among xterm's 256


# Each has a contrast of 3.5 or more both on white and on a dark theme's #1e1e1e. None can have much over 4 on both.
GREY, TEAL = Colour("#878787", 102), Colour("#5f8787", 66)  # dull, for the tags that name no folder
# The order is fixed: a change would recolour everybody's folders.
FOR_FOLDERS = (
    Colour("#ff0000", 196),
    Colour("#d75f5f", 167),
    Colour("#d75f00", 166),
    Colour("#af5f00", 130),
    Colour("#878700", 100),
    Colour("#5f8700", 64),
    Colour("#008700", 28),
    Colour("#00875f", 29),
    Colour("#0087af", 31),
    Colour("#0087ff", 33),
    Colour("#5f5fff", 63),
    Colour("#af5fff", 135),
    Colour("#af5faf", 133),
    Colour("#d700d7", 164),
    Colour("#ff0087", 198),
    Colour("#af5f87", 132),
)


def colour_of(keyword: str) -> Colour:
    """By the keyword alone, so that it stays as other folders come and go."""
    return FOR_FOLDERS[crc32(keyword.encode()) % len(FOR_FOLDERS)]


class Tag(NamedTuple):
    keyword: str  # only a-z, 0-9 and -
    name: str  # one line
    colour: Colour
    folders: list[str]


def thunderbird(tags: Sequence[Tag]) -> Iterator[str]:
    yield "// Thunderbird: add this to user.js in your profile folder, and restart."
    yield "// Help > Troubleshooting Information shows that folder."
    for tag in tags:
        yield f'user_pref("mailnews.tags.{tag.keyword}.tag", {json.dumps(tag.name, ensure_ascii=False)});'
        yield f'user_pref("mailnews.tags.{tag.keyword}.color", "{tag.colour.rgb}");'


def neomutt(tags: Sequence[Tag]) -> Iterator[str]:
    yield "# neomutt: save this as ~/.config/neomutt/athena-tags, and add to your neomuttrc:"
    yield "#   source ~/.config/neomutt/athena-tags"
    yield "# Tags show where index_format has %g. If yours has none, add this too:"
    yield f'#   set index_format = "{NEOMUTT_INDEX}"'
    for tag in tags:
        yield f"tag-transforms {tag.keyword} {_neomutt_string(tag.name)}"
        # The subject, as index_tags has one colour for all, and index_tag needs a letter of index_format for each.
        yield f"color index_subject color{tag.colour.terminal} default \"~Y '(^| ){tag.keyword}( |$)'\""


def _neomutt_string(text: str) -> str:
    """Between double quotes, a backtick would run a command and a $ read a variable."""
    return '"' + re.sub(r'[\\"`$]', r"\\\g<0>", text) + '"'
