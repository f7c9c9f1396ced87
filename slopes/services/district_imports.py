"""Reading which district each row of a file names, and adding those that are new."""

from collections import Counter
from collections.abc import Collection

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from slopeasset.accounts.access import may
from slopeasset.accounts.districts import SEPARATOR, Directory
from slopeasset.accounts.models import User
from slopeasset.common.names import alike_key
from slopeasset.tabular.table import Rows
from slopes.models import District
from slopes.models.districts import LONGEST_NAME, LONGEST_PATH, lock_districts
from slopes.services.import_names import MOST_NEW_NAMES, note_new_names, stop_for_too_many, warn_of_spelling

LEVELS = ("province", "city", "county")  # columns, from the outermost in
OWN_LISTED = 20


def join_levels(rows: Rows, user: User) -> None:
    """Turn the columns of levels into a path in `district`. If they make none, they are kept as other columns."""
    levels = {name: rows.values.pop(name) for name in LEVELS if name in rows.values}
    is_one_for_whole_file = "district" in rows.options.fill
    if is_one_for_whole_file or len(levels) + ("district" in rows.values) < 2:
        rows.extra |= {rows.headers[name]: [text or "" for text in texts] for name, texts in levels.items()}
        return
    directory = Directory(user)
    standing_alone = set(District.objects.filter(parent=None, children=None).values_list("pk", flat=True))

    def joined(names: tuple[str | None, ...]) -> str | None:
        *outer, given = names
        if given and SEPARATOR in given:
            return given
        path = SEPARATOR.join(filter(None, names))
        if given and any(outer) and not directory.at(path) and directory.at(given) in standing_alone:
            # A file that has always fed this district must not take its slopes away from those who look after them.
            message = _("“%(name)s” is a stored district, and keeps its rows. Move it if it should be “%(path)s”.")
            rows.report.warn(message % {"name": given, "path": path})
            return given
        return path or None

    places = list(zip(*levels.values(), rows.column("district"), strict=True))
    paths = {names: joined(names) for names in dict.fromkeys(places)}
    rows.values["district"] = [paths[names] for names in places]
    rows.headers.setdefault("district", SEPARATOR.join(rows.headers[name] for name in levels))


def ask_for_own_district(directory: Directory) -> str:
    own = list(directory.paths.values())
    names = ", ".join(own[:OWN_LISTED]) + " …" * (len(own) > OWN_LISTED)
    return _("Give one of your districts (--set district=NAME): %(names)s.") % {"names": names}


def district_ids(rows: Rows, user: User, write: bool) -> tuple[list[int | None], dict[int, str]]:
    """The id of each row's district, and each id's path. A preview gives new districts ids below zero."""
    given, directory = rows.values["district"], Directory(user)
    texts = dict.fromkeys(given[index] for index in rows.good() if given[index])
    unknown = [text for text in texts if not (directory.at(text) or directory.ending_in(text))]
    refusals = _add_districts(unknown, rows, user, write, directory) if unknown else {}
    id_of: dict[str, int | None] = {}
    for text in (text for text in texts if text not in refusals):
        try:
            id_of[text] = found = directory.find(text)
        except ValidationError as refusal:
            refusals[text] = refusal.messages[0]
        else:
            if found:
                _warn_of_doubts(rows, text, found, directory)
    for index in rows.good() if refusals else ():
        if given[index] in refusals:
            rows.refuse(index, "district", refusals[given[index]])
    return list(map(id_of.get, given)), directory.paths


def _warn_of_doubts(rows: Rows, text: str, found: int, directory: Directory) -> None:
    path = directory.paths[found]
    if path != text and alike_key(path) == alike_key(text):
        warn_of_spelling(rows, text, path)
    if namesakes := [pk for pk in directory.ending_in(text) if pk != found]:
        message = _("“%(name)s” is read as the district at the top. For another, write its path: %(choices)s.")
        rows.report.warn(message % {"name": text, "choices": directory.listed(namesakes)})


def _add_districts(texts: Collection[str], rows: Rows, user: User, write: bool, directory: Directory) -> dict[str, str]:
    """Add each path to the directory, and to the database if `write`. Returns why any of them cannot be added."""
    if write:
        lock_districts()
    everybodys, refusals = Directory(User.command_line()), {}
    new: dict[str, tuple[str, str]] = {}  # by the key of its path: its parent's path, and its name
    for text in texts:
        parent, names = _split_at_stored(text, everybodys)
        if not user.sees_all_districts and not (directory.at(parent) and names and may(user, "add", District)):
            refusals[text] = ask_for_own_district(directory)
        elif not may(user, "add", District):
            refusals[text] = _("There is none of this name, and only a manager may add one.")
        elif not all(0 < len(name) <= LONGEST_NAME for name in names) or len(_path(parent, *names)) > LONGEST_PATH:
            refusals[text] = _("Each name in a path must have from 1 to %(most)s characters.") % {"most": LONGEST_NAME}
        else:
            for depth, name in enumerate(names):
                above = _path(parent, *names[:depth])
                new.setdefault(alike_key(_path(above, name)), (above, name))
    on_each_level = Counter(key.count(SEPARATOR.strip()) for key in new)
    if max(on_each_level.values(), default=0) > MOST_NEW_NAMES:
        stop_for_too_many(rows, "district")
        return refusals
    added = []
    for number, (above, name) in enumerate(new.values(), 1):
        parent_id = directory.at(above) if above else None
        path = _path(directory.paths[parent_id] if parent_id else "", name)
        pk = District.objects.create(name=name, parent_id=parent_id).pk if write else -number
        directory.add(pk, path, parent_id)
        added.append(path)
    user.forget_districts()
    note_new_names(rows, District, added)
    return refusals


def _split_at_stored(text: str, directory: Directory) -> tuple[str, list[str]]:
    """The longest stored path that the text begins with, and the names that follow it."""
    names = [name.strip() for name in text.split(SEPARATOR)]
    for length in range(len(names), 0, -1):
        if pk := directory.at(SEPARATOR.join(names[:length])):
            return directory.paths[pk], names[length:]
    return "", names


def _path(*parts: str) -> str:
    return SEPARATOR.join(filter(None, parts))
