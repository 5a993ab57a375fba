"""Tags in the configuration languages of mail programs. A folder's name is any text, and must not become code."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from athenad.cli.tag_colours import Colour

# neomutt's own default, with the tags (%g) before the subject.
NEOMUTT_INDEX = "%4C %Z %{%b %d} %-15.15L (%?l?%4l&%4c?) %?g?%g  ?%s"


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
