"""tags."""

from collections import defaultdict
from enum import StrEnum
from typing import Annotated

import typer

from athenad.cli import tag_definitions
from athenad.cli.access import synced, view_of
from athenad.cli.options import AsJson, ConfigFile, configured
from athenad.cli.output import print_json
from athenad.cli.tag_definitions import GREY, TEAL, Tag, colour_of
from athenad.domain.tags import OVERFLOW, UNCATEGORIZED, tag_for
from athenad.model.classifier.ranking import Blend
from athenad.text.safe import one_line
from athenad.workflows.view import View

_NOT_FOR_A_FOLDER = {UNCATEGORIZED: ("Uncategorized", GREY), OVERFLOW: ("Suggested", TEAL)}


class MailClient(StrEnum):
    THUNDERBIRD = "thunderbird"
    NEOMUTT = "neomutt"


_DEFINITIONS = {MailClient.THUNDERBIRD: tag_definitions.thunderbird, MailClient.NEOMUTT: tag_definitions.neomutt}


def tags(
    client: Annotated[
        MailClient | None, typer.Argument(case_sensitive=False, help="Print only this program's. By default, both.")
    ] = None,
    config_file: ConfigFile = None,
    as_json: AsJson = False,
) -> None:
    """Print the names and colours that let Thunderbird and neomutt show the tags."""
    config = configured(config_file)
    with synced(config) as store:
        found = _tags(view_of(store, config, Blend()))
    if as_json:
        print_json([_as_json(tag) for tag in found])
    else:
        print("\n\n".join("\n".join(_DEFINITIONS[one](found)) for one in ([client] if client else MailClient)))


def _tags(view: View) -> list[Tag]:
    """One for each keyword that athenad may set."""
    paths = defaultdict(list)
    for path in sorted(folder.path for folder in view.folders if view.proposable(folder.id)):
        paths[tag_for(path)].append(path)
    return [_tag(keyword, paths[keyword]) for keyword in sorted({*paths, *_NOT_FOR_A_FOLDER})]


def _tag(keyword: str, paths: list[str]) -> Tag:
    """Folders such as "To do" and "To-do" share a keyword, so its name has them all."""
    meaning, colour = _NOT_FOR_A_FOLDER.get(keyword, ("", colour_of(keyword)))
    names = dict.fromkeys(filter(None, map(one_line, [meaning, *paths])))
    return Tag(keyword, " or ".join(names) or keyword, colour, paths)


def _as_json(tag: Tag) -> dict[str, object]:
    return {
        "keyword": tag.keyword,
        "name": tag.name,
        "color": tag.colour.rgb,
        "terminal_color": tag.colour.terminal,
        "folders": tag.folders,
    }
