"""What an instrument remembers of how its files are read. It settles only what a new file leaves in doubt."""

from collections.abc import Iterator
from dataclasses import replace

from django.db import transaction
from django.utils.translation import gettext as _

from monitoring.choices import Kind
from monitoring.models import Instrument
from monitoring.models.instruments import FileChoices
from monitoring.services.imports.columns import DISPUTED_ZONE, remark_on_times
from monitoring.services.imports.layouts import codes_in
from monitoring.services.missing import as_number, marks_of
from slopeasset.accounts.access import visible
from slopeasset.accounts.models import User
from slopeasset.common import audit
from slopeasset.common.bulk import among
from slopeasset.common.models import AuditEntry
from slopeasset.tabular.forms import OTHER_COLUMN, choice_in_words, layout_fields, reading_fields
from slopeasset.tabular.headers import key
from slopeasset.tabular.mapping import Mapper, targets
from slopeasset.tabular.merge import batches
from slopeasset.tabular.options import NONE, Options
from slopeasset.tabular.readers.sheet import Sheet
from slopeasset.tabular.reversal import Undoing
from slopeasset.tabular.table import Rows

OF_THE_FILE = ("zone", "date_order", "decimal")
# These describe one column, so they hold only under the header for which they were given.
OF_THE_COLUMN = ("unit", "rain", "depth_from")


def recall_choices(sheet: Sheet, mapper: Mapper, user: User | None) -> Options:
    """The options, with what the file's instruments remember of those that bear on a whole file."""
    options, kept = mapper.options, visible(Instrument.objects.all(), user or User.command_line(), "change")
    if not kept.exclude(file_choices={}).exists():
        return options
    named = [one for codes in batches(codes_in(sheet, mapper)) for one in kept.filter(code__in=codes)]
    mapped = targets(",".join([*options.mapping.values(), *options.remembered.values()]))
    mapping = {
        header: column
        for one in named
        for header, column in one.file_choices.get("mapping", {}).items()
        if column not in mapped
    }
    # Marks that are numbers are applied to each instrument's own readings, later.
    words = [mark for one in named for mark in marks_of(one) if as_number(mark) is None and mark != NONE]
    usual = {name: choice for name in OF_THE_FILE if not getattr(options, name) and (choice := _shared(named, name))}
    if remark := _shared(named, "zone_remark"):
        usual["zone_remark"] = remark
    columns = options.columns or (
        [] if sheet.has_header or len(named) != 1 else named[0].file_choices.get("columns", [])
    )
    for one in [one for one in named if one.file_choices][:5]:
        note = _("%(code)s remembers these choices, for where a file does not say: %(choices)s")
        sheet.notes.append(note % {"code": one.code, "choices": " · ".join(in_words(one.file_choices))})
    remembered, missing = mapping | options.remembered, [*words, *options.missing]
    return replace(options, remembered=remembered, missing=missing, usual=usual, columns=columns)


def _shared(instruments: list[Instrument], name: str) -> str:
    choices = {one.file_choices.get(name, "") for one in instruments}
    if len(choices) <= 1:
        return "".join(choices)
    # With no date order or decimal mark, a file in doubt is refused. With no zone, it would be taken as local.
    return DISPUTED_ZONE if name == "zone" else ""


def remembered_for(instrument: Instrument, header: str, name: str) -> str:
    choices = instrument.file_choices
    is_other_column = name in OF_THE_COLUMN and choices.get("header", header) != header
    return "" if is_other_column else choices.get(name, "")


def after_file(instrument: Instrument, rows: Rows, header: str, unit: str) -> FileChoices:
    """What it remembers once it has learnt the choices that the user made for this file."""
    options, choices = rows.options, dict(instrument.file_choices)
    own = {"unit": unit, "rain": options.rain, "depth_from": options.depth_from, "repeats": options.repeats}
    own = {name: text for name, text in own.items() if text and name in choices_for(instrument)}
    if own.keys() & set(OF_THE_COLUMN):
        if choices.get("header", header) != header:
            choices = {name: choice for name, choice in choices.items() if name not in OF_THE_COLUMN}
        own["header"] = header
    said = set(map(key, [*options.mapping, *options.remembered]))
    mapping = {one["header"]: one["column"] for one in rows.report.mapping if key(one["header"]) in said}
    given = {name: getattr(options, name) for name in (*OF_THE_FILE, "columns")}
    given |= {"mapping": mapping, "missing": marks_of(instrument, options.missing)}
    if options.zone:
        choices.pop("zone_remark", None)
        given["zone_remark"] = remark_on_times(rows)
    return choices | own | {name: choice for name, choice in given.items() if choice}


def choices_for(instrument: Instrument) -> list[str]:
    """The names of the options that bear on its kind."""
    of_kind = {Kind.RAIN.value: ["rain", "repeats"], Kind.WATER_LEVEL.value: ["depth_from"]}
    return ["zone", "unit", "missing", *of_kind.get(instrument.kind, []), "date_order", "decimal", "columns"]


@transaction.atomic
def set_choices(wanted: dict[int, FileChoices]) -> None:
    """Store and log these instruments' choices. They bear on later files only, so nothing is checked again."""
    stored = Instrument.objects.select_for_update(no_key=True).filter(pk__in=among(wanted)).order_by("pk")
    changed = [one for one in stored if one.file_choices != wanted[one.pk]]
    entries = [
        (one.pk, one.code, one.slope_id, {"file_choices": [one.file_choices, wanted[one.pk]]}) for one in changed
    ]
    for one in changed:
        one.file_choices = wanted[one.pk]
    if changed:
        Instrument.objects.bulk_update(changed, ["file_choices"], batch_size=500)
        audit.log_many(Instrument, AuditEntry.Action.CHANGED, entries)


def unlearn(undoing: Undoing) -> None:
    """An import is often undone for a wrong choice, which the mended one must not inherit."""
    logged = undoing.entries.filter(kind=Instrument._meta.label_lower, changes__has_key="file_choices")
    learnt = {int(pk): changes["file_choices"] for pk, changes in logged.values_list("record_id", "changes")}
    now = dict(Instrument.objects.filter(pk__in=among(learnt)).values_list("pk", "file_choices"))
    set_choices({pk: before or {} for pk, (before, after) in learnt.items() if now[pk] == after})


def in_words(choices: FileChoices) -> Iterator[str]:
    for name, field in (reading_fields() | layout_fields()).items():
        if name in choices:
            is_bound = name in OF_THE_COLUMN and choices.get("header")
            yield choice_in_words(field, choices[name]) + (f" (“{choices['header']}”)" if is_bound else "")
    yield from mapping_in_words(choices)


def mapping_in_words(choices: FileChoices) -> list[str]:
    return [f"{header} → {column or OTHER_COLUMN}" for header, column in choices.get("mapping", {}).items()]
