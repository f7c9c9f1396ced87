"""Checking a section, or joint sets, that somebody has entered."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict

from django.core.exceptions import ValidationError
from django.utils.translation import gettext

from scoring.engine.errors import EngineError
from scoring.engine.stability.parser import parse_joints, parse_section
from scoring.engine.stability.section import Section
from slopeasset.common.types import Json


def checked_section(data: object) -> Section:
    """A section that may be stored."""
    with _in_readers_language():
        section = parse_section(data)
    if section.joints or section.face_direction is not None:
        raise ValidationError(gettext("Joint sets are not part of a stored cross-section. Record them on the slope."))
    if (section.method or "").startswith("transfer"):
        message = gettext("The transfer-coefficient method can be far too high alone. Leave `method` out.")
        raise ValidationError(message)
    return section


def checked_joints(data: object) -> list[dict[str, Json]]:
    with _in_readers_language():
        return [asdict(each) for each in parse_joints(data)]


@contextmanager
def _in_readers_language() -> Iterator[None]:
    """The refusal's `where` parameter names the value at fault."""
    try:
        yield
    except EngineError as error:
        raise ValidationError(gettext(error.message), code="impossible", params=error.values) from error
