"""Bring the Chinese catalogues up to date with the source, and compile them: `make translations`."""

import os
import re
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import polib

ROOT = Path(__file__).resolve().parents[2]
FOLDER = ROOT / "slopeasset/locale/zh_Hans/LC_MESSAGES"
DOMAINS = ["django", "djangojs"]
SOURCES = ["slopeasset", "slopes", "inspections", "monitoring", "scoring", "maintenance", "desk", "demo", "templates"]
HEADER = {
    "Project-Id-Version": "slopeasset",
    "Language": "zh_Hans",
    "MIME-Version": "1.0",
    "Content-Type": "text/plain; charset=UTF-8",
    "Content-Transfer-Encoding": "8bit",
    "Plural-Forms": "nplurals=1; plural=0;",
}
PLACEHOLDER = re.compile(r"%%|%(?:\(\w+\))?[-+#0]?\d*(?:\.\d+)?[sdfgr]|\{\w*\}|</?\w+[^>]*>")


def package_folder(name):
    return Path(find_spec(name).origin).parent


def key(entry):
    return entry.msgctxt, entry.msgid, entry.msgid_plural


def chinese(entry):
    return entry.msgstr_plural.get(0, "") if entry.msgid_plural else entry.msgstr


def read(domain):
    return polib.pofile(str(FOLDER / f"{domain}.po"))


def extract(domain):
    """Every marked string of ours, and those of the admin theme that Django does not translate."""
    with tempfile.TemporaryDirectory() as scratch:
        tree = Path(scratch)
        # makemessages writes beside each template, so it gets a tree of links and never the real folders.
        for folder in [*(ROOT / name for name in SOURCES), package_folder("unfold")]:
            for path in folder.rglob("*"):
                name = path.relative_to(folder.parent)
                if path.suffix in {".py", ".html", ".txt", ".js"} and not is_unused_part_of_theme(name):
                    (tree / name).parent.mkdir(parents=True, exist_ok=True)
                    (tree / name).symlink_to(path)
        (tree / "locale").mkdir()
        subprocess.run(
            [
                sys.executable,
                "-m",
                "django",
                "makemessages",
                "-v0",
                "-d",
                domain,
                "-l",
                "zh_Hans",
                "--add-location=file",
            ],
            cwd=tree,
            env={name: value for name, value in os.environ.items() if name != "DJANGO_SETTINGS_MODULE"},
            check=True,
        )
        found = polib.pofile(str(tree / f"locale/zh_Hans/LC_MESSAGES/{domain}.po"))
    djangos = translated_by_django(domain)
    return [entry for entry in found if key(entry) not in djangos or not is_only_in_theme(entry)]


def is_unused_part_of_theme(path):
    if path.is_relative_to("unfold/contrib/filters"):
        return False
    return path.parts[0] == "unfold" and path.parts[1] in {"contrib", "static"}


def is_only_in_theme(entry):
    return all(path.startswith("unfold/") for path, _line in entry.occurrences)


def translated_by_django(domain):
    return {
        key(entry)
        for part in ["conf", "contrib/admin", "contrib/auth"]
        for path in (package_folder("django") / part).glob(f"locale/zh_Hans/LC_MESSAGES/{domain}.mo")
        for entry in polib.mofile(str(path))
    }


def faults(needed, catalogue):
    """What keeps the catalogue from wording every needed string, a line each."""
    entries = {key(entry): entry for entry in catalogue if not entry.obsolete}
    for wanted in needed:
        entry = entries.get(key(wanted))
        if entry is None:
            yield f"missing: {wanted.msgid}"
        elif not chinese(entry):
            yield f"untranslated: {wanted.msgid}"
        elif entry.fuzzy:
            yield f"fuzzy: {wanted.msgid}"
        elif placeholders(chinese(entry)) != placeholders(entry.msgid_plural or entry.msgid):
            yield f"other placeholders: {wanted.msgid}"


def placeholders(text):
    return sorted(PLACEHOLDER.findall(text))


def update(domain):
    """Add new strings, drop those that are gone, and compile. Nothing is guessed from a similar string."""
    known = {key(entry): entry for entry in read(domain)}
    catalogue = polib.POFile(wrapwidth=0)
    catalogue.metadata = HEADER
    for entry in extract(domain):
        old = known.get(key(entry), polib.POEntry())
        entry.msgstr, entry.tcomment, entry.fuzzy = old.msgstr, old.tcomment, old.fuzzy
        entry.msgstr_plural = {0: chinese(old)} if entry.msgid_plural else {}
        catalogue.append(entry)
    catalogue.save(str(FOLDER / f"{domain}.po"))
    catalogue.save_as_mofile(str(FOLDER / f"{domain}.mo"))
    return list(faults(catalogue, catalogue))


if __name__ == "__main__":
    sys.exit("\n".join(fault for domain in DOMAINS for fault in update(domain)) or None)
