from collections.abc import Callable
from dataclasses import asdict, fields
from functools import cache
from itertools import pairwise
from typing import Self

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.utils.translation import gettext_lazy as _

from inspections.checklist import NOT_PRESENT_WORDS, Checklist, Item, read_options, spelling
from inspections.choices import Direction, Extent, Group, Role, Sketch, Source, Works
from inspections.starter import STARTER
from slopeasset.accounts.access import ENGINEERS, Access
from slopeasset.common.quantities import validate_finite
from slopeasset.common.records import Record
from slopeasset.common.types import Words
from slopeasset.tabular.values.columns import in_each_language
from slopes.choices import Material, SlopeType
from slopes.models import RuleSet
from slopes.quantities import FREE_SWELL, HEIGHT, SLOPE_ANGLE

LONGEST_CODE = 8
ITEM_FIELDS = [field.name for field in fields(Item)]
REGISTER_QUANTITIES = {quantity.name: quantity for quantity in (FREE_SWELL, HEIGHT, SLOPE_ANGLE)}
NOT_NEGATIVE: list[Callable[[float], None]] = [validate_finite, MinValueValidator(0)]
# The digit keeps a code apart from the other columns of a file, such as "date".
CODE_PATTERN = RegexValidator(r"^[A-Z]{1,5}[0-9]{1,3}\Z", _("Write capital letters and then a number, such as G7."))


def _text(label: Words, longest: int = 200, help_text: Words = "") -> "models.CharField[str, str]":
    return models.CharField(label, max_length=longest, blank=True, help_text=help_text)


def _limit(label: Words) -> "models.FloatField[float | None, float | None]":
    return models.FloatField(label, null=True, blank=True, validators=NOT_NEGATIVE)


class ChecklistItemQuerySet(models.QuerySet["ChecklistItem"]):
    def ever_in_use(self) -> Self:
        """Those that a phone may have been given, the latest first."""
        used = self.filter(rule_set__put_in_use_at__isnull=False, retired=False)
        return used.order_by("-rule_set__put_in_use_at", "position", "pk")

    def as_items(self) -> list[Item]:
        return [Item(**row) for row in self.values(*ITEM_FIELDS)]


