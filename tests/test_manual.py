"""The manual's links lead somewhere."""

import re
from pathlib import Path

ROOT = Path(__file__).parent.parent


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_every_link_has_its_page_and_heading():
    pages, broken = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")], []
    for page in pages:
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert pages and broken == []
