"""What the desk's pages read from their addresses: above all the filters that the list and the map share."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime, time, timedelta
from functools import cached_property

from django import forms
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import QueryDict
from django.utils import timezone
from django.utils.http import urlencode
from django.utils.translation import gettext_lazy as _

from desk.choices import List, Only
from desk.models import Digest
from maintenance.services import visits
from scoring.choices import Cause, Evidence, Tier
from scoring.levels import COUNTED_GRADES, RISK_BANDS, SCALE, counts_as
from scoring.models import Flag
from scoring.services.basis import out_of_date_list
from scoring.services.history import Period, worsened_among
from slopeasset.accounts.access import visible
from slopeasset.accounts.districts import district_choices, ids_within
from slopeasset.accounts.models import User
from slopeasset.common import bulk
from slopeasset.common.names import alike_key
from slopeasset.common.types import Values, Words
from slopes.choices import StabilityState
from slopes.field_forms import PREFIX, conditions_of, filter_inputs
from slopes.models import CustomField, District, Route, Slope
from slopes.services.search import Condition, in_own_order, lead_to_short, mentions, through_index

EVENT_CAUSES = (Cause.FAILURE, Cause.ALARM, Cause.URGENT_REPORT)
FEW_MATCHES = 2000
LAST_TIER: dict[str, Tier] = {List.URGENT: Tier.URGENT, List.MEASURES: Tier.MEASURES, List.ASSESSMENT: Tier.ASSESSMENT}


def tiers_of(listed: str) -> list[int]:
    return [tier.value for tier in Tier if tier <= LAST_TIER.get(listed, Tier.REST)]


def since_yesterday() -> Period:
    return Period(datetime.combine(timezone.localdate() - timedelta(days=1), time(), timezone.get_current_timezone()))


def _choice(label: Words, choices: Iterable[tuple[object, object]]) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, choices=[("", _("Any")), *choices], required=False)


class Selection(forms.Form):
    """A choice of slopes, read from a query string. One that is not valid selects nothing."""

    list = forms.ChoiceField(label=_("List"), choices=List, required=False)
    q = forms.CharField(label=_("Code, name or other text"), max_length=200, required=False)
    district = _choice(_("District"), ())
    route = forms.CharField(label=_("Route"), max_length=100, required=False)
    km_from = forms.FloatField(label=_("From km"), min_value=0, max_value=100_000, required=False)
    km_to = forms.FloatField(label=_("To km"), min_value=0, max_value=100_000, required=False)
    cause = _choice(_("Cause"), Cause.choices)
    grade = _choice(_("Health of the works"), COUNTED_GRADES.items())
    ground = _choice(_("Ground grade"), COUNTED_GRADES.items())
    state = _choice(_("Stability"), StabilityState.choices)
    basis = _choice(_("Rests on"), Evidence.choices)
    risk = _choice(_("Risk at least"), [(band.lowest, band.label) for band in reversed(RISK_BANDS) if band.lowest > 1])
    likelihood = _choice(_("Likelihood"), zip(SCALE, SCALE, strict=True))
    consequence = _choice(_("Consequence"), zip(SCALE, SCALE, strict=True))
    # The blank choice is for bookmarks, which may hold "only=".
    only = forms.MultipleChoiceField(label=_("Only"), choices=[("", ""), *Only.choices], required=False)
    digest = forms.DateField(label=_("Morning digest"), required=False)

    def __init__(self, query: Mapping[str, object], user: User) -> None:
        super().__init__(query)
        self.user = user
        self.fields["district"] = _choice(_("District"), district_choices(user))
        self.custom_fields = CustomField.in_use()
        self.fields.update(filter_inputs(self.custom_fields))
        self.routes: Sequence[Route] = ()  # more than one, if their names differ only in case
        self.told_in: Digest | None = None

    def clean_route(self) -> str:
        if not (name := self.cleaned_data["route"]):
            return ""
        self.routes = [one for one in visible(Route.objects.all(), self.user) if alike_key(one.name) == alike_key(name)]
        if not self.routes:
            raise forms.ValidationError(_("No route has this name."))
        return self.routes[0].name

    def clean_only(self) -> Sequence[str]:
        return sorted(set(self.cleaned_data["only"]) - {""})

    def clean_digest(self) -> date | None:
        if day := self.cleaned_data["digest"]:
            self.told_in = Digest.objects.filter(day=day).first()
            if self.told_in is None:
                raise forms.ValidationError(_("There was no digest on this day."))
        return day

    @cached_property
    def chosen(self) -> Values:
        self.is_valid()
        return {name: value for name, value in self.cleaned_data.items() if value not in (None, "", [])}

    @property
    def listed(self) -> str:
        return self.chosen.get("list", "")

    @property
    def limited_to(self) -> Sequence[str]:
        """The chosen values of Only."""
        return self.chosen.get("only", ())

    @property
    def period(self) -> Period:
        """The one over which its slopes are said to have worsened."""
        return self.told_in.period if self.is_valid() and self.told_in else since_yesterday()

    @property
    def asks_about_scores(self) -> bool:
        of_register = {"q", "district", "route", "km_from", "km_to", "only", "digest"}
        of_register |= {name for name in self.fields if name.startswith(PREFIX)}
        return bool(self.chosen.keys() - of_register or {Only.WORSENED, Only.OVERDUE} & {*self.limited_to})

    @property
    def district_id(self) -> int | None:
        return int(self.chosen["district"]) if "district" in self.chosen else None

    @property
    def is_narrowed(self) -> bool:
        """Whether it asks for more than a list of a district, which is all that the stored figures know."""
        return not self.is_valid() or bool(self.chosen.keys() - {"list", "district"})

    @property
    def uses_more_filters(self) -> bool:
        ours = ("km_from", "km_to", "state", "basis", "likelihood", "consequence", "only")
        return any(self.data.get(name) for name in self.fields if name in ours or name.startswith(PREFIX))

    @property
    def custom_filters(self) -> Sequence[forms.BoundField]:
        return [field for field in self.visible_fields() if field.name.startswith(PREFIX)]

    @cached_property
    def conditions(self) -> Sequence[Condition]:
        return conditions_of(self.custom_fields, self.chosen)

    def query(self, **changes: str | float) -> str:
        values: Values = self.chosen | changes
        return urlencode({name: value for name, value in values.items() if value != ""}, doseq=True)

    def but_only(self, only: Only, **changes: str) -> "Selection":
        return Selection(self.chosen | changes | {"only": [*self.limited_to, only]}, self.user)

    @cached_property
    def in_register(self) -> QuerySet[Slope]:
        """The slopes that match in what the register says, whether scored, unscored or retired."""
        return through_index(self._by_our_columns, self.conditions).order_by()

    @cached_property
    def _by_our_columns(self) -> QuerySet[Slope]:
        if not self.is_valid():
            return Slope.objects.none()
        slopes, chosen = visible(Slope.objects.all(), self.user), self.chosen
        if self.district_id is not None:
            slopes = slopes.filter(district__in=ids_within(self.district_id))
        if self.routes:
            slopes = slopes.filter(route__in=self.routes)
        if self.told_in:
            slopes = slopes.filter(pk__in=visible(self.told_in.entries.all(), self.user).values("slope"))
        if "km_from" in chosen:
            start = round(1000 * chosen["km_from"], 3)
            slopes = slopes.filter(Q(chainage_start__gte=start) | Q(chainage_end__gte=start))
        if "km_to" in chosen:
            end = round(1000 * chosen["km_to"], 3)
            slopes = slopes.filter(Q(chainage_start__lte=end) | Q(chainage_end__lte=end))
        if Only.UNPLACED in self.limited_to:
            slopes = slopes.filter(longitude=None)
        if Only.NO_CHAINAGE in self.limited_to:
            slopes = slopes.filter(chainage_start=None, chainage_end=None)
        if text := chosen.get("q"):
            slopes = slopes.filter(mentions(text))
            # The database cannot guess that a text is rare, and would walk the whole list in search of it.
            found = slopes.filter(lead_to_short(text)).values_list("pk", flat=True)
            if len(ids := found[: FEW_MATCHES + 1]) <= FEW_MATCHES:
                return Slope.objects.filter(pk__in=bulk.among(ids))
        return slopes

    @cached_property
    def slopes(self) -> QuerySet[Slope]:
        """The selected slopes. Those with no score are among them, unless a filter asks about the score."""
        return self._by_score(self.in_register)

    @cached_property
    def slopes_to_walk(self) -> QuerySet[Slope]:
        """The same slopes, in a query that can follow the list's index though a custom field narrows it."""
        return self._by_score(in_own_order(self._by_our_columns, self.conditions))

    def _by_score(self, registered: QuerySet[Slope]) -> QuerySet[Slope]:
        slopes, chosen = registered.filter(retired=False), self.chosen
        columns = {
            "state": "stability_state",
            "basis": "evidence",
            "risk": "risk__gte",
            "likelihood": "likelihood",
            "consequence": "consequence",
        }
        slopes = slopes.filter(
            **{f"score__{column}": chosen[name] for name, column in columns.items() if name in chosen}
        )
        if grade := chosen.get("grade"):
            slopes = slopes.filter(counts_as(grade, "score__"))
        if grade := chosen.get("ground"):
            slopes = slopes.filter(counts_as(grade, "score__", of_ground=True))
        if self.listed == List.OUT_OF_DATE:
            slopes &= out_of_date_list()
        elif self.listed == List.ASSESSMENT:
            slopes = slopes.filter(score__needs_assessment=True)
        elif self.listed:
            slopes = slopes.filter(score__rank__lt=100 * len(tiers_of(self.listed)))
        if "cause" in chosen:
            slopes = slopes.filter(Exists(Flag.objects.open().filter(slope=OuterRef("pk"), cause=chosen["cause"])))
        if Only.OVERDUE in self.limited_to:
            slopes = slopes.filter(visits.overdue("score__"))
        return worsened_among(slopes, since_yesterday()) if Only.WORSENED in self.limited_to else slopes

    def rank_ranges(self) -> tuple[tuple[int, int], ...]:
        """The stretches of the list's index that can hold a match, so that the rest need not be read.

        A rank is 100 × tier + 25 − risk, plus a fraction.
        """
        chosen = self.chosen
        tiers = tiers_of(self.listed)
        if "cause" in chosen:
            last = Tier.URGENT if chosen["cause"] in EVENT_CAUSES else Tier.MEASURES
            tiers = [tier for tier in tiers if tier <= last]
        likelihood, consequence = (int(chosen.get(name, 0)) for name in ("likelihood", "consequence"))
        lowest = max(int(chosen.get("risk", 1)), (likelihood or 1) * (consequence or 1))
        highest = (likelihood or 5) * (consequence or 5)
        if (lowest, highest) == (1, 25):
            return ((0, 100 * len(tiers)),)
        return tuple((100 * tier + 25 - highest, 100 * tier + 26 - lowest) for tier in tiers)


