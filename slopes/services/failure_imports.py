"""Storing the rows of the failures table."""

import uuid
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import date

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from slopeasset.accounts.access import ENGINEERS, OFFICE_STAFF, visible
from slopeasset.accounts.models import User
from slopeasset.common.audit import Changes
from slopeasset.common.names import alike_key
from slopeasset.tabular.edits import Writer
from slopeasset.tabular.merge import Merge, batches, ids_by_code, look_up
from slopeasset.tabular.table import Rows
from slopes.models import Failure, Slope
from slopes.models.incidents import is_history, place_text
from slopes.models.register import touch
from slopes.services.district_imports import district_ids
from slopes.services.failures import ENGINEER_CLOSES, OFFICE_RESOLVES, SEVERITY, would_close
from slopes.services.imports import find_slopes, route_ids, slopes_of
from slopes.services.placing import Whereabouts, districts_at, slopes_at
from slopes.services.undo import withdrawn_by_hand
from slopes.signals import failures_moved

KEPT_IF_BLANK = ("kind", "longitude", "latitude", "route", "chainage", "resolved_on")
DETAILS = ("description", "resolved_on", *SEVERITY)


class FileOfFailures:
    """Where each row of a file lies. The lists are by row index."""

    def __init__(self, rows: Rows, user: User | None, write: bool) -> None:
        self.rows, self.user, self.codes = rows, user, rows.column("slope")
        self.routes: list[int | None] = [None] * len(rows)
        self.route_names: dict[int, str] = {}
        if "route" in rows.values:
            self.routes, self.route_names = route_ids(rows, user, write)
        columns = map(rows.column, ("chainage", "longitude", "latitude", "side"))
        self.places = list(map(Whereabouts, self.routes, *columns))
        self.slope_ids = find_slopes(rows, user, may_be_unknown=self._unregistered())
        self._place_by_whereabouts()

    def _has_place(self, index: int) -> bool:
        place = self.places[index]
        return place.longitude is not None or (place.route is not None and place.chainage is not None)

    def _unregistered(self) -> set[int]:
        """Rows that say where they lie, and name a slope that nobody has registered, even in another spelling."""
        stored = ids_by_code(Slope.objects.all(), self.codes)
        unknown = [
            index for index, code in enumerate(self.codes) if code and not stored[index] and self._has_place(index)
        ]
        spellings = set(map(alike_key, Slope.objects.values_list("code", flat=True))) if unknown else set()
        return {index for index in unknown if alike_key(self.codes[index]) not in spellings}

    def _place_by_whereabouts(self) -> None:
        rows = self.rows
        for index in rows.good():
            if self.codes[index] or self._has_place(index):
                continue
            if "slope" in rows.values or "chainage" in rows.values:
                rows.refuse(index, "slope", _("Give the slope's code, a route and chainage, or a position."))
            else:
                rows.leave_out(index, _("It has no position."))
        sought = [index for index in rows.good() if not self.codes[index]]
        found = slopes_at([self.places[index] for index in sought], rows.options.within)
        seen = {pk for (pk,) in look_up(slopes_of(self.user), "pk", set(found))}
        for index, pk in zip(sought, found, strict=True):
            if pk in seen:
                self.slope_ids[index] = pk
            elif pk:
                rows.leave_out(index, _("The nearest slope is outside your districts."))
        if given := sum(pk in seen for pk in found):
            note = _("Failures given to the slope at their chainage, or the nearest within %(metres)s m: %(count)s.")
            rows.report.notes.append(note % {"metres": f"{rows.options.within:g}", "count": given})

    def stored_among(self, failures: QuerySet[Failure]) -> dict[int, Failure]:
        """By row, a failure of its day and place that the row does not contradict. The likest choose first."""
        good, dates = self.rows.good(), self.rows.values["date"]
        unclaimed: dict[tuple[date, object], list[Failure]] = defaultdict(list)
        failures = failures.select_related("slope").order_by("recorded_at", "pk")
        for days in batches(list({dates[index] for index in good})):
            for failure in failures.filter(date__in=days):
                for mark in _marks(failure.slope_id, failure.named_slope, Whereabouts.of(failure)):
                    unclaimed[failure.date, mark].append(failure)
        matched: dict[int, Failure] = {}
        claimed = set()
        tests: tuple[Callable[[int, Failure], bool], ...] = (self._is_copy, self._is_alike, self._may_be)
        for fits in tests if unclaimed else ():
            for index in (index for index in good if index not in matched):
                marks = _marks(self.slope_ids[index], self.codes[index], self.places[index])
                candidates = (one for mark in marks for one in unclaimed.get((dates[index], mark), ()))
                if match := next((one for one in candidates if one.pk not in claimed and fits(index, one)), None):
                    matched[index] = match
                    claimed.add(match.pk)
        return matched

    def _pairs(self, index: int, failure: Failure) -> Iterator[tuple[object, object]]:
        """What tells one failure of a day from another: as the row has it, and as it is stored."""
        code, place = self.codes[index], self.places[index]
        if code and not (failure.slope and code == failure.slope.code):
            yield code, failure.named_slope or (failure.slope.code if failure.slope else None)
        yield self.rows.values["kind"][index] if "kind" in self.rows.values else None, failure.kind or None
        for name in ("route", "chainage", "longitude", "latitude"):
            yield getattr(place, name), failure.serializable_value(name)

    def _may_be(self, index: int, failure: Failure) -> bool:
        return all(ours == theirs or None in (ours, theirs) for ours, theirs in self._pairs(index, failure))

    def _is_alike(self, index: int, failure: Failure) -> bool:
        is_same_name = bool(self.codes[index]) or not failure.named_slope
        return is_same_name and all(ours == theirs for ours, theirs in self._pairs(index, failure))

    def _is_copy(self, index: int, failure: Failure) -> bool:
        given = {name: self.rows.values[name][index] for name in DETAILS if name in self.rows.values}
        extra = failure.extra if isinstance(failure.extra, dict) else {}
        return (
            self._is_alike(index, failure)
            and all(
                value == getattr(failure, name) or not (value or getattr(failure, name))
                for name, value in given.items()
            )
            and all(cells[index] == extra.get(header, "") for header, cells in self.rows.extra.items())
        )

    def districts(self, stored: dict[int, Failure], write: bool) -> list[int | None]:
        """Of the rows that lie off any slope. The others go by their slope's."""
        rows, actor = self.rows, self.user or User.command_line()
        off = {index for index in rows.good() if self.slope_ids[index] is None}
        rows.values["district"] = [name if index in off else None for index, name in enumerate(rows.column("district"))]
        districts, _names = district_ids(rows, actor, write)
        for index in off & stored.keys():
            districts[index] = districts[index] or stored[index].district_id
        sought = [index for index in off - stored.keys() if districts[index] is None]
        if sought:
            for index, pk in zip(sought, districts_at([self.places[one] for one in sought], self.user), strict=True):
                districts[index] = pk
        return districts

    def label(self, index: int) -> str:
        place = self.places[index]
        where = place_text(self.route_names.get(place.route or 0), place.chainage, place.longitude, place.latitude)
        return f"{self.codes[index] or where} {self.rows.values['date'][index]}"


