"""Making and changing custom fields, by hand or from a file's column."""

import re
from collections import Counter
from collections.abc import Iterable

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Count, Exists, OuterRef, QuerySet
from django.utils.translation import gettext as _

from slopeasset.accounts.access import visible
from slopeasset.accounts.models import User
from slopeasset.tabular.headers import GUESS, Vocabulary, spelling, unit_of
from slopeasset.tabular.mapping import KEPT_MARK
from slopeasset.tabular.options import FieldType, Options
from slopeasset.tabular.readers.sheet import cell_text
from slopeasset.tabular.table import Rows, all_tables
from slopeasset.tabular.values import units
from slopeasset.tabular.values.columns import UNKNOWN, Column
from slopeasset.tabular.values.kept import OwnChoice
from slopeasset.tabular.values.numbers import plain
from slopes.models import CustomField, FieldValue, Slope
from slopes.models.custom_fields import MOST_CHOICES
from slopes.services.field_index import index_field, lock_fields

HOW_IT_READS = ("type", "unit", "choices", "retired")


@transaction.atomic
def save_field(field: CustomField, user: User | None) -> CustomField:
    """Add or change a field, and index its values. A choice that is given no choices takes them from the kept text."""
    lock_fields(to_change=True)
    complete(field, CustomField.objects.exclude(pk=field.pk))
    if field.pk is None and field.type == FieldType.NUMBER:
        field.unit = field.unit or _unit_in(field.header)
    if field.type == FieldType.CHOICE and not field.choices:
        field.choices = _choices_among(_kept_texts(field.header, user or User.command_line()))[:MOST_CHOICES]
    before = CustomField.objects.filter(pk=field.pk).values(*HOW_IT_READS).first()
    field.save()
    stored = CustomField.objects.get(pk=field.pk)
    if before != {name: getattr(stored, name) for name in HOW_IT_READS}:
        index_field(stored)
    return stored


def complete(field: CustomField, others: Iterable[CustomField]) -> None:
    """Give a field the name and header that it lacks, and refuse one that could be taken for another column."""
    field.header = field.header or field.label
    field.name = (field.name or "_".join(re.findall(r"[^\W_]+", plain(field.label)))[:50].rstrip("_")).lower()
    if not field.name:
        raise ValidationError({"name": _("Give a name with letters or digits.")})
    ours = Vocabulary(all_tables()["slopes"].columns)
    for part, text in (("label", field.label), ("name", field.name)):
        if _is_ours(text, ours) or text.startswith(KEPT_MARK):
            raise ValidationError({part: _("“%(text)s” means one of the register's own columns.") % {"text": text}})
    for other in others:
        taken = set(map(spelling, (other.name, other.label, other.header)))
        for part, text in (("label", field.label), ("name", field.name), ("label", field.header)):
            if spelling(text) in taken:
                message = _("The field “%(field)s” already goes by “%(text)s”. Change that one, even if it is retired.")
                raise ValidationError({part: message % {"field": other, "text": text}})


def _is_ours(text: str, ours: Vocabulary) -> bool:
    """A header that we only guess at, such as "geology", may be a field too. It then feeds both."""
    match = ours.match(text)
    return bool(match and match.rank < GUESS) or plain(text) in {field.name for field in Slope._meta.fields}


def _kept_texts(header: str, user: User) -> Iterable[str]:
    return (cell_text(extra.get(header)).strip() for extra in _kept_by_slopes(user))


def _kept_by_slopes(user: User) -> Iterable[dict]:
    return visible(Slope.objects.all(), user).exclude(extra={}).values_list("extra", flat=True).iterator(5000)


def _choices_among(texts: Iterable[str]) -> list[str]:
    """The commonest first."""
    by_spelling: dict[str, str] = {}
    for text, _count in Counter(texts).most_common():
        if plain(text) not in UNKNOWN and len(text) <= OwnChoice.longest and "\n" not in text:
            by_spelling.setdefault(plain(text), text)
    return list(by_spelling.values())


