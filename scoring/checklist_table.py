"""A checklist as a file. Importing one makes a draft rule set, so nothing changes until an engineer puts it in use."""

from django.core.exceptions import NON_FIELD_ERRORS, ValidationError
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from inspections.models import ChecklistItem
from scoring.services.rules import copy_as_draft, rule_set_in_use
from slopeasset.accounts.access import may
from slopeasset.accounts.models import User
from slopeasset.common.quantities import Quantity
from slopeasset.tabular.exporter import Export
from slopeasset.tabular.table import Rows, Table
from slopeasset.tabular.values.columns import Choice, Column, Number, Text, YesNo
from slopes.models import RuleSet

FIELDS = {
    field.name: field
    for field in ChecklistItem._meta.fields
    if field.editable and not field.primary_key and not field.is_relation
}
LISTS = ("slope_types", "materials")


def _column(field: models.Field) -> Column:
    name, label = field.name, field.verbose_name
    if isinstance(field, models.BooleanField):
        return YesNo(name, label)
    if isinstance(field, models.FloatField | models.IntegerField):
        return Number.of(Quantity(name, label, "", 0, 1e12, whole=isinstance(field, models.IntegerField)))
    if field.choices:
        return Choice(name, label, spellings={value: (words,) for value, words in field.flatchoices})
    return Text(name, label, required=name == "code", longest=field.max_length or 200)


def prepare_checklist(rows: Rows) -> None:
    rows.refuse_repeats("code", rows.values["code"])
    for name in rows.values.keys() & LISTS:
        rows.values[name] = [(text or "").replace(",", " ").split() for text in rows.values[name]]


def store_checklist(rows: Rows, user: User | None, write: bool) -> None:
    """The draft is the rule set in use, with the file's rows laid over its items."""
    if user and not may(user, "change", RuleSet):
        rows.stop("", gettext("A checklist is every district's, so only an engineer of all districts may import one."))
        return
    source = rule_set_in_use()
    stored, edited = {row.code: row for row in source.checklist_items.all()}, []
    for index, given in zip(rows.good(), list(rows.records()), strict=True):
        row = stored.get(given["code"]) or ChecklistItem()
        values = {name: FIELDS[name].get_default() if value is None else value for name, value in given.items()}
        # A workbook keeps only 15 or 16 digits.
        changed = {name: value for name, value in values.items() if _rounded(value) != _rounded(getattr(row, name))}
        vars(row).update(changed)
        try:
            row.full_clean(exclude=["rule_set", "asked_since"])
        except ValidationError as refusal:
            name, messages = next(iter(refusal.message_dict.items()))
            rows.refuse(index, "code" if name == NON_FIELD_ERRORS else name, " ".join(messages))
            continue
        rows.report.new += row.pk is None
        rows.report.changed += bool(row.pk and changed)
        rows.report.unchanged += not changed
        edited.append(row)
    if kept := [code for code, row in stored.items() if code not in rows.values["code"] and not row.retired]:
        note = gettext("These items are not in the file, and stay as they are: %(codes)s. To drop one, retire it.")
        rows.report.notes.append(note % {"codes": ", ".join(kept)})
    if write and rows.report.allows(rows.options.skip_bad):
        draft = copy_as_draft(source, _free_name(), edited=edited)
        note = gettext("The draft rule set “%(name)s” holds this checklist. It counts once it is put in use.")
        rows.report.notes.append(note % {"name": draft.name})


def _rounded(value: object) -> object:
    return float(f"{value:.14g}") if isinstance(value, float) else value


def _free_name() -> str:
    stem = gettext("Checklist imported on %(date)s") % {"date": timezone.localdate()}
    taken = set(RuleSet.objects.filter(name__startswith=stem).values_list("name", flat=True))
    names = (stem, *(f"{stem} ({number})" for number in range(2, len(taken) + 2)))
    return next(name for name in names if name not in taken)


CHECKLIST = Table(
    "checklist",
    _("checklist items"),
    ChecklistItem,
    tuple(map(_column, FIELDS.values())),
    store_checklist,
    prepare_checklist,
    undo=None,
    keeps_other_columns=False,
)
CHECKLIST_EXPORT = Export("checklist", {name: (name, ", ".join) if name in LISTS else name for name in FIELDS})
