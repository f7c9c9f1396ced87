"""A calculation sheet's inputs, each with its source, in the active language."""

from collections.abc import Iterator
from typing import NamedTuple

from django.db.models import Model
from django.utils import timezone
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from scoring.engine.stability.section import Section
from scoring.section_labels import CHOICES, LABELS, ROWS, UNITS
from scoring.services.study import Study
from scoring.wording import METHODS
from slopeasset.common.models import AuditEntry
from slopeasset.common.types import Json
from slopeasset.tabular.readers.sheet import cell_text
from slopes.models import CrossSection, JointSurvey, LibraryMaterial, Slope
from slopes.models.evidence import ASSESSED_INPUTS, JOINT_INPUTS, SECTION_INPUTS
from slopes.models.materials import STRENGTH


class Input(NamedTuple):
    name: str
    values: str
    source: str


def inputs_of(study: Study, section: Section) -> list[Input]:
    """`section` is as it was analysed. Whatever it holds is listed, so that a new key cannot be left out."""
    slope, register = study.slope, _saved(Slope, study.slope)
    stood_in_for = SECTION_INPUTS if study.stored else ()
    given = [
        f"{getattr(Slope, name).field.verbose_name} {_of_register(study, name)}"
        for name in ASSESSED_INPUTS
        if name not in stood_in_for and getattr(study.state.slope, name) not in (None, "")
    ]
    drawn = _saved(CrossSection, slope) if study.stored else _("From the register")
    sources = dict.fromkeys(JOINT_INPUTS, _saved(JointSurvey, slope)) if section.joints else {}
    if (level := study.state.water_level) is not None:
        sources["water_table"] = _("Raised to the measured level, %(level).2f m above the toe") % {"level": level}
    if not study.subject.with_slips:
        sources["layers"] = _("Only its joints are checked: the rock mass has no strength recorded.")
    if section.firm_base is None:
        sources["firm_base"] = _("Assumed")
    if section.kh == study.state.slope.kh:
        sources["kh"] = _("From the register")
    found = [Input(_("Register"), _("; ").join(given), register)]
    for key, value in (section.to_dict() | {"firm_base": section.base_level}).items():
        if value or key in ("firm_base", "face_direction"):
            found += _rows(key, value, sources.get(key, drawn), study)
    return found


def _of_register(study: Study, name: str) -> str:
    value = getattr(study.state.slope, name)
    if isinstance(value, bool):
        return _("Yes") if value else _("No")
    return str(dict(getattr(Slope, name).field.choices or ()).get(value, cell_text(value)))


def _rows(key: str, value: Json, source: str, study: Study) -> Iterator[Input]:
    if not (isinstance(value, list) and isinstance(value[0], dict)):
        yield Input(str(capfirst(LABELS.get(key, key))), _text(key, value), source)
        return
    for number, record in enumerate(value, 1):
        assert isinstance(record, dict)
        own = _source_of_layer(record, study) if key == "layers" and study.subject.with_slips else source
        unused = ("material", "source", *(STRENGTH if "hoek_brown" in record else ()))
        values = {name: each for name, each in record.items() if name not in unused}
        yield Input(str(ROWS[key] % {"number": number}), _text("", values), own)


def _source_of_layer(layer: dict[str, Json], study: Study) -> str:
    if not study.stored:
        return _("From the register") if study.state.slope.ru is not None else _("From the register; ru is assumed")
    parts = [str(layer.get("material") or ""), str(layer.get("source") or _("No source was given"))]
    material = LibraryMaterial.objects.filter(name=layer.get("material")).first()
    if material and material.differs_from(layer):
        parts.append(_("Its values differ from the library's"))
    return _("; ").join(filter(None, parts))


def _text(key: str, value: Json) -> str:
    if isinstance(value, dict):
        named = ((f"{key}.{name}" if f"{key}.{name}" in LABELS else name, each) for name, each in value.items())
        shown = ((name, each) for name, each in named if each is not False and not name.endswith("_sd"))
        return _("; ").join(f"{LABELS.get(name, name)} {_text(name, each)}" for name, each in shown)
    if isinstance(value, list):
        is_line = isinstance(value[0], list)
        return " ".join(_text("", each) for each in value) if is_line else f"({', '.join(map(_number, value))})"
    if isinstance(value, bool):
        return _("Yes") if value else _("No")
    if isinstance(value, str):
        return str((METHODS | CHOICES).get(value, value))
    unit = UNITS.get(key.rpartition(".")[2], "")
    return f"{_number(value)}{'' if unit in ('', '°') else ' '}{unit}"


def _number(value: Json) -> str:
    assert isinstance(value, int | float)
    return f"{round(value, 6 if abs(value) < 0.1 else 3) + 0:.12g}"


def _saved(model: type[Model], slope: Slope) -> str:
    entries = AuditEntry.objects.filter(slope=slope.pk, kind=model._meta.label_lower).select_related("user")
    what = str(capfirst(model._meta.verbose_name))
    if (entry := entries.order_by("pk").last()) is None:
        return what
    words = {"record": what, "date": timezone.localdate(entry.at).isoformat(), "user": entry.user or _("The system")}
    return _("%(record)s, saved on %(date)s by %(user)s") % words
