"""Checking a section, or joint sets, that somebody has entered."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict

from django.core.exceptions import ValidationError
from django.utils.translation import gettext

from scoring.engine.errors import EngineError
from scoring.engine.stability import records
from scoring.engine.stability.parser import LONGEST_TEXT, MAX_ITEMS, parse_joints, parse_section
from scoring.engine.stability.section import Section
from slopeasset.common.types import Json
from slopes.models import LibraryMaterial


def checked_section(data: object) -> Section:
    """A section that may be stored."""
    with in_readers_language():
        section = parse_section(_filled_from_library(data))
    if section.joints or section.face_direction is not None:
        raise ValidationError(gettext("Joint sets are not part of a stored cross-section. Record them on the slope."))
    if (section.method or "").startswith("transfer"):
        message = gettext("The transfer-coefficient method can be far too high alone. Leave `method` out.")
        raise ValidationError(message)
    return section


def _filled_from_library(data: object) -> object:
    """A layer that names a material, and has no unit weight of its own, takes a copy of the library's values."""
    if not isinstance(data, dict) or not isinstance(layers := data.get("layers"), list):
        return data

    def filled(layer: Json) -> Json:
        if not isinstance(layer, dict) or "unit_weight" in layer or layer.get("material") is None:
            return layer
        name = records.text(layer["material"], "material", LONGEST_TEXT["material"])
        if material := LibraryMaterial.objects.filter(name=name, retired=False).first():
            return material.as_layer() | layer
        raise ValidationError(gettext("The library has no material “%(name)s” in use.") % {"name": name})

    return data | {"layers": list(map(filled, layers))} if len(layers) <= MAX_ITEMS["layers"] else data


def checked_joints(data: object) -> list[dict[str, Json]]:
    with in_readers_language():
        return [asdict(each) for each in parse_joints(data)]


@contextmanager
def in_readers_language() -> Iterator[None]:
    """The refusal's `where` parameter names the value at fault."""
    try:
        yield
    except EngineError as error:
        raise ValidationError(gettext(error.message), code="impossible", params=error.values) from error