class Position(forms.Form):
    """The row after which, or before which, a page begins."""

    rank = forms.FloatField(required=False)
    code = forms.CharField(strip=False)
    back = forms.BooleanField(required=False)


class YearForm(forms.Form):
    district = forms.ModelChoiceField(
        District.objects.none(), label=_("District"), required=False, empty_label=_("All my districts")
    )
    year = forms.IntegerField(label=_("Year"), min_value=1900)

    def __init__(self, query: QueryDict | None, user: User) -> None:
        super().__init__(query, initial={"year": timezone.localdate().year})
        self.fields["district"].queryset = visible(District.objects.all(), user)  # type: ignore[attr-defined]

    def clean_year(self) -> int:
        if self.cleaned_data["year"] > timezone.localdate().year:
            raise forms.ValidationError(_("This year has not begun."))
        return self.cleaned_data["year"]


class Colouring(forms.Form):
    """What the map's colours show."""

    def __init__(self, query: Mapping[str, object], custom_fields: Sequence[CustomField]) -> None:
        super().__init__(query)
        self.by_name = {field.name: field for field in custom_fields}
        choices = [("", _("Risk")), *((field.name, field.label) for field in custom_fields)]
        self.fields["colour"] = forms.ChoiceField(label=_("Colour by"), choices=choices, required=False)

    @property
    def custom_field(self) -> CustomField | None:
        return self.by_name.get(self.cleaned_data["colour"]) if self.is_valid() else None


class MapViewForm(forms.Form):
    west = forms.FloatField(min_value=-180, max_value=180)
    south = forms.FloatField(min_value=-90, max_value=90)
    east = forms.FloatField(min_value=-180, max_value=180)
    north = forms.FloatField(min_value=-90, max_value=90)
    zoom = forms.IntegerField(min_value=2, max_value=20)