def _marks(slope_id: int | None, code: str | None, place: Whereabouts) -> list[object]:
    """The ways in which a failure's place is known. A row and a stored failure must share one."""
    marks: list[object] = [slope_id, code]
    if place.chainage is not None:
        marks.append(("along", place.route, place.chainage))
    if place.longitude is not None:
        marks.append(("at", place.longitude, place.latitude))
    return list(filter(None, marks))


def store_failures(rows: Rows, user: User | None, write: bool) -> None:
    actor, dates = user or User.command_line(), rows.values["date"]
    # One storm brings down several falls at one place, and a ledger may say nothing that tells them apart.
    if rows.options.repeats == "drop":
        rows.refuse_repeats("date", zip(*rows.values.values(), *rows.extra.values(), strict=True), allow_copies=True)
    file = FileOfFailures(rows, user, write)
    stored = _stored_unless_withdrawn(file, actor)
    slope_ids, named = file.slope_ids, [""] * len(rows)
    for index in rows.good():
        if failure := stored.get(index):
            # It stays on the slope that it has, where an engineer may have put it.
            slope_ids[index], named[index] = failure.slope_id or slope_ids[index], failure.named_slope
        elif "resolved_on" in rows.values and rows.values["resolved_on"][index] and not actor.has_role(OFFICE_STAFF):
            rows.refuse(index, "resolved_on", str(OFFICE_RESOLVES))
        if slope_ids[index] is None:
            named[index] = file.codes[index] or named[index]
    _warn_of_pairs(file)
    placed: dict[str, Sequence[object]] = {
        "slope": slope_ids,
        "named_slope": named,
        "route": file.routes,
        "district": file.districts(stored, write),
    }

    def objection(index: int, changes: Changes) -> str:
        if not actor.has_role(OFFICE_STAFF):
            return _("This failure is already stored. Only an engineer or a manager may change it.")
        closes = would_close(stored[index], {name: after for name, (_before, after) in changes.items()})
        return str(ENGINEER_CLOSES) if closes and not actor.has_role(ENGINEERS) else ""

    history = [day is not None and is_history(day) for day in dates]
    merge = Merge(
        rows,
        Failure,
        {name: values for name, values in rows.values.items() if name != "side"} | placed,
        [stored[index].pk if index in stored else None for index in range(len(rows))],
        file.label,
        KEPT_IF_BLANK,
        when_new={"id": [uuid.uuid4() for _day in dates], "is_history": history},
        objection=objection,
        names={"route": file.route_names, "slope": dict(look_up(Slope.objects.all(), "pk", set(slope_ids), "code"))},
    )
    written = dict(Writer(Failure, "id", new_constants={"reported_by": user}).write(merge.edits(write)))
    _note_those_off_slopes(rows, slope_ids, named)
    if touched := {pk for index in written if (pk := slope_ids[index])}:
        touch(touched)
    moved = [pk for index, pk in written.items() if index in stored and stored[index].slope_id != slope_ids[index]]
    failures_moved.send(Failure, ids=moved)
    # A stored one is news too if the file shows it to be worse than minor.
    news = [pk for index, pk in written.items() if (stored[index].is_minor if index in stored else not history[index])]
    _announce(rows, news)


