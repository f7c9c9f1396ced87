"""Undoing imports of instruments and of readings."""

import math
from collections.abc import Iterable
from copy import copy

import numpy as np
from django.core.exceptions import ValidationError
from django.db.models import Exists, OuterRef
from django.utils import timezone
from django.utils.translation import gettext as _

from monitoring.models import Instrument, OwnGauge, Reading
from monitoring.services.checks import Check, check_boreholes, settings_changed
from monitoring.services.corrections import ByTime, replace_readings, standing_readings
from monitoring.services.imports.memory import unlearn
from monitoring.services.readings import WRITTEN
from monitoring.services.series import moment
from slopeasset.accounts.access import visible
from slopeasset.common.bulk import among
from slopeasset.tabular.edits import Edit, Writer
from slopeasset.tabular.merge import look_up
from slopeasset.tabular.reversal import Reversal, Undoing, UndoReport
from slopes.services.imports import slopes_of


def undo_instruments(undoing: Undoing) -> None:
    reversal = Reversal(undoing, visible(Instrument.objects.all(), undoing.actor, "change"))
    stored = Instrument.objects.in_bulk([*reversal.added, *reversal.changed])
    read_depths = Instrument.objects.filter(borehole=OuterRef("pk"), state__read_at__isnull=False)
    with_readings = Instrument.objects.filter(
        Exists(Reading.objects.filter(instrument=OuterRef("pk"))) | Exists(read_depths)
    )
    in_use = {
        pk: _("It stays in use, as a slope names it.")
        for (pk,) in look_up(OwnGauge.objects.all(), "gauge", reversal.added)
    }
    in_use |= {pk: _("It stays in use, as it has readings.") for (pk,) in look_up(with_readings, "pk", reversal.added)}

    def objection(edit: Edit) -> str:
        """Earlier values may not fit with what has been changed since, such as a lower alarm level."""
        instrument = copy(stored[edit.pk])
        for name in edit.changes:
            setattr(instrument, f"{name}_id" if name in ("slope", "district") else name, edit.values[name])
        if (
            "slope" in edit.changes
            and instrument.slope_id
            and not slopes_of(undoing.user).filter(pk=instrument.slope_id).exists()
        ):
            undoing.refuse_outside_districts()
        try:
            instrument.clean()
        except ValidationError as refusal:
            return refusal.messages[0]
        return ""

    def write(edits: Iterable[Edit]) -> None:
        if written := [pk for _row, pk in Writer(Instrument, "code").write(edits)]:
            settings_changed(written, [stored[pk] for pk in written])

    undoing.apply(reversal.retirements(reversal.removable(in_use)), write)
    undoing.apply(reversal.restorations(objection), write)


def undo_readings(undoing: Undoing) -> None:
    """The audit log keeps the values that go. They are not marked as discarded, since a mended file may repeat them."""
    if undoing.write:
        unlearn(undoing)
    if not undoing.journal:
        return  # the file changed nothing
    with undoing.journal.open("rb") as journal:
        written = np.frombuffer(journal.read(), WRITTEN)
    ids, starts = np.unique(written["instrument"], return_index=True)
    instruments = list(visible(Instrument.objects.filter(pk__in=among(ids)), undoing.actor, "change").order_by("pk"))
    if len(instruments) < len(ids):
        undoing.refuse_outside_districts()
    check = Check(ids.tolist()) if undoing.write else None
    for instrument, own in zip(instruments, np.split(written, starts[1:]), strict=True):
        standing = standing_readings(instrument, int(own["time"][0]), int(own["time"][-1]))
        wanted = _without_import(instrument, standing, own, undoing.report)
        if check and wanted != standing:
            replace_readings(check, instrument, standing, wanted, undoing.reason)
        if check and instrument.last_totals:
            earlier = [[time, total] for time, total in instrument.last_totals if time not in own["time"]]
            Instrument.objects.filter(pk=instrument.pk).update(last_totals=earlier)
    if check:
        check.finish()
        check_boreholes(instruments)


def _without_import(instrument: Instrument, standing: ByTime, written: np.ndarray, report: UndoReport) -> ByTime:
    wanted = dict(standing)
    for time, before, after in written[["time", "before", "after"]].tolist():
        earlier = None if math.isnan(before) else before
        if standing.get(time) == earlier:
            continue
        if standing.get(time) != after:
            label = f"{instrument.code} {timezone.localtime(moment(time)):%Y-%m-%d %H:%M}"
            report.keep(label, _("It has been corrected or withdrawn since."))
        elif earlier is None:
            del wanted[time]
            report.removed += 1
        else:
            wanted[time] = earlier
            report.restored += 1
    return wanted
