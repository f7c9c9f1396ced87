"""Reading the manual's pages."""

import re
from collections import Counter

from tests.servers import ROOT

DOCS = ROOT / "docs"
PAGES = sorted([*DOCS.glob("*.md"), *ROOT.glob("README*.md"), ROOT / "CHANGELOG.md"])
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
CODE = re.compile(r"`([^`]+)`")


def text(page):
    return page.read_text(encoding="utf-8")


def prose(page):
    return FENCE.sub("", text(page))


def shell_blocks(page):
    return [body for language, body in FENCE.findall(text(page)) if language in ("sh", "")]


def code_spans(page):
    return [" ".join(span.split()) for span in CODE.findall(prose(page))]


def shell_lines(page):
    """Each line of its shell blocks, and each piece of code in its sentences."""
    lines = [line for block in shell_blocks(page) for line in block.replace("\\\n", " ").splitlines()]
    return lines + code_spans(page)


def links(page):
    """The targets of its links and pictures, in Markdown or HTML."""
    found = re.findall(r'\]\(([^)]*)\)|(?:src|href)="([^"]*)"|<(https?:[^>]*)>', CODE.sub("", prose(page)))
    return ["".join(groups) for groups in found]


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.+)$", prose(page), re.MULTILINE)
    counts = Counter(re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings)
    return {f"{slug}-{repeat}" if repeat else slug for slug, count in counts.items() for repeat in range(count)}


def bold_words(page):
    """A path through the menu is split into its steps."""
    return {step.strip() for phrase in re.findall(r"\*\*(.+?)\*\*", prose(page)) for step in phrase.split("→")}
