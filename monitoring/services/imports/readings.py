"""Checking and storing the rows of a readings file, as whole arrays."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
from django.utils.translation import gettext as _

from monitoring.choices import Kind
from monitoring.models import Instrument
from monitoring.services import depths, readings
from monitoring.services.checks import check_boreholes
from monitoring.services.imports import memory
from monitoring.services.imports.columns import remark_on_times, zone_of_times
from monitoring.services.imports.rows import InstrumentRows, Part, missing_note
from monitoring.services.series import moment
from slopeasset.accounts.access import visible
from slopeasset.accounts.models import User
from slopeasset.tabular.merge import batches
from slopeasset.tabular.table import Rows
from slopeasset.tabular.values.numbers import Ambiguous

Batch = tuple[Instrument, Part]


def store_readings(rows: Rows, user: User | None, write: bool) -> None:
    if absent := [name for name in ("time", "value") if name not in rows.values]:
        message = _("No header means this column. Map one (--map 'HEADER=%(name)s'). The headers are: %(headers)s.")
        rows.stop(
            absent[0], message % {"name": absent[0], "headers": ", ".join(one["header"] for one in rows.report.mapping)}
        )
        return
    notes: Counter[str] = Counter()
    report, readers, found = rows.report, list[InstrumentRows](), list[Batch]()
    for instrument, own in _by_instrument(rows, user, notes):
        readers.append(reader := InstrumentRows(rows, instrument, notes))
        try:
            for series, part in _by_depth(rows, instrument, own, write):
                found.append(
                    (series, _without_contradictions(rows, series, reader.readings(_in_order(rows, part)), notes))
                )
        except Ambiguous as doubt:
            rows.stop("value", f"{instrument.code}: {doubt.messages[0]}")
    if report.blocked:
        return
    write = write and report.allows(rows.options.skip_bad)
    ids = np.repeat([series.pk for series, _part in found], [len(part.times) for _series, part in found])
    times = np.concatenate([np.empty(0, np.int64), *(part.times for _series, part in found)])
    values = np.concatenate([np.empty(0), *(part.values for _series, part in found)])
    receipt = (readings.receive if write else readings.preview)(ids, times, values)
    if write:
        _remember(rows, readers)
        check_boreholes([series for series, _part in found])
    report.new, report.changed, report.unchanged = receipt.created, receipt.corrected, receipt.repeated
    rows.journal = b"".join(written.tobytes() for written in receipt.written)
    notes[_("Readings that somebody has withdrawn or corrected, and so not stored again")] = receipt.discarded
    report.notes += [
        _("%(note)s: %(count)s") % {"note": note, "count": count} for note, count in notes.items() if count
    ]
    report.notes += [_("Alarm: %(alarm)s") % {"alarm": alarm.text} for alarm in receipt.alarms]


def _by_instrument(rows: Rows, user: User | None, notes: Counter[str]) -> Iterator[Batch]:
    """Each instrument's rows that have a time and a value, in the file's order."""
    times, values = (np.array(rows.values[name], dtype=float) for name in ("time", "value"))
    missing = np.isnan(values) & _is_good(rows)
    notes[missing_note()] += int(missing.sum())
    codes, code_of = _numbered(rows.values["instrument"])
    kept = visible(Instrument.objects.select_related("state"), user or User.command_line(), "change")
    found = {one.code: one for some in batches(codes) for one in kept.filter(code__in=some)}
    unusable = np.array([code is not None and (code not in found or found[code].retired) for code in codes])
    for index in np.flatnonzero(unusable[code_of]).tolist():
        code = codes[code_of[index]]
        message = str(readings.RETIRED if code in found else readings.UNKNOWN_INSTRUMENT)
        rows.refuse(index, "instrument", message % {"code": code})
    for index in np.flatnonzero(np.isnan(times) & ~missing & _is_good(rows)).tolist():
        rows.refuse(index, "time", _("This must be given."), "")
    for index in np.flatnonzero((times > readings.latest_time_allowed()) & ~missing).tolist():
        rows.refuse(index, "time", str(readings.IN_THE_FUTURE), moment(times[index]).isoformat())

    places = np.flatnonzero(_is_good(rows) & ~missing)
    places = places[np.argsort(code_of[places], kind="stable")]
    for own in np.split(places, np.flatnonzero(np.diff(code_of[places])) + 1) if len(places) else ():
        yield found[codes[code_of[own[0]]] or ""], Part(own, times[own].astype(np.int64), values[own])


def _by_depth(rows: Rows, instrument: Instrument, part: Part, write: bool) -> Iterator[Batch]:
    """An inclinometer's rows as a series for each depth. Any other instrument's are one series."""
    if instrument.kind != Kind.DISPLACEMENT or instrument.borehole_id or "depth" not in rows.values:
        yield instrument, part
        return
    own = np.round(np.abs(np.array([rows.values["depth"][index] for index in part.places.tolist()], dtype=float)), 3)
    different = np.unique(own[~np.isnan(own)]).tolist()
    if len(different) < 2 and not instrument.depths.exists():
        yield instrument, part  # a sensor at one depth
        return
    if len(different) > depths.MOST_DEPTHS:
        message = _(
            "There are more than %(limit)s depths. If the column is not of depths, leave it out (--map '%(header)s=')."
        )
        raise Ambiguous(message % {"limit": depths.MOST_DEPTHS, "header": rows.headers["depth"]})
    for index in part.places[np.isnan(own)].tolist():
        rows.refuse(index, "depth", _("This must be given."), "")
    for depth, series in depths.instruments_at(instrument, different, write).items():
        if series.retired:
            for index in part.places[own == depth].tolist():
                rows.refuse(index, "depth", readings.RETIRED % {"code": series.code})
        elif depth in different:
            yield series, part.only(own == depth)


def _in_order(rows: Rows, part: Part) -> Part:
    if (np.diff(part.times) > 0).all():
        return part
    zone = zone_of_times(rows.headers["time"], remark_on_times(rows), rows.options)
    readings.separate_repeated_hour(np.zeros_like(part.times), part.times, zone)
    order = np.argsort(part.times, kind="stable")
    return Part(part.places[order], part.times[order], part.values[order])


def _without_contradictions(rows: Rows, instrument: Instrument, part: Part, notes: Counter[str]) -> Part:
    if not (repeats := int((np.diff(part.times) == 0).sum())):
        return part
    wrong = readings.contradictions(np.zeros_like(part.times), part.times, part.values)
    advice = _("If they are bucket tips, add them up (--repeats add).") if instrument.is_gauge else ""
    for index in part.places[wrong].tolist():
        rows.refuse(index, "value", f"{readings.CONTRADICTION} {advice}".strip(), f"{rows.values['value'][index]:g}")
    notes[_("Rows that repeat an earlier row's time and value, and count once")] += repeats - len(wrong)
    return part.only(~np.isin(np.arange(len(part.times)), wrong))


def _remember(rows: Rows, readers: list[InstrumentRows]) -> None:
    learnt = {one.instrument: memory.after_file(one.instrument, rows, one.header, one.chosen_unit) for one in readers}
    memory.set_choices({one.pk: choices for one, choices in learnt.items() if choices != one.file_choices})
    counted = [Instrument(pk=one.instrument.pk, last_totals=one.last_totals) for one in readers if one.last_totals]
    Instrument.objects.bulk_update(counted, ["last_totals"], batch_size=500)


def _numbered(cells: list[str | None]) -> tuple[list[str | None], np.ndarray]:
    """The different cells, and each row's place among them."""
    places = {cell: place for place, cell in enumerate(dict.fromkeys(cells))}
    return list(places), np.fromiter(map(places.__getitem__, cells), np.int64, len(cells))


def _is_good(rows: Rows) -> np.ndarray:
    good = np.ones(len(rows), bool)
    good[list(rows.dropped)] = False
    return good
