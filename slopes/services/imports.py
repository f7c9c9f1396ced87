"""Storing the rows of the slopes and failures tables."""

import uuid
from datetime import date
from typing import NamedTuple

from django.db import models
from django.utils.translation import gettext as _

from slopeasset.accounts.access import OFFICE_STAFF, may, visible
from slopeasset.accounts.districts import Directory
from slopeasset.accounts.models import User
from slopeasset.common.audit import Changes
from slopeasset.common.bulk import among
from slopeasset.common.names import alike_key
from slopeasset.tabular.edits import Writer
from slopeasset.tabular.merge import Merge, batches, ids_by_code, look_up
from slopeasset.tabular.table import Rows
from slopes.models import Failure, Route, Slope
from slopes.models.incidents import is_history
from slopes.models.register import touch
from slopes.services.district_imports import ask_for_own_district, district_ids, join_levels
from slopes.services.duplicates import Place, likely_duplicates
from slopes.services.import_names import MOST_NEW_NAMES, note_new_names, stop_for_too_many, warn_of_spelling
from slopes.services.register import needs_district, write_slopes
from slopes.services.undo import withdrawn_by_hand


def slopes_of(user: User | None) -> models.QuerySet[Slope]:
    return visible(Slope.objects.all(), user or User.command_line())


def find_slopes(rows: Rows, user: User | None) -> list[int | None]:
    """The id of the slope that each row's `slope` column names. An unknown code is refused."""
    codes = rows.column("slope")
    ids = ids_by_code(slopes_of(user), codes)
    message = _("No slope has this code.") if user is None else _("No slope in your districts has this code.")
    unknown = [index for index, code in enumerate(codes) if code and ids[index] is None]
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
    kept_if_blank = ("district", "outline", "retired")
    merge = Merge(rows, Slope, values, stored_ids, codes.__getitem__, kept_if_blank, names=names)
    write_slopes(merge.edits(write), user)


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


class FailureKey(NamedTuple):
    slope: int | None
    day: date
    kind: str | None
    longitude: float | None
    latitude: float | None


def store_failures(rows: Rows, user: User | None, write: bool) -> None:
    slope_ids, dates = find_slopes(rows, user), rows.values["date"]
    _give_to_nearest(rows, slope_ids, user)
    keys = list(map(FailureKey, slope_ids, dates, *map(rows.column, ("kind", "longitude", "latitude"))))
    rows.refuse_repeats("date", keys, allow_copies=True)
    stored_ids = _stored_failures(keys, rows, Failure.objects.standing())
    for index, pk in enumerate(_stored_failures(keys, rows, withdrawn_by_hand(Failure))):
        if pk and not stored_ids[index]:
            rows.leave_out(index, _("An engineer has withdrawn this. If it is right, have it reinstated."))
    codes = dict(look_up(Slope.objects.all(), "pk", set(slope_ids), "code"))

    def objection(index: int, changes: Changes) -> str:
        is_allowed = user is None or user.has_role(OFFICE_STAFF)
        return "" if is_allowed else _("This failure is already stored. Only an engineer or a manager may change it.")

    history = [day is not None and is_history(day) for day in dates]
    merge = Merge(
        rows,
        Failure,
        rows.values | {"slope": slope_ids},
        stored_ids,
        label=lambda index: f"{codes[slope_ids[index]]} {dates[index]}",
        kept_if_blank=("kind", "longitude", "latitude"),
        when_new={"id": [uuid.uuid4() for _day in dates], "is_history": history},
        objection=objection,
    )
    written = dict(Writer(Failure, "id", new_constants={"reported_by": user}).write(merge.edits(write)))
    if written:
        touch({slope_ids[index] or 0 for index in written})
    news = [pk for index, pk in written.items() if stored_ids[index] is None and not history[index]]
    for batch in batches(news):
        for failure in Failure.objects.filter(pk__in=batch):
            failure.announce()
            if failure.put_slope_back_in_use:
                note = _("Slope %(back_in_use)s was retired, and is now back in use.")
                rows.report.notes.append(note % {"back_in_use": codes[failure.slope_id]})


def _stored_failures(keys: list[FailureKey], rows: Rows, failures: models.QuerySet) -> list[uuid.UUID | None]:
    """A row is a stored failure of its slope and day whose type and position do not contradict it."""
    unclaimed: dict[tuple[int | None, date], dict[uuid.UUID, FailureKey]] = {}
    fields = ("date", "pk", "kind", "longitude", "latitude")
    for slope, day, pk, kind, *place in look_up(failures, "slope", {key.slope for key in keys}, *fields):
        unclaimed.setdefault((slope, day), {})[pk] = FailureKey(slope, day, kind or None, *place)
    ids: list[uuid.UUID | None] = [None] * len(keys)
    for blanks_agree in (False, True):  # exact matches choose first
        for index in (index for index in rows.good() if ids[index] is None):
            candidates = unclaimed.get((keys[index].slope, keys[index].day), {})
            for pk, stored in candidates.items():
                pairs = zip(keys[index], stored, strict=True)
                if all(ours == theirs or (blanks_agree and None in (ours, theirs)) for ours, theirs in pairs):
                    ids[index] = pk
                    del candidates[pk]
                    break
    return ids


def _give_to_nearest(rows: Rows, slope_ids: list[int | None], user: User | None) -> None:
    from slopes.services.nearest import nearest_slopes

    longitudes, latitudes, within = rows.column("longitude"), rows.column("latitude"), rows.options.within
    for index in rows.good():
        if slope_ids[index] is None and longitudes[index] is None:
            if "slope" in rows.values:
                rows.refuse(index, "slope", _("Give the slope's code, or a position."))
            else:
                rows.leave_out(index, _("It has no position."))
    placeless = [index for index in rows.good() if slope_ids[index] is None]
    if not placeless:
        return
    # Sought among all slopes, so that a neighbouring district's failure is not given to the nearest of one's own.
    nearest = nearest_slopes([(longitudes[index], latitudes[index]) for index in placeless], within)
    seen = set(slopes_of(user).filter(pk__in=among(filter(None, nearest))).values_list("pk", flat=True))
    for index, pk in zip(placeless, nearest, strict=True):
        if pk in seen:
            slope_ids[index] = pk
        elif pk:
            rows.leave_out(index, _("The nearest slope is outside your districts."))
        else:
            place = {"metres": f"{within:g}", "place": f"{longitudes[index]:.5f}, {latitudes[index]:.5f}"}
            rows.leave_out(index, _("No slope lies within %(metres)s m of %(place)s (--within).") % place)
    if given := sum(pk in seen for pk in nearest):
        note = _("Failures given to the nearest slope within %(metres)s m: %(count)s.")
        rows.report.notes.append(note % {"metres": f"{within:g}", "count": given})
