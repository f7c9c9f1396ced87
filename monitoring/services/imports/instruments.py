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
    merge = Merge(rows, Instrument, values, list(map(id_of.get, codes)), codes.__getitem__, kept_if_blank=("retired",))
    writer = Writer(Instrument, "code", new_constants={"district_id": Instrument.keeper_for(user)})
    if written := dict(writer.write(merge.edits(write))):
        former = [stored[codes[index]] for index in written if codes[index] in stored]
        settings_changed(list(written.values()), former)


def _check(rows: Rows, index: int, instrument: Instrument, values: Mapping[str, Sequence[object]]) -> None:
    for name, column in values.items():
        setattr(instrument, "slope_id" if name == "slope" else name, column[index])
    try:
        instrument.clean()
    except ValidationError as error:
        rows.refuse(index, next(iter(getattr(error, "error_dict", ())), ""), error.messages[0])
