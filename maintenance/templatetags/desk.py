"""Badges and small pieces of the manager's pages. A colour always comes with its words."""

from typing import Any

from django import template
from django.forms import BoundField
from django.utils.formats import number_format
from django.utils.html import escape, format_html
from django.utils.safestring import mark_safe
from django.utils.translation import gettext as _

from inspections.indicators import Grade
from maintenance.desk.levels import LEVEL_OF_GRADE, LEVEL_OF_STATE, band_of
from scoring.models import Score, Tier
from scoring.reasons import factor_text
from slopes.models import StabilityState

register = template.Library()


def _badge(kind: str, text: Any) -> str:
    return format_html('<span class="badge {}">{}</span>', kind, text)


@register.filter
def grade_badge(grade: str, partial: bool = False) -> str:
    if not grade:
        return _badge("level-0", _("No grade"))
    if partial:
        # Good news from a partial inspection must not look like good news.
        level = LEVEL_OF_GRADE[grade] if grade >= Grade.C else 0
        return _badge(f"level-{level}", _("%(grade)s (partial)") % {"grade": Grade(grade).label})
    return _badge(f"level-{LEVEL_OF_GRADE[grade]}", Grade(grade).label)


@register.filter
def state_badge(state: str) -> str:
    return _badge(f"level-{LEVEL_OF_STATE.get(state, 0)}", StabilityState(state).label)


@register.filter
def list_badges(score: Score) -> str:
    tiers = [Tier(score.tier)]
    if score.needs_measures and score.needs_assessment:
        tiers.append(Tier.ASSESSMENT)
    return mark_safe(" ".join(_badge(f"tier-{tier.value}", tier.label) for tier in tiers))


@register.filter
def risk_badge(risk: int) -> str:
    band = band_of(risk)
    return format_html('<span class="risk level-{}"><b>{}</b> {}</span>', band.level, risk, band.label)


@register.filter
def grade_level(grade: str) -> int:
    return LEVEL_OF_GRADE[grade]


@register.filter
def factor(fos: float | None) -> str:
    return "–" if fos is None else factor_text(fos)


@register.filter
def grouped(number: int) -> str:
    return number_format(number, force_grouping=True)


@register.filter
def short(value: float) -> str:
    return f"{value:g}"


@register.filter
def options(field: BoundField) -> str:
    """A select's options. Django's widget renders a template for each, which is slow for hundreds of districts."""
    chosen = str(field.value() or "")
    return mark_safe(
        "".join(
            f'<option value="{escape(value)}"{" selected" * (str(value) == chosen)}>{escape(label)}</option>'
            for value, label in field.field.choices  # type: ignore[attr-defined]
        )
    )