def kept_headers(user: User) -> Counter[str]:
    """The kept columns that are no field's yet, each with its number of slopes."""
    counts = Counter(header for extra in _kept_by_slopes(user) for header in extra)
    for header in CustomField.objects.values_list("header", flat=True):
        del counts[header]
    return counts


def misfits(field: CustomField, user: User) -> QuerySet[Slope]:
    """The slopes that keep a text which the field cannot read."""
    unread = FieldValue.objects.filter(field=field, text=None, number=None)
    return visible(Slope.objects.all(), user).filter(pk__in=unread.values("slope")).order_by("code")


def misfit_counts(user: User) -> dict[int, int]:
    """By the id of each field that has any."""
    slopes = visible(Slope.objects.all(), user).filter(pk=OuterRef("slope"))
    unread = FieldValue.objects.filter(Exists(slopes), text=None, number=None)
    return dict(unread.values_list("field").annotate(Count("pk")))


def columns_of_fields(options: Options) -> dict[str, Column]:
    """The columns of the fields in use and of those that an import is to make, by their kept headers."""
    ours, stored = Vocabulary(all_tables()["slopes"].columns), list(CustomField.objects.all())
    fields = [field for field in stored if not field.retired] + _drafts(options, stored)
    return {field.header: field.column(*[] if _is_ours(field.header, ours) else [field.header]) for field in fields}


def _drafts(options: Options, stored: list[CustomField]) -> list[CustomField]:
    """The fields that an import asks for. One that is already there is used as it is."""
    drafts: list[CustomField] = []
    in_use = [field for field in stored if not field.retired]
    known = {spelling(text): field for field in in_use for text in (field.name, field.label, field.title, field.header)}
    for header, wish in options.new_fields.items():
        name, _colon, kind = wish.rpartition(":")
        if existing := known.get(spelling(header.removeprefix(KEPT_MARK))):
            if existing.type != kind:
                message = _("The field “%(field)s” is there already, with another type. Change it under Custom fields.")
                raise ValidationError(message % {"field": existing})
            continue
        draft = _draft(header.removeprefix(KEPT_MARK), name, kind)
        try:
            draft.clean_fields()
            complete(draft, stored + drafts)
        except ValidationError as refusal:
            message = _("“%(header)s” cannot become a field (--field '%(header)s=NAME:TYPE'). %(reason)s")
            raise ValidationError(message % {"header": header, "reason": " ".join(refusal.messages)}) from refusal
        drafts.append(draft)
    return drafts


def _draft(header: str, name: str, kind: str) -> CustomField:
    unit = _unit_in(header) if kind == FieldType.NUMBER else ""
    label = re.sub(r"\s*[(（\[][^(（\[]*[)）\]]$", "", header) if unit else header
    return CustomField(header=header, name=name, label=name or label[:100], type=kind, unit=unit)


def _unit_in(header: str) -> str:
    return units.shown(unit) if units.is_unit(unit := unit_of(header)) else ""


def make_new_fields(rows: Rows, user: User | None, write: bool) -> None:
    """Call it once the rows are stored, since a choice takes its choices from them."""
    for draft in _drafts(rows.options, list(CustomField.objects.all())):
        if draft.type == FieldType.CHOICE and len(_choices_among(rows.extra.get(draft.header, ()))) > MOST_CHOICES:
            message = _("This has more than %(limit)s different values. Make it a text field.")
            rows.stop(draft.header, message % {"limit": MOST_CHOICES})
            continue
        note = _("New custom field: %(field)s (%(type)s)")
        rows.report.notes.append(note % {"field": draft, "type": draft.get_type_display()})
        if write and (count := misfits(save_field(draft, user), user or User.command_line()).count()):
            message = _("Slopes whose kept text does not fit “%(field)s”: %(count)s. The field's page lists them.")
            rows.report.warn(message % {"field": draft, "count": count})
