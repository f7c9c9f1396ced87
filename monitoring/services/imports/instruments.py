"""Checking and storing the rows of an instruments file."""

from collections.abc import Mapping, Sequence
from copy import copy

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from monitoring.models import Instrument
from monitoring.services.checks import settings_changed
from slopeasset.accounts.access import visible
from slopeasset.accounts.models import User
from slopeasset.common.bulk import among
from slopeasset.tabular.edits import Writer
from slopeasset.tabular.merge import Merge, look_up
from slopeasset.tabular.table import Rows
from slopeasset.tabular.values.positions import locate
from slopes.services.district_imports import district_ids
from slopes.services.imports import find_slopes


def prepare_instruments(rows: Rows) -> None:
    locate(rows)
    rows.values.pop("outline", None)
    rows.refuse_repeats("code", rows.values["code"], allow_copies=True)


def store_instruments(rows: Rows, user: User | None, write: bool) -> None:
    codes, values = rows.values["code"], dict(rows.values)
    if "slope" in values:
        values["slope"] = find_slopes(rows, user)
    id_of = dict(look_up(Instrument.objects.all(), "code", codes, "pk"))
    kept = visible(Instrument.objects.all(), user or User.command_line(), "change")
    stored = {instrument.code: instrument for instrument in kept.filter(pk__in=among(id_of.values()))}
    for index in rows.good():
        if codes[index] in id_of and codes[index] not in stored:
            rows.refuse(index, "code", _("Another district has an instrument with this code."))
        else:
            _check(rows, index, copy(stored.get(codes[index])) or Instrument(), values)
    stored_ids, keeper, names = list(map(id_of.get, codes)), Instrument.keeper_for(user), {}
    if "district" in values:
        districts, names["district"] = _districts_of_lone_gauges(rows, user, write)
        values["district"] = [one or (None if pk else keeper) for one, pk in zip(districts, stored_ids, strict=True)]
    merge = Merge(rows, Instrument, values, stored_ids, codes.__getitem__, ("retired", "district"), names=names)
    writer = Writer(Instrument, "code", new_constants={"district_id": keeper})
    if written := dict(writer.write(merge.edits(write))):
        former = [stored[codes[index]] for index in written if codes[index] in stored]
        settings_changed(list(written.values()), former)


def _districts_of_lone_gauges(rows: Rows, user: User | None, write: bool) -> tuple[list[int | None], dict[int, str]]:
    """An instrument on a slope is in that slope's district, whatever its row says."""
    places = list(zip(rows.column("slope"), rows.values["district"], strict=True))
    if any(slope and district for slope, district in places):
        rows.report.notes.append(_("The district is read only for gauges on no slope. The others take their slope's."))
    rows.values["district"] = [None if slope else district for slope, district in places]
    return district_ids(rows, user or User.command_line(), write)


def _check(rows: Rows, index: int, instrument: Instrument, values: Mapping[str, Sequence[object]]) -> None:
    for name, column in values.items():
        if name != "district":  # still a name, which is looked up once the row is known to be good
            setattr(instrument, "slope_id" if name == "slope" else name, column[index])
    try:
        instrument.clean()
    except ValidationError as error:
        rows.refuse(index, next(iter(getattr(error, "error_dict", ())), ""), error.messages[0])
