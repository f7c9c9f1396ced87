"""Checking a section that somebody has entered."""

from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext

from scoring.engine.errors import EngineError
from scoring.engine.stability.parser import parse_section
from scoring.engine.stability.section import Section


def checked_section(data: Any) -> Section:
    """The section, or a refusal in the reader's language. Its `where` parameter names the value at fault."""
    try:
        return parse_section(data)
    except EngineError as error:
        raise ValidationError(gettext(error.message), code="impossible", params=error.values) from error