def _stored_unless_withdrawn(file: FileOfFailures, actor: User) -> dict[int, Failure]:
    stored = file.stored_among(visible(Failure.objects.standing(), actor))
    for index in file.stored_among(visible(withdrawn_by_hand(Failure), actor)).keys() - stored.keys():
        file.rows.leave_out(index, _("An engineer has withdrawn this. If it is right, have it reinstated."))
    return stored


def _warn_of_pairs(file: FileOfFailures) -> None:
    rows, first_with = file.rows, dict[object, int]()
    keys = list(zip(file.codes, file.places, rows.values["date"], rows.column("kind"), strict=True))
    if later := [index for index in rows.good() if first_with.setdefault(keys[index], index) != index]:
        warning = _(
            "Rows that repeat a day, place and type, taken as separate failures: %(count)s, such as row %(row)s."
        )
        advice = "" if rows.options.repeats == "drop" else _("Exact copies can be left out (--repeats drop).")
        rows.report.warn(f"{warning % {'count': len(later), 'row': rows.numbers[later[0]]}} {advice}".strip())


def _note_those_off_slopes(rows: Rows, slope_ids: list[int | None], named: list[str]) -> None:
    if off := [index for index in rows.good() if slope_ids[index] is None]:
        note = _(
            "Failures kept off any registered slope: %(count)s. Failures → Suggested slopes shows where they cluster."
        )
        rows.report.notes.append(note % {"count": len(off)})
    if codes := list(dict.fromkeys(named[index] for index in off if named[index])):
        warning = _("Slopes that are named but not registered: %(count)s, such as %(codes)s. Check for mistyped codes.")
        rows.report.warn(warning % {"count": len(codes), "codes": ", ".join(codes[:5])})


def _announce(rows: Rows, failure_ids: list[uuid.UUID]) -> None:
    for batch in batches(failure_ids):
        for failure in Failure.objects.urgent().filter(pk__in=batch):
            failure.announce()
            if failure.put_slope_back_in_use:
                note = _("Slope %(back_in_use)s was retired, and is now back in use.")
                rows.report.notes.append(note % {"back_in_use": failure.slope})
