"""Writing slopes. The admin, the API and imports all end in `write_slopes`."""

from collections.abc import Iterable

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from slopeasset.accounts.access import visible
from slopeasset.accounts.models import User
from slopeasset.tabular.edits import Edit, Fields, Writer, edit_stored
from slopes.models import CustomField, Slope
from slopes.models.register import new_revision, note_new_revisions
from slopes.services.duplicates import Place, likely_duplicates
from slopes.services.field_index import index_slopes
from slopes.services.retiring import HAS_OPEN_INCIDENT, with_open_incidents

FIELDS = [field.name for field in Slope._meta.fields if field.name not in ("id", "revision")]


class RowsRefused(Exception):
    def __init__(self, by_index: dict[int, ValidationError]) -> None:
        self.by_index = by_index


def write_slopes(edits: Iterable[Edit], user: User | None) -> None:
    """Store and audit the edits, renew the slopes' revisions and have them re-scored. Call it in a transaction."""
    checked = (_with_district(edit, user) for edit in edits)
    writer = Writer(Slope, "code", slope_field="id", constants={"revision": new_revision()})
    if written := writer.write(checked):
        slope_ids = [pk for _row, pk in written]
        index_slopes(slope_ids)
        note_new_revisions(slope_ids)


def needs_district(user: User) -> bool:
    """Whether a slope with no district would vanish from the lists of the user who saved it."""
    return not user.sees_all_districts


def _with_district(edit: Edit, user: User | None) -> Edit:
    if user and needs_district(user) and edit.values["district"] is None:
        raise ValidationError({"district": _("Give one of your districts.")})
    return edit


@transaction.atomic
def save_slope(pk: int | None, given: Fields, user: User) -> Slope:
    """Add a slope, or change the given fields of a stored one. `given` may also hold `allow_duplicate`, and
    `custom_fields`: text to keep by header, where a blank clears it."""
    # Read and written under one lock, so that two edits of different fields both stand.
    slope = visible(Slope.objects.all(), user).select_for_update().get(pk=pk) if pk else Slope()
    if not given.get("allow_duplicate") and (warning := duplicate_warning(slope, given, user)):
        raise _duplicate_refusal(warning)
    edit = _edit(slope, given, user)
    if edit.pk is None or edit.changes:
        write_slopes([edit], user)
    return Slope.objects.select_related("district", "route").get(code=slope.code)


@transaction.atomic
def save_slopes_by_code(rows: list[Fields], user: User) -> dict[str, int]:
    """Add or change all of these slopes, or none."""
    named = Slope.objects.filter(code__in=[row["code"] for row in rows])
    mine = {slope.code: slope for slope in visible(named, user).select_for_update().order_by("pk")}
    elsewhere = set(named.values_list("code", flat=True)) - mine.keys()
    edits, seen, refusals = [], set(), {}
    for index, row in enumerate(rows):
        try:
            if (code := row["code"]) in seen:
                raise ValidationError({"code": _("An earlier row has this code.")})
            if code in elsewhere:
                raise ValidationError({"code": _("This code is in use outside your districts.")})
            seen.add(code)
            edits.append(_edit(mine.get(code) or Slope(), row, user))
        except ValidationError as refusal:
            refusals[index] = refusal
    new_places = {
        index: _place(Slope(), row)
        for index, row in enumerate(rows)
        if row["code"] not in mine and index not in refusals
    }
    for index, warning in likely_duplicates(new_places, user, {slope.pk for slope in mine.values()}).items():
        if not rows[index].get("allow_duplicate"):
            refusals[index] = _duplicate_refusal(warning)
    if refusals:
        raise RowsRefused(refusals)
    new = [edit for edit in edits if edit.pk is None]
    changed = [edit for edit in edits if edit.changes]
    write_slopes(new + changed, user)
    return {"created": len(new), "changed": len(changed), "unchanged": len(rows) - len(new) - len(changed)}


def duplicate_warning(slope: Slope, given: Fields, user: User) -> str:
    """Why a new slope, or one with a new code, is likely to be a stored one again."""
    place = _place(slope, given)
    if place.code == slope.code or Slope.objects.filter(code=place.code).exists():
        return ""  # the very same code is refused outright
    return likely_duplicates({0: place}, user, itself=slope.pk).get(0, "")


def check_retiring(pk: int | None, given: Fields) -> None:
    if pk and given.get("retired") and with_open_incidents([pk]):
        raise ValidationError({"retired": HAS_OPEN_INCIDENT})


def _duplicate_refusal(warning: str) -> ValidationError:
    advice = _("If this is a different slope, send allow_duplicate: true.")
    return ValidationError({"code": f"{warning} {advice}"})


def _place(slope: Slope, given: Fields) -> Place:
    values = {name: given.get(name, slope.serializable_value(name)) for name in Place._fields}
    return Place(**values | {"route": getattr(values["route"], "pk", values["route"])})


def _edit(slope: Slope, given: Fields, user: User) -> Edit:
    """Lay a form's or a request's values over a slope, and check the result."""
    stored = {name: slope.serializable_value(name) for name in FIELDS}
    given = {name: value for name, value in given.items() if name != "allow_duplicate"}
    if given.keys() & {"extra", "custom_fields"}:
        given["extra"] = _other_columns(slope, given.get("extra"), given.pop("custom_fields", {}))
    for name, value in given.items():
        setattr(slope, name, value)
    values = {name: slope.serializable_value(name) for name in given}
    edit = edit_stored(slope.code, slope.pk, stored, values, {}) if slope.pk else Edit(slope.code, stored | values)
    _with_district(edit, user)
    check_retiring(slope.pk, given)
    slope.clean()
    return edit


def _other_columns(slope: Slope, replacement: Fields | None, custom: dict[str, str]) -> Fields:
    extra = slope.extra
    if replacement is not None:
        # A program that replaces the other columns may know nothing of the fields that are kept among them.
        headers = CustomField.objects.values_list("header", flat=True) if extra else ()
        extra = {header: extra[header] for header in headers if header in extra} | replacement
    return {header: text for header, text in (extra | custom).items() if text != "" or header not in custom}
