from collections.abc import Callable
from datetime import date
from functools import cached_property

from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from slopeasset.accounts.access import OFFICE_STAFF, Access
from slopeasset.common.quantities import Quantity
from slopeasset.common.records import Record
from slopeasset.common.types import Json
from slopeasset.tabular.options import FieldType
from slopeasset.tabular.readers.sheet import cell_text
from slopeasset.tabular.values.columns import Column, Text, YesNo
from slopeasset.tabular.values.kept import LONGEST_KEPT_TEXT, AnyDay, AnyNumber, Kept, OwnChoice, Typed, kept_reader
from slopeasset.tabular.values.numbers import plain
from slopes.models.register import Slope

MOST_CHOICES = 200
LARGEST_NUMBER = 1e15  # beyond this, a float loses digits
LONGEST_INDEXED = 200


class CustomField(Record):
    """A field of the agency's own. It gives a type to the text that slopes keep in `extra` under its `header`."""

    access = Access(add=OFFICE_STAFF, change=OFFICE_STAFF)

    label = models.CharField(_("label"), max_length=100)
    name = models.CharField(
        _("column name"),
        max_length=50,
        unique=True,
        blank=True,
        validators=[RegexValidator(r"^[^\W_]+(_[^\W_]+)*\Z", _("Use letters and digits, with single underscores."))],
        help_text=_("What files and the API call it. When blank, it is made from the label."),
    )
    type = models.CharField(
        _("type"), max_length=10, choices=FieldType, help_text=_("You may change it later. No value is lost.")
    )
    unit = models.CharField(
        _("unit"), max_length=20, blank=True, help_text=_("Of a number. Changing it does not convert stored numbers.")
    )
    choices = models.JSONField(_("choices"), default=list, blank=True)
    header = models.CharField(
        _("kept column"),
        max_length=200,
        unique=True,
        blank=True,
        help_text=_("Text that imports have kept under this header becomes the field's values."),
    )
    retired = models.BooleanField(
        _("retired"), default=False, help_text=_("Its values stay with each slope's other columns, as text.")
    )

    class Meta:
        ordering = ["pk"]
        verbose_name = _("custom field")
        verbose_name_plural = _("custom fields")

    def __str__(self) -> str:
        return self.label

    def clean(self) -> None:
        if len(self.choices) > MOST_CHOICES:
            raise ValidationError({"choices": _("Give at most %(limit)s choices.") % {"limit": MOST_CHOICES}})
        if len(set(map(plain, self.choices))) < len(self.choices):
            raise ValidationError({"choices": _("Two of these are the same.")})

    @classmethod
    def in_use(cls) -> list["CustomField"]:
        return list(cls.objects.filter(retired=False))

    @property
    def title(self) -> str:
        return f"{self.label} ({self.unit})" if self.unit and self.type == FieldType.NUMBER else self.label

    @property
    def is_ordered(self) -> bool:
        return self.type in (FieldType.NUMBER, FieldType.DATE)

    @property
    def options(self) -> dict[str, str]:
        """The values of a choice or a yes/no, each as it is kept and as it is shown."""
        if self.type == FieldType.YES_NO:
            return {cell_text(value): self.shown(value) for value in (True, False)}
        return {choice: choice for choice in self.choices} if self.type == FieldType.CHOICE else {}

    def column(self, *aliases: str) -> Column:
        names = (self.name, self.label, (self.title, *aliases))
        match self.type:
            case FieldType.NUMBER:
                quantity = Quantity(self.name, self.label, self.unit, -LARGEST_NUMBER, LARGEST_NUMBER, worse=None)
                return AnyNumber(*names, quantity=quantity)
            case FieldType.DATE:
                return AnyDay(*names)
            case FieldType.YES_NO:
                return YesNo(*names)
            case FieldType.CHOICE if self.choices:
                return OwnChoice(*names, spellings={str(choice): () for choice in self.choices})
        return Text(*names, longest=LONGEST_KEPT_TEXT)

    @cached_property
    def read(self) -> Callable[[Json], Kept]:
        return kept_reader(self.column())

    def kept_by(self, slope: Slope) -> Kept:
        return self.read(slope.extra.get(self.header))

    def shown(self, value: Typed | None) -> str:
        if isinstance(value, bool):
            return gettext("Yes") if value else gettext("No")
        return cell_text(value)

    def in_words(self, slope: Slope) -> str:
        """The slope's value for a page. Blank is not known."""
        value, misfit = self.kept_by(slope)
        return gettext("%(text)s (does not fit this field)") % {"text": misfit} if misfit else self.shown(value)


def indexed_text(value: Typed) -> str:
    return plain(cell_text(value))[:LONGEST_INDEXED]


def indexed_number(value: Typed) -> float:
    return value.toordinal() if isinstance(value, date) else float(value)


class FieldValue(models.Model):
    """An index of the custom fields' values, worked out from the slopes. A value that does not fit has neither kind."""

    # With no constraint, indexing a field need not wait for a lock on any slope.
    slope = models.ForeignKey(
        Slope, models.DO_NOTHING, related_name="field_values", db_index=False, db_constraint=False
    )
    field = models.ForeignKey(CustomField, models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False)
    text = models.CharField(max_length=LONGEST_INDEXED, null=True)  # noqa: DJ001 (null keeps it out of the index)
    number = models.FloatField(null=True)
    # The slope's, so that a filtered list is read in order from an index, however many slopes match.
    code = models.CharField(max_length=100)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["slope", "field"], name="one_value_a_field")]
        indexes = [
            models.Index(fields=["field", "text", "code", "slope"], condition=Q(text__isnull=False), name="field_text"),
            models.Index(
                fields=["field", "number", "code", "slope"], condition=Q(number__isnull=False), name="field_number"
            ),
            models.Index(fields=["field"], condition=Q(text__isnull=True, number__isnull=True), name="field_misfits"),
        ]

    def __str__(self) -> str:
        return self.code
