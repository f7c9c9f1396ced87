"""The 14 indicators of the health of protection works, with their starter limits."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from django.core.exceptions import ValidationError
from django.db import models
from django.utils.translation import gettext_lazy as _

from inspections.choices import Group
from slopeasset.common.quantities import Quantity
from slopes.quantities import FREE_SWELL, HEIGHT, SLOPE_ANGLE

if TYPE_CHECKING:
    from django_stubs_ext import StrOrPromise


# Zero, not present and not seen are three things. They are stored as 0, this mark and NULL.
NOT_PRESENT = -1.0
NOT_PRESENT_TEXT = "n/a"


GROUP_OF_LETTER = {"D": Group.DRAINS, "S": Group.SURFACE, "R": Group.WALL, "C": Group.SITE}


@dataclass(frozen=True, kw_only=True)
class Indicator(Quantity):
    limits: tuple[float, float, float]  # where grades B, C and D begin
    importance: int  # its rank for three-scale AHP; higher matters more
    measure: "StrOrPromise"
    structural: bool = False  # its own grade C or D is the slope's least
    from_datum: bool = False
    register_field: str = ""  # the slope's field that stands in when a visit does not measure it

    @property
    def group(self) -> Group:
        return GROUP_OF_LETTER[self.name[0]]

    def validate_stored(self, value: float) -> None:
        if value != NOT_PRESENT:
            self.validate(value)

    def parse(self, given: Any) -> float | None:
        """The stored form of a number, "n/a" or None, as the API takes them."""
        if given is None or given == "":
            return None
        if isinstance(given, str) and given.strip().lower() in (NOT_PRESENT_TEXT, "不适用"):
            return NOT_PRESENT
        if isinstance(given, bool) or not isinstance(given, int | float):
            raise ValidationError(_("Give a number, “n/a” for not present, or nothing for not seen."))
        self.validate(given)
        return float(given)

    def field(self, **options: Any) -> Any:
        return models.FloatField(self.title, null=True, blank=True, **options)


# fmt: off
INDICATORS = (
    Indicator(
        "D1", _("blocked drain length"), "m", 0, 10_000, ("截排水沟堵塞长度",),
        help_text=_("Add up the stretches of drain where water cannot pass freely."),
        limits=(1, 5, 15), importance=3, measure=_("clear drains and weepholes"),
    ),
    Indicator(
        "D2", _("damaged drain length"), "m", 0, 10_000, ("截排水沟破损长度",),
        help_text=_("Add up the stretches of drain that are cracked, broken or leaking."),
        limits=(0.5, 3, 10), importance=3, measure=_("seal or rebuild the channel"),
    ),
    Indicator(
        "S1", _("damaged frame length"), "m", 0, 10_000, ("骨架破损长度",),
        help_text=_("Add up the lengths of frame that are broken, sunken or undermined."),
        limits=(1, 5, 15), importance=2, measure=_("repair the frame"),
    ),
    Indicator(
        "S2", _("plant loss within the frame"), "%", 0, 100, ("骨架植物缺损面积比",),
        help_text=_("Estimate the share of the planted cells' area that is bare."),
        limits=(10, 25, 50), importance=1, measure=_("regrade and replant"),
    ),
    Indicator(
        "S3", _("damaged facing area"), "m²", 0, 100_000, ("护面破损面积",),
        help_text=_("Add up the facing that is cracked, bulging or missing."),
        limits=(1, 10, 30), importance=2, measure=_("repair the facing"),
    ),
    Indicator(
        "S4", _("harmful vegetation cover"), "%", 0, 100, ("有害植被覆盖率",),
        help_text=_("Estimate the share of the face under plants whose roots break the works."),
        limits=(5, 20, 40), importance=1, measure=_("remove the harmful vegetation"),
    ),
    Indicator(
        "R1", _("through cracks in the wall top"), "", 0, 1000, ("墙顶贯穿裂缝数量",), whole=True,
        help_text=_("Count the cracks that cross the whole width of the wall top."),
        limits=(1, 3, 6), importance=3, measure=_("repair cracks and joints"),
    ),
    Indicator(
        "R2", _("widest through crack"), "mm", 0, 2000, ("贯穿裂缝最大宽度",),
        help_text=_("Measure the widest through crack at its widest point."),
        limits=(1, 5, 15), importance=4, measure=_("grout, monitor, assess"), structural=True,
    ),
    Indicator(
        "R3", _("damaged wall-top area"), "m²", 0, 10_000, ("墙顶表面破损面积",),
        help_text=_("Add up the wall top that is spalled or broken."),
        limits=(0.5, 2, 5), importance=2, measure=_("patch the surface"),
    ),
    Indicator(
        "R4", _("wall sliding"), "mm", 0, 10_000, ("墙体相对水平滑移", "relative wall sliding"),
        help_text=_("Measure the largest horizontal step between wall segments, from the datum."),
        limits=(5, 20, 50), importance=4, measure=_("assess; drain, anchor or pile"),
        structural=True, from_datum=True,
    ),
    Indicator(
        "R5", _("wall-top settlement"), "mm", 0, 10_000, ("墙顶相对沉降", "relative wall-top settlement"),
        help_text=_("Measure the largest vertical step along the wall top, from the datum."),
        limits=(5, 20, 50), importance=4, measure=_("assess; underpin"),
        structural=True, from_datum=True,
    ),
    Indicator(
        "C1", FREE_SWELL.label, "%", FREE_SWELL.low, FREE_SWELL.high, FREE_SWELL.aliases,
        help_text=_("From a laboratory test. It may pass 100."),
        limits=(40, 65, 90), importance=2, measure=_("non-swelling cover, flexible support"),
        register_field=FREE_SWELL.name,
    ),
    Indicator(
        "C2", _("slope height"), "m", 0, HEIGHT.high, ("边坡高度", "坡高"),
        help_text=_("Measure vertically from toe to crest, at the highest point."),
        limits=(6, 10, 15), importance=1, measure=_("bench"), register_field=HEIGHT.name,
    ),
    Indicator(
        "C3", SLOPE_ANGLE.label, "°", 0, SLOPE_ANGLE.high, ("边坡坡度", "坡度"),
        help_text=_("Measure from toe to crest with a clinometer."),
        limits=(22, 27, 34), importance=1, measure=_("flatten"), register_field=SLOPE_ANGLE.name,
    ),
)
# fmt: on
BY_CODE = {indicator.name: indicator for indicator in INDICATORS}
CODES = tuple(BY_CODE)