class ChecklistItem(Record):
    """One thing that an inspector looks at, as a rule set defines it."""

    access = Access(add=ENGINEERS, change=ENGINEERS)
    locked_after = ("rule_set",)

    rule_set = models.ForeignKey(RuleSet, models.PROTECT, related_name="checklist_items", verbose_name=_("rule set"))
    code = models.CharField(
        _("code"),
        max_length=LONGEST_CODE,
        validators=[CODE_PATTERN],
        help_text=_("Inspections keep their values under it, and it heads the item's column in files."),
    )
    position = models.PositiveSmallIntegerField(_("place on the form"), default=1000, help_text=_("Lowest first."))
    retired = models.BooleanField(
        _("retired"), default=False, help_text=_("It leaves the form and the grades. Its stored values are kept.")
    )
    name = models.CharField(_("name in English"), max_length=100)
    name_zh = _text(_("name in Chinese"), 100)
    group = models.CharField(
        _("group"),
        max_length=50,
        help_text=_("The name of a group that is on the form, or a name of your own."),
    )
    group_zh = _text(_("own group's name in Chinese"), 50)
    guidance = _text(_("guidance in English"), 300, _("One line on where to look and how to measure."))
    guidance_zh = _text(_("guidance in Chinese"), 300)
    sketch = models.CharField(_("sketch"), max_length=20, choices=Sketch, blank=True)

    slope_types = models.JSONField(_("types of slope"), default=list, blank=True)
    materials = models.JSONField(_("materials"), default=list, blank=True)
    works = models.CharField(
        _("works"),
        max_length=10,
        choices=Works,
        blank=True,
        help_text=_("It is not asked where the register says that there are none."),
    )

    unit = _text(_("unit"), 10)
    low = models.FloatField(_("lowest value"), default=0, validators=NOT_NEGATIVE)
    high = models.FloatField(_("highest value"), default=10_000, validators=NOT_NEGATIVE)
    whole = models.BooleanField(_("whole numbers only"), default=False)
    worse = models.CharField(_("direction"), max_length=4, choices=Direction, default=Direction.HIGH)
    b_from = _limit(_("B from"))
    c_from = _limit(_("C from"))
    d_from = _limit(_("D from"))
    choices = models.TextField(
        _("choices"),
        blank=True,
        max_length=2000,
        help_text=_(
            "Blank for a number. Otherwise one to a line, soundest first, as: damp | 潮湿 | B. "
            "To reword one, keep its old word after a slash: moist / damp | 潮湿 | B."
        ),
    )
    source = models.CharField(_("source of the limits"), max_length=20, choices=Source, blank=True, editable=False)

    role = models.CharField(_("counts towards"), max_length=10, choices=Role, default=Role.GROUND)
    severe = models.BooleanField(
        _("severe"), default=False, help_text=_("The works' grade is never better than this item's C or D.")
    )
    shows_movement = models.BooleanField(
        _("shows movement"),
        default=False,
        help_text=_("At C or D the slope also needs assessment, and a favourable one ends. For items of the ground."),
    )
    from_datum = models.BooleanField(
        _("measured from the datum"), default=False, help_text=_("Values from before a datum reset no longer count.")
    )
    register_field = models.CharField(
        _("register's value that stands in"),
        max_length=20,
        choices=[(name, quantity.label) for name, quantity in REGISTER_QUANTITIES.items()],
        blank=True,
        help_text=_("For a weighted item that describes the site, and need not be measured at each visit."),
    )
    importance = models.PositiveSmallIntegerField(
        _("importance"),
        null=True,
        blank=True,
        validators=[MaxValueValidator(100)],
        help_text=_("Its rank for AHP; higher matters more."),
    )
    weight = models.FloatField(
        _("weight"), null=True, blank=True, validators=[validate_finite, MinValueValidator(0.001), MaxValueValidator(1)]
    )

    measure = _text(_("measure in English"), help_text=_("What is proposed at C or D. It joins the price list."))
    measure_zh = _text(_("measure in Chinese"))
    advice = _text(_("advice in English"), help_text=_("Shown beside the defect. When blank, the measure is shown."))
    advice_zh = _text(_("advice in Chinese"))
    extent = models.CharField(
        _("quantity of the measure"),
        max_length=20,
        choices=Extent,
        default=Extent.SLOPE,
        help_text=_("Its price is per unit of this. If you change it, check the price."),
    )
    headers = _text(_("other headers"), 300, _("What else a file may call it, with commas between."))
    # The day that it joined the checklist in use. A visit made before then is not incomplete for lack of it.
    asked_since = models.DateField(_("asked since"), null=True, editable=False)

    objects = ChecklistItemQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["rule_set", "code"], name="one_rule_an_indicator")]
        ordering = ["position", "pk"]
        verbose_name = _("checklist item")
        verbose_name_plural = _("checklist items")

    def __str__(self) -> str:
        item = self.item
        return f"{self.code} {item.quantity.title}"

    def audited_label(self) -> str:
        return f"{self.rule_set}: {self}"

    @property
    def item(self) -> Item:
        return Item(**{name: getattr(self, name) for name in ITEM_FIELDS})

    @property
    def source_text(self) -> Words:
        return self.get_source_display() or _("The agency's")

    @classmethod
    def of(cls, item: Item, **more: object) -> Self:
        lists = {"slope_types": list(item.slope_types), "materials": list(item.materials)}
        return cls(**asdict(item) | lists | more)

    def clean(self) -> None:
        shipped = {spelling(name): key for key, label in Group.choices for name in (key, *in_each_language(label))}
        self.group = shipped.get(spelling(self.group), self.group)
        self.choices = "\n".join(filter(None, map(str.strip, self.choices.splitlines())))
        for kinds, known in ((self.slope_types, SlopeType.values), (self.materials, Material.values)):
            if not set(kinds or ()) <= set(known):
                raise ValidationError(_("Write one of: %(choices)s.") % {"choices": ", ".join(known)})
        if self.choices:
            self._check_choices()
        elif self.low is not None and self.high is not None:
            self._check_limits()
        self._check_role()
        self._check_against_stored_values()
        if (starter := STARTER.by_code.get(self.code)) and starter.limits != self.item.limits:
            self.source = ""

    def _check_choices(self) -> None:
        options = read_options(self.choices)
        grades = [option.grade for option in options]
        if len(options) < 2 or grades != sorted(grades):
            raise ValidationError(_("Give two choices or more, soundest first."))
        words = [word for option in options for word in set(map(spelling, option.spellings))]
        if len(set(words)) < len(words) or set(words) & set(NOT_PRESENT_WORDS):
            raise ValidationError(_("Each choice needs words of its own, and “n/a” means not present."))
        if self.unit or {self.b_from, self.c_from, self.d_from} != {None}:
            raise ValidationError(_("Choices have their own grades. Leave the unit and the limits blank."))

    def _check_limits(self) -> None:
        limits = [limit for limit in (self.b_from, self.c_from, self.d_from) if limit is not None]
        if not limits:
            raise ValidationError(_("Give the limits of a number, or else its choices."))
        if self.worse == Direction.LOW and any(a <= b for a, b in pairwise([self.high, *limits])):
            raise ValidationError(_("The limits must fall from B to D, and begin below the highest value."))
        if self.worse != Direction.LOW and any(a >= b for a, b in pairwise([0, *limits])):
            raise ValidationError(_("The limits must rise from B to D, and begin above zero."))
        if not all(self.low <= limit <= self.high for limit in limits):
            raise ValidationError(_("The limits must lie between the lowest and the highest value."))

    def _check_role(self) -> None:
        if self.role == Role.WEIGHTED and (self.weight is None or self.importance is None):
            raise ValidationError(_("A weighted item needs its importance and its weight."))
        if self.shows_movement and self.role != Role.GROUND:
            raise ValidationError(_("Only an item of the ground shows movement. For the works, tick “severe”."))
        if registered := REGISTER_QUANTITIES.get(self.register_field):
            if self.role != Role.WEIGHTED or self.unit != registered.unit or self.worse == Direction.LOW:
                raise ValidationError(_("The register stands in only for a weighted number in the same unit."))
        elif self.role != Role.SCREENING and not self.measure:
            raise ValidationError(_("Name the measure that it calls for at C or D."))
        is_count = self.extent == Extent.MEASURED and not self.choices and self.worse != Direction.LOW
        is_share = self.extent == Extent.SHARE_OF_FACE and self.unit == "%" and self.worse != Direction.LOW
        if self.extent in (Extent.MEASURED, Extent.SHARE_OF_FACE) and not (is_count or is_share):
            raise ValidationError(_("This item's value cannot give the quantity of its measure. Choose another way."))

    def _check_against_stored_values(self) -> None:
        """Inspections hold bare numbers and words, so a code must go on meaning what it meant."""
        item = self.item
        for earlier in versions_of(self.code):
            if (earlier.unit, bool(earlier.options)) != (item.unit, bool(item.options)):
                message = _("%(code)s has been in use with another unit or type. Retire it, and add a new code.")
                raise ValidationError(message % {"code": self.code})
            if lost := [option.word for option in earlier.options if not item.option_for(option.word)]:
                message = _("Inspections may hold “%(word)s”. Keep it as a choice, or after a slash in another.")
                raise ValidationError(message % {"word": lost[0]})


def checklist_of(rule_set: RuleSet) -> Checklist:
    """The starter's holds until a rule set is stored."""
    return Checklist(rule_set.checklist_items.filter(retired=False).as_items()) if rule_set.pk else STARTER


def checklist_in_use() -> Checklist:
    return checklist_of(RuleSet.in_use())


def versions_of(code: str) -> list[Item]:
    """Each way in which a code has been in use, the latest first."""
    return ChecklistItem.objects.ever_in_use().filter(code=code).as_items()


@cache
def known_items() -> Checklist:
    """Every item that has ever been in use, as it last stood. Stored values, reasons and orders name no others.

    A page may word hundreds of them, so they are read once for each request or task: see `forget_known_items`.
    """
    used = ChecklistItem.objects.ever_in_use()
    latest = dict(used.reverse().values_list("code", "pk"))  # each takes the place of those before it
    return Checklist(used.filter(pk__in=latest.values()).as_items() or STARTER)


def forget_known_items(**kwargs: object) -> None:
    known_items.cache_clear()
