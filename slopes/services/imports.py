"""Storing the rows of the slopes table, and finding the slopes, districts and routes that other tables name."""

from collections.abc import Collection

from django.db import models
from django.utils.translation import gettext as _

from slopeasset.accounts.access import may, visible
from slopeasset.accounts.districts import Directory
from slopeasset.accounts.models import User
from slopeasset.common.bulk import among
from slopeasset.common.names import alike_key
from slopeasset.tabular.merge import Merge, ids_by_code
from slopeasset.tabular.table import Rows
from slopes.models import Route, Slope
from slopes.services.custom_fields import make_new_fields
from slopes.services.district_imports import ask_for_own_district, district_ids, join_levels
from slopes.services.duplicates import Place, likely_duplicates
from slopes.services.import_names import MOST_NEW_NAMES, note_new_names, stop_for_too_many, warn_of_spelling
from slopes.services.register import needs_district, write_slopes
from slopes.services.retiring import HAS_OPEN_INCIDENT, with_open_incidents


def slopes_of(user: User | None) -> models.QuerySet[Slope]:
    return visible(Slope.objects.all(), user or User.command_line())


def find_slopes(rows: Rows, user: User | None, may_be_unknown: Collection[int] = ()) -> list[int | None]:
    """The id of the slope that each row's `slope` column names. An unknown code is refused, but in these rows."""
    codes = rows.column("slope")
    ids = ids_by_code(slopes_of(user), codes)
    message = _("No slope has this code.") if user is None else _("No slope in your districts has this code.")
    unknown = [index for index, code in enumerate(codes) if code and ids[index] is None and index not in may_be_unknown]
    alike: dict[str, list[str]] = {}
    for code in slopes_of(user).values_list("code", flat=True) if unknown else ():
        alike.setdefault(alike_key(code), []).append(code)
    for index in unknown:
        # It is not taken for that slope, since its rows would escape the check for repeats.
        spellings = alike.get(alike_key(codes[index]))
        hint = _("Did you mean %(code)s?") % {"code": spellings[0]} if spellings else ""
        rows.refuse(index, "slope", f"{message} {hint}".strip())
    return ids


def store_slopes(rows: Rows, user: User | None, write: bool) -> None:
    codes = rows.values["code"]
    stored_ids = ids_by_code(Slope.objects.all(), codes)
    actor = user or User.command_line()
    join_levels(rows, actor)
    if needs_district(actor):
        _keep_to_own_districts(rows, actor, stored_ids)
    values, names = dict(rows.values), {}
    if "district" in values:
        values["district"], names["district"] = district_ids(rows, actor, write)
    if "route" in values:
        values["route"], names["route"] = route_ids(rows, user, write)
    _doubt_duplicates(rows, stored_ids, values.get("route") or rows.column("route"), user)
    _refuse_retiring(rows, stored_ids, write)
    kept_if_blank = ("district", "outline", "retired")
    merge = Merge(rows, Slope, values, stored_ids, codes.__getitem__, kept_if_blank, names=names)
    write_slopes(merge.edits(write), user)
    make_new_fields(rows, user, write)


def _keep_to_own_districts(rows: Rows, user: User, stored_ids: list[int | None]) -> None:
    own, choose = list(user.districts.values_list("path", flat=True)), ask_for_own_district(Directory(user))
    seen = set(slopes_of(user).filter(pk__in=among(filter(None, stored_ids))).values_list("pk", flat=True))
    districts = rows.values["district"] = rows.column("district")
    for index in rows.good():
        if stored_ids[index] and stored_ids[index] not in seen:
            rows.refuse(index, "code", _("A slope outside your districts has this code."))
        elif districts[index] is None and stored_ids[index] is None:
            if len(own) == 1:
                districts[index] = own[0]
            else:
                rows.refuse(index, "district", choose)


def _refuse_retiring(rows: Rows, stored_ids: list[int | None], write: bool) -> None:
    retiring = {
        pk: index for index, retired in enumerate(rows.column("retired")) if retired and (pk := stored_ids[index])
    }
    if write:
        # Locked first, or a report could arrive between this check and the writing of its slope's row.
        list(Slope.objects.filter(pk__in=among(retiring)).order_by("pk").select_for_update(no_key=True).values("pk"))
    for pk in with_open_incidents(retiring):
        rows.refuse(retiring[pk], "retired", str(HAS_OPEN_INCIDENT))


def _doubt_duplicates(rows: Rows, stored_ids: list[int | None], routes: list[int | None], user: User | None) -> None:
    columns = (routes if name == "route" else rows.column(name) for name in Place._fields)
    places = zip(*columns, strict=True)
    new = {
        index: Place(*place)
        for index, place in enumerate(places)
        if stored_ids[index] is None and index not in rows.dropped
    }
    for index, warning in likely_duplicates(new, user, set(filter(None, stored_ids))).items():
        rows.doubt(index, "code", warning)


def route_ids(rows: Rows, user: User | None, write: bool) -> tuple[list[int | None], dict[int, str]]:
    """The id of each row's route, and each id's name. One that is not stored yet is made."""
    given, names = rows.values["route"], dict(Route.objects.values_list("pk", "name"))
    exact, ids = {name: pk for pk, name in names.items()}, {alike_key(name): pk for pk, name in names.items()}
    used = dict.fromkeys(given[index] for index in rows.good() if given[index])
    new = list({alike_key(name): name for name in reversed(used) if alike_key(name) not in ids}.values())[::-1]
    if len(new) > MOST_NEW_NAMES:
        stop_for_too_many(rows, "route")
    elif new and user and not may(user, "add", Route):
        unknown = set(map(alike_key, new))
        for index in rows.good():
            if alike_key(given[index] or "") in unknown:
                rows.refuse(index, "route", _("There is none of this name, and only a manager may add one."))
    elif new:
        for number, name in enumerate(new, 1):
            pk = ids[alike_key(name)] = Route.objects.create(name=name).pk if write else -number
            names[pk] = name
        note_new_names(rows, Route, new)
    id_of = {name: exact.get(name) or ids.get(alike_key(name)) for name in used}
    for name, found in id_of.items():
        if found and names[found] != name:
            warn_of_spelling(rows, name, names[found])
    return list(map(id_of.get, given)), names
